package main

import (
	"context"
	"fmt"
	"time"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/distill"
)

// A staff keeps the teachers of one split, so that the contestants that need
// the same one do not each fit it again.
type staff struct {
	hired  map[string]hire
	spared time.Duration
}

type hire struct {
	teacher distill.Teacher
	took    time.Duration
}

// share returns a source that gives what the original would, from the staff
// where it can. Within a setting, sources of one type must be equal.
func (s *staff) share(source distill.Source, setting string) distill.Source {
	return shared{s, source, fmt.Sprintf("%s %T", setting, source)}
}

// saved returns the time that reused teachers had cost, since the last call.
func (s *staff) saved() time.Duration {
	spared := s.spared
	s.spared = 0
	return spared
}

type shared struct {
	staff  *staff
	source distill.Source
	name   string
}

// Teacher tells one split's tables apart by their size and seed: the whole
// training part, the guard's part of it, and inner folds with seeds of their own.
func (s shared) Teacher(ctx context.Context, train *datasets.Table, seed uint64) (distill.Teacher, error) {
	key := fmt.Sprint(s.name, " ", train.Rows(), " ", seed)
	if h, ok := s.staff.hired[key]; ok {
		s.staff.spared += h.took
		return h.teacher, nil
	}
	start := time.Now()
	t, err := s.source.Teacher(ctx, train, seed)
	if err == nil {
		s.staff.hired[key] = hire{t, time.Since(start)}
	}
	return t, err
}
