package models

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/fuzzygrad/fuzzygrad/graph"
	"github.com/fuzzygrad/fuzzygrad/internal/poly"
	"github.com/fuzzygrad/fuzzygrad/internal/prep"
	"github.com/fuzzygrad/fuzzygrad/internal/rowwise"
	"github.com/fuzzygrad/fuzzygrad/internal/training"
	"github.com/fuzzygrad/fuzzygrad/layers"
)

// assemble gives the draft a network that is ready for training, and its loss.
func (d *Draft) assemble(ctx context.Context) (err error) {
	d.collectGarbage()
	s := d.spec
	d.loss = layers.Built(s.loss(d.train.Labels != nil), s.random(streamComponents), d.shape().Outputs)
	d.setModule(graph.Clone(d.start))
	switch {
	case d.start == nil && s.Module != nil:
		err = d.build(ctx)
	case d.start == nil:
		err = d.placeSets()
	case s.Start == nil: // written rules, or those of a phase
		d.Network.Antecedent.Join(s.TNorm, s.Normaliser, s.random(streamComponents))
	}
	if err == nil && d.Network != nil && (s.Module == nil || s.Start != nil) {
		err = d.complete()
	}
	if err == nil && s.LeastSquares == nil {
		err = d.probe()
	}
	return cmp.Or(err, training.CheckRoles(slices.Sorted(maps.Keys(s.Penalty)), graph.ParamsOf(d.Module(), d.loss)))
}

// sample returns the rows to make a network by. Those are taken whole, so many categories leave room for fewer.
func (d *Draft) sample() layers.Examples {
	const mostValues, leastRows = 1 << 23, 1000
	seen := d.train
	if !seen.X.IsDense() {
		seen = seen.AtMost(max(leastRows, mostValues/(columnsOf(seen.X)-columnsOf(seen.X.Cells))), d.spec.random(streamHoldout))
	}
	return layers.Examples{X: seen.X.Dense(), Y: seen.Y, Labels: seen.Labels}
}

// build calls [Spec.Module].
func (d *Draft) build(ctx context.Context) error {
	s, data := d.spec, d.shape()
	if err := s.checkSize(s.Rules, float64(s.Rules)*float64(data.Inputs+data.Outputs)); err != nil {
		return err
	}
	m, err := s.Module(d.setup(ctx, d.parts()))
	if err != nil {
		return err
	}
	if m == nil {
		return errors.New("models: Spec.Module returned no network")
	}
	if size := count(graph.ParamsOf(m)...); size > s.MaxParameters {
		return fmt.Errorf("models: the network has %d parameters, above the limit of %d; raise MaxParameters (--limit parameters=N)", size, s.MaxParameters)
	}
	d.setModule(graph.Clone(m)) // so that a builder that returns the same network each time does no harm
	return nil
}

// placeSets gives the draft a TSK network with a front, sets and any first biases.
func (d *Draft) placeSets() (err error) {
	s, data, seen := d.spec, d.shape(), d.sample()
	n := &layers.TSK{}
	if s.Front != nil {
		n.Front = &FrontLayer{graph.Clone(s.Front), s.Front.Init(data.Inputs, s.random(streamFront))}
		if seen.X, err = features(n, seen.X); err != nil {
			return err
		}
	}
	if err := s.checkSize(s.Rules, float64(s.Rules)*float64(columnsOf(seen.X)+data.Outputs)); err != nil {
		return err
	}
	a, bias, err := s.config().Antecedent(seen, s.random(streamSets))
	if err != nil {
		return err
	}
	if n.Antecedent, d.Network = *a, n; headOf(d.loss) == nil { // a head's outputs are not the targets
		n.Consequent.Bias = bias
	}
	if a.Rules() < s.Rules {
		d.note(fmt.Sprintf("using %d rules, not %d: there are too few distinct rows", a.Rules(), s.Rules))
	}
	return nil
}

// features returns what the rules read for some inputs, which may be those themselves.
func features(n *layers.TSK, x *mat.Dense) (*mat.Dense, error) {
	if n.Front == nil {
		return x, nil
	}
	return prep.Finite(rowwise.New(graph.Float64, columnsOf(x), n.Features).Apply(x))
}

func (d *Draft) featureCount() int {
	return d.Network.Features(graph.New(graph.Float64).Zeros(1, columnsOf(d.train.X))).Dim(1)
}

// complete gives a TSK network what the spec asks for besides sets. Its consequent
// may hold anything from nothing to trained rules.
func (d *Draft) complete() error {
	s, n, outputs := d.spec, d.Network, d.shape().Outputs
	if s.DropRule > 0 {
		n.Transforms = append(n.Transforms, layers.Transform{At: layers.AtFiring, Layer: layers.DropRule{Share: s.DropRule}})
	}
	if s.LeastSquares != nil {
		return nil
	}
	n.Antecedent.SetLogSpread(s.LogSpread)
	// A transform would change what inherited slopes mean.
	if c := n.Consequent; c.Bias == nil || c.Order != s.Order || s.transforms() != nil {
		rules, reach := n.Antecedent.Rules(), n.Antecedent.Columns()
		if err := s.checkSize(rules, float64(rules)*(2*float64(reach)+float64(outputs)*(poly.Count(reach, s.Order)+1))); err != nil {
			return err
		}
		fresh, err := n.Antecedent.Consequent(outputs, s.Order, c.Bias)
		if err != nil {
			return err
		}
		n.Consequent = *fresh
	}
	if n.Add(d.featureCount(), s.random(streamComponents), s.transforms()...); s.WeightNorm {
		n.Consequent.Offset = graph.NewParam("offset", graph.Bias, outputs)
	}
	if c := &n.Consequent; s.SharedSlope && c.Slope != nil {
		c.Shared = graph.NewParam("shared slope", graph.SharedSlope, c.Slope.Shape[1:]...)
	}
	return n.Consequent.Validate()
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
