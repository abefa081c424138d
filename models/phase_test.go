package models_test

import (
	"context"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/mat"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/graph"
	"github.com/fuzzygrad/fuzzygrad/internal/testkit"
	"github.com/fuzzygrad/fuzzygrad/layers"
	"github.com/fuzzygrad/fuzzygrad/models"
)

func gated() []models.Spec {
	return []models.Spec{models.FSREAdaTSK(), models.DGTSK(), models.DGALETSK()}
}

func TestAPrunedModelNeedsOnlyTheFeaturesThatMatter(t *testing.T) {
	x, labels := normalRows(rand.New(rand.NewPCG(1, 1)), 60, 8), slices.Repeat([]string{"a", "b"}, 30)
	var values numbers
	for i, row := range x {
		row[5] += 6 * float64(i%2)
		values = append(values, row[5])
	}
	for _, data := range []*datasets.Table{testkit.Must(datasets.FromLabels(x, labels))(t), testkit.Must(datasets.FromValues(x, values))(t)} {
		for _, spec := range gated() {
			m := reloaded(t, fit(t, spec, data))
			s := m.Summary()
			require.Subset(t, []string{"x6", "x7"}, s.Kept, spec.Name) // a noisy feature may slip in
			assert.Equal(t, []int{8, len(s.Kept)}, []int{s.FeaturesSeen, s.FeaturesUsed})
			assert.Greater(t, s.TrainingScore, 0.95, spec.Name)
			assert.Regexp(t, `(?s)kept +x6.*phase +selecting features`, s.String())
			assert.Equal(t, predict(t, m, data), predict(t, m, &datasets.Table{Features: data.Features[5:7]}))
		}
	}
}

func TestSettingsReachEveryPhase(t *testing.T) {
	want := map[string][]int{"fsre-adatsk": {10, 6, 10}, "dg-tsk": {10, 10}, "dg-aletsk": {2, 10}}
	for _, spec := range gated() {
		spec.Rules, spec.Order, spec.Epochs, spec.Batch, spec.Rate = 4, 2, 10, models.FixedBatch(32), models.FixedRate(0.03)
		spec.Membership, spec.TNorm, spec.Precision, spec.Calibrate = layers.Bell{}, layers.Hamacher{Q: 2}, graph.Float32, false
		var reports []models.Progress
		spec.Progress = func(p models.Progress) { reports = append(reports, p) }
		s := fit(t, spec, load(t, "iris")).Summary()

		var epochs []int
		for _, p := range s.Phases {
			epochs = append(epochs, p.Epochs)
		}
		assert.Equal(t, want[spec.Name], append(epochs, s.Epochs))
		assert.LessOrEqual(t, s.Rules, 4)
		assert.Equal(t, []any{2, 32, 0.03, "bell", "hamacher(q=2)"}, []any{s.Order, s.Batch, s.Rate, s.Membership, s.TNorm})
		assert.True(t, slices.IsSortedFunc(reports, func(a, b models.Progress) int { return int(1e6 * (a.Done - b.Done)) }))
		assert.Equal(t, []any{s.Phases[0].Name, 1.0}, []any{reports[0].Stage, reports[len(reports)-1].Done})
	}
}

// keeper is a pruner of the user's own.
type keeper func(*models.Draft) (rules, inputs []int)

func (k keeper) Keep(_ context.Context, d *models.Draft) (rules, inputs []int, err error) {
	rules, inputs = k(d)
	return rules, inputs, nil
}

func TestTheLastRunStartsWhereThePhaseEnded(t *testing.T) {
	data, spec := load(t, "wine"), models.HTSK()
	var gatedOutputs numbers
	spec.Validation, spec.Epochs, spec.SharedSlope, spec.LogSpread = 0, 5, true, true
	spec.Phases = func(s models.Spec, _ models.Shape) []models.Phase {
		s.Rate = models.FixedRate(0.05)
		return []models.Phase{{
			Spec: s, Gates: models.Gating{Gate: layers.OddGate{}, Start: 0.3, Rules: true}, Carry: models.CarryRules,
			Pruner: keeper(func(d *models.Draft) (_, _ []int) {
				x := graph.New(graph.Float64).Input(d.Problem().Data[0].RawMatrix().Data, 178, 13)
				gatedOutputs = testkit.OnRunner(t, d.Network.Output(x))[0]
				return nil, nil
			}),
		}}
	}
	spec.Rate = models.FixedRate(1e-300)
	m := fit(t, spec, data)
	testkit.Close(t, gatedOutputs, predict(t, m, data).Values.RawMatrix().Data, 1e-12, "outputs")
}

func TestCandidatesMayPrune(t *testing.T) {
	keeping := func(input int) func(*models.Spec) {
		return func(s *models.Spec) {
			s.Phases = func(s models.Spec, _ models.Shape) []models.Phase {
				return []models.Phase{{Spec: s, Pruner: keeper(func(*models.Draft) (_, _ []int) { return nil, []int{input} })}}
			}
		}
	}
	spec := plain()
	spec.Rate, spec.Validation, spec.Choose = models.FixedRate(0.1), 0.1, variations(keeping(1), keeping(3), keeping(0))
	data := load(t, "iris")
	assert.Equal(t, []string{data.Features[3].Name}, fit(t, spec, data).Summary().Kept)
}

func TestExtractionLeavesFewerRulesAndFeatures(t *testing.T) {
	data, spec := load(t, "wdbc"), models.MHTSK()
	spec.Epochs, spec.Calibrate = 10, false
	all := fit(t, spec, data).Summary()
	spec.Phases = models.ExtractRules(0.1)
	m := fit(t, spec, data)
	s := m.Summary()
	assert.Less(t, s.Rules, all.Rules/2)
	assert.Less(t, s.FeaturesUsed, all.FeaturesUsed)
	right := 0
	for row, label := range predict(t, reloaded(t, m), data).Labels {
		if label == data.Classes()[data.Labels()[row]] {
			right++
		}
	}
	assert.Equal(t, s.TrainingScore, float64(right)/569)
	assert.Greater(t, s.TrainingScore, 0.9)
}

func TestSenselessPhasesAreRefused(t *testing.T) {
	for want, change := range map[string]func(*models.Phase){
		"for the last run":       func(p *models.Phase) { p.Spec.BatchNorm = true },
		"cannot carry its rules": func(p *models.Phase) { p.Gates.Terms, p.Carry = true, models.CarryRules },
		"gate function":          func(p *models.Phase) { p.Gates.Rules = true },
		"the phase lacks":        func(p *models.Phase) { p.Pruner = models.ByGates{Rules: numbers{0.5}} },
		"must be in (0, 1]":      func(p *models.Phase) { p.Pruner = models.ByFiring{} },
		"rising order":           func(p *models.Phase) { p.Pruner = keeper(func(*models.Draft) (_, _ []int) { return nil, []int{1, 0} }) },
		"no rule 7":              func(p *models.Phase) { p.Pruner = keeper(func(*models.Draft) (_, _ []int) { return []int{7}, nil }) },
	} {
		spec := plain()
		spec.Phases = func(s models.Spec, _ models.Shape) []models.Phase {
			p := models.Phase{Spec: s}
			change(&p)
			return []models.Phase{p}
		}
		_, err := spec.Fit(t.Context(), load(t, "iris"))
		assert.ErrorContains(t, err, want)
	}
}

func TestFiringStrengthsThatAreComputedOnceTrainAlike(t *testing.T) {
	data, spec := load(t, "wine"), models.HDFISMin()
	spec.Epochs, spec.Validation, spec.Calibrate, spec.Balanced = 5, 0.2, false, true
	d := testkit.Must(spec.Prepare(data, nil))(t)
	want, got := testkit.Must(d.Fit(t.Context(), d.Problem()))(t), fit(t, spec, data)
	assert.True(t, mat.EqualApprox(predict(t, want, data).Values, predict(t, got, data).Values, 1e-12))
	testkit.Close(t, want.History().ValidationLoss, got.History().ValidationLoss, 1e-12, "validation loss")
}
