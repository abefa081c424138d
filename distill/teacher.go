package distill

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/internal/errs"
	"github.com/fuzzygrad/fuzzygrad/models"
)

// A Teacher maps rows to logits.
type Teacher interface {
	// Classes returns the labels that the logits stand for.
	Classes() []string
	// Logits returns [N,C] for the rows of a table, which may lack its target.
	Logits(rows *datasets.Table) (*mat.Dense, error)
}

// A Source makes a teacher from training rows. Cross-validation asks it anew in
// each fold, so that the teacher has not seen the rows it is judged on.
type Source interface {
	Teacher(ctx context.Context, train *datasets.Table, seed uint64) (Teacher, error)
}

var errNoTeacher = errors.New("distill: there is no teacher")

// A noter is a teacher with warnings for the user.
type noter interface{ notes() []string }

// Given returns the source of a teacher that is already fitted. It cannot be
// refitted in folds, so scores on rows that it has seen will be too good.
func Given(t Teacher) Source { return given{t} }

type given struct{ teacher Teacher }

func (g given) Teacher(context.Context, *datasets.Table, uint64) (Teacher, error) {
	if g.teacher == nil {
		return nil, errNoTeacher
	}
	return g.teacher, nil
}

// FromModel returns a classifier as a teacher.
func FromModel(m *models.Model) (Teacher, error) {
	if m.Validate() != nil || m.Classes() == nil {
		return nil, errors.New("distill: a teacher must be a classifier")
	}
	return modelTeacher{m}, nil
}

// ModelOf returns the fuzzy model behind a teacher, or nil if it has none.
func ModelOf(t Teacher) *models.Model {
	switch t := t.(type) {
	case modelTeacher:
		return t.Model
	case ordinalTeacher:
		return t.model
	}
	return nil
}

type modelTeacher struct{ *models.Model }

func (t modelTeacher) notes() []string { return t.Summary().Notes }

func (t modelTeacher) Logits(rows *datasets.Table) (*mat.Dense, error) {
	p, err := t.Predict(rows)
	if err != nil {
		return nil, err
	}
	return p.Logits, nil
}

// TSK is the source that fits a spec, usually of high order and by least
// squares, to the classes. Its teacher gives the model's own logits.
type TSK struct{ Spec models.Spec }

// Teacher implements [Source].
func (s TSK) Teacher(ctx context.Context, train *datasets.Table, seed uint64) (Teacher, error) {
	s.Spec.Seed = seed
	m, err := s.Spec.Fit(ctx, train)
	if err != nil {
		return nil, err
	}
	return FromModel(m)
}

// Ordinal is the source that fits a spec to the index of the class, 0 to C-1.
// For the output o, its teacher gives the negative Euclidean distances -|o - c|
// as logits. With more than two classes, that suits only those with an order.
type Ordinal struct{ Spec models.Spec }

// Teacher implements [Source].
func (s Ordinal) Teacher(ctx context.Context, train *datasets.Table, seed uint64) (Teacher, error) {
	if err := checkCall(ctx, train); err != nil {
		return nil, err
	}
	index := datasets.Column{Field: datasets.Field{Name: train.Targets[0].Name}, Values: train.Targets[0].Values}
	s.Spec.Seed = seed
	m, err := s.Spec.Fit(ctx, &datasets.Table{Features: train.Features, Targets: []datasets.Column{index}, Weights: train.Weights, Groups: train.Groups, Times: train.Times})
	if err != nil {
		return nil, err
	}
	return ordinalTeacher{m, train.Classes()}, nil
}

type ordinalTeacher struct {
	model   *models.Model
	classes []string
}

func (t ordinalTeacher) Classes() []string { return slices.Clone(t.classes) }

func (t ordinalTeacher) notes() []string {
	notes := t.model.Summary().Notes
	if len(t.classes) > 2 {
		notes = append(notes, fmt.Sprintf("it takes the classes %q for grades in that order, and is poor if they are not", t.classes))
	}
	return notes
}

func (t ordinalTeacher) Logits(rows *datasets.Table) (*mat.Dense, error) {
	p, err := t.model.Predict(rows)
	if err != nil {
		return nil, err
	}
	logits := mat.NewDense(rows.Rows(), len(t.classes), nil)
	logits.Apply(func(row, class int, _ float64) float64 { return -math.Abs(p.Values.At(row, 0) - float64(class)) }, logits)
	return logits, nil
}

// checkCall checks the arguments of a call that trains.
func checkCall(ctx context.Context, data *datasets.Table) error {
	if ctx == nil {
		return errors.New("distill: the context is nil")
	}
	return checkClasses(data)
}

func checkClasses(data *datasets.Table) error {
	if err := data.Validate(); err != nil {
		return errs.Wrap(err, "distill")
	}
	if data.Task() != datasets.Classification {
		return errors.New("distill: distillation needs a target of classes; if it holds them, say so with --task classification")
	}
	return nil
}

// ask returns a teacher's logits, checked, in the order of the given classes.
func ask(t Teacher, rows *datasets.Table, classes []string) (*mat.Dense, error) {
	known := t.Classes()
	if !slices.Equal(slices.Sorted(slices.Values(known)), slices.Sorted(slices.Values(classes))) {
		return nil, fmt.Errorf("distill: the teacher has the classes %q, but the data has %q", known, classes)
	}
	logits, err := t.Logits(rows)
	if err != nil {
		return nil, errs.Wrap(err, "distill: asking the teacher")
	}
	if err := checkLogits(logits, rows.Rows(), len(classes)); err != nil {
		return nil, err
	}
	ordered := mat.NewDense(rows.Rows(), len(classes), nil)
	for j, class := range classes {
		ordered.SetCol(j, mat.Col(nil, slices.Index(known, class), logits))
	}
	return ordered, nil
}

func checkLogits(logits *mat.Dense, rows, classes int) error {
	if logits == nil {
		logits = &mat.Dense{}
	}
	if n, c := logits.Dims(); n != rows || c != classes {
		return fmt.Errorf("distill: the teacher has logits for %d rows and %d classes, but the data has %d and %d", n, c, rows, classes)
	}
	for row := range rows {
		for _, z := range logits.RawRowView(row) {
			if math.IsNaN(z) || math.IsInf(z, 0) {
				return fmt.Errorf("distill: a logit of the teacher for row %d is missing or not finite", row+1)
			}
		}
	}
	return nil
}
