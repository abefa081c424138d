package prep

import (
	"math"

	"gonum.org/v1/gonum/mat"
)

// Accuracy returns that of some classes, which are predicted for the rows.
func (e Examples) Accuracy(predicted []int) float64 {
	_, classes := e.Y.Dims()
	return e.Weights.Confusion(classes, e.Labels, predicted).Accuracy()
}

// R2 returns the mean over the targets, where a constant one counts as 0. Any codings tell which are never negative.
func (e Examples) R2(outputs *mat.Dense, codings []Coding) (mean float64) {
	_, targets := e.Y.Dims()
	for j := range targets {
		predicted := mat.Col(nil, j, outputs)
		for i := 0; codings != nil && codings[j].NonNegative && i < len(predicted); i++ {
			predicted[i] = max(predicted[i], codings[j].Encode(0))
		}
		if r2 := e.Weights.R2(mat.Col(nil, j, e.Y), predicted); !math.IsNaN(r2) && !math.IsInf(r2, 0) {
			mean += r2 / float64(targets)
		}
	}
	return mean
}
