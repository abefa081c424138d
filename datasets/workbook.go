package datasets

import (
	"bufio"
	"cmp"
	"errors"
	"io"

	"golang.org/x/text/unicode/norm"

	"github.com/fuzzygrad/fuzzygrad/datasets/internal/parse"
	"github.com/fuzzygrad/fuzzygrad/datasets/internal/sheet"
)

func init() {
	sheet.NewOption = func(read sheet.Reader) any { return Option(func(s *settings) { s.workbooks = read }) }
}

// loadWorkbook sets rd.sheet if the data is a workbook, and refuses the other
// things that spreadsheet programs save.
func (rd *reader) loadWorkbook(data *bufio.Reader) error {
	const advice = "save the table as CSV or xlsx"
	switch {
	case beginsWith(data, oleMagic):
		return errors.New("this is an old .xls workbook or one with a password, which cannot be read; " + advice)
	case beginsWith(data, "<?xml", "<html", "<HTML", "<!DOCTYPE", "<!doctype", "<table"):
		return errors.New("this is XML or a web page, which cannot be read; " + advice)
	case !beginsWith(data, zipMagic):
		return nil
	case rd.workbooks == nil:
		return errors.New("this is a workbook or a zip archive; save the table as CSV, or give an option from package xlsx")
	}
	// Unlike text, a workbook is held in memory, at under 200 bytes a cell.
	size := sheet.Limit{Name: "bytes", Whole: rd.limits.Bytes, Share: 4}
	cells := sheet.Limit{Name: "cells", Whole: rd.limits.Cells, Share: 4}
	if err := size.Check("the workbook", rd.size); err != nil {
		return err
	}
	workbook, err := io.ReadAll(io.LimitReader(data, int64(size.Most())+1))
	if err = cmp.Or(err, size.Check("the workbook", int64(len(workbook)))); err != nil {
		return err
	}
	if rd.sheet, err = rd.workbooks(rd.ctx, workbook, size, cells); err != nil {
		return err
	}
	return rd.limits.checkShape(len(rd.sheet.Rows), rd.sheet.Width)
}

// sheetGrid finds the table in the sheet.
func (rd *reader) sheetGrid() (*grid, error) {
	rd.notes = append(rd.notes, rd.sheet.Notes...)
	rows := rd.sheet.Rows
	r := record{cells: make([]string, rd.sheet.Width), stored: make([]bool, rd.sheet.Width)}
	return rd.arrange(func() (record, error) {
		for len(rows) > 0 {
			row := rows[0]
			rows, r.line = rows[1:], row.Number
			clear(r.cells)
			clear(r.stored)
			copy(r.stored, row.Stored)
			for j, cell := range row.Cells {
				r.cells[j] = parse.Unwrap(norm.NFC.String(cell))
			}
			if extent(r.cells) > 0 {
				return r, rd.ctx.Err()
			}
		}
		return record{}, io.EOF
	})
}
