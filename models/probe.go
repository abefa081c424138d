package models

import (
	"fmt"
	"slices"

	"github.com/fuzzygrad/fuzzygrad/graph"
	"github.com/fuzzygrad/fuzzygrad/internal/training"
)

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

// probe tries a network that has components of the user's own.
func (d *Draft) probe() error {
	if registry.AllBuiltin(d.Module()) {
		return nil
	}
	return training.Probe(d.Module(), d.train.X, d.shape().Outputs)
}
