package optimizers

import (
	"fmt"
	"math"
	"slices"

	"gorgonia.org/gorgonia"

	"github.com/fuzzygrad/fuzzygrad/graph"
	"github.com/fuzzygrad/fuzzygrad/internal/kernel"
)

// Adam is the method of Kingma and Ba (2015). In step t, from 1,
//
//	m = Beta1 m + (1 - Beta1) grad
//	v = Beta2 v + (1 - Beta2) grad²
//	w = w - rate (m / (1 - Beta1^t)) / (√(v / (1 - Beta2^t)) + Epsilon)
type Adam struct{ Beta1, Beta2, Epsilon float64 }

// DefaultAdam returns the usual settings: 0.9, 0.999 and 1e-8.
func DefaultAdam() Adam { return Adam{Beta1: 0.9, Beta2: 0.999, Epsilon: 1e-8} }

// Solver implements [Method].
func (a Adam) Solver(rate Schedule) (gorgonia.Solver, error) { return AdamW{Adam: a}.Solver(rate) }

// AdamW is [Adam] with the decoupled weight decay of Loshchilov and Hutter
// (2019): each step first multiplies the weights by 1 - rate Decay.
type AdamW struct {
	Adam
	Decay float64
	// Exempt lists the roles whose parameters do not decay.
	Exempt []graph.Role
}

// Solver implements [Method].
func (a AdamW) Solver(rate Schedule) (gorgonia.Solver, error) {
	if err := a.validate(); err != nil {
		return nil, err
	}
	return newSolver(rate, adam[float64](a), adam[float32](a))
}

func (a AdamW) validate() error {
	switch {
	case !isFraction(a.Beta1) || !isFraction(a.Beta2):
		return fmt.Errorf("optimizers: Beta1 and Beta2 must be in [0, 1), not %v and %v", a.Beta1, a.Beta2)
	case !(a.Epsilon > 0):
		return fmt.Errorf("optimizers: Epsilon must be positive, not %v; DefaultAdam has the usual settings", a.Epsilon)
	case !(a.Decay >= 0):
		return fmt.Errorf("optimizers: the weight decay must not be negative, not %v", a.Decay)
	}
	return nil
}

func adam[T graph.Float](a AdamW) update[T] {
	return func(s step, w, grad []T, memory [2][]T) {
		t, keep := float64(s.count), 1-s.rate*a.Decay
		if slices.Contains(a.Exempt, s.role) {
			keep = 1
		}
		kernel.Adam(w, memory[0], memory[1], grad, kernel.AdamStep{
			Beta1: a.Beta1, Beta2: a.Beta2, Epsilon: a.Epsilon, Keep: keep,
			Rate:   s.rate / (1 - math.Pow(a.Beta1, t)),
			Unbias: 1 / math.Sqrt(1-math.Pow(a.Beta2, t)),
		})
	}
}

// An AdamState is one array of weights, with its moments, after some steps.
// Before the first, only Weights is set.
type AdamState struct {
	Weights, M, V graph.Expr
	Steps         int
}

// Update returns the state after one more step, as graph nodes, so that a later
// loss can be differentiated through the step: by the scalar rate, for example.
// It equals the solver's step, but knows no roles: the weights always decay.
func (a AdamW) Update(s AdamState, grad, rate graph.Expr) AdamState {
	if err := a.validate(); err != nil {
		grad = grad.Graph().Errorf("%w", err)
	} else if !slices.Equal(grad.Shape(), s.Weights.Shape()) {
		grad = grad.Graph().Errorf("optimizers: weights %v have a gradient of shape %v", s.Weights.Shape(), grad.Shape())
	}
	m, v := grad.Scale(1-a.Beta1), grad.Square().Scale(1-a.Beta2)
	if s.Steps > 0 {
		m, v = m.Add(s.M.Scale(a.Beta1)), v.Add(s.V.Scale(a.Beta2))
	}
	t := float64(s.Steps + 1)
	size := v.Scale(1 / (1 - math.Pow(a.Beta2, t))).Sqrt().Shift(a.Epsilon)
	direction := m.Scale(1 / (1 - math.Pow(a.Beta1, t))).Div(size).Add(s.Weights.Scale(a.Decay))
	return AdamState{Weights: s.Weights.Sub(direction.Mul(rate)), M: m, V: v, Steps: s.Steps + 1}
}
