package models

import (
	"math/rand/v2"
	"slices"

	"github.com/fuzzygrad/fuzzygrad/graph"
	"github.com/fuzzygrad/fuzzygrad/layers"
)

// A Front is a network that comes before the rules, which then read its outputs
// in place of the inputs. The value holds only settings: a model keeps the
// parameters, and saves both once the type is given to [Register].
type Front interface {
	// Init returns new parameters for a number of inputs.
	Init(inputs int, rng *rand.Rand) []*graph.Param
	// Output returns features [N,H] for x [N,D], each row from that row alone.
	// It gets an expression for each parameter, in the order of Init.
	Output(x graph.Expr, params []graph.Expr) graph.Expr
}

// A FrontLayer is a [Front] with its parameters, as a [layers.TSK] holds it.
type FrontLayer struct {
	Front  Front          `json:"front"`
	Params []*graph.Param `json:"parameters"`
}

// Output implements [layers.Module].
func (f *FrontLayer) Output(x graph.Expr) graph.Expr {
	if f.Front == nil {
		return x.Graph().Errorf("models: there are parameters of a front, but no front")
	}
	var params []graph.Expr
	for _, p := range f.Params {
		params = append(params, x.Graph().Param(p))
	}
	return f.Front.Output(x, params)
}

// DenseFront is the [Front] of fully connected layers, each followed by tanh.
type DenseFront struct {
	Widths []int `json:"widths"`
}

// Init implements [Front].
func (d DenseFront) Init(inputs int, rng *rand.Rand) (params []*graph.Param) {
	for _, width := range d.Widths {
		layer := layers.NewDense(inputs, width, rng)
		layer.Weight.Role, layer.Bias.Role = graph.Front, graph.Front
		params, inputs = append(params, layer.Weight, layer.Bias), width
	}
	return params
}

// Output implements [Front].
func (d DenseFront) Output(x graph.Expr, params []graph.Expr) graph.Expr {
	if len(params) != 2*len(d.Widths) {
		return x.Graph().Errorf("models: %d dense layers cannot have %d parameters", len(d.Widths), len(params))
	}
	for i, width := range d.Widths {
		weight, bias := params[2*i], params[2*i+1]
		if weight.Dim(1) != width || !slices.Equal(bias.Shape(), []int{width}) {
			return x.Graph().Errorf("models: weights %v and biases %v do not suit a layer of width %d", weight.Shape(), bias.Shape(), width)
		}
		x = x.MatMul(weight).Add(bias).Tanh()
	}
	return x
}
