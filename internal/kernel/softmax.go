package kernel

import "math"

// Softmax sets each row of dst to e^x / Σ e^x over the same row of x, and
// logSum, unless it is nil, to ln Σ e^(x - peak), where peak is the
// row's greatest value. Keeping peak apart keeps small terms exact beside a
// huge one. A row of -Inf alone gets NaN and a logSum of -Inf.
func Softmax[T Float](dst, peak, logSum, x []T) {
	n := len(x) / len(peak)
	for i := range peak {
		row := x[i*n:][:n]
		if _, peak[i] = MinMax(row); math.IsInf(float64(peak[i]), -1) {
			peak[i] = 0
		}
		ShiftScale(dst[i*n:][:n], row, -peak[i], 1)
	}
	Exp(dst, dst)
	for i := range peak {
		row := dst[i*n:][:n]
		sum := Sum(row)
		ShiftScale(row, row, 0, 1/sum)
		if logSum != nil {
			logSum[i] = T(math.Log(float64(sum)))
		}
	}
}
