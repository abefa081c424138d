package fusion_test

import (
	"math"
	"slices"

	"github.com/fuzzygrad/fuzzygrad/internal/loop"
	"github.com/fuzzygrad/fuzzygrad/internal/loop/testdata/looptest"
)

// place returns where an index falls in a row-major array that is broadcast.
func place(shape, index []int) (at int) {
	for axis, size := range shape {
		at = at*size + index[len(index)-len(shape)+axis]%size
	}
	return at
}

// mirror returns the place of an element when the last axis is reversed.
func mirror(shape []int, at int) int {
	last := looptest.Size(shape[max(0, len(shape)-1):])
	return at - at%last + last - 1 - at%last
}

// interpret bounds each element of each node, by nested loops.
func interpret[T loop.Float](e expression, inputs map[int][]T, run int) [][]looptest.Interval {
	precision := looptest.PrecisionOf[T]()
	values, hasProduct := make([][]looptest.Interval, len(e.nodes)), make([]bool, len(e.nodes))
	for i, n := range e.nodes {
		hasProduct[i] = slices.Contains([]loop.Op{loop.Mul, loop.ChainMul, loop.Div, loop.ChainDiv, loop.Pow}, n.op) ||
			slices.ContainsFunc(n.args, func(arg int) bool { return hasProduct[arg] })
		read := func(arg int, index []int) looptest.Interval {
			return values[n.args[arg]][place(e.nodes[n.args[arg]].shape, index)]
		}
		var terms []looptest.Interval
		element := func(at int, index []int) looptest.Interval {
			switch n.kind {
			case input:
				return looptest.Exactly(inputs[i][at])
			case number:
				return looptest.Exactly(n.number)
			case mapped:
				terms = terms[:0]
				for arg := range n.args {
					terms = append(terms, read(arg, index))
				}
				return inRange(precision.Apply(n.op, terms...))
			case reduced:
				from, lengths := slices.Clone(index), make([]int, len(n.axes))
				for j, axis := range n.axes {
					lengths[j] = e.nodes[n.args[0]].shape[axis]
				}
				terms = terms[:0]
				looptest.Points(lengths, func(inner []int) {
					for j, axis := range n.axes {
						from[axis] = inner[j]
					}
					terms = append(terms, read(0, from))
				})
				total := precision.Fold(n.op, terms)
				if n.op == loop.Add && hasProduct[i] && !total.Finite() { // ∞ (a + b) is not ∞ a + ∞ b
					return looptest.Any()
				}
				return total
			case permuted:
				from := make([]int, len(index))
				for j, axis := range n.axes {
					from[axis] = index[j]
				}
				return read(0, from)
			case reshaped:
				return values[n.args[0]][at]
			case sliced:
				from := slices.Clone(index)
				from[n.axes[0]] += n.start
				return read(0, from)
			case called:
				other := looptest.Exactly(T(run))
				if !n.volatile {
					other = values[n.args[1]][at]
				}
				return precision.Apply(loop.Sub, values[n.args[0]][mirror(n.shape, at)], other)
			}
			return read(0, index)
		}
		looptest.Points(n.shape, func(index []int) { values[i] = append(values[i], element(len(values[i]), index)) })
	}
	return values
}

// inRange gives up on numbers so large or so small that factors in another order could overflow or underflow.
func inRange(a looptest.Interval) looptest.Interval {
	const limit = 1e12
	least, most := min(math.Abs(a.Low), math.Abs(a.High)), max(math.Abs(a.Low), math.Abs(a.High))
	if least > limit && !math.IsInf(least, 0) || most > 0 && most < 1/limit/limit {
		return looptest.Any()
	}
	return a
}
