package evaluate

import (
	"context"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/models"
)

// CrossValidate fits the spec, preprocessing included, on the training part of
// each split and scores it on the test part. The split's seed is added to the spec's.
func CrossValidate(ctx context.Context, spec models.Spec, data *datasets.Table, p Plan) (*Result, error) {
	if err := spec.Validate(); err != nil {
		return nil, err
	}
	return crossValidate(ctx, data, p, func(ctx context.Context, train *datasets.Table, s Split) (*models.Model, error) {
		spec := spec
		spec.Seed += s.Seed
		return spec.Fit(ctx, train)
	})
}

func crossValidate(ctx context.Context, data *datasets.Table, p Plan,
	fit func(context.Context, *datasets.Table, Split) (*models.Model, error),
) (*Result, error) {
	var last *models.Model
	runs, err := Run(ctx, data, p, func(ctx context.Context, train, test *datasets.Table, s Split) (run, error) {
		m, err := fit(ctx, train, s)
		if err != nil {
			return run{}, err
		}
		if s.Repeat == p.Repeats-1 && s.Fold >= p.Folds-1 {
			last = m
		}
		return newRun(m, test)
	})
	if err != nil {
		return nil, err
	}
	r := newResult(runs, p.Repeats)
	r.Last, r.Notes = last, append(p.Notes(data), r.Notes...)
	return r, nil
}
