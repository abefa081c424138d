package datasets

import (
	"fmt"
	"math"
	"slices"

	"github.com/fuzzygrad/fuzzygrad/internal/index"
	"github.com/fuzzygrad/fuzzygrad/internal/prose"
)

// Subset returns a copy of the given rows, which may repeat, in the given
// order. It keeps every level, used or not, and no notes.
//
// If a row is out of range, or the columns differ in length, the result has no
// rows and carries the error. [Table.Validate] reports it, and so does whatever
// takes a table and can fail, so one check serves model.Predict(t.Subset(rows)).
func (t *Table) Subset(rows []int) *Table {
	if t == nil {
		return &Table{err: errNilTable}
	}
	s := &Table{Name: t.Name, err: t.checkRows(rows)}
	if s.err != nil {
		rows = nil
	}
	n := len(rows)
	store := make([]float64, n*(len(t.Features)+len(t.Targets))) // one array, however wide the table
	pick := func(columns []Column) []Column {
		picked := slices.Clone(columns)
		for j, c := range columns {
			values := store[:n:n]
			store = store[n:]
			for i, row := range rows {
				values[i] = c.Values[row]
			}
			picked[j] = Column{Field: c.clone(), Values: values}
		}
		return picked
	}
	s.Features, s.Targets = pick(t.Features), pick(t.Targets)
	s.Weights, s.Groups, s.Times = index.Pick(t.Weights, rows), index.Pick(t.Groups, rows), index.Pick(t.Times, rows)
	switch t.Rows() {
	case len(t.lines):
		s.lines = index.Pick(t.lines, rows)
	case len(t.origins):
		s.origins = index.Pick(t.origins, rows)
	default:
		s.origins = slices.Clone(rows)
	}
	if t.Kept != nil {
		s.Kept = make(map[string][]string, len(t.Kept))
	}
	for name, cells := range t.Kept {
		s.Kept[name] = index.Pick(cells, rows)
	}
	return s
}

// checkRows reports why the rows cannot be taken from t.
func (t *Table) checkRows(rows []int) error {
	if err := t.checkLengths(); err != nil {
		return err
	}
	n := t.Rows()
	for _, row := range rows {
		if row < 0 || row >= n {
			return fmt.Errorf("the index %d, given to Subset, is out of range for a table of %s", row, prose.Count(n, "row"))
		}
	}
	return nil
}

// Complete returns the [Table.Subset] of the rows that have no missing cell.
func (t *Table) Complete() *Table {
	if t.checkLengths() != nil {
		return t.Subset(nil)
	}
	incomplete := make([]bool, t.Rows())
	for _, c := range t.columns() {
		for i, v := range c.Values {
			incomplete[i] = incomplete[i] || math.IsNaN(v)
		}
	}
	return t.Subset(slices.DeleteFunc(index.Below(t.Rows()), func(i int) bool { return incomplete[i] }))
}
