package main

import (
	"context"

	"golang.org/x/sync/errgroup"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/internal/errs"
	"github.com/fuzzygrad/fuzzygrad/internal/split"
	"github.com/fuzzygrad/fuzzygrad/models"
	"github.com/fuzzygrad/fuzzygrad/models/evaluate"
)

// From this many rows, two folds give a steady score.
const manyRows = 2500

// fixedFolds returns the test rows of each fold. Row i is in fold i mod 5, so
// that a program in any language can use the same folds.
func fixedFolds(rows int) [][]int {
	tests := make([][]int, folds)
	for row := range rows {
		tests[row%folds] = append(tests[row%folds], row)
	}
	if rows >= manyRows {
		return tests[:2]
	}
	return tests
}

// scoreFixedFolds is [evaluate.CrossValidate] on the fixed folds. It takes only
// the seed and the threads from the plan.
func scoreFixedFolds(ctx context.Context, spec models.Spec, data *datasets.Table, plan evaluate.Plan) (*evaluate.Result, error) {
	tests := fixedFolds(data.Rows())
	r, rules := &evaluate.Result{Runs: make([]evaluate.Scores, len(tests)), Repeats: 1}, make([]int, len(tests))
	spec.Seed = plan.Seed
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(plan.Threads)
	for fold, test := range tests {
		group.Go(func() error {
			m, err := spec.Fit(ctx, data.Subset(split.Rest(data.Rows(), test)))
			if err == nil {
				rules[fold] = m.Summary().Rules
				r.Runs[fold], err = evaluate.Score(m, data.Subset(test))
			}
			return errs.Wrap(err, "fold %d", fold+1)
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	for _, n := range rules {
		r.Rules += float64(n) / float64(len(rules))
	}
	return r, nil
}
