package graph

import (
	"errors"
	"fmt"
	"slices"

	"github.com/chewxy/hm"
	"gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/fuzzygrad/fuzzygrad/internal/kernel"
	"github.com/fuzzygrad/fuzzygrad/internal/value"
)

// Precision is the floating-point type that a graph computes in.
type Precision string

// The precisions.
const (
	Float64 Precision = "float64"
	Float32 Precision = "float32"
)

// Kernels names the set of kernels that graphs run on: "avx2", or "go" on other
// processors and under the purego build tag. The two round differently.
func Kernels() string { return kernel.Name() }

// maxElements bounds one node, so that a mistaken shape is an error and not an
// attempt to allocate it.
const maxElements = 1<<31 - 1

// A Graph is a Gorgonia graph in one precision, with the first error met while
// building it.
type Graph struct {
	nodes     *gorgonia.ExprGraph
	precision Precision
	err       error

	params  []*Param
	bound   map[*Param]Expr
	updates []update
	sources map[*gorgonia.Node][]float64 // what the inputs of a float32 graph are rounded from
	leaves  map[*gorgonia.Node]bool      // those that g made, and so are no views
	frozen  map[*gorgonia.Node]bool      // the leaves that keep their values
	ops     map[*gorgonia.Node]Op
	active  map[*gorgonia.Node]bool // during Grad, the nodes that need a gradient
}

// New returns an empty graph.
func New(p Precision) *Graph { return On(gorgonia.NewGraph(), p) }

// On returns a Graph that adds its nodes to an existing Gorgonia graph.
func On(nodes *gorgonia.ExprGraph, p Precision) *Graph {
	g := &Graph{
		nodes: nodes, precision: p, bound: map[*Param]Expr{}, leaves: map[*gorgonia.Node]bool{},
		sources: map[*gorgonia.Node][]float64{}, frozen: map[*gorgonia.Node]bool{}, ops: map[*gorgonia.Node]Op{},
	}
	switch {
	case nodes == nil:
		g.Errorf("graph: the Gorgonia graph is nil")
	case p != Float64 && p != Float32:
		g.Errorf("graph: precision %q is neither %s nor %s", p, Float64, Float32)
	}
	return g
}

// Gorgonia returns the underlying graph.
func (g *Graph) Gorgonia() *gorgonia.ExprGraph { return g.nodes }

// Precision returns the type that g computes in.
func (g *Graph) Precision() Precision { return g.precision }

// Err returns the first error met while building g.
func (g *Graph) Err() error {
	switch {
	case g == nil:
		return errors.New("graph: an expression was never assigned")
	case g.nodes == nil && g.err == nil:
		return errors.New("graph: a Graph must come from New or On")
	}
	return g.err
}

// Errorf records an error unless g already has one, and returns a failed
// expression. Components use it to refuse their arguments.
func (g *Graph) Errorf(format string, args ...any) Expr {
	if g != nil && g.err == nil {
		g.err = fmt.Errorf(format, args...)
	}
	return Expr{graph: g}
}

// Input returns a leaf of the given shape. It keeps data: a [Runner] sees what
// the slice holds at each run. (So does the tape machine in float64; in float32
// it sees the values that were there when the leaf was made.)
func (g *Graph) Input(data []float64, shape ...int) Expr { return g.leaf("input", data, shape) }

// Constant is like [Graph.Input] for data that will not change.
func (g *Graph) Constant(data []float64, shape ...int) Expr {
	x := g.leaf("constant", data, shape)
	g.Freeze(x)
	return x
}

// Freeze promises that some leaves will not change any more. A [Runner] that is
// compiled afterwards computes what depends only on such leaves just once.
func (g *Graph) Freeze(leaves ...Expr) {
	if g.owns("Freeze", leaves...) {
		for _, leaf := range leaves {
			g.frozen[leaf.node] = true
		}
	}
}

// Scalar returns a constant of shape ().
func (g *Graph) Scalar(v float64) Expr { return g.Constant([]float64{v}) }

// Zeros returns a constant of the given shape.
func (g *Graph) Zeros(shape ...int) Expr {
	size, _ := sizeOf(shape)
	return g.Constant(make([]float64, size), shape...)
}

func (g *Graph) leaf(name string, data []float64, shape []int) Expr {
	if g.Err() != nil {
		return Expr{graph: g}
	}
	size, err := sizeOf(shape)
	if err != nil {
		return g.Errorf("graph: %s: %w", name, err)
	}
	if size != len(data) {
		return g.Errorf("graph: %s: shape %v needs %d values, not %d", name, shape, size, len(data))
	}
	v := value.Of(data, shape)
	if g.precision == Float32 {
		singles := make([]float32, size)
		kernel.Convert(singles, data)
		v = value.Of(singles, shape)
	}
	// Gorgonia merges leaves of one shape unless their names differ.
	node := gorgonia.NewUniqueNode(gorgonia.In(g.nodes), gorgonia.WithType(g.typeOf(shape)),
		gorgonia.WithShape(shape...), gorgonia.WithName(fmt.Sprintf("%s#%d", name, g.serial())), gorgonia.WithValue(v))
	g.leaves[node] = true
	if g.precision == Float32 {
		g.sources[node] = data
	}
	return Expr{g, node}
}

// serial returns a number that no earlier node was given.
func (g *Graph) serial() int { return len(g.nodes.AllNodes()) }

func (g *Graph) dtype() tensor.Dtype {
	if g.precision == Float32 {
		return tensor.Float32
	}
	return tensor.Float64
}

func (g *Graph) typeOf(shape []int) hm.Type {
	if len(shape) == 0 {
		return g.dtype()
	}
	return gorgonia.TensorType{Dims: len(shape), Of: g.dtype()}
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
	return Expr{g, node}
}

// owns reports whether g is sound and every expression is a node of it, and
// records an error if not.
func (g *Graph) owns(operation string, exprs ...Expr) bool {
	for _, e := range exprs {
		if err := e.graph.Err(); err != nil {
			g.Errorf("%w", err)
		} else if e.graph != g {
			g.Errorf("graph: %s: the operands belong to different graphs", operation)
		}
	}
	return g.Err() == nil
}

// children returns the operands of a node, in order.
func (g *Graph) children(node *gorgonia.Node) []*gorgonia.Node {
	var all []*gorgonia.Node
	for it := g.nodes.From(node.ID()); it != nil && it.Next(); {
		all = append(all, it.Node().(*gorgonia.Node))
	}
	return all
}

// An Expr is a node of a [Graph]. One that failed, or that was built after its
// graph had failed, has no node and no shape; it is safe to go on using it.
type Expr struct {
	graph *Graph
	node  *gorgonia.Node
}

// Graph returns the graph that x belongs to.
func (x Expr) Graph() *Graph { return x.graph }

// Node returns the Gorgonia node, or nil if x failed.
func (x Expr) Node() *gorgonia.Node { return x.node }

// Shape returns the length of each axis. A scalar has none.
func (x Expr) Shape() []int {
	if x.node == nil {
		return nil
	}
	return slices.Clone(x.node.Shape())
}

// Dim returns the length of an axis, or 0 if x has no such axis.
func (x Expr) Dim(axis int) int {
	shape := x.Shape()
	if axis < 0 {
		axis += len(shape)
	}
	if axis < 0 || axis >= len(shape) {
		return 0
	}
	return shape[axis]
}

// Size returns the number of elements.
func (x Expr) Size() int { return product(x.Shape()) }

func product(shape []int) int {
	size := 1
	for _, n := range shape {
		size *= n
	}
	return size
}

// sizeOf is product for a shape that has not been checked.
func sizeOf(shape []int) (int, error) {
	size := 1
	for _, n := range shape {
		if n < 1 {
			return 0, fmt.Errorf("shape %v has an empty axis", shape)
		}
		if n > maxElements/size {
			return 0, fmt.Errorf("shape %v has more than %d elements", shape, maxElements)
		}
		size *= n
	}
	return size, nil
}
