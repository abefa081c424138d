// Package scan splits CSV, TSV and ARFF text into records, within limits.
package scan

import (
	"cmp"
	"errors"
	"io"
)

// A Text is an open file.
type Text struct {
	Delimiter rune
	// Attributes is nil unless the file declares its columns, as ARFF does.
	Attributes []Attribute
	// Next returns the next record, which is valid until the next call, or io.EOF.
	Next func() (Record, error)
}

// An Attribute is a declared column. One of strings or dates has only a name.
type Attribute struct {
	Name    string
	Numeric bool
	Levels  []string
}

// A Record is a row of trimmed cells, not all of them blank.
type Record struct {
	Line  int // where it starts, counting from 1
	Extra int // further lines that its quoted cells run over
	Cells []string
}

// Open tells the format from the first lines, and the delimiter too if that is 0.
// It returns io.EOF if there are no lines.
func Open(r io.Reader, encoding string, delimiter rune, limits Limits) (*Text, error) {
	lines, err := newLineReader(r, encoding, limits)
	if err != nil {
		return nil, err
	}
	switch first, err := lines.peek(); {
	case err != nil || len(first) == 0:
		return nil, cmp.Or(err, io.EOF)
	case isARFF(first):
		return openARFF(lines)
	default:
		return openCSV(lines, first, delimiter), nil
	}
}

// Count returns the number of lines that are not empty. It refuses more than the
// limit on cells.
func Count(r io.Reader, encoding string, limits Limits) (n int, err error) {
	lines, err := newLineReader(r, encoding, limits)
	for err == nil {
		if _, err = lines.next(); errors.Is(err, io.EOF) {
			return n, nil
		}
		n++
		err = cmp.Or(err, limits.CheckShape(n, 1))
	}
	return 0, err
}
