// Package decision draws conclusions from predictions of held-out rows: a threshold
// for a class, intervals for a value, and which of two models is better.
package decision

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"github.com/fuzzygrad/fuzzygrad/internal/index"
	"github.com/fuzzygrad/fuzzygrad/internal/metric"
)

// Cases are rows with their probability of one class.
type Cases struct {
	Probabilities []float64
	Positive      []bool
	Weights       metric.Weights
}

// A cut lies between two probabilities, and flags the rows above. It has the weights of those that are positive, and of the others.
type cut struct{ below, above, hits, falseAlarms float64 }

// cuts returns one between each two probabilities, from flagging no row to flagging all.
func (c Cases) cuts() []cut {
	order := index.Below(len(c.Probabilities))
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(c.Probabilities[b], c.Probabilities[a]) })
	var all []cut
	now, above := cut{}, 1.0
	for i, row := range order {
		if p := c.Probabilities[row]; i == 0 || p < above {
			now.below, now.above = p, above
			all, above = append(all, now), p
		}
		if c.Positive[row] {
			now.hits += c.Weights.At(row)
		} else {
			now.falseAlarms += c.Weights.At(row)
		}
	}
	now.below, now.above = 0, above
	return append(all, now)
}

// threshold returns a number near the cut's middle, in few digits.
func (c cut) threshold() float64 {
	middle := (c.below + c.above) / 2
	for digits := 1; ; digits++ {
		v, _ := strconv.ParseFloat(strconv.FormatFloat(middle, 'g', digits, 64), 64) // it is a number
		if math.Abs(v-middle) <= (c.above-c.below)/4 || digits == 17 {
			return v
		}
	}
}

// Class returns the positive one if its probability reaches the threshold, and else the likeliest other.
func Class(probabilities []float64, positive int, threshold float64) int {
	if probabilities[positive] >= threshold {
		return positive
	}
	best := -1
	for c, p := range probabilities {
		if c != positive && (best < 0 || p > probabilities[best]) {
			best = c
		}
	}
	return best
}

// ForRecall returns the highest threshold that flags at least a share of the positive rows.
func (c Cases) ForRecall(recall float64) float64 {
	all := c.cuts()
	wanted := recall * all[len(all)-1].hits
	return all[slices.IndexFunc(all, func(c cut) bool { return c.hits >= wanted })].threshold()
}

// ForCost returns the highest threshold with the least total cost of misses and false alarms.
func (c Cases) ForCost(miss, falseAlarm float64) float64 {
	cost := func(c cut) float64 { return falseAlarm*c.falseAlarms - miss*c.hits }
	return slices.MinFunc(c.cuts(), func(a, b cut) int { return cmp.Compare(cost(a), cost(b)) }).threshold()
}
