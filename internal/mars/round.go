package mars

import (
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/stat"
)

// powerBelow returns the greatest power of ten that is at most v.
func powerBelow(v float64) float64 { return math.Pow(10, math.Floor(math.Log10(v)+1e-9)) }

// stepBelow returns the greatest of 1, 5, 10, 50 and so on, or of their tenths, that is at most v.
func stepBelow(v float64) float64 {
	step := powerBelow(v)
	if 5*step <= v*(1+1e-9) {
		return 5 * step
	}
	return step
}

// roundTo returns the multiple of a step that is nearest to v, as its decimal digits would be read.
func roundTo(v, step float64) float64 {
	if steps := math.Abs(v / step); !(steps < 1e14) {
		return v
	}
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(math.Round(v/step)*step, 'g', 15, 64), 64) // it is a number
	if rounded == 0 {
		return 0 // and not -0
	}
	return rounded
}

func allWhole(values []float64) bool {
	return !slices.ContainsFunc(values, func(v float64) bool { return v != math.Trunc(v) })
}

// Median returns that of some values, rounded to a small part of their spread. Weights may be nil.
func Median(values, weights []float64) float64 {
	d := distributionOf(values, weights)
	median, spread := d.quantile(0.5), d.quantile(0.75)-d.quantile(0.25)
	if spread == 0 || len(d.values) == 2 {
		return median
	}
	return roundTo(median, powerBelow(spread/10))
}

// RoundEnds returns the rules with the ends of each ramp rounded to a small part of its width, and
// to whole numbers if its feature has only those. Rules that become the same are joined.
func RoundEnds(d Data, rules []Rule) (rounded []Rule) {
	before := TermsOf(rules)
	after := slices.Clone(before)
	for i, t := range after {
		if t.Levels == nil {
			after[i].Low, after[i].High = roundEnds(t.Low, t.High, d.Features[t.Feature].Values)
		}
	}
	for _, r := range rules {
		r = Rule{slices.Clone(r.Terms), slices.Clone(r.Points)}
		for i, t := range r.Terms {
			r.Terms[i] = after[slices.IndexFunc(before, t.Equal)]
		}
		same := slices.IndexFunc(rounded, func(other Rule) bool { return sameTerms(other.Terms, r.Terms) })
		if same < 0 {
			rounded = append(rounded, r)
			continue
		}
		for c, v := range r.Points {
			rounded[same].Points[c] += v
		}
	}
	return rounded
}

func roundEnds(low, high float64, values []float64) (_, _ float64) {
	if !(high > low) {
		high = low + max(1e-9*math.Abs(low), 1e-9)
	}
	step := stepBelow((high - low) / 10)
	if allWhole(values) {
		step = max(1, step)
	}
	if a, b := roundTo(low, step), roundTo(high, step); a < b {
		return a, b
	}
	low = roundTo((low+high-step)/2, step)
	return low, max(roundTo(low+step, step), math.Nextafter(low, math.Inf(1)))
}

// RoundPoints rounds each score's points, in place, to a power of ten that is at most its tolerance. The
// first rule makes up for what that does to the mean score. Others that are left with no points are dropped.
func RoundPoints(d Data, rules []Rule, tolerances []float64) []Rule {
	for k, r := range slices.Backward(rules) {
		share := stat.Mean(d.firing(r.Terms), d.Weights)
		for c, v := range r.Points {
			if r.Points[c] = roundTo(v, powerBelow(tolerances[c])); k > 0 {
				rules[0].Points[c] += share * (v - r.Points[c])
			}
		}
	}
	return append(rules[:1], slices.DeleteFunc(rules[1:], func(r Rule) bool { return slices.Min(r.Points) == 0 && slices.Max(r.Points) == 0 })...)
}
