package component

import (
	"fmt"

	"github.com/fuzzygrad/fuzzygrad/graph"
)

// An Array is a parameter in a file.
type Array struct {
	Name  string     `json:"name"`
	Role  graph.Role `json:"role"`
	Shape []int      `json:"shape"`
	Data  Numbers    `json:"data"`
}

// Numbers refuses null for one of its elements.
type Numbers []float64

// UnmarshalJSON implements json.Unmarshaler.
func (n *Numbers) UnmarshalJSON(data []byte) error { return Plain(data, (*[]float64)(n)) }

// Arrays returns those of some parameters, and shares their data.
func Arrays(params []*graph.Param) []Array {
	arrays := make([]Array, len(params))
	for i, p := range params {
		arrays[i] = Array{p.Name, p.Role, p.Shape, p.Data}
	}
	return arrays
}

// Params is the reverse of [Arrays]. It refuses a shape that the data does not fill.
func Params(arrays []Array) ([]*graph.Param, error) {
	params := make([]*graph.Param, len(arrays))
	for i, a := range arrays {
		size := 1.0
		for _, n := range a.Shape {
			size *= float64(max(0, n))
		}
		if size == 0 || size != float64(len(a.Data)) {
			return nil, fmt.Errorf("the parameter %q has shape %v and %d values", a.Name, a.Shape, len(a.Data))
		}
		params[i] = &graph.Param{Name: a.Name, Role: a.Role, Shape: a.Shape, Data: a.Data}
	}
	return params, nil
}
