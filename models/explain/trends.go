package explain

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// A Trend tells how a conclusion changes as a case departs from the one that fits
// the rule: a target in its own units, or a class in its log odds.
type Trend struct {
	Feature string `json:"feature"`
	// Change is for one more unit of a number or, if there is a Category, for being that.
	Category string  `json:"category,omitempty"`
	Change   float64 `json:"change"`
	// Text holds words such as "higher age" or "+4 for each 10 more cement".
	Text string `json:"text"`

	feature  int
	strength float64 // of the change over the feature's usual variation
}

// addTrends gives a conclusion its strongest trends, from its slopes by the inputs.
func (e *Explainer) addTrends(conclusion *Conclusion, slopes, at []float64, c census, most int) {
	trends := []Trend{}
	for j, f := range e.view.features {
		if slices.ContainsFunc(slopes[f.first:f.end], func(s float64) bool { return s != 0 }) {
			trends = append(trends, e.trend(j, slopes, at, c.mass[j]))
		}
	}
	slices.SortStableFunc(trends, func(a, b Trend) int { return cmp.Compare(b.strength, a.strength) })
	shown := min(most, len(trends))
	conclusion.Trends, conclusion.MoreTrends = slices.Clone(trends[:shown]), len(trends)-shown
	for i := range conclusion.Trends {
		e.wordTrend(&conclusion.Trends[i])
	}
}

func (e *Explainer) trend(j int, slopes, at, mass []float64) Trend {
	f, levels := e.view.features[j], e.view.levels(j)
	t := Trend{Feature: f.name, feature: j}
	if levels == nil {
		in := e.view.inputs[f.first]
		t.Change = slopes[f.first] / in.Scale
		t.strength = math.Abs(t.Change) * in.Deviation
		return t
	}
	// The level to name is the one that makes the most difference to the most rows.
	changes, most := make([]float64, len(levels)), -1.0
	for k, cell := range e.view.cells(j) {
		for i := f.first; i < f.end; i++ {
			changes[k] += slopes[i] * (e.view.coded(i, cell) - at[i])
		}
		if say := math.Abs(changes[k]) * mass[k]; say > most {
			t.Category, t.Change, most = levels[k], changes[k], say
		}
	}
	mean := floats.Dot(changes, mass)
	for k, change := range changes {
		t.strength = math.Hypot(t.strength, (change-mean)*math.Sqrt(mass[k]))
	}
	return t
}

func (e *Explainer) wordTrend(t *Trend) {
	name, category, levels := plain(t.Feature), plain(t.Category), e.view.levels(t.feature)
	switch {
	case e.classes != nil && t.Category != "" && t.Change > 0:
		t.Text = name + " being " + category
	case e.classes != nil && t.Category != "" && len(levels) == 2:
		t.Text = name + " being " + plain(levels[1-slices.Index(levels, t.Category)])
	case e.classes != nil && t.Category != "":
		t.Text = name + " other than " + category
	case e.classes != nil && t.Change > 0:
		t.Text = "higher " + name
	case e.classes != nil:
		t.Text = "lower " + name
	case t.Category != "":
		t.Text = fmt.Sprintf("%s if %s is %s", signed(about(t.Change, math.Abs(t.Change))), name, category)
	default:
		step := math.Pow10(int(math.Floor(math.Log10(2 * e.view.inputs[e.view.features[t.feature].first].Deviation))))
		t.Text = fmt.Sprintf("%s for each %s more %s", signed(about(t.Change*step, math.Abs(t.Change*step))), exact(step), name)
	}
}
