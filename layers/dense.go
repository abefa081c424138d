package layers

import (
	"math"
	"math/rand/v2"

	"github.com/fuzzygrad/fuzzygrad/graph"
)

// Dense is a fully connected layer, x Weight + Bias.
type Dense struct {
	Weight *graph.Param `json:"weight"` // [inputs,outputs]
	Bias   *graph.Param `json:"bias"`   // [outputs]
}

// Describe implements [Describer].
func (*Dense) Describe() (name, formula string) { return "linear", "matmul(v, weight) + bias" }

// NewDense returns a layer with weights drawn uniformly from ±1/√inputs and
// biases of zero. With a nil rng, the weights are zero too.
func NewDense(inputs, outputs int, rng *rand.Rand) *Dense {
	d := &Dense{graph.NewParam("dense weight", graph.Slope, inputs, outputs), graph.NewParam("dense bias", graph.Bias, outputs)}
	for i := 0; rng != nil && i < len(d.Weight.Data); i++ {
		d.Weight.Data[i] = (2*rng.Float64() - 1) / math.Sqrt(float64(inputs))
	}
	return d
}

// Output returns [N,outputs] for x [N,inputs].
func (d *Dense) Output(x graph.Expr) graph.Expr {
	g := x.Graph()
	return x.MatMul(g.Param(d.Weight)).Add(g.Param(d.Bias))
}
