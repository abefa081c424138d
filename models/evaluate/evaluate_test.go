package evaluate_test

import (
	"context"
	"errors"
	"fmt"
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

func labelled(t *testing.T, labels ...string) *datasets.Table {
	return testkit.Must(datasets.FromLabels(slices.Repeat([][]float64{{0}}, len(labels)), labels))(t)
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
		plan.Threads, plan.Progress = threads, func(done, total int) { assert.Equal(t, []int{calls, 8}, []int{done, total}); calls++ }
		return testkit.Must(evaluate.CrossValidate(t.Context(), models.HTSK(), data, plan))(t)
	}
	one, many := run(1), run(5)
	assert.Equal(t, fmt.Sprint(one.Runs), fmt.Sprint(many.Runs)) // as text, since NaN differs from itself
	assert.Equal(t, one.Last.Network(), many.Last.Network())
	assert.Contains(t, one.Notes, `class "class_2" is tested in only 2 of the 4 folds, as it has no more rows`)
}

// Each patient has a fingerprint and a random label, which can only be learnt by heart.
func TestGroupsKeepAPatientFromBothSides(t *testing.T) {
	patients := noise(t, 1, 60, 20)
	var visits []int
	var names []string
	for visit := range 4 * patients.Rows() {
		visits, names = append(visits, visit/4), append(names, fmt.Sprint(visit/4))
	}
	data := patients.Subset(visits)
	accuracy := func() float64 {
		return testkit.Must(evaluate.CrossValidate(t.Context(), solved(), data, evaluate.KFold(5, 1)))(t).Stat(evaluate.Accuracy).Mean
	}
	assert.Greater(t, accuracy(), 0.9)
	data.Groups = names
	assert.Less(t, accuracy(), 0.7)

	_, err := evaluate.KFold(61, 1).Splits(data)
	assert.ErrorContains(t, err, "60 groups are too few for 61 folds")
	assert.Contains(t, evaluate.KFold(40, 1).Notes(data), `class "a" is tested in only 30 of the 40 folds, as it has no more groups`)
}

func TestPooledScoresCountEveryRowOnceARepeat(t *testing.T) {
	r := testkit.Must(evaluate.CrossValidate(t.Context(), solved(), noise(t, 1, 12, 2), evaluate.KFold(12, 2)))(t)
	s := r.Pooled()
	assert.Equal(t, []float64{24, 12, 12}, []float64{float64(s.Rows), s.Classes[0].Support, s.Classes[1].Support})
	assert.InDelta(t, r.Stat(evaluate.Accuracy).Mean, (s.Confusion[0][0]+s.Confusion[1][1])/24, 1e-15)
	assert.Equal(t, s.Confusion[1][1]/12, s.Classes[1].Recall)
	assert.Contains(t, r.Notes, "roc_auc leaves out 24 of the 24 splits, whose test rows do not vary in their target")
}

func TestStat(t *testing.T) {
	r := evaluate.Result{Repeats: 2}
	for _, v := range []float64{1, 3, math.NaN(), 5, math.NaN(), 7} {
		r.Runs = append(r.Runs, evaluate.Scores{Task: datasets.Regression, RMSE: v})
	}
	assert.True(t, math.IsNaN(r.Stat(evaluate.Accuracy).Mean))
	assert.Equal(t, evaluate.Stat{Mean: 4, Deviation: math.Sqrt(5), RepeatDeviation: 2}, r.Stat(evaluate.RMSE))
}

func TestRunReportsWhatGoesWrong(t *testing.T) {
	failure := errors.New("no luck")
	run := func(plan evaluate.Plan, f func() error) error {
		_, err := evaluate.Run(t.Context(), labelled(t, "a", "b"), plan,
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

func TestPooledMatchesClassesByLabel(t *testing.T) {
	var r evaluate.Result
	for _, labels := range [][]string{{"a", "c"}, {"a", "b", "c"}} {
		logits := mat.NewDense(len(labels), 1, nil)
		r.Runs = append(r.Runs, testkit.Must(evaluate.ScoreLogits(logits, []string{"a"}, labelled(t, labels...)))(t))
	}
	pooled := r.Pooled()
	assert.Equal(t, "b", pooled.Classes[2].Label)
	assert.Equal(t, [][]float64{{2, 0, 0}, {2, 0, 0}, {1, 0, 0}}, pooled.Confusion)
}

func TestErrorsNameThePackageOnce(t *testing.T) {
	data, plan, tooLarge := testkit.Must(datasets.Load("iris"))(t), evaluate.KFold(2, 1), models.HTSK()
	tooLarge.MaxParameters, plan.Threads = 1, 1
	search := evaluate.Search{Candidates: []evaluate.Candidate{{Spec: tooLarge}}, Metric: evaluate.Accuracy, Plan: plan}
	panicky := plan
	panicky.Progress = func(done, _ int) { _ = 1 / (1 - done) }
	succeed := func(context.Context, *datasets.Table, *datasets.Table, evaluate.Split) (int, error) { return 0, nil }
	var noContext context.Context
	failure := func(_ any, err error) error { return err }
	for want, err := range map[string]error{
		"repeat 1, fold 1: 10 rules":           failure(evaluate.CrossValidate(t.Context(), tooLarge, data, plan)),
		"inner search: every candidate failed": failure(search.CrossValidate(t.Context(), data, plan)),
		"table is nil":                         failure(evaluate.CrossValidate(t.Context(), tooLarge, nil, plan)),
		"context is nil":                       failure(search.Fit(noContext, data)),
		"no function":                          failure(evaluate.Run[int](t.Context(), data, plan, nil)),
		"reporting progress: panic":            failure(evaluate.Run(t.Context(), data, panicky, succeed)),
		"not all different":                    failure(evaluate.ScoreLogits(mat.NewDense(150, 2, nil), []string{"a", "a"}, data)),
	} {
		require.ErrorContains(t, err, want)
		assert.Regexp(t, "^evaluate: ", err.Error())
		assert.NotRegexp(t, ".(evaluate|models|datasets): ", err.Error())
	}
	assert.Empty(t, plan.Notes(nil))
	assert.Zero(t, (*evaluate.Result)(nil).Pooled())
	assert.True(t, math.IsNaN((*evaluate.Result)(nil).Stat(evaluate.Accuracy).Mean))
}
