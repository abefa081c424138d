package models_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"gonum.org/v1/gonum/mat"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/graph"
	"github.com/fuzzygrad/fuzzygrad/internal/testkit"
	"github.com/fuzzygrad/fuzzygrad/layers"
	"github.com/fuzzygrad/fuzzygrad/models"
)

const meals = "service,noise,day,food,tip\n0,3,mon,bad,4.5\n2,1,sat,good,9.5\n5,4,sun,bad,11.5\n8,1,sat,good,24.5\n10,5,mon,good,21.5\n"

func tipping() models.Spec {
	poor, fine := layers.NewSet(layers.Gaussian{}, 0, 3), layers.NewSet(layers.RisingRamp{}, 0, 10)
	spec := models.TSK()
	spec.Order, spec.Written = 0, []models.WrittenRule{
		{If: map[string]layers.Set{"service": poor}, Values: numbers{5}},
		{If: map[string]layers.Set{"service": fine}, Is: map[string]string{"food": "bad"}, Values: numbers{15}},
		{If: map[string]layers.Set{"service": fine}, Is: map[string]string{"day": "sat"}, Values: numbers{25}},
	}
	return spec
}

func untrained(t *testing.T, spec models.Spec, data *datasets.Table) *models.Model {
	return testkit.Must(testkit.Must(spec.Prepare(data, nil))(t).Model())(t)
}

func TestWrittenRulesMeanWhatTheySay(t *testing.T) {
	data := parse(t, meals)
	m := reloaded(t, untrained(t, tipping(), data))
	assert.Equal(t, []string{"service", "day", "food"}, m.Summary().Kept)
	assert.Equal(t, 2+2+4+4+3, m.Summary().Parameters)
	mix := func(service, bad, saturday float64) float64 {
		poor, fine := math.Exp(-service*service/18), service/10
		return (5*poor + 15*fine*bad + 25*fine*saturday) / (poor + fine*bad + fine*saturday)
	}
	want := numbers{mix(0, 1, 0), mix(2, 0, 1), mix(5, 1, 0), mix(8, 0, 1), mix(10, 0, 0)}
	testkit.Close(t, want, predict(t, m, data).Values.RawMatrix().Data, 1e-12, "tips")
}

func TestWrittenRulesAreRefinedWithTheirSetsFrozenOrShared(t *testing.T) {
	data, spec := parse(t, meals), tipping()
	start := untrained(t, spec, data)
	spec.Frozen = []graph.Role{graph.Centre, graph.Spread}
	refined := fit(t, spec, data)
	assert.Equal(t, start.Network().Antecedent, refined.Network().Antecedent)
	assert.Greater(t, refined.Summary().TrainingScore, start.Summary().TrainingScore+0.1)

	spec.Frozen = nil
	a := fit(t, spec, data).Network().Antecedent
	assert.NotEqual(t, start.Network().Antecedent.Conditions(1)[0], a.Conditions(1)[0])
	assert.Equal(t, a.Conditions(1)[0], a.Conditions(2)[0])
}

func TestMistakesInWrittenRulesAreNamed(t *testing.T) {
	set := layers.NewSet(layers.Gaussian{}, 0, 1)
	for want, rule := range map[string]models.WrittenRule{
		`no feature "servce" that varies; did you mean "service"`: {If: map[string]layers.Set{"servce": set}},
		`"day" is under the wrong heading`:                        {If: map[string]layers.Set{"day": set}},
		`"noise" is under the wrong heading`:                      {Is: map[string]string{"noise": "loud"}},
		`"day" has no category "tue"`:                             {Is: map[string]string{"day": "tue"}},
		`"noise": a set needs a membership`:                       {If: map[string]layers.Set{"noise": {}}},
		"the conclusion is a finite value for each of tip":        {Class: "high"},
	} {
		spec := tipping()
		spec.Written = append(spec.Written, rule)
		_, err := spec.Fit(t.Context(), parse(t, meals))
		assert.ErrorContains(t, err, "rule 4: ")
		assert.ErrorContains(t, err, want)
	}
}

func TestAnyModelCanBeTrainedFurther(t *testing.T) {
	data := load(t, "iris")
	forEachPreset(t, func(t *testing.T, spec models.Spec) {
		spec.Epochs = 3
		start := fit(t, spec, data)
		before := saved(t, start)

		further := models.Dense()
		further.Start, further.Choose, further.Epochs, further.Rate = start, nil, 1, models.FixedRate(1e-300)
		assert.True(t, mat.EqualApprox(predict(t, start, data).Values, predict(t, fit(t, further, data), data).Values, 1e-9))

		spec.Start = start
		m := fit(t, spec, data)
		assert.NotEqual(t, start.Module(), m.Module())
		assert.Equal(t, []any{start.Inputs(), before}, []any{m.Inputs(), saved(t, start)})
	})
}

func handMade(t *testing.T) models.Parts {
	sets := testkit.Must(layers.SetsOf(
		[][]layers.Set{{layers.NewSet(layers.FallingRamp{}, 0, 1), layers.NewSet(layers.RisingRamp{}, 0, 1)}},
		layers.RuleBase{Index: [][]int{{0}, {1}}, Weight: numbers{1, 0.5}}))(t)
	rules := testkit.Must(layers.NewConsequent(2, 1, 1, 0))(t)
	rules.Bias.Data[1] = 3
	return models.Parts{
		Name: "by hand", Precision: graph.Float64, LogitScale: 1,
		Schema:  datasets.Schema{Features: []datasets.Field{{Name: "x"}}, Targets: []datasets.Field{{Name: "y"}}},
		Inputs:  []models.Input{{Feature: "x", Scale: 10, Max: 10}},
		Outputs: []models.Output{{Target: "y", Offset: 100, Scale: 2}},
		Network: &layers.TSK{Antecedent: *layers.NewAntecedent(nil, layers.Product{}, layers.Softmax{}, sets), Consequent: *rules},
	}
}

func TestAModelCanBeMadeOfParts(t *testing.T) {
	parts := handMade(t)
	m := testkit.Must(models.New(parts))(t)
	parts.Network.Consequent.Bias.Fill(7)
	assert.InDelta(t, 100+2*3*0.25/0.75, predict(t, reloaded(t, m), parse(t, "x,y\n5,0.5\n")).Values.At(0, 0), 1e-12)
	assert.NotContains(t, m.Summary().String(), "training")
	assert.Nil(t, m.RuleShares())

	for want, change := range map[string]func(*models.Parts){
		"no network":     func(p *models.Parts) { p.Network = nil },
		`no column "z"`:  func(p *models.Parts) { p.Inputs[0].Feature = "z" },
		"no range":       func(p *models.Parts) { p.Inputs[0].Max = 0 },
		"0 outputs":      func(p *models.Parts) { p.Outputs = nil },
		"is not finite":  func(p *models.Parts) { p.Network.Consequent.Bias.Fill(math.NaN()) },
		"a normaliser":   func(p *models.Parts) { p.Network.Antecedent.Normaliser = nil },
		"needs a layer":  func(p *models.Parts) { p.Network.Transforms = []layers.Transform{{At: layers.AtWeights}} },
		"both a Network": func(p *models.Parts) { p.Module = layers.ReLU{} },
	} {
		parts := handMade(t)
		change(&parts)
		_, err := models.New(parts)
		assert.ErrorContains(t, err, want)
	}
}
