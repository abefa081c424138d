package models

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/internal/index"
	"github.com/fuzzygrad/fuzzygrad/internal/prep"
)

// An encoder turns tables into a network's inputs and targets.
type encoder struct {
	schema          datasets.Schema
	inputs, outputs []prep.Coding
}

// labelled checks a table to learn from, and returns its rows that have a target
// and some weight.
func labelled(data *datasets.Table) (*datasets.Table, []string, error) {
	if err := data.Validate(); err != nil {
		return nil, nil, err
	}
	if len(data.Targets) == 0 {
		return nil, nil, errors.New("models: the table has no target")
	}
	rows, notes := index.Below(data.Rows()), []string(nil)
	leaveOut := func(lacked string, lacks func(row int) bool) {
		before := len(rows)
		if rows = slices.DeleteFunc(rows, lacks); len(rows) < before {
			notes = append(notes, fmt.Sprintf("rows left out for having no %s: %d", lacked, before-len(rows)))
		}
	}
	leaveOut("target", func(row int) bool {
		return slices.ContainsFunc(data.Targets, func(c datasets.Column) bool { return math.IsNaN(c.Values[row]) })
	})
	if len(rows) == 0 {
		return nil, nil, errors.New("models: no row has a target")
	}
	leaveOut("weight", func(row int) bool { return data.Weights != nil && data.Weights[row] == 0 })
	switch len(rows) {
	case data.Rows():
		return data, nil, nil
	case 0:
		return nil, nil, errors.New("models: no row has both a target and some weight")
	}
	return data.Subset(rows), notes, nil
}

// newEncoder fits an encoder to labelled rows. Categories that they lack count
// as missing later, and features that do not vary in them are not used.
func newEncoder(data *datasets.Table, s Spec) (*encoder, []string, error) {
	if classes := data.Classes(); classes != nil && len(occurring(data.Targets[0])) < 2 {
		return nil, nil, fmt.Errorf("models: all rows have one class, %q; classification needs two or more", classes[data.Labels()[0]])
	}
	e := &encoder{schema: data.Schema()}
	for j, column := range data.Features {
		if levels := occurring(column); levels != nil {
			e.schema.Features[j].Levels = levels
		}
	}
	data, err := data.Conform(e.schema)
	if err != nil {
		return nil, nil, err
	}
	if e.inputs, err = prep.Fit(data.Features, s.InputScaling.scaler()); err == nil {
		e.outputs, err = prep.Fit(data.Targets, s.TargetScaling.scaler())
	}
	if err != nil {
		return nil, nil, fmt.Errorf("models: %w", err)
	}
	if s.Safeguards {
		e.inputs = append(e.inputs, prep.FitMissing(data.Features, leastMissing)...)
		slices.SortFunc(e.inputs, prep.Compare)
	}
	// Of two categories, the second says it all.
	e.inputs = slices.DeleteFunc(e.inputs, func(c prep.Coding) bool {
		return c.Constant() || c.Level == 0 && len(e.schema.Features[c.Column].Levels) == 2
	})
	if len(e.inputs) == 0 {
		return nil, nil, errors.New("models: no feature varies between the rows")
	}
	kept := e.keep(index.Below(len(e.inputs)))
	if len(kept.schema.Features) == len(e.schema.Features) {
		return kept, nil, nil
	}
	unused := namesOf(e.schema.Features)
	for _, c := range e.inputs {
		unused[c.Column] = ""
	}
	unused = slices.DeleteFunc(unused, func(name string) bool { return name == "" })
	return kept, []string{"not using the features that do not vary: " + abridge(unused)}, nil
}

// keep returns the encoder of some inputs, in rising order. Its schema has only
// the features that they read.
func (e *encoder) keep(inputs []int) *encoder {
	kept := &encoder{e.schema, index.Pick(e.inputs, inputs), e.outputs}
	kept.schema.Features = nil
	last := -1
	for i, c := range kept.inputs {
		if c.Column != last {
			kept.schema.Features, last = append(kept.schema.Features, e.schema.Features[c.Column]), c.Column
		}
		kept.inputs[i].Column = len(kept.schema.Features) - 1
	}
	return kept
}

// occurring returns the levels that a categorical column really holds.
func occurring(c datasets.Column) (levels []string) {
	if c.Levels == nil {
		return nil
	}
	seen := make([]bool, len(c.Levels))
	for _, v := range c.Values {
		if !math.IsNaN(v) {
			seen[int(v)] = true
		}
	}
	for i, level := range c.Levels {
		if seen[i] {
			levels = append(levels, level)
		}
	}
	return levels
}

func namesOf(fields []datasets.Field) (names []string) {
	for _, f := range fields {
		names = append(names, f.Name)
	}
	return names
}

func abridge(names []string) string {
	const shown = 8
	if len(names) > shown {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
	}
	return strings.Join(names, ", ")
}

// features checks a table and returns its features, as the schema has them.
func (e *encoder) features(data *datasets.Table) (*datasets.Table, error) {
	if err := data.Validate(); err != nil {
		return nil, err
	}
	return (&datasets.Table{Features: data.Features}).Conform(e.schema)
}

// encode returns the inputs for the rows of a table.
func (e *encoder) encode(data *datasets.Table) (*prep.Matrix, error) {
	data, err := e.features(data)
	if err != nil {
		return nil, err
	}
	return prep.NewMatrix(e.inputs, data.Features), nil
}

// dense is encode with the categories expanded.
func (e *encoder) dense(data *datasets.Table) (*mat.Dense, error) {
	x, err := e.encode(data)
	if err != nil {
		return nil, err
	}
	return x.Dense(), nil
}

// examples encodes labelled rows.
func (e *encoder) examples(data *datasets.Table) (examples, error) {
	data, err := data.Conform(e.schema)
	if err != nil {
		return examples{}, err
	}
	if len(data.Targets) == 0 {
		return examples{}, errors.New("models: the table lacks the target")
	}
	labels := data.Labels()
	if unknown := data.Classes()[len(e.classes()):]; len(unknown) > 0 && slices.Max(labels) >= len(e.classes()) {
		return examples{}, fmt.Errorf("models: the training rows know nothing of the class %s", abridge(unknown))
	}
	return examples{
		x: prep.NewMatrix(e.inputs, data.Features), y: prep.Encode(e.outputs, data.Targets),
		rows: index.Below(data.Rows()), labels: labels, groups: data.Groups, weights: data.Weights,
	}, nil
}

func (e *encoder) classes() []string {
	if e.schema.Task() != datasets.Classification {
		return nil
	}
	return e.schema.Targets[0].Levels
}

// check reports what is wrong with an encoder from outside.
func (e *encoder) check() error {
	oneRow := func(fields []datasets.Field) (columns []datasets.Column) {
		for _, f := range fields {
			columns = append(columns, datasets.Column{Field: f, Values: []float64{0}})
		}
		return columns
	}
	sample := datasets.Table{Features: oneRow(e.schema.Features), Targets: oneRow(e.schema.Targets)}
	if err := errors.Join(sample.Validate(), prep.Check(e.inputs, e.schema.Features), prep.Check(e.outputs, e.schema.Targets)); err != nil {
		return err
	}
	if len(e.inputs) == 0 || len(e.outputs) == 0 || len(e.outputs) != max(len(e.schema.Targets), len(e.classes())) {
		return fmt.Errorf("%d inputs and %d outputs do not suit the schema", len(e.inputs), len(e.outputs))
	}
	if e.classes() != nil && slices.ContainsFunc(e.outputs, func(c prep.Coding) bool { return c.Offset != 0 || c.Scale != 1 }) {
		return errors.New("the output of a class is scaled")
	}
	if slices.ContainsFunc(e.outputs, func(c prep.Coding) bool { return c.Missing || c.MissingCode != 0 || c.Low < c.High }) ||
		slices.ContainsFunc(e.inputs, func(c prep.Coding) bool { return c.NonNegative }) {
		return errors.New("an output has the settings of an input, or an input those of an output")
	}
	if slices.ContainsFunc(e.inputs, prep.Coding.Constant) {
		return errors.New("an input has no range")
	}
	return nil
}
