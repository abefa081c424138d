package scan

import "fmt"

// Limits has the fields of datasets.Limits, which documents them.
type Limits struct{ Bytes, Line, Columns, Cells, Categories int }

// CheckShape refuses a table that is too large, before it is allocated.
func (l Limits) CheckShape(rows, columns int) error {
	if columns > l.Columns {
		return LimitError("the data", "columns", l.Columns, "columns")
	}
	if columns > 0 && rows > l.Cells/columns {
		return LimitError("the data", "cells", l.Cells, "cells")
	}
	return nil
}

// LimitError says which limit the subject is above, and how to raise it.
func LimitError(subject, unit string, limit int, name string) error {
	return fmt.Errorf("%s has more than %d %s; allow more with --limit %s=N", subject, limit, unit, name)
}
