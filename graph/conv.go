package graph

import "slices"

// Conv1D slides filters [F,C,K] over x [N,C,L], which it pads with zeros at both
// ends, and returns [N,F,(L + 2 padding - K)/stride + 1]. As in PyTorch, the filters are not flipped.
func (x Expr) Conv1D(filters Expr, stride, padding int) Expr {
	return x.convolve("Conv1D", 1, filters, stride, padding)
}

// Conv2D is [Expr.Conv1D] for x [N,C,H,W] and filters [F,C,KH,KW].
func (x Expr) Conv2D(filters Expr, stride, padding int) Expr {
	return x.convolve("Conv2D", 2, filters, stride, padding)
}

func (x Expr) convolve(name string, axes int, filters Expr, stride, padding int) Expr {
	if x.rank() != 2+axes || filters.rank() != 2+axes || filters.Dim(1) != x.Dim(1) {
		return x.graph.Errorf("graph: %s: shapes %v and %v are not [N C ...] and [F C ...] with %d axes each", name, x.shape(), filters.shape(), 2+axes)
	}
	if padding < 0 {
		return x.graph.Errorf("graph: %s: the padding must be 0 or more, not %d", name, padding)
	}
	// From [N, C, O1, K1, O2, K2] to [N, O1, O2, C, K1, K2], and from [N, O1, O2, F] to [N, F, O1, O2].
	places, taps, back := []int{0}, []int{1}, []int{0, axes + 1}
	for i := range axes {
		axis := 2 + 2*i
		x = x.Pad(axis, padding, padding, 0).windows(name, axis, filters.Dim(2+i), stride)
		places, taps, back = append(places, axis), append(taps, axis+1), append(back, 1+i)
	}
	if x = x.Permute(slices.Concat(places, taps)...); x.node == nil {
		return x
	}
	return x.Reshape(append(x.Shape()[:1+axes], -1)...).MatMul(filters.Reshape(filters.Dim(0), -1).Transpose()).Permute(back...)
}

// windows replaces an axis by two: the places of a sliding window, and its elements.
func (x Expr) windows(name string, axis, size, stride int) Expr {
	return x.along(name, axis, func(s span) Expr {
		if size < 1 || size > s.length || stride < 1 {
			return x.graph.Errorf("graph: %s: a window of %d with a stride of %d does not suit a length of %d", name, size, stride, s.length)
		}
		count := (s.length-size)/stride + 1
		if stride == size {
			return x.Slice(axis, 0, count*size).Reshape(x.with(s, count, size)...)
		}
		indices := make([]int, count*size)
		for i := range indices {
			indices[i] = i/size*stride + i%size
		}
		return x.Gather(axis, indices).Reshape(x.with(s, count, size)...)
	})
}

// MaxPool1D returns the greatest value in each whole window along the last axis.
func (x Expr) MaxPool1D(size, stride int) Expr {
	return x.windows("MaxPool1D", -1, size, stride).Max(-1)
}

// AvgPool1D returns the mean of each whole window along the last axis.
func (x Expr) AvgPool1D(size, stride int) Expr {
	return x.windows("AvgPool1D", -1, size, stride).Mean(-1)
}

// MaxPool2D is [Expr.MaxPool1D] for square windows on the last two axes.
func (x Expr) MaxPool2D(size, stride int) Expr {
	return x.windows("MaxPool2D", -1, size, stride).Max(-1).windows("MaxPool2D", -2, size, stride).Max(-2)
}

// AvgPool2D is [Expr.AvgPool1D] for square windows on the last two axes.
func (x Expr) AvgPool2D(size, stride int) Expr {
	return x.windows("AvgPool2D", -1, size, stride).Mean(-1).windows("AvgPool2D", -2, size, stride).Mean(-2)
}
