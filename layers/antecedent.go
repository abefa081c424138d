package layers

import (
	"slices"

	"github.com/fuzzygrad/fuzzygrad/graph"
)

// An Antecedent is the IF part of R rules over D features. Rule r uses set r
// of every feature.
type Antecedent struct {
	Membership Membership
	TNorm      TNorm
	Normaliser Normaliser
	Centre     *graph.Param // [R,D]
	Spread     *graph.Param // [R,D]; nil stands for spreads of 1
	// LogSpread tells that Spread holds the logarithms of the spreads, so that
	// training changes them by ratios and cannot take them through zero.
	LogSpread bool
}

// NewAntecedent returns an antecedent that trains the given sets in place.
func NewAntecedent(m Membership, t TNorm, n Normaliser, sets Sets) *Antecedent {
	if _, ok := m.(Spreadless); ok {
		sets.Spread = nil
	}
	return &Antecedent{Membership: m, TNorm: t, Normaliser: n, Centre: sets.Centre, Spread: sets.Spread}
}

// LogFiring returns ln(firing strength) [N,R] for x [N,D].
func (a *Antecedent) LogFiring(x graph.Expr) graph.Expr {
	g := x.Graph()
	if a.Membership == nil || a.TNorm == nil {
		return g.Errorf("layers: an antecedent needs a membership and a t-norm")
	}
	centre := g.Param(a.Centre)
	var spread graph.Expr
	switch {
	case a.Spread == nil:
		spread = filled(g, 1, centre.Shape()...)
	case a.LogSpread:
		spread = g.Param(a.Spread).Exp()
	default:
		spread = g.Param(a.Spread)
	}
	rows, features, rules := x.Dim(0), x.Dim(1), centre.Dim(0)
	if !hasShape(x, rows, features) || !hasShape(centre, rules, features) || !hasShape(spread, rules, features) {
		return g.Errorf("layers: inputs %v, centres %v and spreads %v are not [N D], [R D] and [R D]",
			x.Shape(), centre.Shape(), spread.Shape())
	}
	if z, ok := fuse(a.Membership, a.TNorm, x, centre, spread); ok {
		return z
	}
	l := expect(g, a.Membership, a.Membership.LogDegree(x.Unsqueeze(1), centre, spread), rows, rules, features)
	return expect(g, a.TNorm, a.TNorm.LogFiring(l), rows, rules)
}

// Weights returns the rule weights [N,R] for x [N,D].
func (a *Antecedent) Weights(x graph.Expr) graph.Expr {
	if a.Normaliser == nil {
		return x.Graph().Errorf("layers: an antecedent needs a normaliser")
	}
	z := a.LogFiring(x)
	return expect(x.Graph(), a.Normaliser, a.Normaliser.Weights(z), z.Shape()...)
}

func hasShape(x graph.Expr, shape ...int) bool { return slices.Equal(x.Shape(), shape) }

// expect returns what a component gave, or an error if it has another shape.
func expect(g *graph.Graph, component any, result graph.Expr, shape ...int) graph.Expr {
	if !hasShape(result, shape...) {
		return g.Errorf("layers: %T returned shape %v, not %v", component, result.Shape(), shape)
	}
	return result
}

// filled returns a constant with v in every element.
func filled(g *graph.Graph, v float64, shape ...int) graph.Expr {
	return g.Input(graph.NewParam("", graph.State, shape...).Fill(v).Data, shape...)
}
