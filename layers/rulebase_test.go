package layers_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/mat"

	"github.com/fuzzygrad/fuzzygrad/graph"
	"github.com/fuzzygrad/fuzzygrad/internal/testkit"
	"github.com/fuzzygrad/fuzzygrad/layers"
)

const none = layers.Any

// everyBase returns antecedents over four features, with at least three rules.
func everyBase(t *testing.T) map[string]*layers.Antecedent {
	rng := rand.New(rand.NewPCG(1, 1))
	placed := func(m layers.Membership, columns int, base layers.RuleBase) *layers.Antecedent {
		return layers.NewAntecedent(m, layers.Product{}, nil, layers.Sets{Centre: random(rng, 3, columns), Spread: random(rng, 3, columns), Base: base})
	}
	shared := layers.RuleBase{Index: [][]int{{0, 1, 2, 0}, {0, 2, 2, 1}, {1, 1, 0, 1}, {2, 0, 0, 1}}}
	gaps := layers.RuleBase{Index: [][]int{{0, none, 2, 0}, {none, none, none, none}, {0, 1, none, 1}}, Weight: numbers{1, 0.25, 0.5}}
	few := layers.RuleBase{Reads: [][]int{{3, 0}, {1, none}, {0, 2}}}
	logs := placed(layers.Gaussian{}, 4, shared)
	logs.LogSpread = true
	mixed := testkit.Must(layers.SetsOf([][]layers.Set{
		{layers.NewSet(layers.Triangle{}, 0, 1, 2), layers.NewSet(layers.Gaussian{}, 1, 2)},
		{layers.NewSet(layers.Bell{}, 1, 2, 0), layers.NewSet(layers.BoundedGaussian{K: 1}, 0, 1), layers.NewSet(layers.BoundedGaussian{K: 2}, 0, 1)},
		{},
		{layers.NewSet(layers.Triangle{}, 0.9, 1, 3)},
	}, layers.RuleBase{Index: [][]int{{0, 2, none, 0}, {1, 0, none, none}, {0, 1, none, none}}, Weight: numbers{1, 0, 0.5}}))(t)
	return map[string]*layers.Antecedent{
		"compact":            placed(layers.Gaussian{}, 4, layers.RuleBase{}),
		"compact, bells":     placed(layers.Bell{}, 4, layers.RuleBase{Weight: numbers{0.1, 0.2, 1}}),
		"shared":             placed(layers.DimensionGaussian{}, 4, shared),
		"shared, log spread": logs,
		"shared, trapezoids": placed(layers.Trapezoid{}, 4, shared),
		"any value":          placed(layers.SpreadlessGaussian{}, 4, gaps),
		"few features":       placed(layers.Gaussian{}, 2, few),
		"mixed kinds":        layers.NewAntecedent(nil, layers.Product{}, nil, mixed),
	}
}

// byHand multiplies the memberships that the rules report, each to a power.
func byHand(t *testing.T, a *layers.Antecedent, x *graph.Param, rules []int, powers numbers) (strengths numbers) {
	for row := range slices.Chunk(x.Data, 4) {
		for _, r := range rules {
			product := 1.0
			if a.Base.Weight != nil {
				product = a.Base.Weight[r]
			}
			for _, c := range a.Conditions(r) {
				product *= math.Pow(testkit.Must(c.Set.Degrees(row[c.Feature]))(t)[0], powers[c.Feature])
			}
			strengths = append(strengths, product)
		}
	}
	return strengths
}

func TestEveryBaseComputesTheRulesThatItReports(t *testing.T) {
	for name, a := range everyBase(t) {
		x, g := random(rand.New(rand.NewPCG(2, 2)), 5, 4), graph.New(graph.Float64)
		all, in := []int{0, 1, 2, 3}[:a.Rules()], g.Param(x)
		got := testkit.OnRunner(t, a.LogFiring(in).Exp(), gated(*a, 0.5, -0.2, 0.01, 1).LogFiring(in).Exp())
		testkit.Close(t, byHand(t, a, x, all, numbers{1, 1, 1, 1}), got[0], 1e-14, name)
		testkit.Close(t, byHand(t, a, x, all, numbers{0.5, 0.2, 0.01, 1}), got[1], 1e-14, name+", gated")
		if a.Base.Weight == nil {
			testkit.Close(t, got[0], testkit.OnRunner(t, a.LogDegrees(in).Sum(2).Exp())[0], 1e-14, name+", degrees")
		}

		kept := testkit.Must(a.Keep([]int{2, 0}, []int{3, 0, 2}))(t)
		pruned := testkit.OnRunner(t, kept.LogFiring(in.Gather(1, []int{3, 0, 2})).Exp())[0]
		testkit.Close(t, byHand(t, a, x, []int{2, 0}, numbers{1, 0, 1, 1}), pruned, 1e-14, name+", pruned")

		for _, c := range []*layers.Antecedent{kept, graph.Clone(a), testkit.Must(a.Keep(nil, nil))(t)} {
			for _, p := range graph.ParamsOf(c) {
				p.Fill(7)
			}
		}
		assert.Equal(t, got[0], testkit.OnRunner(t, a.LogFiring(in).Exp())[0], "%s: copies share no array", name)
	}
}

func TestPruningDropsUnusedSets(t *testing.T) {
	kept := testkit.Must(everyBase(t)["shared"].Keep([]int{0, 1}, []int{1, 2}))(t)
	assert.Equal(t, [][]int{{0, 0}, {1, 0}}, kept.Base.Index)
	assert.Equal(t, []int{2, 2}, kept.Centre.Shape)
	assert.Equal(t, layers.DimensionGaussian{Features: 4}, kept.Membership)
}

func everyConsequent(t *testing.T) map[string]*layers.Consequent {
	rng := rand.New(rand.NewPCG(1, 1))
	all := map[string]*layers.Consequent{
		"support":      {Order: 3, Bias: random(rng, 3, 2), Slope: random(rng, 3, 2, 5), Support: random(rng, 5, 4)},
		"few features": {Order: 1, Bias: random(rng, 3, 2), Slope: random(rng, 3, 2, 2), Reads: [][]int{{3, 0}, {1, none}, {1, 2}}, Offset: random(rng, 2)},
	}
	for order := range 4 {
		c := testkit.Must(layers.NewConsequent(3, 4, 2, order))(t)
		for _, p := range graph.ParamsOf(c) {
			p.Data = random(rng, p.Shape...).Data
		}
		all[fmt.Sprint("order ", order)] = c
	}
	return all
}

func TestEveryConsequentComputesTheSlopesThatItReports(t *testing.T) {
	for name, c := range everyConsequent(t) {
		g, w := graph.New(graph.Float64), numbers{0.2, 0.5, 0.3}
		x := g.Input(numbers{0.3, -1, 0.7, 2}, 1, 4)
		got := testkit.OnRunner(t, c.Terms(x), c.RuleOutputs(c.Terms(x)), graph.Clone(c).Output(x, g.Input(w, 1, 3)))
		said, want := slices.Clone(c.Bias.Data), make(numbers, 2)
		if c.Offset != nil {
			copy(want, c.Offset.Data)
		}
		for i := range said {
			for p, term := range got[0] {
				said[i] += c.SlopeOf(i/2, i%2, p) * term
			}
			want[i%2] += w[i/2] * said[i]
		}
		testkit.Close(t, said, got[1], 1e-14, name)
		testkit.Close(t, want, got[2], 1e-14, name)
	}
}

func TestAPrunedConsequentLacksOnlyWhatWasCut(t *testing.T) {
	for name, c := range everyConsequent(t) {
		g, kept := graph.New(graph.Float64), testkit.Must(c.Keep([]int{2, 0}, []int{3, 0, 2}))(t)
		got := testkit.OnRunner(t,
			c.Output(g.Input(numbers{0.3, 0, 0.7, 2}, 1, 4), g.Input(numbers{0.2, 0, 0.8}, 1, 3)),
			kept.Output(g.Input(numbers{2, 0.3, 0.7}, 1, 3), g.Input(numbers{0.8, 0.2}, 1, 2)))
		testkit.Close(t, got[0], got[1], 1e-14, name)
	}
}

func TestRulesOnFewFeaturesNeverSpanThemAll(t *testing.T) {
	const rows, features = 6, 500
	rng := rand.New(rand.NewPCG(1, 1))
	x := random(rng, rows, features)
	heads := layers.MultiHead{Size: func(int) (int, int) { return 20, 4 }, RowShare: 0.8, Head: layers.Grid{Spread: unit}}
	sets := testkit.Must(heads.Sets(layers.Examples{X: mat.NewDense(rows, features, x.Data)}, 3, rng))(t)
	a, c := layers.NewAntecedent(layers.Gaussian{}, layers.Product{}, layers.Softmax{}, sets), testkit.Must(layers.NewConsequent(60, 4, 2, 1))(t)
	c.Reads = a.Base.Reads
	g := graph.New(graph.Float64)
	testkit.Must(g.Backprop(c.Output(g.Param(x), a.Weights(g.Param(x))).SumAll(), a.Centre, c.Slope))(t)
	for _, node := range g.Gorgonia().AllNodes() {
		require.LessOrEqual(t, node.Shape().TotalSize(), rows*features, node.Name())
	}
}

func TestBadRuleBasesAreNamed(t *testing.T) {
	with := func(base layers.RuleBase) error {
		sets := layers.NewSets(2, 2)
		sets.Base = base
		_, err := layers.NewAntecedent(layers.Gaussian{}, layers.Product{}, nil, sets).LogFiring(input(numbers{1, 2}, 1, 2)).Eval()
		return err
	}
	keep := func(rules, features []int) error {
		_, err := everyBase(t)["compact"].Keep(rules, features)
		return err
	}
	low := layers.NewSet(layers.Gaussian{}, 0, 1)
	_, absent := layers.SetsOf([][]layers.Set{{low, low}, {low}}, layers.RuleBase{Index: [][]int{{0, 1}}})
	_, invalid := layers.SetsOf([][]layers.Set{{low}, {layers.NewSet(layers.Bell{})}}, layers.RuleBase{})
	swapped := everyBase(t)["compact"]
	swapped.Membership = layers.Triangle{}
	quadratic := everyConsequent(t)["few features"]
	quadratic.Order = 2
	for want, err := range map[string]error{
		"at least one rule":                  with(layers.RuleBase{Index: [][]int{}}),
		"rule 1 names 1 sets, not 2":         with(layers.RuleBase{Index: [][]int{{0, 0}, {0}}}),
		"names set 2, which does not exist":  with(layers.RuleBase{Index: [][]int{{0, 2}}}),
		"both Index and Reads":               with(layers.RuleBase{Index: [][]int{{0, 0}}, Reads: [][]int{{0, 1}}}),
		"reads feature 2 of inputs [1 2]":    with(layers.RuleBase{Reads: [][]int{{0, 1}, {0, 2}}}),
		"2 rules but 1 rule weights":         with(layers.RuleBase{Weight: numbers{1}}),
		"rule 1 must be in [0, 1]":           with(layers.RuleBase{Weight: numbers{1, 2}}),
		"set 1 of feature 1, which does not": absent,
		"(set 0 of feature 1)":               invalid,
		"lacks the parameters":               swapped.Validate(),
		"of order 0 or 1":                    quadratic.Validate(),
		"no rule 3 to keep":                  keep([]int{3}, nil),
		"at least one feature":               keep(nil, []int{}),
		"feature 1 is to be kept twice":      keep(nil, []int{1, 1}),
	} {
		assert.ErrorContains(t, err, want)
	}
}

func gated(a layers.Antecedent, openings ...float64) *layers.Antecedent {
	a.Gates = layers.NewGates(identityGate{}, len(openings), 0)
	copy(a.Gates.Param.Data, openings)
	return &a
}
