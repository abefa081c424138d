package models

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/fuzzygrad/fuzzygrad/graph"
	"github.com/fuzzygrad/fuzzygrad/layers"
)

// probe tries the network on a few rows, for the mistakes in a user's components that training would not show.
func (d *Draft) probe() error {
	m, own := d.Module(), graph.ParamsOf(d.Module())
	if registry.AllBuiltin(m) {
		return nil
	}
	const rounding = 1e-9
	// survey returns, for some rows, the outputs and each layer's rule weights.
	survey := func(first, rows int) ([]float64, error) {
		g := graph.New(graph.Float64)
		y := m.Output(g.Constant(mat.DenseCopyOf(d.train.X.DenseRange(first, rows)).RawMatrix().Data, rows, columnsOf(d.train.X)))
		if want := []int{rows, d.shape().Outputs}; g.Err() == nil && !slices.Equal(y.Shape(), want) {
			return nil, fmt.Errorf("models: the network %T gives the shape %v for %d rows, not %v", m, y.Shape(), rows, want)
		}
		for _, p := range g.Params() {
			if !slices.Contains(own, p) {
				return nil, fmt.Errorf("models: the network uses the parameter %q, but has it in no exported field, so a model would lack it", p.Name)
			}
		}
		greatest := g.Scalar(0)
		for _, use := range layers.Uses(g) {
			if use.In.Dim(0) == rows {
				y = y.Concat(1, use.Weights)
			}
			if a, _ := use.Layer.Rules(); a != nil {
				greatest = greatest.Maximum(a.LogDegrees(use.In).Reshape(-1).Max(0))
			}
		}
		values, err := y.Reshape(-1).Concat(0, greatest.Reshape(1)).Eval()
		if err != nil {
			return nil, err
		}
		if l := values[len(values)-1]; l > rounding {
			return nil, fmt.Errorf("models: a membership is %.3g, above 1; LogDegree must return its logarithm", math.Exp(l))
		}
		return values[:len(values)-1], nil
	}
	rows := min(4, d.train.Count())
	together, err := survey(0, rows)
	for _, row := range []int{0, rows - 1} {
		var alone []float64
		if err == nil {
			alone, err = survey(row, 1)
		}
		for i := 0; i < len(alone) && len(together) == rows*len(alone); i++ {
			if among := together[row*len(alone)+i]; math.Abs(alone[i]-among) > rounding*max(1, math.Abs(among)) {
				return fmt.Errorf("models: an output or a rule's weight is %.3g for a row alone and %.3g among others; a component must not mix rows", alone[i], among)
			}
		}
	}
	return err
}

// checkOwned refuses to train a parameter that the model would not hold.
func checkOwned(trained, own []*graph.Param) error {
	for _, p := range trained {
		if own != nil && !slices.Contains(own, p) {
			return fmt.Errorf("models: the loss trains the parameter %q, which is not part of the network, so the model would lack it; "+
				"put it in an exported field of a layer, a transform or the spec's loss", p.Name)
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
