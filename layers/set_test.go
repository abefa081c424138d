package layers_test

import (
	"fmt"
	"maps"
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

// The textbook forms, written without the log domain.

func gauss(x, c, s float64) float64   { return math.Exp(-(x - c) * (x - c) / (2 * s * s)) }
func sigmoid(x, a, c float64) float64 { return 1 / (1 + math.Exp(-a*(x-c))) }

func trapezoid(x, a, b, c, d float64) float64 {
	switch {
	case b <= x && x <= c:
		return 1
	case a < x && x < b:
		return (x - a) / (b - a)
	case c < x && x < d:
		return (d - x) / (d - c)
	}
	return 0
}

func sCurve(x, a, b float64) float64 {
	switch {
	case x >= b:
		return 1
	case x <= a:
		return 0
	case x <= (a+b)/2:
		return 2 * (x - a) * (x - a) / ((b - a) * (b - a))
	}
	return 1 - 2*(x-b)*(x-b)/((b-a)*(b-a))
}

type textbookSet struct {
	layers.Set
	degree func(x float64) float64
}

var textbookSets = []textbookSet{
	{layers.NewSet(layers.Gaussian{}, 1, 2), func(x float64) float64 { return gauss(x, 1, 2) }},
	{layers.NewSet(layers.UncertainSpread{}, 1, 2, 0.5), func(x float64) float64 { return gauss(x, 1, 2.5) }},
	{layers.NewSet(layers.UncertainMean{}, -1, 1, 2), func(x float64) float64 { return gauss(x, max(-1, min(1, x)), 2) }},
	{layers.NewSet(layers.SpreadlessGaussian{}, 1), func(x float64) float64 { return math.Exp(-(x - 1) * (x - 1)) }},
	{layers.NewSet(layers.DimensionGaussian{Features: 2000}, 1, 2), func(x float64) float64 {
		return math.Exp(-(x - 1) * (x - 1) / (math.Pow(2000, 1-math.Log(745)/math.Log(2000)) + 4))
	}},
	{layers.NewSet(layers.BoundedGaussian{K: 3}, 1, 2), func(x float64) float64 { return math.Exp(-3 + 3*gauss(x, 1, 2)) }},
	{layers.NewSet(layers.PedestalGaussian{Floor: 0.1}, 1, 2), func(x float64) float64 { return 0.1 + 0.9*gauss(x, 1, 2) }},
	{layers.NewSet(layers.TwoSidedGaussian{}, 1, -1, 2, 3), func(x float64) float64 { return gauss(min(x, -1), -1, 1) * gauss(max(x, 3), 3, 2) }},
	{layers.NewSet(layers.TwoSidedGaussian{}, 1, 3, 2, 1), func(x float64) float64 { return gauss(min(x, 3), 3, 1) * gauss(max(x, 1), 1, 2) }},
	{layers.NewSet(layers.Bell{}, 2, 3, 1), func(x float64) float64 { return 1 / (1 + math.Pow(math.Abs((x-1)/2), 6)) }},
	{layers.NewSet(layers.Bell{}, 2, 0.3, 1), func(x float64) float64 { return 1 / (1 + math.Pow(math.Abs((x-1)/2), 0.6)) }},
	{layers.NewSet(layers.Sigmoid{}, -2, 1), func(x float64) float64 { return sigmoid(x, -2, 1) }},
	{layers.NewSet(layers.SigmoidProduct{}, 2, -1, -5, 3), func(x float64) float64 { return sigmoid(x, 2, -1) * sigmoid(x, -5, 3) }},
	{layers.NewSet(layers.SigmoidDifference{}, 1, 0, 2, 1), func(x float64) float64 { return math.Abs(sigmoid(x, 1, 0) - sigmoid(x, 2, 1)) }},
	{layers.NewSet(layers.SigmoidDifference{Clipped: true}, 1, 0, 2, 1), func(x float64) float64 { return max(0, sigmoid(x, 1, 0)-sigmoid(x, 2, 1)) }},
	{layers.NewSet(layers.RisingRamp{}, -1, 3), func(x float64) float64 { return trapezoid(x, -1, 3, 99, 99) }},
	{layers.NewSet(layers.FallingRamp{}, -1, 3), func(x float64) float64 { return trapezoid(x, -99, -99, -1, 3) }},
	{layers.NewSet(layers.Triangle{}, -2, 1, 3), func(x float64) float64 { return trapezoid(x, -2, 1, 1, 3) }},
	{layers.NewSet(layers.Triangle{}, 0, 0, 3), func(x float64) float64 { return trapezoid(x, 0, 0, 0, 3) }},
	{layers.NewSet(layers.Triangle{}, 1, 1, 1), func(x float64) float64 { return trapezoid(x, 1, 1, 1, 1) }},
	{layers.NewSet(layers.Trapezoid{}, -2, -1, 1, 4), func(x float64) float64 { return trapezoid(x, -2, -1, 1, 4) }},
	{layers.NewSet(layers.Trapezoid{}, -2, -2, 3, 3), func(x float64) float64 { return trapezoid(x, -2, -2, 3, 3) }},
	{layers.NewSet(layers.SCurve{}, -1, 3), func(x float64) float64 { return sCurve(x, -1, 3) }},
	{layers.NewSet(layers.SCurve{}, 1, 1), func(x float64) float64 { return sCurve(x, 1, 1) }},
	{layers.NewSet(layers.ZCurve{}, -1, 3), func(x float64) float64 { return 1 - sCurve(x, -1, 3) }},
	{layers.NewSet(layers.PiCurve{}, -3, 0, 1, 5), func(x float64) float64 { return sCurve(x, -3, 0) * (1 - sCurve(x, 1, 5)) }},
}

// axis steps by 1/8, and so meets every centre and corner exactly.
var axis = floats.Span(make(numbers, 97), -6, 6)

func each(x numbers, f func(float64) float64) (y numbers) {
	for _, v := range x {
		y = append(y, f(v))
	}
	return y
}

// builtin returns the types of the built-in components that are a T.
func builtin[T any]() (types []string) {
	for component := range maps.Values(layers.Builtin()) {
		if _, ok := component.(T); ok {
			types = append(types, fmt.Sprintf("%T", component))
		}
	}
	return types
}

func TestSetsMatchTheirTextbookForms(t *testing.T) {
	var tested []string
	for _, set := range textbookSets {
		testkit.Close(t, each(axis, set.degree), testkit.Must(set.Degrees(axis...))(t), 1e-15, fmt.Sprintf("%#v", set.Set))
		tested = append(tested, fmt.Sprintf("%T", set.Membership))
	}
	assert.ElementsMatch(t, builtin[layers.Membership](), slices.Compact(tested))
}

func TestSmoothSetsKeepTheirTails(t *testing.T) {
	for m, want := range map[layers.Membership]float64{
		layers.Sigmoid{}: -2000, layers.SigmoidProduct{}: -3996, layers.SigmoidDifference{}: -3996 + math.Log1p(-math.Exp(-8)),
		layers.Bell{}: -math.Log1p(1e12), layers.TwoSidedGaussian{}: -999.75 * 999.75 / 1.125,
	} {
		g := graph.New(graph.Float64)
		l := m.LogDegree(g.Input(numbers{-1000}, 1, 1, 1), g.Zeros(1, 1), g.Zeros(1, 1).Shift(1))
		assert.InEpsilon(t, want, testkit.OnRunner(t, l)[0][0], 1e-14, "%T", m)
	}
}

func TestASetKeepsItsMeaningInOtherUnits(t *testing.T) {
	const shift, scale = 246.7, 51.83
	for _, set := range textbookSets {
		name, want := fmt.Sprintf("%#v", set.Set), each(axis, set.degree)
		raw := testkit.Must(set.Rescale(shift, scale))(t)
		x := each(axis, func(x float64) float64 { return shift + scale*x })
		testkit.Close(t, want, testkit.Must(raw.Degrees(x...))(t), 1e-13, name)

		standard := testkit.Must(raw.Standardise(0.1, 0.7))(t)
		x = each(x, func(x float64) float64 { return (x - 0.1) / 0.7 })
		testkit.Close(t, want, testkit.Must(standard.Degrees(x...))(t), 1e-13, name)
	}
}

func TestEverySetStartsAtItsCentreAndSpread(t *testing.T) {
	for _, set := range textbookSets {
		m, sets := set.Membership, layers.NewSets(2, 1)
		copy(sets.Centre.Data, numbers{0, 1.5})
		copy(sets.Spread.Data, numbers{1, -2})
		g := graph.New(graph.Float64)
		x := g.Input(axis, len(axis), 1)
		want := testkit.OnRunner(t, m.LogDegree(x.Unsqueeze(1), g.Param(sets.Centre), g.Param(sets.Spread)).Exp())[0]

		a := layers.NewAntecedent(m, layers.Product{}, nil, sets)
		testkit.Close(t, want, testkit.OnRunner(t, a.LogFiring(x).Exp())[0], 1e-14, fmt.Sprintf("%T", m))
		centre, spread := a.Conditions(1)[0].Set.Summary()
		assert.InDelta(t, 1.5, centre, 1e-14, "%T", m)
		if _, ok := m.(layers.Parametric); ok {
			assert.InDelta(t, 2, spread, 1e-14, "%T", m)
		}
	}
}

// alone returns an antecedent whose only condition is a set.
func alone(t *testing.T, set layers.Set) *layers.Antecedent {
	return layers.NewAntecedent(nil, layers.Product{}, layers.Softmax{}, testkit.Must(layers.SetsOf([][]layers.Set{{set}}, layers.RuleBase{}))(t))
}

func TestWrittenSetsComeBackExactly(t *testing.T) {
	for _, set := range append(textbookSets, textbookSet{Set: layers.NewSet(layers.Trapezoid{}, -1, -1, 0.1, 0.1)}) {
		assert.Equal(t, []layers.Condition{{Set: set.Set}}, alone(t, set.Set).Conditions(0))
	}
}

// slope is a set to which the sign of the spread would matter.
type slope struct{}

func (slope) LogDegree(x, centre, spread graph.Expr) graph.Expr {
	return x.Sub(centre).Div(spread).Sigmoid().Log()
}

func TestSetsStayValidWhereverTrainingTakesThem(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for _, set := range append(textbookSets, textbookSet{Set: layers.NewSet(slope{}, 0, 1)}) {
		a := alone(t, set.Set)
		for range 5 {
			for _, p := range graph.ParamsOf(a) {
				for i := range p.Data {
					p.Data[i] = 2 * rng.NormFloat64()
				}
			}
			reported := a.Conditions(0)[0].Set
			require.NoError(t, reported.Validate())
			got := testkit.OnRunner(t, a.LogFiring(input(axis, len(axis), 1)).Exp())[0]
			testkit.Close(t, testkit.Must(reported.Degrees(axis...))(t), got, 1e-14, fmt.Sprintf("%#v", reported))
		}
	}
}

func TestAVerticalEdgeGetsNoGradient(t *testing.T) {
	a, g := alone(t, layers.NewSet(layers.Trapezoid{}, 0, 0, 1, 3)), graph.New(graph.Float64)
	grads := testkit.Must(g.Grad(a.LogFiring(g.Input(numbers{0, 0.5, 2}, 3, 1)).SumAll(), g.Param(a.Points)))(t)
	assert.Equal(t, numbers{0, 0, 0.5, 0.5}, testkit.OnRunner(t, grads...)[0])
}

type cone struct{ layers.SpreadlessGaussian }

func TestBadSetsAreNamed(t *testing.T) {
	degrees := func(m layers.Membership, values ...float64) error {
		_, err := layers.NewSet(m, values...).Degrees(0)
		return err
	}
	_, backwards := layers.NewSet(layers.Gaussian{}, 0, 1).Rescale(0, -1)
	_, rigid := layers.NewSet(cone{}, 0).Rescale(0, 2)
	for want, err := range map[string]error{
		"needs a membership":         degrees(nil, 1),
		"has 3 values, not 2":        degrees(layers.Triangle{}, 1, 2),
		"c is below the break point": degrees(layers.Triangle{}, 1, 3, 2),
		"spread is negative":         degrees(layers.Gaussian{}, 1, -2),
		"c is not finite":            degrees(layers.Sigmoid{}, 1, math.NaN()),
		"pedestal must be in (0, 1)": degrees(layers.PedestalGaussian{Floor: 1}, 0, 1),
		"cannot be for 0 features":   degrees(layers.DimensionGaussian{}, 0, 1),
		"cannot be scaled by -1":     backwards,
		"has no spread":              rigid,
	} {
		assert.ErrorContains(t, err, want)
	}
}
