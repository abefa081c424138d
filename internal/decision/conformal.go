package decision

import (
	"errors"
	"fmt"
	"math"
	"slices"
)

// Residuals holds target - prediction of held-out rows, for split conformal intervals.
type Residuals struct {
	Rows int `json:"rows"`
	// Sorted has, for each target, all of them or those of evenly spaced ranks, from the least to the greatest.
	Sorted [][]float64 `json:"sorted"`
}

// NewResiduals takes those of each target, and sorts them.
func NewResiduals(byTarget [][]float64) *Residuals {
	const most = 1001
	r := &Residuals{Rows: len(byTarget[0])}
	for _, all := range byTarget {
		slices.Sort(all)
		kept := make([]float64, min(most, r.Rows))
		for i := range kept {
			kept[i] = all[r.rank(i, len(kept))]
		}
		r.Sorted = append(r.Sorted, kept)
	}
	return r
}

// rank returns, from 0, that of the i-th of so many kept residuals.
func (r *Residuals) rank(i, kept int) int {
	return int(float64(i) * float64(r.Rows-1) / float64(max(1, kept-1)))
}

// Check reports residuals from a file that do not suit so many targets.
func (r *Residuals) Check(targets int) error {
	if r != nil && (len(r.Sorted) != targets || slices.ContainsFunc(r.Sorted, func(kept []float64) bool {
		return len(kept) < min(2, r.Rows) || len(kept) == 0 || len(kept) > r.Rows || !slices.IsSorted(kept)
	})) {
		return errors.New("its residuals are not a sorted list for each target")
	}
	return nil
}

// Offsets returns what to add to a target's prediction for the ends of an interval. Of N residuals it leaves
// k = ⌊(N + 1)(1 - level) / 2⌋ at or beyond each end, so that a new row falls within with at least that chance.
func (r *Residuals) Offsets(target int, level float64) (lower, upper float64, err error) {
	if !(level > 0 && level < 1) {
		return 0, 0, fmt.Errorf("the level of an interval must be between 0 and 1, not %v", level)
	}
	k := int((float64(r.Rows)+1)*(1-level)/2 + 1e-9)
	if k < 1 {
		return 0, 0, fmt.Errorf("an interval of level %v needs %.0f held-out rows, and the model had %d", level, math.Ceil(2/(1-level)-1-1e-6), r.Rows)
	}
	kept := r.Sorted[target]
	lower, upper = kept[0], kept[len(kept)-1]
	for i := range kept {
		if r.rank(i, len(kept)) < k {
			lower = kept[i]
		}
		if j := len(kept) - 1 - i; r.rank(j, len(kept)) >= r.Rows-k {
			upper = kept[j]
		}
	}
	return lower, upper, nil
}
