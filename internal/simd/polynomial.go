package simd

import "math"

// A polynomial has coefficients for each precision, from the constant term up. Ours are
// minimax fits, weighted by their effect on the relative error of the final result. Each
// coefficient was rounded before the higher ones were fitted again.
type polynomial struct{ double, single []float64 }

func (p polynomial) doubled() (q polynomial) {
	for _, c := range p.double {
		q.double = append(q.double, 2*c)
	}
	for _, c := range p.single {
		q.single = append(q.single, 2*c)
	}
	return q
}

// horner returns p(x).
func (b *Block) horner(p polynomial, x Value) Value {
	c := byPrecision(b, p.double, p.single)
	sum := b.Number(c[len(c)-1])
	for i := len(c) - 2; i >= 0; i-- {
		sum = b.Do(MulAdd, sum, x, b.Number(c[i]))
	}
	return sum
}

func byPrecision[T any](b *Block, double, single T) T {
	if b.Single {
		return single
	}
	return double
}

func (b *Block) mantissaBits() int { return byPrecision(b, 52, 23) }
func (b *Block) exponentBias() int { return byPrecision(b, 1023, 127) }

// rounder returns the number whose sum with a small x has round(x) + offset in its low bits.
func (b *Block) rounder(offset int) Value {
	return b.Number(math.Ldexp(1.5, b.mantissaBits()) + float64(offset))
}

// signOf returns the zero with the sign of x.
func (b *Block) signOf(x Value) Value { return b.Do(And, x, b.Number(math.Copysign(0, -1))) }

// magnitude returns |x|.
func (b *Block) magnitude(x Value) Value {
	return b.Do(And, x, b.Bits(byPrecision[uint64](b, math.MaxInt64, math.MaxInt32)))
}

// within limits x to [low, high]. A NaN stays.
func (b *Block) within(x Value, low, high float64) Value {
	return b.Do(Max, b.Number(low), b.Do(Min, b.Number(high), x))
}

// squareAboveZero returns x² plus a negligible amount, which keeps it from underflowing.
func (b *Block) squareAboveZero(x Value) Value { return b.Do(MulAdd, x, x, b.Number(0x1p-80)) }
