package evaluate

import (
	"gonum.org/v1/gonum/mat"

	"github.com/fuzzygrad/fuzzygrad/datasets"
)

// QuantileScores tells how well a model with a [losses.Pinball] head places its quantiles.
// The figures are means over the rows and the targets.
type QuantileScores struct {
	// Pinball is max(q r, (q - 1) r) for r = target - quantile, in the targets' units, averaged over the quantiles q.
	Pinball float64
	// Coverage is the share of the targets that lie from the lowest quantile to the highest or,
	// if there is only one, that are at most that. Nominal is the share that should.
	Coverage, Nominal float64
}

// scoreQuantiles scores statistics [N,K·T] that are the given quantiles.
func scoreQuantiles(statistics *mat.Dense, quantiles []float64, fields []datasets.Field, data *datasets.Table) (*QuantileScores, error) {
	a, err := answersOf(data, fields)
	if err != nil {
		return nil, err
	}
	last, targets, total := len(quantiles)-1, len(a.targets), 0.0
	s := &QuantileScores{Nominal: quantiles[last]}
	if last > 0 {
		s.Nominal -= quantiles[0]
	}
	for i, row := range a.rows {
		for j, target := range a.targets {
			y, w := target.Values[row], a.weights.At(i)
			for k, q := range quantiles {
				r := y - statistics.At(row, k*targets+j)
				s.Pinball += w * max(q*r, (q-1)*r) / float64(len(quantiles))
			}
			if total += w; y <= statistics.At(row, last*targets+j) && (last == 0 || y >= statistics.At(row, j)) {
				s.Coverage += w
			}
		}
	}
	s.Pinball, s.Coverage = s.Pinball/total, s.Coverage/total
	return s, nil
}

// pooledQuantiles returns the means over some runs, or nil unless all have such scores.
func pooledQuantiles(runs []Scores) *QuantileScores {
	mean, n := &QuantileScores{}, float64(len(runs))
	for _, run := range runs {
		q := run.Quantiles
		if q == nil {
			return nil
		}
		mean.Pinball, mean.Coverage, mean.Nominal = mean.Pinball+q.Pinball/n, mean.Coverage+q.Coverage/n, mean.Nominal+q.Nominal/n
	}
	return mean
}
