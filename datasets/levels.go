package datasets

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/fuzzygrad/fuzzygrad/datasets/internal/parse"
)

// encode returns a categorical column of the labels; an empty one is missing.
func encode(name string, labels []string) Column {
	index := make(map[string]int)
	levels := []string{}
	for _, label := range labels {
		if _, seen := index[label]; !seen && label != "" {
			index[label] = 0
			levels = append(levels, label)
		}
	}
	sortLevels(levels)
	for k, level := range levels {
		index[level] = k
	}
	values := make([]float64, len(labels))
	for i, label := range labels {
		values[i] = math.NaN()
		if label != "" {
			values[i] = float64(index[label])
		}
	}
	return Column{Field: Field{Name: name, Levels: levels}, Values: values}
}

// sortLevels sorts by value if every level is a number and as strings
// otherwise, so that the coding does not depend on the order of the rows.
func sortLevels(levels []string) {
	slices.Sort(levels)
	value := make(map[string]float64)
	for _, level := range levels {
		v, ok := parse.AnyNumber(level)
		if !ok {
			return
		}
		value[level] = v
	}
	slices.SortStableFunc(levels, func(a, b string) int { return cmp.Compare(value[a], value[b]) })
}

// recode returns the level indices with each k replaced by codes[k].
func recode(indices, codes []float64) []float64 {
	recoded := make([]float64, len(indices))
	for i, k := range indices {
		recoded[i] = k
		if !math.IsNaN(k) {
			recoded[i] = codes[int(k)]
		}
	}
	return recoded
}

// levelFinder returns a function that finds a label among levels by its
// spelling or, failing that, by its value: programs that rewrite a file often
// turn 2 into 2.0, or True into TRUE.
func levelFinder(levels []string) func(label string) (int, bool) {
	bySpelling := make(map[string]int, len(levels))
	byValue, byTruth := make(map[float64]int), make(map[string]int)
	for k, level := range slices.Backward(levels) {
		bySpelling[level] = k
		if v, ok := labelValue(level); ok {
			byValue[v] = k
		}
		if truth := strings.ToLower(level); truth == "true" || truth == "false" {
			byTruth[truth] = k
		}
	}
	return func(label string) (int, bool) {
		if k, ok := bySpelling[label]; ok {
			return k, true
		}
		if k, ok := byTruth[strings.ToLower(label)]; ok {
			return k, true
		}
		v, numeric := labelValue(label)
		k, ok := byValue[v]
		return k, numeric && ok
	}
}

// labelValue returns the number that a label spells, unless that is too large for
// a float64 to tell from its neighbours, as a long id is.
func labelValue(label string) (float64, bool) {
	v, ok := parse.AnyNumber(label)
	return v, ok && math.Abs(v) < 1<<53
}

// Relabel returns a table whose classes are renamed by classOf. Classes given
// the same name are merged, and those absent from the map stay as they are. A
// key that is not a class is an error, since it is most likely misspelt. The
// result shares the rest with t.
func (t *Table) Relabel(classOf map[string]string) (*Table, error) {
	if err := t.Validate(); err != nil {
		return nil, err
	}
	if t.Task() != Classification {
		return nil, errNoClasses
	}
	target, names := t.Targets[0], t.Classes()
	for _, old := range slices.Sorted(maps.Keys(classOf)) {
		k := slices.Index(target.Levels, old)
		if k < 0 {
			return nil, fmt.Errorf("cannot relabel %q: the classes are %s", old, quoteSome(target.Levels))
		}
		if names[k] = classOf[old]; names[k] == "" {
			return nil, fmt.Errorf("cannot relabel %q: the new label is empty", old)
		}
	}
	relabelled := *t
	relabelled.Features, relabelled.Notes = slices.Clone(t.Features), slices.Clone(t.Notes)
	relabelled.Targets = []Column{target.renameLevels(names)}
	return &relabelled, nil
}

// renameLevels returns c with level k called names[k]. Levels given the same
// name become one.
func (c Column) renameLevels(names []string) Column {
	renamed := encode(c.Name, names)
	c.Levels, c.Values = renamed.Levels, recode(c.Values, renamed.Values)
	return c
}

// uses counts the rows that have each level.
func (c Column) uses() []int {
	uses := make([]int, len(c.Levels))
	for _, v := range c.Values {
		if !math.IsNaN(v) {
			uses[int(v)]++
		}
	}
	return uses
}
