package kernel

import "math"

// Softmax sets each row of dst to e^x / Σ e^x over the same row of x, and
// logSum, unless it is nil, to ln Σ e^(x - peak), where peak is the
// row's greatest value. Keeping peak apart keeps small terms exact beside a
// huge one. A row of -Inf alone gets NaN, a peak of 0 and a logSum of -Inf.
func Softmax[T Float](dst, peak, logSum, x []T) {
	n := len(x) / len(peak)
	for i := range peak {
		row, share := x[i*n:][:n], dst[i*n:][:n]
		_, peak[i] = MinMax(row)
		spareDead(peak[i : i+1])
		ShiftScale(share, row, -peak[i], 1)
		Exp(share, share)
		sum := Sum(share)
		ShiftScale(share, share, 0, 1/sum)
		if logSum != nil {
			logSum[i] = sum
		}
	}
	Log(logSum, logSum)
}

// spareDead sets peaks of -Inf to 0, so that subtracting them gives no NaN.
func spareDead[T Float](peaks []T) {
	for i, peak := range peaks {
		if float64(peak) < -math.MaxFloat64 {
			peaks[i] = 0
		}
	}
}
