package graph

import (
	"math"

	"github.com/fuzzygrad/fuzzygrad/internal/fusion"
	"github.com/fuzzygrad/fuzzygrad/internal/loop"
)

// unary adds a function of each element, with its formula for the compiler and its derivative.
func (x Expr) unary(name string, f func(b *builder, x fusion.Tensor) fusion.Tensor, d derivative, settings ...float64) Expr {
	lower := func(b *builder, in []fusion.Tensor) fusion.Tensor { return f(b, in[0]) }
	return each(primitive{name: name, settings: settings, lower: lower, derivatives: []derivative{d}}, x)
}

// function is unary for one that the compiler has.
func (x Expr) function(name string, op loop.Op, d derivative) Expr {
	return each(primitive{name: name, lower: native(op), derivatives: []derivative{d}}, x)
}

// Scale returns factor * x.
func (x Expr) Scale(factor float64) Expr {
	return x.unary("Scale", func(b *builder, x fusion.Tensor) fusion.Tensor { return b.scale(x, factor) },
		func(up, _ Expr) Expr { return up.Scale(factor) }, factor)
}

// Shift returns x + offset.
func (x Expr) Shift(offset float64) Expr {
	return x.unary("Shift", func(b *builder, x fusion.Tensor) fusion.Tensor { return b.shift(x, offset) }, unchanged, offset)
}

// Neg returns -x.
func (x Expr) Neg() Expr { return x.Scale(-1) }

// Reciprocal returns 1/x.
func (x Expr) Reciprocal() Expr { return x.graph.Scalar(1).Div(x) }

// Square returns x².
func (x Expr) Square() Expr {
	return x.unary("Square", func(b *builder, x fusion.Tensor) fusion.Tensor { return b.Map(loop.Mul, x, x) },
		func(up, _ Expr) Expr { return up.Scale(2).chain(x) })
}

// Sqrt returns √x.
func (x Expr) Sqrt() Expr {
	return x.function("Sqrt", loop.Sqrt, func(up, y Expr) Expr { return up.Scale(0.5).chainDiv(y) })
}

// Exp returns e^x.
func (x Expr) Exp() Expr {
	return x.function("Exp", loop.Exp, func(up, y Expr) Expr { return up.chain(y) })
}

// Expm1 returns e^x - 1, accurately for small x too.
func (x Expr) Expm1() Expr {
	return x.function("Expm1", loop.Expm1, func(up, y Expr) Expr { return up.chain(y.Shift(1)) })
}

// Log returns ln x.
func (x Expr) Log() Expr {
	return x.function("Log", loop.Log, func(up, _ Expr) Expr { return up.chainDiv(x) })
}

// Log1p returns ln(1 + x), accurately for small x too.
func (x Expr) Log1p() Expr {
	return x.function("Log1p", loop.Log1p, func(up, _ Expr) Expr { return up.chainDiv(x.Shift(1)) })
}

// Log1mExp returns ln(1 - e^x) for x <= 0, accurately at both ends.
func (x Expr) Log1mExp() Expr {
	// It is -ln(1 + 1/expm1(-x)), in which nothing cancels. Next to 0, the
	// quotient is taken of a multiple, so that it does not overflow.
	return x.unary("Log1mExp", func(b *builder, x fusion.Tensor) fusion.Tensor {
		odds := b.Map(loop.Expm1, b.Map(loop.Sub, b.Number(0), x))
		tiny := b.Map(loop.Greater, b.Number(0x1p-120), b.Map(loop.Abs, odds))
		inverse := b.Map(loop.Div, b.Map(loop.Select, tiny, b.Number(0x1p-60), b.Number(1)), odds)
		return b.Map(loop.Sub, b.Map(loop.Select, tiny, b.Number(-60*math.Ln2), b.Number(0)), b.Map(loop.Log1p, inverse))
	}, func(up, _ Expr) Expr { return up.Neg().chainDiv(x.graph.Scalar(0).Sub(x).Expm1()) })
}

// Sin returns the sine of x. It is accurate for |x| up to 2^48, or 2^19 in float32.
func (x Expr) Sin() Expr {
	return x.function("Sin", loop.Sin, func(up, _ Expr) Expr { return up.chain(x.Cos()) })
}

// Cos returns the cosine of x, over the same range as [Expr.Sin].
func (x Expr) Cos() Expr {
	return x.function("Cos", loop.Cos, func(up, _ Expr) Expr { return up.Neg().chain(x.Sin()) })
}

// Erf returns the error function of x.
func (x Expr) Erf() Expr {
	return x.function("Erf", loop.Erf, func(up, _ Expr) Expr { return up.Scale(2 / math.SqrtPi).chain(x.Square().Neg().Exp()) })
}

// Tanh returns the hyperbolic tangent of x.
func (x Expr) Tanh() Expr {
	return x.function("Tanh", loop.Tanh, func(up, y Expr) Expr { return up.Neg().chain(y.Square().Shift(-1)) })
}

// Sigmoid returns 1 / (1 + e^-x).
func (x Expr) Sigmoid() Expr {
	return x.unary("Sigmoid", func(b *builder, x fusion.Tensor) fusion.Tensor {
		e := b.decay(x)
		return b.Map(loop.Div, b.Map(loop.Select, b.Map(loop.Greater, x, b.Number(0)), b.Number(1), e), b.shift(e, 1))
	}, func(up, y Expr) Expr { return up.chain(y).chain(x.Neg().Sigmoid()) })
}

// decay returns e^-|x|, which a softplus shares with its derivative.
func (b *builder) decay(x fusion.Tensor) fusion.Tensor {
	return b.Map(loop.Exp, b.scale(b.Map(loop.Abs, x), -1))
}

// Softplus returns ln(1 + e^x), without overflow.
func (x Expr) Softplus() Expr {
	return x.unary("Softplus", func(b *builder, x fusion.Tensor) fusion.Tensor {
		return b.Map(loop.Add, b.Map(loop.Max, x, b.Number(0)), b.Map(loop.Log1p, b.decay(x)))
	}, func(up, _ Expr) Expr { return up.chain(x.Sigmoid()) })
}

// Abs returns |x|. Its derivative at 0 is 0.
func (x Expr) Abs() Expr {
	return x.function("Abs", loop.Abs, func(up, _ Expr) Expr {
		zero := x.graph.Scalar(0)
		return up.chain(x.Greater(zero).Sub(x.Less(zero)))
	})
}

// ReLU returns max(x, 0). Its derivative at 0 is 0.
func (x Expr) ReLU() Expr {
	return x.unary("ReLU", func(b *builder, x fusion.Tensor) fusion.Tensor { return b.Map(loop.Max, x, b.Number(0)) },
		func(up, y Expr) Expr { return up.Where(y, 0) })
}

// Ceil returns the least whole number that is not below x. Its gradient is zero.
func (x Expr) Ceil() Expr { return x.function("Ceil", loop.Ceil, nil) }

// Floor returns the greatest whole number that is not above x. Its gradient is zero.
func (x Expr) Floor() Expr { return x.Neg().Ceil().Neg() }

// Clamp returns x moved into [lo, hi]. The gradient passes where x is unchanged.
func (x Expr) Clamp(lo, hi float64) Expr {
	if !(lo <= hi) {
		return x.graph.Errorf("graph: Clamp: [%v, %v] is not an interval", lo, hi)
	}
	return x.unary("Clamp", func(b *builder, x fusion.Tensor) fusion.Tensor {
		return b.Map(loop.Min, b.Map(loop.Max, x, b.Number(lo)), b.Number(hi))
	}, func(up, y Expr) Expr { return up.Where(x.Equal(y), 0) }, lo, hi)
}

const stopGradient = "StopGradient"

// StopGradient returns x as a constant: no gradient passes through it.
func (x Expr) StopGradient() Expr {
	return x.unary(stopGradient, func(_ *builder, x fusion.Tensor) fusion.Tensor { return x }, nil)
}
