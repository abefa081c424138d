package graph

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/chewxy/hm"
	"gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/fuzzygrad/fuzzygrad/internal/simd"
)

// Precision is the floating-point type that a graph computes in.
type Precision string

// The precisions.
const (
	Float64 Precision = "float64"
	Float32 Precision = "float32"
)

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
	wrapped map[*gorgonia.Node]*node // the leaves and the stock nodes

	differentiating *node      // whose gradient is being built
	rng             *rand.Rand // nil unless it is for training
	annotations     []any
}

// New returns an empty graph.
func New(p Precision) *Graph { return On(gorgonia.NewGraph(), p) }

// On returns a Graph that adds its nodes to an existing Gorgonia graph.
func On(nodes *gorgonia.ExprGraph, p Precision) *Graph {
	g := &Graph{nodes: nodes, precision: p, bound: map[*Param]Expr{}, wrapped: map[*gorgonia.Node]*node{}}
	switch {
	case nodes == nil:
		g.Errorf("graph: the Gorgonia graph is nil")
	case p != Float64 && p != Float32:
		g.Errorf("graph: precision %q is neither %s nor %s", p, Float64, Float32)
	case simd.CheckEnvironment() != nil:
		g.err = fmt.Errorf("graph: %w", simd.CheckEnvironment())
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
// expression. Components use it to refuse their arguments. The error gains the
// file and line of the nearest call from outside this module.
func (g *Graph) Errorf(format string, args ...any) Expr {
	if g != nil && g.err == nil {
		err := fmt.Errorf(format, args...)
		if g.err = err; !strings.Contains(err.Error(), " (at ") {
			g.err = fmt.Errorf("%w%s", err, g.origin().suffix())
		}
	}
	return Expr{graph: g}
}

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

// An Expr is a node of a [Graph]. One that failed, or that was built after its
// graph had failed, has no node and no shape; it is safe to go on using it.
type Expr struct {
	graph *Graph
	node  *node
}

// Graph returns the graph that x belongs to.
func (x Expr) Graph() *Graph { return x.graph }

// Node returns the Gorgonia node, or nil if x failed.
func (x Expr) Node() *gorgonia.Node {
	if x.node == nil {
		return nil
	}
	return x.node.gorgonia
}

// Shape returns the length of each axis. A scalar has none.
func (x Expr) Shape() []int { return slices.Clone(x.shape()) }

// shape is Shape with no copy.
func (x Expr) shape() []int {
	if x.node == nil {
		return nil
	}
	return x.node.shape
}

func (x Expr) rank() int { return len(x.shape()) }

// Dim returns the length of an axis, or 0 if x has no such axis.
func (x Expr) Dim(axis int) int {
	shape := x.shape()
	if axis < 0 {
		axis += len(shape)
	}
	if axis < 0 || axis >= len(shape) {
		return 0
	}
	return shape[axis]
}

// Size returns the number of elements.
func (x Expr) Size() int { return product(x.shape()) }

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
