package evaluate

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/internal/errs"
	"github.com/fuzzygrad/fuzzygrad/internal/guard"
)

// Run calls f for each split, in parallel, and returns the results in the order
// of [Plan.Splits]. The first error, or a panic in f, ends the run with an error
// that names the split, counting from 1.
func Run[T any](ctx context.Context, data *datasets.Table, p Plan,
	f func(ctx context.Context, train, test *datasets.Table, s Split) (T, error),
) ([]T, error) {
	if f == nil {
		return nil, errors.New("evaluate: there is no function to run")
	}
	splits, err := p.Splits(data)
	if err != nil {
		return nil, err
	}
	results := make([]T, len(splits))
	err = p.each(ctx, len(splits), func(ctx context.Context, i int) error {
		return splits[i].apply(data, func(train, test *datasets.Table) (err error) {
			results[i], err = f(ctx, train, test, splits[i])
			return err
		})
	})
	if err != nil {
		return nil, err
	}
	return results, nil
}

// apply calls f on the two parts of data. An error, or a panic, names the split.
func (s Split) apply(data *datasets.Table, f func(train, test *datasets.Table) error) (err error) {
	where := fmt.Sprintf("evaluate: repeat %d, fold %d", s.Repeat+1, s.Fold+1)
	defer guard.Recover(where, &err)
	return errs.Wrap(f(data.Subset(s.Train), data.Subset(s.Test)), "%s", where)
}

// each runs jobs on the plan's threads, until one fails, and reports progress.
func (p Plan) each(ctx context.Context, jobs int, job func(ctx context.Context, i int) error) error {
	if ctx == nil {
		return errors.New("evaluate: the context is nil")
	}
	var mu sync.Mutex
	done := 0
	advance := func(by int) (err error) {
		defer guard.Recover("evaluate: reporting progress", &err)
		mu.Lock()
		defer mu.Unlock()
		if done += by; p.Progress != nil {
			p.Progress(done, jobs)
		}
		return nil
	}
	if err := advance(0); err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(p.Threads)
	for i := range jobs {
		group.Go(func() error {
			if err := ctx.Err(); err != nil {
				return err
			}
			if err := job(ctx, i); err != nil {
				return err
			}
			return advance(1)
		})
	}
	return group.Wait()
}
