// Package optimizers holds gradient descent, Adam and AdamW as Gorgonia
// solvers, with rate schedules and gradient clipping.
//
// Their steps equal PyTorch's, and they allocate only in their first step. They
// leave every gradient alone until all weights have moved, since two parameters
// may share one. Then they clear those that a machine adds to in each run, as
// with gorgonia.BindDualValues. A solver keeps its state by position, so it must
// be given the same weights in the same order each time.
package optimizers

import (
	"errors"
	"fmt"
	"math"

	"gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/fuzzygrad/fuzzygrad/graph"
	"github.com/fuzzygrad/fuzzygrad/internal/parallel"
	"github.com/fuzzygrad/fuzzygrad/internal/value"
)

// A Method is the settings of an optimizer. It holds no state, so one value can
// start any number of solvers.
type Method interface {
	// Solver returns a new solver that takes its learning rate from a schedule.
	Solver(rate Schedule) (gorgonia.Solver, error)
}

// A step is what an update needs to know besides the arrays.
type step struct {
	count int // from 1
	rate  float64
	role  graph.Role
}

// An update moves the weights w, given the gradient and arrays of its own.
// It treats each weight by itself, so it may be given any part of them.
type update[T graph.Float] func(s step, w, grad []T, memory [2][]T)

type solver struct {
	rate   Schedule
	steps  int
	double update[float64]
	single update[float32]
	slots  []slot
	// restored holds two arrays for each slot, until the next step has made the slots.
	restored [][]float64
}

// A slot is the state of one array of weights.
type slot interface {
	// read takes in the weights and their gradient.
	read(gorgonia.ValueGrad) error
	move(step)
	save() [][]float64
	restore([][]float64) error
}

func newSolver(rate Schedule, double update[float64], single update[float32]) (gorgonia.Solver, error) {
	if rate == nil {
		return nil, errors.New("optimizers: the schedule is nil")
	}
	return &solver{rate: rate, double: double, single: single}, nil
}

// Step moves all the weights or, if it returns an error, none.
func (s *solver) Step(weights []gorgonia.ValueGrad) error {
	rate := s.rate(s.steps)
	if !(rate >= 0) || math.IsInf(rate, 1) {
		return fmt.Errorf("optimizers: the learning rate of step %d is %v", s.steps, rate)
	}
	if s.steps == 0 || s.restored != nil {
		s.slots = s.slots[:0]
		for _, w := range weights {
			if isSingle(w.Value()) {
				s.slots = append(s.slots, &typedSlot[float32]{update: s.single})
			} else {
				s.slots = append(s.slots, &typedSlot[float64]{update: s.double})
			}
		}
	}
	if len(weights) != len(s.slots) {
		return fmt.Errorf("optimizers: the solver started with %d arrays of weights and is now given %d", len(s.slots), len(weights))
	}
	for i, w := range weights {
		if err := s.slots[i].read(w); err != nil {
			return fmt.Errorf("optimizers: weights %d: %w", i, err)
		}
	}
	if err := s.restoreSlots(); err != nil {
		return err
	}
	s.steps++
	for i, w := range weights {
		s.slots[i].move(step{s.steps, rate, roleOf(w)})
	}
	clearAccumulated(weights)
	return nil
}

// clearAccumulated zeroes the gradients that are held in dual values. Any other
// is computed afresh, or is the value of a constant or an input, which must stay.
func clearAccumulated(weights []gorgonia.ValueGrad) {
	for _, w := range weights {
		node, ok := w.(interface{ Deriv() *gorgonia.Node })
		if !ok {
			continue
		}
		if grad, err := w.Grad(); err == nil && (node.Deriv() == nil || grad != node.Deriv().Value()) {
			gorgonia.ZeroValue(grad)
		}
	}
}

func isSingle(v gorgonia.Value) bool { return v != nil && v.Dtype() == tensor.Float32 }

func roleOf(w gorgonia.ValueGrad) graph.Role {
	if r, ok := w.(interface{ Role() graph.Role }); ok {
		return r.Role()
	}
	return ""
}

type typedSlot[T graph.Float] struct {
	update  update[T]
	w, grad []T
	memory  [2][]T

	step  step
	parts int
	loop  parallel.Loop
}

func (t *typedSlot[T]) read(weights gorgonia.ValueGrad) error {
	v := weights.Value()
	if dense, ok := v.(*tensor.Dense); v == nil || ok && dense.IsMaterializable() {
		return errors.New("they have no value, or are a view of another tensor")
	}
	if t.memory[0] == nil {
		size := max(1, v.Size())
		t.memory = [2][]T{make([]T, size), make([]T, size)}
		const work = 64 // of a square root and a division, in multiplications
		t.parts, t.loop.Body = parallel.Parts(size, work), t.movePart
	}
	grad, err := weights.Grad()
	if err != nil {
		return err
	}
	if t.w, err = value.Elements[T](v, len(t.memory[0])); err != nil {
		return err
	}
	t.grad, err = value.Elements[T](grad, len(t.w))
	return err
}

func (t *typedSlot[T]) move(s step) {
	t.step = s
	t.loop.Run(t.parts)
}

func (t *typedSlot[T]) movePart(part int) {
	start, end := parallel.Range(part, t.parts, len(t.w))
	t.update(t.step, t.w[start:end], t.grad[start:end], [2][]T{t.memory[0][start:end], t.memory[1][start:end]})
}
