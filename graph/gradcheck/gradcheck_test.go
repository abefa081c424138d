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
	"github.com/fuzzygrad/fuzzygrad/internal/testkit"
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

func ExampleCheckSecond() {
	x := &graph.Param{Name: "x", Shape: []int{3}, Data: []float64{-1, 0.5, 2}}
	report, err := gradcheck.CheckSecond(func(g *graph.Graph) graph.Expr {
		return g.Param(x).Square().Log1p()
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(report.OK())
	// Output: true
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

// cubeOp has a kernel whose derivative is right for a factor of 3, and a formula that is right for a scale of 1.
func cubeOp(factor, scale float64) func(*graph.Graph) graph.Expr {
	return func(g *graph.Graph) graph.Expr {
		x := g.Param(&graph.Param{Name: "x", Shape: []int{3}, Data: []float64{-1, 0.5, 2}})
		formula := func() graph.Expr { return x.Square().Mul(x).Scale(scale) }
		return graph.Apply(graph.Op{Name: "cube", Shape: x.Shape(), Float64: cube{factor}, Formula: formula}, x)
	}
}

var checks = map[string]func(func(*graph.Graph) graph.Expr) (gradcheck.Report, error){
	"Check": gradcheck.Check, "CheckSecond": gradcheck.CheckSecond,
}

func TestCheckCoversBothKernelAndFormula(t *testing.T) {
	for name, check := range checks {
		assert.True(t, testkit.Must(check(cubeOp(3, 1)))(t).OK(), name)
		assert.False(t, testkit.Must(check(cubeOp(3, 1.001)))(t).OK(), "%s of a wrong formula", name)
	}
	assert.False(t, testkit.Must(gradcheck.Check(cubeOp(3.001, 1)))(t).OK(), "a wrong kernel")
}

func TestCheckSecondCatchesAWrongSecondDerivative(t *testing.T) {
	// The second derivative of |x|² is 2, but at 0 the chain rule gives 0. The first is right everywhere.
	for scale, right := range map[float64]bool{1: false, 1e-4: false, 1e-7: true} {
		x := &graph.Param{Name: "x", Shape: []int{3}, Data: []float64{-1, 0, 2}}
		build := func(g *graph.Graph) graph.Expr { return g.Param(x).Abs().Square().Scale(scale) }
		assert.True(t, testkit.Must(gradcheck.Check(build))(t).OK())
		report := testkit.Must(gradcheck.CheckSecond(build))(t)
		assert.Equal(t, right, report.OK(), "scale %v: %v", scale, report)
		assert.Contains(t, report.String(), "x[1]")
	}
}

func TestAKernelWithNoFormulaHasNoSecondDerivative(t *testing.T) {
	_, err := gradcheck.CheckSecond(func(g *graph.Graph) graph.Expr {
		return graph.Apply(graph.Op{Name: "cube", Shape: []int{3}, Float64: cube{3}}, g.Param(graph.NewParam("x", graph.Slope, 3)))
	})
	assert.ErrorContains(t, err, "needs a Formula")
}

func TestChecksHoldStopGradientValues(t *testing.T) {
	for name, check := range checks {
		report, err := check(func(g *graph.Graph) graph.Expr {
			x := g.Param(graph.NewParam("x", graph.Slope, 2).Fill(3))
			return x.Square().Mul(x.StopGradient())
		})
		require.NoError(t, err)
		assert.True(t, report.OK(), "%s: %v", name, report)
	}
}

func TestChecksLeaveParametersAndStateAsTheyWere(t *testing.T) {
	for name, check := range checks {
		x, mean := graph.NewParam("x", graph.Slope, 2).Fill(0.1), graph.NewParam("mean", graph.State, 2).Fill(5)
		report, err := check(func(g *graph.Graph) graph.Expr {
			g.Update(mean, g.Param(x))
			return g.Param(x).Sub(g.Param(mean)).Square()
		})
		require.NoError(t, err)
		assert.True(t, report.OK(), "%s: %v", name, report)
		assert.Equal(t, [][]float64{{0.1, 0.1}, {5, 5}}, [][]float64{x.Data, mean.Data}, name)
	}
}

func TestChecksRefuse(t *testing.T) {
	for name, check := range checks {
		for want, build := range map[string]func(*graph.Graph) graph.Expr{
			"no parameter":     func(g *graph.Graph) graph.Expr { return g.Scalar(1) },
			"do not broadcast": func(g *graph.Graph) graph.Expr { return g.Zeros(2).Add(g.Zeros(3)) },
			"never assigned":   func(*graph.Graph) graph.Expr { return graph.Expr{} },
			"oops":             func(*graph.Graph) graph.Expr { panic("oops") },
		} {
			_, err := check(build)
			assert.ErrorContains(t, err, want, name)
		}
	}
}
