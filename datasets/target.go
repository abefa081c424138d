package datasets

import (
	"cmp"
	"math"
	"slices"
)

// A target of whole numbers is taken for classes within these bounds.
const (
	maxNumericClasses = 50
	minRowsPerClass   = 3 // on average
)

// finishTargets checks the targets, none of which has a missing cell. Unless labels
// is nil it holds the lone target read as text, and the values decide the task.
func (rd *reader) finishTargets(numbers []*column, labels *column) ([]Column, error) {
	if labels != nil && !labels.isNumeric() {
		return rd.classes(labels)
	}
	advice := "mend or empty the cell or, if the column holds class labels, give --task classification"
	if len(numbers) > 1 {
		advice = "with more than one --target, all must be numeric"
	}
	columns := make([]Column, len(numbers))
	for k, c := range numbers {
		if err := c.check(advice); err != nil {
			return nil, err
		}
		columns[k] = c.finish()
	}
	if labels == nil {
		return columns, nil
	}
	classes := countClasses(columns[0].Values)
	if classes == 0 {
		return columns, nil
	}
	const few = 10 // more may well be ages or counts
	if classes > few {
		rd.note("the %d whole numbers in the target %s were taken for classes; if they are quantities, give --task regression",
			classes, quote(labels.name))
	}
	return rd.classes(labels)
}

// countClasses counts the distinct values, or returns 0 if they do not look like classes.
func countClasses(values []float64) int {
	rows := make(map[float64]int)
	for _, v := range values {
		if rows[v]++; v != math.Trunc(v) || len(rows) > maxNumericClasses {
			return 0
		}
	}
	if len(values) < minRowsPerClass*len(rows) {
		return 0
	}
	return len(rows)
}

// classes finishes a column of class labels.
func (rd *reader) classes(labels *column) ([]Column, error) {
	if labels.crowded {
		return nil, rd.crowdedError(labels, true)
	}
	c := labels.finish()
	if len(c.Levels) == len(c.Values) && len(c.Levels) > minRowsPerClass {
		rd.note("every row has a different value of the target %s; check --target and --task", quote(c.Name))
	}
	if len(labels.declared) == 0 {
		c = rd.mergeSpellings(c)
	}
	return []Column{c}, nil
}

// mergeSpellings makes one class of labels such as 2 and 2.0, under the
// shortest spelling.
func (rd *reader) mergeSpellings(c Column) Column {
	byLength := slices.Clone(c.Levels)
	slices.SortStableFunc(byLength, func(a, b string) int { return cmp.Compare(len(a), len(b)) })
	shortest := make(map[float64]string)
	for _, level := range slices.Backward(byLength) {
		if v, ok := labelValue(level); ok {
			shortest[v] = level
		}
	}
	names := slices.Clone(c.Levels)
	var merged []string
	for k, level := range c.Levels {
		if v, ok := labelValue(level); ok && shortest[v] != level {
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
