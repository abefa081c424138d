package layers

import (
	"fmt"

	"github.com/fuzzygrad/fuzzygrad/graph"
	"github.com/fuzzygrad/fuzzygrad/internal/poly"
)

// A Consequent is the THEN part of R rules: for each rule and each of C
// outputs, a bias plus a weighted sum of P terms of the input.
//
// The terms are the monomials of degree 1 to Order, by degree and then in
// lexical order: x₁, x₂, x₁², x₁x₂, x₂², ... With Support they are instead
// (1 + x·s)^Order for each of its rows s, which can stand for a polynomial with
// far too many monomials to list.
type Consequent struct {
	Order   int
	Bias    *graph.Param // [R,C]
	Slope   *graph.Param // [R,C,P]; nil if Order is 0
	Support *graph.Param // [P,D] or nil
}

// maxSlopes bounds what NewConsequent will allocate.
const maxSlopes = 1<<31 - 1

// NewConsequent returns polynomials of the given order with all coefficients zero.
func NewConsequent(rules, features, outputs, order int) (*Consequent, error) {
	if rules < 1 || features < 1 || outputs < 1 || order < 0 {
		return nil, fmt.Errorf("layers: no consequent has %d rules, %d features, %d outputs and order %d", rules, features, outputs, order)
	}
	terms := poly.Count(features, order)
	if slopes := float64(rules) * float64(outputs) * max(1, terms); slopes > maxSlopes {
		return nil, fmt.Errorf("layers: order %d on %d features needs %.3g coefficients; lower the order", order, features, slopes)
	}
	c := &Consequent{Order: order, Bias: graph.NewParam("bias", graph.Bias, rules, outputs)}
	if order > 0 {
		c.Slope = graph.NewParam("slope", graph.Slope, rules, outputs, int(terms))
	}
	return c, nil
}

// Output returns the network's outputs [N,C] for x [N,D] and rule weights [N,R].
func (c *Consequent) Output(x, weights graph.Expr) graph.Expr { return c.Mix(c.Terms(x), weights) }

// Terms returns the terms [N,P] of x [N,D]. For order 0 it returns x, whose
// values are then not used.
func (c *Consequent) Terms(x graph.Expr) graph.Expr {
	g := x.Graph()
	switch {
	case c.Order < 0:
		return g.Errorf("layers: a consequent cannot have order %d", c.Order)
	case c.Order == 0:
		return x
	case c.Support != nil:
		return power(x.MatMul(g.Param(c.Support).Transpose()).Shift(1), c.Order)
	}
	if want, got := poly.Count(x.Dim(1), c.Order), g.Param(c.Slope).Dim(2); want != float64(got) {
		return g.Errorf("layers: inputs %v have %.0f terms of order %d, but there are %d slopes each", x.Shape(), want, c.Order, got)
	}
	last, higher := x, []graph.Expr(nil)
	for _, step := range poly.Steps(x.Dim(1), c.Order) {
		last = last.Gather(1, step.Term).Mul(x.Gather(1, step.Feature))
		higher = append(higher, last)
	}
	return x.Concat(1, higher...)
}

// power returns x^n for n >= 1, by squaring.
func power(x graph.Expr, n int) graph.Expr {
	switch {
	case n == 1:
		return x
	case n%2 == 0:
		return power(x, n/2).Square()
	}
	return power(x, n-1).Mul(x)
}

// RuleOutputs returns what each rule says, [N,R,C], for terms [N,P].
func (c *Consequent) RuleOutputs(terms graph.Expr) graph.Expr {
	g := terms.Graph()
	bias := g.Param(c.Bias)
	rows, rules, outputs := terms.Dim(0), bias.Dim(0), bias.Dim(1)
	if c.Order == 0 {
		return g.Zeros(rows, 1, 1).Add(bias)
	}
	slope := g.Param(c.Slope).Reshape(rules*outputs, terms.Dim(1))
	return terms.MatMul(slope.Transpose()).Reshape(rows, rules, outputs).Add(bias)
}

// Mix returns Σ_r weights[n,r] RuleOutputs[n,r,c], from one op.
func (c *Consequent) Mix(terms, weights graph.Expr) graph.Expr {
	g := weights.Graph()
	bias := g.Param(c.Bias)
	if c.Order == 0 {
		return weights.MatMul(bias)
	}
	slope := g.Param(c.Slope)
	s := mixShape{rows: terms.Dim(0), terms: terms.Dim(1), rules: bias.Dim(0), outputs: bias.Dim(1)}
	if !hasShape(terms, s.rows, s.terms) || !hasShape(weights, s.rows, s.rules) ||
		!hasShape(slope, s.rules, s.outputs, s.terms) || !hasShape(bias, s.rules, s.outputs) {
		return g.Errorf("layers: terms %v, weights %v, slopes %v and biases %v are not [N P], [N R], [R C P] and [R C]",
			terms.Shape(), weights.Shape(), slope.Shape(), bias.Shape())
	}
	op := graph.Op{Name: "Mix", Shape: []int{s.rows, s.outputs}, Float64: &mix[float64]{mixShape: s}, Float32: &mix[float32]{mixShape: s}}
	return graph.Apply(op, terms, weights, slope, bias)
}
