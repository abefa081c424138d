package kernel

import "math"

// The vector forms of the exponentials are within two units in the last place of package math.

// Expm1 sets dst = e^x - 1, accurately for small x too.
func Expm1[T Float](dst, x []T) {
	if vectorised {
		expm1AVX2(dst, x)
		return
	}
	for i := range dst {
		dst[i] = T(math.Expm1(float64(x[i])))
	}
}

// ExpAbove sets dst = e^x for x <= 0, but 0 where x < floor. The floor must be at
// least -80, so that no result is subnormal: those are slow on many processors.
func ExpAbove[T Float](dst, x []T, floor T) {
	if vectorised {
		expAboveAVX2(dst, x, floor)
		return
	}
	for i := range dst {
		if x[i] < floor {
			dst[i] = 0
		} else {
			dst[i] = T(math.Exp(float64(x[i])))
		}
	}
}
