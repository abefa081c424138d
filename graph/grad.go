package graph

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/fuzzygrad/fuzzygrad/internal/guard"
)

// Grad returns the gradients of a scalar with respect to any nodes. They are
// expressions like any other, so they can be differentiated again, and Grad may be
// called any number of times. A node that the scalar does not depend on gets zeros;
// a derivative that does not exist is an error.
func (g *Graph) Grad(loss Expr, wrt ...Expr) ([]Expr, error) { return g.grad(loss, wrt, false) }

// grad uses the kernel of an Op that also has a formula only if no further derivative is wanted.
func (g *Graph) grad(loss Expr, wrt []Expr, last bool) ([]Expr, error) {
	if g.owns("Grad", loss) && loss.rank() > 0 {
		return nil, fmt.Errorf("graph: Grad: the loss has shape %v, not that of a scalar%s", loss.shape(), g.origin().suffix())
	}
	return g.pullBack([]Expr{loss}, []Expr{g.Scalar(1)}, wrt, last)
}

// Grad returns the gradient of the sum of x with respect to a node, for use inside
// a formula. If each row of x depends on its own row of wrt alone, that is each row's derivative.
func (x Expr) Grad(wrt Expr) Expr {
	grads, err := x.graph.Grad(x.SumAll(), wrt)
	if err != nil {
		return x.graph.Errorf("%w", err)
	}
	return grads[0]
}

// mostJacobianRows bounds a Jacobian, each of whose rows is a backward pass in the graph.
const mostJacobianRows = 4096

// Jacobian returns the derivative of each element of x by each element of wrt. Its
// shape is that of x followed by that of wrt. x may have up to 4,096 elements.
func (x Expr) Jacobian(wrt Expr) Expr {
	g := x.graph
	if x.Size() > mostJacobianRows {
		return g.Errorf("graph: Jacobian: shape %v has over %d elements; for rows that are independent, take Grad of each column", x.shape(), mostJacobianRows)
	}
	places, rows := x.Reshape(-1).positions(0).Reshape(x.shape()...), make([]Expr, x.Size())
	for i := range rows {
		grads, err := g.pullBack([]Expr{x}, []Expr{places.Equal(g.Scalar(float64(i)))}, []Expr{wrt}, false)
		if err != nil {
			return g.Errorf("%w", err)
		}
		rows[i] = grads[0]
	}
	return rows[0].Stack(0, rows[1:]...).Reshape(slices.Concat(x.shape(), wrt.shape())...)
}

// HessianVectorProduct returns the Hessian of a scalar with respect to some nodes,
// times a vector that has a part of the same shape for each. It never forms the Hessian.
func (g *Graph) HessianVectorProduct(loss Expr, wrt, vector []Expr) ([]Expr, error) {
	grads, err := g.Grad(loss, wrt...)
	if err != nil {
		return nil, err
	}
	if !slices.EqualFunc(wrt, vector, func(x, v Expr) bool { return slices.Equal(x.shape(), v.shape()) }) {
		return nil, fmt.Errorf("graph: HessianVectorProduct: the vector needs a part in the shape of each of the %d nodes%s", len(wrt), g.origin().suffix())
	}
	return g.pullBack(grads, vector, wrt, false)
}

// pullBack returns the gradients of some nodes, given those of the outputs. It takes
// time in proportion to the nodes between the two.
func (g *Graph) pullBack(outputs, seeds, wrt []Expr, last bool) (grads []Expr, err error) {
	defer guard.Recover("graph: Grad", &err)
	if !g.owns("Grad", slices.Concat(outputs, seeds, wrt)...) || len(wrt) == 0 {
		return nil, g.Err()
	}
	s := sweep{last: last, oldest: wrt[0].Node().ID(), wanted: map[*node]bool{}, active: map[*node]bool{}, sums: map[*node]Expr{}}
	for _, x := range wrt {
		s.wanted[x.node], s.oldest = true, min(s.oldest, x.Node().ID())
	}
	for i, y := range outputs {
		if s.visit(y.node) {
			s.accumulate(y.node, seeds[i])
		}
	}
	for _, n := range slices.Backward(s.order) {
		if g.Err() == nil {
			s.propagate(n)
		}
	}
	for _, x := range wrt {
		grad, ok := s.sums[x.node]
		if !ok {
			grad = g.Zeros(x.shape()...)
		}
		grads = append(grads, grad)
	}
	if g.Err() != nil {
		return nil, g.Err()
	}
	return grads, nil
}

// A sweep is one backward pass.
type sweep struct {
	last           bool
	oldest         int64 // the least id of a wanted node, which no older node can depend on
	wanted, active map[*node]bool
	order          []*node // the active ones, each after its operands
	sums           map[*node]Expr
}

func (s *sweep) byFormula(n *node) bool { return n.op != nil && n.op.Formula != nil && !s.last }

// visit reports whether a gradient can pass from a node to a wanted one.
func (s *sweep) visit(n *node) bool {
	if on, seen := s.active[n]; seen || n.gorgonia.ID() < s.oldest {
		return on
	}
	on := false
	for i, passes := range n.DiffWRT(0) {
		on = passes && s.visit(n.operands[i]) || on
	}
	if on && s.byFormula(n) {
		if formula := n.formula(); formula.node != nil && !s.visit(formula.node) {
			n.graph.Errorf("graph: the Formula of %s is not made of its inputs", n.describe())
		}
	}
	if s.active[n] = on || s.wanted[n]; on {
		s.order = append(s.order, n)
	}
	return s.active[n]
}

func (s *sweep) propagate(n *node) {
	up, reached := s.sums[n]
	switch {
	case !reached:
	case s.byFormula(n):
		s.accumulate(n.formula().node, up)
	default:
		wanted := n.DiffWRT(0)
		for i, operand := range n.operands {
			wanted[i] = wanted[i] && s.active[operand]
		}
		for i, grad := range n.partials(up, wanted) {
			if wanted[i] {
				s.accumulate(n.operands[i], grad)
			}
		}
	}
}

func (s *sweep) accumulate(n *node, grad Expr) {
	if sum, ok := s.sums[n]; ok {
		defer n.graph.differentiate(n)()
		grad = sum.Add(grad)
	}
	s.sums[n] = grad
}

// differentiate makes new nodes count as part of a node's gradient, until the result is called.
func (g *Graph) differentiate(n *node) (done func()) {
	before := g.differentiating
	g.differentiating = n
	return func() { g.differentiating = before }
}

// partials returns the gradients of the wanted operands, given that of the node.
func (n *node) partials(up Expr, wanted []bool) []Expr {
	defer n.graph.differentiate(n)()
	switch up = up.fitted(n.shape); {
	case n.isStock() && n.isStockGradient():
		n.graph.Errorf("graph: Gorgonia gives only first derivatives of %s; for more, build it of this package's ops", cmp.Or(n.origin.of, n).describe())
		return make([]Expr, len(n.operands))
	case n.isStock():
		return n.stockPartials(up, wanted)
	case n.op != nil:
		return n.kernelPartials(up, wanted)
	}
	grads := make([]Expr, len(n.operands))
	for i, operand := range n.operands {
		if !wanted[i] {
			continue
		}
		if grads[i] = n.derivatives[i](up, n.expr()); n.kind == elementwise || n.kind == contraction {
			grads[i] = grads[i].sumTo(operand.shape)
		}
	}
	return grads
}
