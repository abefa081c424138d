package graph

import (
	"slices"

	"github.com/fuzzygrad/fuzzygrad/internal/fusion"
	"github.com/fuzzygrad/fuzzygrad/internal/index"
	"github.com/fuzzygrad/fuzzygrad/internal/loop"
)

// reduce folds some axes of x, into a shape that has the elements of the others.
func (x Expr) reduce(name string, fold loop.Op, axes, shape []int, d derivative, settings ...float64) Expr {
	return apply(primitive{
		name: name, kind: reduction, shape: shape, settings: settings, derivatives: []derivative{d},
		lower: func(b *builder, in []fusion.Tensor) fusion.Tensor {
			return b.Reshape(b.Reduce(fold, in[0], axes), shape)
		},
	}, x)
}

// Sum returns the sums along an axis, which the result no longer has.
func (x Expr) Sum(axis int) Expr {
	return x.along("Sum", axis, func(s span) Expr {
		return x.reduce("Sum", loop.Add, []int{s.axis}, x.without(s),
			func(up, _ Expr) Expr { return up.Unsqueeze(s.axis).BroadcastTo(x.shape()...) }, float64(s.axis))
	})
}

// Mean returns the means along an axis, which the result no longer has.
func (x Expr) Mean(axis int) Expr { return x.Sum(axis).Scale(1 / float64(x.Dim(axis))) }

// SumAll returns the sum of all elements, a scalar.
func (x Expr) SumAll() Expr {
	return x.reduce("SumAll", loop.Add, index.Below(x.rank()), nil, func(up, _ Expr) Expr { return up.BroadcastTo(x.shape()...) })
}

// MeanAll returns the mean of all elements, a scalar.
func (x Expr) MeanAll() Expr { return x.SumAll().Scale(1 / float64(x.Size())) }

// sumTo undoes broadcasting: it sums x along the axes that a shape was stretched along.
func (x Expr) sumTo(shape []int) Expr {
	var axes []int
	var settings []float64
	for axis, n := range x.shape() {
		if at := axis - x.rank() + len(shape); n > 1 && (at < 0 || shape[at] == 1) {
			axes, settings = append(axes, axis), append(settings, float64(axis))
		}
	}
	if axes == nil {
		return x.reshaped(shape)
	}
	return x.reduce("SumTo", loop.Add, axes, shape, func(up, _ Expr) Expr { return up.BroadcastTo(x.shape()...) }, settings...)
}

// Min returns the least values along an axis, which the result no longer has.
// In a tie, the first gets the gradient.
func (x Expr) Min(axis int) Expr { return x.extreme("Min", loop.Min, axis) }

// Max returns the greatest values along an axis, which the result no longer has.
// In a tie, the first gets the gradient.
func (x Expr) Max(axis int) Expr { return x.extreme("Max", loop.Max, axis) }

func (x Expr) extreme(name string, fold loop.Op, axis int) Expr {
	return x.along(name, axis, func(s span) Expr {
		return x.reduce(name, fold, []int{s.axis}, x.without(s), func(up, y Expr) Expr {
			return up.Unsqueeze(s.axis).Where(x.positions(s.axis).Equal(x.firstPlace(y, s).Unsqueeze(s.axis)), 0)
		}, float64(s.axis))
	})
}

// ArgMin returns the index of the first least value along an axis, which the
// result no longer has, or of the first NaN. Its gradient is zero.
func (x Expr) ArgMin(axis int) Expr {
	return x.along("ArgMin", axis, func(s span) Expr { return x.firstPlace(x.Min(axis), s) })
}

// ArgMax is like [Expr.ArgMin] for the greatest value.
func (x Expr) ArgMax(axis int) Expr {
	return x.along("ArgMax", axis, func(s span) Expr { return x.firstPlace(x.Max(axis), s) })
}

// firstPlace returns the first index along an axis at which x is the wanted value or NaN.
func (x Expr) firstPlace(wanted Expr, s span) Expr {
	places := x.positions(s.axis)
	isNumber := x.Equal(x) //nolint:gocritic // NaN alone is unequal to itself
	return isNumber.Select(places.Where(x.Equal(wanted.Unsqueeze(s.axis)), float64(s.length)), places).Min(s.axis)
}

// Prod returns the products along an axis, which the result no longer has.
func (x Expr) Prod(axis int) Expr {
	// Halving needs no quotient, so that the derivatives hold where a factor is 0.
	return x.along("Prod", axis, func(s span) Expr {
		var odd []Expr
		for n := s.length; n > 1; n /= 2 {
			if n%2 == 1 {
				odd = append(odd, x.Slice(axis, n-1, n))
			}
			x = x.Slice(axis, 0, n/2).Mul(x.Slice(axis, n/2, n/2*2))
		}
		for _, factor := range odd {
			x = x.Mul(factor)
		}
		return x.Squeeze(axis)
	})
}

// SumKeepDims is [Expr.Sum] with the axis kept, at a length of 1, so that the result broadcasts with x.
func (x Expr) SumKeepDims(axis int) Expr { return x.Sum(axis).Unsqueeze(axis) }

// MeanKeepDims is [Expr.Mean] with the axis kept.
func (x Expr) MeanKeepDims(axis int) Expr { return x.Mean(axis).Unsqueeze(axis) }

// MinKeepDims is [Expr.Min] with the axis kept.
func (x Expr) MinKeepDims(axis int) Expr { return x.Min(axis).Unsqueeze(axis) }

// MaxKeepDims is [Expr.Max] with the axis kept.
func (x Expr) MaxKeepDims(axis int) Expr { return x.Max(axis).Unsqueeze(axis) }

// ProdKeepDims is [Expr.Prod] with the axis kept.
func (x Expr) ProdKeepDims(axis int) Expr { return x.Prod(axis).Unsqueeze(axis) }

// CumSum returns the running sums along an axis.
func (x Expr) CumSum(axis int) Expr { return x.cumSum(axis, false) }

func (x Expr) cumSum(axis int, reverse bool) Expr {
	return x.along("CumSum", axis, func(s span) Expr {
		settings := []float64{float64(s.axis), 0}
		if reverse {
			settings[1] = 1
		}
		return apply(primitive{
			name: "CumSum", kind: reduction, shape: x.shape(), settings: settings,
			lower:       inGo(x.shape(), cumSum[float64](s, reverse), cumSum[float32](s, reverse)),
			derivatives: []derivative{func(up, _ Expr) Expr { return up.cumSum(axis, !reverse) }},
		}, x)
	})
}

func cumSum[T Float](s span, reverse bool) fusion.Func[T] {
	return func(out []T, in [][]T) error {
		copy(out, in[0])
		for block := range slices.Chunk(out, s.length*s.inner) {
			for i := s.inner; i < len(block); i++ {
				if last := len(block) - 1; reverse {
					block[last-i] += block[last-i+s.inner]
				} else {
					block[i] += block[i-s.inner]
				}
			}
		}
		return nil
	}
}
