package models

import (
	"github.com/fuzzygrad/fuzzygrad/graph"
)

// Linear returns a single rule, and so a logistic or a ridge regression: the
// model that more rules have to beat. It is trained as [Dense] is, and chooses
// its penalty on the same inner folds.
func Linear() Spec {
	s := Dense()
	s.Name, s.InputScaling, s.Rules, s.SharedSlope = "linear", Standardised, 1, false
	s.Frozen = []graph.Role{graph.Centre, graph.Spread}
	s.Choose = func(s Spec, data Shape) Choice {
		if data.wide() {
			return solveWide(s, data, penalty{slopes: 1})
		}
		return choosePenalty(s, data, penalty{slopes: 0.01}, penalty{slopes: 30}, penalty{slopes: 1})
	}
	return s
}
