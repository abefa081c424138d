package optimizers_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gorgonia.org/gorgonia"

	"github.com/fuzzygrad/fuzzygrad/internal/value"
	"github.com/fuzzygrad/fuzzygrad/optimizers"
)

// A problem builds a loss from stock ops, and returns it with its weights.
type problem func(*gorgonia.ExprGraph) (*gorgonia.Node, gorgonia.Nodes)

func variable[T float32 | float64](g *gorgonia.ExprGraph, name string, shape []int, data ...T) *gorgonia.Node {
	return gorgonia.NodeFromAny(g, value.Of(data, shape), gorgonia.WithName(name))
}

func squaredError(x, target *gorgonia.Node) *gorgonia.Node {
	squares := gorgonia.Must(gorgonia.Square(gorgonia.Must(gorgonia.Sub(x, target))))
	if squares.IsScalar() {
		return squares
	}
	return gorgonia.Must(gorgonia.Sum(squares))
}

func scalarProblem(g *gorgonia.ExprGraph) (*gorgonia.Node, gorgonia.Nodes) {
	w := variable(g, "w", nil, 0.0)
	return squaredError(w, variable(g, "target", nil, 3.0)), gorgonia.Nodes{w}
}

func vectorProblem(g *gorgonia.ExprGraph) (*gorgonia.Node, gorgonia.Nodes) {
	w := variable[float32](g, "w", []int{2}, 0, 0)
	return squaredError(w, variable[float32](g, "target", []int{2}, 3, 3)), gorgonia.Nodes{w}
}

func sharedGradientProblem(g *gorgonia.ExprGraph) (*gorgonia.Node, gorgonia.Nodes) {
	a, b := variable(g, "a", []int{2}, 0.0, 0), variable(g, "b", []int{2}, 0.0, 0)
	return squaredError(gorgonia.Must(gorgonia.Add(a, b)), variable(g, "target", []int{2}, 6.0, 6)), gorgonia.Nodes{a, b}
}

// train runs the loop of Gorgonia's examples, and returns all the weights.
func train(t *testing.T, p problem, solver gorgonia.Solver, dual bool, steps int) (all numbers) {
	g := gorgonia.NewGraph()
	loss, nodes := p(g)
	_, err := gorgonia.Grad(loss, nodes...)
	require.NoError(t, err)
	var opts []gorgonia.VMOpt
	if dual {
		opts = append(opts, gorgonia.BindDualValues(nodes...))
	}
	machine := gorgonia.NewTapeMachine(g, opts...)
	for range steps {
		require.NoError(t, machine.RunAll())
		require.NoError(t, solver.Step(gorgonia.NodesToValueGrads(nodes)))
		machine.Reset()
	}
	for _, node := range nodes {
		w := make(numbers, max(1, node.Value().Size()))
		require.NoError(t, value.Copy(w, node.Value()))
		all = append(all, w...)
	}
	return all
}

func solverOf(t *testing.T, method optimizers.Method, rate optimizers.Schedule) gorgonia.Solver {
	solver, err := method.Solver(rate)
	require.NoError(t, err)
	return solver
}

func TestEveryMethodConvergesWithDualValues(t *testing.T) {
	for _, method := range append(methods, optimizers.StepLength{}, optimizers.Clipped{Method: optimizers.StepLength{}, MaxNorm: 1}) {
		for name, p := range map[string]problem{"scalar": scalarProblem, "vector": vectorProblem, "shared": sharedGradientProblem} {
			t.Run(fmt.Sprintf("%T/%s", method, name), func(t *testing.T) {
				got := train(t, p, solverOf(t, method, optimizers.Linear(0.1, 300)), true, 300)
				for _, w := range got {
					assert.InDelta(t, 3, w, 1e-3)
				}
				assert.Equal(t, train(t, p, solverOf(t, method, optimizers.Linear(0.1, 300)), false, 300), got)
			})
		}
	}
}

func TestStepsWithDualValuesEqualThoseOfStockSolvers(t *testing.T) {
	rate := gorgonia.WithLearnRate(0.1)
	for _, c := range []struct {
		problem problem
		method  optimizers.Method
		stock   gorgonia.Solver
	}{
		{scalarProblem, optimizers.SGD{}, gorgonia.NewVanillaSolver(rate)},
		{vectorProblem, optimizers.SGD{}, gorgonia.NewVanillaSolver(rate)},
		{vectorProblem, optimizers.SGD{Momentum: 0.5}, gorgonia.NewMomentum(rate, gorgonia.WithMomentum(0.5))},
		{scalarProblem, optimizers.DefaultAdam(), gorgonia.NewAdamSolver(rate)},
		{vectorProblem, optimizers.DefaultAdam(), gorgonia.NewAdamSolver(rate)},
	} {
		got := train(t, c.problem, solverOf(t, c.method, optimizers.Constant(0.1)), true, 10)
		assert.InDeltaSlice(t, train(t, c.problem, c.stock, true, 10), got, 1e-4, "%#v", c.method)
	}
}

func TestAGradientThatIsAConstantOrAnInputIsNotCleared(t *testing.T) {
	for name, op := range map[string]func(a, b *gorgonia.Node) (*gorgonia.Node, error){"w + x": gorgonia.Add, "w x": gorgonia.Mul} {
		p := func(g *gorgonia.ExprGraph) (*gorgonia.Node, gorgonia.Nodes) {
			w := variable(g, "w", nil, 0.0)
			return gorgonia.Must(op(w, variable(g, "x", nil, 1.0))), gorgonia.Nodes{w}
		}
		for _, method := range []optimizers.Method{optimizers.SGD{}, optimizers.Clipped{Method: optimizers.SGD{}, MaxNorm: 9}} {
			for _, dual := range []bool{false, true} {
				assert.Equal(t, numbers{-4}, train(t, p, solverOf(t, method, optimizers.Constant(1)), dual, 4), "%s, %T, %t", name, method, dual)
			}
		}
	}
}
