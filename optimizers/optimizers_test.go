package optimizers_test

import (
	"fmt"
	"log"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gorgonia.org/gorgonia"

	"github.com/fuzzygrad/fuzzygrad/graph"
	"github.com/fuzzygrad/fuzzygrad/internal/testkit"
	"github.com/fuzzygrad/fuzzygrad/internal/value"
	"github.com/fuzzygrad/fuzzygrad/optimizers"
)

type numbers = []float64

type weights[T graph.Float] struct {
	w, grad []T
	role    graph.Role
}

func (w weights[T]) Value() gorgonia.Value         { return value.Of(w.w, []int{len(w.w)}) }
func (w weights[T]) Grad() (gorgonia.Value, error) { return value.Of(w.grad, []int{len(w.grad)}), nil }
func (w weights[T]) Role() graph.Role              { return w.role }

func step(t *testing.T, m optimizers.Method, rate float64, all ...gorgonia.ValueGrad) gorgonia.Solver {
	solver, err := m.Solver(optimizers.Constant(rate))
	require.NoError(t, err)
	require.NoError(t, solver.Step(all))
	return solver
}

func TestTrajectoriesMatchPyTorch(t *testing.T) {
	for _, c := range testkit.Golden[struct {
		Optimizer       string
		LR, Momentum    float64
		Decay           float64 `json:"weight_decay"`
		Start           numbers
		Gradients, Want []numbers
	}](t, "optimizers") {
		adamW := optimizers.AdamW{Adam: optimizers.DefaultAdam(), Decay: c.Decay}
		method := map[string]optimizers.Method{"SGD": optimizers.SGD{Momentum: c.Momentum}, "Adam": adamW.Adam, "AdamW": adamW}[c.Optimizer]
		solver, err := method.Solver(optimizers.Constant(c.LR))
		require.NoError(t, err)

		w, g := slices.Clone(c.Start), graph.New(graph.Float64)
		nodes := optimizers.AdamState{Weights: g.Input(c.Start, len(w))}
		for i, grad := range c.Gradients {
			require.NoError(t, solver.Step([]gorgonia.ValueGrad{weights[float64]{w: w, grad: grad}}))
			testkit.Close(t, c.Want[i], w, 1e-12, c.Optimizer)
			if c.Optimizer != "SGD" {
				nodes = adamW.Update(nodes, g.Input(grad, len(w)), g.Scalar(c.LR))
				testkit.Close(t, w, testkit.OnRunner(t, nodes.Weights)[0], 1e-14, c.Optimizer+" as nodes")
			}
		}
	}
}

var methods = []optimizers.Method{
	optimizers.SGD{Momentum: 0.5},
	optimizers.DefaultAdam(),
	optimizers.AdamW{Adam: optimizers.DefaultAdam(), Decay: 1e-6},
	optimizers.Clipped{Method: optimizers.SGD{}, MaxNorm: 1},
}

// In a + b both get the same gradient node, which Gorgonia's own Adam destroys.
func TestEveryMethodTrainsStockNodesOnTheTapeMachine(t *testing.T) {
	for _, method := range methods {
		for _, precision := range []graph.Precision{graph.Float64, graph.Float32} {
			g := graph.New(precision)
			a, b := g.Zeros(2).Node(), g.Zeros(2).Node()
			loss := g.Wrap(gorgonia.Must(gorgonia.Add(a, b))).Sub(g.Input(numbers{2, -4}, 2)).Square().SumAll()
			_, err := gorgonia.Grad(loss.Node(), a, b)
			require.NoError(t, err)
			solver, err := method.Solver(optimizers.Linear(0.1, 300))
			require.NoError(t, err)
			machine := gorgonia.NewTapeMachine(g.Gorgonia())
			for range 300 {
				machine.Reset()
				require.NoError(t, machine.RunAll())
				require.NoError(t, solver.Step([]gorgonia.ValueGrad{a, b}))
			}
			for _, node := range []*gorgonia.Node{a, b} {
				assert.InDeltaSlice(t, numbers{1, -2}, node.Value().Data(), 1e-3, "%T in %s", method, precision)
			}
		}
	}
}

func TestEveryMethodOnlyReadsGradientsAndRefusesOtherWeights(t *testing.T) {
	for _, method := range methods {
		w := weights[float64]{w: numbers{1, 1}, grad: numbers{3, 4}}
		solver := step(t, method, 0.1, w)
		assert.Equal(t, numbers{3, 4}, w.grad)

		before := slices.Clone(w.w)
		assert.Error(t, solver.Step([]gorgonia.ValueGrad{w, w}))
		assert.Error(t, solver.Step([]gorgonia.ValueGrad{weights[float64]{w: w.w, grad: numbers{1}}}))
		assert.Equal(t, before, w.w)
	}
}

func TestClippingScalesAllGradientsAlike(t *testing.T) {
	for limit, want := range map[float64]numbers{1: {-0.6, -0.8}, 10: {-3, -4}} {
		a, b := weights[float64]{w: numbers{0}, grad: numbers{3}}, weights[float32]{w: []float32{0}, grad: []float32{4}}
		step(t, optimizers.Clipped{Method: optimizers.SGD{}, MaxNorm: limit}, 1, a, b)
		assert.InDeltaSlice(t, want, numbers{a.w[0], float64(b.w[0])}, 1e-7)
	}
}

func TestDecaySparesExemptRoles(t *testing.T) {
	slope, bias := weights[float64]{numbers{1}, numbers{0}, graph.Slope}, weights[float64]{numbers{1}, numbers{0}, graph.Bias}
	adamW := optimizers.AdamW{Adam: optimizers.DefaultAdam(), Decay: 0.5, Exempt: []graph.Role{graph.Bias}}
	step(t, optimizers.Clipped{Method: adamW, MaxNorm: 1}, 0.5, slope, bias)
	assert.Equal(t, numbers{0.75, 1}, numbers{slope.w[0], bias.w[0]})
}

func TestSchedules(t *testing.T) {
	for name, test := range map[string]struct {
		optimizers.Schedule
		want numbers // at steps 0, 1, 4 and 5
	}{
		"linear": {optimizers.Linear(2, 4), numbers{2, 1.5, 0, 0}},
		"cosine": {optimizers.Cosine(2, 4), numbers{2, 1 + math.Sqrt2/2, 0, 0}},
	} {
		assert.InDeltaSlice(t, test.want, numbers{test.Schedule(0), test.Schedule(1), test.Schedule(4), test.Schedule(5)}, 1e-15, name)
	}
}

func TestSenselessSettingsAreRefused(t *testing.T) {
	for want, method := range map[string]optimizers.Method{
		"momentum":      optimizers.SGD{Momentum: 1},
		"Epsilon":       optimizers.Adam{},
		"Beta1":         optimizers.Adam{Beta1: -1},
		"weight decay":  optimizers.AdamW{Adam: optimizers.DefaultAdam(), Decay: -1},
		"positive norm": optimizers.Clipped{Method: optimizers.SGD{}},
	} {
		_, err := method.Solver(optimizers.Constant(1))
		assert.ErrorContains(t, err, want)
	}
	solver, err := optimizers.SGD{}.Solver(optimizers.Constant(math.NaN()))
	require.NoError(t, err)
	assert.ErrorContains(t, solver.Step(nil), "learning rate of step 0 is NaN")
}

// The loss w² is differentiated, through one step from w = 3, by the learning rate.
func ExampleAdamW_Update() {
	g := graph.New(graph.Float64)
	w, rate := g.Scalar(3), g.Scalar(0.5)
	grads, err := g.Grad(w.Square(), w)
	if err != nil {
		log.Fatal(err)
	}
	next := optimizers.AdamW{Adam: optimizers.DefaultAdam()}.Update(optimizers.AdamState{Weights: w}, grads[0], rate)

	byRate, err := g.Grad(next.Weights.Square(), rate)
	if err != nil {
		log.Fatal(err)
	}
	slope, err := byRate[0].Eval()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.6f\n", slope[0]) // Adam's first step is the rate itself: d(3 - rate)²/d rate
	// Output: -5.000000
}
