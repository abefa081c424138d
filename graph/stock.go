package graph

import (
	"fmt"
	"slices"

	"gorgonia.org/gorgonia"

	"github.com/fuzzygrad/fuzzygrad/internal/fusion"
	"github.com/fuzzygrad/fuzzygrad/internal/guard"
	"github.com/fuzzygrad/fuzzygrad/internal/loop"
	"github.com/fuzzygrad/fuzzygrad/internal/value"
)

// Through returns the node that a function of Gorgonia's makes of x, as in
// x.Through(gorgonia.Tanh). Its error or panic sticks to the graph, and it is not
// called if x has failed.
func (x Expr) Through(f func(*gorgonia.Node) (*gorgonia.Node, error)) Expr {
	if !x.graph.owns("Through", x) {
		return Expr{graph: x.graph}
	}
	x.graph.indexNext()
	node, err := func() (_ *gorgonia.Node, err error) {
		defer guard.Recover("building a node", &err)
		return f(x.Node())
	}()
	if err != nil {
		return x.graph.Errorf("graph: Through: %w", err)
	}
	return x.graph.Wrap(node)
}

// Wrap returns the expression for a node of g's Gorgonia graph.
func (g *Graph) Wrap(node *gorgonia.Node) Expr {
	switch {
	case g.Err() != nil:
		return Expr{graph: g}
	case node == nil:
		return g.Errorf("graph: Wrap: the node is nil")
	case node.Graph() != g.nodes:
		return g.Errorf("graph: Wrap: %s belongs to another graph", node.Name())
	case node.Type() == nil || node.Dtype() != g.dtype():
		return g.Errorf("graph: Wrap: %s has type %v in a %s graph", node.Name(), node.Type(), g.precision)
	}
	return g.wrap(node).expr()
}

// wrap takes a node of another Graph on the same Gorgonia graph for a stock one.
func (g *Graph) wrap(theirs *gorgonia.Node) *node {
	if n, ok := theirs.Op().(*node); ok && n.graph == g {
		return n
	}
	if n, ok := g.wrapped[theirs]; ok {
		return n
	}
	n := &node{primitive: primitive{name: theirs.Name(), shape: theirs.Shape()}, graph: g, gorgonia: theirs, origin: g.origin()}
	if g.wrapped[theirs] = n; theirs.Op() == nil {
		n.leaf = &leaf{}
		return n
	}
	n.name = theirs.Op().String()
	for children := g.nodes.From(theirs.ID()); children != nil && children.Next(); {
		n.operands = append(n.operands, g.wrap(children.Node().(*gorgonia.Node)))
	}
	return n
}

// foreign reports whether a stock node has another element type than its graph, as a comparison may.
func (n *node) foreign() bool { return n.kind == 0 && n.gorgonia.Dtype() != n.graph.dtype() }

// stockPartials asks a stock op for the gradients of its operands.
func (n *node) stockPartials(up Expr, wanted []bool) []Expr {
	g, grads := n.graph, make([]Expr, len(n.operands))
	children := make(gorgonia.Nodes, len(n.operands))
	for i, operand := range n.operands {
		children[i] = operand.gorgonia
	}
	nodes, err := func() (_ gorgonia.Nodes, err error) {
		defer guard.Recover("SymDiff", &err)
		op, ok := n.gorgonia.Op().(gorgonia.SDOp)
		if !ok {
			return nil, fmt.Errorf("it is no gorgonia.SDOp")
		}
		return op.SymDiff(children, n.gorgonia, up.Node())
	}()
	if err != nil {
		g.Errorf("graph: Gorgonia cannot differentiate %s: %w", n.name, err)
		return grads
	}
	for i, grad := range nodes {
		if wanted[i] && grad != nil && grad.Graph() == nil { // a constant
			grad = g.nodes.AddNode(grad)
		}
		if wanted[i] {
			grads[i] = g.Wrap(grad).fitted(n.operands[i].shape)
		}
	}
	return grads
}

// fitted returns a gradient from a stock op in its operand's shape. To Gorgonia, (3) is (3,1), and a scalar suits any.
func (x Expr) fitted(shape []int) Expr {
	switch {
	case x.Size() == product(shape):
		return x.reshaped(shape)
	case x.Size() == 1:
		return x.Reshape().BroadcastTo(shape...)
	}
	return x.sumTo(shape)
}

// stockAdd is the name of the op with which Gorgonia sums the gradients of a node that is used twice.
const stockAdd = "+ false"

// lowerStock calls the op, except that our addition stands in for the stock one, which allocates.
func (b *builder) lowerStock(n *node, in []fusion.Tensor) fusion.Tensor {
	if n.name == stockAdd && !n.foreign() && slices.Equal(n.operands[0].shape, n.shape) && slices.Equal(n.operands[1].shape, n.shape) {
		return b.Map(loop.Add, in...)
	}
	return b.call(n.shape, true, callStock[float64](n, b.foreign), callStock[float32](n, b.foreign), in)
}

// callStock hands values of other element types from op to op in a map.
func callStock[T Float](n *node, foreign map[*node]gorgonia.Value) fusion.Func[T] {
	args := make([]gorgonia.Value, len(n.operands))
	return func(out []T, in [][]T) error {
		for i, operand := range n.operands {
			switch {
			case !operand.foreign():
				args[i] = value.Of(in[i], operand.shape)
			case operand.leaf != nil:
				args[i] = operand.gorgonia.Value()
			default:
				args[i] = foreign[operand]
			}
		}
		result, err := n.gorgonia.Op().Do(args...)
		if err != nil || n.foreign() {
			foreign[n] = result
			return err
		}
		elements, err := value.Elements[T](result, len(out))
		copy(out, elements)
		return err
	}
}
