package mars

import (
	"cmp"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/fuzzygrad/fuzzygrad/internal/index"
)

// A distribution is the different values of a feature, rising, with the weight up to and including each.
type distribution struct{ values, cumulative []float64 }

func distributionOf(values, weights []float64) (d distribution) {
	total := 0.0
	add := func(v, weight float64) {
		if total += weight; len(d.values) == 0 || v != d.values[len(d.values)-1] {
			d.values, d.cumulative = append(d.values, v), append(d.cumulative, 0)
		}
		d.cumulative[len(d.values)-1] = total
	}
	if weights == nil {
		values = slices.Clone(values)
		slices.Sort(values)
		for _, v := range values {
			add(v, 1)
		}
		return d
	}
	order := index.Below(len(values))
	slices.SortFunc(order, func(i, j int) int { return cmp.Compare(values[i], values[j]) })
	for _, i := range order {
		add(values[i], weights[i])
	}
	return d
}

func (d distribution) total() float64 { return d.cumulative[len(d.cumulative)-1] }

func (d distribution) quantile(p float64) float64 {
	i, _ := slices.BinarySearch(d.cumulative, p*d.total())
	return d.values[min(i, len(d.values)-1)]
}

// knots returns where ramps may end: at even quantiles and in the tails, or at every value if there are few.
func (d distribution) knots() (knots []float64) {
	const manyRows, veryManyRows = 1000, 4000
	parts := 8
	if d.total() >= veryManyRows {
		parts = 16
	}
	if len(d.values) <= parts*3/2 {
		return d.values
	}
	shares := []float64{0.02, 0.98}
	if d.total() >= manyRows {
		shares = []float64{0.01, 0.04, 0.96, 0.99}
	}
	for _, p := range append(shares, floats.Span(make([]float64, parts+1), 0, 1)[1:parts]...) {
		knots = append(knots, d.quantile(p))
	}
	slices.Sort(knots)
	if knots = slices.Compact(knots); len(knots) < 4 { // one value has nearly all rows
		for _, p := range []float64{0, 0.25, 0.5, 0.9} {
			knots = append(knots, d.values[int(p*float64(len(d.values)))])
		}
		slices.Sort(knots)
	}
	return slices.Compact(knots)
}

// A grid places each row among a feature's knots: at knot bin, and a fraction of the
// way to the next. Any ramp is straight between knots, so these two give its degree.
// For categories the bin is the level, and there are no knots or fractions.
type grid struct {
	knots    []float64
	bins     int
	bin      []int32
	fraction []float64
}

func gridOf(f Feature, weights []float64) grid {
	g := grid{bins: f.Levels + 1, bin: make([]int32, len(f.Values))}
	if f.Levels > 0 {
		for i, v := range f.Values {
			g.bin[i] = int32(v)
		}
		return g
	}
	g.knots, g.fraction = distributionOf(f.Values, weights).knots(), make([]float64, len(f.Values))
	g.bins = len(g.knots)
	for i, v := range f.Values {
		b := 0
		for b+1 < g.bins && v >= g.knots[b+1] {
			b++
		}
		if g.bin[i] = int32(b); b+1 < g.bins && v > g.knots[b] {
			g.fraction[i] = (v - g.knots[b]) / (g.knots[b+1] - g.knots[b])
		}
	}
	return g
}
