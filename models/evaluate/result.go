package evaluate

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/internal/metric"
	"github.com/fuzzygrad/fuzzygrad/models"
)

// A Result holds the scores of every split of a plan.
type Result struct {
	// Runs follows the order of [Plan.Splits], in Repeats equal parts.
	Runs    []Scores
	Repeats int
	// Rules is the mean number of rules.
	Rules float64
	// Last is the model of the last split.
	Last *models.Model
	// Notes holds warnings about the plan and the fits, each once.
	Notes []string
}

// A run is what a result keeps of one fit.
type run struct {
	scores  Scores
	summary models.Summary
}

func newRun(m *models.Model, test *datasets.Table) (run, error) {
	scores, err := Score(m, test)
	return run{scores, m.Summary()}, err
}

func newResult(runs []run, repeats int) *Result {
	r := &Result{Repeats: repeats}
	for _, run := range runs {
		r.Runs = append(r.Runs, run.scores)
		r.Rules += float64(run.summary.Rules)
		for _, note := range run.summary.Notes {
			if !slices.Contains(r.Notes, note) {
				r.Notes = append(r.Notes, note)
			}
		}
	}
	r.Rules /= float64(len(runs))
	for _, m := range Metrics(r.Runs[0].Task) {
		if n := len(runs) - len(defined(r.Runs, m.Of)); n > 0 {
			r.Notes = append(r.Notes, fmt.Sprintf("%s leaves out %d of the %d splits, whose test rows do not vary in their target", m, n, len(runs)))
		}
	}
	return r
}

// A Stat describes one figure over the runs of a plan.
type Stat struct {
	Mean float64
	// Deviation is the standard deviation over all runs, and RepeatDeviation
	// that over the means of the repeats. Both divide by n.
	Deviation, RepeatDeviation float64
}

// Stat describes a metric over the runs in which it is defined. With none, it is NaN.
func (r *Result) Stat(m Metric) Stat {
	if r == nil || defined(r.Runs, m.Of) == nil {
		return Stat{math.NaN(), math.NaN(), math.NaN()}
	}
	repeats := slices.Collect(slices.Chunk(r.Runs, max(1, len(r.Runs)/max(1, r.Repeats))))
	values, means := defined(r.Runs, m.Of), defined(repeats, func(runs []Scores) float64 { return meanDefined(runs, m.Of) })
	return Stat{stat.Mean(values, nil), stat.PopStdDev(values, nil), stat.PopStdDev(means, nil)}
}

// Pooled returns the scores of all runs together. Rows and Confusion are their
// sums, and the figures that follow from the matrix are taken from that sum.
// The others are means over the runs. Classes and targets are matched by name.
func (r *Result) Pooled() Scores {
	if r == nil || len(r.Runs) == 0 {
		return Scores{}
	}
	s := Scores{Task: r.Runs[0].Task, Quantiles: pooledQuantiles(r.Runs)}
	for _, m := range Metrics(s.Task) {
		*m.in(&s) = meanDefined(r.Runs, m.Of)
	}
	var targets []TargetScores
	var classes []ClassScores
	for _, run := range r.Runs {
		s.Rows, targets, classes = s.Rows+run.Rows, append(targets, run.Targets...), append(classes, run.Classes...)
	}
	byTarget, _ := groupBy(targets, func(t TargetScores) string { return t.Name })
	for _, same := range byTarget {
		s.Targets = append(s.Targets, TargetScores{
			Name: same[0].Name,
			R2:   meanDefined(same, func(t TargetScores) float64 { return t.R2 }),
			RMSE: meanDefined(same, func(t TargetScores) float64 { return t.RMSE }),
			MAE:  meanDefined(same, func(t TargetScores) float64 { return t.MAE }),
		})
	}
	if s.Task != datasets.Classification {
		return s
	}
	byClass, place := groupBy(classes, func(c ClassScores) string { return c.Label })
	for _, same := range byClass {
		s.Classes = append(s.Classes, ClassScores{Label: same[0].Label, ROCAUC: meanDefined(same, func(c ClassScores) float64 { return c.ROCAUC })})
	}
	sum := metric.Weights(nil).Confusion(len(s.Classes), nil, nil)
	for _, run := range r.Runs {
		for i, counts := range run.Confusion {
			for j, n := range counts {
				sum[place[run.Classes[i].Label]][place[run.Classes[j].Label]] += n
			}
		}
	}
	s.setConfusion(sum)
	return s
}

// groupBy gathers the items of each name, in the order in which the names first come.
func groupBy[T any](items []T, name func(T) string) (groups [][]T, place map[string]int) {
	place = map[string]int{}
	for _, item := range items {
		i, seen := place[name(item)]
		if !seen {
			i, groups = len(groups), append(groups, nil)
			place[name(item)] = i
		}
		groups[i] = append(groups[i], item)
	}
	return groups, place
}
