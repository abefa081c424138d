package evaluate

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/internal/errs"
	"github.com/fuzzygrad/fuzzygrad/internal/metric"
	"github.com/fuzzygrad/fuzzygrad/losses"
	"github.com/fuzzygrad/fuzzygrad/models"
)

// Scores tells how well predictions match their targets, with each row counted
// by its weight in the table. Only the fields of its task are set. A figure that
// is undefined, such as R² of a constant target, is NaN.
type Scores struct {
	Task datasets.Task
	Rows int

	// All but LogLoss, which is in nats, run from 0 to 1. BalancedAccuracy,
	// MacroF1 and ROCAUC are plain means of the classes' recall, F1 and ROCAUC,
	// where those are defined. WeightedF1 weighs each class by its support.
	Accuracy, BalancedAccuracy, WeightedF1, MacroF1, ROCAUC, LogLoss float64
	// Confusion counts rows by true class, then predicted class, both in the
	// order of Classes.
	Classes   []ClassScores
	Confusion [][]float64

	// R2 is the mean over the targets. RMSE and MAE are taken over all their cells.
	R2, RMSE, MAE float64
	Targets       []TargetScores
	// Quantiles is nil unless the model gives some.
	Quantiles *QuantileScores

	// Notes holds warnings that the user should hear.
	Notes []string
}

// ClassScores tells how well one class is told from the rest.
type ClassScores struct {
	Label                 string
	Precision, Recall, F1 float64
	// ROCAUC is the chance that a row of the class gets a higher probability of
	// it than another row does. A tie counts as half.
	ROCAUC float64
	// Support counts the rows of the class.
	Support float64
}

// TargetScores tells how well one regression target is predicted.
type TargetScores struct {
	Name          string
	R2, RMSE, MAE float64
}

// Score scores a model on the rows of data that have a target.
func Score(m *models.Model, data *datasets.Table) (Scores, error) {
	p, err := m.Predict(data)
	if err != nil {
		return Scores{}, err
	}
	var s Scores
	if m.Classes() != nil {
		s, err = scoreClasses(p.Logits, p.Labels, m.Classes(), data)
	} else {
		s, err = scoreValues(p.Values, m.Schema().Targets, data)
	}
	if err == nil && p.Statistics != nil {
		if head, ok := m.Parts().Head.(losses.Pinball); ok {
			s.Quantiles, err = scoreQuantiles(p.Statistics, head.Quantiles, m.Schema().Targets, data)
		}
	}
	s.Notes = append(p.Notes, s.Notes...)
	return s, err
}

// ScoreLogits scores logits [N,C] for the given classes, from any source,
// against the labels of data. A row of any other class counts as wrong, and is
// left out of the log loss.
func ScoreLogits(logits *mat.Dense, classes []string, data *datasets.Table) (Scores, error) {
	return scoreClasses(logits, nil, classes, data)
}

// ScoreValues scores values [N,T], from any source, against the numeric targets of data, in their order.
func ScoreValues(values *mat.Dense, data *datasets.Table) (Scores, error) {
	if err := checkTable(data); err != nil {
		return Scores{}, err
	}
	if data.Task() != datasets.Regression || len(data.Targets) == 0 {
		return Scores{}, errors.New("evaluate: the table has no numeric target to score against")
	}
	if values == nil || values.RawMatrix().Rows != data.Rows() || values.RawMatrix().Cols != len(data.Targets) {
		return Scores{}, fmt.Errorf("evaluate: there must be a value for each of %d rows and %d targets", data.Rows(), len(data.Targets))
	}
	return scoreValues(values, data.Schema().Targets, data)
}

// scoreClasses takes the predicted labels, or nil for those of the greatest logits.
func scoreClasses(logits *mat.Dense, labels, classes []string, data *datasets.Table) (Scores, error) {
	if err := checkTable(data); err != nil {
		return Scores{}, err
	}
	if data.Task() != datasets.Classification {
		return Scores{}, errors.New("evaluate: the table has no column of classes to score against")
	}
	if logits == nil || logits.RawMatrix().Rows != data.Rows() || logits.RawMatrix().Cols != len(classes) {
		return Scores{}, fmt.Errorf("evaluate: there must be a logit for each of %d rows and %d classes", data.Rows(), len(classes))
	}
	if len(slices.Compact(slices.Sorted(slices.Values(classes)))) < len(classes) {
		return Scores{}, fmt.Errorf("evaluate: the classes %q are not all different", classes)
	}
	a, err := answersOf(data, []datasets.Field{{Name: data.Targets[0].Name, Levels: classes}})
	if err != nil {
		return Scores{}, err
	}
	truth, predicted := make([]int, len(a.rows)), make([]int, len(a.rows))
	least := make([]float64, len(a.rows)) // the surprise of the predicted class
	var loss, known float64
	for i, row := range a.rows {
		z := logits.RawRowView(row)
		if math.IsNaN(floats.Sum(z)) || math.IsInf(floats.Max(z), 0) {
			return Scores{}, fmt.Errorf("evaluate: the logits of row %d are not finite", row+1)
		}
		truth[i], predicted[i] = int(a.targets[0].Values[row]), floats.MaxIdx(z)
		if labels != nil && labels[row] != classes[predicted[i]] {
			predicted[i] = slices.Index(classes, labels[row])
		}
		least[i] = metric.LogLoss(z, 1, predicted[i])
		if w := a.weights.At(i); truth[i] < len(classes) {
			loss, known = loss+w*(least[i]+z[predicted[i]]-z[truth[i]]), known+w
		}
	}
	s := Scores{Task: datasets.Classification, Rows: len(a.rows), LogLoss: loss / known, Notes: a.notes}
	// Rows are ranked by ln(probability), which does not round to 0 or 1.
	ranks, positive := make([]float64, len(a.rows)), make([]bool, len(a.rows))
	for c, label := range a.targets[0].Levels {
		auc := math.NaN()
		if c < len(classes) {
			for i, row := range a.rows {
				ranks[i], positive[i] = logits.At(row, c)-logits.At(row, predicted[i])-least[i], truth[i] == c
			}
			auc = a.weights.AUC(ranks, positive)
		}
		s.Classes = append(s.Classes, ClassScores{Label: label, ROCAUC: auc})
	}
	s.setConfusion(a.weights.Confusion(len(s.Classes), truth, predicted))
	s.ROCAUC = meanDefined(s.Classes, func(c ClassScores) float64 { return c.ROCAUC })
	return s, nil
}

// setConfusion sets the matrix and every figure that follows from it.
func (s *Scores) setConfusion(m metric.Confusion) {
	var f1, rows float64
	for i := range s.Classes {
		c := &s.Classes[i]
		c.Precision, c.Recall, c.F1, c.Support = m.Precision(i), m.Recall(i), m.F1(i), m.Support(i)
		if c.Support > 0 {
			f1, rows = f1+c.Support*c.F1, rows+c.Support
		}
	}
	s.Confusion, s.Accuracy, s.WeightedF1 = m, m.Accuracy(), f1/rows
	s.BalancedAccuracy = meanDefined(s.Classes, func(c ClassScores) float64 { return c.Recall })
	s.MacroF1 = meanDefined(s.Classes, func(c ClassScores) float64 { return c.F1 })
}

func scoreValues(values *mat.Dense, fields []datasets.Field, data *datasets.Table) (Scores, error) {
	a, err := answersOf(data, fields)
	if err != nil {
		return Scores{}, err
	}
	s := Scores{Task: datasets.Regression, Rows: len(a.rows), Notes: a.notes}
	truth, predicted := make([]float64, len(a.rows)), make([]float64, len(a.rows))
	count := float64(len(a.targets))
	for j, target := range a.targets {
		for i, row := range a.rows {
			truth[i], predicted[i] = target.Values[row], values.At(row, j)
		}
		t := TargetScores{
			Name: target.Name, R2: a.weights.R2(truth, predicted),
			RMSE: math.Sqrt(a.weights.MeanSquare(truth, predicted)), MAE: a.weights.MeanAbsolute(truth, predicted),
		}
		s.Targets = append(s.Targets, t)
		s.R2, s.RMSE, s.MAE = s.R2+t.R2/count, math.Hypot(s.RMSE, t.RMSE/math.Sqrt(count)), s.MAE+t.MAE/count
	}
	if math.IsNaN(s.R2) {
		s.Notes = append(s.Notes, "R² is undefined where the target does not vary among the rows scored")
	}
	return s, nil
}

// answers are what predictions are scored against.
type answers struct {
	targets []datasets.Column
	rows    []int          // that have every target, and some weight
	weights metric.Weights // of those rows
	notes   []string
}

// answersOf returns data's targets, coded as the fields are.
func answersOf(data *datasets.Table, fields []datasets.Field) (answers, error) {
	conformed, err := data.Conform(datasets.Schema{Features: data.Schema().Features, Targets: fields})
	if err != nil {
		return answers{}, errs.Wrap(err, "evaluate")
	}
	a, unlabelled := answers{targets: conformed.Targets, notes: conformed.Notes}, 0
	for row := range data.Rows() {
		switch {
		case slices.ContainsFunc(a.targets, func(c datasets.Column) bool { return math.IsNaN(c.Values[row]) }):
			unlabelled++
		case data.Weights == nil:
			a.rows = append(a.rows, row)
		case data.Weights[row] > 0:
			a.rows, a.weights = append(a.rows, row), append(a.weights, data.Weights[row])
		}
	}
	if len(a.targets) == 0 || len(a.rows) == 0 {
		return answers{}, fmt.Errorf("evaluate: no row that counts has a value for the target %q", fields[0].Name)
	}
	if unlabelled > 0 {
		a.notes = append(a.notes, fmt.Sprintf("rows left out for having no target: %d", unlabelled))
	}
	return a, nil
}

// defined returns the figures that pick takes from the items, without the NaNs.
func defined[T any](items []T, pick func(T) float64) (values []float64) {
	for _, item := range items {
		if v := pick(item); !math.IsNaN(v) {
			values = append(values, v)
		}
	}
	return values
}

func meanDefined[T any](items []T, pick func(T) float64) float64 {
	values := defined(items, pick)
	return floats.Sum(values) / float64(len(values))
}
