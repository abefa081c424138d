package datasets

import (
	"fmt"

	"github.com/fuzzygrad/fuzzygrad/datasets/internal/scan"
)

// Limits bounds what the reader accepts, so that a wrong or hostile file gets
// an error instead of all the memory. Every field must be positive: start from
// [DefaultLimits]. Errors call a limit by its field's name in lower case.
//
// [Blocks] applies Bytes to each block, and has no need of Cells.
type Limits struct {
	Bytes      int // size of the input, after decompression
	Line       int // bytes in one line
	Columns    int // columns in the file
	Cells      int // rows times columns
	Categories int // distinct values in a text feature or a class column
}

// DefaultLimits returns the limits that apply unless [WithLimits] is given.
func DefaultLimits() Limits {
	return Limits{
		Bytes:      2_000_000_000,
		Line:       64 << 20,
		Columns:    1_000_000,
		Cells:      100_000_000,
		Categories: 1000,
	}
}

func (l Limits) validate() error {
	if min(l.Bytes, l.Line, l.Columns, l.Cells, l.Categories) <= 0 {
		return fmt.Errorf("every --limit must be positive, but they are %+v", l)
	}
	return nil
}

func (l Limits) checkShape(rows, columns int) error { return scan.Limits(l).CheckShape(rows, columns) }
