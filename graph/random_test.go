package graph_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gorgonia.org/gorgonia"

	"github.com/fuzzygrad/fuzzygrad/graph"
	"github.com/fuzzygrad/fuzzygrad/graph/gradcheck"
	"github.com/fuzzygrad/fuzzygrad/internal/testkit"
)

var randomExpressions = flag.Int("expressions", 150, "how many random expressions to differentiate")

func TestDerivativesOfRandomExpressions(t *testing.T) {
	for seed := range *randomExpressions {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			var steps string
			build := func(g *graph.Graph) expr {
				e := &expressionMaker{Graph: g, rng: rand.New(rand.NewPCG(uint64(seed), 0))}
				y := e.expression()
				steps = strings.Join(e.steps, "\n")
				return y
			}
			for _, check := range []func(func(*graph.Graph) expr) (gradcheck.Report, error){gradcheck.Check, gradcheck.CheckSecond} {
				report, err := check(build)
				require.NoError(t, err, steps)
				assert.True(t, report.OK(), "order %d: %v\n%s", report.Order, report, steps)
			}

			g := graph.New(graph.Float64)
			loss := build(g).Square().Log1p().SumAll()
			var leaves gorgonia.Nodes
			for _, p := range g.Params() {
				leaves = append(leaves, g.Param(p).Node())
			}
			var grads []expr
			for _, grad := range testkit.Must(gorgonia.Grad(loss.Node(), leaves...))(t) {
				grads = append(grads, g.Wrap(grad))
			}
			onTape := slices.Concat(testkit.OnTape(t, grads...)...)
			testkit.Close(t, onTape, gradientByBackprop(t, build(graph.New(graph.Float64)).Square().Log1p().SumAll()), 1e-11, "on the tape:\n"+steps)
		})
	}
}

// An expressionMaker adds random ops to a graph. Each may use any earlier result, so nodes are shared.
type expressionMaker struct {
	*graph.Graph
	rng    *rand.Rand
	made   []expr
	unused []expr
	steps  []string
}

// expression returns a vector that depends on every node that was made.
func (e *expressionMaker) expression() expr {
	shape := make([]int, 1+e.rng.IntN(3))
	for i := range shape {
		shape[i] = 1 + e.rng.IntN(4)
	}
	if e.rng.IntN(2) == 0 { // longer than a vector register, with a remainder
		shape[e.rng.IntN(len(shape))] = 5 + e.rng.IntN(32)
	}
	e.made = []expr{e.leaf(shape...)}
	for range 2 + e.rng.IntN(9) {
		at := max(e.rng.IntN(len(e.made)), e.rng.IntN(len(e.made)+1)-1)
		x, op := e.made[at], randomOps[e.rng.IntN(len(randomOps))]
		if len(x.Shape()) == 0 {
			x = x.Unsqueeze(0)
		}
		if x.Size() > 400 || len(x.Shape()) > 4 {
			x = x.Mean(e.axis(x))
		}
		e.steps = append(e.steps, fmt.Sprintf("%d: %s of %d %v", len(e.made), op.name, at, x.Shape()))
		y := op.apply(e, x, e.axis(x))
		e.unused = append(slices.DeleteFunc(e.unused, func(u expr) bool { return u == e.made[at] }), y)
		e.made = append(e.made, y)
	}
	for i, y := range e.unused {
		e.unused[i] = y.Reshape(-1)
	}
	return e.unused[0].Concat(0, e.unused[1:]...)
}

func (e *expressionMaker) leaf(shape ...int) expr {
	p := graph.NewParam(fmt.Sprint("p", len(e.Params())), graph.Slope, shape...)
	for i := range p.Data {
		p.Data[i] = 2*e.rng.Float64() - 1
	}
	return e.Param(p)
}

// axis returns one of x, counted from either end.
func (e *expressionMaker) axis(x expr) int { return e.rng.IntN(2*len(x.Shape())) - len(x.Shape()) }

// partner returns an earlier result or a new leaf that broadcasts with x, and may stretch it.
func (e *expressionMaker) partner(x expr) expr {
	for _, i := range e.rng.Perm(len(e.made))[:(len(e.made)+1)/2] {
		y, fits := e.made[i], true
		for axis := -1; y.Dim(axis) > 0; axis-- {
			fits = fits && (y.Dim(axis) == x.Dim(axis) || y.Dim(axis) == 1)
		}
		if fits && y != x {
			return y
		}
	}
	return e.leaf(e.broadcastable(x.Shape())...)
}

func (e *expressionMaker) broadcastable(shape []int) []int {
	shape = slices.Clone(shape[e.rng.IntN(len(shape)+1):])
	for i, n := range shape {
		if n == 1 {
			shape[i] = 1 + e.rng.IntN(3)
		} else if e.rng.IntN(3) == 0 {
			shape[i] = 1
		}
	}
	return shape
}

// indices returns some into an axis of a length, counted from either end.
func (e *expressionMaker) indices(length int, shape ...int) expr {
	data := graph.NewParam("", "", shape...).Data
	for i := range data {
		data[i] = float64(e.rng.IntN(2*length) - length)
	}
	return e.Input(data, shape...)
}

// apart adds unequal constants to x, so that a choice among its elements is not a tie.
func (e *expressionMaker) apart(x expr) expr {
	data := make(numbers, x.Size())
	for i, place := range e.rng.Perm(len(data)) {
		data[i] = (float64(place)+0.5*e.rng.Float64())*4/float64(len(data)) - 2
	}
	return x.Add(e.Constant(data, x.Shape()...))
}

// withLength returns the shape of x with another length of one axis.
func withLength(x expr, axis, length int) []int {
	shape := x.Shape()
	shape[(axis+len(shape))%len(shape)] = length
	return shape
}

type randomOp struct {
	name  string
	apply func(e *expressionMaker, x expr, axis int) expr
}

func randomUnary(name string, f func(expr) expr) randomOp {
	return randomOp{name, func(_ *expressionMaker, x expr, _ int) expr { return f(x) }}
}

func randomBinary(name string, f func(x, y expr) expr) randomOp {
	return randomOp{name, func(e *expressionMaker, x expr, _ int) expr { return f(x, e.partner(x)) }}
}

func randomAlong(name string, f func(expr, int) expr) randomOp {
	return randomOp{name, func(_ *expressionMaker, x expr, axis int) expr { return f(x, axis) }}
}

// untied gives an op with kinks an operand that is not on one.
func (op randomOp) untied() randomOp {
	return randomOp{op.name, func(e *expressionMaker, x expr, axis int) expr { return op.apply(e, e.apart(x), axis) }}
}

// randomOps keep their operands within their domains, and their results of moderate size.
var randomOps = []randomOp{
	randomUnary("Sin", expr.Sin), randomUnary("Cos", expr.Cos), randomUnary("Tanh", expr.Tanh), randomUnary("Erf", expr.Erf),
	randomUnary("Sigmoid", expr.Sigmoid), randomUnary("Softplus", expr.Softplus), randomUnary("Neg", expr.Neg),
	randomUnary("Exp", func(x expr) expr { return x.Square().Neg().Exp() }),
	randomUnary("Expm1", func(x expr) expr { return x.Tanh().Expm1() }),
	randomUnary("Log", func(x expr) expr { return x.Square().Shift(0.5).Log() }),
	randomUnary("Log1p", func(x expr) expr { return x.Mul(x).Log1p() }),
	randomUnary("Log1mExp", func(x expr) expr { return x.Square().Shift(0.5).Neg().Log1mExp() }),
	randomUnary("Sqrt", func(x expr) expr { return x.Square().Shift(1).Sqrt() }),
	randomUnary("StopGradient", func(x expr) expr { return x.Cos().StopGradient().Mul(x) }),
	randomUnary("Abs", expr.Abs).untied(), randomUnary("ReLU", expr.ReLU).untied(),
	randomUnary("Clamp", func(x expr) expr { return x.Clamp(-1, 0.5) }).untied(),

	randomBinary("Add", expr.Add), randomBinary("Sub", expr.Sub), randomBinary("Mul", expr.Mul),
	randomBinary("Distance", func(x, y expr) expr { return x.Sub(y).Square().Mean(-1).Log1p() }),
	randomBinary("Div", func(x, y expr) expr { return x.Div(y.Square().Shift(1)) }),
	randomBinary("Pow", func(x, y expr) expr { return x.Sin().Shift(1.5).Pow(y.Cos()) }),
	randomBinary("Minimum", expr.Minimum).untied(), randomBinary("Maximum", expr.Maximum).untied(),
	randomBinary("Select", func(x, y expr) expr { return x.Greater(y).Select(x.Sin(), y) }).untied(),

	randomAlong("Sum", expr.Sum), randomAlong("Mean", expr.Mean), randomAlong("CumSum", expr.CumSum),
	randomAlong("SumKeepDims", expr.SumKeepDims), randomUnary("MeanAll", expr.MeanAll),
	randomAlong("Centred", func(x expr, axis int) expr { return x.Sub(x.MeanKeepDims(axis)) }),
	randomAlong("Prod", func(x expr, axis int) expr { return x.Cos().Prod(axis) }),
	randomAlong("Softmax", expr.Softmax), randomAlong("LogSoftmax", expr.LogSoftmax), randomAlong("LogSumExp", expr.LogSumExp),
	randomAlong("Min", expr.Min).untied(), randomAlong("MaxKeepDims", expr.MaxKeepDims).untied(),
	randomAlong("Sort", expr.Sort).untied(),

	randomAlong("Unsqueeze", expr.Unsqueeze),
	randomAlong("Reshape", func(x expr, axis int) expr { return x.Reshape(x.Dim(axis), -1) }),
	randomAlong("Pad", func(x expr, axis int) expr { return x.Pad(axis, 2, 1, 0.5) }),
	randomAlong("Stack", func(x expr, axis int) expr { return x.Stack(axis, x.Sin()) }),
	{"Permute", func(e *expressionMaker, x expr, _ int) expr { return x.Permute(e.rng.Perm(len(x.Shape()))...) }},
	{"BroadcastTo", func(e *expressionMaker, x expr, axis int) expr {
		x = x.Unsqueeze(axis)
		return x.BroadcastTo(withLength(x, axis, 2+e.rng.IntN(2))...)
	}},
	{"Slice", func(e *expressionMaker, x expr, axis int) expr {
		start := e.rng.IntN(x.Dim(axis))
		return x.Slice(axis, start, start+1+e.rng.IntN(x.Dim(axis)-start))
	}},
	{"Concat", func(e *expressionMaker, x expr, axis int) expr {
		return x.Concat(axis, e.leaf(withLength(x, axis, 2)...), x)
	}},
	{"Gather", func(e *expressionMaker, x expr, axis int) expr {
		return x.Gather(axis, []int{e.rng.IntN(x.Dim(axis)), 0, e.rng.IntN(x.Dim(axis))})
	}},
	{"Take", func(e *expressionMaker, x expr, axis int) expr {
		return x.Take(axis, e.indices(x.Dim(axis), []int{2, 2}[e.rng.IntN(3):]...))
	}},
	{"TakeAlongAxis", func(e *expressionMaker, x expr, axis int) expr {
		return x.TakeAlongAxis(axis, e.indices(x.Dim(axis), withLength(x, axis, 3)...))
	}},
	{"ScatterAdd", func(e *expressionMaker, x expr, axis int) expr {
		return x.ScatterAdd(axis, e.indices(x.Dim(axis), x.Dim(axis)), x.Sin())
	}},
	{"ScatterAddAlongAxis", func(e *expressionMaker, x expr, axis int) expr {
		return x.ScatterAddAlongAxis(axis, e.indices(x.Dim(axis), x.Shape()...), x.Cos())
	}},

	{"MatMul", func(e *expressionMaker, x expr, _ int) expr {
		batch := e.broadcastable(x.Shape()[:max(0, len(x.Shape())-2)])
		return x.MatMul(e.leaf(append(batch, x.Dim(-1), 1+e.rng.IntN(10))...))
	}},
	randomUnary("Gram", func(x expr) expr {
		x = x.Unsqueeze(0)
		return x.Transpose().MatMul(x.Sin()).Scale(1 / float64(x.Dim(-2)))
	}),
	{"Solve", func(e *expressionMaker, x expr, _ int) expr {
		return e.leaf(2, 2).Add(e.Constant(numbers{0, 4, 3, 0}, 2, 2)).Solve(x.Stack(-2, x.Cos()))
	}},
	{"Conv1D", func(e *expressionMaker, x expr, axis int) expr {
		return x.Reshape(-1, 1, x.Dim(axis)).Conv1D(e.leaf(2, 1, 1+e.rng.IntN(3)), 1+e.rng.IntN(3), 1)
	}},
}
