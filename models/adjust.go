package models

import (
	"context"
	"errors"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/fuzzygrad/fuzzygrad/internal/errs"
	"github.com/fuzzygrad/fuzzygrad/internal/index"
	"github.com/fuzzygrad/fuzzygrad/internal/poly"
	"github.com/fuzzygrad/fuzzygrad/losses"
)

const (
	// With fewer rows than this for each coefficient of an output, a network does
	// much better on its training rows than on new ones.
	rowsPerCoefficient = 5
	calibrationFolds   = 3
	// Further folds are skipped once this many rows have been held out.
	enoughHeldOut = 500
)

// runCalibrated is run, followed by what [Spec.Calibrate] asks for.
func (d *Draft) runCalibrated(ctx context.Context) error {
	_, onLogits := d.spec.ClassLoss.(losses.OnLogits)
	if !d.spec.Calibrate || d.train.labels == nil || onLogits || d.spec.LeastSquares != nil {
		return d.run(ctx)
	}
	// Coefficients that a fit has pruned have still served it to match the labels.
	start, data := *d, d.train.shape()
	few := float64(data.Rows) < rowsPerCoefficient*float64(d.spec.Rules)*(1+poly.Count(data.Inputs, d.spec.Order))
	share := 0.95
	if few {
		share = 1.0 / calibrationFolds
	}
	d.spec.Progress = start.spec.Progress.part("", 0, share)
	if err := d.run(ctx); err != nil || d.logitScale > 0 {
		return err
	}
	c := d.Network.Consequent
	if few || data.Rows*data.Outputs < rowsPerCoefficient*count(c.Bias, c.Slope) {
		e, err := start.heldOut(ctx, start.spec.Progress.part("calibrating", share, 1))
		if err != nil && ctx.Err() == nil {
			d.note("the probabilities are rough, as they could not be tried on other rows: " + errs.Text(err))
			return nil
		}
		if err == nil {
			d.adjust(e.calibration())
		}
		return err
	}
	d.logitScale = 1
	m, err := d.calibrated()
	if err != nil {
		return err
	}
	outputs, err := m.outputs(d.train.x)
	if err == nil {
		d.adjust(evidence{outputs, d.train.labels, d.train.weights}.calibration())
	}
	return err
}

// heldOut fits a draft that has not been run on inner folds, and returns the
// outputs for rows that each fit has not seen.
func (d *Draft) heldOut(ctx context.Context, progress Reporter) (e evidence, err error) {
	rows := d.train.divisible()
	if rows.Units() < calibrationFolds {
		return e, errors.New("there are too few rows or groups")
	}
	var values []float64
	for i, fold := range rows.Folds(calibrationFolds, d.spec.random(streamFolds)) {
		if len(e.labels) >= enoughHeldOut {
			break
		}
		s := d.spec
		s.Calibrate, s.Progress = false, progress.part("", float64(i)/calibrationFolds, float64(i+1)/calibrationFolds)
		outputs, err := d.outputsWithout(ctx, s, fold)
		if err != nil {
			return e, err
		}
		values = append(values, outputs.RawMatrix().Data...)
		e.labels, e.weights = append(e.labels, index.Pick(d.train.labels, fold)...), append(e.weights, index.Pick(d.train.weights, fold)...)
	}
	e.outputs = mat.NewDense(len(e.labels), columnsOf(d.train.y), values)
	return e, nil
}

// outputsWithout returns the outputs for some rows of a trial on the others.
func (d *Draft) outputsWithout(ctx context.Context, s Spec, rows []int) (*mat.Dense, error) {
	rest, held, restore := d.train.part(rows)
	defer restore()
	m, err := d.trial(ctx, s, rest)
	if err != nil {
		return nil, err
	}
	return m.outputs(held.x)
}

// adjust makes a calibration part of the network. As rule weights sum to 1, an
// offset of the outputs is one of every rule's bias.
func (d *Draft) adjust(c calibration) {
	if d.logitScale = c.scale; c.offsets == nil {
		return
	}
	biases := d.Network.Consequent.Bias
	if offset := d.Network.Consequent.Offset; offset != nil {
		biases = offset
	}
	for bias := range slices.Chunk(biases.Data, len(c.offsets)) {
		floats.Add(bias, c.offsets)
	}
}
