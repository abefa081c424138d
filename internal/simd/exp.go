package simd

import "math"

// expTail approximates (e^r - 1 - r) / r² for |r| <= ln 2 / 2.
var expTail = polynomial{
	double: []float64{
		0.5000000000000011, 0.16666666666666458, 0.041666666666528414, 0.008333333333473974,
		0.001388888894384895, 0.00019841269540243393, 2.480149298916858e-05, 2.7557562485332496e-06,
		2.763026623863979e-07, 2.500627624046346e-08,
	},
	single: []float64{
		0.49999994, 0.16666521, 0.041668266, 0.008368676, 0.0013820743,
	},
}

// expm1Tail is expTail with one term more in float64, which Expm1 needs to stay within 2 ulps.
var expm1Tail = polynomial{
	double: []float64{
		0.5, 0.16666666666666677, 0.04166666666666669, 0.008333333333321818,
		0.0013888888888890058, 0.00019841269885259103, 2.480158728574963e-05, 2.7557245251073187e-06,
		2.7557324145831225e-07, 2.5108649137517375e-08, 2.0895470864403086e-09,
	},
	single: expTail.single,
}

// Exp returns e^x.
func (b *Block) Exp(x Value) Value {
	if b.Flush { // 2^(n-1) is 0 below the normal numbers, and does not overflow above them
		bias, two := b.exponentBias(), b.Number(2)
		exponent, n, r := b.reduceByLn2(b.within(x, -float64(bias-1)*math.Ln2, b.expOverflow()), bias-1)
		r = b.Do(NegMulAdd, n, b.ln2Low(), r)
		return b.Do(Mul, b.Do(MulAdd, b.Do(MulAdd, b.horner(expTail.doubled(), r), r, two), r, two), b.powerOfTwo(exponent))
	}
	exponent, n, r := b.reduceByLn2(b.limitForExp(x), 2*b.exponentBias())
	return b.expOfReduced(exponent, b.Do(NegMulAdd, n, b.ln2Low(), r))
}

// Expm1 returns e^x - 1.
func (b *Block) Expm1(x Value) Value {
	x = b.within(x, -40, b.expOverflow())
	exponent, n, r := b.reduceByLn2(x, b.exponentBias()-1)
	q := b.expm1OfReduced(expm1Tail, b.Do(NegMulAdd, n, b.ln2Low(), r))

	// 2 (s q + s - 1/2) with s = 2^(n-1), since 2^n may overflow.
	s := b.powerOfTwo(exponent)
	half := b.Do(MulAdd, s, q, b.Do(Sub, s, b.Number(0.5)))

	// A tiny x is its own result: this keeps -0 and the last bit of a subnormal number.
	return b.Do(SelectEqual, q, x, x, b.Do(Add, half, half))
}

// Tanh returns the hyperbolic tangent: e / (e + 2) with e = e^(2|x|) - 1, and the sign of x.
func (b *Block) Tanh(x Value) Value {
	a := b.Do(Min, b.Number(20), b.magnitude(x))
	exponent, _, r := b.reduceByLn2(b.Do(Add, a, a), b.exponentBias())
	q, s := b.expm1OfReduced(expTail, r), b.powerOfTwo(exponent)
	e := b.Do(MulAdd, s, q, b.Do(Sub, s, b.Number(1)))
	return b.Do(Or, b.Do(Div, e, b.Do(Add, e, b.Number(2))), b.signOf(x))
}

// expOverflow is a number whose exponential just overflows.
func (b *Block) expOverflow() float64 { return byPrecision(b, 710.0, 89) }

// limitForExp brings x into the range of expOfReduced. Where e^x rounds to 0, it gives the
// argument for which the scales are 0 themselves, since underflowing is slow.
func (b *Block) limitForExp(x Value) Value {
	bias := b.exponentBias()
	lowest := b.Number(-float64(bias+b.mantissaBits())*math.Ln2 - 0.001)
	vanishing := b.Number(-float64(2*bias)*math.Ln2 + 0.125)
	return b.Do(SelectLess, x, lowest, vanishing, b.Do(Min, b.Number(b.expOverflow()), x))
}

// reduceByLn2 writes x exactly as n c + r, where c is ln 2 rounded and n is whole.
// The low bits of exponent hold the integer n + offset.
func (b *Block) reduceByLn2(x Value, offset int) (exponent, n, r Value) {
	exponent = b.Do(MulAdd, x, b.Number(math.Log2E), b.rounder(offset))
	n = b.Do(Sub, exponent, b.rounder(offset))
	return exponent, n, b.Do(NegMulAdd, n, b.Number(math.Ln2), x)
}

// ln2Low returns what rounding takes from ln 2.
func (b *Block) ln2Low() Value {
	return b.Number(byPrecision(b, math.Ln2-0x1.62e42fefa39efp-1, math.Ln2-0x1.62e43p-1))
}

// expOfReduced returns 2^n e^r, given n + 2 bias in the low bits of exponent.
// It scales in two halves, so that subnormal results are right.
func (b *Block) expOfReduced(exponent, r Value) Value {
	one := b.Number(1)
	y := b.Do(MulAdd, b.Do(MulAdd, b.horner(expTail, r), r, one), r, one)
	half := b.Shift(ShiftRight, exponent, 1)
	y = b.Do(Mul, y, b.powerOfTwo(half))
	return b.Do(Mul, y, b.powerOfTwo(b.Do(IntSub, exponent, half)))
}

// expm1OfReduced returns e^r - 1. It does not form r², which could underflow.
func (b *Block) expm1OfReduced(tail polynomial, r Value) Value {
	return b.Do(MulAdd, b.Do(Mul, b.horner(tail, r), r), r, r)
}

// powerOfTwo moves a biased exponent from the low bits into its field.
func (b *Block) powerOfTwo(exponent Value) Value {
	return b.Shift(ShiftLeft, exponent, b.mantissaBits())
}
