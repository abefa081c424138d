package datasets

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/fuzzygrad/fuzzygrad/datasets/internal/parse"
)

// guessHeader reports whether the first record names the columns.
func (rd *reader) guessHeader(records []record) (bool, error) {
	first := records[0]
	if first.count(parse.IsWord) == 0 || rd.fitsSchema(first) {
		return false, nil
	}
	if len(records) == 1 {
		return first.count(parse.IsNumber) == 0, nil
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

// headerVotes counts the cells of a first row by how they compare with the column
// below them.
type headerVotes struct {
	numbers, words int // above a numeric column
	members        int // above a text column that holds the same value
	strangers      int // above a text column that repeats only other values
	unknown        int // above any other text column
}

func weighFirstRow(first record, rest []record) headerVotes {
	var e headerVotes
	var below []string
	for j, cell := range first.cells {
		below = below[:0]
		for _, r := range top(rest) {
			if !parse.IsMissing(r.cells[j]) {
				below = append(below, r.cells[j])
			}
		}
		switch numeric := 2*countFunc(below, parse.IsNumber) >= len(below); {
		case parse.IsMissingNumber(cell):
		case parse.IsNumber(cell):
			e.numbers++
		case len(below) == 0:
			e.unknown++
		case numeric:
			e.words++
		case 2*countFunc(below, parse.IsTime) > len(below):
			if parse.IsTime(cell) {
				e.numbers++
			} else {
				e.words++
			}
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
	numbers := slices.DeleteFunc(slices.Clone(r.cells), func(cell string) bool { return !parse.IsNumber(cell) })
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
		if !parse.IsMissing(cell) && !slices.Contains(f.Levels, cell) && (f.categorical() || !parse.IsNumber(cell) && (f.Unit == "" || !parse.IsTime(cell))) {
			return false
		}
	}
	return true
}
