package xlsx

import (
	"cmp"
	"fmt"
	"io/fs"
	"slices"

	"github.com/fuzzygrad/fuzzygrad/datasets/internal/sheet"
)

// readSheet streams the rows, as excelize's other calls hold 700 bytes for each cell.
func (b *book) readSheet(part string) (*sheet.Sheet, error) {
	content, err := fs.ReadFile(b.archive, part)
	if err != nil {
		return nil, damaged(err)
	}
	if err := b.checkFormulas(content); err != nil {
		return nil, err
	}
	s, size, hiddenRows := new(sheet.Sheet), int64(0), 0
	var tooLarge error
	err = b.eachRow(content, true, func(row sheet.Row, hidden bool) bool {
		row.Cells, row.Stored = slices.Clone(row.Cells), make([]bool, len(row.Cells)) // with no spare capacity
		s.Rows, s.Width = append(s.Rows, row), max(s.Width, len(row.Cells))
		for _, cell := range row.Cells {
			size += int64(len(cell))
		}
		if hidden {
			hiddenRows++
		}
		tooLarge = cmp.Or(b.bytes.Check("its text", size), b.cells.Check("it", int64(len(s.Rows))*int64(s.Width)))
		return tooLarge == nil
	})
	if err := cmp.Or(err, tooLarge); err != nil {
		return nil, err
	}
	merged, err := mergedRanges(content)
	if err != nil {
		return nil, err
	}
	if err := b.interpret(s, content); err != nil {
		return nil, err
	}
	if hiddenRows > 0 {
		s.Notes = append(s.Notes, fmt.Sprintf("rows that are hidden or filtered out were read too: %d", hiddenRows))
	}
	s.Rows = slices.DeleteFunc(s.Rows, func(r sheet.Row) bool { return cmp.Or(r.Cells...) == "" })
	for _, r := range merged {
		if err := cmp.Or(unmerge(s, r.Ref), b.ctx.Err()); err != nil {
			return nil, err
		}
	}
	return s, nil
}

func findRow(s *sheet.Sheet, number int) (int, bool) {
	return slices.BinarySearchFunc(s.Rows, number, func(r sheet.Row, n int) int { return r.Number - n })
}
