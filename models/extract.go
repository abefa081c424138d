package models

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/fuzzygrad/fuzzygrad/graph"
	"github.com/fuzzygrad/fuzzygrad/internal/index"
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
	if err := d.check(); err != nil {
		return nil, nil, err
	}
	n := d.Network
	weights, err := finite(rowwise.New(d.spec.Precision, n.width(columnsOf(d.train.x)), func(x graph.Expr) graph.Expr {
		return n.normalised(n.logFiring(n.Features(x)))
	}).Apply(d.train.x))
	if err != nil {
		return nil, nil, err
	}
	peaks, contrasts, column := make([]float64, n.rules()), make([]float64, n.rules()), make([]float64, rowsOf(weights))
	for r := range peaks {
		if peaks[r] = floats.Max(mat.Col(column, r, weights)); d.train.labels != nil {
			contrasts[r] = 1 - leastPValue(column, d.train.labels, columnsOf(d.train.y))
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

// leastPValue returns the least, over all pairs of classes, of the Mann-Whitney
// test's two-sided p-value in the normal approximation. It sorts the values.
func leastPValue(values []float64, labels []int, classes int) float64 {
	order := index.Below(len(values))
	floats.Argsort(values, order)
	// u[a,b] counts the pairs in which class a has the greater value; a tie is half.
	u, sizes := mat.NewDense(classes, classes, nil), make([]float64, classes)
	for start, end := 0, 0; start < len(values); start = end {
		for end < len(values) && values[end] == values[start] {
			end++
		}
		countHalves := func() {
			for _, row := range order[start:end] {
				sizes[labels[row]] += 0.5
			}
		}
		countHalves()
		for _, row := range order[start:end] {
			floats.Add(u.RawRowView(labels[row]), sizes)
		}
		countHalves()
	}
	least := 1.0
	for a, m := range sizes {
		for b, n := range sizes[:a] {
			if m*n > 0 {
				least = min(least, math.Erfc(math.Abs(u.At(a, b)-m*n/2)/math.Sqrt(m*n*(m+n+1)/6)))
			}
		}
	}
	return least
}

// ExtractRules returns a [Spec.Phases] for any spec without phases of its own: it
// trains the rules, prunes them by [ByFiring], and hands on the sets of those kept.
func ExtractRules(share float64) func(Spec, Shape) []Phase {
	return func(s Spec, _ Shape) []Phase {
		s.Name = "extracting rules"
		return []Phase{{Spec: s, Pruner: ByFiring{Share: share}, Carry: CarrySets}}
	}
}
