package datasets

import (
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"iter"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

// sampleSize is the number of records from which the layout is judged.
const sampleSize = 100

// parseCSV splits delimited text into a grid.
func (rd *reader) parseCSV(text string) (*grid, error) {
	text, announced := cutAnnouncement(text)
	delimiter := cmp.Or(rd.delimiter, announced)
	if delimiter == 0 {
		delimiter = guessDelimiter(text)
	}
	if err := rd.checkSize(text, delimiter); err != nil {
		return nil, err
	}
	var records []record
	for r, err := range splitRecords(text, delimiter) {
		if err != nil {
			return nil, err
		}
		records = append(records, r)
	}
	if len(records) == 0 {
		return nil, errNoRows
	}
	g, err := rd.arrange(records)
	if err != nil {
		return nil, err
	}
	g.delimiter = delimiter
	return g, nil
}

// cutAnnouncement blanks the first line if it is Excel's "sep=;", and returns
// the delimiter that it names.
func cutAnnouncement(text string) (rest string, delimiter rune) {
	first, _, _ := strings.Cut(text, "\n")
	named, ok := strings.CutPrefix(strings.Trim(first, `"`), "sep=")
	if !ok || utf8.RuneCountInString(named) != 1 {
		return text, 0
	}
	delimiter, _ = utf8.DecodeRuneInString(named)
	return text[len(first):], delimiter
}

// checkSize applies the limits to a count of delimiters, which needs no memory.
func (rd *reader) checkSize(text string, delimiter rune) error {
	rows, widest := 0, 0
	for line := range strings.Lines(text) {
		if line != "\n" {
			rows++
			widest = max(widest, width(line, delimiter))
		}
	}
	return rd.limits.checkShape(rows, widest)
}

// width estimates the number of cells in a line without splitting it.
func width(line string, delimiter rune) int {
	n, quoted, previous := 1, false, delimiter
	for _, r := range line {
		switch {
		case r == '"' && (quoted || previous == delimiter || previous == '"'):
			quoted = !quoted
		case r == delimiter && !quoted && (r != ' ' || previous != ' '):
			n++
		}
		previous = r
	}
	return n
}

// guessDelimiter returns the candidate that splits the most lines into equally
// many cells. The comma loses ties, since it may be a decimal mark.
func guessDelimiter(text string) rune {
	var lines []string
	for line := range strings.Lines(text) {
		if line = strings.Trim(line, " \n"); line != "" {
			lines = append(lines, line)
		}
		if len(lines) == sampleSize {
			break
		}
	}
	best, most := ',', 0
	for _, candidate := range "\t;|," {
		if n := evenLines(lines, candidate); n > most {
			best, most = candidate, n
		}
	}
	// Spaces are common inside cells, so they count only in a file with numbers.
	hasNumber := func(line string) bool { return slices.ContainsFunc(strings.Fields(line), isNumber) }
	if 2*most < len(lines) && 2*evenLines(lines, ' ') > len(lines) && slices.ContainsFunc(lines, hasNumber) {
		return ' '
	}
	return best
}

// evenLines returns the size of the largest group of lines that the delimiter
// splits into the same number of cells.
func evenLines(lines []string, delimiter rune) int {
	withWidth, most := make(map[int]int), 0
	for _, line := range lines {
		if w := width(line, delimiter); w > 1 {
			withWidth[w]++
			most = max(most, withWidth[w])
		}
	}
	return most
}

// splitRecords yields the records that are not blank.
func splitRecords(text string, delimiter rune) iter.Seq2[record, error] {
	return func(yield func(record, error) bool) {
		r := newCSVReader(text, delimiter)
		padding := regexp.MustCompile(`"[ \t]+?(` + regexp.QuoteMeta(string(delimiter)) + `|\n|$)`)
		for {
			start := r.InputOffset()
			cells, err := r.Read()
			var fault *csv.ParseError
			var line int
			switch {
			case errors.Is(err, io.EOF):
				return
			case errors.As(err, &fault):
				line = fault.StartLine
				cells, err = salvage(padding.ReplaceAllString(text[start:r.InputOffset()], `"$1`), delimiter)
				if err != nil {
					err = fmt.Errorf("line %d: a quotation mark is unclosed or misplaced; mend it or check --delimiter", line)
				}
			case err == nil:
				line, _ = r.FieldPos(0)
			}
			for j, cell := range cells {
				cells[j] = trim(cell)
			}
			if next := (record{line, cells}); (err != nil || next.filled() > 0) && !yield(next, err) {
				return
			}
		}
	}
}

// salvage splits one record, allowing a quotation mark inside an unquoted cell
// as in 5" nail. To allow that throughout would let an unclosed quotation
// swallow the rows after it.
func salvage(text string, delimiter rune) ([]string, error) {
	cells, err := newCSVReader(text, delimiter).Read()
	if errors.Is(err, csv.ErrBareQuote) {
		r := newCSVReader(text, delimiter)
		r.LazyQuotes = true
		return r.Read()
	}
	return cells, err
}

func newCSVReader(text string, delimiter rune) *csv.Reader {
	r := csv.NewReader(strings.NewReader(text))
	r.Comma = delimiter
	r.FieldsPerRecord = -1
	r.TrimLeadingSpace = delimiter != '\t' // it would merge tabs, losing empty cells
	return r
}
