package graph

import (
	"fmt"
	"slices"

	"gorgonia.org/gorgonia"

	"github.com/fuzzygrad/fuzzygrad/internal/guard"
	"github.com/fuzzygrad/fuzzygrad/internal/value"
)

// Grad returns the gradients of a scalar loss with respect to leaves, as new
// nodes made by gorgonia.Grad. A leaf that the loss does not depend on gets zeros.
//
// Gorgonia keeps one derivative per node. A second call is therefore refused
// if its paths cross those of the first: build one graph per loss.
func (g *Graph) Grad(loss Expr, wrt ...Expr) (grads []Expr, err error) {
	defer guard.Recover("graph: Grad", &err)
	if !g.owns("Grad", loss) || !g.owns("Grad", wrt...) {
		return nil, g.Err()
	}
	if !loss.node.IsScalar() {
		return nil, fmt.Errorf("graph: Grad: the loss has shape %v, not that of a scalar", loss.Shape())
	}
	active, err := g.between(loss, wrt)
	if err != nil {
		return nil, fmt.Errorf("graph: Grad: %w", err)
	}
	var reached gorgonia.Nodes
	for _, leaf := range wrt {
		if active[leaf.node] {
			reached = append(reached, leaf.node)
		}
	}
	if len(reached) > 0 {
		g.active = active
		defer func() { g.active = nil }()
		if _, err := gorgonia.Grad(loss.node, reached...); err != nil {
			return nil, fmt.Errorf("graph: Grad: %w", err)
		}
	}
	for _, leaf := range wrt {
		if active[leaf.node] {
			grads = append(grads, Expr{g, leaf.node.Deriv()})
		} else {
			grads = append(grads, g.Zeros(leaf.Shape()...))
		}
	}
	return grads, nil
}

// between marks the nodes on a differentiable path from one of the leaves to the loss.
func (g *Graph) between(loss Expr, leaves []Expr) (active map[*gorgonia.Node]bool, err error) {
	for _, leaf := range leaves {
		if !leaf.node.IsVar() {
			return nil, fmt.Errorf("%s is not an input or a parameter", leaf.node.Name())
		}
	}
	active = map[*gorgonia.Node]bool{}
	var visit func(*gorgonia.Node) bool
	visit = func(node *gorgonia.Node) bool {
		if on, seen := active[node]; seen {
			return on
		}
		on := slices.Contains(leaves, Expr{g, node})
		children := g.children(node)
		op, differentiable := node.Op().(gorgonia.SDOp)
		for i, child := range children {
			if (!differentiable || op.DiffWRT(len(children))[i]) && visit(child) {
				on = true
			}
		}
		if on && node.Deriv() != nil {
			err = fmt.Errorf("%s has been differentiated before; build one graph per loss", node.Name())
		}
		active[node] = on
		return on
	}
	visit(loss.node)
	return active, err
}

// A Backprop computes a loss and its gradients for a solver.
type Backprop struct {
	runner  *Runner // of the loss, the gradients and the updates
	weights []gorgonia.ValueGrad
	updates []update
}

// Backprop differentiates loss with respect to params and compiles the result.
func (g *Graph) Backprop(loss Expr, params ...*Param) (*Backprop, error) {
	leaves := make([]Expr, len(params))
	for i, p := range params {
		leaves[i] = g.Param(p)
	}
	grads, err := g.Grad(loss, leaves...)
	if err != nil {
		return nil, err
	}
	outputs := append([]Expr{loss}, grads...)
	for _, u := range g.updates {
		outputs = append(outputs, u.value)
	}
	b := &Backprop{updates: g.updates}
	if b.runner, err = g.Compile(outputs...); err != nil {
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
