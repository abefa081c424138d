package models_test

import (
	"bytes"
	"context"
	"fmt"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/mat"
	"gorgonia.org/gorgonia"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/graph"
	"github.com/fuzzygrad/fuzzygrad/graph/gradcheck"
	"github.com/fuzzygrad/fuzzygrad/layers"
	"github.com/fuzzygrad/fuzzygrad/models"
)

func checked[T any](v T, err error) T {
	check(err)
	return v
}

// thirds returns two rows in three to train on, and the rest to test on.
func thirds(data *datasets.Table) (train, test *datasets.Table) {
	var rows [3][]int
	for row := range data.Rows() {
		rows[row%3] = append(rows[row%3], row)
	}
	return data.Subset(append(rows[0], rows[1]...)), data.Subset(rows[2])
}

// rightShare returns the share of the rows whose class the model gets right.
func rightShare(model *models.Model, data *datasets.Table) (share float64) {
	for row, label := range checked(model.Predict(data)).Labels {
		if label == model.Classes()[data.Labels()[row]] {
			share += 1 / float64(data.Rows())
		}
	}
	return share
}

// survivesAFile reports whether the model predicts the same once saved and loaded.
func survivesAFile(model *models.Model, data *datasets.Table) bool {
	var file bytes.Buffer
	check(model.Save(&file))
	loaded := checked(models.Load(&file))
	return mat.Equal(checked(model.Predict(data)).Values, checked(loaded.Predict(data)).Values)
}

// Sech is the set 1 / cosh((x-c)/s).
type Sech struct{}

func (Sech) LogDegree(x, centre, spread graph.Expr) graph.Expr {
	u := x.Sub(centre).Div(spread)
	return u.Sub(u.Scale(2).Softplus()).Shift(math.Ln2)
}

// Clayton is the t-norm (Σ μ^-P - D + 1)^(-1/P).
type Clayton struct{ P float64 }

func (c Clayton) LogFiring(l graph.Expr) graph.Expr {
	return l.Scale(-c.P).Expm1().Sum(-1).Log1p().Scale(-1 / c.P)
}

// A membership or a t-norm is one formula. Its gradient comes for free.
func Example_customComponents() {
	train, test := thirds(checked(datasets.Load("wine")))
	spec := models.HTSK()
	spec.Membership, spec.TNorm = Sech{}, Clayton{P: 0.5}

	antecedent := layers.NewAntecedent(spec.Membership, spec.TNorm, spec.Normaliser, layers.NewSets(2, 3))
	report := checked(gradcheck.Check(func(g *graph.Graph) graph.Expr {
		return antecedent.LogFiring(g.Input([]float64{0.3, -1.2, 2}, 1, 3))
	}))
	fmt.Println("gradients agree:", report.OK())

	model := checked(spec.Fit(context.Background(), train))
	fmt.Println("over 90% right:", rightShare(model, test) > 0.9)

	check(models.Register("example.sech", Sech{}))
	check(models.Register("example.clayton", Clayton{}))
	fmt.Println("restored:", survivesAFile(model, test))
	// Output:
	// gradients agree: true
	// over 90% right: true
	// restored: true
}

// Bottleneck is a dense layer followed by a stock Gorgonia node.
type Bottleneck struct{ Width int }

func (b Bottleneck) Init(inputs int, rng *rand.Rand) []*graph.Param {
	layer := layers.NewDense(inputs, b.Width, rng)
	return []*graph.Param{layer.Weight, layer.Bias}
}

func (Bottleneck) Output(x graph.Expr, p []graph.Expr) graph.Expr {
	return x.MatMul(p[0]).Add(p[1]).Through(gorgonia.Tanh)
}

// A front turns the inputs into the features that the rules read. It is trained
// with the rules, and saved with them.
func ExampleFront() {
	train, test := thirds(checked(datasets.Load("wine")))
	spec := models.HTSK()
	spec.Front, spec.Rules = Bottleneck{Width: 2}, 3
	model := checked(spec.Fit(context.Background(), train))
	fmt.Println("conditions per rule:", len(model.Network().Antecedent.Conditions(0)))
	fmt.Println("over 90% right:", rightShare(model, test) > 0.9)

	check(models.Register("example.bottleneck", Bottleneck{}))
	fmt.Println("restored:", survivesAFile(model, test))
	// Output:
	// conditions per rule: 2
	// over 90% right: true
	// restored: true
}

// Rules can be written in the data's own names and units, used as they are, and
// then refined. Here the centres are frozen, so the words keep their meaning.
func ExampleWrittenRule() {
	about := func(centimetres float64) layers.Set { return layers.NewSet(layers.Gaussian{}, centimetres, 1) }
	spec := models.TSK()
	spec.Order, spec.Written = 0, []models.WrittenRule{
		{If: map[string]layers.Set{"petal_length": layers.NewSet(layers.FallingRamp{}, 2, 3)}, Class: "setosa"},
		{If: map[string]layers.Set{"petal_length": about(4), "petal_width": about(1)}, Class: "versicolor"},
		{If: map[string]layers.Set{"petal_length": about(7), "petal_width": about(2)}, Class: "virginica"},
	}
	train, test := thirds(checked(datasets.Load("iris")))
	written := checked(checked(spec.Prepare(train, nil)).Model())

	spec.Frozen = []graph.Role{graph.Centre}
	refined := checked(spec.Fit(context.Background(), train))
	fmt.Printf("right: %.2f as written, %.2f refined\n", rightShare(written, test), rightShare(refined, test))

	for _, c := range refined.Network().Antecedent.Conditions(2) {
		input := refined.Inputs()[c.Feature]
		centre, spread := checked(c.Set.Rescale(input.Offset, input.Scale)).Summary()
		fmt.Printf("%s is about %.1f, give or take %.1f\n", input.Feature, centre, spread)
	}
	// Output:
	// right: 0.88 as written, 0.96 refined
	// petal_length is about 7.0, give or take 0.7
	// petal_width is about 2.0, give or take 0.2
}
