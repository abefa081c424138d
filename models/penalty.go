package models

import (
	"slices"

	"github.com/fuzzygrad/fuzzygrad/graph"
)

// An l2Penalty pulls a parameter towards where it started.
type l2Penalty struct {
	param    *graph.Param
	start    []float64 // nil for zeros
	strength float64
}

// penalties returns those that [Spec.Penalty] asks for, at the present values.
func (d *Draft) penalties() (all []l2Penalty) {
	for _, p := range graph.ParamsOf(d.Module(), d.loss) {
		if strength := d.spec.Penalty[p.Role]; strength > 0 {
			l := l2Penalty{param: p, strength: strength / (2 * (float64(d.train.Count()) + d.earlier.Weight()))}
			if slices.ContainsFunc(p.Data, func(v float64) bool { return v != 0 }) {
				l.start = slices.Clone(p.Data)
			}
			all = append(all, l)
		}
	}
	return all
}

// on returns strength |param - start|².
func (l l2Penalty) on(g *graph.Graph) graph.Expr {
	drift := g.Param(l.param)
	if l.start != nil {
		drift = drift.Sub(g.Constant(l.start, l.param.Shape...))
	}
	return drift.Square().SumAll().Scale(l.strength)
}
