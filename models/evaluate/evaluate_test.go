package evaluate_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/mat"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/internal/testkit"
	"github.com/fuzzygrad/fuzzygrad/models"
	"github.com/fuzzygrad/fuzzygrad/models/evaluate"
)

func ExampleCrossValidate() {
	data, err := datasets.Load("wine")
	if err != nil {
		log.Fatal(err)
	}
	result, err := evaluate.CrossValidate(context.Background(), models.HTSK(), data, evaluate.KFold(5, 2))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(len(result.Runs), result.Stat(evaluate.Accuracy).Mean > 0.95)
	// Output: 10 true
}

func labelled(t *testing.T, labels ...string) *datasets.Table {
	return testkit.Must(datasets.FromLabels(slices.Repeat([][]float64{{0}}, len(labels)), labels))(t)
}

func TestClassScores(t *testing.T) {
	// The columns are b, a. The odds are 3 to 1 for a, a, b, b, a.
	l := math.Log(3)
	logits := mat.NewDense(5, 2, []float64{0, l, 0, l, l, 0, l, 0, 0, l})
	s := testkit.Must(evaluate.ScoreLogits(logits, []string{"b", "a"}, labelled(t, "a", "a", "a", "b", "new")))(t)

	assert.Equal(t, []string{"b", "a", "new"}, s.Classes)
	assert.Equal(t, [][]int{{1, 0, 0}, {1, 2, 0}, {0, 1, 0}}, s.Confusion)
	assert.InDelta(t, 3.0/5, s.Accuracy, 1e-15)
	assert.InDelta(t, (1*2.0/3+3*2.0/3+0)/5, s.WeightedF1, 1e-15)
	assert.InDelta(t, -(3*math.Log(0.75)+math.Log(0.25))/4, s.LogLoss, 1e-15)
	assert.Len(t, s.Notes, 1)

	_, err := evaluate.ScoreLogits(logits, []string{"b", "a"}, labelled(t, "a"))
	assert.ErrorContains(t, err, "each of 1 rows")
	_, err = evaluate.ScoreLogits(mat.NewDense(1, 2, []float64{0, math.NaN()}), []string{"b", "a"}, labelled(t, "a"))
	assert.ErrorContains(t, err, "row 1 are not finite")
}

func TestValueScores(t *testing.T) {
	spec, x := models.HTSK(), [][]float64{{0}, {1}, {2}}
	spec.Rules, spec.LeastSquares = 1, &models.LeastSquares{Ridges: []float64{1e-12}, MaxSize: 9}
	identity := testkit.Must(spec.Fit(t.Context(), testkit.Must(datasets.FromValues(x, []float64{0, 1, 2}))(t)))(t)
	score := func(y ...float64) evaluate.Scores {
		return testkit.Must(evaluate.Score(identity, testkit.Must(datasets.FromValues(x, y))(t)))(t)
	}
	s := score(0, 1, 5)
	assert.InDeltaSlice(t, []float64{1 - 9.0/14, math.Sqrt(3)}, []float64{s.R2, s.RMSE}, 1e-9)
	s = score(1, math.NaN(), 1)
	assert.True(t, math.IsNaN(s.R2))
	assert.Equal(t, []int{2, 2}, []int{s.Rows, len(s.Notes)})
}

func TestSplitsAreStratifiedAndTestAllRowsEqually(t *testing.T) {
	data := labelled(t, slices.Concat(slices.Repeat([]string{"a"}, 70), slices.Repeat([]string{"b"}, 30))...)
	for _, plan := range []evaluate.Plan{evaluate.KFold(10, 3), evaluate.Holdout(0.3, 10)} {
		tested, distinct := make([]int, 100), map[string]bool{}
		splits := testkit.Must(plan.Splits(data))(t)
		for _, s := range splits {
			require.Len(t, slices.Compact(slices.Sorted(slices.Values(slices.Concat(s.Train, s.Test)))), 100)
			require.Len(t, s.Train, 100-len(s.Test))
			assert.Equal(t, len(s.Test)*7/10, slices.IndexFunc(s.Test, func(row int) bool { return row >= 70 }))
			for _, row := range s.Test {
				tested[row]++
			}
			distinct[fmt.Sprint(s.Test)] = true
		}
		assert.Equal(t, slices.Repeat([]int{3}, 100), tested)
		assert.Len(t, distinct, len(splits))
	}
}

func TestAHoldoutLeavesEveryClassARow(t *testing.T) {
	s := testkit.Must(evaluate.Holdout(0.9, 1).Splits(labelled(t, "rare", "a", "a", "a")))(t)[0]
	assert.Len(t, s.Train, 2)
	assert.Contains(t, s.Train, 0)
}

func TestResultsDoNotDependOnThreads(t *testing.T) {
	data := testkit.Must(datasets.Load("wine"))(t).Subset([]int{0, 1, 2, 3, 4, 5, 60, 61, 62, 63, 64, 65, 170, 171})
	run := func(threads int) *evaluate.Result {
		plan, calls := evaluate.KFold(4, 2), 0
		plan.Threads, plan.Progress = threads, func(done, total int) { calls++; assert.Equal(t, []int{calls, 8}, []int{done, total}) }
		return testkit.Must(evaluate.CrossValidate(t.Context(), models.HTSK(), data, plan))(t)
	}
	one, many := run(1), run(5)
	assert.Equal(t, one.Runs, many.Runs)
	assert.Equal(t, one.Last.Network(), many.Last.Network())
	assert.Contains(t, one.Notes, `class "class_2" is tested in only 2 of the 4 folds, as it has no more rows`)
}

func TestStat(t *testing.T) {
	r := evaluate.Result{Repeats: 2, Runs: []evaluate.Scores{{RMSE: 1}, {RMSE: 3}, {RMSE: 5}, {RMSE: 7}}}
	assert.Equal(t, evaluate.Stat{Mean: 4, Deviation: math.Sqrt(5), RepeatDeviation: 2}, r.Stat(evaluate.RMSE))
}

func TestRunReportsWhatGoesWrong(t *testing.T) {
	failure := errors.New("no luck")
	run := func(plan evaluate.Plan, f func() error) error {
		_, err := evaluate.Run(t.Context(), plan, labelled(t, "a", "b"),
			func(context.Context, *datasets.Table, *datasets.Table, evaluate.Split) (int, error) { return 0, f() })
		return err
	}
	assert.ErrorIs(t, run(evaluate.KFold(2, 1), func() error { return failure }), failure)
	assert.ErrorContains(t, run(evaluate.KFold(2, 1), func() error { panic("my bug") }), "my bug")
	for want, plan := range map[string]evaluate.Plan{
		"at least 2 folds":       evaluate.KFold(1, 1),
		"too few for 3 folds":    evaluate.KFold(3, 1),
		"one repeat":             evaluate.KFold(2, 0),
		"between 0 and 1":        evaluate.Holdout(1, 1),
		"no row can be held out": evaluate.Holdout(0.5, 1),
		"one thread":             {Folds: 2, Repeats: 1},
	} {
		assert.ErrorContains(t, run(plan, nil), want)
	}
}
