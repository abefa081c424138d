package main

import (
	"math"

	asm "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
)

// ln2High is the start of ln 2, short enough that its multiples are exact.
const ln2High = 355.0 / 512

type expConstants struct {
	mantissa, bias  int
	degree          int     // of the Taylor series; odd, with a remainder far below one ulp
	lowest, highest float64 // beyond these, e^x is 0 and +Inf
}

// reduce splits e^x, for x >= lowest, into 2^n (1 + fraction). The low bits of
// exponent hold the integer n + offset. A NaN comes out in fraction.
func (p *precision) reduce(x op, lowest float64, offset int) (exponent, fraction op) {
	r := apply(p.max, x, load(p.constant(lowest)))
	p.min(r, load(p.constant(p.exp.highest)), r)

	// Adding 1.5 * 2^mantissa rounds to an integer.
	rounder := p.constant(math.Ldexp(1.5, p.exp.mantissa) + float64(offset))
	exponent = p.plusProduct(load(rounder), p.constant(math.Log2E), r)
	n := apply(p.sub, rounder, exponent)

	// r = x - n ln 2.
	p.mulSub(p.constant(ln2High), n, r)
	p.mulSub(p.constant(math.Ln2-ln2High), n, r)

	// e^r - 1 = r + r² (even(r²) + r odd(r²)): two short chains instead of one long.
	square := apply(p.mul, r, r)
	series := func(top int) op {
		sum := load(p.constant(1 / math.Gamma(float64(top+1))))
		for k := top - 2; k >= 2; k -= 2 {
			p.horner(p.constant(1/math.Gamma(float64(k+1))), square, sum)
		}
		return sum
	}
	tail := p.plusProduct(series(p.exp.degree-1), series(p.exp.degree), r)
	return exponent, p.plusProduct(r, tail, square)
}

// powerOfTwo moves a biased exponent from the low bits into its field.
func (p *precision) powerOfTwo(exponent op) op {
	return apply(p.shiftLeft, operand.U8(p.exp.mantissa), exponent)
}

// normalExponential is exponential for x <= 0, but gives 0 below floor, where
// the result must still be normal. One scaling is then enough.
func (p *precision) normalExponential(x, floor op) op {
	inRange := p.where(x, notLess, floor)
	exponent, y := p.reduce(x, float64(2-p.exp.bias)*math.Ln2, p.exp.bias)
	scale := apply(asm.VANDPS, inRange, p.powerOfTwo(exponent))
	p.horner(scale, scale, y)
	return y
}

// exponentialLessOne returns 2 (s fraction + s - 1/2) with s = 2^(n-1).
func (p *precision) exponentialLessOne(x op) op {
	const minusOneBelow = -50
	exponent, y := p.reduce(x, minusOneBelow, p.exp.bias-1)
	s := p.powerOfTwo(exponent)
	p.horner(apply(p.sub, p.constant(0.5), s), s, y)
	return apply(p.add, y, y)
}
