package graph_test

import (
	"flag"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/fuzzygrad/fuzzygrad/graph"
	"github.com/fuzzygrad/fuzzygrad/internal/testkit"
)

func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

func TestOurNodesMixWithStockOnes(t *testing.T) {
	for name, machine := range testkit.Machines() {
		nodes := gorgonia.NewGraph()
		w := gorgonia.NewMatrix(nodes, tensor.Float64, gorgonia.WithShape(2, 2), gorgonia.WithName("w"),
			gorgonia.WithValue(tensor.New(tensor.WithShape(2, 2), tensor.WithBacking(numbers{1, 2, 3, 4}))))
		g := graph.On(nodes, graph.Float64)

		// Stock, ours, stock: Σ (wᵀ + row)² ⊙ w, differentiated by Gorgonia itself.
		row := g.Input(numbers{1, -1}, 2)
		ours := g.Wrap(gorgonia.Must(gorgonia.Transpose(w))).Add(row).Square()
		loss := gorgonia.Must(gorgonia.Sum(gorgonia.Must(gorgonia.HadamardProd(ours.Node(), w))))
		grads, err := gorgonia.Grad(loss, w, row.Node())
		require.NoError(t, err)

		got := machine(t, g.Wrap(loss), g.Wrap(grads[0]), g.Wrap(grads[1]))
		assert.Equal(t, []numbers{{75}, {8, 22, 17, 33}, {22, 32}}, got, name)
	}
}

func TestLeavesOfOneShapeStayApart(t *testing.T) {
	for name, machine := range testkit.Machines() {
		g := graph.New(graph.Float64)
		a, b := graph.NewParam("same", graph.Bias, 2).Fill(5), graph.NewParam("same", graph.Bias, 2).Fill(3)
		assert.Equal(t, []numbers{{2, 2}}, machine(t, g.Param(a).Sub(g.Param(b))), name)
		assert.Equal(t, []*graph.Param{a, b}, g.Params())
	}
}

func TestGrad(t *testing.T) {
	g := graph.New(graph.Float64)
	x, unused := g.Input(numbers{1, 2}, 2), g.Zeros(3)
	y := x.Square()
	grads, err := g.Grad(y.Add(unused.StopGradient().SumAll()).SumAll(), x, unused)
	require.NoError(t, err)
	assert.Equal(t, []numbers{{2, 4}, {0, 0, 0}}, testkit.OnRunner(t, grads...))

	_, err = g.Grad(y, x)
	assert.ErrorContains(t, err, "shape [2], not that of a scalar")
	_, err = g.Grad(y.SumAll(), y)
	assert.ErrorContains(t, err, "not an input or a parameter")
	_, err = g.Grad(y.Exp().SumAll(), x)
	assert.ErrorContains(t, err, "build one graph per loss", "Gorgonia would return a partial sum")
}

func TestASecondDerivativeIsRefused(t *testing.T) {
	g := graph.New(graph.Float64)
	x, k := g.Input(numbers{1, 2}, 2), g.Scalar(3)
	grads, err := g.Grad(x.Mul(k).SumAll(), x)
	require.NoError(t, err)
	_, err = g.Grad(grads[0].SumAll(), k)
	assert.Error(t, err)
}

func TestBackpropSeesNewValuesAndDoesNotAllocate(t *testing.T) {
	for _, precision := range []graph.Precision{graph.Float64, graph.Float32} {
		g := graph.New(precision)
		w, runs := graph.NewParam("w", graph.Slope, 2), graph.NewParam("runs", graph.State)
		g.Update(runs, g.Param(runs).Shift(1))
		b, err := g.Backprop(g.Param(w).Mul(g.Param(w)).SumAll(), w) // used twice, so Gorgonia adds a stock sum
		require.NoError(t, err)

		var loss float64
		assert.Zero(t, testing.AllocsPerRun(4, func() {
			w.Data[1]++
			loss, err = b.Run()
		}))
		require.NoError(t, err)
		grad, err := b.Weights()[0].Grad()
		require.NoError(t, err)
		assert.Equal(t, []any{25.0, numbers{0, 10}, numbers{5}}, []any{loss, grad.Data(), runs.Data}, precision)
	}
}

type faulty struct{}

func (faulty) Forward(numbers, []numbers)            { panic("broken kernel") }
func (faulty) Backward(_, _ []numbers, _, _ numbers) {}

func TestAPanicBecomesAnError(t *testing.T) {
	g := graph.New(graph.Float64)
	y := graph.Apply(graph.Op{Name: "faulty", Shape: []int{2}, Float64: faulty{}}, g.Zeros(2))
	_, err := y.Eval()
	assert.ErrorContains(t, err, "broken kernel")
	assert.ErrorContains(t, gorgonia.NewTapeMachine(g.Gorgonia()).RunAll(), "broken kernel")
}

func TestAnUnboundLeafIsAnError(t *testing.T) {
	g := graph.New(graph.Float64)
	_, err := g.Wrap(gorgonia.NewScalar(g.Gorgonia(), tensor.Float64, gorgonia.WithName("rate"))).Exp().Eval()
	assert.ErrorContains(t, err, "rate: it has no value")
}
