package datasets

import (
	"fmt"
	"slices"

	"github.com/fuzzygrad/fuzzygrad/datasets/internal/scan"
)

// A record is one row of a file, split into trimmed cells.
type record struct {
	line   int // where it starts, counting from 1
	extra  int // further lines that its quoted cells run over
	cells  []string
	stored []bool // in a workbook, the cells that are numbers rather than text
}

// records returns the next record, which is valid until the next call, or io.EOF.
type records func() (record, error)

func (r record) clone() record {
	r.cells, r.stored = slices.Clone(r.cells), slices.Clone(r.stored)
	return r
}

// count returns the number of cells that satisfy f.
func (r record) count(f func(string) bool) int { return countFunc(r.cells, f) }

// filled returns the number of cells that are not empty.
func (r record) filled() int { return r.count(func(cell string) bool { return cell != "" }) }

// A grid is a file's cells before they have types.
type grid struct {
	names []string
	// places holds the index among a record's cells of each named column, and
	// blank those of the columns that were dropped.
	places, blank []int
	next          records
	// sample holds the first records, which next returns too.
	sample []record
	// unnamed is set if the file had no header, so the names are positional.
	unnamed bool
	// declared holds the types of the columns if the file states them.
	declared []scan.Attribute
	// delimiter is a clue to the decimal mark.
	delimiter rune
	// skipped holds the blank lines among the records that have been read.
	skipped blankLines
}

// dropBlankColumns removes the columns that have no name and no value in the
// sample, except for the cells that are known to be used further down.
func (g *grid) dropBlankColumns(used map[int]bool) {
	var names []string
	g.places = nil
	for j, name := range g.names {
		if name != "" || used[j] || slices.ContainsFunc(g.sample, func(r record) bool { return r.cells[j] != "" }) {
			names, g.places = append(names, name), append(g.places, j)
		} else {
			g.blank = append(g.blank, j)
		}
	}
	g.names = names
}

// place returns the index of column j among a record's cells.
func (g *grid) place(j int) int {
	if g.places == nil {
		return j
	}
	return g.places[j]
}

// completeNames gives a positional name to each column that has none and a
// suffix to each repeat, and returns the names that the repeats were given.
func (g *grid) completeNames() (renamed []string) {
	taken := indexOf(g.names)
	lastSuffix := make(map[string]int)
	for j, name := range g.names {
		if name != "" && taken[name] == j {
			continue
		}
		stem := name
		if name == "" {
			stem = positionalName(j)
		}
		unique := stem
		for _, clash := taken[unique]; clash; _, clash = taken[unique] {
			lastSuffix[stem] = max(lastSuffix[stem], 1) + 1
			unique = fmt.Sprintf("%s_%d", stem, lastSuffix[stem])
		}
		g.names[j], taken[unique] = unique, j
		if name != "" {
			renamed = append(renamed, unique)
		}
	}
	return renamed
}

// indexOf maps each name to the index of its first occurrence.
func indexOf(names []string) map[string]int {
	index := make(map[string]int, len(names))
	for j, name := range slices.Backward(names) {
		index[name] = j
	}
	return index
}

func countFunc[T any](items []T, f func(T) bool) int {
	n := 0
	for _, item := range items {
		if f(item) {
			n++
		}
	}
	return n
}
