// Package evaluate scores models, on given rows or by cross-validation.
package evaluate

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/internal/metric"
	"github.com/fuzzygrad/fuzzygrad/models"
)

// Scores tells how well predictions match their targets. Only the fields of
// its task are set.
type Scores struct {
	Task datasets.Task
	Rows int

	// Accuracy and WeightedF1 run from 0 to 1. LogLoss is in nats.
	Accuracy, WeightedF1, LogLoss float64
	// Confusion counts rows by true class, then predicted class, both in the
	// order of Classes.
	Classes   []string
	Confusion [][]int

	// R2 is the mean over the targets, and NaN if one of them does not vary.
	// RMSE is taken over all their cells.
	R2, RMSE float64

	// Notes holds warnings that the user should hear.
	Notes []string
}

// Score scores a model on the rows of data that have a target.
func Score(m *models.Model, data *datasets.Table) (Scores, error) {
	if m == nil {
		return Scores{}, errors.New("evaluate: the model is nil")
	}
	p, err := m.Predict(data)
	if err != nil {
		return Scores{}, err
	}
	var s Scores
	if m.Classes() != nil {
		s, err = ScoreLogits(p.Logits, m.Classes(), data)
	} else {
		s, err = scoreValues(p.Values, m.Schema().Targets, data)
	}
	s.Notes = append(p.Notes, s.Notes...)
	return s, err
}

// ScoreLogits scores logits [N,C] for the given classes, from any source,
// against the labels of data. A row of any other class counts as wrong, and is
// left out of the log loss.
func ScoreLogits(logits *mat.Dense, classes []string, data *datasets.Table) (Scores, error) {
	if err := data.Validate(); err != nil {
		return Scores{}, err
	}
	if data.Task() != datasets.Classification {
		return Scores{}, errors.New("evaluate: the table has no column of classes to score against")
	}
	if logits == nil || logits.RawMatrix().Rows != data.Rows() || logits.RawMatrix().Cols != len(classes) {
		return Scores{}, fmt.Errorf("evaluate: there must be a logit for each of %d rows and %d classes", data.Rows(), len(classes))
	}
	s := Scores{Task: datasets.Classification}
	targets, rows, err := s.targets(data, []datasets.Field{{Name: data.Targets[0].Name, Levels: classes}})
	if err != nil {
		return Scores{}, err
	}
	var truth, predicted []int
	var surprises []float64
	for _, row := range rows {
		label, z := int(targets[0].Values[row]), logits.RawRowView(row)
		if math.IsNaN(floats.Sum(z)) || math.IsInf(floats.Max(z), 0) {
			return Scores{}, fmt.Errorf("evaluate: the logits of row %d are not finite", row+1)
		}
		truth, predicted = append(truth, label), append(predicted, floats.MaxIdx(z))
		if label < len(classes) {
			surprises = append(surprises, metric.Surprise(z, 1, label))
		}
	}
	s.Classes = slices.Clone(targets[0].Levels)
	confusion := metric.NewConfusion(len(s.Classes), truth, predicted)
	s.Confusion, s.Accuracy, s.WeightedF1 = confusion, confusion.Accuracy(), confusion.WeightedF1()
	s.LogLoss = floats.Sum(surprises) / float64(len(surprises))
	return s, nil
}

func scoreValues(values *mat.Dense, fields []datasets.Field, data *datasets.Table) (Scores, error) {
	s := Scores{Task: datasets.Regression}
	targets, rows, err := s.targets(data, fields)
	if err != nil {
		return Scores{}, err
	}
	var meanSquare float64
	for j, target := range targets {
		truth, predicted := make([]float64, len(rows)), make([]float64, len(rows))
		for i, row := range rows {
			truth[i], predicted[i] = target.Values[row], values.At(row, j)
		}
		s.R2 += metric.R2(truth, predicted) / float64(len(targets))
		meanSquare += metric.MeanSquare(truth, predicted) / float64(len(targets))
	}
	if s.RMSE = math.Sqrt(meanSquare); math.IsNaN(s.R2) {
		s.Notes = append(s.Notes, "R² is undefined where the target does not vary among the rows scored")
	}
	return s, nil
}

// targets returns data's targets, coded as the fields are, and the rows that
// have them all. It records their number and any warning.
func (s *Scores) targets(data *datasets.Table, fields []datasets.Field) ([]datasets.Column, []int, error) {
	conformed, err := data.Conform(datasets.Schema{Features: data.Schema().Features, Targets: fields})
	if err != nil {
		return nil, nil, err
	}
	var rows []int
	for row := range data.Rows() {
		if !slices.ContainsFunc(conformed.Targets, func(c datasets.Column) bool { return math.IsNaN(c.Values[row]) }) {
			rows = append(rows, row)
		}
	}
	if len(conformed.Targets) == 0 || len(rows) == 0 {
		return nil, nil, fmt.Errorf("evaluate: no row has a value for the target %q", fields[0].Name)
	}
	s.Rows, s.Notes = len(rows), conformed.Notes
	if left := data.Rows() - len(rows); left > 0 {
		s.Notes = append(s.Notes, fmt.Sprintf("rows left out for having no target: %d", left))
	}
	return conformed.Targets, rows, nil
}
