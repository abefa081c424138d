package models

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/fuzzygrad/fuzzygrad/internal/decision"
	"github.com/fuzzygrad/fuzzygrad/internal/prep"
)

// A Cost is that of each kind of mistake about [Spec.Positive]. Only their ratio matters.
type Cost struct{ Miss, FalseAlarm float64 }

// A Threshold makes a model predict a class if and only if its probability is at least this. Otherwise it predicts the likeliest other.
type Threshold struct {
	Class       string  `json:"class"`
	Probability float64 `json:"probability"`
}

// decisions is what a model has drawn from its predictions on inner folds. Either may be nil.
type decisions struct {
	Threshold *Threshold          `json:"threshold,omitempty"`
	Residuals *decision.Residuals `json:"residuals,omitempty"`
}

func (d decisions) check(e *prep.Encoder) error {
	if t := d.Threshold; t != nil && (!slices.Contains(e.Classes(), t.Class) || !(t.Probability >= 0 && t.Probability <= 1)) {
		return fmt.Errorf("there can be no threshold of %v for the class %q", t.Probability, t.Class)
	}
	return d.Residuals.Check(len(e.Outputs))
}

func (s Spec) thresholded() bool { return s.Recall > 0 || s.Cost != Cost{} }

// decide draws the decisions that a spec asks for, and scores the predictions under them.
func (h *heldOut) decide(s Spec, positive int, e *prep.Encoder) {
	d := &h.decisions
	if positive >= 0 {
		cases := decision.Cases{Probabilities: mat.Col(nil, positive, h.predicted), Weights: h.own}
		for _, label := range h.Labels {
			cases.Positive = append(cases.Positive, label == positive)
		}
		if d.Threshold = (&Threshold{e.Classes()[positive], cases.ForRecall(s.Recall)}); s.Recall == 0 {
			d.Threshold.Probability = cases.ForCost(s.Cost.Miss, s.Cost.FalseAlarm)
		}
	}
	if h.Labels == nil && s.Intervals {
		residuals := make([][]float64, len(e.Outputs))
		for j, c := range e.Outputs {
			residuals[j] = mat.Col(nil, j, h.Y)
			floats.Sub(residuals[j], mat.Col(nil, j, h.predicted))
			floats.Scale(c.Scale, residuals[j])
		}
		d.Residuals = decision.NewResiduals(residuals)
	}
	if h.Labels == nil {
		h.score.Value = h.R2(h.predicted, nil)
	} else {
		h.score.Value = h.Accuracy(d.classes(e, h.predicted, h.predicted))
	}
}

// Threshold returns the model's, or nil if it predicts the likeliest class.
func (m *Model) Threshold() *Threshold {
	if t := m.orEmpty().decisions.Threshold; t != nil {
		return new(*t)
	}
	return nil
}

// class returns the one to predict, given the likeliest and the probabilities.
func (d decisions) class(e *prep.Encoder, likeliest int, probabilities []float64) int {
	if d.Threshold == nil {
		return likeliest
	}
	return decision.Class(probabilities, slices.Index(e.Classes(), d.Threshold.Class), d.Threshold.Probability)
}

// classes is class for each row.
func (d decisions) classes(e *prep.Encoder, outputs, probabilities *mat.Dense) []int {
	classes := argmax(outputs)
	for row, likeliest := range classes {
		classes[row] = d.class(e, likeliest, probabilities.RawRowView(row))
	}
	return classes
}

// Intervals returns bounds for the [Prediction.Values] of a regression. A new row's target lies between them with about the
// chance level, over all rows like the training ones. They come from residuals on inner folds; see [Spec.Intervals].
func (m *Model) Intervals(values *mat.Dense, level float64) (lower, upper *mat.Dense, err error) {
	switch {
	case m.Validate() != nil:
		return nil, nil, m.Validate()
	case m.Classes() != nil:
		return nil, nil, errors.New("models: intervals are for regression; a classifier has probabilities")
	case m.decisions.Residuals == nil:
		return nil, nil, errors.New("models: the model has no held-out residuals to make intervals of; it needs enough rows for inner folds and, from Go, Spec.Intervals")
	case values == nil || columnsOf(values) != len(m.encoder.Outputs):
		return nil, nil, fmt.Errorf("models: intervals need a column of values for each of %d targets", len(m.encoder.Outputs))
	}
	lower, upper = mat.DenseCopyOf(values), mat.DenseCopyOf(values)
	for j, c := range m.encoder.Outputs {
		below, above, err := m.decisions.Residuals.Offsets(j, level)
		if err != nil {
			return nil, nil, fmt.Errorf("models: %w", err)
		}
		least := map[bool]float64{true: 0, false: math.Inf(-1)}[c.NonNegative]
		for i := range rowsOf(values) {
			lower.Set(i, j, max(least, values.At(i, j)+min(0, below)))
			upper.Set(i, j, max(least, values.At(i, j)+max(0, above)))
		}
	}
	return lower, upper, nil
}

// WithTestScore returns the same model with a score on test rows in its [Record].
func (m *Model) WithTestScore(rows int, value float64) *Model {
	if m.Validate() != nil || notFinite(value) {
		return m
	}
	scored := *m
	scored.record.Test = &Score{Rows: rows, Value: value}
	return &scored
}
