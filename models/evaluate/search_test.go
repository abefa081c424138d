package evaluate_test

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/stat"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/internal/testkit"
	"github.com/fuzzygrad/fuzzygrad/models"
	"github.com/fuzzygrad/fuzzygrad/models/evaluate"
)

// noise returns rows whose two labels have nothing to do with their features.
func noise(t *testing.T, seed uint64, rows, features int) *datasets.Table {
	rng := rand.New(rand.NewPCG(seed, 0))
	x, labels := make([][]float64, rows), make([]string, rows)
	for i := range x {
		for range features {
			x[i] = append(x[i], rng.NormFloat64())
		}
		labels[i] = []string{"a", "b"}[i%2]
	}
	return testkit.Must(datasets.FromLabels(x, labels))(t)
}

// solved returns a spec that fits in no time, and can learn rows by heart.
func solved() models.Spec {
	s := models.TSK()
	s.LeastSquares = models.DefaultLeastSquares()
	s.LeastSquares.Ridges = numbers{1e-4}
	return s
}

func setRules(s *models.Spec, n int)    { s.Rules = n }
func setRate(s *models.Spec, r float64) { s.Rate = models.FixedRate(r) }
func setSeed(s *models.Spec, seed int)  { s.Seed = uint64(seed) }

func TestTheEstimateTakesNoPartInTheChoice(t *testing.T) {
	base := solved()
	base.Rules = 4
	candidates := testkit.Must(evaluate.Sample(base, 20, 0, evaluate.Range("seed", setSeed, 0, 1000)))(t)
	search := evaluate.Search{Candidates: candidates, Metric: evaluate.Accuracy, Plan: evaluate.KFold(2, 1)}
	var winners, estimates numbers
	for seed := range uint64(20) {
		data := noise(t, seed, 24, 3)
		winners = append(winners, testkit.Must(search.Fit(t.Context(), data))(t).Trials[0].Result.Stat(evaluate.Accuracy).Mean)
		estimates = append(estimates, testkit.Must(search.CrossValidate(t.Context(), data, evaluate.KFold(2, 1)))(t).Stat(evaluate.Accuracy).Mean)
	}
	assert.Greater(t, stat.Mean(winners, nil), 0.6, "the winner's own score flatters it")
	assert.InDelta(t, 0.5, stat.Mean(estimates, nil), 0.05)
}

func TestASearchSurvivesDivergenceOnAnyNumberOfThreads(t *testing.T) {
	data, base := testkit.Must(datasets.Load("wine"))(t), models.AdaTSK()
	base.Epochs = 40
	candidates := testkit.Must(evaluate.Grid(base, evaluate.List("lr", setRate, 100, 1e-5, 0.05), evaluate.List("rules", setRules, 2)))(t)
	run := func(threads int) *evaluate.Outcome {
		search := evaluate.Search{Candidates: candidates, Metric: evaluate.LogLoss, Plan: evaluate.KFold(3, 1)}
		search.Plan.Threads = threads
		return testkit.Must(search.Fit(t.Context(), data))(t)
	}
	one, many := run(1), run(7)
	for i, want := range []string{"lr=0.05 rules=2", "lr=1e-05 rules=2", "lr=100 rules=2"} {
		assert.Equal(t, want, one.Trials[i].String())
		assert.Equal(t, fmt.Sprint(one.Trials[i].Result), fmt.Sprint(many.Trials[i].Result))
	}
	assert.ErrorAs(t, one.Trials[2].Err, new(*models.DivergenceError))
	assert.Regexp(t, "^lr=100 rules=2 failed: repeat 1, fold 1: .* diverged", many.Notes[0])
	assert.Equal(t, testkit.Must(candidates[2].Spec.Fit(t.Context(), data))(t).Network(), many.Model.Network())

	_, err := evaluate.Search{Candidates: candidates[:1], Metric: evaluate.Accuracy, Plan: evaluate.KFold(2, 1)}.Fit(t.Context(), data)
	assert.ErrorContains(t, err, "every candidate failed")
	assert.ErrorAs(t, err, new(*models.DivergenceError))
}

func TestTheRunnerUpStandsInIfTheRefitFails(t *testing.T) {
	fragile := models.HTSK()
	fragile.Epochs, fragile.Order, fragile.MaxParameters = 1, 0, 300 // too few for a step on all 40 rows
	search := evaluate.Search{Candidates: []evaluate.Candidate{{Spec: fragile}, {Spec: solved()}}, Metric: evaluate.LogLoss, Plan: evaluate.KFold(2, 1)}
	choice := testkit.Must(search.Fit(t.Context(), noise(t, 1, 40, 2)))(t)
	assert.Equal(t, "tsk", choice.Model.Summary().Model)
	assert.ErrorContains(t, choice.Trials[1].Err, "on all rows")
}

func TestAnEndedContextEndsASearch(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	search := evaluate.Search{Candidates: []evaluate.Candidate{{Spec: solved()}}, Metric: evaluate.Accuracy, Plan: evaluate.KFold(5, 1)}
	search.Plan.Progress = func(done, total int) {
		if assert.Equal(t, 15, total); done == 7 {
			cancel()
		}
	}
	_, err := search.CrossValidate(ctx, noise(t, 1, 30, 2), evaluate.KFold(3, 1))
	assert.ErrorIs(t, err, context.Canceled)
}

func TestSample(t *testing.T) {
	candidates := testkit.Must(evaluate.Sample(models.HTSK(), 2000, 1,
		evaluate.Range("rules", setRules, 2, 5), evaluate.LogRange("lr", setRate, 1e-4, 1)))(t)
	require.Len(t, candidates, 2000)
	rules, decades := map[int]float64{}, map[int]float64{}
	for _, c := range candidates {
		rules[c.Spec.Rules]++
		decades[int(math.Floor(math.Log10(c.Settings[1].Value.(float64))))]++
	}
	assert.InDeltaMapValues(t, map[int]float64{2: 500, 3: 500, 4: 500, 5: 500}, rules, 70)
	assert.InDeltaMapValues(t, map[int]float64{-4: 500, -3: 500, -2: 500, -1: 500}, decades, 70)
	assert.Len(t, testkit.Must(evaluate.Sample(models.HTSK(), 10, 1, evaluate.List("rules", setRules, 1, 2, 3)))(t), 3)
}

func TestWrongSearches(t *testing.T) {
	rules := evaluate.List("rules", setRules, 1, 2)
	for want, axes := range map[string][]evaluate.Axis{
		"is empty":           {evaluate.List("rules", setRules)},
		"no function":        {evaluate.List("rules", nil, 1)},
		"searched twice":     {rules, rules},
		"was not made by":    {{}},
		"only be sampled":    {evaluate.Range("rules", setRules, 1, 2)},
		"from 3 to 2":        {evaluate.Range("rules", setRules, 3, 2)},
		"must be positive":   {evaluate.LogRange("lr", setRate, 0, 2)},
		"100000 candidates;": {rules, evaluate.List("lr", setRate, make(numbers, 60_000)...)},
	} {
		_, err := evaluate.Grid(models.HTSK(), axes...)
		assert.ErrorContains(t, err, want)
	}
	one := []evaluate.Candidate{{Spec: solved()}}
	for want, search := range map[string]evaluate.Search{
		"no candidates":           {Metric: evaluate.Accuracy, Plan: evaluate.KFold(2, 1)},
		"not among those":         {Candidates: one, Metric: evaluate.R2, Plan: evaluate.KFold(2, 1)},
		"undefined in every fold": {Candidates: one, Metric: evaluate.ROCAUC, Plan: evaluate.KFold(8, 1)},
	} {
		_, err := search.Fit(t.Context(), noise(t, 1, 8, 2))
		assert.ErrorContains(t, err, want)
	}
}
