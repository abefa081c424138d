package datasets

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// A record is one row of a file, split into trimmed cells.
type record struct {
	line  int // where it starts, counting from 1
	cells []string
}

// count returns the number of cells that satisfy f.
func (r record) count(f func(string) bool) int { return countFunc(r.cells, f) }

// filled returns the number of cells that are not empty.
func (r record) filled() int { return r.count(func(cell string) bool { return cell != "" }) }

// A grid is a file's cells before they have types. Every record has a cell for
// each name.
type grid struct {
	names   []string
	records []record
	// unnamed is set if the file had no header, so the names are positional.
	unnamed bool
	// declared holds the types of the columns if the file states them.
	declared []Field
	// delimiter is a clue to the decimal mark.
	delimiter rune
	// shownMark caches the result of fileMark.
	shownMark *rune
}

// column returns a copy of the cells of column j.
func (g *grid) column(j int) []string {
	cells := make([]string, len(g.records))
	for i, r := range g.records {
		cells[i] = r.cells[j]
	}
	return cells
}

// declaredLevels returns the levels that the file declares for column j.
func (g *grid) declaredLevels(j int) []string {
	if g.declared == nil {
		return nil
	}
	return g.declared[j].Levels
}

// cellError describes a fault in row i of column j.
func (g *grid) cellError(i, j int, format string, args ...any) error {
	r := g.records[i]
	return fmt.Errorf("line %d, column %s: %s %s", r.line, quote(g.names[j]), quote(r.cells[j]), fmt.Sprintf(format, args...))
}

// dropBlankColumns removes the columns that have neither a name nor a value.
func (g *grid) dropBlankColumns() {
	var kept []int
	for j, name := range g.names {
		if name != "" || slices.ContainsFunc(g.records, func(r record) bool { return r.cells[j] != "" }) {
			kept = append(kept, j)
		}
	}
	if len(kept) == len(g.names) {
		return
	}
	keep := func(cells []string) []string {
		for to, from := range kept {
			cells[to] = cells[from]
		}
		return cells[:len(kept)]
	}
	g.names = keep(g.names)
	for i, r := range g.records {
		g.records[i].cells = keep(r.cells)
	}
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

// trim removes padding, including the invisible characters that come with text
// pasted from the web or with files joined end to end.
func trim(cell string) string {
	return strings.TrimFunc(cell, func(r rune) bool {
		return unicode.IsSpace(r) || r == '\ufeff' || r == '\u200b' || r == '\u200e' || r == '\u200f'
	})
}
