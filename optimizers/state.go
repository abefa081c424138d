package optimizers

import (
	"errors"
	"slices"

	"github.com/fuzzygrad/fuzzygrad/internal/kernel"
)

// Resumable is a solver whose state can be kept in a checkpoint. All of this package's are.
type Resumable interface {
	// State returns a copy of all that later steps depend on.
	State() ([][]float64, error)
	// Restore gives such a state to a new solver with the same settings.
	Restore(state [][]float64) error
}

var errOtherState = errors.New("optimizers: the state is that of another optimizer, or of other weights")

func (s *solver) State() ([][]float64, error) {
	state := append([][]float64{{float64(s.steps)}}, s.restored...)
	for i := 0; s.steps > 0 && s.restored == nil && i < len(s.slots); i++ {
		state = append(state, s.slots[i].save()...)
	}
	return state, nil
}

func (s *solver) Restore(state [][]float64) error {
	if len(state) == 0 || len(state[0]) != 1 || !(state[0][0] >= 0) || (state[0][0] == 0) != (len(state) == 1) {
		return errOtherState
	}
	if s.steps = int(state[0][0]); s.steps > 0 {
		s.restored = state[1:]
	}
	return nil
}

func (s *solver) restoreSlots() error {
	if s.restored == nil {
		return nil
	}
	if len(s.restored) != 2*len(s.slots) {
		return errOtherState
	}
	for i, slot := range s.slots {
		if err := slot.restore(s.restored[2*i:]); err != nil {
			return err
		}
	}
	s.restored = nil
	return nil
}

func (t *typedSlot[T]) save() (arrays [][]float64) {
	for i, memory := range t.memory {
		arrays = append(arrays, make([]float64, len(memory)))
		kernel.Convert(arrays[i], memory)
	}
	return arrays
}

func (t *typedSlot[T]) restore(arrays [][]float64) error {
	for i, memory := range t.memory {
		if len(arrays[i]) != len(memory) {
			return errOtherState
		}
		kernel.Convert(memory, arrays[i])
	}
	return nil
}

var errNoState = errors.New("optimizers: the clipped solver is not Resumable")

func (c *clipper) State() ([][]float64, error) {
	if inner, ok := c.inner.(Resumable); ok {
		return inner.State()
	}
	return nil, errNoState
}

func (c *clipper) Restore(state [][]float64) error {
	if inner, ok := c.inner.(Resumable); ok {
		return inner.Restore(state)
	}
	return errNoState
}

func (s *stepLength) State() ([][]float64, error) {
	state, err := s.inner.(Resumable).State()
	return append(state, []float64{s.factor}, slices.Clone(s.losses)), err
}

func (s *stepLength) Restore(state [][]float64) error {
	own := len(state) - 2
	if own < 0 || len(state[own]) != 1 {
		return errOtherState
	}
	s.factor, s.losses = state[own][0], slices.Clone(state[own+1])
	return s.inner.(Resumable).Restore(state[:own])
}
