package export

import (
	"math"

	"gonum.org/v1/gonum/integrate/quad"
)

// This file has the functions that ONNX lacks, or that onnxruntime lacks in float64.

func (p *program) square(x string) string { return p.op("Mul", x, x) }

// nearZero returns plain, with a correction added where |x| < 1/2.
func (p *program) nearZero(x, plain, correction string) string {
	return p.op("Where", p.op("Less", p.op("Abs", x), p.scalar(0.5)), p.op("Add", plain, correction), plain)
}

// expm1 corrects for the rounding of u = e^x: e^x - 1 ≈ (u - 1) + u (x - ln u).
func (p *program) expm1(x string) string {
	u := p.op("Exp", x)
	return p.nearZero(x, p.op("Sub", u, p.scalar(1)), p.op("Mul", u, p.op("Sub", x, p.op("Log", u))))
}

// log1p corrects for the rounding of u = 1 + x: ln(1 + x) ≈ ln u + (x - (u - 1)) / u.
func (p *program) log1p(x string) string {
	u := p.op("Add", x, p.scalar(1))
	return p.nearZero(x, p.op("Log", u), p.op("Div", p.op("Sub", x, p.op("Sub", u, p.scalar(1))), u))
}

// log1mExp is ln(-expm1(x)) above -ln 2, and log1p(-e^x) below.
func (p *program) log1mExp(x string) string {
	near, far := p.op("Log", p.op("Neg", p.expm1(x))), p.log1p(p.op("Neg", p.op("Exp", x)))
	return p.op("Where", p.op("Greater", x, p.scalar(-math.Ln2)), near, far)
}

// sigmoid is 1 / (1 + e^-x). The operator of that name loses the digits of small results.
func (p *program) sigmoid(x string) string {
	return p.op("Reciprocal", p.op("Add", p.op("Exp", p.op("Neg", x)), p.scalar(1)))
}

// softplus is max(x, 0) + log1p(e^-|x|).
func (p *program) softplus(x string) string {
	return p.op("Add", p.op("Relu", x), p.log1p(p.op("Exp", p.op("Neg", p.op("Abs", x)))))
}

// cos is 1 - 2 sin²(x/2).
func (p *program) cos(x string) string {
	half := p.op("Sin", p.op("Mul", x, p.scalar(0.5)))
	return p.op("Sub", p.scalar(1), p.op("Mul", p.square(half), p.scalar(2)))
}

// erf is x/√π ∫ e^(-x²t²) dt over [-1, 1], by a Gauss-Legendre rule that is exact
// to rounding for |x| <= 6. Beyond that, erf rounds to ±1.
func (p *program) erf(c call) string {
	const points = 44
	x, last := c.in[0], len(c.shape)
	var t, w [points]float64
	quad.Legendre{}.FixedLocations(t[:], w[:], -1, 1)
	var rates, weights []float64
	for i := range points {
		if t[i] > 0 { // the integrand is even
			rates, weights = append(rates, -t[i]*t[i]), append(weights, 2*w[i]/math.SqrtPi)
		}
	}
	terms := p.op("Exp", p.op("Mul", p.op("Unsqueeze", p.square(x), p.ints(last)), p.vector(rates)))
	y := p.op("Mul", x, p.reduce("ReduceSum", p.op("Mul", terms, p.vector(weights)), last))
	return p.op("Where", p.op("Greater", p.op("Abs", x), p.scalar(6)), p.op("Sign", x), p.clamp(y, -1, 1))
}

// clamp avoids Clip, which onnxruntime fails to merge with a Relu before it in float64.
func (p *program) clamp(x string, lo, hi float64) string {
	return p.op("Min", p.op("Max", x, p.scalar(lo)), p.scalar(hi))
}

// peak returns the greatest value of each line along an axis, and x less
// that. The latter is 0 at an infinite peak too, and so all along a line of -Inf.
func (p *program) peak(x string, axis int) (peak, below string) {
	peak = p.op("ReduceMax", x, p.ints(axis))
	return peak, p.op("Where", p.op("Equal", x, peak), p.scalar(0), p.op("Sub", x, peak))
}

// logSum returns ln Σ e^x along an axis, which it keeps.
func (p *program) logSum(x string, axis int) string {
	return p.op("Log", p.op("ReduceSum", p.op("Exp", x), p.ints(axis)))
}
