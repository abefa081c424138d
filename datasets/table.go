package datasets

import (
	"fmt"
	"math"
	"slices"
)

// A Task is the kind of prediction that a table's targets call for.
type Task string

// The two tasks.
const (
	Classification Task = "classification"
	Regression     Task = "regression"
)

// A Field is the name and type of a column.
type Field struct {
	Name string `json:"name"`
	// Levels lists the categories of a categorical column. It is nil for a
	// numeric one.
	Levels []string `json:"levels,omitempty"`
	// Unit is set if a numeric column holds dates or durations.
	Unit Unit `json:"unit,omitempty"`

	// The rest tells how the column was written, so that later data is read alike.

	// Decimal is the decimal mark, "." or ",", if the file showed one.
	Decimal string `json:"decimal,omitempty"`
	// Dates is the order of day and month, if the column showed one.
	Dates DateOrder `json:"dates,omitempty"`
	// Missing holds the spellings that were given to [Missing], if any.
	Missing []string `json:"missing,omitempty"`
}

func (f Field) categorical() bool { return f.Levels != nil }

func (f Field) clone() Field {
	f.Levels, f.Missing = slices.Clone(f.Levels), slices.Clone(f.Missing)
	return f
}

// A Column is a field with one value per row.
type Column struct {
	Field
	// Values holds numbers or, in a categorical column, indices into Levels.
	// NaN marks a missing cell.
	Values []float64
}

// A Schema describes the columns of a table.
type Schema struct {
	Features []Field `json:"features"`
	Targets  []Field `json:"targets"`
}

// Task returns [Classification] if there is exactly one target and it is
// categorical, and [Regression] otherwise.
func (s Schema) Task() Task {
	if len(s.Targets) == 1 && s.Targets[0].categorical() {
		return Classification
	}
	return Regression
}

// A Table is a data set, stored by column. Tables may share storage, so treat
// one that you did not build as read-only. Check one that you did build with
// [Table.Validate]. A nil table is an empty one, which is not valid.
type Table struct {
	Name              string
	Features, Targets []Column
	// Weights says how much each row counts in training and scoring. It is nil,
	// for equal weights, or finite, not negative and not all zero.
	Weights []float64
	// Groups is nil or holds a key for each row. Rows with the same key, such
	// as the visits of one patient, stay on the same side of a split.
	Groups []string
	// Times is nil or holds a finite number for each row. Every split then tests on later rows than it trains on.
	Times []float64
	// Kept holds, for each name given to [Keep], that column's text in every row.
	Kept map[string][]string
	// Ignored names the columns of the file that were left out, by request or
	// because nothing could be learnt from them.
	Ignored []string
	// Notes holds warnings that the user should hear, such as rows or columns
	// that were left out.
	Notes []string

	lines   []int // of the file, on which the rows start; nil for a table from memory
	origins []int // the rows' indices in the table from memory that this is a subset of
	err     error // why Subset could not make the table
}

// Locate names a row, counted from 0, for a message: "line 9" if the table was
// read from a file, and else "row 8". A [Table.Subset] keeps the original's names.
func (t *Table) Locate(row int) string {
	switch n := t.Rows(); {
	case row < 0 || row >= n:
	case len(t.lines) == n:
		return fmt.Sprintf("line %d", t.lines[row])
	case len(t.origins) == n:
		row = t.origins[row]
	}
	return fmt.Sprintf("row %d", row+1)
}

// Rows returns the number of rows.
func (t *Table) Rows() int {
	switch {
	case t == nil:
	case len(t.Features) > 0:
		return len(t.Features[0].Values)
	case len(t.Targets) > 0:
		return len(t.Targets[0].Values)
	}
	return 0
}

// Task returns [Classification] if there is exactly one target and it is
// categorical, and [Regression] otherwise.
func (t *Table) Task() Task {
	if t != nil && len(t.Targets) == 1 && t.Targets[0].categorical() {
		return Classification
	}
	return Regression
}

// Classes returns the class labels, or nil for regression.
func (t *Table) Classes() []string {
	if t.Task() != Classification {
		return nil
	}
	return slices.Clone(t.Targets[0].Levels)
}

// Labels returns each row's index into [Table.Classes], with -1 for a missing
// label, or nil for regression.
func (t *Table) Labels() []int {
	if t.Task() != Classification {
		return nil
	}
	labels := make([]int, len(t.Targets[0].Values))
	for i, v := range t.Targets[0].Values {
		labels[i] = -1
		if !math.IsNaN(v) {
			labels[i] = int(v)
		}
	}
	return labels
}

// Schema returns a description of the columns that shares nothing with t.
func (t *Table) Schema() Schema {
	if t == nil {
		return Schema{}
	}
	return Schema{Features: fieldsOf(t.Features), Targets: fieldsOf(t.Targets)}
}

func fieldsOf(columns []Column) []Field {
	fields := slices.Grow([]Field(nil), len(columns))
	for _, c := range columns {
		fields = append(fields, c.clone())
	}
	return fields
}

// columns returns the features followed by the targets.
func (t *Table) columns() []Column { return slices.Concat(t.Features, t.Targets) }
