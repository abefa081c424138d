package fusion

import (
	"slices"

	"github.com/fuzzygrad/fuzzygrad/internal/kernel"
	"github.com/fuzzygrad/fuzzygrad/internal/loop"
)

// A copyAxis has a stride in the source and one in the destination.
type copyAxis struct{ size, from, to int }

// copyAxes returns the loops of a copy, from the outermost. The last is contiguous
// in the destination, and if another is so in the source, it comes just before.
func copyAxes(sizes, from, to []int) (axes []copyAxis) {
	long := longAxes(sizes)
	slices.SortFunc(long, func(a, b int) int { return to[b] - to[a] })
	for _, i := range long {
		axis := copyAxis{sizes[i], from[i], to[i]}
		if last := len(axes) - 1; last >= 0 && axes[last].from == axis.from*axis.size && axes[last].to == axis.to*axis.size {
			axis.size, axes = axis.size*axes[last].size, axes[:last]
		}
		axes = append(axes, axis)
	}
	if axes == nil {
		return []copyAxis{{1, 1, 1}}
	}
	last := len(axes) - 1
	if i := slices.IndexFunc(axes[:last], func(a copyAxis) bool { return a.from == 1 }); i >= 0 {
		axes[i], axes[last-1] = axes[last-1], axes[i]
	}
	return axes
}

func copyStrided[T loop.Float](dst, src []T, axes []copyAxis) {
	switch a := axes[0]; {
	case len(axes) == 1 && a.from == 1:
		copy(dst[:a.size], src)
	case len(axes) == 1:
		for i := range dst[:a.size] {
			dst[i] = src[i*a.from]
		}
	case len(axes) == 2 && a.from == 1 && axes[1].from > 1:
		kernel.Transpose(dst, src, axes[1].size, a.size, a.to, axes[1].from)
	default:
		for i := range a.size {
			copyStrided(dst[i*a.to:], src[i*a.from:], axes[1:])
		}
	}
}
