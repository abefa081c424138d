// Package looptest serves the tests of the compiler. By interval arithmetic, it bounds
// the results that any back end may give, however badly a formula is conditioned.
package looptest

import (
	"math"
	"unsafe"

	"github.com/fuzzygrad/fuzzygrad/internal/loop"
)

// An Interval holds the numbers from Low to High, among which -0 is below 0, and perhaps NaN.
type Interval struct {
	Low, High float64
	NaN       bool
}

var (
	inf, minusZero = math.Inf(1), math.Copysign(0, -1)
	empty          = Interval{Low: inf, High: -inf}
)

// Any returns the interval that holds everything.
func Any() Interval { return Interval{-inf, inf, true} }

// Exactly returns the interval of one number.
func Exactly[T loop.Float](v T) Interval { return empty.with(float64(v)) }

func (a Interval) with(v float64) Interval {
	if math.IsNaN(v) {
		return Interval{a.Low, a.High, true}
	}
	return Interval{min(a.Low, v), max(a.High, v), a.NaN}
}

// Holds reports whether v is in the interval, whatever the sign of a zero.
func (a Interval) Holds(v float64) bool { return a.Low <= v && v <= a.High || a.NaN && math.IsNaN(v) }

// Finite reports whether the interval holds neither an infinity nor NaN.
func (a Interval) Finite() bool { return !a.NaN && a.Low > -inf && a.High < inf }

// withBothZeros is for results in which the sign of a zero is not defined.
func (a Interval) withBothZeros() Interval {
	if a.Holds(0) {
		return a.with(0).with(minusZero)
	}
	return a
}

// corners appends the ends, and the points between them where an op may turn or jump.
func (a Interval) corners(dst []float64) []float64 {
	if a.NaN {
		dst = append(dst, math.NaN())
	}
	if a.Low > a.High {
		return dst
	}
	if dst = append(dst, a.Low); math.Float64bits(a.Low) != math.Float64bits(a.High) {
		dst = append(dst, a.High)
	}
	for _, v := range [...]float64{-1, 1} {
		if a.Low < v && v < a.High {
			dst = append(dst, v)
		}
	}
	if math.Signbit(a.Low) && !math.Signbit(a.High) {
		dst = append(dst, minusZero, 0)
	}
	return dst
}

// A Precision describes an element type.
type Precision struct {
	epsilon, smallest, largest float64
	widestAngle                float64 // up to which Sin and Cos are accurate
	agreement                  float64
}

// PrecisionOf returns that of T.
func PrecisionOf[T loop.Float]() Precision {
	if unsafe.Sizeof(T(0)) == 4 {
		return Precision{0x1p-23, math.SmallestNonzeroFloat32, math.MaxFloat32, 0x1p19, 1e-4}
	}
	return Precision{0x1p-52, math.SmallestNonzeroFloat64, math.MaxFloat64, 0x1p48, 1e-12}
}

// Narrow reports whether any two results in an interval agree, to 1e-12 in float64 and 1e-4 in float32.
func (p Precision) Narrow(a Interval) bool {
	if a.NaN {
		return a.Low > a.High
	}
	return a.Low == a.High || a.Finite() && a.High-a.Low <= p.agreement*max(1, math.Abs(a.Low))
}

// around widens an interval by the numbers of v's sign within some ulps of v, which may have overflowed or underflowed.
func (p Precision) around(a Interval, v, ulps float64) Interval {
	size := math.Abs(v)
	low, high := max(0, min(size, p.largest)*(1-ulps*p.epsilon)-ulps*p.smallest), size*(1+ulps*p.epsilon)+ulps*p.smallest
	if high > p.largest {
		high = inf
	}
	if size > 2*p.largest {
		low = p.largest // not Inf, since a fused product is not rounded
	}
	return a.with(math.Copysign(low, v)).with(math.Copysign(high, v))
}

// Fold bounds the least, the greatest or the sum of some terms, taken in any order.
func (p Precision) Fold(op loop.Op, terms []Interval) Interval {
	total := terms[0]
	if op != loop.Add {
		for _, term := range terms[1:] {
			total = p.Apply(op, total, term)
		}
		return total
	}
	var low, high, below, above float64 // the last two bound the partial sums
	for _, term := range terms {
		if term.Low > term.High {
			return term
		}
		low, high, total.NaN = low+term.Low, high+term.High, total.NaN || term.NaN
		below, above = below+min(0, term.Low), above+max(0, term.High)
	}
	rounding := float64(len(terms)) * p.epsilon
	falls, rises := below*(1+rounding) < -p.largest, above*(1+rounding) > p.largest
	switch {
	case falls && rises:
		return Any()
	case falls && high == -inf && !p.overflows(terms):
		return Interval{-inf, -inf, total.NaN}
	case rises && low == inf && !p.overflows(terms):
		return Interval{inf, inf, total.NaN}
	case falls:
		return Interval{-inf, above * (1 + rounding), total.NaN}.withBothZeros()
	case rises:
		return Interval{below * (1 + rounding), inf, total.NaN}.withBothZeros()
	}
	slack := rounding*above - rounding*below
	return Interval{low - slack, high + slack, total.NaN}.withBothZeros()
}

// overflows reports whether no term is sure to be infinite.
func (Precision) overflows(terms []Interval) bool {
	for _, term := range terms {
		if term.Low == inf || term.High == -inf {
			return false
		}
	}
	return true
}
