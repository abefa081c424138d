package models

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/fuzzygrad/fuzzygrad/internal/prep"
)

// A RowPrediction holds, for one row, what a [Prediction] holds besides numbers.
type RowPrediction struct {
	Label            string // empty for regression
	Outside, Unfired bool
	// OutsideColumn names the feature that is furthest out, if the row is Outside.
	OutsideColumn string
	// Imputed tells that the training average stood in for a missing cell.
	Imputed bool
}

// PredictRow is [Model.Predict] for a service that has one row at a time. The row
// has a value for each feature of [Model.Schema], in that order and in the data's
// own units: a category as its index among the levels, and NaN if it is missing.
// dst gets the probability of each class, or the value of each target.
//
// After a goroutine's first call, it does not allocate.
func (m *Model) PredictRow(dst, row []float64) (p RowPrediction, err error) {
	if err := m.Validate(); err != nil {
		return p, err
	}
	e := m.encoder
	if err := e.checkRow(row); err != nil {
		return p, err
	}
	if len(dst) != len(e.outputs) {
		return p, fmt.Errorf("models: the model has %d outputs, but there is room for %d", len(e.outputs), len(dst))
	}
	err = m.survey.Run(1, len(e.inputs),
		func(x []float64) { p = m.encodeRow(x, row) },
		func(values []float64) { p.Unfired = values[copy(dst, values)] > 0 })
	if err != nil {
		return RowPrediction{}, err
	}
	classes := e.classes()
	if classes == nil {
		for j, v := range dst {
			dst[j] = e.outputs[j].Predict(v)
		}
	} else {
		p.Label = classes[floats.MaxIdx(dst)]
		floats.Scale(m.logitScale, dst)
	}
	if slices.ContainsFunc(dst, notFinite) {
		return RowPrediction{}, fmt.Errorf("models: %w", prep.ErrOverflow)
	}
	if classes != nil {
		softmax(dst)
	}
	return p, nil
}

// encodeRow writes the network's inputs to x, and returns what they tell of the row.
func (m *Model) encodeRow(x, row []float64) (p RowPrediction) {
	e, inside := m.encoder, true
	for i := range e.inputs {
		c := &e.inputs[i]
		cell := row[c.Column]
		x[i] = c.Encode(cell)
		p.Imputed = p.Imputed || c.IsMissing(cell) && e.imputes(i)
		inside = inside && (c.Min <= cell && cell <= c.Max || !c.Numeric())
	}
	if inside {
		return p
	}
	if j := m.trainingRange().Row(row); j >= 0 {
		p.Outside, p.OutsideColumn = true, e.schema.Features[j].Name
	}
	return p
}

// checkRow reports what is wrong with the features of one row.
func (e *encoder) checkRow(row []float64) error {
	features := e.schema.Features
	if len(row) != len(features) {
		return fmt.Errorf("models: the row has %d values, but the model reads %d features: %s", len(row), len(features), abridge(namesOf(features)))
	}
	for j, v := range row {
		switch f := &features[j]; {
		case math.IsInf(v, 0):
			return fmt.Errorf("models: the feature %q is infinite; give NaN if it is unknown", f.Name)
		case f.Levels != nil && !math.IsNaN(v) && (v != math.Trunc(v) || v < 0 || v >= float64(len(f.Levels))):
			return fmt.Errorf("models: the feature %q is %v, not the index of one of its %d categories", f.Name, v, len(f.Levels))
		}
	}
	return nil
}
