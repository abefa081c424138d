// Package xlsx lets package datasets read Excel workbooks:
//
//	table, err := datasets.ReadFile("trial.xlsx", xlsx.Sheet("patients"))
//
// A sheet is read as its CSV export would be, except that a number is the one
// stored, not the one displayed. The package is apart so that a program which
// reads no workbooks links no spreadsheet code.
package xlsx

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/datasets/internal/sheet"
	"github.com/fuzzygrad/fuzzygrad/internal/suggest"
)

// Workbooks has the reader accept a workbook, and read the one visible sheet
// that holds a table. If there are several, that is an error. Input in any other
// format is read as usual.
func Workbooks() datasets.Option { return Sheet("") }

// Sheet is like [Workbooks], but reads the named sheet, even a hidden one.
func Sheet(name string) datasets.Option {
	return sheet.NewOption(func(ctx context.Context, file []byte, bytes, cells sheet.Limit) (s *sheet.Sheet, err error) {
		defer func() {
			if cause := recover(); cause != nil {
				s, err = nil, damaged(fmt.Errorf("%v", cause))
			}
		}()
		b, err := open(ctx, file, bytes, cells)
		if err != nil {
			return nil, err
		}
		return b.read(name)
	}).(datasets.Option)
}

func damaged(err error) error { return fmt.Errorf("the workbook is damaged: %w", err) }

func (b *book) read(name string) (*sheet.Sheet, error) {
	choose := b.chooseSheet
	if name != "" {
		choose = func() (*worksheet, error) { return b.findSheet(name) }
	}
	w, err := choose()
	if err != nil {
		return nil, err
	}
	if err := w.read(); err != nil {
		return nil, fmt.Errorf("sheet %q: %w", w.name, err)
	}
	if name == "" && len(b.worksheets) > 1 {
		w.note("of the workbook's %d sheets, %q was read; --sheet names another", len(b.worksheets), w.name)
	}
	return new(w.Sheet), nil // a copy, which does not keep the workbook in memory
}

// findSheet ignores case, as Excel does.
func (b *book) findSheet(name string) (*worksheet, error) {
	i := slices.IndexFunc(b.worksheets, func(w *worksheet) bool { return strings.EqualFold(w.name, name) })
	if i < 0 {
		return nil, fmt.Errorf("--sheet names %q, but the sheets are %q%s", name, names(b.worksheets), suggest.Hint(name, names(b.worksheets)))
	}
	return b.worksheets[i], nil
}

// chooseSheet passes over sheets that are hidden or empty and, if there is a
// better one, those with no two rows of two cells, such as a cover page.
func (b *book) chooseSheet() (*worksheet, error) {
	var tables, others []*worksheet
	for _, w := range b.worksheets {
		if w.hidden {
			continue
		}
		rows, wide := 0, 0
		err := w.eachRow(func(_ int, cells []string) bool {
			// The last cell holds a value, or a formula that may yet give one.
			if rows++; cmp.Or(cells[:len(cells)-1]...) != "" {
				wide++
			}
			return wide < 2
		})
		switch {
		case err != nil:
			return nil, fmt.Errorf("sheet %q: %w", w.name, err)
		case wide == 2:
			tables = append(tables, w)
		case rows > 0:
			others = append(others, w)
		}
	}
	if tables == nil {
		tables = others
	}
	switch len(tables) {
	case 0:
		return nil, errors.New("the workbook's visible sheets are empty; --sheet can name a hidden one")
	case 1:
		return tables[0], nil
	}
	return nil, fmt.Errorf("the sheets %q could each hold the table; name one with --sheet", names(tables))
}

func names(worksheets []*worksheet) []string {
	all := make([]string, len(worksheets))
	for i, w := range worksheets {
		all[i] = w.name
	}
	return all
}
