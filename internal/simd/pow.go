package simd

import "math"

// atanhTail approximates (2 atanh(s/2) - s) / s³ as a function of s² in [0, 0.1178].
var atanhTail = polynomial{
	double: []float64{
		0.08333333333333419, 0.012499999999815735, 0.0022321428705705643, 0.00043402731409441814,
		8.878695813701409e-05, 1.8693763098893437e-05, 4.515732101557478e-06,
	},
	single: []float64{
		0.08333347, 0.012492993, 0.002333677,
	},
}

// Pow returns x^y, with the special cases of [math.Pow]. The error is within 2 ulps
// for results between 2^-64 and 2^64, and grows to about 20 at the ends of float64's range.
func (b *Block) Pow(x, y Value) Value {
	// 1^y and x^0 both become 1^0, whatever the other operand is.
	zero, one := b.Number(0), b.Number(1)
	base := b.Do(SelectEqual, y, zero, one, b.magnitude(x))
	high, low := b.logInTwoParts(base)
	high = b.Do(SelectEqual, base, zero, b.Number(math.Inf(-1)), b.keepInfinity(base, high))
	power := b.Do(SelectEqual, base, one, zero, y)

	// y ln |x| = product - rest. Where the result is 0 or infinite, rest may be large or NaN.
	product := b.Do(Mul, power, high)
	rest := b.Do(NegMulAdd, power, low, b.Do(NegMulAdd, power, high, product))
	rest = b.Do(Max, b.Do(Min, rest, b.Number(0x1p-10)), b.Number(-0x1p-10))

	exponent, n, r := b.reduceByLn2(b.limitForExp(product), 2*b.exponentBias())
	r = b.Do(Sub, r, b.Do(MulAdd, n, b.ln2Low(), rest))
	return b.Do(Or, b.expOfReduced(exponent, r), b.negativeBaseBits(x, y))
}

// logInTwoParts returns ln x = high + low for a positive, finite x, from
// ln(1 + f) = 2 atanh(s/2) with s = f / (1 + f/2).
func (b *Block) logInTwoParts(x Value) (high, low Value) {
	k, f := b.splitForLog(x)
	one, half, ln2 := b.Number(1), b.Do(Mul, f, b.Number(0.5)), b.Number(math.Ln2)
	inverse := b.Do(Div, one, b.Do(Add, half, one))
	s := b.Do(Mul, f, inverse)
	lost := b.Do(Mul, b.Do(NegMulAdd, s, half, b.Do(Sub, f, s)), inverse)

	// What s has lost counts with the derivative, which is about 1 + s²/4.
	square := b.Do(Mul, s, s)
	tail := b.Do(MulAdd, s, b.horner(atanhTail, square), b.Do(Mul, lost, b.Number(0.25)))

	// Each sum is followed by what it has rounded away.
	sum := b.Do(MulAdd, k, ln2, s)
	low = b.Do(Add, b.Do(Sub, s, b.Do(NegMulAdd, k, ln2, sum)), b.Do(MulAdd, k, b.ln2Low(), lost))
	high = b.Do(MulAdd, square, tail, sum)
	return high, b.Do(Add, low, b.Do(MulAdd, square, tail, b.Do(Sub, sum, high)))
}

// negativeBaseBits returns the bits to set in |x|^y: the sign of x if y is odd,
// and a NaN if x is negative and finite and y is not whole.
func (b *Block) negativeBaseBits(x, y Value) Value {
	zero, half := b.Number(0), b.Do(Mul, y, b.Number(0.5))
	ifWhole := b.Do(SelectEqual, b.Do(Round, half), half, zero, b.signOf(x))
	finite := b.Do(MulAdd, x, zero, x) // NaN for an infinity
	otherwise := b.Do(SelectLess, finite, zero, b.Number(math.NaN()), zero)
	return b.Do(SelectEqual, b.Do(Round, y), y, ifWhole, otherwise)
}
