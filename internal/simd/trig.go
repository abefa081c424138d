package simd

import "math"

// sinTail approximates (sin r - r) / r³ as a function of r², for |r| <= 1.58.
var sinTail = polynomial{
	double: []float64{
		-0.16666666666666666, 0.008333333333333203, -0.00019841269841210533, 2.7557319211159167e-06,
		-2.5052106861811643e-08, 1.605893866612183e-10, -7.642954515436352e-13, 2.7207011401331976e-15,
	},
	single: []float64{
		-0.1666666, 0.0083330665, -0.0001980944, 2.6051405e-06,
	},
}

// Sin returns the sine. It is accurate for |x| up to 2^48, or 2^19 in float32.
// Beyond that it loses digits, and at last is just some number in [-1, 1].
func (b *Block) Sin(x Value) Value {
	// sin x = (-1)^n sin(x - nπ)
	parity := b.Do(MulAdd, x, b.Number(1/math.Pi), b.rounder(0))
	return b.shiftedSin(x, b.Do(Sub, parity, b.rounder(0)), parity)
}

// Cos returns the cosine, with the limits of [Block.Sin].
func (b *Block) Cos(x Value) Value {
	// cos x = (-1)^n sin(x - (n - 1/2) π)
	half := b.Number(0.5)
	parity := b.Do(Add, b.Do(MulAdd, x, b.Number(1/math.Pi), half), b.rounder(0))
	return b.shiftedSin(x, b.Do(Sub, b.Do(Sub, parity, b.rounder(0)), half), parity)
}

// shiftedSin returns sin(x - nπ), negated if the lowest bit of parity is set.
func (b *Block) shiftedSin(x, n, parity Value) Value {
	// π in three parts (Cody and Waite). All are positive, so that -0 stays.
	r := x
	for _, part := range byPrecision(b,
		[]float64{0x1.921fb54442d18p+1, 0x1.1a62633145c06p-53, 0x1.c1cd129024e09p-106},
		[]float64{0x1.921fb4p+1, 0x1.4442dp-23, 0x1.84698ap-47},
	) {
		r = b.Do(NegMulAdd, n, b.Number(part), r)
	}
	r = b.Do(Xor, r, b.Shift(ShiftLeft, parity, byPrecision(b, 63, 31)))
	square := b.squareAboveZero(r)
	return b.within(b.Do(Mul, r, b.Do(MulAdd, b.horner(sinTail, square), square, b.Number(1))), -1, 1)
}
