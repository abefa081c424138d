package models

import (
	"fmt"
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
	// Imputed tells that the training average, or [Input.Fill], stood in for a missing cell.
	Imputed bool
}

// PredictRow is [Model.Predict] for a service that has one row at a time. The row
// has a value for each feature of [Model.Schema], in that order and in the data's
// own units: a category as its index among the levels, and NaN if it is missing.
// dst gets the probability of each class, or the value of each target. If it has
// room for each of [Model.Outputs] instead, it gets those.
//
// After a goroutine's first call, it does not allocate.
func (m *Model) PredictRow(dst, row []float64) (p RowPrediction, err error) {
	if err := m.Validate(); err != nil {
		return p, err
	}
	e := m.encoder
	if err := e.CheckRow(row); err != nil {
		return p, err
	}
	first := m.predicted
	if len(dst) == len(m.decodings) {
		first = 0
	} else if len(dst) != len(e.Outputs) {
		return p, fmt.Errorf("models: the model has %d outputs, but there is room for %d", len(e.Outputs), len(dst))
	}
	err = m.survey.Run(1, len(e.Inputs),
		func(x []float64) { p = m.encodeRow(x, row) },
		func(values []float64) {
			copy(dst, values[first:])
			p.Unfired = values[len(m.decodings)] > 0
		})
	if err != nil {
		return RowPrediction{}, err
	}
	classes, likeliest := e.Classes(), 0
	if classes == nil {
		for j, v := range dst {
			dst[j] = m.decodings[first+j].Predict(v)
		}
	} else {
		likeliest = floats.MaxIdx(dst)
		floats.Scale(m.logitScale, dst)
	}
	if slices.ContainsFunc(dst, notFinite) {
		return RowPrediction{}, fmt.Errorf("models: %w", prep.ErrOverflow)
	}
	if classes != nil {
		softmax(dst)
		p.Label = classes[m.decisions.class(m.encoder, likeliest, dst)]
	}
	return p, nil
}

// encodeRow writes the network's inputs to x, and returns what they tell of the row.
func (m *Model) encodeRow(x, row []float64) (p RowPrediction) {
	e, inside := m.encoder, true
	for i := range e.Inputs {
		c := &e.Inputs[i]
		cell := row[c.Column]
		x[i] = c.Encode(cell)
		p.Imputed = p.Imputed || c.IsMissing(cell) && e.Imputes(i)
		inside = inside && (c.Min <= cell && cell <= c.Max || !c.Numeric())
	}
	if inside {
		return p
	}
	if j := m.trainingRange().Row(row); j >= 0 {
		p.Outside, p.OutsideColumn = true, e.Schema.Features[j].Name
	}
	return p
}
