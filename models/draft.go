package models

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/internal/errs"
	"github.com/fuzzygrad/fuzzygrad/internal/guard"
)

// A Draft is a model in the making: its preprocessing is fitted and its sets
// are placed. [Spec.Fit] is d.Fit(ctx, d.Problem()); change the problem in
// between to train on another loss or on more data.
type Draft struct {
	// Network is trained in place.
	Network *Network

	spec              Spec
	table             *datasets.Table // of which train holds rows
	encoder           *encoder
	train, validation examples
	start             *Network // unless nil, what the next run begins with
	kept              []int    // unless nil, the first inputs that pruning has left

	record     Record
	history    History
	logitScale float64 // 0 while it is unknown
}

// Prepare returns a draft for data. If validation is nil, some rows of data may
// be set aside instead; see [Spec.Validation].
func (s Spec) Prepare(data, validation *datasets.Table) (_ *Draft, err error) {
	defer guard.Recover("models: preparing", &err)
	if s.LeastSquares != nil || s.Choose != nil || s.Phases != nil && s.Start == nil {
		return nil, errors.New("models: a draft is for one training run; set the spec's LeastSquares, Choose and Phases to nil")
	}
	d, err := s.draft(data, validation)
	if err != nil {
		return nil, err
	}
	if data := d.train.shape(); !d.train.x.IsDense() && data.Rows*(data.Inputs-columnsOf(d.train.x.Cells)) > s.MaxParameters {
		return nil, fmt.Errorf("models: a draft holds an input for each category, and %d rows of %d inputs are above the limit of %d; "+
			"leave out a column of many categories, or raise MaxParameters (--limit parameters=N)", data.Rows, data.Inputs, s.MaxParameters)
	}
	if err := d.assemble(); err != nil {
		return nil, err
	}
	return d, nil
}

// draft returns a draft with its rows encoded, but no network yet.
func (s Spec) draft(data, validation *datasets.Table) (d *Draft, err error) {
	if err := s.Validate(); err != nil {
		return nil, err
	}
	d = &Draft{spec: s}
	if d.table, d.record.Notes, err = labelled(data); err != nil {
		return nil, err
	}
	found := findOutliers(d.table)
	if d.note(found.notes(s.Safeguards)...); s.Safeguards {
		d.table = found.removed()
	}
	if err := d.begin(found.codes); err != nil {
		return nil, err
	}
	if err := s.checkSolvable(d.encoder.classes() != nil); err != nil {
		return nil, err
	}
	if d.train, err = d.encoder.examples(d.table); err != nil {
		return nil, err
	}
	byClass, err := s.classWeights(d.encoder.classes(), d.train)
	if err != nil {
		return nil, err
	}
	if err := d.setAside(validation); err != nil {
		return nil, errs.Wrap(err, "models: validation rows")
	}
	d.train, d.validation = d.train.weighted(byClass), d.validation.weighted(byClass)
	return d, nil
}

// begin gives the draft its encoder, and any network that the spec starts from.
func (d *Draft) begin(missingCodes map[string]float64) (err error) {
	s := &d.spec
	d.record.FeaturesSeen = len(d.table.Features)
	if m := s.Start; m != nil {
		n := m.network
		d.start, d.record.EarlierRows = n, m.record.EarlierRows+m.record.Rows
		s.TNorm, s.Normaliser, s.Order, s.Phases = n.Antecedent.TNorm, n.Antecedent.Normaliser, n.Consequent.Order, nil
		s.BatchNorm, s.LayerNorm, s.WeightNorm, s.WeightReLU = false, false, false, false
		s.SharedSlope = s.SharedSlope && n.Consequent.Reads == nil
		d.encoder, err = m.encoder.widened(d.table)
		return err
	}
	var notes []string
	if d.encoder, notes, err = newEncoder(d.table, *s); err != nil {
		return err
	}
	if d.note(notes...); s.Safeguards {
		d.encoder.safeguard(d.table.Rows(), missingCodes)
	}
	if s.Written == nil {
		return nil
	}
	if d.start, err = d.encoder.network(s.Written); err != nil || s.Order > 0 {
		return err
	}
	d.encoder = d.encoder.keep(named(d.start.Antecedent.Base.Index))
	d.start, err = d.encoder.network(s.Written)
	return err
}

// note adds new warnings. It never writes to an array that a copy of d shares.
func (d *Draft) note(notes ...string) {
	for _, note := range notes {
		if !slices.Contains(d.record.Notes, note) {
			d.record.Notes = append(slices.Clip(d.record.Notes), note)
		}
	}
}

// setAside takes the given validation rows or, if there are none, a share of the training rows.
func (d *Draft) setAside(validation *datasets.Table) error {
	switch {
	case d.spec.solvesOnce():
	case validation != nil:
		rows, notes, err := labelled(validation)
		if err != nil {
			return err
		}
		for _, note := range notes {
			d.note("validation " + note)
		}
		d.validation, err = d.encoder.examples(rows)
		return err
	case d.spec.Validation > 0 && d.train.count() >= minRowsToValidate:
		if held := d.train.divisible().Holdout(d.spec.Validation, d.spec.random(streamHoldout)); len(held) > 0 {
			d.train, d.validation, _ = d.train.part(held)
		}
	}
	return nil
}

// check reports a draft that Prepare did not make, or that has lost its network.
func (d *Draft) check() error {
	if d == nil || d.encoder == nil || d.Network == nil {
		return errors.New("models: the draft is empty; make one with Spec.Prepare")
	}
	return nil
}

// Rows returns the training rows, in the order of [Draft.Problem].
func (d *Draft) Rows() *datasets.Table {
	if d.check() != nil {
		return nil
	}
	if d.train.count() == d.table.Rows() {
		return d.table
	}
	return d.table.Subset(d.train.rows)
}

// Encode returns the network's inputs [N,D] for the rows of a table.
func (d *Draft) Encode(data *datasets.Table) (*mat.Dense, error) {
	if err := d.check(); err != nil {
		return nil, err
	}
	return d.encoder.dense(data)
}

// Fit trains the network on a problem, with the spec's settings, and returns a
// model that has its own copy of it. It refuses a loss that trains a parameter
// from outside the network, which the model would lack.
func (d *Draft) Fit(ctx context.Context, p Problem) (*Model, error) {
	if err := d.checkFinal(); err != nil {
		return nil, err
	}
	if err := d.descend(ctx, p); err != nil {
		return nil, err
	}
	return d.Model()
}

// run takes a draft with no network through all that its spec asks for.
func (d *Draft) run(ctx context.Context) error {
	defer d.sweep()
	d.sweep()
	if err := d.choose(ctx); err != nil {
		return err
	}
	if err := d.runPhases(ctx); err != nil {
		return err
	}
	d.sweep()
	if d.spec.LeastSquares != nil {
		return d.solve(ctx)
	}
	if err := d.assemble(); err != nil {
		return err
	}
	return d.descendOwn(ctx)
}

// sweep collects the garbage of the last stage if the table is large. Left to
// itself, the collector would wait until there is as much again as table and inputs.
func (d *Draft) sweep() {
	const large = 1 << 23
	if d.table.Rows()*len(d.table.Features) >= large {
		runtime.GC()
	}
}

// descend runs the training loop and records how it went.
func (d *Draft) descend(ctx context.Context, p Problem) error {
	t, err := NewTrainer(p, d.spec.Training)
	if err != nil {
		return err
	}
	if err := d.Network.checkOwns(t.trained); err != nil {
		return err
	}
	h, err := t.Run(ctx)
	if err != nil {
		return err
	}
	r := &d.record
	r.Loss, r.Optimizer, r.BatchNorm = p.Name, describe(d.spec.Optimizer), d.Network.BatchNorm != nil
	r.Batch, r.Rate, r.Epochs, r.BestEpoch = t.batch, t.rate, len(h.Loss), h.BestEpoch
	r.FirstLoss, r.FinalLoss = h.Loss[0], h.Loss[h.BestEpoch-1]
	if p.Validation != nil {
		r.ValidationRows, r.ValidationLoss = rowsOf(p.Validation[0]), h.ValidationLoss[h.BestEpoch-1]
	}
	if r.FinalLoss > r.FirstLoss {
		d.note(fmt.Sprintf("the training loss rose from %.3g to %.3g; a learning rate below %g may do better", r.FirstLoss, r.FinalLoss, r.Rate))
	}
	if d.history, d.logitScale = h, 0; p.OnLogits {
		d.logitScale = 1
	}
	return nil
}
