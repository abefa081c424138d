package graph

import (
	"errors"
	"fmt"

	"gorgonia.org/gorgonia"

	"github.com/fuzzygrad/fuzzygrad/internal/fusion"
	"github.com/fuzzygrad/fuzzygrad/internal/guard"
	"github.com/fuzzygrad/fuzzygrad/internal/kernel"
)

var errNoValue = errors.New("it has no value")

// A Runner computes chosen nodes of a graph, compiled into a few fused loops. It
// allocates its memory in its first run, and none after that unless it meets stock ops.
type Runner struct {
	graph   *Graph
	outputs []Expr
	relaxed bool
	results [][]float64

	program executable
	leaves  []*node
	bound   []gorgonia.Value // what each leaf held in the last run
	err     error            // of Hold
}

// Compile returns a runner for the outputs. Its sums run in an order that does not
// depend on the axes that they keep, so a row gets the same result alone as among others.
func (g *Graph) Compile(outputs ...Expr) (*Runner, error) { return g.compile(outputs, false) }

func (g *Graph) compile(outputs []Expr, relaxed bool) (_ *Runner, err error) {
	defer guard.Recover("graph: Compile", &err)
	if !g.owns("Compile", outputs...) {
		return nil, g.Err()
	}
	r := &Runner{graph: g, outputs: append([]Expr(nil), outputs...), relaxed: relaxed}
	for _, y := range outputs {
		r.results = append(r.results, make([]float64, y.Size()))
	}
	r.build(nil)
	return r, nil
}

// build compiles the outputs, with constants in place of some nodes.
func (r *Runner) build(held map[*node]Expr) {
	b := newBuilder(r.graph.precision, r.relaxed)
	for n, constant := range held {
		b.lowered[n] = b.tensor(constant.node)
	}
	tensors := make([]fusion.Tensor, len(r.outputs))
	for i, y := range r.outputs {
		tensors[i] = b.tensor(y.node)
	}
	r.program, r.leaves, r.bound = b.compile(tensors...), b.leaves, make([]gorgonia.Value, len(b.leaves))
}

// Run computes the outputs from the current values of the leaves.
func (r *Runner) Run() (err error) {
	defer guard.Recover("graph: Run", &err)
	if r.err != nil {
		return r.err
	}
	for i, n := range r.leaves {
		if n.leaf.frozen && r.bound[i] != nil && n.leaf.data != nil {
			continue
		}
		if err := r.load(i, n); err != nil {
			return fmt.Errorf("graph: running %s: %w", n.name, err)
		}
	}
	if err := r.program.Run(); err != nil {
		return fmt.Errorf("graph: %w", err)
	}
	for i, result := range r.results {
		r.program.read(result, i)
	}
	return nil
}

// load follows gorgonia.Let, and a leaf of Gorgonia's own whose value is a view.
func (r *Runner) load(i int, n *node) error {
	kernel.Convert(n.leaf.singles, n.leaf.data)
	v := n.gorgonia.Value()
	switch {
	case v == nil:
		return errNoValue
	case v == r.bound[i] && n.leaf.data != nil:
		return nil
	}
	err := r.program.bind(i, v, product(n.shape))
	if err == nil {
		r.bound[i] = v
	}
	return err
}

// Output returns the elements of the i-th output, or nil if there is none.
// Each run writes to the same slice.
func (r *Runner) Output(i int) []float64 {
	if i < 0 || i >= len(r.results) {
		return nil
	}
	return r.results[i]
}

// Hold with true fixes, at what the leaves now give, every value that the backward
// pass treats as a constant, such as the result of [Expr.StopGradient]. Finite
// differences agree with the gradients only then.
func (r *Runner) Hold(on bool) {
	if r.graph == nil {
		return
	}
	var stops []Expr
	var holders []Holder
	for _, n := range below(r.outputs) {
		if n.name == stopGradient && n.kind == elementwise {
			stops = append(stops, n.expr())
		} else if n.op != nil {
			if h, ok := n.op.kernelFor(r.graph.precision).(Holder); ok {
				h.Hold(false)
				holders = append(holders, h)
			}
		}
	}
	held := map[*node]Expr{}
	if r.err = nil; on {
		var present *Runner
		if present, r.err = r.graph.evaluate(append(stops, r.outputs...)); r.err != nil {
			return
		}
		for i, x := range stops {
			held[x.node] = r.graph.Constant(present.Output(i), x.shape()...)
		}
	}
	for _, h := range holders {
		h.Hold(on)
	}
	r.build(held)
}

// below returns the nodes that some expressions are made of, each after its operands.
func below(exprs []Expr) (nodes []*node) {
	seen := map[*node]bool{}
	var visit func(*node)
	visit = func(n *node) {
		if !seen[n] {
			seen[n] = true
			for _, operand := range n.operands {
				visit(operand)
			}
			nodes = append(nodes, n)
		}
	}
	for _, x := range exprs {
		visit(x.node)
	}
	return nodes
}

// evaluate returns a runner that has run.
func (g *Graph) evaluate(outputs []Expr) (*Runner, error) {
	r, err := g.Compile(outputs...)
	if err != nil {
		return nil, err
	}
	return r, r.Run()
}

// Eval compiles x, runs it once and returns its elements.
func (x Expr) Eval() ([]float64, error) {
	r, err := x.graph.evaluate([]Expr{x})
	if err != nil {
		return nil, err
	}
	return r.Output(0), nil
}
