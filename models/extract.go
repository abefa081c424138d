package models

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/fuzzygrad/fuzzygrad/graph"
	"github.com/fuzzygrad/fuzzygrad/internal/index"
	"github.com/fuzzygrad/fuzzygrad/internal/metric"
	"github.com/fuzzygrad/fuzzygrad/internal/prep"
	"github.com/fuzzygrad/fuzzygrad/internal/rowwise"
)

// ByFiring is the [Pruner] of MHTSK's rule extraction. It scores each rule by its
// greatest weight on a training row and, for classes, also by 1 - p, where p is
// the least two-sided Mann-Whitney p-value of its weights between two classes.
// For each score it keeps the best rules, until they hold Share of the total.
type ByFiring struct{ Share float64 }

// Keep implements [Pruner].
func (b ByFiring) Keep(_ context.Context, d *Draft) (rules, inputs []int, err error) {
	if !(b.Share > 0 && b.Share <= 1) {
		return nil, nil, fmt.Errorf("models: the share of the rules' scores to keep must be in (0, 1], not %v", b.Share)
	}
	if err := d.checkTSK(); err != nil {
		return nil, nil, err
	}
	n := d.Network
	weights, err := prep.Finite(rowwise.New(d.spec.Precision, widthOf(n, columnsOf(d.train.X)), func(x graph.Expr) graph.Expr {
		return n.Antecedent.Weights(n.Features(x))
	}).Apply(d.train.X))
	if err != nil {
		return nil, nil, err
	}
	peaks, contrasts, column := make([]float64, n.Antecedent.Rules()), make([]float64, n.Antecedent.Rules()), make([]float64, rowsOf(weights))
	for r := range peaks {
		if peaks[r] = floats.Max(mat.Col(column, r, weights)); d.train.Labels != nil {
			contrasts[r] = 1 - metric.LeastPValue(column, d.train.Labels, columnsOf(d.train.Y))
		}
	}
	rules = slices.Concat(leading(peaks, b.Share), leading(contrasts, b.Share))
	slices.Sort(rules)
	return slices.Compact(rules), nil, nil
}

// leading returns the places of the greatest scores that hold a share of their sum.
func leading(scores []float64, share float64) []int {
	order := index.Below(len(scores))
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(scores[j], scores[i]) })
	taken := 0
	for left := share * floats.Sum(scores); left > 0 && taken < len(order); taken++ {
		left -= scores[order[taken]]
	}
	return order[:taken]
}

// ExtractRules returns a [Spec.Phases] for any spec without phases of its own: it
// trains the rules, prunes them by [ByFiring], and hands on the sets of those kept.
func ExtractRules(share float64) func(Spec, Shape) []Phase {
	return func(s Spec, _ Shape) []Phase {
		s.Name = "extracting rules"
		return []Phase{{Spec: s, Pruner: ByFiring{Share: share}, Carry: CarrySets}}
	}
}
