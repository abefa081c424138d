package layers_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"

	"github.com/fuzzygrad/fuzzygrad/graph"
	"github.com/fuzzygrad/fuzzygrad/internal/testkit"
	"github.com/fuzzygrad/fuzzygrad/layers"
)

type numbers = []float64

func input(data numbers, shape ...int) graph.Expr {
	return graph.New(graph.Float64).Input(data, shape...)
}

func TestAProductOfThousandsOfMembershipsIsExact(t *testing.T) {
	const features = 2000
	sets := layers.NewSets(2, features)
	floats.AddConst(0.01, sets.Centre.Data[features:])
	a := layers.NewAntecedent(layers.Gaussian{}, layers.Product{}, layers.Softmax{}, sets)
	w := testkit.OnRunner(t, a.Weights(input(slices.Repeat(numbers{3}, features), 1, features)))[0]
	assert.InEpsilon(t, math.Exp(-features*(9-2.99*2.99)/2), w[0], 1e-8, "both strengths are about e^-9000")
	assert.InDelta(t, 1, w[1], 1e-15)
}

func TestAVanishingSpreadGivesNoNaN(t *testing.T) {
	for _, precision := range []graph.Precision{graph.Float64, graph.Float32} {
		for _, spread := range []float64{0, 1e-200, 1e-30, 1e-8} {
			for _, features := range []int{2, 300} { // the latter for the wide soft minimum
				for _, m := range []layers.Membership{layers.Gaussian{}, layers.BoundedGaussian{K: 1}} {
					for _, tNorm := range tNorms {
						g, sets := graph.New(precision), layers.NewSets(2, features)
						sets.Spread.Data[0] = spread
						rows := slices.Repeat(numbers{1}, 2*features)
						rows[0], rows[features] = 0, 2
						w := layers.NewAntecedent(m, tNorm, layers.Softmax{}, sets).Weights(g.Input(rows, 2, features))
						step := testkit.Must(g.Backprop(w.Square().SumAll(), sets.Centre, sets.Spread))(t)
						sum := testkit.Must(step.Run())(t)
						for _, weight := range step.Weights() {
							sum += floats.Sum(testkit.Must(weight.Grad())(t).Data().(numbers))
						}
						assert.False(t, math.IsNaN(sum) || math.IsInf(sum, 0), "%s, spread %v, %d features, %T, %T", precision, spread, features, m, tNorm)
					}
				}
			}
		}
	}
}

func TestTerms(t *testing.T) {
	c, err := layers.NewConsequent(1, 2, 1, 3)
	require.NoError(t, err)
	assert.Equal(t, numbers{2, 3, 4, 6, 9, 8, 12, 18, 27}, testkit.OnRunner(t, c.Terms(input(numbers{2, 3}, 1, 2)))[0])

	c = &layers.Consequent{Order: 5, Support: &graph.Param{Shape: []int{2, 2}, Data: numbers{1, 0, -1, 1}}}
	assert.Equal(t, numbers{243, 32}, testkit.OnRunner(t, c.Terms(input(numbers{2, 3}, 1, 2)))[0])
}

func TestOrderZeroMixesTheBiases(t *testing.T) {
	c, g := &layers.Consequent{Bias: &graph.Param{Shape: []int{2, 1}, Data: numbers{4, 8}}}, graph.New(graph.Float64)
	x, w := g.Zeros(1, 3), g.Input(numbers{0.75, 0.25}, 1, 2)
	assert.Equal(t, []numbers{{5}, {4, 8}}, testkit.OnRunner(t, c.Output(x, w), c.RuleOutputs(c.Terms(x))))
}

func TestBatchNorm(t *testing.T) {
	b, g, batch := layers.NewBatchNorm(1), graph.New(graph.Float64), numbers{1, 3}
	g.SetTraining(rand.New(rand.NewPCG(1, 1)))
	y := b.Output(g.Input(batch, 2, 1))
	unit := 1 / math.Sqrt(1+1e-5)
	testkit.Close(t, numbers{-unit, unit}, testkit.OnRunner(t, y)[0], 1e-15, "by the biased variance")

	step, err := g.Backprop(y.SumAll(), b.Scale)
	require.NoError(t, err)
	for i := range 11 {
		if i == 10 {
			assert.Equal(t, numbers{2, 2}, numbers{b.Mean.Data[0], b.Variance.Data[0]}, "no trace of the starting values")
			copy(batch, numbers{10, 14})
		}
		_, err := step.Run()
		require.NoError(t, err)
	}
	testkit.Close(t, numbers{3, 2.6}, numbers{b.Mean.Data[0], b.Variance.Data[0]}, 1e-15, "a tenth of the new batch")
}

func TestFoldingIsExact(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	b := &layers.BatchNorm{Scale: random(rng, 5), Offset: random(rng, 5), Mean: random(rng, 5), Variance: random(rng, 5)}
	c := &layers.Consequent{Order: 2, Slope: random(rng, 3, 2, 5), Bias: random(rng, 3, 2)}
	g := graph.New(graph.Float64)
	terms, w := c.Terms(g.Param(random(rng, 4, 2))), g.Param(random(rng, 4, 3))
	want := testkit.OnRunner(t, c.Mix(b.Output(terms), w))[0]
	require.NoError(t, b.Fold(c))
	testkit.Close(t, want, testkit.OnRunner(t, c.Mix(terms, w))[0], 1e-14, "folded")
	assert.ErrorContains(t, layers.NewBatchNorm(4).Fold(c), "different terms")
}

func TestLayerNorm(t *testing.T) {
	l := &layers.LayerNorm{Scale: &graph.Param{Shape: []int{2}, Data: numbers{2, 3}}, Offset: &graph.Param{Shape: []int{2}, Data: numbers{0, 1}}}
	v := 2 / math.Sqrt(4+1e-5)
	testkit.Close(t, numbers{-2 * v, 3*v + 1, 0, 1}, testkit.OnRunner(t, l.Output(input(numbers{1, 5, 7, 7}, 2, 2)))[0], 1e-15, "row by row")

	rng := rand.New(rand.NewPCG(1, 1))
	for _, name := range []string{"order 1", "few features"} {
		l, c, g := &layers.LayerNorm{Scale: random(rng, 4), Offset: random(rng, 4)}, everyConsequent(t)[name], graph.New(graph.Float64)
		y := c.Mix(l.Output(g.Param(random(rng, 5, 4))), g.Param(random(rng, 5, 3)))
		want := testkit.OnRunner(t, y)[0]
		require.NoError(t, l.Fold(c))
		assert.Equal(t, numbers{1, 1, 1, 1}, l.Scale.Data)
		testkit.Close(t, want, testkit.OnRunner(t, y)[0], 1e-14, name)
	}
}

func TestDropRules(t *testing.T) {
	g, zero := graph.New(graph.Float64), math.Inf(-1)
	z := g.Input(numbers{-1, -2, -3, -1, -2, -3, zero, -2, -3}, 3, 3)
	noise := g.Input(numbers{0.1, 0.7, 0.59, 0.6, 0.7, 0.9, 0.1, 0.7, 0.9}, 3, 3)
	assert.Equal(t, numbers{-1, zero, -3, -1, -2, -3, zero, -2, -3}, testkit.OnRunner(t, layers.DropRules(z, noise, 0.6))[0],
		"none is dropped where no rule that fires would be left")
	_, err := layers.DropRules(z, noise, 0).Eval()
	assert.ErrorContains(t, err, "(0, 1]")
}

func TestGatesStartNearlyShut(t *testing.T) {
	for gate, test := range map[layers.Gate]struct{ start, opening, atTwo float64 }{
		layers.OddGate{}:        {0.01, 0.0165, -2 * math.Exp(-1.5)},
		layers.EvenGate{}:       {0.1, 0.0269, 4 * math.Exp(-3)},
		layers.SaturatingGate{}: {0.01, 0.0010, 1 - math.Exp(-40)},
	} {
		gates := layers.NewGates(gate, 2, test.start)
		gates.Param.Data[1] = -2
		got := testkit.Must(gates.Values())(t)
		assert.InDelta(t, test.opening, got[0], 5e-5, "%T", gate)
		assert.InDelta(t, test.atTwo, got[1], 1e-15, "%T", gate)
	}
}

type identityGate struct{}

func (identityGate) Opening(u graph.Expr) graph.Expr { return u }

func TestSelectingGates(t *testing.T) {
	gates := &layers.Gates{Gate: identityGate{}, Param: &graph.Param{Shape: []int{5}, Data: numbers{0.5, -1, 0, 0.75, 0.5}}}
	for _, test := range []struct {
		coefficient float64
		atLeast     int
		want        []int
	}{{0.5, 1, []int{1, 3}}, {0, 1, []int{1}}, {1, 1, []int{0, 1, 3, 4}}, {0.1, 3, []int{0, 1, 3}}, {0.1, 9, []int{0, 1, 2, 3, 4}}} {
		assert.Equal(t, test.want, testkit.Must(gates.Select(test.coefficient, test.atLeast))(t), test)
	}
	_, err := gates.Select(2, 1)
	assert.ErrorContains(t, err, "[0, 1]")
}

type flat struct{}

func (flat) LogFiring(l graph.Expr) graph.Expr { return l.SumAll() }

func TestMistakesAreNamed(t *testing.T) {
	weights := func(m layers.Membership, tNorm layers.TNorm, features int) error {
		_, err := layers.NewAntecedent(m, tNorm, layers.Softmax{}, layers.NewSets(3, features)).Weights(input(numbers{1, 2}, 1, 2)).Eval()
		return err
	}
	_, huge := layers.NewConsequent(10, 7129, 2, 3)
	for want, err := range map[string]error{
		"K of a bounded Gaussian":                  weights(layers.BoundedGaussian{}, layers.Product{}, 2),
		"Kappa and Xi":                             weights(layers.Gaussian{}, layers.ADPSoftmin{}, 2),
		"needs a membership":                       weights(nil, layers.Product{}, 2),
		"inputs [1 2] and sets [3 4]":              weights(layers.Gaussian{}, layers.Product{}, 4),
		"layers_test.flat returned shape [], not ": weights(layers.Gaussian{}, flat{}, 2),
		"lower the order":                          huge,
	} {
		assert.ErrorContains(t, err, want)
	}
}
