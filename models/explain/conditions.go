package explain

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/fuzzygrad/fuzzygrad/layers"
)

// A Condition is what a rule asks of one feature.
type Condition struct {
	Feature string `json:"feature"`
	// Is holds words such as "high", "married" or "not red or blue", and Detail,
	// for a number, those such as "about 280, give or take 35".
	Is     string `json:"is"`
	Detail string `json:"detail,omitempty"`
	// Salience tells how far the condition sets its rule apart. It is 0
	// for one that all values meet alike, and for one that all rules have.
	Salience float64 `json:"salience"`
}

// String returns the condition as a phrase.
func (c Condition) String() string { return phrase(c.Feature, c.Is, c.Detail) }

// word puts a clause into words, and returns also a case that fits them: how
// much of it lies at each of the feature's cells, for a feature with levels.
func (e *Explainer) word(cl clause, c census) (_ Condition, mixture []float64) {
	f, mass := e.view.features[cl.feature], c.mass[cl.feature]
	condition := Condition{Feature: f.name, Salience: cl.salience}
	levels := e.view.levels(cl.feature)
	if levels == nil {
		condition.Is, condition.Detail, _ = e.wordNumber(cl, mass)
		return condition, nil
	}
	// The words should hold of the set itself and also tell it from the other rules'.
	q, usual, compared := c.selection(cl), c.usual[cl.feature], false
	chosen, negated := favoured(q, mass, usual)
	if chosen == nil {
		chosen, negated = favoured(q, usual, usual)
		if compared = chosen != nil; !compared {
			chosen, negated = favoured(q, mass, mass)
		}
	}
	var names []string
	for _, k := range chosen {
		names = append(names, levels[k])
	}
	switch condition.Is = list(names, "or", 4); {
	case chosen == nil:
		condition.Is = "anything"
		return condition, mass
	case compared:
		condition.Is += map[bool]string{false: " more", true: " less"}[negated] + " often than in other rules"
		return condition, cl.selection(mass, 1)
	case negated:
		condition.Is = "not " + condition.Is
	}
	mixture = slices.Clone(mass)
	for k := range mixture {
		if slices.Contains(chosen, k) == negated {
			mixture[k] = 0
		}
	}
	floats.Scale(1/floats.Sum(mixture), mixture)
	return condition, mixture
}

// favoured returns the few levels that make up most of what selection q has more
// of than two others or, if that is shorter to say, of what it has less of.
func favoured(q, one, another []float64) (levels []int, negated bool) {
	const most, negligible = 0.85, 1e-11
	leading := func(sign float64) []int {
		gain := make([]float64, len(q))
		for k := range gain {
			gain[k] = max(0, min(sign*(q[k]-one[k]), sign*(q[k]-another[k])))
		}
		order, total, taken := bySize(gain), floats.Sum(gain), 0
		if total < negligible {
			return nil
		}
		for sum := 0.0; sum < most*total; taken++ {
			sum += gain[order[taken]]
		}
		return order[:taken]
	}
	more, less := leading(1), leading(-1)
	if more == nil || len(more) > 2 && len(less) > 0 && len(less) < len(more) {
		return less, true
	}
	return more, false
}

// wordNumber puts a set on a number into words, and returns a value that fits it.
func (e *Explainer) wordNumber(cl clause, mass []float64) (word, detail string, typical float64) {
	set, in := cl.sets[0].Set, e.view.inputs[cl.sets[0].Feature]
	if _, shaped := set.Membership.(layers.Parametric); shaped {
		cells := e.view.cells(cl.feature)
		if edge, rising, ok := shoulder(cells, cl.logDegrees); ok {
			typical = floats.Dot(cells, cl.selection(mass, 1))
			if rising {
				return grade(in, typical), "from about " + about(edge, in.Deviation) + " up", typical
			}
			return grade(in, typical), "up to about " + about(edge, in.Deviation), typical
		}
	}
	centre, spread := set.Summary()
	centre, spread = in.Offset+in.Scale*centre, in.Scale*spread
	typical, size := min(max(centre, in.Min), in.Max), min(in.Deviation, cmp.Or(spread, in.Deviation))
	switch {
	case centre < in.Min-spread/2:
		detail = "towards " + about(in.Min, in.Deviation) + ", the lowest seen"
	case centre > in.Max+spread/2:
		detail = "towards " + about(in.Max, in.Deviation) + ", the highest seen"
	case spread > (in.Max-in.Min)/2:
		detail = "about " + about(typical, size) + ", loosely"
	default:
		detail = "about " + about(typical, size) + ", give or take " + about(spread, size)
	}
	return grade(in, typical), detail, typical
}

// shoulder reports whether a set only rises, or only falls, over some cells, and
// where it is then halfway.
func shoulder(cells, logDegrees []float64) (edge float64, rising, ok bool) {
	first, last := math.Exp(logDegrees[0]), math.Exp(logDegrees[len(cells)-1])
	rising = last > first
	half := (first + last) / 2
	for k := 1; k < len(cells); k++ {
		before, after := math.Exp(logDegrees[k-1]), math.Exp(logDegrees[k])
		if math.Abs(after-before) > 0.02 && after > before != rising {
			return 0, false, false
		}
		if before < half != (after < half) {
			edge = cells[k-1] + (cells[k]-cells[k-1])*(half-before)/(after-before)
		}
	}
	return edge, rising, math.Abs(last-first) > 0.1
}
