package mars

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// prices holds what a rule must gain, in nats.
type prices struct {
	rule, term float64 // for one of a single term, and for each further term
	ramp       float64 // for a second ramp that goes the same way on a feature
	narrow     float64 // at most, for a ramp between near knots
	level      float64 // for each nat that it takes to name a set of categories
}

func pricesFor(d Data) prices {
	unit := 1 + 0.25*float64(max(0, len(d.Targets)-2))
	// In a long table, a sure gain can be too small to be worth reading.
	slight := 5e-5 * floats.Sum(d.Weights)
	return prices{rule: unit*0.75 + slight, term: unit*3 + slight/2, ramp: unit*1.5 + slight/2, narrow: unit * 5, level: unit * 0.5}
}

func (s *search) price(terms []Term) float64 {
	price := s.prices.rule + s.prices.term*float64(len(terms)-1)
	for _, t := range terms {
		price += s.choicePrice(t) / float64(len(terms))
	}
	return price
}

// choicePrice returns the price of having picked a term among the many of its feature.
func (s *search) choicePrice(t Term) float64 {
	g := &s.grids[t.Feature]
	if t.Levels != nil {
		return s.levelsPrice(g.bins-1, len(t.Levels))
	}
	return s.rampPrice(g, slices.Index(g.knots, t.High)-slices.Index(g.knots, t.Low))
}

func (s *search) rampPrice(g *grid, span int) float64 {
	return s.prices.narrow * (1 - float64(span)/float64(g.bins-1))
}

// levelsPrice goes by the logarithm of the binomial coefficient.
func (s *search) levelsPrice(levels, named int) (price float64) {
	for i := range named {
		price += s.prices.level * math.Log(float64(levels-i)/float64(i+1))
	}
	return price
}
