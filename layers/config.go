package layers

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/fuzzygrad/fuzzygrad/graph"
	"github.com/fuzzygrad/fuzzygrad/internal/rowwise"
)

// A Config tells how to make fuzzy layers. Each gets its own copy of the components.
type Config struct {
	Rules       int // what the initialiser is asked for
	Order       int // the degree of the rules' polynomials
	Initialiser Initialiser
	Membership  Membership
	TNorm       TNorm
	Normaliser  Normaliser
}

// Antecedent places sets on some rows. It also returns any first biases that the initialiser gives.
func (c Config) Antecedent(data Examples, rng *rand.Rand) (*Antecedent, *graph.Param, error) {
	if c.Initialiser == nil {
		return nil, nil, errors.New("layers: there is no initialiser")
	}
	sets, err := c.Initialiser.Sets(data, c.Rules, rng)
	if err != nil {
		return nil, nil, err
	}
	a := NewAntecedent(c.Membership, c.TNorm, c.Normaliser, sets)
	if err := a.Validate(); err != nil {
		return nil, nil, err
	}
	a.Membership = Built(a.Membership, rng, a.Rules(), a.Columns())
	a.Join(c.TNorm, c.Normaliser, rng)
	return a, sets.Bias, nil
}

// TSK returns rules with their sets placed on some rows. Their conclusions are zero,
// unless the initialiser gives biases for that many outputs.
func (c Config) TSK(data Examples, outputs int, rng *rand.Rand) (*TSK, error) {
	a, bias, err := c.Antecedent(data, rng)
	if err != nil {
		return nil, err
	}
	if dim(bias, 1) != outputs {
		bias = nil
	}
	consequent, err := a.Consequent(outputs, c.Order, bias)
	if err != nil {
		return nil, err
	}
	return &TSK{Antecedent: *a, Consequent: *consequent}, nil
}

// Consequent returns polynomials of what the rules read, with slopes of zero and any given biases.
func (a *Antecedent) Consequent(outputs, order int, bias *graph.Param) (*Consequent, error) {
	c, err := NewConsequent(a.Rules(), a.Columns(), outputs, order)
	if err != nil {
		return nil, err
	}
	if bias != nil {
		if !slices.Equal(bias.Shape, c.Bias.Shape) {
			return nil, fmt.Errorf("layers: the first biases have shape %v, not %v", bias.Shape, c.Bias.Shape)
		}
		copy(c.Bias.Data, bias.Data)
	}
	if order > 0 {
		c.Reads = a.Base.Reads
	}
	return c, c.Validate()
}

// Through returns the examples with a module's outputs in place of X, to place the next layer on.
func (e Examples) Through(m Module) (Examples, error) {
	if m == nil || e.X == nil || e.X.IsEmpty() {
		return e, errors.New("layers: Through needs rows and a module")
	}
	var err error
	e.X, err = rowwise.New(graph.Float64, e.features(), m.Output).Apply(e.X)
	return e, err
}
