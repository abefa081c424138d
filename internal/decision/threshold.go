// Package decision draws conclusions from predictions of held-out rows: a threshold
// for a class, intervals for a value, and which of two models is better.
package decision

import (
	"cmp"
	"slices"

	"github.com/fuzzygrad/fuzzygrad/internal/index"
	"github.com/fuzzygrad/fuzzygrad/internal/metric"
)

// Cases are rows with their probability of one class.
type Cases struct {
	Probabilities []float64
	Positive      []bool
	Weights       metric.Weights
}

// A cut flags the rows from its threshold up. It has the weights of those that are positive, and of the others.
type cut struct{ threshold, hits, falseAlarms float64 }

// cuts returns one between each two probabilities, from flagging no row to flagging all.
func (c Cases) cuts() []cut {
	order := index.Below(len(c.Probabilities))
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(c.Probabilities[b], c.Probabilities[a]) })
	var all []cut
	now, above := cut{}, 1.0
	for i, row := range order {
		if p := c.Probabilities[row]; i == 0 || p < above {
			now.threshold = (p + above) / 2
			all, above = append(all, now), p
		}
		if c.Positive[row] {
			now.hits += c.Weights.At(row)
		} else {
			now.falseAlarms += c.Weights.At(row)
		}
	}
	now.threshold = above / 2
	return append(all, now)
}

// ForRecall returns the highest threshold that flags at least a share of the positive rows.
func (c Cases) ForRecall(recall float64) float64 {
	all := c.cuts()
	wanted := recall * all[len(all)-1].hits
	return all[slices.IndexFunc(all, func(c cut) bool { return c.hits >= wanted })].threshold
}

// ForCost returns the highest threshold with the least total cost of misses and false alarms.
func (c Cases) ForCost(miss, falseAlarm float64) float64 {
	cost := func(c cut) float64 { return falseAlarm*c.falseAlarms - miss*c.hits }
	return slices.MinFunc(c.cuts(), func(a, b cut) int { return cmp.Compare(cost(a), cost(b)) }).threshold
}
