package explain

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/fuzzygrad/fuzzygrad/graph"
)

// A census holds what one rule is compared with.
type census struct {
	// For each feature: the mass of its cells, the mean of the rules' selections,
	// and the sum of the directions in which those lean.
	mass, usual, leanings [][]float64
	// power is that with which one degree enters a firing strength.
	power float64
}

// selection returns that of a clause, as the t-norm lets it act.
func (c census) selection(cl clause) []float64 { return cl.selection(c.mass[cl.feature], c.power) }

// leaning returns the direction, of length 1 or else 0, in which a clause's
// selection departs from all rows.
func (c census) leaning(cl clause) []float64 {
	direction := c.selection(cl)
	for k, mass := range c.mass[cl.feature] {
		direction[k] = (direction[k] - mass) / math.Sqrt(mass)
	}
	floats.Scale(1/max(floats.Norm(direction, 2), 1e-9), direction)
	return direction
}

// power measures the t-norm's mean ∂ln(strength)/∂ln(degree) where all degrees are
// high: 1 for a product of n, and 1/n for their geometric mean or their minimum.
func (e *Explainer) power() (float64, error) {
	n := e.reach
	step := 0.1 / float64(n)
	l := append(slices.Repeat([]float64{-step}, n), slices.Repeat([]float64{-2 * step}, n)...)
	z, err := e.net.Antecedent.TNorm.LogFiring(graph.New(graph.Float64).Input(l, 2, 1, n)).Eval()
	if err != nil || !(z[0] > z[1]) || notFinite(z[1]) {
		return 1, err
	}
	return (z[0] - z[1]) / (step * float64(n)), nil
}

func (e *Explainer) takeCensus() (c census, err error) {
	if c.power, err = e.power(); err != nil {
		return c, err
	}
	for j := range e.view.features {
		mass := e.view.mass(j)
		c.mass, c.usual = append(c.mass, mass), append(c.usual, slices.Clone(mass))
		c.leanings = append(c.leanings, make([]float64, len(mass)))
	}
	for r := range e.rules() {
		clauses, say := e.clauses(r), 1/float64(e.rules())
		if err := e.evaluate(clauses, e.view.cells); err != nil {
			return census{}, err
		}
		if e.shares != nil { // a rule that covers nearly all must still have rivals
			say = (say + e.shares[r]) / 2
		}
		for _, cl := range clauses {
			floats.AddScaled(c.usual[cl.feature], say, c.selection(cl))
			floats.AddScaled(c.usual[cl.feature], -say, c.mass[cl.feature])
			floats.Add(c.leanings[cl.feature], c.leaning(cl))
		}
	}
	for _, usual := range c.usual {
		for k := range usual {
			usual[k] = max(usual[k], 1e-12)
		}
	}
	return c, nil
}

// ranked returns a rule's clauses, the most salient first. To set its rule apart,
// a clause must select rows that differ both from all rows and from those that
// rules usually select, so it gets the lesser of the two divergences. That is
// discounted as far as the other rules lean the same way, only more or less.
func (e *Explainer) ranked(rule int, c census) ([]clause, error) {
	clauses := e.clauses(rule)
	if err := e.evaluate(clauses, e.view.cells); err != nil {
		return nil, err
	}
	for i, cl := range clauses {
		q := c.selection(cl)
		clauses[i].salience = max(0, min(stat.KullbackLeibler(q, c.mass[cl.feature]), stat.KullbackLeibler(q, c.usual[cl.feature])))
		leaning := c.leaning(cl)
		alike := (floats.Dot(leaning, c.leanings[cl.feature]) - floats.Dot(leaning, leaning)) / float64(max(1, e.rules()-1))
		clauses[i].salience *= 1 - min(max(alike, 0), 1)
		if math.IsInf(slices.Max(cl.logDegrees), -1) { // no set is choosier
			clauses[i].salience = math.Log(float64(len(q)))
		}
	}
	slices.SortStableFunc(clauses, func(a, b clause) int { return cmp.Compare(b.salience, a.salience) })
	return clauses, nil
}
