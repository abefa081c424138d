package datasets

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
)

// A target of whole numbers is taken for classes within these bounds.
const (
	maxNumericClasses = 50
	minRowsPerClass   = 3 // on average
)

// targetColumns reads the targets, none of which has a missing cell.
func (rd *reader) targetColumns(g *grid, indices []int) ([]Column, error) {
	if len(indices) == 1 {
		c, err := rd.target(g, indices[0])
		return []Column{c}, err
	}
	if rd.task == Classification {
		return nil, errors.New("--task classification takes one --target; several make a regression")
	}
	columns := make([]Column, len(indices))
	for k, j := range indices {
		var err error
		if columns[k], err = rd.numeric(g, j, "with more than one --target, all must be numeric"); err != nil {
			return nil, err
		}
	}
	return columns, nil
}

// target reads a lone target, whose type decides the task.
func (rd *reader) target(g *grid, j int) (Column, error) {
	if rd.task == Classification || rd.task == "" && !g.isNumeric(j) {
		return rd.classes(g, j)
	}
	c, err := rd.numeric(g, j, "mend or empty the cell or, if the column holds class labels, give --task classification")
	if err != nil || rd.task == Regression || !allWhole(c.Values) {
		return c, err
	}
	n := distinct(c.Values)
	if n > maxNumericClasses || len(c.Values) < minRowsPerClass*n {
		return c, nil
	}
	if resembleCounts(c.Values) {
		rd.note("the %d whole numbers in the target %s were taken for classes; if they are quantities, give --task regression",
			n, quote(c.Name))
	}
	return rd.classes(g, j)
}

// resembleCounts reports whether there are many values and some are rare, as in
// the tail of a distribution of ages or counts.
func resembleCounts(values []float64) bool {
	const few = 10
	rows := make(map[float64]int)
	for _, v := range values {
		rows[v]++
	}
	for _, n := range rows {
		if n < minRowsPerClass {
			return len(rows) > few
		}
	}
	return false
}

// classes reads column j as class labels.
func (rd *reader) classes(g *grid, j int) (Column, error) {
	c := g.categorical(j, nil)
	if len(c.Levels) > rd.limits.Categories {
		return Column{}, fmt.Errorf("%w, or check --target and --task", rd.categoriesError(c))
	}
	if len(c.Levels) == len(c.Values) && len(c.Levels) > minRowsPerClass {
		rd.note("every row has a different value of the target %s; check --target and --task", quote(c.Name))
	}
	if len(g.declaredLevels(j)) > 0 {
		return c, nil
	}
	return rd.mergeSpellings(c), nil
}

// mergeSpellings makes one class of labels such as 2 and 2.0, under the
// shortest spelling.
func (rd *reader) mergeSpellings(c Column) Column {
	byLength := slices.Clone(c.Levels)
	slices.SortStableFunc(byLength, func(a, b string) int { return cmp.Compare(len(a), len(b)) })
	shortest := make(map[float64]string)
	for _, level := range slices.Backward(byLength) {
		if v, ok := anyNumber(level); ok {
			shortest[v] = level
		}
	}
	names := slices.Clone(c.Levels)
	var merged []string
	for k, level := range c.Levels {
		if v, ok := anyNumber(level); ok && shortest[v] != level {
			names[k], merged = shortest[v], append(merged, level)
		}
	}
	if merged == nil {
		return c
	}
	rd.note("labels that spell the same number were made one class, as %s with %s",
		quote(merged[0]), quote(names[slices.Index(c.Levels, merged[0])]))
	return c.renameLevels(names)
}
