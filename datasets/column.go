package datasets

import (
	"math"
	"slices"
	"strings"
)

// isNumeric reports whether column j is meant to hold numbers, even if some of
// its cells do not.
func (g *grid) isNumeric(j int) bool {
	if g.declared != nil {
		return !g.declared[j].categorical()
	}
	numbers, words := 0, 0
	for _, r := range g.records {
		if cell := r.cells[j]; isNumber(cell) {
			numbers++
		} else if !isMissingNumber(cell) {
			words++
		}
		if 2*numbers >= len(g.records) {
			return true
		}
	}
	if numbers == 0 || numbers >= words {
		return numbers > 0
	}
	// One word may stand for "not measured" in most of the rows.
	kinds := slices.Compact(slices.Sorted(slices.Values(g.column(j))))
	return countFunc(kinds, isNumber) > countFunc(kinds, isWord)
}

// numeric reads column j as numbers. The advice ends the error for a cell that
// is not one.
func (rd *reader) numeric(g *grid, j int, advice string) (Column, error) {
	mark, err := rd.decimalMark(g, j)
	if err != nil {
		return Column{}, err
	}
	values := make([]float64, len(g.records))
	for i, r := range g.records {
		cell := r.cells[j]
		v, ok := parseNumber(cell, mark)
		switch {
		case ok && math.IsInf(v, 0):
			return Column{}, g.cellError(i, j, "is infinite; empty the cell if the value is unknown")
		case ok:
			values[i] = v
		case isMissingNumber(cell):
			values[i] = math.NaN()
		case isNumber(cell):
			return Column{}, g.cellError(i, j, "is not a number if %q is the decimal mark; mend the cell or check --decimal", mark)
		default:
			return Column{}, g.cellError(i, j, "is not a number; %s", advice)
		}
	}
	return Column{Field: Field{Name: strings.Clone(g.names[j])}, Values: values}, nil
}

// labels returns the cells of column j with the missing ones emptied. A
// spelling such as NA is kept if the file or the caller knows it as a level.
func (g *grid) labels(j int, known []string) []string {
	cells := g.column(j)
	for i, cell := range cells {
		if isMissing(cell) && !slices.Contains(known, cell) && !slices.Contains(g.declaredLevels(j), cell) {
			cells[i] = ""
		}
	}
	return cells
}

// categorical reads column j as categories.
func (g *grid) categorical(j int, known []string) Column {
	c := encode(strings.Clone(g.names[j]), g.labels(j, known))
	for k, level := range c.Levels {
		c.Levels[k] = strings.Clone(level) // so that a model does not keep the file in memory
	}
	return c
}
