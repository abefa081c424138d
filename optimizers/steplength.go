package optimizers

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gorgonia.org/gorgonia"
)

// An Observer is a solver that adapts to the course of training.
type Observer interface {
	// Observe is given the loss of each epoch.
	Observe(loss float64)
}

// StepLength is the descent of ANFIS (Jang, 1993): w = w - h grad / |grad|, with
// the norm of all gradients together. The length h starts at the rate. Its solver
// is an [Observer]: h grows by a tenth when the loss has fallen four times in a
// row, and shrinks by a tenth after rise, fall, rise, fall.
type StepLength struct{}

// Solver implements [Method].
func (StepLength) Solver(rate Schedule) (gorgonia.Solver, error) {
	s := &stepLength{factor: 1}
	if rate == nil {
		return SGD{}.Solver(nil)
	}
	var err error
	s.inner, err = SGD{}.Solver(func(step int) float64 {
		if s.norm == 0 {
			return 0
		}
		return rate(step) * s.factor / s.norm
	})
	return s, err
}

type stepLength struct {
	inner        gorgonia.Solver
	grads        []gradientCopy
	norm, factor float64
	losses       []float64 // up to five, since the last change
}

func (s *stepLength) Step(weights []gorgonia.ValueGrad) error {
	for len(s.grads) < len(weights) {
		s.grads = append(s.grads, gradientCopy{})
	}
	s.norm = 0
	for i, w := range weights {
		if err := s.grads[i].read(w); err != nil {
			return fmt.Errorf("optimizers: weights %d: %w", i, err)
		}
		s.norm = math.Hypot(s.norm, floats.Norm(s.grads[i].doubles, 2))
	}
	return s.inner.Step(weights)
}

func (s *stepLength) Observe(loss float64) {
	s.losses = append(s.losses[max(0, len(s.losses)-4):], loss)
	var course []int // 1 for each rise and -1 for each fall
	for i, later := range s.losses[1:] {
		course = append(course, cmp.Compare(later, s.losses[i]))
	}
	switch {
	case slices.Equal(course, []int{-1, -1, -1, -1}):
		s.factor, s.losses = s.factor*1.1, s.losses[4:]
	case slices.Equal(course, []int{1, -1, 1, -1}):
		s.factor, s.losses = s.factor*0.9, s.losses[4:]
	}
}
