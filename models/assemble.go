package models

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/fuzzygrad/fuzzygrad/graph"
	"github.com/fuzzygrad/fuzzygrad/internal/poly"
	"github.com/fuzzygrad/fuzzygrad/internal/rowwise"
	"github.com/fuzzygrad/fuzzygrad/layers"
)

// placeSets gives the draft a network with a front and sets: a copy of its start,
// if it has one. The consequent may hold anything from nothing to trained rules.
func (d *Draft) placeSets() error {
	s, data := d.spec, d.train.shape()
	if d.start != nil {
		d.Network = d.start.clone()
		d.Network.Antecedent.TNorm, d.Network.Antecedent.Normaliser = s.TNorm, s.Normaliser
		return d.Network.probe(d.train.x)
	}
	d.Network = &Network{Front: s.Front}
	if s.Front != nil {
		d.Network.FrontParams = s.Front.Init(data.Inputs, s.random(streamFront))
	}
	// An initialiser takes its rows whole, so many categories leave room for fewer rows.
	const mostValues, leastRows = 1 << 23, 1000
	seen := d.train
	if !seen.x.IsDense() {
		seen = seen.atMost(max(leastRows, mostValues/(data.Inputs-columnsOf(seen.x.Cells))), s.random(streamHoldout))
	}
	h, err := d.features(seen.x.Dense())
	if err != nil {
		return err
	}
	if err := s.checkSize(s.Rules, float64(s.Rules)*float64(columnsOf(h)+data.Outputs)); err != nil {
		return err
	}
	sets, err := s.Initialiser.Sets(layers.Examples{X: h, Y: seen.y, Labels: seen.labels}, s.Rules, s.random(streamSets))
	if err != nil {
		return err
	}
	d.Network.Antecedent, d.Network.Consequent.Bias = *layers.NewAntecedent(s.Membership, s.TNorm, s.Normaliser, sets), sets.Bias
	if err := d.Network.Antecedent.Validate(); err != nil {
		return err
	}
	if err := d.Network.probe(d.train.x); err != nil {
		return err
	}
	if rules := d.Network.rules(); rules < s.Rules {
		d.note(fmt.Sprintf("using %d rules, not %d: there are too few distinct rows", rules, s.Rules))
	}
	return nil
}

// features returns what the rules read for some inputs, which may be those themselves.
func (d *Draft) features(x *mat.Dense) (*mat.Dense, error) {
	if d.Network.Front == nil {
		return x, nil
	}
	return finite(rowwise.New(graph.Float64, columnsOf(x), d.Network.Features).Apply(x))
}

func (d *Draft) featureCount() int {
	return d.Network.Features(graph.New(graph.Float64).Zeros(1, columnsOf(d.train.x))).Dim(1)
}

// assemble gives the draft a network that is ready for training.
func (d *Draft) assemble() error {
	if err := d.placeSets(); err != nil {
		return err
	}
	s, n := d.spec, d.Network
	if err := checkRoles(slices.Sorted(maps.Keys(s.Penalty)), n.FrontParams); err != nil {
		return err
	}
	n.setLogSpread(s.LogSpread)
	// A normalisation would change what inherited slopes mean.
	if c := n.Consequent; c.Bias == nil || c.Order != s.Order || s.BatchNorm || s.LayerNorm || s.WeightNorm {
		if err := d.newConsequent(); err != nil {
			return err
		}
	}
	data := d.train.shape()
	if s.DropRule > 0 {
		n.dropper = &dropper{s.DropRule, s.random(streamDropRule)}
	}
	if s.WeightNorm {
		n.WeightNorm, n.WeightReLU = layers.NewLayerNorm(n.rules()), s.WeightReLU
		n.Consequent.Offset = graph.NewParam("offset", graph.Bias, data.Outputs)
	}
	if s.Order == 0 {
		return nil
	}
	terms := n.Consequent.Slope.Shape[2]
	if n.Consequent.Reads != nil {
		terms = d.featureCount()
	}
	switch {
	case n.Consequent.Reads != nil && s.SharedSlope:
		return errors.New("models: rules that read different inputs cannot share a slope; turn SharedSlope off")
	case s.BatchNorm:
		n.BatchNorm = layers.NewBatchNorm(terms)
	case s.LayerNorm:
		n.TermNorm = layers.NewLayerNorm(terms)
	}
	if s.SharedSlope {
		n.shared = graph.NewParam("shared slope", graph.SharedSlope, terms, data.Outputs)
	}
	return nil
}

// newConsequent gives the network slopes of zero, and keeps any biases that it has.
func (d *Draft) newConsequent() error {
	s, n, outputs := d.spec, d.Network, columnsOf(d.train.y)
	rules, reach := n.rules(), n.reach()
	if err := s.checkSize(rules, float64(rules)*(2*float64(reach)+float64(outputs)*(poly.Count(reach, s.Order)+1))); err != nil {
		return err
	}
	c, err := layers.NewConsequent(rules, reach, outputs, s.Order)
	if err != nil {
		return err
	}
	if bias := n.Consequent.Bias; bias != nil {
		if !slices.Equal(bias.Shape, c.Bias.Shape) {
			return fmt.Errorf("models: the first biases have shape %v, not %v", bias.Shape, c.Bias.Shape)
		}
		copy(c.Bias.Data, bias.Data)
	}
	if s.Order > 0 {
		c.Reads = n.Antecedent.Base.Reads
	}
	n.Consequent = *c
	return c.Validate()
}
