package models

import (
	"github.com/fuzzygrad/fuzzygrad/graph"
	"github.com/fuzzygrad/fuzzygrad/layers"
)

// Custom returns the spec for a network of your own, with the scaling, losses and training of [HTSK].
// To save its model, give each of your types a name with [Register].
func Custom(build func(Setup) (layers.Module, error)) Spec {
	s := HTSK()
	s.Name, s.Module = "custom", build
	return s
}

// IT2TSK returns ten interval type-2 rules, with Gaussian sets of uncertain spread and
// Karnik-Mendel type reduction. For others, set Membership, and Module to [IntervalRules].
func IT2TSK() Spec {
	s := Custom(IntervalRules(layers.KarnikMendel{}))
	s.Name, s.Membership = "it2-tsk", layers.UncertainSpread{}
	s.Penalty = map[graph.Role]float64{graph.Centre: 0.1, graph.Spread: 0.1} // or the intervals shrink to nothing on clean data
	return s
}

// IntervalRules returns the [Spec.Module] of one [layers.IntervalTSK].
func IntervalRules(reducer layers.TypeReducer) func(Setup) (layers.Module, error) {
	return func(s Setup) (layers.Module, error) { return s.Config.IntervalTSK(s.Data, s.Outputs, reducer, s.Rand) }
}

// StackedTSK returns two layers of five [HTSK] rules. The first makes four features, and the second reads those.
func StackedTSK() Spec {
	s := Custom(func(s Setup) (layers.Module, error) { return s.Config.Stack(s.Data, []int{4, s.Outputs}, s.Rand) })
	s.Name, s.Rules = "stacked-tsk", 5
	return s
}
