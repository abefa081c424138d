// Package xlsx lets package datasets read Excel workbooks:
//
//	table, err := datasets.ReadFile("trial.xlsx", xlsx.Sheet("patients"))
//
// A sheet is read as its CSV export would be, except that a number is the one
// stored, not the one displayed. The package is apart so that a program which
// reads no workbooks links no spreadsheet code.
package xlsx

import (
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
	choose := b.chooseTab
	if name != "" {
		choose = func() (tab, error) { return b.findTab(name) }
	}
	t, err := choose()
	if err != nil {
		return nil, err
	}
	p, err := b.scan(t, nil)
	if err == nil {
		err = p.complete()
	}
	if err != nil {
		return nil, fmt.Errorf("sheet %q: %w", t.name, err)
	}
	if name == "" && len(b.tabs) > 1 {
		p.note("of the workbook's %d sheets, %q was read; --sheet names another", len(b.tabs), t.name)
	}
	return &p.Sheet, nil
}

// findTab ignores case, as Excel does.
func (b *book) findTab(name string) (tab, error) {
	i := slices.IndexFunc(b.tabs, func(t tab) bool { return strings.EqualFold(t.name, name) })
	if i < 0 {
		return tab{}, fmt.Errorf("--sheet names %q, but the sheets are %q%s", name, names(b.tabs), suggest.Hint(name, names(b.tabs)))
	}
	return b.tabs[i], nil
}

// chooseTab passes over sheets that are hidden or empty and, if there is a better
// one, those with no two rows of two cells, such as a cover page.
func (b *book) chooseTab() (tab, error) {
	var tables, others []tab
	for _, t := range b.tabs {
		if t.hidden {
			continue
		}
		wide := 0
		p, err := b.scan(t, func(filled int) bool {
			if filled > 1 {
				wide++
			}
			return wide == 2
		})
		switch {
		case err != nil:
			return tab{}, fmt.Errorf("sheet %q: %w", t.name, err)
		case wide == 2:
			tables = append(tables, t)
		case len(p.Rows) > 0:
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

func names(tabs []tab) []string {
	all := make([]string, len(tabs))
	for i, t := range tabs {
		all[i] = t.name
	}
	return all
}
