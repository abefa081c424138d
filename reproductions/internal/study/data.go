package study

import (
	"context"
	"fmt"
	"os"
	"slices"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/internal/errs"
)

// Each calls run for every data set. One that cannot be had, or on which run
// fails, is reported at the end and does not hold up the others.
func (s *Study) Each(ctx context.Context, run func(*datasets.Table) error) error {
	var seen []string
	for _, name := range s.Datasets {
		data, err := s.load(ctx, name)
		if err == nil && slices.Contains(seen, data.Name) {
			err = fmt.Errorf("another data set is already called %s", data.Name)
		}
		if err == nil {
			seen = append(seen, data.Name)
			err = run(data)
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if err != nil {
			s.problems = append(s.problems, errs.Wrap(err, "%s", name))
		}
	}
	return nil
}

func (s *Study) load(ctx context.Context, name string) (data *datasets.Table, err error) {
	if info, statErr := os.Stat(name); statErr == nil && !info.IsDir() {
		data, err = datasets.ReadFile(name)
	} else {
		data, err = s.source.Load(ctx, name)
	}
	if err != nil {
		return nil, err
	}
	if data.Task() != datasets.Classification {
		return nil, fmt.Errorf("the protocol is for classes, but %q holds quantities", data.Targets[0].Name)
	}
	s.Warn(data.Name, data.Notes)
	return data, nil
}
