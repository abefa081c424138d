package datasets

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/fuzzygrad/fuzzygrad/datasets/internal/parse"
)

// A target of whole numbers is taken for classes within these bounds.
const (
	fewClasses      = 10
	mostClasses     = 50 // if they look like labels
	minRowsPerClass = 3  // on average
)

const (
	targetAdvice        = "check --target and --task"
	numericTargetAdvice = "mend or empty the cell, give --missing or, if the column holds class labels, give --task classification"
)

// finishTargets returns the targets, none of which has a missing cell. A lone one
// may have been read as numbers, as labels or as both; then the values decide.
func (rd *reader) finishTargets(numbers []*column, labels *column) (targets []Column, err error) {
	if labels != nil && (numbers == nil || rd.holdsClasses(numbers[0], labels)) {
		return rd.classes(labels)
	}
	for _, c := range numbers {
		targets = append(targets, c.finish())
	}
	return targets, nil
}

// holdsClasses judges a target of numbers, and says which way if there is doubt.
func (rd *reader) holdsClasses(c, labels *column) bool {
	if labels.crowded() || !allWhole(c.values) {
		return false
	}
	sizes := make(map[float64]int)
	for _, v := range c.values {
		sizes[v]++
	}
	switch n := len(sizes); {
	case len(c.values) < minRowsPerClass*n, n > mostClasses && !c.holdsCodes():
		return false
	case n <= fewClasses:
		return true
	case c.holdsCodes() || resembleLabels(sizes, len(c.values)):
		rd.note("the %d whole numbers in the target %s were taken for classes; if they are quantities, give --task regression", n, parse.Quote(c.Name))
		return true
	}
	rd.note("the %d whole numbers in the target %s were taken for quantities; if they are classes, give --task classification",
		len(sizes), parse.Quote(c.Name))
	return false
}

// resembleLabels reports whether values are numbered from about 0, and share the
// rows more evenly than chance would have them do, as designed classes do.
func resembleLabels(sizes map[float64]int, rows int) bool {
	values := slices.Sorted(maps.Keys(sizes))
	n := float64(len(values))
	mean, chiSquare := float64(rows)/n, 0.0
	for _, v := range values {
		chiSquare += math.Pow(float64(sizes[v])-mean, 2) / mean
	}
	// Values drawn uniformly, such as ages, give about n - 1.
	return 0 <= values[0] && values[0] <= 2 && values[len(values)-1] < 2*n && chiSquare <= (n-1)/3
}

// classes finishes a column of class labels.
func (rd *reader) classes(labels *column) ([]Column, error) {
	if err := labels.checkText(numericTargetAdvice); err != nil {
		return nil, err
	}
	if labels.crowded() {
		return nil, rd.crowdedError(labels, targetAdvice)
	}
	c := labels.finish()
	if len(c.Levels) == len(c.Values) && len(c.Levels) > minRowsPerClass {
		rd.note("every row has a different value of the target %s; %s", parse.Quote(c.Name), targetAdvice)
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
		parse.Quote(merged[0]), parse.Quote(names[slices.Index(c.Levels, merged[0])]))
	return c.renameLevels(names)
}
