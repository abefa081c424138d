package distill

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/internal/errs"
	"github.com/fuzzygrad/fuzzygrad/internal/prep"
	"github.com/fuzzygrad/fuzzygrad/models"
)

// A Teacher maps rows to logits or, in regression, to values.
type Teacher interface {
	// Classes returns the labels that the logits stand for, or nil in regression.
	Classes() []string
	// Logits returns [N,C] for the rows of a table, which may lack its target. In
	// regression they are the values of the targets, in the table's order and units.
	Logits(rows *datasets.Table) (*mat.Dense, error)
}

// A regressor is a teacher that names the targets of its values, which may then be in any order.
type regressor interface{ targets() []string }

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

// FromModel returns a model as a teacher. One with a head teaches its predictions, and not its other statistics.
func FromModel(m *models.Model) (Teacher, error) {
	if err := m.Validate(); err != nil {
		return nil, errs.Wrap(err, "distill: the teacher")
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
	return cmp.Or(p.Logits, p.Values), nil
}

func (t modelTeacher) targets() []string { return prep.NamesOf(t.Schema().Targets) }

// TSK is the source that fits a spec of any network to the targets. Its
// teacher gives the model's own logits or values.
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
	if err := cmp.Or(checkCall(ctx, train), checkClasses(train, "the ordinal teacher")); err != nil {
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
	return checkTargets(data)
}

func checkTargets(data *datasets.Table) error {
	if err := data.Validate(); err != nil {
		return errs.Wrap(err, "distill")
	}
	if len(data.Targets) == 0 {
		return errors.New("distill: the table has no target")
	}
	return nil
}

func checkClasses(data *datasets.Table, who string) error {
	if data.Task() != datasets.Classification {
		return fmt.Errorf("distill: %s needs a target of classes; choose another or, if the target holds classes, say so with --task classification", who)
	}
	return nil
}

// outputsOf names what a teacher must give for some data: its classes, or else its targets.
func outputsOf(data datasets.Schema) (kind string, names []string) {
	if data.Task() == datasets.Classification {
		return "classes", data.Targets[0].Levels
	}
	return "targets", prep.NamesOf(data.Targets)
}

// ask returns a teacher's logits or values, checked, in the order of the classes or targets of the data.
func ask(t Teacher, rows *datasets.Table, data datasets.Schema) (*mat.Dense, error) {
	kind, wanted := outputsOf(data)
	known := t.Classes()
	switch classifies := data.Task() == datasets.Classification; {
	case classifies && len(known) == 0:
		return nil, errors.New("distill: the data has classes, so the teacher must be a classifier")
	case !classifies && len(known) > 0:
		return nil, errors.New("distill: the teacher is a classifier, but the target is numeric; if it holds classes, say so with --task classification")
	case !classifies:
		known = wanted
		if named, ok := t.(regressor); ok {
			known = named.targets()
		}
	}
	if !slices.Equal(slices.Sorted(slices.Values(known)), slices.Sorted(slices.Values(wanted))) {
		return nil, fmt.Errorf("distill: the teacher has the %s %q, but the data has %q", kind, known, wanted)
	}
	logits, err := t.Logits(rows)
	if err != nil {
		return nil, errs.Wrap(err, "distill: asking the teacher")
	}
	if err := checkLogits(logits, rows.Rows(), data); err != nil {
		return nil, err
	}
	ordered := mat.NewDense(rows.Rows(), len(wanted), nil)
	for j, name := range wanted {
		ordered.SetCol(j, mat.Col(nil, slices.Index(known, name), logits))
	}
	return ordered, nil
}

// answerFor names what a teacher gives.
func answerFor(data datasets.Schema) string {
	if data.Task() == datasets.Classification {
		return "logit"
	}
	return "value"
}

func checkLogits(logits *mat.Dense, rows int, data datasets.Schema) error {
	kind, names := outputsOf(data)
	if logits == nil {
		logits = &mat.Dense{}
	}
	if n, c := logits.Dims(); n != rows || c != len(names) {
		return fmt.Errorf("distill: the teacher has %ss for %d rows and %d %s, but the data has %d and %d", answerFor(data), n, c, kind, rows, len(names))
	}
	for row := range rows {
		for _, z := range logits.RawRowView(row) {
			if math.IsNaN(z) || math.IsInf(z, 0) {
				return fmt.Errorf("distill: a %s of the teacher for row %d is missing or not finite", answerFor(data), row+1)
			}
		}
	}
	return nil
}
