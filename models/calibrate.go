package models

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/fuzzygrad/fuzzygrad/internal/kernel"
	"github.com/fuzzygrad/fuzzygrad/internal/metric"
	"github.com/fuzzygrad/fuzzygrad/layers"
)

// calibrateFitted returns the scale for outputs on the rows that c was fitted to.
func calibrateFitted(c layers.Consequent, outputs *mat.Dense, labels []int) float64 {
	scale := calibrate(outputs, labels)
	if count(c.Bias, c.Slope) < rowsOf(outputs)*columnsOf(outputs) {
		return scale
	}
	// It can fit any labels, so its confidence on these rows proves nothing.
	return min(scale, faceValue(outputs, labels))
}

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

// faceValue returns the scale that takes the outputs for the probabilities they
// were fitted to be: outputs in proportion to the classes' shares give about
// those shares. It is the slope of ln(share) against the share, over the mean
// sum of a row's outputs, which stays below 1 until training has converged.
func faceValue(outputs *mat.Dense, labels []int) float64 {
	total := mat.Sum(outputs) / float64(len(labels))
	if !(total > 0) {
		return math.Inf(1)
	}
	counts := make([]float64, columnsOf(outputs))
	for _, label := range labels {
		counts[label]++
	}
	var shares, logs []float64
	for _, n := range counts {
		if n > 0 {
			shares, logs = append(shares, n/float64(len(labels))), append(logs, math.Log(n))
		}
	}
	if slices.Min(shares) == slices.Max(shares) {
		return 1 / shares[0] / total
	}
	_, slope := stat.LinearRegression(shares, logs, nil, false)
	return slope / total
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
