// Package gradcheck compares symbolic first and second derivatives with central
// finite differences. Use it on any component built from package graph.
package gradcheck

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/fuzzygrad/fuzzygrad/graph"
)

// The errors that right derivatives stay below.
const (
	Tolerance       = 1e-6
	SecondTolerance = 1e-5
)

// A Report tells how well the derivatives agree.
type Report struct {
	// Order is 1 for [Check] and 2 for [CheckSecond].
	Order int
	// Error is, for the worst parameter, the largest difference between the two
	// derivatives over max(1, its largest derivative). It is +Inf if either is not finite.
	Error float64
	// Param and Index locate that difference.
	Param string
	Index int
	// Step is the one of 1e-4, 1e-5 and 1e-6 that gave the least Error.
	Step float64
	// Values is the number of derivatives compared.
	Values int
	// Symbolic and Numeric are the times that all of them took each way.
	Symbolic, Numeric time.Duration
}

// OK reports whether derivatives were compared, with an error below the tolerance of their order.
func (r Report) OK() bool {
	if r.Order == 2 {
		return r.Values > 0 && r.Error < SecondTolerance
	}
	return r.Values > 0 && r.Error < Tolerance
}

// String describes the result in a line.
func (r Report) String() string {
	return fmt.Sprintf("error %.1e at %s[%d], with step %.0e", r.Error, r.Param, r.Index, r.Step)
}

// A problem is a scalar, the weighted sum of an expression, and what to differentiate it by.
type problem struct {
	graph   *graph.Graph
	loss    graph.Expr
	params  []*graph.Param
	weights *graph.Param // not among params
}

func newProblem(build func(*graph.Graph) graph.Expr) (problem, error) {
	g := graph.New(graph.Float64)
	out := build(g)
	params := slices.DeleteFunc(g.Params(), func(p *graph.Param) bool { return p.Role == graph.State })
	// A plain sum would hide errors: that of a softmax is constant.
	weights := graph.NewParam("result", graph.State, out.Shape()...).Fill(1)
	if len(weights.Shape) > 0 {
		for i := range weights.Data {
			weights.Data[i] = math.Cos(float64(i + 1))
		}
	}
	p := problem{g, g.Param(weights).Mul(out).SumAll(), params, weights}
	if g.Err() == nil && len(params) == 0 {
		return p, errors.New("gradcheck: the expression uses no parameter")
	}
	return p, g.Err()
}

func (p problem) leaves() (leaves []graph.Expr) {
	for _, param := range p.params {
		leaves = append(leaves, p.graph.Param(param))
	}
	return leaves
}

// save returns a function that gives all parameters their present values again.
func (p problem) save() (restore func()) {
	params := p.graph.Params()
	saved := make([][]float64, len(params))
	for i, param := range params {
		saved[i] = slices.Clone(param.Data)
	}
	return func() {
		for i, param := range params {
			copy(param.Data, saved[i])
		}
	}
}

// outputs runs r and copies an output for each parameter.
func (p problem) outputs(r *graph.Runner) ([][]float64, error) {
	if err := r.Run(); err != nil {
		return nil, err
	}
	outputs := make([][]float64, len(p.params))
	for i := range outputs {
		outputs[i] = slices.Clone(r.Output(i))
	}
	return outputs, nil
}

// compare reports on the best step, at which it takes the worst of some symbolic results.
// Each result has a slice for each parameter.
func (p problem) compare(differences func(step float64) ([][]float64, error), symbolic ...[][]float64) (best Report, _ error) {
	for _, step := range []float64{1e-4, 1e-5, 1e-6} {
		start := time.Now()
		numeric, err := differences(step)
		if err != nil {
			return Report{}, err
		}
		r := Report{Step: step, Error: -1, Numeric: time.Since(start)}
		for i, param := range p.params {
			for _, result := range symbolic {
				if gap, at := relativeError(result[i], numeric[i]); gap > r.Error {
					r.Error, r.Param, r.Index = gap, param.Name, at
				}
			}
			r.Values += len(param.Data)
		}
		if best.Values == 0 || r.Error < best.Error {
			best = r
		}
	}
	return best, nil
}

func relativeError(symbolic, numeric []float64) (worst float64, at int) {
	largest := 1.0
	for i, v := range symbolic {
		gap := math.Abs(v - numeric[i])
		if math.IsNaN(gap) || math.IsInf(gap, 0) {
			return math.Inf(1), i
		}
		if largest = max(largest, math.Abs(v)); gap > worst {
			worst, at = gap, i
		}
	}
	return worst / largest, at
}
