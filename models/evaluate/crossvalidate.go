package evaluate

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/fuzzygrad/fuzzygrad/datasets"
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

// CrossValidate fits the spec, preprocessing included, on the training part of
// each split and scores it on the test part. The split's seed replaces the spec's.
func CrossValidate(ctx context.Context, spec models.Spec, data *datasets.Table, p Plan) (*Result, error) {
	if err := spec.Validate(); err != nil {
		return nil, err
	}
	type run struct {
		scores  Scores
		summary models.Summary
	}
	r := &Result{Repeats: p.Repeats}
	runs, err := Run(ctx, p, data, func(ctx context.Context, train, test *datasets.Table, s Split) (run, error) {
		spec := spec
		spec.Seed = s.Seed
		m, err := spec.Fit(ctx, train)
		if err != nil {
			return run{}, err
		}
		if s.Repeat == p.Repeats-1 && s.Fold >= p.Folds-1 {
			r.Last = m
		}
		scores, err := Score(m, test)
		return run{scores, m.Summary()}, err
	})
	if err != nil {
		return nil, err
	}
	r.Notes = p.Notes(data)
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
	return r, nil
}

// A Stat describes one figure over the runs of a plan.
type Stat struct {
	Mean float64
	// Deviation is the standard deviation over all runs, and RepeatDeviation
	// that over the means of the repeats. Both divide by n.
	Deviation, RepeatDeviation float64
}

// Stat describes the figure that pick takes from each run.
func (r *Result) Stat(pick func(Scores) float64) Stat {
	values := make([]float64, len(r.Runs))
	for i, s := range r.Runs {
		values[i] = pick(s)
	}
	var means []float64
	for repeat := range slices.Chunk(values, max(1, len(values)/max(1, r.Repeats))) {
		means = append(means, stat.Mean(repeat, nil))
	}
	return Stat{stat.Mean(values, nil), stat.PopStdDev(values, nil), stat.PopStdDev(means, nil)}
}

// Accuracy is the figure of that name, for [Result.Stat].
func Accuracy(s Scores) float64 { return s.Accuracy }

// WeightedF1 is the figure of that name, for [Result.Stat].
func WeightedF1(s Scores) float64 { return s.WeightedF1 }

// LogLoss is the figure of that name, for [Result.Stat].
func LogLoss(s Scores) float64 { return s.LogLoss }

// R2 is the figure of that name, for [Result.Stat].
func R2(s Scores) float64 { return s.R2 }

// RMSE is the figure of that name, for [Result.Stat].
func RMSE(s Scores) float64 { return s.RMSE }
