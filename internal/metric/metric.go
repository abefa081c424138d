// Package metric scores predictions.
package metric

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

// A Confusion counts rows by true class, then by predicted class.
type Confusion [][]int

// NewConfusion counts pairs of class indices.
func NewConfusion(classes int, truth, predicted []int) Confusion {
	c := make(Confusion, classes)
	for i := range c {
		c[i] = make([]int, classes)
	}
	for i, t := range truth {
		c[t][predicted[i]]++
	}
	return c
}

// Accuracy returns the share of rows that are right.
func (c Confusion) Accuracy() float64 {
	return c.mean(func(class int, _, _ float64) float64 { return float64(c[class][class]) })
}

// WeightedF1 returns the mean of the classes' F1 scores, weighted by their sizes.
func (c Confusion) WeightedF1() float64 {
	return c.mean(func(class int, actual, predicted float64) float64 {
		return actual * 2 * float64(c[class][class]) / (actual + predicted)
	})
}

// mean sums a term over the classes that occur and divides by the number of rows.
func (c Confusion) mean(term func(class int, actual, predicted float64) float64) float64 {
	var sum, rows float64
	for class := range c {
		var actual, predicted float64
		for other := range c {
			actual += float64(c[class][other])
			predicted += float64(c[other][class])
		}
		if actual > 0 {
			sum += term(class, actual, predicted)
		}
		rows += actual
	}
	return sum / rows
}

// Surprise returns -ln softmax(scale * logits)[class], for a positive scale.
func Surprise(logits []float64, scale float64, class int) float64 {
	peak, sum := floats.Max(logits), 0.0
	for _, z := range logits {
		sum += math.Exp(scale * (z - peak))
	}
	return scale*(peak-logits[class]) + math.Log(sum)
}

// MeanSquare returns the mean squared difference.
func MeanSquare(truth, predicted []float64) float64 {
	distance := floats.Distance(truth, predicted, 2)
	return distance * distance / float64(len(truth))
}

// R2 returns the share of the variance that is explained, or NaN if there is none.
func R2(truth, predicted []float64) float64 {
	if slices.Min(truth) == slices.Max(truth) {
		return math.NaN()
	}
	return 1 - MeanSquare(truth, predicted)/stat.PopVariance(truth, nil)
}
