// Package fusion compiles a computation on arrays into a few nests of loops. It
// joins element-wise ops with the broadcasts before them and the reductions after
// them, decides what to store and what to compute again, and lays out what it stores.
package fusion

import (
	"slices"

	"github.com/fuzzygrad/fuzzygrad/internal/loop"
)

type kind uint8

const (
	input kind = iota
	constant
	elementwise
	reduction
	view // of stored values: a reshape or a slice
	call
)

// A value is an array with only the axes that it varies along.
type value struct {
	id     int
	kind   kind
	sizes  []int
	frozen bool // the same in every run
	bounds bounds

	op      loop.Op   // of an element-wise value; of a reduction with two operands, their product
	args    []operand // of those two kinds
	fold    loop.Op
	reduced []int // the sizes of a reduction's further axes
	number  float64

	sources   []Tensor // of a view or a call
	sliceAxis int      // -1 for a reshape
	start     int
	function  any

	plan
}

// An operand is a value, with the place of each of its axes among those of its user.
type operand struct {
	*value
	axes []int
}

func (v *value) size() int { return product(v.sizes) }

// domain returns the sizes of all the axes that a value's operands may have.
func (v *value) domain() []int { return slices.Concat(v.sizes, v.reduced) }

// A Tensor is a value seen in some shape. Broadcasting it, or changing the order of its axes, costs nothing.
type Tensor struct {
	value *value
	shape []int
	axes  []int // the place in shape of each of the value's
}

// dense returns the tensor of a value that varies along all of a shape, and sets the value's sizes.
func dense(v *value, shape []int) Tensor {
	t := Tensor{value: v, shape: shape, axes: longAxes(shape)}
	v.sizes = pick(shape, t.axes)
	return t
}

// longAxes returns the axes of a length above 1.
func longAxes(shape []int) (axes []int) {
	for axis, size := range shape {
		if size > 1 {
			axes = append(axes, axis)
		}
	}
	return axes
}

// Broadcast stretches t to a shape, as NumPy does.
func (t Tensor) Broadcast(shape []int) Tensor {
	axes := t.axes
	if added := len(shape) - len(t.shape); added > 0 {
		axes = slices.Clone(axes)
		for i := range axes {
			axes[i] += added
		}
	}
	return Tensor{t.value, shape, axes}
}

// Permute returns the tensor whose axis i is axis order[i] of t.
func (t Tensor) Permute(order []int) Tensor {
	return Tensor{t.value, pick(t.shape, order), placesIn(order, t.axes)}
}

// operand returns one of those of t's element-wise value, in the shape of t.
func (t Tensor) operand(i int) Tensor {
	arg := t.value.args[i]
	return Tensor{arg.value, t.shape, pick(t.axes, arg.axes)}
}

func (t Tensor) variesAlong(axes []int) bool {
	return slices.ContainsFunc(t.axes, func(axis int) bool { return slices.Contains(axes, axis) })
}

// is reports whether t is this number everywhere.
func (t Tensor) is(number float64) bool { return t.value.kind == constant && t.value.number == number }

// applies reports whether t is the result of an element-wise op.
func (t Tensor) applies(op loop.Op) bool { return t.value.kind == elementwise && t.value.op == op }

// same reports whether two tensors of one shape are known to be equal.
func (t Tensor) same(other Tensor) bool {
	return t.value == other.value && slices.Equal(t.axes, other.axes)
}

// axesOf returns, in order, the axes that any of the tensors varies along.
func axesOf(tensors []Tensor) (axes []int) {
	for _, t := range tensors {
		axes = append(axes, t.axes...)
	}
	slices.Sort(axes)
	return slices.Compact(axes)
}

// pick returns values[place] for each place.
func pick(values, places []int) []int {
	picked := make([]int, len(places))
	for i, place := range places {
		picked[i] = values[place]
	}
	return picked
}

// placesIn returns where each of the wanted stands among values.
func placesIn(values, wanted []int) []int {
	places := make([]int, len(wanted))
	for i, w := range wanted {
		places[i] = slices.Index(values, w)
	}
	return places
}

func product(sizes []int) int {
	n := 1
	for _, size := range sizes {
		n *= size
	}
	return n
}
