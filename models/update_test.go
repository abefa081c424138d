package models_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/mat"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/graph"
	"github.com/fuzzygrad/fuzzygrad/internal/index"
	"github.com/fuzzygrad/fuzzygrad/internal/testkit"
	"github.com/fuzzygrad/fuzzygrad/losses"
	"github.com/fuzzygrad/fuzzygrad/models"
	"github.com/fuzzygrad/fuzzygrad/models/evaluate"
)

// waves returns rows of sin(a) + b²/4, with a in a range.
func waves(t *testing.T, seed uint64, rows int, from, to float64) *datasets.Table {
	rng := rand.New(rand.NewPCG(seed, 0))
	return tableOf(t, "a,b,y", rows, func(int) string {
		a, b := from+(to-from)*rng.Float64(), 4*rng.Float64()-2
		return fmt.Sprint(a, ",", b, ",", math.Sin(a)+b*b/4)
	})
}

func rootMeanSquare(t *testing.T, m *models.Model, data *datasets.Table) float64 {
	var errors mat.Dense
	errors.Sub(predict(t, m, data).Values, mat.NewDense(data.Rows(), 1, data.Targets[0].Values))
	return mat.Norm(&errors, 2) / math.Sqrt(float64(data.Rows()))
}

func TestAnUpdateLearnsNewRowsAndKeepsTheOld(t *testing.T) {
	old, further := waves(t, 1, 400, -3, 3), waves(t, 2, 40, 3, 4.5)
	oldTest, newTest := waves(t, 3, 200, -3, 3), waves(t, 4, 200, 3, 4.5)
	solved := models.HTSK()
	solved.LeastSquares = models.DefaultLeastSquares()
	anfis := models.ANFIS()
	anfis.Rules = 4
	for name, spec := range map[string]models.Spec{"anfis": anfis, "solved": solved, "htsk": models.HTSK(), "auto": quickDense(), "stack": models.StackedTSK()} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			start := reloaded(t, fit(t, spec, old))
			spec.Start = start
			m := fit(t, spec, further)
			spec.Forget = 1
			forgetful := fit(t, spec, further)
			before, kept, lost := rootMeanSquare(t, start, oldTest), rootMeanSquare(t, m, oldTest), rootMeanSquare(t, forgetful, oldTest)
			t.Log(before, kept, lost, rootMeanSquare(t, start, newTest), rootMeanSquare(t, m, newTest))
			assert.Less(t, kept, before+0.03)
			assert.Greater(t, lost, 2*kept)
			assert.Less(t, rootMeanSquare(t, m, newTest), max(0.1, rootMeanSquare(t, start, newTest)/2))
			assert.Equal(t, 400, m.Summary().EarlierRows)
			assert.InDeltaSlice(t, start.RuleShares(), m.RuleShares(), 40.0/440)
			assert.NotContains(t, predict(t, m, newTest).Outside, true, "the range takes in the new rows")
		})
	}
}

func TestRecursiveLeastSquaresEqualsSolvingForAllRows(t *testing.T) {
	all := waves(t, 1, 300, -3, 3)
	spec := models.TSK()
	spec.LeastSquares = &models.LeastSquares{Ridges: numbers{0.01}, Averaged: true, MaxSize: 100}
	rows := index.Below(300)
	first := fit(t, spec, all.Subset(rows[:200]))
	spec.Start = first
	for _, part := range [][]int{rows[200:201], rows[201:260], rows[260:]} {
		spec.Start = reloaded(t, fit(t, spec, all.Subset(part)))
	}
	updated := spec.Start
	assert.Equal(t, "recursive least squares", updated.Summary().Optimizer)
	spec.Start, spec.Forget = first, 1
	assert.InDeltaSlice(t, predict(t, fit(t, spec, all), all).Values.RawMatrix().Data, predict(t, updated, all).Values.RawMatrix().Data, 1e-8)
}

func TestAStartWithNoGramMatrixIsUpdatedToo(t *testing.T) {
	spec, test := models.HTSK(), waves(t, 3, 200, -3, 3)
	spec.Start = fit(t, spec, waves(t, 1, 400, -3, 3))
	spec.LeastSquares = models.DefaultLeastSquares()
	assert.Less(t, rootMeanSquare(t, fit(t, spec, waves(t, 2, 20, 2, 3)), test), rootMeanSquare(t, spec.Start, test)+0.01)
	spec.LeastSquares.MaxSize = 20
	assert.ErrorContains(t, errorOf(spec.Fit(t.Context(), waves(t, 2, 20, 2, 3))), "cannot update this start without forgetting")
}

func TestRowsOfOneClassDoNotWipeOutTheOthers(t *testing.T) {
	data := load(t, "wine")
	for _, spec := range []models.Spec{models.HTSK(), models.AdaTSK(), models.IT2TSK()} {
		spec.Start = fit(t, spec, data)
		scores := testkit.Must(evaluate.Score(fit(t, spec, data.Subset(index.Below(20))), data))(t)
		assert.Greater(t, scores.Accuracy, 0.95, spec.Name)
	}
}

func TestTheSameRowsAgainAreNoUpdate(t *testing.T) {
	data, spec := load(t, "wine"), models.HTSK()
	spec.Epochs = 3
	spec.Start = fit(t, spec, data)
	again := fit(t, spec, data)
	assert.Zero(t, again.Summary().EarlierRows)
	spec.Forget = 1
	assert.Equal(t, graph.ParamsOf(fit(t, spec, data).Module()), graph.ParamsOf(again.Module()))
}

func TestAStartKeepsItsHead(t *testing.T) {
	data, spec := waves(t, 1, 100, -3, 3), models.HTSK()
	spec.Epochs, spec.RegressionLoss = 2, losses.Gaussian{}
	start := fit(t, spec, data)
	spec.Start, spec.RegressionLoss = start, losses.HalfSquaredError{}
	require.Equal(t, start.Outputs(), fit(t, spec, data).Outputs())
	spec.RegressionLoss = losses.Huber{Delta: 1}
	assert.ErrorContains(t, errorOf(spec.Fit(t.Context(), data)), "do not suit the loss Huber")
}
