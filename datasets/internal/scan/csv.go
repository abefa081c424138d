package scan

import (
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/fuzzygrad/fuzzygrad/datasets/internal/parse"
)

// A csvReader passes lines to encoding/csv, which has no limits of its own, and
// returns its records.
type csvReader struct {
	lines  *lineReader
	limits Limits
	csv    *csv.Reader
	padded *regexp.Regexp // a quoted cell with padding around it

	last                line   // the latest to be passed on
	unread              string // of that line
	start, bytes, width int    // of the record so far
}

// openCSV reads delimited text, whose first lines are given.
func openCSV(lines *lineReader, first []line, delimiter rune) *Text {
	announced := announcement(first[0].text)
	if announced != 0 {
		lines.ahead = first[1:]
	}
	if delimiter = cmp.Or(delimiter, announced); delimiter == 0 {
		delimiter = guessDelimiter(first)
	}
	c := &csvReader{lines: lines, limits: lines.limits}
	c.csv = newCSV(c, delimiter)
	padding := "[" + strings.ReplaceAll(" \t\u00a0\u202f\u3000\ufeff", string(delimiter), "") + "]*"
	c.padded = regexp.MustCompile(`(^|` + regexp.QuoteMeta(string(delimiter)) + `)` + padding + `("(?:[^"]|"")*")` + padding)
	return &Text{Delimiter: delimiter, Next: c.next}
}

func newCSV(r io.Reader, delimiter rune) *csv.Reader {
	c := csv.NewReader(r)
	c.Comma, c.FieldsPerRecord, c.ReuseRecord = delimiter, -1, true
	c.TrimLeadingSpace = delimiter == ' ' || !unicode.IsSpace(delimiter) // it would take the tab of an empty cell
	return c
}

// Read gives no more than a line, so that c.last is the one being parsed.
func (c *csvReader) Read(p []byte) (n int, err error) {
	if c.unread == "" {
		if c.last, err = c.lines.next(); err != nil {
			return 0, err
		}
		c.start, c.unread = cmp.Or(c.start, c.last.number), c.last.text+"\n"
		if c.bytes += len(c.last.text); c.bytes > c.limits.Line {
			return 0, fmt.Errorf("%w, or %w", c.quoteError(), LimitError("the row", "bytes", c.limits.Line, "line"))
		}
		if c.bytes >= c.limits.Columns {
			if c.width += width(c.last.text, c.csv.Comma) - 1; c.width > c.limits.Columns {
				return 0, c.limits.CheckShape(1, c.width)
			}
		}
	}
	n = copy(p, c.unread)
	c.unread = c.unread[n:]
	return n, nil
}

// next returns the next record that is not blank.
func (c *csvReader) next() (Record, error) {
	for {
		c.start, c.bytes, c.width = 0, 0, 0
		cells, err := c.csv.Read()
		if errors.Is(err, csv.ErrQuote) || errors.Is(err, csv.ErrBareQuote) {
			cells, err = c.readLeniently()
		}
		if err = cmp.Or(err, c.limits.CheckShape(0, len(cells))); err != nil {
			return Record{}, err
		}
		for j, cell := range cells {
			if cells[j] = parse.Trim(cell); c.last.number > c.start {
				cells[j] = parse.Unwrap(cell)
			}
		}
		if slices.ContainsFunc(cells, func(cell string) bool { return cell != "" }) {
			return Record{c.start, c.last.number - c.start, cells}, nil
		}
	}
}

// readLeniently allows 5" nail, and padding around a quoted cell. It takes one line
// alone: given the whole file, LazyQuotes joins rows without a word.
func (c *csvReader) readLeniently() ([]string, error) {
	lenient := newCSV(strings.NewReader(c.padded.ReplaceAllString(c.last.text, "$1$2")+"\n"), c.csv.Comma)
	lenient.LazyQuotes = true
	cells, err := lenient.Read()
	if err != nil || c.last.number != c.start || strings.HasSuffix(cells[len(cells)-1], "\n") {
		return nil, c.quoteError()
	}
	return cells, nil
}

func (c *csvReader) quoteError() error {
	return fmt.Errorf("line %d: a quotation mark is unclosed or misplaced; mend it or check --delimiter", c.start)
}
