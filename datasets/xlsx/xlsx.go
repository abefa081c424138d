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
	"io/fs"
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
	t, err := b.findSheet(name)
	if err != nil {
		return nil, err
	}
	s, err := b.readSheet(t.part)
	if err != nil {
		return nil, fmt.Errorf("sheet %q: %w", t.Name, err)
	}
	if name == "" && len(b.Sheets) > 1 {
		s.Notes = append(s.Notes, fmt.Sprintf("of the workbook's %d sheets, %q was read; --sheet names another", len(b.Sheets), t.Name))
	}
	return s, nil
}

// findSheet ignores case, as Excel does.
func (b *book) findSheet(name string) (tab, error) {
	if name == "" {
		return b.chooseSheet()
	}
	i := slices.IndexFunc(b.Sheets, func(t tab) bool { return strings.EqualFold(t.Name, name) })
	if i < 0 {
		return tab{}, fmt.Errorf("--sheet names %q, but the sheets are %q%s", name, names(b.Sheets), suggest.Hint(name, names(b.Sheets)))
	}
	return b.Sheets[i], nil
}

// chooseSheet passes over sheets that are hidden or empty and, if there is a
// better one, those with no two rows of two cells, such as a cover page.
func (b *book) chooseSheet() (tab, error) {
	var tables, others []tab
	for _, t := range b.Sheets {
		if cmp.Or(t.State, "visible") != "visible" {
			continue
		}
		content, err := fs.ReadFile(b.archive, t.part)
		if err != nil {
			return tab{}, damaged(err)
		}
		rows, wide := 0, 0
		err = b.eachRow(content, true, func(row sheet.Row, _ bool) bool {
			if rows++; cmp.Or(row.Cells[:len(row.Cells)-1]...) != "" { // the last cell holds a value or a formula
				wide++
			}
			return wide < 2
		})
		if err == nil && wide < 2 { // bad XML may be what cut it short
			_, err = mergedRanges(content)
		}
		switch {
		case err != nil:
			return tab{}, fmt.Errorf("sheet %q: %w", t.Name, err)
		case wide == 2:
			tables = append(tables, t)
		case rows > 0:
			others = append(others, t)
		}
	}
	if tables == nil {
		tables = others
	}
	switch len(tables) {
	case 0:
		return tab{}, errors.New("the workbook's visible sheets are empty; --sheet can name a hidden one")
	case 1:
		return tables[0], nil
	}
	return tab{}, fmt.Errorf("the sheets %q could each hold the table; name one with --sheet", names(tables))
}

func names(tabs []tab) (all []string) {
	for _, t := range tabs {
		all = append(all, t.Name)
	}
	return all
}
