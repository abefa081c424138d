package graph

import (
	"math"

	"github.com/fuzzygrad/fuzzygrad/internal/fusion"
)

// Softmax returns e^x / Σ e^x along an axis. Like the other functions of its
// family it shifts each line by its own maximum, so it cannot overflow, and
// gives an element of -Inf no weight and no gradient. A line of -Inf alone gets
// equal weights, and no gradient either.
func (x Expr) Softmax(axis int) Expr {
	return x.shifted("Softmax", axis, func(_, below, total Expr) Expr { return below.Exp().Div(total) },
		func(up, y, alive Expr) Expr { return up.Sub(up.chain(y).SumKeepDims(axis)).chain(y).chain(alive) })
}

// LogSoftmax returns x - ln Σ e^x along an axis.
func (x Expr) LogSoftmax(axis int) Expr {
	return x.shifted("LogSoftmax", axis, func(_, below, total Expr) Expr { return below.Sub(total.Log()) },
		func(up, _, alive Expr) Expr { return up.Sub(up.SumKeepDims(axis).chain(x.Softmax(axis))).chain(alive) })
}

// LogSumExp returns ln Σ e^x along an axis, which the result no longer has.
func (x Expr) LogSumExp(axis int) Expr {
	return x.shifted("LogSumExp", axis, func(peak, _, total Expr) Expr { return peak.Add(total.Log()).Squeeze(axis) },
		func(up, _, alive Expr) Expr { return up.Unsqueeze(axis).chain(alive).chain(x.Softmax(axis)) })
}

// LogSumExpKeepDims is [Expr.LogSumExp] with the axis kept.
func (x Expr) LogSumExpKeepDims(axis int) Expr { return x.LogSumExp(axis).Unsqueeze(axis) }

// shifted adds one of the family. Its formula gets each line's maximum, x less that,
// and the sum of the exponentials of those. Its derivative gets 0 for a line of -Inf alone, and else 1.
func (x Expr) shifted(name string, axis int, formula, d func(a, b, c Expr) Expr) Expr {
	return x.along(name, axis, func(s span) Expr {
		peak := x.MaxKeepDims(axis)
		below := x.Equal(peak).Select(x.graph.Scalar(0), x.Sub(peak)) // also if the peak is infinite
		y := formula(peak, below, below.Exp().SumKeepDims(axis))
		return apply(primitive{
			name: name, kind: composite, shape: y.shape(), settings: []float64{float64(s.axis)},
			lower: func(_ *builder, in []fusion.Tensor) fusion.Tensor { return in[1] },
			derivatives: []derivative{func(up, y Expr) Expr {
				return d(up, y, peak.Equal(x.graph.Scalar(math.Inf(-1))).Neg().Shift(1))
			}},
		}, x, y)
	})
}
