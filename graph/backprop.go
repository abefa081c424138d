package graph

import (
	"gorgonia.org/gorgonia"

	"github.com/fuzzygrad/fuzzygrad/internal/value"
)

// A Backprop computes a loss and its gradients for a solver.
type Backprop struct {
	runner  *Runner // of the loss, the gradients and the updates
	weights []gorgonia.ValueGrad
	updates []update
}

// Backprop differentiates loss with respect to params and compiles the result.
// Unlike [Graph.Compile], it orders sums and inverts divisors as is fastest for the shapes.
func (g *Graph) Backprop(loss Expr, params ...*Param) (*Backprop, error) {
	leaves := make([]Expr, len(params))
	for i, p := range params {
		leaves[i] = g.Param(p)
	}
	grads, err := g.grad(loss, leaves, true)
	if err != nil {
		return nil, err
	}
	outputs := append([]Expr{loss}, grads...)
	for _, u := range g.updates {
		outputs = append(outputs, u.value)
	}
	b := &Backprop{updates: g.updates}
	if b.runner, err = g.compile(outputs, true); err != nil {
		return nil, err
	}
	for i, p := range params {
		b.weights = append(b.weights, &weight{p, value.Of(p.Data, p.Shape), value.Of(b.runner.Output(1+i), p.Shape)})
	}
	return b, nil
}

// Run computes the loss and the gradients, and carries out every [Graph.Update].
func (b *Backprop) Run() (loss float64, err error) {
	if err := b.runner.Run(); err != nil {
		return 0, err
	}
	for i, u := range b.updates {
		copy(u.param.Data, b.runner.Output(1+len(b.weights)+i))
	}
	return b.runner.Output(0)[0], nil
}

// FindNaN is [Runner.FindNaN] for the loss and the gradients. Call it before a solver moves the weights.
func (b *Backprop) FindNaN() error { return b.runner.FindNaN() }

// LargestArray returns the most values in one of the arrays that the first run will allocate.
func (b *Backprop) LargestArray() int { return b.runner.program.Largest() }

// Weights returns the parameters with their latest gradients, ready for a
// gorgonia.Solver. Each also has the methods Name() string and Role() Role.
func (b *Backprop) Weights() []gorgonia.ValueGrad { return b.weights }

type weight struct {
	param       *Param
	value, grad gorgonia.Value
}

func (w *weight) Name() string                  { return w.param.Name }
func (w *weight) Role() Role                    { return w.param.Role }
func (w *weight) Value() gorgonia.Value         { return w.value }
func (w *weight) Grad() (gorgonia.Value, error) { return w.grad, nil }
