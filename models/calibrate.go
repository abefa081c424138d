package models

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/fuzzygrad/fuzzygrad/internal/kernel"
	"github.com/fuzzygrad/fuzzygrad/internal/metric"
)

// calibrate returns the scale a for which softmax(a outputs) has the least log
// loss. It makes probabilities of outputs that were fitted to one-hot targets,
// and keeps their order. As in Platt's method, each label is believed only with
// probability (N+1)/(N+C), so a perfect fit does not send a to infinity.
func calibrate(outputs *mat.Dense, labels []int) float64 {
	rows, classes := outputs.Dims()
	y := outputs.RawMatrix().Data
	var expected float64 // Σ target·y
	for i, label := range labels {
		expected += (float64(rows)*outputs.At(i, label) + floats.Sum(outputs.RawRowView(i))) / float64(rows+classes)
	}
	// The loss is convex in a, with the derivative Σ softmax(a y)·y - expected.
	p, peak := make([]float64, len(y)), make([]float64, rows)
	lo, hi := 0x1p-10, 0x1p20
	for range 40 {
		a := math.Sqrt(lo * hi)
		kernel.ShiftScale(p, y, 0, a)
		kernel.Softmax(p, peak, nil, p)
		if floats.Dot(p, y) < expected {
			lo = a
		} else {
			hi = a
		}
	}
	return lo
}

// calibrateLeftOut returns the best of the scales 1, √2, ... 32 for outputs on
// unseen rows, and its log loss. No row counts as less likely than 1e-3, so that
// a few wild outputs do not decide.
func calibrateLeftOut(outputs *mat.Dense, labels []int) (scale, loss float64) {
	loss = math.Inf(1)
	for half := range 11 {
		a, total := math.Exp2(float64(half)/2), 0.0
		for i, label := range labels {
			total += min(metric.Surprise(outputs.RawRowView(i), a, label), -math.Log(1e-3))
		}
		if mean := total / float64(len(labels)); mean < loss {
			scale, loss = a, mean
		}
	}
	return scale, loss
}
