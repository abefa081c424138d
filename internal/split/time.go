package split

import (
	"math"
	"math/rand/v2"
	"slices"
)

// Cut puts the rows in the order of their times. It returns, sorted, those before one share of
// them and those from there up to another. It never parts rows of one time, and leaves some
// before and some after the first cut if there are two times.
func (r Rows) Cut(from, to float64) (earlier, later []int) {
	times := slices.Sorted(slices.Values(r.Times))
	at := func(share float64) float64 {
		if share >= 1 {
			return math.Inf(1)
		}
		time := times[min(r.Count-1, int(math.Round(share*float64(r.Count))))]
		if second := slices.IndexFunc(times, func(t float64) bool { return t > times[0] }); second >= 0 {
			return max(time, times[second])
		}
		return math.Inf(1)
	}
	start, end := at(from), at(to)
	for row, time := range r.Times {
		if time < start {
			earlier = append(earlier, row)
		} else if time < end {
			later = append(later, row)
		}
	}
	return earlier, later
}

// InnerFolds returns the first few of k folds, or as many as there can be, to hold out in turn with
// all other rows for training. With times there is only one: the latest of the k.
func (r Rows) InnerFolds(k, tried int, rng *rand.Rand) [][]int {
	switch k = min(k, r.Units()); {
	case k < 2:
		return nil
	case r.Times != nil:
		return [][]int{r.Holdout(1/float64(k), rng)}
	}
	return r.Folds(k, rng)[:min(k, tried)]
}
