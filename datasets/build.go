package datasets

import (
	"errors"
	"fmt"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/mat"
	"gorgonia.org/tensor"

	"github.com/fuzzygrad/fuzzygrad/internal/guard"
	"github.com/fuzzygrad/fuzzygrad/internal/prose"
)

// FromRows returns a table whose features are copied from the rows of x, with
// NaN for a missing cell. Give a name for every column, or none to have x1, x2
// and so on. [Table.WithLabels] and [Table.WithValues] add targets.
func FromRows(x [][]float64, names ...string) (*Table, error) {
	if len(x) == 0 {
		return nil, errNoRows
	}
	for i, row := range x {
		if len(row) != len(x[0]) {
			return nil, fmt.Errorf("row %d has %s, but the first has %d", i+1, prose.Count(len(row), "value"), len(x[0]))
		}
	}
	return fromCells(len(x), len(x[0]), names, func(i, j int) float64 { return x[i][j] })
}

// FromMatrix is like [FromRows], for a gonum matrix.
func FromMatrix(x mat.Matrix, names ...string) (_ *Table, err error) {
	defer guard.Recover("reading the matrix", &err)
	if dense, ok := x.(*mat.Dense); x == nil || ok && dense == nil {
		return nil, errors.New("the matrix is nil")
	}
	rows, columns := x.Dims()
	return fromCells(rows, columns, names, x.At)
}

// FromTensor is like [FromRows], for a dense Gorgonia tensor [rows, features] of
// float64 or float32. It may be a slice or a transpose of another.
func FromTensor(x tensor.Tensor, names ...string) (_ *Table, err error) {
	defer guard.Recover("reading the tensor", &err)
	dense, ok := x.(*tensor.Dense)
	switch {
	case !ok || dense == nil:
		return nil, errors.New("the tensor is nil or not dense")
	case dense.Dims() != 2:
		return nil, fmt.Errorf("the tensor has the shape %v, but must be [rows, features]", dense.Shape())
	case dense.IsMasked():
		return nil, errors.New("the tensor has a mask; mark missing cells with NaN")
	}
	var value func(int) float64
	switch dense.Dtype() {
	case tensor.Float64:
		value = dense.GetF64
	case tensor.Float32:
		value = func(at int) float64 { return float64(dense.GetF32(at)) }
	default:
		return nil, fmt.Errorf("the tensor holds %v, but must hold float64 or float32", dense.Dtype())
	}
	shape, strides := dense.Shape(), slices.Concat(dense.Strides(), []int{1, 1})
	if len(dense.Strides()) == 1 { // a lone row or column may have just one
		strides[1] = strides[0]
	}
	return fromCells(shape[0], shape[1], names, func(i, j int) float64 { return value(i*strides[0] + j*strides[1]) })
}

func fromCells(rows, columns int, names []string, at func(i, j int) float64) (*Table, error) {
	if len(names) > 0 && len(names) != columns {
		return nil, fmt.Errorf("the data has %s, but %s", prose.Count(columns, "column"), prose.Count(len(names), "name"))
	}
	t := &Table{Features: make([]Column, columns)}
	for j := range t.Features {
		c := &t.Features[j]
		c.Name, c.Values = positionalName(j), make([]float64, rows)
		if len(names) > 0 {
			c.Name = names[j]
		}
		for i := range c.Values {
			c.Values[i] = at(i, j)
		}
	}
	return validated(t)
}

// WithLabels returns t with a categorical target added, which has one label per
// row. An empty label is a missing one. The result shares the rest with t.
func (t *Table) WithLabels(name string, labels []string) (*Table, error) {
	return t.withTarget(encode(name, labels))
}

// WithValues returns t with a copy of values added as a numeric target. The
// result shares the rest with t.
func (t *Table) WithValues(name string, values []float64) (*Table, error) {
	return t.withTarget(Column{Field: Field{Name: name}, Values: slices.Clone(values)})
}

func (t *Table) withTarget(target Column) (*Table, error) {
	if t == nil {
		return nil, errNilTable
	}
	wider := *t
	wider.Targets = append(slices.Clip(t.Targets), target)
	return validated(&wider)
}

// FromLabels is short for [FromRows] and [Table.WithLabels], with the name "class".
func FromLabels(x [][]float64, labels []string) (*Table, error) {
	t, err := FromRows(x)
	if err != nil {
		return nil, err
	}
	return t.WithLabels("class", labels)
}

// FromValues is short for [FromRows] and [Table.WithValues] of each slice in y.
// A lone target is named "target"; several are "target1", "target2" and so on.
func FromValues(x [][]float64, y ...[]float64) (*Table, error) {
	t, err := FromRows(x)
	for k := 0; k < len(y) && err == nil; k++ {
		name := "target"
		if len(y) > 1 {
			name += strconv.Itoa(k + 1)
		}
		t, err = t.WithValues(name, y[k])
	}
	return t, err
}

func validated(t *Table) (*Table, error) {
	if err := t.Validate(); err != nil {
		return nil, err
	}
	return t, nil
}

// positionalName names the column at index j when nothing else does.
func positionalName(j int) string { return "x" + strconv.Itoa(j+1) }
