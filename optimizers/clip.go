package optimizers

import (
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"
	"gorgonia.org/gorgonia"

	"github.com/fuzzygrad/fuzzygrad/graph"
	"github.com/fuzzygrad/fuzzygrad/internal/kernel"
	"github.com/fuzzygrad/fuzzygrad/internal/value"
)

// Clipped is a method whose gradients are first scaled down, all by one factor,
// so that their joint Euclidean norm is at most MaxNorm.
type Clipped struct {
	Method  Method
	MaxNorm float64
}

// Solver implements [Method].
func (c Clipped) Solver(rate Schedule) (gorgonia.Solver, error) {
	if c.Method == nil || !(c.MaxNorm > 0) {
		return nil, fmt.Errorf("optimizers: clipping needs a method and a positive norm, not %v and %v", c.Method, c.MaxNorm)
	}
	inner, err := c.Method.Solver(rate)
	if err != nil {
		return nil, err
	}
	return &clipper{inner: inner, maxNorm: c.MaxNorm}, nil
}

type clipper struct {
	inner   gorgonia.Solver
	maxNorm float64
	copies  []gorgonia.ValueGrad // of type *gradientCopy
}

func (c *clipper) Step(weights []gorgonia.ValueGrad) error {
	for len(c.copies) < len(weights) {
		c.copies = append(c.copies, &gradientCopy{})
	}
	copies, norm := c.copies[:len(weights)], 0.0
	for i, w := range weights {
		grad := copies[i].(*gradientCopy)
		if err := grad.read(w); err != nil {
			return fmt.Errorf("optimizers: weights %d: %w", i, err)
		}
		norm = math.Hypot(norm, floats.Norm(grad.doubles, 2))
	}
	for _, grad := range copies {
		grad.(*gradientCopy).scale(min(1, c.maxNorm/norm))
	}
	if err := c.inner.Step(copies); err != nil {
		return err
	}
	clearAccumulated(weights)
	return nil
}

func (c *clipper) Observe(loss float64) {
	if o, ok := c.inner.(Observer); ok {
		o.Observe(loss)
	}
}

// A gradientCopy stands for some weights, with a gradient that may be changed.
type gradientCopy struct {
	gorgonia.ValueGrad
	doubles []float64
	singles []float32      // nil for weights in float64
	grad    gorgonia.Value // shares one of them
}

func (g *gradientCopy) Grad() (gorgonia.Value, error) { return g.grad, nil }
func (g *gradientCopy) Role() graph.Role              { return roleOf(g.ValueGrad) }

func (g *gradientCopy) read(weights gorgonia.ValueGrad) error {
	grad, err := weights.Grad()
	if err != nil {
		return err
	}
	if grad == nil {
		return errors.New("they have no gradient yet")
	}
	g.ValueGrad = weights
	if g.grad == nil {
		g.doubles = make([]float64, max(1, grad.Size()))
		g.grad = value.Of(g.doubles, grad.Shape())
		if isSingle(grad) {
			g.singles = make([]float32, len(g.doubles))
			g.grad = value.Of(g.singles, grad.Shape())
		}
	}
	return value.Copy(g.doubles, grad)
}

func (g *gradientCopy) scale(factor float64) {
	floats.Scale(factor, g.doubles)
	kernel.Convert(g.singles, g.doubles)
}
