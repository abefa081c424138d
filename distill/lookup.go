package distill

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/internal/errs"
	"github.com/fuzzygrad/fuzzygrad/internal/prep"
)

// FromLogits returns a teacher that knows only the rows of data, whose logits
// [N,C] follow the order of data.Classes; in regression they are the values of data.Targets. It finds
// a row by its features, and gives rows with equal features their mean.
// It cannot label a transfer set.
func FromLogits(data *datasets.Table, logits *mat.Dense) (Teacher, error) {
	if err := checkTargets(data); err != nil {
		return nil, err
	}
	if err := checkLogits(logits, data.Rows(), data.Schema()); err != nil {
		return nil, err
	}
	t := lookup{schema: data.Schema(), logits: map[string][]float64{}}
	seen := map[string]float64{}
	for row := range data.Rows() {
		key := keyOf(data, row)
		if seen[key]++; seen[key] == 1 {
			t.logits[key] = make([]float64, logits.RawMatrix().Cols)
			t.keys = append(t.keys, key)
		}
		for c, z := range logits.RawRowView(row) {
			t.logits[key][c] += (z - t.logits[key][c]) / seen[key]
		}
	}
	return t, nil
}

// ReadLogits is [FromLogits] for a CSV file with a line for each row of data.
// Its header names the classes or, in regression, the targets, in any order;
// without one, the columns follow those of data.
func ReadLogits(r io.Reader, data *datasets.Table) (Teacher, error) {
	if err := checkTargets(data); err != nil {
		return nil, err
	}
	if r == nil {
		return nil, errors.New("distill: the reader is nil")
	}
	content, err := io.ReadAll(r)
	if err != nil {
		return nil, errs.Wrap(err, "distill: reading the logits")
	}
	var schema datasets.Schema
	kind, names := outputsOf(data.Schema())
	answer := answerFor(data.Schema())
	for _, name := range names {
		schema.Features = append(schema.Features, datasets.Field{Name: name})
	}
	// Labels are often numbers, so a header cannot be told by its look.
	table, err := datasets.Read(bytes.NewReader(content), datasets.WithSchema(schema), datasets.Header(true))
	if err != nil {
		table, err = datasets.Read(bytes.NewReader(content), datasets.WithSchema(schema))
	}
	if err != nil {
		return nil, errs.Wrap(err, "distill: the %ss need a column for each of the %s %q", answer, kind, names)
	}
	if table.Rows() != data.Rows() {
		return nil, fmt.Errorf("distill: there are %ss for %d rows, but the data has %d; rows with no target are not counted", answer, table.Rows(), data.Rows())
	}
	logits := mat.NewDense(table.Rows(), len(table.Features), nil)
	for j, column := range table.Features {
		logits.SetCol(j, column.Values)
	}
	if data.Task() == datasets.Classification && areProbabilities(logits) {
		return nil, errors.New("distill: each row of the logits sums to 1, so they look like probabilities; give their logarithms")
	}
	return FromLogits(data, logits)
}

func areProbabilities(m *mat.Dense) bool {
	const rounding = 0.02
	for i := range m.RawMatrix().Rows {
		if row := m.RawRowView(i); !(slices.Min(row) >= 0 && math.Abs(floats.Sum(row)-1) <= rounding) {
			return false
		}
	}
	return true
}

type lookup struct {
	schema datasets.Schema
	logits map[string][]float64
	keys   []string // of logits, in the order of the rows
}

func keyOf(data *datasets.Table, row int) string {
	var key []byte
	for _, column := range data.Features {
		key = binary.LittleEndian.AppendUint64(key, math.Float64bits(column.Values[row]))
	}
	return string(key)
}

func (t lookup) Classes() []string { return slices.Clone(t.schema.Targets[0].Levels) }

func (t lookup) targets() []string { return prep.NamesOf(t.schema.Targets) }

// find returns a row's logits. A student's safeguards blank the cells that look
// like mistakes, so a row that is not known takes the first that agrees with its other cells.
func (t lookup) find(rows *datasets.Table, row int) ([]float64, bool) {
	key := keyOf(rows, row)
	if known, ok := t.logits[key]; ok {
		return known, true
	}
	at := slices.IndexFunc(t.keys, func(other string) bool {
		for j, column := range rows.Features {
			if !math.IsNaN(column.Values[row]) && key[8*j:][:8] != other[8*j:][:8] {
				return false
			}
		}
		return true
	})
	if at < 0 {
		return nil, false
	}
	return t.logits[t.keys[at]], true
}

func (t lookup) Logits(rows *datasets.Table) (*mat.Dense, error) {
	rows, err := conform(rows, t.schema)
	if err != nil {
		return nil, err
	}
	_, names := outputsOf(t.schema)
	logits := mat.NewDense(rows.Rows(), len(names), nil)
	for row := range rows.Rows() {
		known, ok := t.find(rows, row)
		if !ok {
			return nil, fmt.Errorf("distill: the given %ss do not cover row %d", answerFor(t.schema), row+1)
		}
		logits.SetRow(row, known)
	}
	return logits, nil
}

// conform checks a table and returns its features as the schema has them.
func conform(rows *datasets.Table, schema datasets.Schema) (*datasets.Table, error) {
	err := rows.Validate()
	if err == nil {
		rows, err = rows.Conform(datasets.Schema{Features: schema.Features})
	}
	return rows, errs.Wrap(err, "distill")
}
