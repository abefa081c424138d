package looptest

import (
	"math"
	"slices"

	"github.com/fuzzygrad/fuzzygrad/internal/loop"
)

// Points calls visit with each index of a shape, in row-major order. It reuses the slice.
func Points(shape []int, visit func(index []int)) {
	for index, axis := make([]int, len(shape)), 0; axis >= 0; {
		visit(index)
		for axis = len(shape) - 1; axis >= 0; axis-- {
			if index[axis] = (index[axis] + 1) % shape[axis]; index[axis] > 0 {
				break
			}
		}
	}
}

// Size returns the number of elements of a shape.
func Size(shape []int) int {
	n := 1
	for _, size := range shape {
		n *= size
	}
	return n
}

// Difference returns the first place at which two arrays have other bits, or -1. All NaNs are alike.
func Difference[T loop.Float](a, b []T) int {
	for i := range min(len(a), len(b)) {
		if x, y := float64(a[i]), float64(b[i]); math.Float64bits(x) != math.Float64bits(y) && (!math.IsNaN(x) || !math.IsNaN(y)) {
			return i
		}
	}
	if len(a) != len(b) {
		return min(len(a), len(b))
	}
	return -1
}

// A Guarded array has more than a vector of other elements on each side.
type Guarded[T loop.Float] struct{ All, Data []T }

// NewGuarded fills an array and its surroundings with one value. The shift changes its alignment.
func NewGuarded[T loop.Float](length, shift int, fill T) Guarded[T] {
	const margin = 32
	all := slices.Repeat([]T{fill}, shift+length+2*margin)
	return Guarded[T]{all, all[margin+shift:][:length:length]}
}
