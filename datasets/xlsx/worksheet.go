package xlsx

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/fuzzygrad/fuzzygrad/datasets/internal/sheet"
)

// A worksheet is a sheet of cells, as it is being read.
type worksheet struct {
	*book
	sheet.Sheet
	name         string
	hidden       bool
	source, part string // its name in the archive, and for excelize
	key          string // what excelize calls the sheet, once it is loaded
	tags         survey

	pending    []position // of the formulas that have no result
	faults     int        // cells that show an error
	firstFault string
}

// A position is that of a cell among the rows that were read.
type position struct {
	row    *sheet.Row
	column int // counting from 1
}

func (p position) String() string {
	name, _ := excelize.CoordinatesToCellName(p.column, p.row.Number) // the survey has checked both
	return name
}

// set lengthens the row if need be.
func (p position) set(value string, stored bool) {
	for len(p.row.Cells) < p.column {
		p.row.Cells, p.row.Stored = append(p.row.Cells, ""), append(p.row.Stored, false)
	}
	p.row.Cells[p.column-1], p.row.Stored[p.column-1] = value, stored
}

func (w *worksheet) note(format string, args ...any) {
	w.Notes = append(w.Notes, fmt.Sprintf(format, args...))
}

// load hands the sheet to excelize.
func (w *worksheet) load() (err error) {
	if w.key != "" {
		return nil
	}
	if w.tags, err = w.survey(w.source); err != nil {
		return err
	}
	w.file.Pkg.Store(w.part, w.tags.content)
	// Excelize refuses names of over 31 characters, which other programs write.
	w.key = strings.TrimPrefix(w.part, "xl/worksheets/")
	return cmp.Or(w.file.SetSheetName(w.name, w.key), w.bytes.Check("its text", int64(w.tags.width)*int64(w.longestString)))
}

// eachRow visits the rows that are not blank, with their cells as they are saved,
// until visit returns false.
func (w *worksheet) eachRow(visit func(number int, cells []string) bool) error {
	if err := w.load(); err != nil {
		return err
	}
	rows, err := w.file.Rows(w.key)
	if err != nil {
		return damaged(err)
	}
	for number := 1; rows.Next() && w.ctx.Err() == nil; number++ {
		cells, err := rows.Columns()
		if err != nil {
			return damaged(err)
		}
		if len(cells) > 0 && !visit(number, cells) {
			break
		}
	}
	return cmp.Or(rows.Close(), w.ctx.Err())
}

// read fills in the rows and the notes.
func (w *worksheet) read() error {
	var size int64
	var tooLarge error
	err := w.eachRow(func(number int, cells []string) bool {
		w.Rows = append(w.Rows, sheet.Row{Number: number, Cells: cells, Stored: make([]bool, len(cells))})
		w.Width = max(w.Width, len(cells))
		for _, cell := range cells {
			size += int64(len(cell))
		}
		tooLarge = cmp.Or(w.bytes.Check("its text", size), w.cells.Check("it", int64(len(w.Rows))*int64(w.Width)))
		return tooLarge == nil
	})
	if err := cmp.Or(err, tooLarge); err != nil {
		return err
	}
	hidden := 0
	for i := range w.Rows {
		visible, err := w.file.GetRowVisible(w.key, w.Rows[i].Number)
		if err != nil {
			return damaged(err)
		}
		if !visible {
			hidden++
		}
		if err := w.interpretRow(&w.Rows[i]); err != nil {
			return err
		}
	}
	if err := w.calculate(); err != nil {
		return err
	}
	if w.faults > 0 {
		w.note("cells that show an error count as missing: %d, the first being %s", w.faults, w.firstFault)
	}
	if hidden > 0 {
		w.note("rows that are hidden or filtered out were read too: %d", hidden)
	}
	w.Rows = slices.DeleteFunc(w.Rows, func(r sheet.Row) bool { return cmp.Or(r.Cells...) == "" })
	return w.unmerge()
}

func (w *worksheet) interpretRow(row *sheet.Row) error {
	for column := 1; column <= w.Width; column++ {
		at := position{row, column}
		if err := w.interpret(at); err != nil {
			return damaged(fmt.Errorf("cell %s: %w", at, err))
		}
	}
	return w.ctx.Err()
}

// fault counts a cell that shows an error, and makes it missing.
func (w *worksheet) fault(at position, shown string) {
	if shown != "#N/A" { // which is missing on purpose
		if w.faults++; w.faults == 1 {
			w.firstFault = fmt.Sprintf("%.20q in %s", shown, at)
		}
	}
	at.set("#N/A", false)
}

// unmerge gives the value of a merged range to each of its rows. A number goes
// to each column too, but text does not, as it is most likely a title.
func (w *worksheet) unmerge() error {
	spent := int64(0)
	for _, merge := range w.tags.merges {
		from, to, _ := strings.Cut(merge, ":")
		left, top, err := excelize.CellNameToCoordinates(from)
		right, bottom, otherErr := excelize.CellNameToCoordinates(cmp.Or(to, from))
		if err := cmp.Or(err, otherErr); err != nil {
			return damaged(err)
		}
		i, found := slices.BinarySearchFunc(w.Rows, top, func(r sheet.Row, n int) int { return r.Number - n })
		if !found || left > len(w.Rows[i].Cells) {
			continue
		}
		value, stored := w.Rows[i].Cells[left-1], w.Rows[i].Stored[left-1]
		if !stored || right < left {
			right = left
		}
		for ; i < len(w.Rows) && w.Rows[i].Number <= bottom; i++ {
			for column := left; column <= min(right, w.Width); column++ {
				position{&w.Rows[i], column}.set(value, stored)
				spent++
			}
		}
		if err := w.cells.Check("its merged area", spent); err != nil {
			return err
		}
	}
	return nil
}
