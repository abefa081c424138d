package layers

import (
	"slices"

	"github.com/fuzzygrad/fuzzygrad/graph"
)

// Sums is the module whose output k is the sum of the inputs Inputs[k]. As the front of a [TSK], it
// lets a rule read one input twice, or ask whether a category is one of several.
type Sums struct {
	Inputs [][]int `json:"inputs"`
}

// Describe implements [Describer].
func (Sums) Describe() (name, formula string) { return "sums", "sum(v[list]), for each list of inputs" }

// Output implements [Module].
func (s Sums) Output(x graph.Expr) graph.Expr {
	g, width := x.Graph(), 0
	for k, inputs := range s.Inputs {
		if len(inputs) == 0 || slices.Min(inputs) < 0 || slices.Max(inputs) >= x.Dim(1) {
			return g.Errorf("layers: sum %d needs some of the columns of %v, not %v", k, x.Shape(), inputs)
		}
		width = max(width, len(inputs))
	}
	switch width {
	case 0:
		return g.Errorf("layers: there are no sums")
	case 1:
		return x.Gather(1, slices.Concat(s.Inputs...))
	}
	sums := make([]graph.Expr, len(s.Inputs))
	for k, inputs := range s.Inputs {
		sums[k] = x.Gather(1, inputs).SumKeepDims(1)
	}
	return sums[0].Concat(1, sums[1:]...)
}
