package evaluate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/internal/errs"
	"github.com/fuzzygrad/fuzzygrad/models"
)

// A Search chooses among candidates by cross-validation.
type Search struct {
	// Candidates come from [Grid] or [Sample], or are written out.
	Candidates []Candidate
	// Metric ranks them. Ties go to the lower log loss, then to the earlier one.
	Metric Metric
	// Plan gives all candidates the same splits. Its threads and its progress
	// apply to the fits of all of them together.
	Plan Plan
}

// A Trial tells how a candidate fared. Either Result or Err is nil.
type Trial struct {
	Candidate
	Result *Result // without a last model
	// Err is the first failure among its fits, such as a [models.DivergenceError].
	Err error
}

// An Outcome is what a search has found.
type Outcome struct {
	// Trials runs from the best to the worst, and ends with those that failed.
	// The best one's scores are too good, as it was chosen by them: for an
	// estimate, score Model on other rows or use [Search.CrossValidate].
	Trials []Trial
	// Model is the best candidate, fitted on all the rows.
	Model *models.Model
	// Notes holds warnings about the plan and the failed candidates.
	Notes []string
}

func (s Search) validate(data *datasets.Table) error {
	if err := cmp.Or(s.Plan.Validate(), checkTable(data)); err != nil {
		return err
	}
	if len(s.Candidates) == 0 {
		return errors.New("evaluate: the search has no candidates")
	}
	if metrics := Metrics(data.Task()); !slices.Contains(metrics, s.Metric) {
		return fmt.Errorf("evaluate: the metric %q is not among those of %s, %v", s.Metric, data.Task(), metrics)
	}
	return nil
}

// Fit ranks the candidates on data and fits the best on all of it. A candidate
// that fails does not end the search, unless all do.
func (s Search) Fit(ctx context.Context, data *datasets.Table) (*Outcome, error) {
	if err := s.validate(data); err != nil {
		return nil, err
	}
	trials, err := s.try(ctx, data)
	if err != nil {
		return nil, err
	}
	o := &Outcome{Trials: trials, Notes: s.Plan.Notes(data)}
	for o.Model == nil {
		slices.SortStableFunc(trials, s.compare)
		best := &trials[0]
		if best.Err != nil {
			return nil, errs.Wrap(best.Err, "evaluate: every candidate failed; %v", best.Candidate)
		}
		if math.IsNaN(best.Result.Stat(s.Metric).Mean) {
			return nil, fmt.Errorf("evaluate: %s is undefined in every fold; use fewer folds or another metric", s.Metric)
		}
		if o.Model, err = best.Spec.Fit(ctx, data); ctx.Err() != nil {
			return nil, ctx.Err()
		} else if err != nil {
			best.Result, best.Err = nil, errs.Wrap(err, "evaluate: on all rows")
		}
	}
	for _, t := range trials {
		if t.Err != nil {
			o.Notes = append(o.Notes, fmt.Sprintf("%v failed: %s", t.Candidate, errs.Text(t.Err)))
		}
	}
	return o, nil
}

func (s Search) compare(a, b Trial) int {
	switch {
	case a.Err != nil && b.Err != nil:
		return 0
	case a.Err != nil:
		return 1
	case b.Err != nil:
		return -1
	}
	return cmp.Or(s.Metric.compare(a.Result, b.Result), LogLoss.compare(a.Result, b.Result))
}

// try fits every candidate on every split.
func (s Search) try(ctx context.Context, data *datasets.Table) ([]Trial, error) {
	splits, err := s.Plan.Splits(data)
	if err != nil {
		return nil, err
	}
	n := len(splits)
	runs, failures := make([]run, len(s.Candidates)*n), make([]error, len(s.Candidates)*n)
	err = s.Plan.each(ctx, len(runs), func(ctx context.Context, i int) error {
		failures[i] = splits[i%n].apply(data, func(train, test *datasets.Table) error {
			spec := s.Candidates[i/n].Spec
			spec.Seed += splits[i%n].Seed
			m, err := spec.Fit(ctx, train)
			if err == nil {
				runs[i], err = newRun(m, test)
			}
			return err
		})
		return ctx.Err()
	})
	if err != nil {
		return nil, err
	}
	trials := make([]Trial, len(s.Candidates))
	for i, c := range s.Candidates {
		if trials[i] = (Trial{Candidate: c, Err: cmp.Or(failures[i*n:][:n]...)}); trials[i].Err == nil {
			trials[i].Result = newResult(runs[i*n:][:n], s.Plan.Repeats)
		}
	}
	return trials, nil
}

// CrossValidate estimates how well the model of [Search.Fit] does on new rows,
// by nested cross-validation: it runs the whole search on the training part of
// each outer split, and scores the winner on the test part. The searches run one
// after another, each on the threads of s.Plan, whose Progress hears of them all.
func (s Search) CrossValidate(ctx context.Context, data *datasets.Table, outer Plan) (*Result, error) {
	if err := s.validate(data); err != nil {
		return nil, err
	}
	finished := 0
	if progress := s.Plan.Progress; progress != nil {
		searches := max(1, outer.Folds) * outer.Repeats
		s.Plan.Progress = func(done, total int) { progress(finished*total+done, searches*total) }
	}
	outer.Threads = 1
	return crossValidate(ctx, data, outer, func(ctx context.Context, train *datasets.Table, _ Split) (*models.Model, error) {
		o, err := s.Fit(ctx, train)
		if err != nil {
			return nil, errs.Wrap(err, "inner search")
		}
		finished++
		return o.Model, nil
	})
}
