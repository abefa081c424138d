package graph

import (
	"fmt"

	"gorgonia.org/gorgonia"

	"github.com/fuzzygrad/fuzzygrad/internal/kernel"
	"github.com/fuzzygrad/fuzzygrad/internal/value"
)

// A leaf is a node that has a value and no operands.
type leaf struct {
	data    []float64 // nil if it is not our own
	singles []float32 // in a float32 graph, what data is rounded to
	frozen  bool
	uniform bool // a constant whose elements all equal the first
}

// Input returns a leaf of the given shape. It keeps data: a [Runner] sees what
// the slice holds at each run. (So does the tape machine in float64; in float32
// it sees the values that were there when the leaf was made.)
func (g *Graph) Input(data []float64, shape ...int) Expr {
	return g.newLeaf("input", &leaf{data: data}, shape)
}

// Constant is like [Graph.Input] for data that will not change.
func (g *Graph) Constant(data []float64, shape ...int) Expr {
	return g.newLeaf("constant", &leaf{data: data, frozen: true}, shape)
}

// Freeze promises that some leaves will not change any more. A [Runner] that is
// compiled afterwards computes what depends only on such leaves just once.
func (g *Graph) Freeze(leaves ...Expr) {
	for _, x := range leaves {
		if g.owns("Freeze", x) && x.node.leaf != nil {
			x.node.leaf.frozen = true
		}
	}
}

// Scalar returns a constant of shape ().
func (g *Graph) Scalar(v float64) Expr {
	return g.newLeaf("constant", &leaf{data: []float64{v}, frozen: true, uniform: true}, nil)
}

// Zeros returns a constant of the given shape.
func (g *Graph) Zeros(shape ...int) Expr {
	size, _ := sizeOf(shape)
	return g.newLeaf("constant", &leaf{data: make([]float64, size), frozen: true, uniform: true}, shape)
}

// positions returns 0, 1, 2 and so on along an axis of x, in a shape that broadcasts with it.
func (x Expr) positions(axis int) Expr {
	data, shape := make([]float64, x.Dim(axis)), []int{x.Dim(axis)}
	for i := range data {
		data[i] = float64(i)
	}
	for range x.rank() - 1 - axis {
		shape = append(shape, 1)
	}
	return x.graph.Constant(data, shape...)
}

func (g *Graph) newLeaf(name string, l *leaf, shape []int) Expr {
	if g.Err() != nil {
		return Expr{graph: g}
	}
	size, err := sizeOf(shape)
	if err != nil {
		return g.Errorf("graph: %s: %w", name, err)
	}
	if size != len(l.data) {
		return g.Errorf("graph: %s: shape %v needs %d values, not %d", name, shape, size, len(l.data))
	}
	v := value.Of(l.data, shape)
	if g.precision == Float32 {
		l.singles = make([]float32, size)
		kernel.Convert(l.singles, l.data)
		v = value.Of(l.singles, shape)
	}
	// Gorgonia merges leaves of one shape unless their names differ.
	x := g.add(&node{primitive: primitive{name: name, shape: append([]int(nil), shape...)}, graph: g, leaf: l},
		gorgonia.WithName(fmt.Sprintf("%s#%d", name, len(g.nodes.AllNodes()))), gorgonia.WithValue(v))
	g.wrapped[x.node.gorgonia] = x.node
	return x
}
