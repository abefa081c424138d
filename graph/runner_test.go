package graph_test

import (
	"flag"
	"math"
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
}

func TestBackpropSeesNewValuesAndDoesNotAllocate(t *testing.T) {
	for _, precision := range []graph.Precision{graph.Float64, graph.Float32} {
		g := graph.New(precision)
		w, runs := graph.NewParam("w", graph.Slope, 2), graph.NewParam("runs", graph.State)
		g.Update(runs, g.Param(runs).Shift(1))
		b, err := g.Backprop(g.Param(w).Mul(g.Param(w)).SumAll(), w)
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

// counter adds to its input the number of its runs.
type counter struct{ runs float64 }

func (c *counter) Forward(out numbers, in []numbers)   { c.runs++; out[0] = in[0][0] + c.runs }
func (*counter) Backward(_, _ []numbers, _, _ numbers) {}

func TestWhatIsFrozenIsComputedOnce(t *testing.T) {
	g := graph.New(graph.Float64)
	frozen, free := g.Input(numbers{10}), g.Input(numbers{20})
	g.Freeze(frozen)
	count := func(x graph.Expr, volatile bool) graph.Expr {
		return graph.Apply(graph.Op{Name: "count", Float64: &counter{}, Volatile: volatile}, x)
	}
	r, err := g.Compile(count(frozen.Exp().Log(), false), count(free, false), count(frozen.Add(free), false), count(count(frozen, true), false))
	require.NoError(t, err)
	for range 3 {
		require.NoError(t, r.Run())
	}
	assert.InDeltaSlice(t, numbers{11, 23, 33, 16}, numbers{r.Output(0)[0], r.Output(1)[0], r.Output(2)[0], r.Output(3)[0]}, 1e-12)
}

func TestARunnerFollowsLet(t *testing.T) {
	g := graph.New(graph.Float64)
	x := g.Input(numbers{1, 2}, 2)
	r, err := g.Compile(x.Square())
	require.NoError(t, err)
	for _, v := range []float64{3, 4, 5} {
		require.NoError(t, gorgonia.Let(x.Node(), tensor.New(tensor.WithShape(2), tensor.WithBacking(numbers{v, -1}))))
		require.NoError(t, r.Run())
		assert.Equal(t, numbers{v * v, 1}, r.Output(0))
	}
}

func TestDefinition(t *testing.T) {
	g := graph.New(graph.Float64)
	x := g.Input(numbers{1, 2, 3, 4}, 2, 2)
	assert.Equal(t, graph.Definition{}, x.Definition())
	assert.Equal(t, graph.Definition{Op: "Gather", Operands: []graph.Expr{x}, Settings: numbers{1, 1, 0}}, x.Gather(-1, []int{1, 0}).Definition())
	fused := graph.Apply(graph.Op{Name: "fused", Shape: []int{2, 2}, Float64: faulty{}, Formula: func() graph.Expr { return x.Clamp(0, 3) }}, x)
	assert.Equal(t, graph.Definition{Op: "Clamp", Operands: []graph.Expr{x}, Settings: numbers{0, 3}}, fused.Definition())
}

func TestABranchNotTakenCannotSpoilAGradient(t *testing.T) {
	type expr = graph.Expr
	for name, f := range map[string]func(x expr) expr{
		"Mul":      func(x expr) expr { return x.Mul(x.Log()) },
		"Div":      func(x expr) expr { return x.Shift(1).Div(x) },
		"Square":   func(x expr) expr { return x.Log().Square() },
		"Exp":      func(x expr) expr { return x.Reciprocal().Exp() },
		"Sqrt":     expr.Sqrt,
		"Log1mExp": func(x expr) expr { return x.Neg().Log1mExp() },
	} {
		for _, precision := range []graph.Precision{graph.Float64, graph.Float32} {
			g := graph.New(precision)
			x := g.Input(numbers{0}, 1)
			grads, err := g.Grad(f(x).Where(g.Zeros(1), 0).SumAll(), x)
			require.NoError(t, err)
			assert.Equal(t, []numbers{{0}}, testkit.OnRunner(t, grads...), name)
		}
	}
}

func TestSoftmaxSharesADeadLineEqually(t *testing.T) {
	g := graph.New(graph.Float64)
	dead := math.Inf(-1)
	x := g.Input(numbers{dead, dead, dead, 0}, 2, 2)
	w := x.Softmax(1)
	grads, err := g.Grad(w.Mul(g.Input(numbers{1, 2}, 2)).SumAll(), x)
	require.NoError(t, err)
	assert.Equal(t, []numbers{{0.5, 0.5, 0, 1}, {0, 0, 0, 0}}, testkit.OnRunner(t, w, grads[0]))
}

func TestLog1mExp(t *testing.T) {
	got, err := graph.New(graph.Float64).Input(numbers{0, -1e-310, -1e-20, -math.Ln2, -50, -800, math.Inf(-1)}, 7).Log1mExp().Eval()
	require.NoError(t, err)
	assert.Equal(t, math.Inf(-1), got[0])
	assert.InEpsilonSlice(t, numbers{-310 * math.Ln10, -20 * math.Ln10, -math.Ln2, -math.Exp(-50)}, got[1:5], 1e-15)
	assert.InDeltaSlice(t, numbers{0, 0}, got[5:], 0)
}
