package datasets

import (
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/fuzzygrad/fuzzygrad/datasets/internal/parse"
	"github.com/fuzzygrad/fuzzygrad/internal/prose"
)

// A body yields the rows of a table.
type body struct {
	rd       *reader
	first    record
	isHeader bool
	ahead    []record
	rest     records

	rows, totals int
	repeats      int // of the header, which joining files leaves behind
}

// next leaves out a last row of totals, unless others like it show that Total
// is a category.
func (b *body) next() (record, error) {
	r, err := b.read()
	if b.rows++; err != nil || !holdsTotals(r) {
		return r, err
	}
	if b.totals++; b.totals > 1 || b.rows < leastSample {
		return r, nil
	}
	r = r.clone()
	after, err := b.read()
	if errors.Is(err, io.EOF) {
		b.rd.note("line %d was left out, as it holds totals", r.line)
	}
	b.ahead = slices.Concat([]record{after}, b.ahead)
	return r, err
}

func (b *body) read() (r record, err error) {
	for {
		if len(b.ahead) > 0 {
			r, b.ahead = b.ahead[0], b.ahead[1:]
		} else if r, err = b.rest(); err == nil {
			err = r.fit(b.first)
		}
		if errors.Is(err, io.EOF) && b.repeats > 0 {
			b.rd.note("%s repeating the header %s left out", prose.Count(b.repeats, "line"), were(b.repeats))
		}
		if err != nil || !b.isHeader || !slices.Equal(r.cells, b.first.cells) {
			return r, err
		}
		b.repeats++
	}
}

var totalWords = []string{"total", "totals", "grand total", "sum", "summe", "gesamt", "totale", "totaal", "итого", "合计", "合計", "总计"}

// holdsTotals reports whether a record has a word for a total, and then only numbers.
func holdsTotals(r record) bool {
	j := slices.IndexFunc(r.cells, func(cell string) bool { return cell != "" })
	if j < 0 || parse.IsDigit(r.cells[j][0]) {
		return false
	}
	isTotal := func(word string) bool { return strings.EqualFold(word, strings.TrimSuffix(r.cells[j], ":")) }
	return slices.ContainsFunc(totalWords, isTotal) && r.count(parse.IsWord) == 1
}
