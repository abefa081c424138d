package graph

import "slices"

// A span views an array as [outer, length, inner] around one axis.
type span struct {
	axis                 int
	outer, length, inner int
}

// along returns what build makes of an axis of x, or records an error if there is none.
func (x Expr) along(operation string, axis int, build func(span) Expr) Expr {
	shape := x.shape()
	if x.Dim(axis) == 0 {
		return x.graph.Errorf("graph: %s: shape %v has no axis %d", operation, shape, axis)
	}
	axis = (axis + len(shape)) % len(shape)
	return build(span{axis, product(shape[:axis]), shape[axis], product(shape[axis+1:])})
}

// without returns the shape of x less the span's axis.
func (x Expr) without(s span) []int { return x.with(s) }

// with returns the shape of x with some axes in place of the span's.
func (x Expr) with(s span, lengths ...int) []int {
	return slices.Replace(x.Shape(), s.axis, s.axis+1, lengths...)
}

func asSettings(numbers ...int) []float64 {
	settings := make([]float64, len(numbers))
	for i, n := range numbers {
		settings[i] = float64(n)
	}
	return settings
}
