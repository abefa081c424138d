// Package sheet is what package datasets and the readers of workbooks share.
package sheet

import (
	"context"
	"fmt"
)

// A Sheet holds the rows that are not blank.
type Sheet struct {
	Rows  []Row
	Width int // of the longest row
	Notes []string
}

// A Row is a line of cells, as text.
type Row struct {
	Number int // counting from 1
	Cells  []string
	// Stored marks the cells that the workbook holds as numbers. They are written
	// with a point, whatever mark the numbers typed as text may have.
	Stored []bool
}

// A Reader extracts a sheet from the bytes of a workbook.
type Reader func(ctx context.Context, workbook []byte, bytes, cells Limit) (*Sheet, error)

// NewOption returns the datasets.Option that reads workbooks with read. Package
// datasets sets it once, which keeps these types out of the public API.
var NewOption func(read Reader) any

// A Limit is the part of one of the user's limits that a workbook may take.
type Limit struct {
	Name         string
	Whole, Share int // the part is Whole / Share
}

// Most returns the greatest amount that is allowed.
func (l Limit) Most() int { return l.Whole / l.Share }

// Check refuses a subject that is too large.
func (l Limit) Check(subject string, amount int64) error {
	if amount <= int64(l.Most()) {
		return nil
	}
	return fmt.Errorf("%s has more than %d %s, which is 1/%d of the limit; save the table as CSV, or allow more with --limit %s=N",
		subject, l.Most(), l.Name, l.Share, l.Name)
}
