package explain

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/internal/index"
	"github.com/fuzzygrad/fuzzygrad/internal/metric"
	"github.com/fuzzygrad/fuzzygrad/internal/units"
)

// describe words a number of the features that a rule reads, by their cells in the rows that it leads. Trained sets
// can lie far from those. Salience is the Kullback-Leibler divergence of these rows from all, in the feature's bins.
func (e *Explainer) describe(data *datasets.Table, rows []int, rule, most int) []Condition {
	clauses, all := e.clauses(rule), index.Below(data.Rows())
	saliences := make([]float64, len(clauses))
	for i, cl := range clauses {
		saliences[i] = max(0, stat.KullbackLeibler(e.view.binned(cl.feature, data, rows), e.view.binned(cl.feature, data, all)))
	}
	conditions := []Condition{}
	for _, i := range bySize(saliences)[:most] {
		j := clauses[i].feature
		f, own, usual := e.view.features[j], e.view.binned(j, data, rows), e.view.binned(j, data, all)
		c, lacking := Condition{Feature: f.name, Salience: saliences[i]}, len(own)-1
		k := floats.MaxIdx(floats.SubTo(make([]float64, len(own)), own, usual))
		if own[k] <= usual[k] {
			k = floats.MaxIdx(own)
		}
		if c.Is = missing; k != lacking && e.view.continuous(j) {
			c.Is, c.Detail = e.view.wordRange(j, data, rows)
			conditions = append(conditions, c)
			continue
		}
		if k != lacking {
			c.Is = e.view.levels(j)[k]
		}
		if own[k] <= 0.5 {
			c.Is = "sometimes " + c.Is
		} else if own[k] < 1-1e-12 {
			c.Is = "mostly " + c.Is
		}
		c.Detail = fmt.Sprintf("in %s of its rows, against %s of all", percent(own[k]), percent(usual[k]))
		conditions = append(conditions, c)
	}
	return conditions
}

// binned returns the shares of some rows at each level of a feature, or in each of a few ranges, and last of those that have none.
func (s *space) binned(j int, data *datasets.Table, rows []int) []float64 {
	const ranges = 6
	f, cells, continuous := s.features[j], s.knownCells(j), s.continuous(j)
	in, shares := &s.inputs[f.first], make([]float64, len(cells)+1)
	for _, row := range rows {
		bin := 0
		switch v := data.Features[f.column].Values[row]; {
		case s.codings[f.first].IsMissing(v):
			bin = len(cells)
		case continuous && in.Deviation > 0:
			bin = int(min(max((v-in.Mean)/in.Deviation*1.5+ranges/2, 0), ranges-1))
		case f.categories != nil:
			bin = int(v)
		case !in.Missing && v > (in.Min+in.Max)/2:
			bin = 1
		}
		shares[bin] += metric.Weights(data.Weights).At(row)
	}
	floats.Scale(1/floats.Sum(shares), shares)
	return shares
}

// wordRange words the middle of a number's values in some rows, which must have one.
func (s *space) wordRange(j int, data *datasets.Table, rows []int) (is, detail string) {
	f := s.features[j]
	cells := data.Features[f.column].Values
	sorted := slices.DeleteFunc(index.Pick(cells, rows), s.codings[f.first].IsMissing)
	slices.Sort(sorted)
	low, high := sorted[len(sorted)/10], sorted[len(sorted)-1-len(sorted)/10]
	in := s.inputs[f.first]
	if step := math.Pow10(int(math.Floor(math.Log10(in.Deviation))) - 1); f.unit == "" && step > 0 && math.Abs(high/step) < 1e12 {
		low, high = tidy(math.Floor(low/step+1e-9)*step), tidy(math.Ceil(high/step-1e-9)*step)
	}
	share, _ := meanIn(data, rows, func(row int) float64 { return indicator(low <= cells[row] && cells[row] <= high) })
	ends := interval([2]float64{low, high}, func(v float64) string { return units.Exact(f.unit, v) })
	return grade(in, f.unit, sorted[len(sorted)/2]), fmt.Sprintf("%s in %s of its rows", ends, percent(share))
}

// tidy drops the last bits of a product.
func tidy(v float64) float64 {
	v, _ = strconv.ParseFloat(strconv.FormatFloat(v, 'g', 14, 64), 64)
	return v + 0
}
