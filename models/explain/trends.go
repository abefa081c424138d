package explain

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/internal/units"
)

// A Trend tells how a conclusion changes as a case departs from the one that fits
// the rule: a target in its own units, or a class in its log odds.
type Trend struct {
	Feature string `json:"feature"`
	// Change is for one more unit of a number or, if there is a Category, for being that.
	// The Category "missing" is a missing cell, if the model marks those.
	Category string  `json:"category,omitempty"`
	Change   float64 `json:"change"`
	// Text holds words such as "higher age" or "+4 for each 10 more cement".
	Text string `json:"text"`

	feature    int
	first, end int     // of the inputs that it is about
	strength   float64 // of the change over the feature's usual variation
}

// addTrends gives a conclusion in some unit, or else in log odds, its strongest trends, from its slopes by the inputs.
func (s *space) addTrends(conclusion *Conclusion, unit datasets.Unit, slopes, at []float64, odds bool, most int) {
	trends := []Trend{}
	for j, f := range s.features {
		t := Trend{Feature: f.name, feature: j, first: f.first, end: f.end}
		if s.continuous(j) {
			if in, number := &s.inputs[f.first], t; slopes[f.first] != 0 {
				number.end, number.Change = f.first+1, slopes[f.first]/in.Scale
				number.strength = math.Abs(number.Change) * in.Deviation
				trends = append(trends, number)
			}
			t.first++ // what is left marks a missing cell
		}
		if slices.ContainsFunc(slopes[t.first:t.end], func(slope float64) bool { return slope != 0 }) {
			trends = append(trends, s.levelTrend(t, slopes, at, s.byLevel(j, s.mass(j))))
		}
	}
	slices.SortStableFunc(trends, func(a, b Trend) int { return cmp.Compare(b.strength, a.strength) })
	shown := min(most, len(trends))
	conclusion.Trends, conclusion.MoreTrends = slices.Clone(trends[:shown]), len(trends)-shown
	for i := range conclusion.Trends {
		conclusion.Trends[i].Text = s.wordTrend(conclusion.Trends[i], unit, odds)
	}
}

// levelTrend completes t with the level that makes the most difference to the most rows.
func (s *space) levelTrend(t Trend, slopes, at, mass []float64) Trend {
	f, levels := s.features[t.feature], s.levels(t.feature)
	changes, most := make([]float64, len(levels)), -1.0
	for k, cell := range s.levelCells(t.feature, s.codings[f.first].Decode(at[f.first])) {
		for i := f.first; i < f.end; i++ {
			changes[k] += slopes[i] * (s.coded(i, cell) - at[i])
		}
		say := math.Abs(changes[k]) * mass[k]
		if math.IsNaN(cell) { // of two that say about the same, this is the news
			say *= 2
		}
		if say > most {
			t.Category, t.Change, most = levels[k], changes[k], say
		}
	}
	mean := floats.Dot(changes, mass)
	for k, change := range changes {
		t.strength = math.Hypot(t.strength, (change-mean)*math.Sqrt(mass[k]))
	}
	return t
}

func (s *space) wordTrend(t Trend, unit datasets.Unit, odds bool) string {
	f, name, levels := s.features[t.feature], plain(t.Feature), s.levels(t.feature)
	if !odds {
		change := func(v float64) string { return signed(units.Difference(unit, v, math.Abs(v))) }
		if t.Category != "" {
			return fmt.Sprintf("%s if %s is %s", change(t.Change), name, plain(t.Category))
		}
		step, format := units.Step(f.unit, 2*s.inputs[f.first].Deviation), "%s for each %s more %s"
		if f.unit == datasets.Date {
			format = "%s for each %s that %s is later"
		}
		return fmt.Sprintf(format, change(t.Change*step), units.Difference(f.unit, step, step), name)
	}
	category, favoured := t.Category, t.Change > 0
	if category != "" && !favoured && len(levels) == 2 {
		category, favoured = levels[1-slices.Index(levels, category)], true
	}
	switch {
	case category == "" && favoured:
		return adjectivesOf(f.unit).higher + " " + name
	case category == "":
		return adjectivesOf(f.unit).lower + " " + name
	case f.marked && (favoured && category == notMissing || !favoured && category == missing):
		return name + " not being missing"
	case favoured:
		return name + " being " + plain(category)
	}
	return name + " other than " + plain(category)
}
