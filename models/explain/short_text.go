package explain

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/internal/prose"
	"github.com/fuzzygrad/fuzzygrad/internal/units"
)

// This file writes short rules as text, whose grammar is in docs/explaining.md.

const shortSum = "score = START + the sum of each rule's points × its conditions' degrees."

var (
	shortPreface = []string{
		"The whole model: " + shortSum,
		"A term's degree rises from 0 to 1, or falls from 1 to 0, in a straight line, and is flat beyond.",
	}
	keywords = strings.Fields("input output predict start if and or not is one of then missing categories in score")
)

// token returns a name as one word that is no keyword.
func token(name string) string {
	if slices.Contains(keywords, strings.ToLower(name)) {
		return strconv.Quote(name)
	}
	return quoted(name)
}

func tokens(names []string) string {
	all := make([]string, len(names))
	for i, name := range names {
		if all[i] = token(name); name == "" {
			all[i] = missing
		}
	}
	return strings.Join(all, ", ")
}

// literal writes a value with nothing lost: as a date or a duration if it is whole seconds, and else as a number.
func literal(unit datasets.Unit, v float64) string {
	const day = 24 * 60 * 60
	switch size := math.Abs(v); {
	case unit == datasets.Date && size < 700_000 && math.Round(v*day)/day == v, unit == datasets.Duration && v >= 0 && v < 1e12 && v == math.Trunc(v):
		return strings.Replace(datasets.Field{Unit: unit}.Format(v), " ", "T", 1)
	case size == 0:
		return "0"
	case size >= 1e-6 && size < 1e15:
		return strconv.FormatFloat(v, 'f', -1, 64)
	}
	return strconv.FormatFloat(v, 'g', -1, 64)
}

// nameRamps names those that go the same way on a feature by how far out their middles lie. If one lies within
// another, neither is further out: the wider of two is then "broadly" so, and more than two go by their middles.
func (s *shortModel) nameRamps() {
	grades := [][]string{{""}, {"", "very "}, {"fairly ", "", "very "}, {"fairly ", "", "very ", "extremely "}}
	s.names = make([]string, len(s.Terms))
	alike := map[[2]int][]int{}
	for i, t := range s.Terms {
		if t.Ramp != nil {
			key := [2]int{s.feature[i], cmp.Compare(t.Ramp[1], t.Ramp[0])}
			alike[key] = append(alike[key], i)
		}
	}
	for key, terms := range alike {
		words := adjectivesOf(s.columns.features[key[0]].unit)
		word := map[int]string{-1: words.low, 1: words.high}[key[1]]
		slices.SortStableFunc(terms, func(a, b int) int {
			return key[1] * cmp.Compare(s.Terms[a].Ramp[0]+s.Terms[a].Ramp[1], s.Terms[b].Ramp[0]+s.Terms[b].Ramp[1])
		})
		nested, middles := false, s.middles(terms, key[1])
		for i, t := range terms[1:] {
			a, b := s.Terms[terms[i]].Ramp, s.Terms[t].Ramp
			nested = nested || (b[0]-a[0])*(b[1]-a[1]) < 0
		}
		for rank, t := range terms {
			switch {
			case !nested && len(terms) <= len(grades):
				s.names[t] = grades[len(terms)-1][rank] + word
			case len(terms) > 2:
				s.names[t] = word + "_" + middles[rank]
			case s.width(t) > s.width(terms[1-rank]):
				s.names[t] = "broadly " + word
			default:
				s.names[t] = word
			}
		}
	}
}

// middles returns suffixes for some ramps of a feature: "from_6.5" and "to_20" or, where those would not do, ranks.
func (s *shortModel) middles(terms []int, direction int) (all []string) {
	for _, t := range terms {
		middle := strconv.FormatFloat((s.Terms[t].Ramp[0]+s.Terms[t].Ramp[1])/2, 'g', 12, 64)
		all = append(all, map[int]string{-1: "to_", 1: "from_"}[direction]+middle)
	}
	if s.columns.features[s.feature[terms[0]]].unit != "" || len(slices.Compact(slices.Clone(all))) < len(all) || strings.Contains(strings.Join(all, ""), "e") {
		for i := range all {
			all[i] = strconv.Itoa(i + 1)
		}
	}
	return all
}

func (s *shortModel) width(term int) float64 {
	return math.Abs(s.Terms[term].Ramp[1] - s.Terms[term].Ramp[0])
}

func (s *shortModel) conditions(rule int) (all []Condition) {
	for _, place := range s.Rules[rule].Terms {
		t, f := s.Terms[place], s.columns.features[s.feature[place]]
		c := Condition{Feature: t.Feature, In: slices.Clone(t.In), NotIn: slices.Clone(t.NotIn), MissingCode: t.MissingCode}
		switch listed := slices.Concat(t.In, t.NotIn); {
		case t.Ramp != nil:
			c.Is, c.Ramp, c.Fill = s.names[place], new(*t.Ramp), new(t.Fill)
			c.Detail = fmt.Sprintf("%s from %s to %s", map[bool]string{true: "rises", false: "falls"}[t.Ramp[0] < t.Ramp[1]],
				literal(f.unit, slices.Min(t.Ramp[:])), literal(f.unit, slices.Max(t.Ramp[:])))
		case t.Missing != nil:
			c.Is, c.Missing = map[bool]string{true: missing, false: notMissing}[*t.Missing], new(*t.Missing)
		default:
			if c.Is = tokens(listed); len(listed) > 1 {
				c.Is = "one of (" + c.Is + ")"
			}
			if t.NotIn != nil {
				c.Is = "not " + c.Is
			}
			if slices.Contains(listed, "") {
				c.Categories = slices.Clone(f.categories)
			}
		}
		all = append(all, c)
	}
	return all
}

func premise(conditions []Condition) string {
	var phrases []string
	for _, c := range conditions {
		phrases = append(phrases, token(c.Feature)+" is "+c.Is)
	}
	return strings.Join(phrases, " AND ")
}

// PointsText writes short rules' points, or their start. Of several scores, it names those that get any.
func (b *Rulebook) PointsText(points []float64) string {
	var all []string
	for k, v := range points {
		if len(points) == 1 {
			return signed(literal("", v))
		}
		if v != 0 || k == len(points)-1 && all == nil {
			all = append(all, token(b.Outputs[k])+" "+signed(literal("", v)))
		}
	}
	return strings.Join(all, ", ")
}

// shortText writes the inputs with their terms, the outputs, and then a rule on each line.
func (b *Rulebook) shortText() string {
	const widest = 72 // a longer premise does not push the others' points out
	var text strings.Builder
	for _, line := range b.Preface {
		text.WriteString("# " + line + "\n")
	}
	text.WriteString(b.inputLines() + b.explainer.outputLines() + "\n")
	rows, width := [][]string{{"START " + b.PointsText(b.Start)}}, 0
	for _, r := range b.Rules {
		if n := len([]rune(premise(r.Conditions))); n <= widest {
			width = max(width, n)
		}
	}
	for _, r := range b.Rules {
		rows = append(rows, []string{fmt.Sprintf("IF %-*s THEN %s", width, premise(r.Conditions), b.PointsText(r.Points))})
		if r.Evidence != nil {
			rows[0] = []string{rows[0][0], "# of " + prose.Count(b.Rows, "row") + ", fires in"}
			rows[len(rows)-1] = append(rows[len(rows)-1], "# "+percent(float64(r.Evidence.Rows)/float64(b.Rows)))
		}
	}
	return text.String() + prose.Columns("", "ll", rows)
}

// inputLines defines each feature that the rules read.
func (b *Rulebook) inputLines() string {
	const width = 110
	var rows [][]string
	for _, f := range b.explainer.columns.features {
		var all []Condition
		for _, r := range b.Rules {
			all = append(all, slices.DeleteFunc(slices.Clone(r.Conditions), func(c Condition) bool { return c.Feature != f.name })...)
		}
		if len(all) == 0 {
			continue
		}
		rows = append(rows, []string{"input " + token(f.name), ""})
		for _, item := range inputItems(f, all) {
			switch last := rows[len(rows)-1]; {
			case last[1] == "":
				last[1] = item
			case len("input "+f.name+last[1]+item) > width-10:
				rows = append(rows, []string{"", item})
			default:
				last[1] += "; " + item
			}
		}
	}
	return prose.Columns("", "ll", rows)
}

func inputItems(f feature, conditions []Condition) (items []string) {
	if f.categories != nil {
		if slices.ContainsFunc(conditions, func(c Condition) bool { return c.Categories != nil }) {
			return []string{"categories: " + tokens(f.categories), "any other is missing"}
		}
		return []string{"categories", "missing counts as none"}
	}
	code := conditions[0].MissingCode
	ramps := slices.DeleteFunc(conditions, func(c Condition) bool { return c.Ramp == nil })
	slices.SortStableFunc(ramps, func(a, b Condition) int { return cmp.Compare(a.Ramp[0]+a.Ramp[1], b.Ramp[0]+b.Ramp[1]) })
	for _, c := range ramps {
		if item := c.Is + ": " + c.Detail; !slices.Contains(items, item) {
			items = append(items, item)
		}
	}
	if len(ramps) > 0 {
		items = append(items, "missing counts as "+literal(f.unit, *ramps[0].Fill))
	} else {
		items = []string{"numbers"}
	}
	if code != 0 {
		items = append(items, literal("", code)+" is missing")
	}
	if f.unit != "" {
		items = append(items, "in "+units.Measure(f.unit))
	}
	return items
}

// outputLines tells how the scores become the prediction.
func (e *Explainer) outputLines() (text string) {
	s := e.short
	for k, target := range e.schema.Targets {
		text += "output " + token(target.Name)
		switch s.Link {
		case "logit":
			text += fmt.Sprintf(" is %s with probability 1 / (1 + exp(-score)), else %s", token(e.classes[1]), token(e.classes[0]))
		case "softmax":
			text += " is one of (" + tokens(e.classes) + ") with probability exp(score) / sum(exp(score))"
		case "log":
			text += " = exp(score)"
		default:
			text += " = score"
		}
		for side, words := range []string{"; at least ", "; at most "} {
			if s.Bounds != nil && !notFinite(s.Bounds[k][side]) {
				text += words + literal("", s.Bounds[k][side])
			}
		}
		if target.Unit != "" {
			text += "; in " + units.Measure(target.Unit)
		}
		text += "\n"
	}
	if t := e.model.Threshold(); t != nil {
		text += fmt.Sprintf("predict %s from probability %s, else the likeliest other\n", token(t.Class), literal("", t.Probability))
	}
	return text
}

// pointsText works a row's score out from the rules that fired.
func (x *Explanation) pointsText() string {
	sum, size := x.Start, 0.0
	for _, f := range x.Fired {
		sum, size = sum+f.Weight*f.Score, max(size, math.Abs(f.Score))
	}
	number := func(v float64) string { return units.About("", v, cmp.Or(size, math.Abs(x.Start))/100) }
	rows := [][]string{{"rule", "degree", "× points", "= adds", "if"}, {"START", "", "", signed(literal("", x.Start))}}
	for _, f := range x.Fired {
		rows = append(rows, []string{strconv.Itoa(f.Rule), units.About("", f.Weight, 0.01), signed(literal("", f.Score)), signed(number(f.Weight * f.Score)), premise(f.Conditions)})
	}
	rows = append(rows, []string{"score", "", "", signed(number(sum)), map[string]string{"logit": "(the log-odds of " + plain(x.scored) + ")", "log": "(the prediction's logarithm)"}[x.link]})
	return "The rules that fired, with their points for " + plain(x.scored) + "\n" + prose.Columns("  ", "lrrrl", rows) + "\n"
}
