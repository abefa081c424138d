package datasets

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// Read reads a table from CSV, TSV or ARFF (dense or sparse), plain or gzipped.
// The content tells the format. Package xlsx has options that add workbooks.
//
// A column of text is categorical, with its levels sorted; dates and durations
// become numbers. A stray word among numbers is an error, and so is an infinity.
// [Missing] tells which cells are missing. Rows with no target, empty columns and
// text that mostly identifies rows are left out, and the table's notes say so.
//
// The input is read several times, so that little memory is needed beyond the
// table's. A long input that cannot seek is copied to a temporary file.
func Read(r io.Reader, opts ...Option) (*Table, error) {
	rd, err := newReader(r, opts)
	if err != nil {
		return nil, err
	}
	input := newReplay(r)
	defer input.close()
	if err := rd.measure(input); err != nil {
		return nil, err
	}
	read := rd.inferTable
	if rd.schema != nil {
		read = rd.matchTable
	}
	t, err := read(input)
	if err != nil {
		return nil, err
	}
	t.Notes = rd.notes
	return t, nil
}

// ReadFile is like [Read], and names the table after the file.
func ReadFile(path string, opts ...Option) (*Table, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = f.Close() }() // nothing was written, so nothing can be lost
	if s, err := newSettings(opts); err == nil {
		defer context.AfterFunc(s.ctx, func() { _ = f.SetReadDeadline(time.Now()) })() // stops waiting for a pipe
	}
	t, err := Read(f, opts...)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	name := filepath.Base(path)
	if ext := filepath.Ext(name); strings.EqualFold(ext, ".gz") {
		name = strings.TrimSuffix(name, ext)
	}
	t.Name = strings.TrimSuffix(name, filepath.Ext(name))
	return t, nil
}
