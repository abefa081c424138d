package models

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/fuzzygrad/fuzzygrad/graph"
	"github.com/fuzzygrad/fuzzygrad/internal/prep"
)

// probe tries a network that has components of the user's own on a few rows,
// for the mistakes that training would not show.
func (n *Network) probe(x *prep.Matrix) error {
	a := &n.Antecedent
	parts := []any{n.Front, a.Membership, a.TNorm, a.Normaliser}
	for _, kind := range slices.Concat(a.Kinds...) {
		parts = append(parts, kind)
	}
	if !slices.ContainsFunc(parts, func(part any) bool { return part != nil && !isBuiltin(part) }) {
		return nil
	}
	weigh := func(first, rows int) (weights, logDegrees []float64, err error) {
		g := graph.New(graph.Float64)
		h := n.Features(g.Constant(mat.DenseCopyOf(denseRange(x, first, rows)).RawMatrix().Data, rows, columnsOf(x)))
		w := n.normalised(n.logFiring(h))
		for _, p := range g.Params() {
			if !slices.Contains(n.Params(), p) {
				return nil, nil, fmt.Errorf("models: a component brings the parameter %q, which all its models would share; "+
					"train such numbers in a layers.Parametric membership or in a Front, or with a Trainer of your own", p.Name)
			}
		}
		r, err := g.Compile(w, a.LogDegrees(h))
		if err == nil {
			err = r.Run()
		}
		if err != nil {
			return nil, nil, err
		}
		return r.Output(0), r.Output(1), nil
	}
	rows := min(4, rowsOf(x))
	together, logDegrees, err := weigh(0, rows)
	if err != nil {
		return err
	}
	const rounding = 1e-9
	if greatest := slices.Max(logDegrees); greatest > rounding {
		return fmt.Errorf("models: a membership is %.3g, above 1; LogDegree must return its logarithm", math.Exp(greatest))
	}
	for _, row := range []int{0, rows - 1} {
		alone, _, err := weigh(row, 1)
		if err != nil {
			return err
		}
		for r, w := range alone {
			if among := together[row*len(alone)+r]; math.Abs(w-among) > rounding {
				return fmt.Errorf("models: rule %d has the weight %.3g for a row alone and %.3g among others; a component must not mix rows", r+1, w, among)
			}
		}
	}
	return nil
}

// checkOwns refuses to train a parameter that a model of n would not hold.
func (n *Network) checkOwns(trained []*graph.Param) error {
	own := n.Params()
	if b := n.BatchNorm; b != nil {
		own = append(own, b.Scale, b.Offset)
	}
	for _, p := range trained {
		if !slices.Contains(own, p) {
			return fmt.Errorf("models: the loss trains the parameter %q, which is not part of the network, so the model would lack it; "+
				"put it in a Front, or train with a Trainer of your own", p.Name)
		}
	}
	return nil
}

// checkRoles refuses a role that is most likely misspelt: neither built in, nor that of a parameter.
func checkRoles(roles []graph.Role, params []*graph.Param) error {
	known := []graph.Role{graph.Centre, graph.Spread, graph.Slope, graph.SharedSlope, graph.Bias, graph.Gate, graph.Front, graph.State}
	for _, p := range params {
		if !slices.Contains(known, p.Role) {
			known = append(known, p.Role)
		}
	}
	for _, role := range roles {
		if !slices.Contains(known, role) {
			return fmt.Errorf("models: no parameter has the role %q; the roles are %q", role, known)
		}
	}
	return nil
}
