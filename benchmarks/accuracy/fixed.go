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
// the seed and the threads from the plan.
func scoreFixedFolds(ctx context.Context, spec models.Spec, data *datasets.Table, plan evaluate.Plan) (*evaluate.Result, *shortness, error) {
	splits := fixedFolds(data.Rows())
	r, summaries := &evaluate.Result{Runs: make([]evaluate.Scores, len(splits)), Repeats: 1}, make([]models.Summary, len(splits))
	spec.Seed = plan.Seed
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(plan.Threads)
	for fold, s := range splits {
		group.Go(func() error {
			m, err := spec.Fit(ctx, data.Subset(s.Train))
			if err == nil {
				summaries[fold] = m.Summary()
				r.Runs[fold], err = evaluate.Score(m, data.Subset(s.Test))
			}
			return errs.Wrap(err, "fold %d", fold+1)
		})
	}
	if err := group.Wait(); err != nil {
		return nil, nil, err
	}
	var short shortness
	for _, s := range summaries {
		if r.Rules += float64(s.Rules) / float64(len(splits)); s.Conditions != nil {
			short.share, short.conditions = short.share+1/float64(len(splits)), short.conditions+float64(*s.Conditions)/float64(len(splits))
		}
	}
	return r, &short, nil
}

// shortness holds the share of the folds that gave short rules, and the mean number of those rules' conditions over all folds.
type shortness struct{ share, conditions float64 }
