package main

import (
	"context"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/models/evaluate"
)

// testFlags name rows to score on.
type testFlags struct {
	cmd     *cobra.Command
	holdout float64
	file    string
}

func newTestFlags(cmd *cobra.Command) *testFlags {
	f := &testFlags{cmd: cmd}
	cmd.Flags().Float64Var(&f.holdout, "holdout", 0, "the `share` of the rows to keep back and score on")
	cmd.Flags().StringVar(&f.file, "test", "", "other `DATA` to score on")
	cmd.MarkFlagsMutuallyExclusive("holdout", "test")
	return f
}

// split returns the rows to train on and those, if any, to score on.
func (a *app) split(ctx context.Context, data *datasets.Table, f *testFlags, format *dataFlags, seed uint64) (train, test *datasets.Table, err error) {
	switch {
	case f.file == "-" && f.cmd.Flags().Arg(0) == "-":
		return nil, nil, usagef("DATA and --test cannot both be standard input")
	case f.cmd.Flags().Changed("test"):
		test, err = a.read(ctx, f.file, format, datasets.WithSchema(data.Schema()))
		switch {
		case err != nil:
		case len(test.Targets) == 0:
			err = errNoTarget(f.file, data.Schema())
		case sameData(f.cmd.Flags().Arg(0), f.file):
			a.warn([]string{"--test names the training data, so the scores will be too good; use --holdout"})
		case sharesGroup(data, test):
			a.warn([]string{"some groups are in both the training and the test rows, so the scores may be too good"})
		default:
			a.warn(evaluate.RepeatNotes(data, test))
		}
		return data, test, err
	case !f.cmd.Flags().Changed("holdout"):
		return data, nil, nil
	case !(f.holdout > 0 && f.holdout < 1):
		return nil, nil, usagef("--holdout must be between 0 and 1, not %v", f.holdout)
	}
	plan := evaluate.Holdout(f.holdout, 1)
	plan.Seed = seed
	splits, err := plan.Splits(data)
	if err != nil {
		return nil, nil, err
	}
	a.warn(plan.Notes(data))
	return data.Subset(splits[0].Train), data.Subset(splits[0].Test), nil
}

func errNoTarget(name string, schema datasets.Schema) error {
	return fmt.Errorf("%s has no column %q to score against", name, schema.Targets[0].Name)
}

// sameData reports whether two DATA operands name one file or known set.
func sameData(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	return a == b || errA == nil && errB == nil && os.SameFile(first, second)
}

func sharesGroup(train, test *datasets.Table) bool {
	trained := map[string]bool{}
	for _, group := range train.Groups {
		trained[group] = true
	}
	return slices.ContainsFunc(test.Groups, func(group string) bool { return trained[group] })
}
