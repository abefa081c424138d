package main

import (
	"context"

	"golang.org/x/sync/errgroup"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/internal/errs"
	"github.com/fuzzygrad/fuzzygrad/models"
	"github.com/fuzzygrad/fuzzygrad/models/evaluate"
)

// From this many rows, two folds give a steady score.
const manyRows = 2500

// fixedFolds puts row i in fold i mod 5, so that a program in any language can
// use the same folds.
func fixedFolds(rows int) []evaluate.Split {
	splits := make([]evaluate.Split, folds)
	if rows >= manyRows {
		splits = splits[:2]
	}
	for fold := range splits {
		s := &splits[fold]
		for row := range rows {
			if row%folds == fold {
				s.Test = append(s.Test, row)
			} else {
				s.Train = append(s.Train, row)
			}
		}
	}
	return splits
}

// scoreFixedFolds is [evaluate.CrossValidate] on the fixed folds. It takes only
// the seed and the threads from the plan, and also returns the mean number of conditions.
func scoreFixedFolds(ctx context.Context, spec models.Spec, data *datasets.Table, plan evaluate.Plan) (_ *evaluate.Result, conditions float64, _ error) {
	splits := fixedFolds(data.Rows())
	r, sizes := &evaluate.Result{Runs: make([]evaluate.Scores, len(splits)), Repeats: 1}, make([]size, len(splits))
	spec.Seed = plan.Seed
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(plan.Threads)
	for fold, s := range splits {
		group.Go(func() error {
			m, err := spec.Fit(ctx, data.Subset(s.Train))
			if err == nil {
				sizes[fold] = sizeOf(m)
				r.Runs[fold], err = evaluate.Score(m, data.Subset(s.Test))
			}
			return errs.Wrap(err, "fold %d", fold+1)
		})
	}
	if err := group.Wait(); err != nil {
		return nil, 0, err
	}
	for _, s := range sizes {
		r.Rules += float64(s.rules) / float64(len(sizes))
		conditions += float64(s.conditions) / float64(len(sizes))
	}
	return r, conditions, nil
}

// A size counts a model's rules and, if they are short ones, their conditions. The start of those is no rule.
type size struct{ rules, conditions int }

func sizeOf(m *models.Model) size {
	short, ok := m.ShortRules()
	if !ok {
		return size{rules: m.Summary().Rules}
	}
	s := size{rules: len(short.Rules)}
	for _, r := range short.Rules {
		s.conditions += len(r.Terms)
	}
	return s
}
