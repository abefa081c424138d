package explain_test

import (
	"encoding/json"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/graph"
	"github.com/fuzzygrad/fuzzygrad/internal/testkit"
	"github.com/fuzzygrad/fuzzygrad/layers"
	"github.com/fuzzygrad/fuzzygrad/losses"
	"github.com/fuzzygrad/fuzzygrad/models"
	"github.com/fuzzygrad/fuzzygrad/models/explain"
)

// withMargins returns the builder of type-2 rules whose conclusions are intervals.
func withMargins(reducer layers.TypeReducer) func(models.Setup) (layers.Module, error) {
	return func(s models.Setup) (layers.Module, error) {
		n, err := s.Config.IntervalTSK(s.Data, s.Outputs, reducer, s.Rand)
		if err != nil {
			return nil, err
		}
		n.Margin = graph.NewParam("margin", graph.Bias, n.Consequent.Bias.Shape...)
		for i := range n.Margin.Data {
			n.Margin.Data[i] = s.Rand.NormFloat64()
		}
		return n, nil
	}
}

// networks returns specs that are made of built-in layers, but are not one plain TSK layer.
func networks(task datasets.Task) map[string]models.Spec {
	transformed := func(at layers.Place, layer layers.Module) models.Spec {
		return brief(models.HTSK(), func(s *models.Spec) { s.Transforms = []layers.Transform{{At: at, Layer: layer}} })
	}
	all := map[string]models.Spec{
		"it2-tsk": brief(models.IT2TSK()), "stacked-tsk": brief(models.StackedTSK()),
		"stack of order 2":     brief(models.StackedTSK(), func(s *models.Spec) { s.Order = 2 }),
		"stack of order 0":     brief(models.StackedTSK(), func(s *models.Spec) { s.Order = 0 }),
		"safeguarded stack":    brief(models.StackedTSK(), func(s *models.Spec) { s.Safeguards = true }),
		"normalised features":  transformed(layers.AtFeatures, &layers.LayerNorm{}),
		"batch norm, features": transformed(layers.AtFeatures, &layers.BatchNorm{}),
		"shifted terms":        transformed(layers.AtTerms, &layers.Offset{}),
		"gated weights":        transformed(layers.AtWeights, layers.NewGates(layers.OddGate{}, 3, 0.5)),
		"normalised outputs":   transformed(layers.AtOutputs, &layers.LayerNorm{}),
		"gated conditions": brief(models.Custom(func(s models.Setup) (layers.Module, error) {
			n, err := s.Config.TSK(s.Data, s.Outputs, s.Rand)
			if err == nil {
				n.Antecedent.Gates = layers.NewGates(layers.EvenGate{}, s.Inputs, 0.5)
			}
			return n, err
		})),
		"rules between dense layers": brief(models.Custom(func(s models.Setup) (layers.Module, error) {
			front := layers.Sequential{layers.NewDense(s.Inputs, 3, s.Rand), layers.ReLU{}}
			data, err := s.Data.Through(front)
			if err != nil {
				return nil, err
			}
			n, err := s.Config.TSK(data, 2, s.Rand)
			return layers.Sequential{front, n, layers.NewDense(2, s.Outputs, s.Rand)}, err
		})),
	}
	for _, reducer := range []layers.TypeReducer{layers.KarnikMendel{}, layers.NieTan{}, layers.BMM{Lean: 0.2}} {
		for _, set := range []layers.Membership{layers.UncertainSpread{}, layers.UncertainMean{}} {
			all[fmt.Sprintf("%T %T", reducer, set)] = brief(models.IT2TSK(), func(s *models.Spec) { s.Module, s.Membership = withMargins(reducer), set })
		}
	}
	for _, head := range []losses.Head{losses.Pinball{Quantiles: []float64{0.4, 0.5, 0.6}}, losses.Gaussian{}, losses.Poisson{}} {
		for _, spec := range []models.Spec{models.Dense(), models.IT2TSK(), models.StackedTSK()} {
			if spec.RegressionLoss = head; task == datasets.Regression {
				all[fmt.Sprintf("%s %T", spec.Name, head)] = brief(spec)
			}
		}
	}
	return all
}

func forEachNetwork(t *testing.T, test func(t *testing.T, m *models.Model, data *datasets.Table)) {
	for _, task := range []datasets.Task{datasets.Classification, datasets.Regression} {
		data := houses(t, task)
		for i := 0; task == datasets.Regression && i < data.Rows(); i++ {
			data.Targets[1].Values[i] += 0.02 // to be a rate
		}
		for name, spec := range networks(task) {
			t.Run(string(task)+"/"+name, func(t *testing.T) {
				m, ok := fitted.Load(string(task) + name)
				if !ok {
					spec.Validation = 0
					m = testkit.Must(spec.Fit(t.Context(), data))(t)
					fitted.Store(string(task)+name, m)
				}
				test(t, m.(*models.Model), data)
			})
		}
	}
}

func TestTheLayersWorkedByHandGiveTheModelsOutput(t *testing.T) {
	forEachNetwork(t, func(t *testing.T, m *models.Model, data *datasets.Table) {
		r, p := newNetworkReader(fullText(t, m)), testkit.Must(m.Predict(data))(t)
		want := p.Values
		if p.Statistics != nil {
			want = p.Statistics
		}
		for row := range 16 {
			scores := r.predict(cellsOf(data, row), len(data.Targets))
			require.Len(t, scores, len(m.Outputs()))
			for k, o := range m.Outputs() {
				require.InDelta(t, want.At(row, k), scores[k], 1e-8*o.Scale, "row %d, output %d", row, k)
			}
		}
	})
}

// checkContributions holds them to the change in Predict from a row of missing cells, which stands at the training mean.
func checkContributions(t *testing.T, m *models.Model, data *datasets.Table) {
	parts, average := m.Parts(), data.Subset([]int{0})
	for i, in := range parts.Inputs {
		if in.Missing {
			parts.Inputs[i].Offset += 1 - in.Mean
		}
	}
	for _, column := range average.Features {
		column.Values[0] = math.NaN()
	}
	e, p, atMean := explainer(t, m), testkit.Must(m.Predict(data))(t), testkit.Must(testkit.Must(models.New(parts))(t).Predict(average))(t)
	for row := range 4 {
		x := testkit.Must(e.Row(data, row))(t)
		k, sum := max(0, slices.Index(m.Classes(), x.Class)), x.Raised
		for _, c := range x.Contributions {
			sum += c.Total()
		}
		assert.InDelta(t, p.Values.At(row, k)-atMean.Values.At(0, k), sum, 1e-9*parts.Outputs[k].Scale)
		assert.NotRegexp(t, `NaN|Inf|%!|direct`, x.String())
	}
	if c := testkit.Must(e.Trends(2))(t)[0]; m.Classes() == nil {
		assert.InDelta(t, atMean.Values.At(0, 0), c.Value, 1e-9*parts.Outputs[0].Scale)
	} else {
		assert.Equal(t, atMean.Labels[0], c.Class)
	}
}

func TestEveryNetworkIsExplained(t *testing.T) {
	forEachNetwork(t, func(t *testing.T, m *models.Model, data *datasets.Table) {
		checkContributions(t, m, data)
		e := explainer(t, m)
		book := testkit.Must(e.Rules(data, explain.Unlimited()))(t)
		require.Len(t, book.Rules, m.Summary().Rules)
		for _, r := range book.Rules {
			assert.InDelta(t, m.RuleShares()[3*max(0, r.Layer-1)+r.Number-1], *r.Share, 1e-9, "these are the training rows")
		}
		assert.NotRegexp(t, `NaN|Inf|%!|custom`, book.String())
		testkit.Must(json.Marshal(book))(t)
		testkit.Must(e.Health(data))(t)
		assert.Positive(t, testkit.Must(e.Importance(t.Context(), data.Subset([]int{1, 2, 4})))(t)[0].Share)
	})
}

// interaction is y = a b + 3 a, with no rules.
type interaction struct{}

func (interaction) Output(x graph.Expr) graph.Expr {
	return x.Slice(1, 0, 1).Mul(x.Slice(1, 1, 2).Shift(3))
}

// unscaled returns a model of any module, on a and b of [square] as they are.
func unscaled(t *testing.T, module layers.Module) *models.Model {
	parts := written(t, square(t), models.WrittenRule{If: sets{"a": gaussian(5, 1), "b": gaussian(5, 1)}}).Parts()
	for i := range parts.Inputs {
		parts.Inputs[i].Offset, parts.Inputs[i].Scale = 0, 1
	}
	parts.Outputs[0].Offset, parts.Outputs[0].Scale, parts.Network, parts.Module = 0, 1, nil, module
	return testkit.Must(models.New(parts))(t)
}

func TestANetworkWithNoRules(t *testing.T) {
	data, e := square(t), explainer(t, unscaled(t, interaction{}))
	x := testkit.Must(e.Row(data, 9*11+7))(t) // from (5, 5) to (9, 7), along which a averages 7 and b 6
	assert.InDelta(t, 4*(6+3), contribution(x, "a").Total(), 1e-9)
	assert.InDelta(t, 2*7, contribution(x, "b").Total(), 1e-9)
	assert.NotContains(t, x.String(), "rule")

	trends := testkit.Must(e.Trends(5))(t)[0].Trends
	assert.InDeltaSlice(t, []float64{8, 5}, []float64{trends[0].Change, trends[1].Change}, 1e-9)
	assert.Equal(t, "a", testkit.Must(e.Importance(t.Context(), data))(t)[0].Feature)
	assert.Empty(t, testkit.Must(e.Health(data))(t))

	_, err := e.Rules(data, explain.Brief())
	assert.ErrorIs(t, err, explain.ErrNoRules)
	assert.ErrorIs(t, e.WriteFull(io.Discard), explain.ErrNoRules)
	_, err = e.Degrees(1, "a", 0)
	assert.ErrorIs(t, err, explain.ErrNoSets)
}

// oneRule returns IF a is set THEN y = 1 + 2 a, on two inputs.
func oneRule(t *testing.T, set layers.Set) (layers.Antecedent, layers.Consequent) {
	table := testkit.Must(layers.SetsOf([][]layers.Set{{set}, {set}}, layers.RuleBase{Index: [][]int{{0, layers.Any}}}))(t)
	c := testkit.Must(layers.NewConsequent(1, 2, 1, 1))(t)
	c.Bias.Data[0], c.Slope.Data[0] = 1, 2
	return *layers.NewAntecedent(set.Membership, layers.Product{}, layers.Softmax{}, table), *c
}

func TestIntervalsInWords(t *testing.T) {
	for want, set := range map[string]layers.Set{
		"a is high (about 8, give or take 1 to 1.5)":     layers.NewSet(layers.UncertainSpread{}, 8, 1, 0.5),
		"a is high (about 7.5 to 8.5, give or take 1.5)": layers.NewSet(layers.UncertainMean{}, 7.5, 8.5, 1.5),
	} {
		a, c := oneRule(t, set)
		n := &layers.IntervalTSK{Antecedent: a, Consequent: c, Reducer: layers.NieTan{}, Margin: graph.NewParam("margin", graph.Bias, 1, 1).Fill(-3)}
		book := rulesOf(t, unscaled(t, n), nil, explain.Brief())
		assert.Equal(t, "Rule 1\n  IF    "+want+"\n  THEN  y is about 17 ± 3\n        +2 with 1 more a\n", book.Rules[0].String())
		assert.Contains(t, book.Preface[1], "the type reducer nie-tan")
	}
}

func TestBothBoundsOfAType2Condition(t *testing.T) {
	a, c := oneRule(t, layers.NewSet(layers.UncertainSpread{}, 8, 1, 1))
	e := explainer(t, unscaled(t, &layers.IntervalTSK{Antecedent: a, Consequent: c, Reducer: layers.NieTan{}}))
	assert.InDeltaSlice(t, []float64{1, math.Exp(-2)}, testkit.Must(e.LowerDegrees(1, "a", 8, 6))(t), 1e-12)
	assert.InDeltaSlice(t, []float64{1, math.Exp(-0.5)}, testkit.Must(e.Degrees(1, "a", 8, 6))(t), 1e-12)
	assert.Nil(t, testkit.Must(explainer(t, unscaled(t, &layers.TSK{Antecedent: a, Consequent: c})).LowerDegrees(1, "a", 6))(t))
}

// recurrent feeds a and then b to one layer, together with its last output.
type recurrent struct{ Cell *layers.TSK }

func (r *recurrent) Output(x graph.Expr) graph.Expr {
	state := x.Graph().Zeros(x.Dim(0), 1)
	for step := range x.Dim(1) {
		state = r.Cell.Output(x.Slice(1, step, step+1).Concat(1, state))
	}
	return state
}

// squashed is a user's layer that does not give the mean of its rules.
type squashed struct {
	If   layers.Antecedent
	Then layers.Consequent
}

func (s *squashed) Rules() (*layers.Antecedent, *layers.Consequent) { return &s.If, &s.Then }

func (s *squashed) Output(x graph.Expr) graph.Expr {
	z := s.If.LogFiring(x)
	w := s.If.Normalise(z)
	y := s.Then.Output(x, w).Tanh()
	x.Graph().Annotate(layers.Use{Layer: s, In: x, Out: y, LogFiring: z, Weights: w})
	return y
}

// doubled gives twice what its layer does, and passed just that.
type (
	doubled struct{ Layer *layers.TSK }
	passed  struct{ Layer *layers.TSK }
)

func (d *doubled) Output(x graph.Expr) graph.Expr { return d.Layer.Output(x).Scale(2) }
func (p *passed) Output(x graph.Expr) graph.Expr  { return p.Layer.Output(x) }

func TestOnlyWhatIsKnownOfAUsersModuleIsSaid(t *testing.T) {
	a, c := oneRule(t, gaussian(8, 1))
	layer := &layers.TSK{Antecedent: a, Consequent: c}
	for _, c := range []struct {
		module                   layers.Module
		feature, target, preface string
	}{
		{&passed{layer}, "a", "y", "It reads your columns and gives y."},
		{&doubled{layer}, "a", "layer 1 output 1", "No rule concludes the prediction itself"},
		{&recurrent{layer}, "layer 1 input 1", "layer 1 output 1", "applies it 2 times"},
		{&squashed{a, c}, "a", "layer 1 conclusion 1", "what the custom component *explain_test.squashed computes"},
	} {
		t.Run(fmt.Sprintf("%T", c.module), func(t *testing.T) {
			m := unscaled(t, c.module)
			book := rulesOf(t, m, square(t), explain.Brief())
			assert.Equal(t, c.feature, book.Rules[0].Conditions[0].Feature)
			assert.Equal(t, c.target, book.Rules[0].Conclusions[0].Target)
			assert.InDelta(t, 17, book.Rules[0].Conclusions[0].Value, 1e-9)
			assert.Contains(t, strings.Join(book.Preface, " "), c.preface)
			assert.Contains(t, fullText(t, m), "gaussian(centre = 8, spread = 1)")
			checkContributions(t, m, square(t))
		})
	}
}

// softened is a head that changes an output in a way that it does not declare.
type softened struct{ losses.Poisson }

func (softened) Output(y graph.Expr) graph.Expr { return y.Softplus() }

func TestRulesDoNotConcludeWhatAHeadThenChanges(t *testing.T) {
	spec := brief(models.HTSK(), func(s *models.Spec) { s.RegressionLoss = softened{} })
	m := testkit.Must(spec.Fit(t.Context(), square(t)))(t)
	assert.Equal(t, "layer 1 output 1", rulesOf(t, m, nil, explain.Brief()).Rules[0].Conclusions[0].Target)
	assert.Contains(t, fullText(t, m), "explain_test.softened")
	checkContributions(t, m, square(t))
}

// powered is a t-norm that owns a parameter for each rule.
type powered struct{ Power *graph.Param }

func (p *powered) LogFiring(l graph.Expr) graph.Expr { return l.Sum(-1).Mul(l.Graph().Param(p.Power)) }
func (*powered) Describe() (name, formula string)    { return "powered", "product(m)^Power" }

func TestAComponentsOwnParametersArePrinted(t *testing.T) {
	a, c := oneRule(t, gaussian(8, 1))
	a.TNorm = &powered{graph.NewParam("power", graph.Spread, 1).Fill(0.25)}
	assert.Contains(t, fullText(t, unscaled(t, &layers.TSK{Antecedent: a, Consequent: c})), "strength = product(m)^Power, where Power = 0.25, where n = 2")
}

func TestHealthNamesTheLayer(t *testing.T) {
	data := square(t)
	parts := testkit.Must(brief(models.StackedTSK(), func(s *models.Spec) { s.Rules = 2 }).Fit(t.Context(), data))(t).Parts()
	second := parts.Module.(layers.Sequential)[1].(*layers.TSK)
	second.Antecedent.Centre.Data[0] = 1000
	var found []string
	for _, w := range testkit.Must(explainer(t, testkit.Must(models.New(parts))(t)).Health(data))(t) {
		found = append(found, fmt.Sprint(w.Fault, " ", w.Layer, w.Rules))
	}
	assert.Equal(t, []string{"dominant-rule 2 [2]", "dead-rule 2 [1]"}, found)
}
