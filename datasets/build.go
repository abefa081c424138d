package datasets

import (
	"fmt"
	"slices"
	"strconv"
)

// FromRows returns a table with no target whose features, named x1, x2 and so
// on, are copied from the rows of x. NaN marks a missing cell.
func FromRows(x [][]float64) (*Table, error) {
	return fromSlices(x, nil)
}

// FromLabels is like [FromRows], and adds a categorical target named "class"
// with one label per row. An empty label is a missing one.
func FromLabels(x [][]float64, labels []string) (*Table, error) {
	return fromSlices(x, []Column{encode("class", labels)})
}

// FromValues is like [FromRows], and adds a numeric target for each slice in
// y. A lone target is named "target"; several are "target1", "target2" and so
// on.
func FromValues(x [][]float64, y ...[]float64) (*Table, error) {
	var targets []Column
	for k, values := range y {
		name := "target"
		if len(y) > 1 {
			name += strconv.Itoa(k + 1)
		}
		targets = append(targets, Column{Field: Field{Name: name}, Values: slices.Clone(values)})
	}
	return fromSlices(x, targets)
}

func fromSlices(x [][]float64, targets []Column) (*Table, error) {
	if len(x) == 0 {
		return nil, errNoRows
	}
	for i, row := range x {
		if len(row) != len(x[0]) {
			return nil, fmt.Errorf("row %d has %s, but the first has %d", i+1, count(len(row), "value"), len(x[0]))
		}
	}
	t := &Table{Features: make([]Column, len(x[0])), Targets: targets}
	for j := range t.Features {
		values := make([]float64, len(x))
		for i, row := range x {
			values[i] = row[j]
		}
		t.Features[j] = Column{Field: Field{Name: positionalName(j)}, Values: values}
	}
	if err := t.Validate(); err != nil {
		return nil, err
	}
	return t, nil
}

// positionalName names the column at index j when nothing else does.
func positionalName(j int) string { return "x" + strconv.Itoa(j+1) }
