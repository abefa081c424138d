// Package metric scores predictions. A score that is undefined is NaN.
package metric

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/integrate"
	"gonum.org/v1/gonum/stat"
)

// Weights says how much each row counts. With nil, each counts once.
type Weights []float64

// At returns the weight of a row.
func (w Weights) At(row int) float64 {
	if w == nil {
		return 1
	}
	return w[row]
}

// MeanSquare returns the mean squared difference.
func (w Weights) MeanSquare(truth, predicted []float64) float64 {
	return w.meanOf(truth, predicted, func(d float64) float64 { return d * d })
}

// MeanAbsolute returns the mean absolute difference.
func (w Weights) MeanAbsolute(truth, predicted []float64) float64 {
	return w.meanOf(truth, predicted, math.Abs)
}

func (w Weights) meanOf(truth, predicted []float64, f func(difference float64) float64) float64 {
	var sum, total float64
	for i, t := range truth {
		sum += w.At(i) * f(t-predicted[i])
		total += w.At(i)
	}
	return sum / total
}

// R2 returns the share of the variance that is explained.
func (w Weights) R2(truth, predicted []float64) float64 {
	least, most := math.Inf(1), math.Inf(-1)
	for i, t := range truth {
		if w.At(i) > 0 {
			least, most = min(least, t), max(most, t)
		}
	}
	if least >= most {
		return math.NaN()
	}
	return 1 - w.MeanSquare(truth, predicted)/stat.PopVariance(truth, w)
}

// AUC returns the area under the ROC curve: the chance that a positive row
// scores above a negative one, where a tie counts as half.
func (w Weights) AUC(scores []float64, positive []bool) float64 {
	var positives, negatives bool
	for i, p := range positive {
		if w.At(i) > 0 {
			positives, negatives = positives || p, negatives || !p
		}
	}
	if !positives || !negatives {
		return math.NaN()
	}
	scores, positive, w = slices.Clone(scores), slices.Clone(positive), slices.Clone(w)
	stat.SortWeightedLabeled(scores, positive, w)
	hits, alarms, _ := stat.ROC(nil, scores, positive, w)
	return integrate.Trapezoidal(alarms, hits)
}

// LogLoss returns -ln softmax(scale * logits)[class], for a positive scale.
func LogLoss(logits []float64, scale float64, class int) float64 {
	top, rest := floats.MaxIdx(logits), 0.0
	for c, z := range logits {
		if c != top {
			rest += math.Exp(scale * (z - logits[top]))
		}
	}
	return scale*(logits[top]-logits[class]) + math.Log1p(rest)
}
