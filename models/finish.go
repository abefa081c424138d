package models

import (
	"errors"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/fuzzygrad/fuzzygrad/internal/guard"
	"github.com/fuzzygrad/fuzzygrad/internal/prep"
	"github.com/fuzzygrad/fuzzygrad/layers"
)

// Model returns a model with a copy of the network as it stands, trained or not.
func (d *Draft) Model() (_ *Model, err error) {
	defer guard.Recover("models: finishing the model", &err)
	if err := d.checkFinal(); err != nil {
		return nil, err
	}
	m, err := d.calibrated()
	if err == nil {
		err = d.assess(m)
	}
	if err == nil {
		m, err = m.trimmed()
	}
	if errors.Is(err, prep.ErrOverflow) && d.record.Epochs > 0 {
		err = &DivergenceError{Epoch: d.record.Epochs, Loss: d.record.FinalLoss, Rate: d.record.Rate}
	}
	if err != nil {
		return nil, err
	}
	return m, nil
}

// checkFinal reports a draft that no model can be made of. One that silently
// left the gates out would not be the network that was trained.
func (d *Draft) checkFinal() error {
	if err := d.check(); err != nil {
		return err
	}
	if d.Network.gated() {
		return errors.New("models: a model cannot have gates; train them in a Phase, which removes them")
	}
	return nil
}

// calibrated returns a model that predicts, but has no record.
func (d *Draft) calibrated() (*Model, error) {
	network, err := d.Network.folded()
	if err != nil {
		return nil, err
	}
	m := newModel(d.spec.Name, d.spec.Precision, d.encoder, network)
	switch {
	case d.train.labels == nil:
		m.logitScale = 1
	case d.logitScale > 0:
		m.logitScale = d.logitScale
	default:
		outputs, err := m.outputs(d.train.x)
		if err != nil {
			return nil, err
		}
		m.logitScale = calibrateFitted(network.Consequent, outputs, d.train.labels)
	}
	return m, nil
}

// assess gives m its record, completed from the training rows.
func (d *Draft) assess(m *Model) error {
	outputs, unfired, shares, err := m.surveyed(d.train.x)
	if err != nil {
		return err
	}
	m.record, m.history, m.shares = d.record, d.history, shares
	if start := d.spec.Start; start != nil && len(start.shares) == len(shares) { // the earlier rows still count
		earlier := float64(d.record.EarlierRows) / float64(d.record.EarlierRows+d.train.count())
		floats.Scale(1-earlier, shares)
		floats.AddScaled(shares, earlier, start.shares)
	}
	if m.record.UnfiredRows = len(slices.DeleteFunc(unfired, func(mark bool) bool { return !mark })); m.record.UnfiredRows > 0 {
		m.record.Notes = append(slices.Clip(m.record.Notes), fmt.Sprintf(
			"no rule fires in %d of the %d training rows, so that all count alike there; use wider sets, more rules or another t-norm", m.record.UnfiredRows, d.train.count()))
	}
	m.record.Rows, m.record.Seed, m.record.Weighted = d.train.count(), d.spec.Seed, d.train.weights != nil
	if d.train.labels == nil {
		m.record.TrainingScore = d.train.explained(outputs, d.encoder.outputs)
	} else {
		m.record.TrainingScore = d.train.weights.Confusion(columnsOf(outputs), d.train.labels, argmax(outputs)).Accuracy()
	}
	return nil
}

// trimmed returns m without the inputs that no rule reads.
func (m *Model) trimmed() (*Model, error) {
	n := m.network
	reads := n.Antecedent.Base.Reads
	if reads == nil || n.Consequent.Order > 0 && n.Consequent.Reads == nil || n.Front != nil || n.TermNorm != nil {
		return m, nil
	}
	read := slices.Concat(slices.Concat(reads, n.Consequent.Reads)...)
	slices.Sort(read)
	read = slices.DeleteFunc(slices.Compact(read), func(input int) bool { return input == layers.Any })
	n, err := n.pruned(nil, read)
	if err != nil {
		return nil, err
	}
	t := newModel(m.name, m.precision, m.encoder.keep(read), n)
	t.logitScale, t.shares, t.record, t.history = m.logitScale, m.shares, m.record, m.history
	return t, nil
}

// explained returns the mean R² of the targets, where a constant one counts as 0.
func (e examples) explained(outputs *mat.Dense, codings []prep.Coding) (mean float64) {
	for j, c := range codings {
		predicted := mat.Col(nil, j, outputs)
		for i := 0; c.NonNegative && i < len(predicted); i++ {
			predicted[i] = max(predicted[i], c.Encode(0))
		}
		if r2 := e.weights.R2(mat.Col(nil, j, e.y), predicted); !notFinite(r2) {
			mean += r2 / float64(columnsOf(e.y))
		}
	}
	return mean
}
