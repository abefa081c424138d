package simd

import (
	"math"
	"math/big"
)

// The functions of this file are references for float64, where package math is not exact
// enough. They sum Taylor series in math/big.

const referenceBits = 192

func wide(x float64) *big.Float { return new(big.Float).SetPrec(referenceBits).SetFloat64(x) }

func wideAdd(a, b *big.Float) *big.Float { return new(big.Float).Add(a, b) }
func wideSub(a, b *big.Float) *big.Float { return new(big.Float).Sub(a, b) }
func wideMul(a, b *big.Float) *big.Float { return new(big.Float).Mul(a, b) }
func wideDiv(a, b *big.Float) *big.Float { return new(big.Float).Quo(a, b) }

var widePi, _, _ = big.ParseFloat("3.14159265358979323846264338327950288419716939937510582097494", 10, referenceBits, big.ToNearestEven)

// wideSeries sums terms, of which number n is the one before times factor / divisor(n).
func wideSeries(first, factor *big.Float, divisor func(n float64) float64) *big.Float {
	sum, term, d := wide(0).Set(first), wide(0).Set(first), new(big.Float)
	for n := 1.0; term.Sign() != 0 && term.MantExp(nil) > sum.MantExp(nil)-90; n++ {
		sum.Add(sum, term.Quo(term.Mul(term, factor), d.SetFloat64(divisor(n))))
	}
	return sum
}

// wideExp returns (e^(x/4096))^4096.
func wideExp(x *big.Float) *big.Float {
	y := wideSeries(wide(1), wideMul(x, wide(0x1p-12)), func(n float64) float64 { return n })
	for range 12 {
		y.Mul(y, y)
	}
	return y
}

func wideExpm1(x *big.Float) *big.Float {
	if x.MantExp(nil) < -4 {
		return wideSeries(x, x, func(n float64) float64 { return n + 1 })
	}
	return wideSub(wideExp(x), wide(1))
}

// wideLog takes one step of Newton's method from a float64 estimate.
func wideLog(x *big.Float) *big.Float {
	if d := wideSub(x, wide(1)); d.MantExp(nil) < -4 {
		return wideLog1p(d)
	}
	var mantissa big.Float
	k := x.MantExp(&mantissa)
	m, _ := mantissa.Float64()
	y := wide(math.Log(m) + float64(k)*math.Ln2)
	return wideAdd(y, wideSub(wideDiv(x, wideExp(y)), wide(1)))
}

func wideLog1p(x *big.Float) *big.Float {
	if x.MantExp(nil) >= -4 {
		return wideLog(wideAdd(x, wide(1)))
	}
	near, _ := x.Float64()
	y := wide(math.Log1p(near))
	e := wideExpm1(y)
	return wideAdd(y, wideDiv(wideSub(x, e), wideAdd(e, wide(1))))
}

func wideTanh(x *big.Float) *big.Float {
	e := wideExpm1(wideAdd(x, x))
	return wideDiv(e, wideAdd(e, wide(2)))
}

func wideSin(x *big.Float) *big.Float {
	turn := wideAdd(widePi, widePi)
	turns, _ := wideDiv(x, turn).Int64()
	r := wideSub(x, wideMul(turn, wide(float64(turns))))
	return wideSeries(r, wideMul(r, r), func(n float64) float64 { return -2 * n * (2*n + 1) })
}

func wideCos(x *big.Float) *big.Float { return wideSin(wideAdd(x, wideDiv(widePi, wide(2)))) }

// wideErf returns 2/√π e^(-x²) (x + 2x³/3 + 4x⁵/15 + ...).
func wideErf(x *big.Float) *big.Float {
	square := wideMul(x, x)
	sum := wideSeries(wideAdd(x, x), square, func(n float64) float64 { return n + 0.5 })
	return wideDiv(sum, wideMul(wideExp(square), new(big.Float).Sqrt(widePi)))
}
