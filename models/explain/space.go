package explain

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/floats/scalar"
	"gonum.org/v1/gonum/mathext"
	"gonum.org/v1/gonum/stat"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/layers"
	"github.com/fuzzygrad/fuzzygrad/models"
)

// A space is the numbers that a layer reads, grouped by the feature they come from.
type space struct {
	inputs   []models.Input
	features []feature
	owner    []int // the feature of each input
}

// A feature is a column that has inputs: one if it is numeric, and else one for
// some or all of its categories.
type feature struct {
	name       string
	column     int
	first, end int      // of its inputs
	categories []string // nil if it is numeric
}

func newSpace(inputs []models.Input, fields []datasets.Field) *space {
	s, column := &space{inputs: inputs}, 0
	for i, in := range inputs {
		if i == 0 || in.Feature != inputs[i-1].Feature {
			for fields[column].Name != in.Feature {
				column++
			}
			s.features = append(s.features, feature{name: in.Feature, column: column, first: i, categories: fields[column].Levels})
		}
		s.features[len(s.features)-1].end = i + 1
		s.owner = append(s.owner, len(s.features)-1)
		if in.Deviation == 0 { // unknown: take the values as spread evenly
			inputs[i].Deviation = (in.Max - in.Min) / math.Sqrt(12)
		}
	}
	return s
}

// learnedSpace describes the outputs of a front network. A model keeps no record
// of their values, so it goes by where the sets lie.
func learnedSpace(a *layers.Antecedent, width int) *space {
	edges := make([][]float64, width)
	for r := range a.Rules() {
		for _, c := range a.Conditions(r) {
			centre, spread := c.Set.Summary()
			edges[c.Feature] = append(edges[c.Feature], centre-spread, centre+spread)
		}
	}
	inputs, fields := make([]models.Input, width), make([]datasets.Field, width)
	for j := range inputs {
		mean, deviation := stat.PopMeanStdDev(edges[j], nil)
		if !(deviation > 0) {
			mean, deviation = 0, 1
		}
		fields[j].Name = fmt.Sprint("learned feature ", j+1)
		inputs[j] = models.Input{Feature: fields[j].Name, Scale: 1, Mean: mean, Deviation: deviation, Min: mean - 3*deviation, Max: mean + 3*deviation}
	}
	return newSpace(inputs, fields)
}

func (s *space) names() (names []string) {
	for _, f := range s.features {
		names = append(names, f.name)
	}
	return names
}

// coded returns what input i is for a cell, which holds a number or the index of a category.
func (s *space) coded(i int, cell float64) float64 {
	in, f := &s.inputs[i], &s.features[s.owner[i]]
	if f.categories != nil {
		matches := f.categories[int(cell)] == in.Category
		if cell = 0; matches {
			cell = 1
		}
	}
	return (cell - in.Offset) / in.Scale
}

// mean returns the inputs of the average training row.
func (s *space) mean() []float64 {
	x := make([]float64, len(s.inputs))
	for i, in := range s.inputs {
		x[i] = (in.Mean - in.Offset) / in.Scale
	}
	return x
}

// levels names the values of a feature that has few: its categories or, if it
// is a numeric one such as a 0 or 1, its two numbers. Otherwise it returns nil.
func (s *space) levels(j int) []string {
	f := s.features[j]
	if f.categories != nil {
		return f.categories
	}
	// Only values that all lie at the two ends reach this bound on the variance.
	if in := s.inputs[f.first]; scalar.EqualWithinRel(in.Deviation*in.Deviation, (in.Mean-in.Min)*(in.Max-in.Mean), 1e-9) {
		return []string{exact(in.Min), exact(in.Max)}
	}
	return nil
}

// cells returns values that stand for all those of a feature: one for each of
// its levels, or an even grid over where nearly all of them lie.
func (s *space) cells(j int) []float64 {
	const points, reach = 33, 5
	f := s.features[j]
	in := s.inputs[f.first]
	switch {
	case f.categories != nil:
		cells := make([]float64, len(f.categories))
		for k := range cells {
			cells[k] = float64(k)
		}
		return cells
	case s.levels(j) != nil:
		return []float64{in.Min, in.Max}
	}
	return floats.Span(make([]float64, points), max(in.Min, in.Mean-reach*in.Deviation), min(in.Max, in.Mean+reach*in.Deviation))
}

// mass returns the share of the training rows at each of a feature's cells. For
// numbers it is that of the beta distribution with their range, mean and
// deviation, which follows a skewed column well.
func (s *space) mass(j int) []float64 {
	f, cells := s.features[j], s.cells(j)
	mass := make([]float64, len(cells))
	if f.categories != nil {
		rest, others := 1.0, len(cells)-(f.end-f.first)
		for _, in := range s.inputs[f.first:f.end] {
			rest -= in.Mean
		}
		floats.AddConst(max(0, rest)/float64(max(1, others)), mass)
		for _, in := range s.inputs[f.first:f.end] {
			mass[slices.Index(f.categories, in.Category)] = in.Mean
		}
	} else {
		in := s.inputs[f.first]
		span := in.Max - in.Min
		mean, deviation := min(max((in.Mean-in.Min)/span, 1e-9), 1-1e-9), in.Deviation/span
		size, below := min(max(mean*(1-mean)/(deviation*deviation)-1, 1e-9), 1e6), 0.0
		for k := range mass {
			upTo := 1.0
			if k+1 < len(cells) && span > 0 {
				upTo = mathext.RegIncBeta(mean*size, (1-mean)*size, min(1, ((cells[k]+cells[k+1])/2-in.Min)/span))
			}
			mass[k], below = max(0, upTo-below), upTo
		}
	}
	floats.AddConst(1e-9, mass) // so that no cell is impossible
	floats.Scale(1/floats.Sum(mass), mass)
	return mass
}
