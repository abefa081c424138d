package datasets

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"runtime"

	"github.com/fuzzygrad/fuzzygrad/datasets/internal/scan"
	"github.com/fuzzygrad/fuzzygrad/datasets/internal/sheet"
)

// A reader takes one input from bytes to lines, from lines to a grid of cells,
// and from the grid to columns, a row at a time, gathering notes on the way.
type reader struct {
	settings
	notes     []string
	meters    []*meter
	sheet     *sheet.Sheet // if the input is a workbook
	size      int64        // of the input, if known
	lineCount int          // if measured
	rows      int          // at most, if measured
	passed    int          // rows read, in all passes
}

func newReader(r io.Reader, opts []Option) (*reader, error) {
	if r == nil {
		return nil, errors.New("the reader is nil")
	}
	s, err := newSettings(opts)
	return &reader{settings: s}, err
}

func (rd *reader) note(format string, args ...any) {
	rd.notes = append(rd.notes, fmt.Sprintf(format, args...))
}

// advance counts a row of one of so many passes.
func (rd *reader) advance(passes int) {
	const every = 1 << 16
	if rd.passed++; rd.passed%every == 0 && rd.progress != nil && rd.passed <= passes*rd.rows {
		rd.progress(rd.passed/passes, rd.rows)
	}
}

// collect frees the text of earlier rows, a few times in filling a large table.
// Left alone, the collector would let that garbage grow as large as the table.
func (rd *reader) collect(row, columns int) {
	const large, times = 1 << 23, 32
	if rd.rows*columns > large && row%(rd.rows/times+1) == 0 {
		runtime.GC()
	}
}

// start returns the bytes of r, or loads rd.sheet.
func (rd *reader) start(r io.Reader) (io.Reader, error) {
	data, err := rd.unpack(r)
	if err != nil {
		return nil, err
	}
	return data, rd.loadWorkbook(data)
}

// measure bounds the number of rows, so that the limits can be applied before
// anything is allocated, and the columns allocated once.
func (rd *reader) measure(input *replay) error {
	if rd.size = input.size; rd.size > int64(rd.limits.Bytes) {
		return scan.LimitError("the data", "bytes", rd.limits.Bytes, "bytes")
	}
	data, err := rd.start(input.first)
	switch {
	case err != nil:
		return err
	case rd.sheet != nil:
		rd.rows = len(rd.sheet.Rows)
		return nil
	}
	rd.lineCount, err = scan.Count(data, rd.encoding, scan.Limits(rd.limits))
	rd.rows = rd.lineCount
	return err
}

// reopen begins a pass over an input that has been measured.
func (rd *reader) reopen(input *replay) (*grid, error) {
	rd.notes, rd.meters = nil, nil
	if rd.sheet != nil {
		return rd.sheetGrid()
	}
	r, err := input.again()
	if err != nil {
		return nil, err
	}
	g, err := rd.open(r)
	if err != nil {
		return nil, err
	}
	if g.declared != nil {
		rd.rows = max(rd.lineCount-len(g.names), 0) // each attribute takes a line
	}
	return g, rd.limits.checkShape(rd.rows, len(g.names))
}

// open reads as far as the first rows of the table.
func (rd *reader) open(r io.Reader) (*grid, error) {
	data, err := rd.start(r)
	switch {
	case err != nil:
		return nil, err
	case rd.sheet != nil:
		return rd.sheetGrid()
	}
	text, err := scan.Open(data, rd.encoding, rd.delimiter, scan.Limits(rd.limits))
	if err != nil {
		return nil, cmp.Or(ignoreEOF(err), errNoRows)
	}
	g := &grid{declared: text.Attributes, next: func() (record, error) {
		r, err := text.Next()
		return record{line: r.Line, extra: r.Extra, cells: r.Cells}, err
	}}
	for _, a := range g.declared {
		g.names = append(g.names, a.Name)
	}
	if g.declared == nil {
		if g, err = rd.arrange(g.next); err != nil {
			return nil, err
		}
	}
	g.delimiter = text.Delimiter
	return g, nil
}

func ignoreEOF(err error) error {
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}
