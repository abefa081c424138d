package optimizers_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fuzzygrad/fuzzygrad/graph"
	"github.com/fuzzygrad/fuzzygrad/internal/testkit"
	"github.com/fuzzygrad/fuzzygrad/optimizers"
)

func TestStepLengthFollowsJangsRules(t *testing.T) {
	t.Run("alone", func(t *testing.T) { checkJangsRules(t, optimizers.StepLength{}) })
	t.Run("clipped", func(t *testing.T) {
		checkJangsRules(t, optimizers.Clipped{Method: optimizers.StepLength{}, MaxNorm: 25})
	})
}

func checkJangsRules(t *testing.T, method optimizers.Method) {
	a, b, slopes := graph.NewParam("a", graph.Centre), graph.NewParam("b", graph.Spread), []float64{30, -40}
	g := graph.New(graph.Float64)
	loss := g.Param(a).Reshape(1).Concat(0, g.Param(b).Reshape(1)).Mul(g.Input(slopes, 2)).SumAll()
	backprop := testkit.Must(g.Backprop(loss, a, b))(t)
	solver := testkit.Must(method.Solver(optimizers.Constant(1)))(t)
	move := func(losses ...float64) []float64 {
		for _, loss := range losses {
			solver.(optimizers.Observer).Observe(loss)
		}
		a.Fill(0)
		b.Fill(0)
		testkit.Must(backprop.Run())(t)
		require.NoError(t, solver.Step(backprop.Weights()))
		return []float64{a.Data[0], b.Data[0]}
	}
	for _, test := range []struct {
		losses []float64
		length float64
	}{
		{[]float64{20, 19, 18, 17}, 1},
		{[]float64{16}, 1.1},
		{[]float64{15, 14, 13}, 1.1}, // the count began anew
		{[]float64{14, 13, 14}, 1.1},
		{[]float64{13}, 0.99},
	} {
		assert.InDeltaSlice(t, []float64{-0.6 * test.length, 0.8 * test.length}, move(test.losses...), 1e-15, test.losses)
	}
	clear(slopes)
	assert.Equal(t, []float64{0, 0}, move())
}
