// Package value converts between Gorgonia's values and slices.
package value

import (
	"fmt"
	"unsafe"

	"gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/fuzzygrad/fuzzygrad/internal/kernel"
)

// Of returns a Gorgonia value, with a header of its own, that shares data.
func Of[T kernel.Float](data []T, shape []int) gorgonia.Value {
	if len(shape) > 0 {
		return tensor.New(tensor.WithShape(shape...), tensor.WithBacking(data))
	}
	if single, ok := any(&data[0]).(*float32); ok {
		return (*gorgonia.F32)(single)
	}
	return (*gorgonia.F64)(any(&data[0]).(*float64))
}

// Elements returns the size elements of v in row-major order. It allocates
// only for a view, which stock ops can hand over.
func Elements[T kernel.Float](v gorgonia.Value, size int) ([]T, error) {
	var doubles []float64
	var singles []float32
	switch v := v.(type) {
	case *gorgonia.F64:
		doubles = unsafe.Slice((*float64)(v), 1)
	case *gorgonia.F32:
		singles = unsafe.Slice((*float32)(v), 1)
	case *tensor.Dense:
		if v.IsMaterializable() {
			v = v.Materialize().(*tensor.Dense)
		}
		switch v.Dtype() {
		case tensor.Float64:
			doubles = v.Float64s()
		case tensor.Float32:
			singles = v.Float32s()
		}
	}
	data, ok := any(doubles).([]T)
	if !ok {
		data = any(singles).([]T)
	}
	if len(data) != size {
		return nil, fmt.Errorf("expected %d values of type %T, but a %T holds %d", size, T(0), v, len(data))
	}
	return data, nil
}

// Copy sets dst to the elements of v, which may have either precision.
func Copy(dst []float64, v gorgonia.Value) error {
	if v.Dtype() == tensor.Float32 {
		singles, err := Elements[float32](v, len(dst))
		kernel.Convert(dst[:len(singles)], singles)
		return err
	}
	doubles, err := Elements[float64](v, len(dst))
	copy(dst, doubles)
	return err
}
