package datasets

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// arrange finds the table among the records of a delimited file: the title
// above it, its header and its rows.
func (rd *reader) arrange(records []record) (*grid, error) {
	start, hasHeader := rd.findSchemaHeader(records)
	if !hasHeader {
		start = titleLength(records)
	}
	if start > 0 {
		rd.note("%s above the table %s skipped, beginning %s", count(start, "line"), were(start),
			quote(trim(strings.Join(records[0].cells, " "))))
	}
	records = records[start:]
	if err := makeRectangular(records); err != nil {
		return nil, err
	}
	var err error
	if rd.header != nil {
		hasHeader = *rd.header
	} else if !hasHeader {
		if hasHeader, err = rd.guessHeader(records); err != nil {
			return nil, err
		}
	}
	if !hasHeader {
		return &grid{names: make([]string, len(records[0].cells)), records: records, unnamed: true}, nil
	}
	return &grid{names: records[0].cells, records: rd.dropRepeats(records[0], records[1:])}, nil
}

// findSchemaHeader looks for a record that names every feature of the schema.
func (rd *reader) findSchemaHeader(records []record) (at int, found bool) {
	if rd.schema == nil || rd.header != nil && !*rd.header {
		return 0, false
	}
	for i, r := range sample(records) {
		index := indexOf(r.cells)
		lacks := func(f Field) bool { _, ok := index[f.Name]; return !ok }
		if !slices.ContainsFunc(rd.schema.Features, lacks) {
			// Names that are numbers could be matched by a row of data.
			if i == 0 || r.count(isWord) > 0 && r.count(isNumber) == 0 {
				return i, true
			}
		}
	}
	return 0, false
}

// titleLength returns the number of records that come before the table.
func titleLength(records []record) int {
	records = sample(records)
	full := 0
	for _, r := range records {
		full = max(full, r.filled())
	}
	// A header is a full row of words with numbers below it. What lies above it
	// is a title, unless it could be a header or data itself.
	for i, r := range records[:len(records)-1] {
		if r.filled() == full && r.count(isWord) == full && records[i+1].count(isNumber) > 0 {
			return i
		}
		nearlyFull := len(r.cells) >= full && r.filled() >= full-1 && (r.filled() > 1 || r.cells[0] == "")
		if nearlyFull || r.count(isWord) == 0 {
			break
		}
	}
	// With no such header, only a lone piece of text is taken for a title.
	for i, r := range records {
		lone := r.filled() == 1 && isWord(r.cells[0]) && (full > 2 || len(r.cells) < full)
		if !lone {
			return i
		}
	}
	return 0
}

// makeRectangular gives every record as many cells as the first. Only empty
// cells may be cut or added: a short row may have lost any of its values.
func makeRectangular(records []record) error {
	first := records[0]
	needed := extent(first.cells)
	for i, r := range records {
		if len(r.cells) < needed || extent(r.cells) > len(first.cells) {
			return fmt.Errorf("line %d has %s, but line %d has %d; mend the line or check --delimiter",
				r.line, count(len(r.cells), "cell"), first.line, len(first.cells))
		}
		if lacking := len(first.cells) - len(r.cells); lacking > 0 {
			r.cells = append(r.cells, make([]string, lacking)...)
		}
		records[i].cells = r.cells[:len(first.cells)]
	}
	return nil
}

// extent returns the number of cells up to the last that is not empty.
func extent(cells []string) int {
	n := len(cells)
	for n > 0 && cells[n-1] == "" {
		n--
	}
	return n
}

// guessHeader reports whether the first record names the columns.
func (rd *reader) guessHeader(records []record) (bool, error) {
	first := records[0]
	if first.count(isWord) == 0 || rd.fitsSchema(first) {
		return false, nil
	}
	if len(records) == 1 {
		return first.count(isNumber) == 0, nil
	}
	e := weighFirstRow(first, records[1:])
	switch {
	case e.words > e.numbers, countsFromZero(first):
		return true, nil
	case e.numbers > 0 && e.words+e.strangers == 0, e.numbers == 0 && e.members > e.strangers+e.unknown:
		return false, nil
	case e.numbers == 0 && e.members == 0:
		return true, nil
	}
	return false, fmt.Errorf("line %d could be a header or a row of data; give --header=true or --header=false", first.line)
}

// evidence counts the cells of a first row by how they compare with the column
// below them.
type evidence struct {
	numbers, words int // above a numeric column
	members        int // above a text column that holds the same value
	strangers      int // above a text column that repeats only other values
	unknown        int // above any other text column
}

func weighFirstRow(first record, rest []record) evidence {
	var e evidence
	top := grid{records: sample(rest)}
	for j, cell := range first.cells {
		below := slices.DeleteFunc(top.column(j), isMissing)
		switch numeric := 2*countFunc(below, isNumber) >= len(below); {
		case isMissingNumber(cell):
		case isNumber(cell):
			e.numbers++
		case len(below) == 0:
			e.unknown++
		case numeric:
			e.words++
		case slices.ContainsFunc(rest, func(r record) bool { return r.cells[j] == cell }):
			e.members++
		case len(below) >= minRowsPerClass*len(indexOf(below)):
			e.strangers++
		default:
			e.unknown++
		}
	}
	return e
}

// countsFromZero recognises the header 0,1,2,…,label that pandas gives an array
// with a named column added.
func countsFromZero(r record) bool {
	numbers := slices.DeleteFunc(slices.Clone(r.cells), func(cell string) bool { return !isNumber(cell) })
	for i, cell := range numbers {
		if cell != strconv.Itoa(i) {
			return false
		}
	}
	return len(numbers) >= 3
}

// fitsSchema reports whether a record holds values of the schema's features, in
// their order.
func (rd *reader) fitsSchema(r record) bool {
	if rd.schema == nil || len(r.cells) < len(rd.schema.Features) {
		return false
	}
	for j, f := range rd.schema.Features {
		cell := r.cells[j]
		if !isMissing(cell) && !slices.Contains(f.Levels, cell) && (f.categorical() || !isNumber(cell)) {
			return false
		}
	}
	return true
}

// dropRepeats removes the copies of the header that joining files leaves behind.
func (rd *reader) dropRepeats(header record, records []record) []record {
	before := len(records)
	records = slices.DeleteFunc(records, func(r record) bool { return slices.Equal(r.cells, header.cells) })
	if n := before - len(records); n > 0 {
		rd.note("%s repeating the header %s left out", count(n, "line"), were(n))
	}
	return records
}

func sample(records []record) []record { return records[:min(len(records), sampleSize)] }
