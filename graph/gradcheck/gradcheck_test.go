package gradcheck_test

import (
	"fmt"
	"log"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fuzzygrad/fuzzygrad/graph"
	"github.com/fuzzygrad/fuzzygrad/graph/gradcheck"
)

func ExampleCheck() {
	x := &graph.Param{Name: "x", Shape: []int{3}, Data: []float64{-1, 0.5, 2}}
	report, err := gradcheck.Check(func(g *graph.Graph) graph.Expr {
		return g.Param(x).Square().Log1p()
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(report.OK(), report.Values)
	// Output: true 3
}

// cube computes x³, and claims the derivative factor x² for its last element.
type cube struct{ factor float64 }

func (cube) Forward(out []float64, in [][]float64) {
	for i, x := range in[0] {
		out[i] = x * x * x
	}
}

func (c cube) Backward(grads, in [][]float64, _, up []float64) {
	for i, x := range in[0] {
		grads[0][i] = up[i] * 3 * x * x
	}
	grads[0][len(up)-1] *= c.factor / 3
}

func TestCheckCatchesAWrongGradient(t *testing.T) {
	for factor, right := range map[float64]bool{3: true, 3.0001: false, -3: false, 0: false, math.Inf(1): false, math.NaN(): false} {
		x := &graph.Param{Name: "x", Shape: []int{3}, Data: []float64{-1, 0.5, 2}}
		report, err := gradcheck.Check(func(g *graph.Graph) graph.Expr {
			return graph.Apply(graph.Op{Name: "cube", Shape: x.Shape, Float64: cube{factor}}, g.Param(x))
		})
		require.NoError(t, err)
		assert.Equal(t, right, report.OK(), "factor %v: %v", factor, report)
		assert.Equal(t, []float64{-1, 0.5, 2}, x.Data)
		if !right {
			assert.Contains(t, report.String(), "x[2]")
		}
	}
}

func TestCheckHoldsStopGradientValues(t *testing.T) {
	report, err := gradcheck.Check(func(g *graph.Graph) graph.Expr {
		x := g.Param(graph.NewParam("x", graph.Slope, 2).Fill(3))
		return x.Mul(x.StopGradient())
	})
	require.NoError(t, err)
	assert.True(t, report.OK(), report)
}

func TestCheckRefuses(t *testing.T) {
	_, err := gradcheck.Check(func(g *graph.Graph) graph.Expr { return g.Scalar(1) })
	assert.ErrorContains(t, err, "no parameter")
	_, err = gradcheck.Check(func(g *graph.Graph) graph.Expr { return g.Zeros(2).Add(g.Zeros(3)) })
	assert.ErrorContains(t, err, "do not broadcast")
	_, err = gradcheck.Check(func(*graph.Graph) graph.Expr { panic("oops") })
	assert.ErrorContains(t, err, "oops")
}
