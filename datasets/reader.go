package datasets

import (
	"errors"
	"fmt"
	"io"
	"runtime"

	"github.com/fuzzygrad/fuzzygrad/datasets/internal/sheet"
	"github.com/fuzzygrad/fuzzygrad/internal/textfile"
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

// start returns the lines of r, or loads rd.sheet and returns nil.
func (rd *reader) start(r io.Reader) (*lineReader, error) {
	data, err := rd.unpack(r)
	if err != nil {
		return nil, err
	}
	if err := rd.loadWorkbook(data); err != nil || rd.sheet != nil {
		return nil, err
	}
	text, err := textfile.NewReader(data, rd.encoding, rd.limits.Line)
	return &lineReader{text: text, limit: rd.limits.Line}, err
}

// measure bounds the number of rows, so that the limits can be applied before
// anything is allocated, and the columns allocated once.
func (rd *reader) measure(input *replay) error {
	if rd.size = input.size; rd.size > int64(rd.limits.Bytes) {
		return limitError("the data", "bytes", rd.limits.Bytes, "bytes")
	}
	lines, err := rd.start(input.first)
	switch {
	case err != nil:
		return err
	case rd.sheet != nil:
		rd.rows = len(rd.sheet.Rows)
		return nil
	}
	for ; rd.lineCount <= rd.limits.Cells; rd.lineCount++ {
		if _, err := lines.next(); err != nil {
			rd.rows = rd.lineCount
			return ignoreEOF(err)
		}
	}
	return rd.limits.checkShape(rd.lineCount, 1)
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
	lines, err := rd.start(r)
	switch {
	case err != nil:
		return nil, err
	case rd.sheet != nil:
		return rd.sheetGrid()
	}
	first, err := lines.peek()
	switch {
	case err != nil:
		return nil, err
	case len(first) == 0:
		return nil, errNoRows
	case isARFF(first):
		return rd.arffGrid(lines)
	}
	return rd.csvGrid(lines, first)
}
