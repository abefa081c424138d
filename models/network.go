package models

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/fuzzygrad/fuzzygrad/graph"
	"github.com/fuzzygrad/fuzzygrad/layers"
)

// A Network is the layers of a model. It works on encoded inputs x [N,D]:
//
//	h = Features(x)          what the rules read: x, unless there is a front
//	w = Weights(h)    [N,R]
//	y = Consequent.Mix(Terms(h), w)
type Network struct {
	// Front, unless nil, comes before the rules, and FrontParams are its parameters.
	Front       Front
	FrontParams []*graph.Param

	Antecedent layers.Antecedent
	Consequent layers.Consequent

	// TermNorm, unless nil, normalises each row's terms, so that the rules are not
	// polynomials in h. A fitted model has its scale and offset folded into them.
	TermNorm *layers.LayerNorm
	// WeightNorm, unless nil, normalises each row's weights, and WeightReLU then
	// drops the negative ones. They no longer sum to 1.
	WeightNorm *layers.LayerNorm
	WeightReLU bool

	// The rest serves training alone, and is nil in a fitted model. See [Gating].
	BatchNorm                         *layers.BatchNorm
	DegreeGates, TermGates, RuleGates *layers.Gates

	shared  *graph.Param // slopes [P,C] that add to every rule's
	dropper *dropper
}

// Output returns the outputs [N,C] for x [N,D]. Only batch normalisation and
// DropRule care whether this is for training.
func (n *Network) Output(x graph.Expr, training bool) graph.Expr {
	h := n.Features(x)
	y, _ := n.conclude(h, n.logFiring(h), training)
	return y
}

// Features returns what the rules read, [N,H], for x [N,D].
func (n *Network) Features(x graph.Expr) graph.Expr {
	g := x.Graph()
	if n.Front == nil {
		return x
	}
	var params []graph.Expr
	for _, p := range n.FrontParams {
		params = append(params, g.Param(p))
	}
	h := n.Front.Output(x, params)
	if len(h.Shape()) != 2 || h.Dim(0) != x.Dim(0) {
		return g.Errorf("models: the front %T returned shape %v for inputs %v", n.Front, h.Shape(), x.Shape())
	}
	return h
}

// Weights returns the factors [N,R] of the rules' outputs, for features h.
func (n *Network) Weights(h graph.Expr) graph.Expr { return n.mixing(n.normalised(n.logFiring(h))) }

// Terms returns what the rules' slopes multiply, for features h.
func (n *Network) Terms(h graph.Expr) graph.Expr { return n.terms(h, false) }

func (n *Network) logFiring(h graph.Expr) graph.Expr {
	if n.DegreeGates != nil {
		return n.Antecedent.GatedLogFiring(h, n.DegreeGates.Openings(h.Graph()))
	}
	return n.Antecedent.LogFiring(h)
}

func (n *Network) normalised(z graph.Expr) graph.Expr {
	if n.Antecedent.Normaliser == nil {
		return z.Graph().Errorf("models: a network needs a normaliser")
	}
	w := n.Antecedent.Normaliser.Weights(z)
	if !slices.Equal(w.Shape(), z.Shape()) {
		return z.Graph().Errorf("models: %T returned shape %v, not %v", n.Antecedent.Normaliser, w.Shape(), z.Shape())
	}
	return w
}

func (n *Network) mixing(w graph.Expr) graph.Expr {
	if n.WeightNorm != nil {
		w = n.WeightNorm.Output(w)
	}
	if n.WeightReLU {
		w = w.ReLU()
	}
	if n.RuleGates != nil {
		w = w.Mul(n.RuleGates.Openings(w.Graph()))
	}
	return w
}

func (n *Network) terms(h graph.Expr, training bool) graph.Expr {
	if n.TermGates != nil {
		h = h.Mul(n.TermGates.Openings(h.Graph()))
	}
	terms := n.Consequent.Terms(h)
	switch {
	case n.TermNorm != nil:
		return n.TermNorm.Output(terms)
	case n.BatchNorm == nil:
		return terms
	case training:
		return n.BatchNorm.Train(terms)
	}
	return n.BatchNorm.Predict(terms)
}

// conclude returns the outputs for features h and ln(firing strength) z, and the
// normalised firing strengths.
func (n *Network) conclude(h, z graph.Expr, training bool) (y, normalised graph.Expr) {
	if training && n.dropper != nil {
		z = n.dropper.drop(z)
	}
	normalised = n.normalised(z)
	terms, w := n.terms(h, training), n.mixing(normalised)
	y = n.Consequent.Mix(terms, w)
	if n.shared == nil {
		return y, normalised
	}
	common := terms.MatMul(h.Graph().Param(n.shared))
	if w != normalised { // they need not sum to 1
		common = common.Mul(w.Sum(1).Unsqueeze(1))
	}
	return y.Add(common), normalised
}

// Params returns the network's parameters, without batch normalisation's.
func (n *Network) Params() []*graph.Param {
	params := append(slices.Clone(n.FrontParams), n.shared)
	for _, s := range n.slots() {
		params = append(params, *s.param)
	}
	for _, gates := range []*layers.Gates{n.DegreeGates, n.TermGates, n.RuleGates} {
		if gates != nil && !slices.Contains(params, gates.Param) {
			params = append(params, gates.Param)
		}
	}
	return slices.DeleteFunc(params, func(p *graph.Param) bool { return p == nil })
}

// A slot is the place of a parameter, with its name in a model file.
type slot struct {
	name  string
	role  graph.Role
	param **graph.Param
}

// slots returns those of a fitted model's rules.
func (n *Network) slots() []slot {
	a, c := &n.Antecedent, &n.Consequent
	slots := []slot{
		{"centre", graph.Centre, &a.Centre}, {"spread", graph.Spread, &a.Spread},
		{"points", graph.Centre, &a.Points}, {"shape", graph.Spread, &a.Shape},
		{"bias", graph.Bias, &c.Bias}, {"slope", graph.Slope, &c.Slope},
		{"support", graph.State, &c.Support}, {"offset", graph.Bias, &c.Offset},
	}
	if l := n.TermNorm; l != nil {
		slots = append(slots, slot{"term_scale", graph.Slope, &l.Scale}, slot{"term_offset", graph.Bias, &l.Offset})
	}
	if l := n.WeightNorm; l != nil {
		slots = append(slots, slot{"weight_scale", graph.Slope, &l.Scale}, slot{"weight_offset", graph.Bias, &l.Offset})
	}
	return slots
}

// setLogSpread changes how the spreads are held, but not what they are.
func (n *Network) setLogSpread(on bool) {
	a := &n.Antecedent
	if a.Spread == nil || a.LogSpread == on {
		return
	}
	for i, s := range a.Spread.Data {
		if a.Spread.Data[i] = math.Exp(s); on {
			a.Spread.Data[i] = math.Log(math.Abs(s))
		}
	}
	a.LogSpread = on
}

// clone returns a copy of what a fitted model has, which shares no array with n.
func (n *Network) clone() *Network {
	cloneNorm := func(l *layers.LayerNorm) *layers.LayerNorm {
		if l == nil {
			return nil
		}
		return &layers.LayerNorm{Scale: l.Scale.Clone(), Offset: l.Offset.Clone()}
	}
	c := &Network{
		Front: n.Front, Antecedent: *n.Antecedent.Clone(), Consequent: *n.Consequent.Clone(),
		TermNorm: cloneNorm(n.TermNorm), WeightNorm: cloneNorm(n.WeightNorm), WeightReLU: n.WeightReLU,
	}
	for _, p := range n.FrontParams {
		c.FrontParams = append(c.FrontParams, p.Clone())
	}
	return c
}

// folded returns a copy, without the gates, in which all else that serves only
// training has been folded into plain rules.
func (n *Network) folded() (*Network, error) {
	c := n.clone()
	c.setLogSpread(false)
	if n.shared != nil {
		terms, outputs := n.shared.Shape[0], n.shared.Shape[1]
		for i := range c.Consequent.Slope.Data {
			c.Consequent.Slope.Data[i] += n.shared.Data[i%terms*outputs+i/terms%outputs]
		}
	}
	switch {
	case c.TermNorm != nil:
		return c, c.TermNorm.Fold(&c.Consequent)
	case n.BatchNorm != nil:
		return c, n.BatchNorm.Fold(&c.Consequent)
	}
	return c, nil
}

// validate checks a network from outside, before anything is allocated for it.
// Building its graph checks the rest.
func (n *Network) validate(outputs int) error {
	if n == nil {
		return errors.New("there is no network")
	}
	a, c := &n.Antecedent, &n.Consequent
	if err := errors.Join(a.Validate(), c.Validate()); err != nil {
		return err
	}
	switch {
	case n.gated():
		return errors.New("a model cannot have gates")
	case n.Front == nil && n.FrontParams != nil || slices.Contains(n.FrontParams, nil):
		return errors.New("the front and its parameters do not suit each other")
	case c.Order > maxOrder:
		return fmt.Errorf("no model has order %d", c.Order)
	case !slices.Equal(c.Bias.Shape, []int{n.rules(), outputs}):
		return fmt.Errorf("biases %v do not suit %d rules and %d outputs", c.Bias.Shape, n.rules(), outputs)
	case n.TermNorm != nil && (c.Order == 0 || n.BatchNorm != nil):
		return errors.New("layer normalisation of the terms does not suit order 0 or batch normalisation")
	}
	for _, p := range n.Params() {
		if slices.ContainsFunc(p.Data, notFinite) {
			return fmt.Errorf("the parameter %q is not finite", p.Name)
		}
	}
	return nil
}

func (n *Network) gated() bool {
	return n.DegreeGates != nil || n.TermGates != nil || n.RuleGates != nil
}

func (n *Network) rules() int { return n.Antecedent.Rules() }

// reach returns the number of features that each rule reads.
func (n *Network) reach() int {
	shape := n.Antecedent.Params()[0].Shape
	return shape[len(shape)-1]
}

// width bounds the numbers per row in any node of the network, for some inputs.
func (n *Network) width(inputs int) int {
	widths := []int{inputs, n.rules() * n.reach(), count(n.Consequent.Bias)}
	if slope := n.Consequent.Slope; slope != nil {
		widths = append(widths, slope.Shape[2])
	}
	return slices.Max(widths)
}

// count returns the number of values in some parameters, which may be nil.
func count(params ...*graph.Param) (total int) {
	for _, p := range params {
		if p != nil {
			total += len(p.Data)
		}
	}
	return total
}
