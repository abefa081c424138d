package graph_test

import (
	"fmt"
	"math"
	"path"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fuzzygrad/fuzzygrad/graph"
	"github.com/fuzzygrad/fuzzygrad/internal/testkit"
	"github.com/fuzzygrad/fuzzygrad/layers"
	"github.com/fuzzygrad/fuzzygrad/losses"
)

// here returns the place of its call, as errors give it.
func here() string {
	_, file, line, _ := runtime.Caller(1)
	return fmt.Sprintf("(at %s:%d)", path.Base(file), line)
}

// A membership is a function as a layers.Membership.
type membership func(x, centre, spread expr) expr

func (m membership) LogDegree(x, centre, spread expr) expr { return m(x, centre, spread) }

func antecedentOf(m layers.Membership, features int) *layers.Antecedent {
	return layers.NewAntecedent(m, layers.Product{}, layers.Softmax{}, layers.NewSets(4, features))
}

func TestAnErrorNamesTheUsersLine(t *testing.T) {
	dense := &layers.Dense{Weight: graph.NewParam("weight", graph.Slope, 5, 2), Bias: graph.NewParam("bias", graph.Bias, 2)}
	for name, mistake := range map[string]func(x expr) (expr, string){
		"an op":                func(x expr) (expr, string) { return x.Add(x.Transpose()), here() },
		"an op made of others": func(x expr) (expr, string) { return x.MaxPool2D(3, 1), here() },
		"a leaf":               func(x expr) (expr, string) { return x.Graph().Input(nil, 2), here() },
		"Errorf":               func(x expr) (expr, string) { return x.Graph().Errorf("refused"), here() },
		"an op in a layer":     func(x expr) (expr, string) { return dense.Output(x), here() },
		"a layer's own check":  func(x expr) (expr, string) { return antecedentOf(layers.Gaussian{}, 2).Weights(x), here() },
		"a loss":               func(x expr) (expr, string) { return losses.MeanSquaredError{}.Of(x, x.Transpose()), here() },
		"the user's own set, which a layer calls": func(x expr) (y expr, place string) {
			y = antecedentOf(membership(func(x, _, _ expr) (l expr) {
				l, place = x.Sum(7), here()
				return l
			}), 3).Weights(x)
			return y, place
		},
	} {
		y, place := mistake(table(graph.Float64))
		_, err := y.Exp().Sum(9).Eval()
		require.ErrorContains(t, err, place, name)
		assert.NotRegexp(t, `\(at .*\(at `, err.Error(), name)
	}
}

func TestFindNaNNamesTheFirstOp(t *testing.T) {
	flat := antecedentOf(layers.Gaussian{}, 2)
	flat.Spread.Fill(math.Inf(1))
	for want, build := range map[string]func(x expr) (expr, string){ // x is [0 -1]
		"the first NaN comes from Log ": func(x expr) (expr, string) {
			y, place := x.Log(), here()
			return y.Sqrt().Add(x).Sort(0).Softmax(0), place
		},
		"the first NaN comes from Sub ": func(x expr) (expr, string) {
			infinite := x.Reciprocal()
			return infinite.Sub(infinite.Square()), here()
		},
		"the first NaN comes from Sqrt ": func(x expr) (expr, string) {
			masked := x.Log().Where(x.Equal(x.Square()), 0).Exp()
			return masked.Add(x.Sqrt()), here()
		},
		"the first NaN comes from Log1p ": func(x expr) (expr, string) {
			unselected := x.Sqrt()
			return x.Less(x.Graph().Scalar(0)).Select(x.Scale(2).Log1p(), unselected), here()
		},
		"the first NaN comes from Div ": func(x expr) (expr, string) {
			unselected := x.Sqrt()
			return x.Equal(x.Graph().Scalar(0)).Select(unselected, x.Shift(1).Div(x.Shift(1))), here()
		},
		`"input" `: func(x expr) (expr, string) { return x.Add(x.Graph().Input(numbers{math.NaN()})), here() },
		"the first NaN comes from the gradient of Scale ": func(x expr) (expr, string) {
			shared, place := x.Scale(-2), here() // at 0, its gradient is ∞ - ∞
			return shared.Sqrt().Sub(shared.Scale(4).Sqrt()).Grad(x), place
		},
		"": func(x expr) (expr, string) { // whichever op of the layer
			return flat.LogFiring(x.Reciprocal().Unsqueeze(0)), here()
		},
	} {
		for _, precision := range []graph.Precision{graph.Float64, graph.Float32} {
			x := graph.New(precision).Input(numbers{0, -1}, 2)
			y, place := build(x)
			r := testkit.Must(x.Graph().Compile(x, y))(t)
			require.NoError(t, r.Run())
			assert.ErrorContains(t, r.FindNaN(), want+place, want)
		}
	}
}

func TestFindNaNFollowsTraining(t *testing.T) {
	g, w := graph.New(graph.Float64), graph.NewParam("w", graph.Slope).Fill(1)
	x, leaf := g.Param(w), here()
	shared, sum := x.Scale(3), here()
	root, first := shared.Sqrt(), here()
	b := testkit.Must(g.Backprop(root.Sub(shared.Scale(4).Sqrt()), w))(t)
	at := func(value float64) (loss float64, err error) {
		w.Fill(value)
		return testkit.Must(b.Run())(t), b.FindNaN()
	}

	_, err := at(-1)
	assert.EqualError(t, err, "graph: the first NaN comes from Sqrt "+first)
	loss, err := at(0)
	assert.Zero(t, loss)
	assert.EqualError(t, err, "graph: the first NaN comes from the gradient of Scale "+sum)
	_, err = at(math.NaN())
	assert.EqualError(t, err, `graph: "w" `+leaf+" holds NaN")
	loss, err = at(3)
	assert.InDelta(t, -3, loss, 1e-15)
	assert.NoError(t, err)
}

func TestFindNaNPassesOverInfinities(t *testing.T) {
	x := vector(math.Inf(1), math.Inf(-1))
	r := testkit.Must(x.Graph().Compile(x.Neg()))(t)
	require.NoError(t, r.Run())
	assert.NoError(t, r.FindNaN())
}
