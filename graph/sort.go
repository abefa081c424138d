package graph

import (
	"cmp"
	"slices"

	"github.com/fuzzygrad/fuzzygrad/internal/fusion"
	"github.com/fuzzygrad/fuzzygrad/internal/kernel"
)

// ArgSort returns the indices that put each line along an axis in rising order.
// Ties keep their order, and NaN comes last. Its gradient is zero.
func (x Expr) ArgSort(axis int) Expr {
	return x.along("ArgSort", axis, func(s span) Expr {
		return x.arrange("ArgSort", x.shape(), func(b *builder, in []fusion.Tensor) fusion.Tensor {
			return inGo(x.shape(), argSort[float64](s), argSort[float32](s))(b, in)
		}, nil, s.axis)
	})
}

// Sort puts each line along an axis in rising order.
func (x Expr) Sort(axis int) Expr {
	return x.along("Sort", axis, func(span) Expr { return x.TakeAlongAxis(axis, x.ArgSort(axis)) })
}

// TopK returns the k greatest values of each line along an axis, in falling order, and their indices.
func (x Expr) TopK(axis, k int) (values, indices Expr) {
	indices = x.along("TopK", axis, func(s span) Expr {
		if k < 1 || k > s.length {
			return x.graph.Errorf("graph: TopK: axis %d of shape %v has no top %d", axis, x.shape(), k)
		}
		return x.Neg().ArgSort(axis).Slice(axis, 0, k)
	})
	return x.TakeAlongAxis(axis, indices), indices
}

func argSort[T Float](s span) fusion.Func[T] {
	var scratch []int
	return func(out []T, in [][]T) error {
		order := kernel.Scratch(&scratch, s.length)
		for line := range s.outer * s.inner {
			start := line/s.inner*s.length*s.inner + line%s.inner
			for i := range order {
				order[i] = i
			}
			// Compare puts NaN first, so it is asked about the negatives, the other way round.
			slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(-in[0][start+j*s.inner], -in[0][start+i*s.inner]) })
			for i, from := range order {
				out[start+i*s.inner] = T(from)
			}
		}
		return nil
	}
}
