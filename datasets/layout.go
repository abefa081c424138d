package datasets

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/fuzzygrad/fuzzygrad/datasets/internal/parse"
	"github.com/fuzzygrad/fuzzygrad/internal/prose"
)

// The layout is judged from the first records: so many, unless they are large.
const (
	sampleSize  = 1000
	sampleBytes = 4 << 20
	leastSample = 3
)

// takeSample returns copies of the first records.
func takeSample(next records) (sample []record, err error) {
	for size := 0; len(sample) < sampleSize && (size < sampleBytes || len(sample) < leastSample); {
		r, err := next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		sample = append(sample, r.clone())
		for _, cell := range r.cells {
			size += len(cell) + 1
		}
	}
	if sample == nil {
		return nil, errNoRows
	}
	return sample, nil
}

// arrange finds the table among the records of a delimited file or a sheet: the
// title above it, its header and its rows.
func (rd *reader) arrange(next records) (*grid, error) {
	sample, err := takeSample(next)
	if err != nil {
		return nil, err
	}
	start, hasHeader := rd.findSchemaHeader(sample)
	if !hasHeader {
		start = titleLength(rd.maskMissing(sample))
	}
	if start > 0 {
		rd.note("%s above the table %s skipped, beginning %s", prose.Count(start, "line"), were(start),
			parse.Quote(parse.Trim(strings.Join(sample[0].cells, " "))))
	}
	sample = sample[start:]
	first := sample[0]
	for i := range sample {
		if err := sample[i].fit(first); err != nil {
			return nil, err
		}
	}
	if rd.header != nil {
		hasHeader = *rd.header
	} else if !hasHeader {
		if hasHeader, err = rd.guessHeader(rd.maskMissing(sample)); err != nil {
			return nil, err
		}
	}
	b := &body{rd: rd, first: first, isHeader: hasHeader, ahead: sample}
	g := &grid{names: make([]string, len(first.cells)), sample: sample, unnamed: !hasHeader, next: b.next}
	b.rest = g.skipped.watch(sample, next)
	if hasHeader {
		copy(g.names, first.cells)
		if g.sample = sample[1:]; holdsUnits(rd.maskMissing(g.sample)) {
			rd.note("line %d was skipped: it has words above the numbers, like units or a second header", g.sample[0].line)
			g.sample = g.sample[1:]
		}
		b.ahead = g.sample
	}
	return g, nil
}

// findSchemaHeader looks for a record that names every feature of the schema.
func (rd *reader) findSchemaHeader(records []record) (at int, found bool) {
	if rd.schema == nil || rd.header != nil && !*rd.header {
		return 0, false
	}
	for i, r := range top(records) {
		index := indexOf(r.cells)
		lacks := func(f Field) bool { _, ok := index[f.Name]; return !ok }
		if !slices.ContainsFunc(rd.schema.Features, lacks) {
			// Names that are numbers could be matched by a row of data.
			if i == 0 || r.count(parse.IsWord) > 0 && r.count(parse.IsNumber) == 0 {
				return i, true
			}
		}
	}
	return 0, false
}

// titleLength returns the number of records that come before the table.
func titleLength(records []record) int {
	records = top(records)
	full := 0
	for _, r := range records {
		full = max(full, r.filled())
	}
	// A header is a full row of words with numbers below it. What lies above it
	// is a title, unless it could be a header or data itself.
	for i, r := range records[:len(records)-1] {
		if r.filled() == full && r.count(parse.IsWord) == full && records[i+1].count(parse.IsNumber) > 0 {
			return i
		}
		nearlyFull := len(r.cells) >= full && r.filled() >= full-1 && (r.filled() > 1 || r.cells[0] == "")
		if nearlyFull || r.count(parse.IsWord) == 0 {
			break
		}
	}
	// With no such header, only a lone piece of text is taken for a title.
	for i, r := range records {
		lone := r.filled() == 1 && parse.IsWord(r.cells[0]) && (full > 2 || len(r.cells) < full)
		if !lone {
			return i
		}
	}
	return 0
}

// fit gives r as many cells as the first record. Only empty cells may be cut or
// added: a short row may have lost any of its values.
func (r *record) fit(first record) error {
	width := len(first.cells)
	if len(r.cells) == width {
		return nil
	}
	if len(r.cells) < extent(first.cells) || extent(r.cells) > width {
		return fmt.Errorf("line %d has %s, but line %d has %d; mend the line or check --delimiter",
			r.line, prose.Count(len(r.cells), "cell"), first.line, width)
	}
	r.cells = append(r.cells, make([]string, max(0, width-len(r.cells)))...)[:width]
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

// holdsUnits reports whether the first row has no number, but several words above
// nothing but numbers.
func holdsUnits(rows []record) bool {
	if len(rows) < leastSample || rows[0].count(parse.IsNumber) > 0 {
		return false
	}
	words := 0
	for j, cell := range rows[0].cells {
		below := func(f func(string) bool) bool {
			return slices.ContainsFunc(top(rows[1:]), func(r record) bool { return f(r.cells[j]) })
		}
		if parse.IsWord(cell) && below(parse.IsNumber) && !below(parse.IsWord) {
			words++
		}
	}
	return words > 1
}

// top returns the records among which the table must begin.
func top(records []record) []record { return records[:min(len(records), 100)] }
