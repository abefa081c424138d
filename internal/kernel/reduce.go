package kernel

import "math"

// Sum returns Σ x.
func Sum[T Float](x []T) T {
	if vectorised {
		return sumAVX2(x)
	}
	var total T
	for _, v := range x {
		total += v
	}
	return total
}

// MinMax returns the least and the greatest value, passing over NaN.
func MinMax[T Float](x []T) (lo, hi T) {
	if vectorised {
		return minMaxAVX2(x)
	}
	lo, hi = T(math.Inf(1)), T(math.Inf(-1))
	for _, v := range x {
		if v < lo {
			lo = v
		}
		if v > hi {
			hi = v
		}
	}
	return lo, hi
}

// SquaresRange sets dst = weight * (x - centre)², and returns its [MinMax].
func SquaresRange[T Float](dst, x, centre, weight []T) (lo, hi T) {
	if vectorised {
		return squaresRangeAVX2(dst, x, centre, weight)
	}
	x, centre, weight = x[:len(dst)], centre[:len(dst)], weight[:len(dst)]
	for i := range dst {
		gap := x[i] - centre[i]
		dst[i] = weight[i] * (gap * gap)
	}
	return MinMax(dst)
}

// Mark sets bit i%64 of bits[i/64] if x[i] is not above the level, and clears all other bits.
func Mark[T Float](bits []uint64, x []T, level T) {
	bits = bits[:(len(x)+63)/64]
	done := 0
	if vectorised && len(x) >= 64 {
		markAVX2(x, bits, len(x), level)
		done = len(x) &^ 63
	}
	clear(bits[done/64:])
	for i := done; i < len(x); i++ {
		if x[i] > level {
			continue
		}
		bits[i/64] |= 1 << (i % 64)
	}
}
