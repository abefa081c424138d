package prep

import (
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/fuzzygrad/fuzzygrad/internal/index"
)

// Robust is the [Scaler] for values with outliers. A few far values inflate the deviation
// and squeeze all others together, where no fuzzy set can tell them apart. So it
// takes the mean and deviation after clipping values to limits that stand
// outside the 5% and 95% quantiles by half the gap between those (at 3.3
// deviations, for normal values). The scale stays above a tenth of the plain
// deviation, which bounds how large the far values become.
func Robust(values []float64) (offset, scale float64) {
	mean, deviation := Standard(values)
	sample := index.Pick(values, AmpleRows(len(values), rand.New(rand.NewPCG(0, 0))))
	sample = slices.Sorted(slices.Values(sample))
	low, high := stat.Quantile(0.05, stat.Empirical, sample, nil), stat.Quantile(0.95, stat.Empirical, sample, nil)
	if low == high { // the few other values are all that the column has to say
		return mean, deviation
	}
	low, high = low-(high-low)/2, high+(high-low)/2
	for i, v := range values {
		values[i] = max(low, min(high, v))
	}
	offset, scale = Standard(values)
	return offset, max(scale, deviation/10)
}

// AmpleRows returns all of n rows or, of more than quantiles and centres have use for, a sample with replacement.
func AmpleRows(n int, rng *rand.Rand) []int {
	rows := index.Below(min(n, 20_000))
	for i := 0; len(rows) < n && i < len(rows); i++ {
		rows[i] = rng.IntN(n)
	}
	return rows
}
