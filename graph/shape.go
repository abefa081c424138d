package graph

import (
	"slices"

	"github.com/fuzzygrad/fuzzygrad/internal/fusion"
	"github.com/fuzzygrad/fuzzygrad/internal/index"
)

// arrange adds a primitive that moves the elements of one operand.
func (x Expr) arrange(name string, shape []int, lower lowerer, d derivative, settings ...int) Expr {
	return apply(primitive{name: name, kind: arrangement, shape: shape, settings: asSettings(settings...), lower: lower, derivatives: []derivative{d}}, x)
}

// Reshape returns the elements of x, in the same order, in another shape. One
// length may be -1, which stands for whatever fits.
func (x Expr) Reshape(shape ...int) Expr {
	full := slices.Clone(shape)
	if free := slices.Index(shape, -1); free >= 0 {
		full[free] = 1
		if size, err := sizeOf(full); err == nil {
			full[free] = x.Size() / size
		}
	}
	if size, _ := sizeOf(full); size != x.Size() {
		return x.graph.Errorf("graph: Reshape: shape %v cannot become %v", x.shape(), shape)
	}
	return x.arrange("Reshape", full, func(b *builder, in []fusion.Tensor) fusion.Tensor { return b.Reshape(in[0], full) },
		func(up, _ Expr) Expr { return up.Reshape(x.shape()...) })
}

// reshaped is Reshape that adds no node if there is nothing to do.
func (x Expr) reshaped(shape []int) Expr {
	if slices.Equal(x.shape(), shape) {
		return x
	}
	return x.Reshape(shape...)
}

// Unsqueeze inserts an axis of length 1, which becomes that axis of the result.
func (x Expr) Unsqueeze(axis int) Expr {
	if axis < -x.rank()-1 || axis > x.rank() {
		return x.graph.Errorf("graph: Unsqueeze: shape %v has no place for axis %d", x.shape(), axis)
	}
	return x.Reshape(slices.Insert(x.Shape(), (axis+x.rank()+1)%(x.rank()+1), 1)...)
}

// Squeeze removes an axis of length 1.
func (x Expr) Squeeze(axis int) Expr {
	return x.along("Squeeze", axis, func(s span) Expr {
		if s.length != 1 {
			return x.graph.Errorf("graph: Squeeze: axis %d of shape %v is not of length 1", axis, x.shape())
		}
		return x.Reshape(x.without(s)...)
	})
}

// BroadcastTo stretches x to a shape.
func (x Expr) BroadcastTo(shape ...int) Expr {
	full, ok := broadcastShapes(x.shape(), shape)
	switch {
	case !ok || !slices.Equal(full, shape):
		return x.graph.Errorf("graph: BroadcastTo: shape %v cannot be stretched to %v", x.shape(), shape)
	case slices.Equal(full, x.shape()):
		return x
	}
	return x.arrange("BroadcastTo", full, func(_ *builder, in []fusion.Tensor) fusion.Tensor { return in[0].Broadcast(full) },
		func(up, _ Expr) Expr { return up.sumTo(x.shape()) })
}

// Permute returns the array whose axis i is axis order[i] of x, as NumPy's transpose does.
func (x Expr) Permute(order ...int) Expr {
	axes, inverse := make([]int, len(order)), make([]int, x.rank())
	for i, axis := range order {
		if axes[i] = axis; axis < 0 {
			axes[i] += x.rank()
		}
	}
	if !slices.Equal(slices.Sorted(slices.Values(axes)), index.Below(x.rank())) {
		return x.graph.Errorf("graph: Permute: %v is not an order of the axes of shape %v", order, x.shape())
	}
	for i, axis := range axes {
		inverse[axis] = i
	}
	return x.arrange("Permute", index.Pick(x.shape(), axes), func(_ *builder, in []fusion.Tensor) fusion.Tensor { return in[0].Permute(axes) },
		func(up, _ Expr) Expr { return up.Permute(inverse...) }, axes...)
}

// Transpose swaps the last two axes.
func (x Expr) Transpose() Expr {
	return x.along("Transpose", -2, func(s span) Expr { return x.Permute(append(index.Below(s.axis), s.axis+1, s.axis)...) })
}

// Slice returns the part of an axis from start up to end. A negative one counts
// from the axis's end. For a step other than 1, use [Expr.Gather].
func (x Expr) Slice(axis, start, end int) Expr {
	return x.along("Slice", axis, func(s span) Expr {
		from, to := start, end
		if from < 0 {
			from += s.length
		}
		if to < 0 {
			to += s.length
		}
		if from < 0 || from >= to || to > s.length {
			return x.graph.Errorf("graph: Slice: %d up to %d is no part of axis %d of shape %v", start, end, axis, x.shape())
		}
		return x.arrange("Slice", x.with(s, to-from),
			func(b *builder, in []fusion.Tensor) fusion.Tensor { return b.Slice(in[0], s.axis, from, to-from) },
			func(up, _ Expr) Expr { return up.Pad(axis, from, s.length-to, 0) }, s.axis, from, to)
	})
}

// Pad lengthens an axis by elements of one value, before and after those of x.
func (x Expr) Pad(axis, before, after int, value float64) Expr {
	return x.along("Pad", axis, func(s span) Expr {
		if before < 0 || after < 0 {
			return x.graph.Errorf("graph: Pad: cannot add %d and %d elements", before, after)
		}
		parts := []Expr{x}
		if before > 0 {
			parts = slices.Insert(parts, 0, x.graph.Scalar(value).BroadcastTo(x.with(s, before)...))
		}
		if after > 0 {
			parts = append(parts, x.graph.Scalar(value).BroadcastTo(x.with(s, after)...))
		}
		return parts[0].Concat(axis, parts[1:]...)
	})
}

// Concat joins x and others along an axis. Their other axes must agree.
func (x Expr) Concat(axis int, others ...Expr) Expr {
	return x.along("Concat", axis, func(s span) Expr {
		if len(others) == 0 {
			return x
		}
		parts, length := append([]Expr{x}, others...), 0
		p := primitive{name: "Concat", kind: arrangement, settings: asSettings(s.axis)}
		for _, y := range parts {
			if y.rank() != x.rank() || !slices.Equal(y.without(s), x.without(s)) {
				return x.graph.Errorf("graph: Concat: shapes %v and %v differ outside axis %d", x.shape(), y.shape(), axis)
			}
			start := length
			length += y.Dim(axis)
			p.derivatives = append(p.derivatives, func(up, _ Expr) Expr { return up.Slice(axis, start, start+y.Dim(axis)) })
		}
		p.shape = x.with(s, length)
		p.lower = inGo(p.shape, concat[float64](s.outer), concat[float32](s.outer))
		return apply(p, parts...)
	})
}

// Stack joins x and others, all of one shape, along a new axis.
func (x Expr) Stack(axis int, others ...Expr) Expr {
	if axis < -x.rank()-1 || axis > x.rank() {
		return x.graph.Errorf("graph: Stack: shape %v has no place for axis %d", x.shape(), axis)
	}
	parts := make([]Expr, len(others))
	for i, y := range others {
		if !slices.Equal(y.shape(), x.shape()) {
			return x.graph.Errorf("graph: Stack: shapes %v and %v differ", x.shape(), y.shape())
		}
		parts[i] = y.Unsqueeze(axis)
	}
	return x.Unsqueeze(axis).Concat(axis, parts...)
}

func concat[T Float](outer int) fusion.Func[T] {
	return func(out []T, in [][]T) error {
		width, at := len(out)/outer, 0
		for _, part := range in {
			n := len(part) / outer
			for o := range outer {
				copy(out[o*width+at:], part[o*n:][:n])
			}
			at += n
		}
		return nil
	}
}
