package optimizers

import (
	"fmt"

	"gorgonia.org/gorgonia"

	"github.com/fuzzygrad/fuzzygrad/graph"
	"github.com/fuzzygrad/fuzzygrad/internal/kernel"
)

// SGD is gradient descent with momentum, which may be zero:
//
//	v = Momentum v + grad
//	w = w - rate v
type SGD struct{ Momentum float64 }

// Solver implements [Method].
func (s SGD) Solver(rate Schedule) (gorgonia.Solver, error) {
	if !isFraction(s.Momentum) {
		return nil, fmt.Errorf("optimizers: the momentum must be in [0, 1), not %v", s.Momentum)
	}
	return newSolver(rate, descend[float64](s), descend[float32](s))
}

func descend[T graph.Float](sgd SGD) update[T] {
	return func(s step, w, grad []T, memory [2][]T) {
		velocity := memory[0]
		kernel.ShiftScale(velocity, velocity, 0, T(sgd.Momentum))
		kernel.Add(velocity, velocity, grad)
		kernel.AddScaled(w, velocity, T(-s.rate))
	}
}

func isFraction(v float64) bool { return v >= 0 && v < 1 }
