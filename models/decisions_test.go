package models_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/mat"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/internal/testkit"
	"github.com/fuzzygrad/fuzzygrad/models"
	"github.com/fuzzygrad/fuzzygrad/models/evaluate"
)

// patients returns rows whose log-odds of being ill are x - 3.
func patients(t *testing.T, seed uint64, rows int) *datasets.Table {
	rng, lines := rand.New(rand.NewPCG(seed, 1)), []string{"x,state"}
	for range rows {
		x := 1.5 * rng.NormFloat64()
		lines = append(lines, fmt.Sprint(x, ",", map[bool]string{true: "ill", false: "well"}[rng.Float64() < 1/(1+math.Exp(3-x))]))
	}
	return parse(t, strings.Join(lines, "\n"))
}

func TestAThresholdMeetsItsRecallAndLeavesTheProbabilities(t *testing.T) {
	train, test := patients(t, 1, 4000), patients(t, 2, 10_000)
	for _, spec := range []models.Spec{models.Auto(), models.HTSK()} {
		plain := fit(t, spec, train)
		spec.Positive, spec.Recall = "ill", 0.8
		m := reloaded(t, fit(t, spec, train))
		scores := testkit.Must(evaluate.Score(m, test))(t)
		assert.InDelta(t, 0.8, scores.Classes[0].Recall, 0.075, "%s, by three standard errors", spec.Name)
		assert.InDelta(t, testkit.Must(evaluate.Score(m, train))(t).Accuracy, m.Summary().TrainingScore, 0.01, "but for validation rows")
		assert.InDelta(t, scores.Accuracy, m.Summary().HeldOut.Value, 0.1, "and not 0.9, as with no threshold")
		p := predict(t, m, test)
		assert.Equal(t, predict(t, plain, test).Probabilities, p.Probabilities)
		assert.InDelta(t, testkit.Must(evaluate.Score(plain, test))(t).LogLoss, scores.LogLoss, 1e-12)
		assert.Equal(t, p.Labels, predict(t, testkit.Must(models.New(m.Parts()))(t), test).Labels)
		for row := range 100 {
			one := testkit.Must(m.PredictRow(make(numbers, 2), test.Features[0].Values[row:row+1]))(t)
			require.Equal(t, p.Labels[row], one.Label)
			require.Equal(t, p.Probabilities.At(row, 0) >= m.Threshold().Probability, one.Label == "ill")
		}
	}
}

func TestAThresholdByCostIsNearBayes(t *testing.T) {
	spec := models.Short()
	spec.Positive, spec.Cost = "ill", models.Cost{Miss: 9, FalseAlarm: 1}
	assert.InDelta(t, 0.1, fit(t, spec, patients(t, 1, 10_000)).Threshold().Probability, 0.04)
}

func TestSenselessThresholdsAreRefused(t *testing.T) {
	for want, c := range map[string]struct {
		data   *datasets.Table
		change func(*models.Spec)
	}{
		"a recall in (0, 1]": {patients(t, 1, 50), func(s *models.Spec) { s.Recall = 80 }},
		"two positive costs": {patients(t, 1, 50), func(s *models.Spec) { s.Recall, s.Cost.Miss = 0, 1 }},
		`"Ill" is not one`:   {patients(t, 1, 50), func(s *models.Spec) { s.Positive = "Ill" }},
		"name the class":     {load(t, "iris"), func(*models.Spec) {}},
		"has no classes":     {load(t, "diabetes"), func(*models.Spec) {}},
		"on inner folds":     {parse(t, "x,y\n0,a\n1,b\n"), func(*models.Spec) {}},
	} {
		spec := models.Auto()
		spec.Recall = 0.8
		c.change(&spec)
		assert.ErrorContains(t, errorOf(spec.Fit(t.Context(), c.data)), want)
	}
}

func TestIntervalsCoverTheirShareOfNewRows(t *testing.T) {
	skewed := func(seed uint64, rows int) *datasets.Table {
		rng := rand.New(rand.NewPCG(seed, 1))
		return tableOf(t, "x,y", rows, func(int) string {
			x := rng.Float64()
			return fmt.Sprint(x, ",", 300*x+100*rng.ExpFloat64())
		})
	}
	test := skewed(2, 10_000)
	for _, spec := range []models.Spec{models.Auto(), models.StackedTSK()} {
		spec.Intervals = true
		m := reloaded(t, fit(t, spec, skewed(1, 1500)))
		for _, level := range []float64{0.5, 0.9} {
			lower, upper, err := m.Intervals(predict(t, m, test).Values, level)
			require.NoError(t, err)
			covered := 0.0
			for i, y := range test.Targets[0].Values {
				if lower.At(i, 0) <= y && y <= upper.At(i, 0) {
					covered++
				}
			}
			assert.InDelta(t, level, covered/10_000, 0.03, spec.Name)
		}
		_, _, err := m.Intervals(mat.NewDense(1, 1, nil), 0.9999)
		assert.ErrorContains(t, err, "needs 19999 held-out rows")
	}
	_, _, err := fit(t, models.Short(), test).Intervals(mat.NewDense(1, 1, nil), 0.9)
	assert.ErrorContains(t, err, "Spec.Intervals")
}

func TestInnerSplitsFollowTheTimes(t *testing.T) {
	data := tableOf(t, "x,y", 300, func(i int) string { return fmt.Sprint(i, ",", i) })
	spec := models.Short()
	spec.Intervals = true
	assert.Greater(t, fit(t, spec, data).Summary().HeldOut.Value, 0.99)
	data.Times = data.Features[0].Values
	later := fit(t, spec, data).Summary().HeldOut
	assert.Equal(t, 100, later.Rows)
	assert.Negative(t, later.Value, "ramps do not extrapolate")
}
