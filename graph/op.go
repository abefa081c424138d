package graph

import (
	"slices"

	"github.com/fuzzygrad/fuzzygrad/internal/fusion"
	"github.com/fuzzygrad/fuzzygrad/internal/kernel"
)

// Float is the set of element types that a [Kernel] is written for.
type Float interface{ float32 | float64 }

// A Kernel computes one node, and the gradients of its inputs, on row-major
// slices. It serves that node alone, so it may keep scratch space between
// calls. It must not write to its inputs.
type Kernel[T Float] interface {
	// Forward sets every element of out.
	Forward(out []T, in [][]T)
	// Backward adds the gradient of input i to grads[i], given the gradient up
	// of out. It follows Forward. Slices that nobody needs are nil, but never
	// all of them; the others start at zero.
	Backward(grads, in [][]T, out, up []T)
}

// A Holder is a [Kernel] that derives values from its inputs and treats them
// as constants in Backward. See [Runner.Hold].
type Holder interface {
	// Hold with true makes Forward reuse those values from its last call.
	Hold(on bool)
}

// An Op describes a node that Go code computes and differentiates. Expressions are
// compiled, so one is needed only for what they cannot say, or for a better algorithm.
type Op struct {
	Name    string
	Shape   []int           // of the result
	Float64 Kernel[float64] // either may be nil if that precision is not supported
	Float32 Kernel[float32]
	// Formula, unless nil, builds the same result from the op's inputs and other
	// ops. Exporters see it in place of this one, and [Graph.Grad] differentiates it,
	// to any order. Without it, there are only the first derivatives of the kernel.
	Formula func() Expr
	// Volatile tells that equal inputs may give another result in the next run,
	// as with random numbers, so that [Graph.Freeze] must not spare it.
	Volatile bool
}

// A customOp is an Op that a node has.
type customOp struct {
	Op
	formula Expr // once it is built
	spent   bool // Backward has run since Forward did
}

// Apply adds a node that computes op from one or more inputs.
func Apply(op Op, inputs ...Expr) Expr {
	g, c, shape := graphOf(inputs), &customOp{Op: op}, slices.Clone(op.Shape)
	if g.owns(op.Name, inputs...) && c.kernelFor(g.precision) == nil {
		return g.Errorf("graph: %s: no kernel for %s", op.Name, g.precision)
	}
	y := apply(primitive{name: op.Name, kind: custom, shape: shape, lower: func(b *builder, in []fusion.Tensor) fusion.Tensor {
		return b.call(shape, op.Volatile, forward(c, op.Float64), forward(c, op.Float32), in)
	}}, inputs...)
	if y.node != nil {
		y.node.op = c
	}
	return y
}

func (c *customOp) kernelFor(p Precision) any {
	if p == Float32 {
		return c.Float32
	}
	return c.Float64
}

// formula returns that of a node's Op, which must have one.
func (n *node) formula() Expr {
	if c := n.op; c.formula.graph == nil {
		if c.formula = c.Formula(); n.graph.owns(n.name, c.formula) && !slices.Equal(c.formula.shape(), n.shape) {
			c.formula = n.graph.Errorf("graph: %s: its formula has shape %v, not %v", n.name, c.formula.shape(), n.shape)
		}
	}
	return n.op.formula
}

func forward[T Float](c *customOp, k Kernel[T]) fusion.Func[T] {
	return func(out []T, in [][]T) error {
		k.Forward(out, in)
		c.spent = false
		return nil
	}
}

// kernelPartials adds one node that holds the wanted gradients end to end, and cuts each out of it.
func (n *node) kernelPartials(up Expr, wanted []bool) []Expr {
	operands, starts := make([]Expr, len(n.operands)), make([]int, len(n.operands)+1)
	for i, operand := range n.operands {
		if operands[i], starts[i+1] = operand.expr(), starts[i]; wanted[i] {
			starts[i+1] += product(operand.shape)
		}
	}
	shape := starts[len(operands):]
	refuse := func(_, _ Expr) Expr {
		return n.graph.Errorf("graph: the kernel of %s gives only first derivatives; for more, its Op needs a Formula, and Graph.Grad must take them", n.describe())
	}
	all := apply(primitive{
		name: "∂" + n.name, kind: custom, shape: shape, derivatives: slices.Repeat([]derivative{refuse}, len(operands)+2),
		lower: func(b *builder, in []fusion.Tensor) fusion.Tensor {
			return b.call(shape, false, backward(n.op, n.op.Float64, starts), backward(n.op, n.op.Float32, starts), in)
		},
	}, slices.Concat(operands, []Expr{n.expr(), up})...)
	grads := make([]Expr, len(operands))
	for i, x := range operands {
		if wanted[i] {
			grads[i] = all.Slice(0, starts[i], starts[i+1]).Reshape(x.shape()...)
		}
	}
	return grads
}

func backward[T Float](c *customOp, k Kernel[T], starts []int) fusion.Func[T] {
	grads := make([][]T, len(starts)-1)
	var again []T
	return func(all []T, in [][]T) error {
		n := len(grads)
		if c.spent && !c.Volatile { // another gradient has had the kernel's scratch space
			k.Forward(kernel.Scratch(&again, len(in[n])), in[:n])
		}
		clear(all)
		for i := range grads {
			if starts[i+1] > starts[i] {
				grads[i] = all[starts[i]:starts[i+1]:starts[i+1]]
			}
		}
		k.Backward(grads, in[:n], in[n], in[n+1])
		c.spent = true
		return nil
	}
}
