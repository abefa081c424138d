package graph

import (
	"fmt"
	"math"
	"slices"

	"github.com/fuzzygrad/fuzzygrad/internal/fusion"
	"github.com/fuzzygrad/fuzzygrad/internal/kernel"
)

// Gather is [Expr.Take] for indices that are known when the graph is built.
func (x Expr) Gather(axis int, indices []int) Expr {
	return x.along("Gather", axis, func(s span) Expr {
		for _, i := range indices {
			if i < 0 || i >= s.length {
				return x.graph.Errorf("graph: Gather: index %d is outside axis %d of shape %v", i, axis, x.shape())
			}
		}
		shape, indices := x.with(s, len(indices)), slices.Clone(indices)
		return x.arrange("Gather", shape, indexing{span: s, fixed: indices}.lower(shape), func(up, _ Expr) Expr {
			return up.scatter("Scatter", s, x.shape(), x.graph.Constant(asSettings(indices...), len(indices)))
		}, append([]int{s.axis}, indices...)...)
	})
}

// Take returns the slices of x at some indices along an axis, whose place the axes
// of the indices take. So table.Take(0, ids) looks up embeddings. The indices may
// change with each run; negative ones count from the end, and any other number that
// is no index fails the run. One that occurs twice gets the sum of its gradients.
func (x Expr) Take(axis int, indices Expr) Expr {
	return x.along("Take", axis, func(s span) Expr { return x.take("Take", s, x.with(s, indices.shape()...), indices) })
}

// TakeAlongAxis takes from each line of x along an axis the elements at that line's
// own indices, which have the shape of x but for that axis, or broadcast to it.
func (x Expr) TakeAlongAxis(axis int, indices Expr) Expr {
	return x.along("TakeAlongAxis", axis, func(s span) Expr {
		if indices.rank() != x.rank() {
			return x.graph.Errorf("graph: TakeAlongAxis: shape %v and indices %v differ in their number of axes", x.shape(), indices.shape())
		}
		shape := x.with(s, indices.Dim(axis))
		return x.take("TakeAlongAxis", s, shape, indices.BroadcastTo(shape...))
	})
}

// ScatterAdd returns x with updates added to its slices at some indices along an
// axis, as NumPy's add.at does. The updates broadcast to the shape of x.Take(axis, indices).
func (x Expr) ScatterAdd(axis int, indices, updates Expr) Expr {
	return x.along("ScatterAdd", axis, func(s span) Expr {
		return x.Add(updates.BroadcastTo(x.with(s, indices.shape()...)...).scatter("Scatter", s, x.shape(), indices))
	})
}

// ScatterAddAlongAxis is to [Expr.TakeAlongAxis] what [Expr.ScatterAdd] is to [Expr.Take].
func (x Expr) ScatterAddAlongAxis(axis int, indices, updates Expr) Expr {
	return x.along("ScatterAddAlongAxis", axis, func(s span) Expr {
		if indices.rank() != x.rank() {
			return x.graph.Errorf("graph: ScatterAddAlongAxis: shape %v and indices %v differ in their number of axes", x.shape(), indices.shape())
		}
		shape := x.with(s, indices.Dim(axis))
		return x.Add(updates.BroadcastTo(shape...).scatter("ScatterAlongAxis", s, x.shape(), indices.BroadcastTo(shape...)))
	})
}

// adjoint pairs each op that takes with the one that adds into zeros. Each is the other's derivative.
var adjoint = map[string]string{"Take": "Scatter", "Scatter": "Take", "TakeAlongAxis": "ScatterAlongAxis", "ScatterAlongAxis": "TakeAlongAxis"}

func (x Expr) take(name string, s span, shape []int, indices Expr) Expr {
	return apply(primitive{
		name: name, kind: arrangement, shape: shape, settings: asSettings(s.axis),
		lower:       indexing{span: s, byElement: name != "Take"}.lower(shape),
		derivatives: []derivative{func(up, _ Expr) Expr { return up.scatter(adjoint[name], s, x.shape(), indices) }},
	}, x, indices)
}

// scatter takes the span and the shape of its result.
func (x Expr) scatter(name string, s span, shape []int, indices Expr) Expr {
	return apply(primitive{
		name: name, kind: arrangement, shape: shape, settings: asSettings(s.axis),
		lower:       indexing{span: s, byElement: name != "Scatter", scatters: true}.lower(shape),
		derivatives: []derivative{func(up, _ Expr) Expr { return up.take(adjoint[name], s, x.shape(), indices) }},
	}, x, indices)
}

// An indexing moves elements between an array with its span, and one that has indices in place of that axis.
type indexing struct {
	span
	fixed     []int // the indices, unless they are the second operand
	byElement bool  // there is an index for each element, not for each slice
	scatters  bool
}

func (x indexing) lower(shape []int) lowerer {
	return func(b *builder, in []fusion.Tensor) fusion.Tensor {
		return inGo(shape, indexFunc[float64](x), indexFunc[float32](x))(b, in)
	}
}

func indexFunc[T Float](x indexing) fusion.Func[T] {
	indices := x.fixed
	return func(out []T, in [][]T) error {
		if x.fixed == nil {
			indices = indices[:0]
			for _, v := range in[1] {
				if f := float64(v); f != math.Trunc(f) || f < -float64(x.length) || f >= float64(x.length) {
					return fmt.Errorf("%v is not an index into an axis of length %d", v, x.length)
				}
				if v < 0 {
					v += T(x.length)
				}
				indices = append(indices, int(v))
			}
		}
		whole, picked := in[0], out
		if x.scatters {
			whole, picked = out, in[0]
			clear(out)
		}
		width := len(picked) / x.outer
		for o := range x.outer {
			whole, picked := whole[o*x.length*x.inner:], picked[o*width:][:width]
			if x.byElement {
				moveElements(x, whole, picked, indices[o*width:])
			} else {
				moveSlices(x, whole, picked, indices)
			}
		}
		return nil
	}
}

func moveElements[T Float](x indexing, whole, picked []T, indices []int) {
	for j := range picked {
		if at := indices[j]*x.inner + j%x.inner; x.scatters {
			whole[at] += picked[j]
		} else {
			picked[j] = whole[at]
		}
	}
}

func moveSlices[T Float](x indexing, whole, picked []T, indices []int) {
	for j, i := range indices {
		switch {
		case x.inner == 1 && x.scatters:
			whole[i] += picked[j]
		case x.inner == 1:
			picked[j] = whole[i]
		case x.scatters:
			kernel.AddScaled(whole[i*x.inner:][:x.inner], picked[j*x.inner:], 1)
		default:
			copy(picked[j*x.inner:][:x.inner], whole[i*x.inner:])
		}
	}
}
