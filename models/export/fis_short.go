package export

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/models"
)

// addShortRules writes them as a weighted sum. START is the first rule, with a set that is 1 everywhere.
func (e *exporter) addShortRules(s *models.ShortRules) error {
	e.and.value, e.summed = "prod", true
	conditions := make([]map[int]int, 1+len(s.Rules)) // of each rule: the number of the set of some inputs
	w, fills := shortWriter{exporter: e, places: map[[3]string]int{}}, map[string]float64{}
	for i, r := range s.Rules {
		conditions[i+1] = map[int]int{}
		ramps := map[string][][2]float64{}
		for _, place := range r.Terms {
			if t := s.Terms[place]; t.Ramp != nil {
				ramps[t.Feature] = append(ramps[t.Feature], *t.Ramp)
				fills[t.Feature] = t.Fill
			} else {
				w.addCrisp(conditions[i+1], t)
			}
		}
		for _, feature := range slices.Sorted(maps.Keys(ramps)) {
			w.addRamps(conditions[i+1], feature, ramps[feature])
		}
	}
	if len(fills) > 0 {
		e.note("for a missing cell, give these values: " + asJSON(fills))
	}
	if len(e.inputs) == 0 {
		w.numeric(e.Inputs[0].Feature, "")
	}
	conditions[0] = map[int]int{0: w.set(0, math.Inf(-1), math.Inf(-1), math.Inf(1), math.Inf(1))}
	for _, sets := range conditions {
		r := rule{when: make([]float64, len(e.inputs)), weight: 1}
		for input, set := range sets {
			r.when[input] = float64(set)
		}
		e.rules = append(e.rules, r)
	}
	w.addPoints(s)
	return e.checkSize(float64(len(e.rules)) * ruleSize(len(e.inputs), len(e.outputs), 0))
}

// A shortWriter adds inputs as the rules need them.
type shortWriter struct {
	*exporter
	places map[[3]string]int // of the inputs, by feature, kind and suffix
}

func (w shortWriter) input(feature, kind, suffix string, lo, hi float64) int {
	key := [3]string{feature, kind, suffix}
	if _, ok := w.places[key]; !ok {
		w.places[key], w.inputs = len(w.inputs), append(w.inputs, variable{name: feature + suffix, lo: lo, hi: hi})
	}
	return w.places[key]
}

func (w shortWriter) numeric(feature, suffix string) int {
	in := w.Inputs[slices.IndexFunc(w.Inputs, func(in models.Input) bool { return in.Feature == feature })]
	if hasCode(in) {
		w.note(fmt.Sprintf("the model reads %v in %q as a missing cell, and the format cannot", in.MissingCode, feature))
	}
	margin := w.Margin * (in.Max - in.Min)
	return w.input(feature, "value", suffix, in.Min-margin, in.Max+margin)
}

// set returns the number of an input's trapezoid. The format has no infinities, so a shoulder ends far beyond the range.
func (w shortWriter) set(input int, a, b, c, d float64) int {
	v := &w.inputs[input]
	far := math.Pow(10, math.Ceil(math.Log10(max(math.Abs(v.lo), math.Abs(v.hi))))+9)
	if math.IsInf(a, 0) {
		a, b = -2*far, -far
	}
	if math.IsInf(d, 0) {
		c, d = far, 2*far
	}
	corners := []float64{a, b, c, d}
	if !slices.ContainsFunc(v.functions, func(f function) bool { return slices.Equal(f.params, corners) }) {
		v.functions = append(v.functions, function{kind: "trapmf", params: corners})
	}
	return 1 + slices.IndexFunc(v.functions, func(f function) bool { return slices.Equal(f.params, corners) })
}

// addRamps makes one trapezoid of the two sides of a band. Sides that overlap need the feature twice.
func (w shortWriter) addRamps(conditions map[int]int, feature string, ramps [][2]float64) {
	var trapezoids [][4]float64
	for _, r := range ramps {
		t := [4]float64{r[0], r[1], math.Inf(1), math.Inf(1)}
		if r[0] > r[1] {
			t = [4]float64{math.Inf(-1), math.Inf(-1), r[1], r[0]}
		}
		trapezoids = append(trapezoids, t)
	}
	slices.SortFunc(trapezoids, func(a, b [4]float64) int { return cmp.Compare(b[0], a[0]) })
	if t := trapezoids; len(t) == 2 && math.IsInf(t[0][3], 0) && math.IsInf(t[1][0], 0) && t[0][1] <= t[1][2] {
		trapezoids = [][4]float64{{t[0][0], t[0][1], t[1][2], t[1][3]}}
	}
	for i, t := range trapezoids {
		input := w.numeric(feature, strings.Repeat("_again", i))
		if conditions[input] = w.set(input, t[0], t[1], t[2], t[3]); i > 0 {
			w.note("an input that ends in _again takes the same value as the one without, since a rule can read an input only once")
		}
	}
}

// addCrisp says that a cell is one category, or none of several.
func (w shortWriter) addCrisp(conditions map[int]int, t models.ShortTerm) {
	names, is := t.NotIn, false
	switch {
	case t.Missing != nil:
		names, is = []string{""}, *t.Missing
	case len(t.In) == 1:
		names, is = t.In, true
	case t.In != nil:
		levels := w.Schema.Features[slices.IndexFunc(w.Schema.Features, func(f datasets.Field) bool { return f.Name == t.Feature })].Levels
		names = slices.DeleteFunc(append(slices.Clone(levels), ""), func(name string) bool { return slices.Contains(t.In, name) })
	}
	for _, name := range names {
		input := w.input(t.Feature, "is "+name, "_"+cmp.Or(name, "missing"), 0, 1)
		if is {
			conditions[input] = w.set(input, 0.25, 0.75, math.Inf(1), math.Inf(1))
		} else {
			conditions[input] = w.set(input, math.Inf(-1), math.Inf(-1), 0.25, 0.75)
		}
		w.note("an input named for a category is 1 for that category and 0 otherwise; one that ends in _missing is 1 for a missing cell or an unknown category")
	}
}

// addPoints adds an output for each target or class. Of two classes, the first has no points.
func (w shortWriter) addPoints(s *models.ShortRules) {
	points := [][]float64{s.Start}
	for _, r := range s.Rules {
		points = append(points, r.Points)
	}
	for k, out := range w.Outputs {
		v := variable{name: cmp.Or(out.Class, out.Target)}
		for r := range w.rules {
			p := 0.0
			if score := k - len(w.Outputs) + len(s.Start); score >= 0 {
				p = points[r][score]
			}
			v.lo, v.hi = v.lo+min(0, p), v.hi+max(0, p)
			v.functions, w.rules[r].then = append(v.functions, function{kind: "constant", params: []float64{p}}), append(w.rules[r].then, float64(r+1))
		}
		v.hi = max(v.hi, v.lo+1)
		if w.outputs = append(w.outputs, v); s.Link == "log" {
			w.note(fmt.Sprintf("the output is the natural logarithm of %q", out.Target))
		} else if out.NonNegative {
			w.note(fmt.Sprintf("the model raises a negative %q to 0, and the format cannot; take the greater of that output and 0", out.Target))
		}
	}
}
