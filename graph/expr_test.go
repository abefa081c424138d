package graph_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/fuzzygrad/fuzzygrad/graph"
	"github.com/fuzzygrad/fuzzygrad/internal/testkit"
)

type (
	expr    = graph.Expr
	numbers = []float64
)

func TestFunctionsOfOneNumber(t *testing.T) {
	tests := map[string]struct {
		op      func(expr) expr
		x, want numbers
	}{
		"Neg":        {expr.Neg, numbers{1, -2}, numbers{-1, 2}},
		"Square":     {expr.Square, numbers{3, -2}, numbers{9, 4}},
		"Reciprocal": {expr.Reciprocal, numbers{4, -2}, numbers{0.25, -0.5}},
		"Sqrt":       {expr.Sqrt, numbers{9, 0}, numbers{3, 0}},
		"Abs":        {expr.Abs, numbers{3, -2}, numbers{3, 2}},
		"ReLU":       {expr.ReLU, numbers{3, -2}, numbers{3, 0}},
		"Ceil":       {expr.Ceil, numbers{1.2, -1.2}, numbers{2, -1}},
		"Exp":        {expr.Exp, numbers{1, -1000}, numbers{math.E, 0}},
		"Expm1":      {expr.Expm1, numbers{1e-20, math.Ln2}, numbers{1e-20, 1}},
		"Log":        {expr.Log, numbers{2, 1}, numbers{math.Ln2, 0}},
		"Log1p":      {expr.Log1p, numbers{1e-20, 1}, numbers{1e-20, math.Ln2}},
		"Tanh":       {expr.Tanh, numbers{math.Ln2, -1000}, numbers{0.6, -1}},
		"Sigmoid":    {expr.Sigmoid, numbers{math.Ln2, -1000, 1000}, numbers{2.0 / 3, 0, 1}},
		"Softplus":   {expr.Softplus, numbers{0, -1000, 1000}, numbers{math.Ln2, 0, 1000}},
		"Clamp":      {func(x expr) expr { return x.Clamp(0, 1) }, numbers{-1, 0.5, 2}, numbers{0, 0.5, 1}},
		"Shift":      {func(x expr) expr { return x.Shift(2).Scale(3) }, numbers{1}, numbers{9}},
	}
	for name, test := range tests {
		got, err := test.op(graph.New(graph.Float64).Input(test.x, len(test.x))).Eval()
		require.NoError(t, err)
		for i, want := range test.want {
			assert.InDelta(t, want, got[i], 1e-15*math.Abs(want), "%s(%v)", name, test.x[i])
		}
	}
}

func TestFunctionsOfArrays(t *testing.T) {
	ln := math.Log
	tests := map[string]struct {
		op    func(x, row expr) expr // of [[1 2 3] [6 5 4]] and [2 5 1]
		shape []int
		want  numbers
	}{
		"Div":        {expr.Div, []int{2, 3}, numbers{0.5, 0.4, 3, 3, 1, 4}},
		"Pow":        {expr.Pow, []int{2, 3}, numbers{1, 32, 3, 36, 3125, 4}},
		"Minimum":    {expr.Minimum, []int{2, 3}, numbers{1, 2, 1, 2, 5, 1}},
		"Maximum":    {expr.Maximum, []int{2, 3}, numbers{2, 5, 3, 6, 5, 4}},
		"Where":      {func(x, y expr) expr { return x.Where(x.Greater(y), -1) }, []int{2, 3}, numbers{-1, -1, 3, 6, -1, 4}},
		"Sum":        {func(x, _ expr) expr { return x.Sum(0) }, []int{3}, numbers{7, 7, 7}},
		"Mean":       {func(x, _ expr) expr { return x.Mean(-1) }, []int{2}, numbers{2, 5}},
		"MeanAll":    {func(x, _ expr) expr { return x.MeanAll() }, nil, numbers{3.5}},
		"Min":        {func(x, _ expr) expr { return x.Min(1) }, []int{2}, numbers{1, 4}},
		"Max":        {func(x, _ expr) expr { return x.Max(0) }, []int{3}, numbers{6, 5, 4}},
		"LogSumExp":  {func(x, _ expr) expr { return x.Log().LogSumExp(0) }, []int{3}, numbers{ln(7), ln(7), ln(7)}},
		"Softmax":    {func(x, _ expr) expr { return x.Log().Softmax(0).Scale(7) }, []int{2, 3}, numbers{1, 2, 3, 6, 5, 4}},
		"LogSoftmax": {func(_, y expr) expr { return y.Log().LogSoftmax(0) }, []int{3}, numbers{ln(0.25), ln(0.625), ln(0.125)}},
		"Transpose":  {func(x, _ expr) expr { return x.Transpose() }, []int{3, 2}, numbers{1, 6, 2, 5, 3, 4}},
		"Gather":     {func(x, _ expr) expr { return x.Gather(1, []int{2, 2}) }, []int{2, 2}, numbers{3, 3, 4, 4}},
		"Concat":     {func(x, y expr) expr { return y.Unsqueeze(0).Concat(0, x) }, []int{3, 3}, numbers{2, 5, 1, 1, 2, 3, 6, 5, 4}},
		"MatMul":     {func(x, y expr) expr { return x.MatMul(y.Unsqueeze(-1)) }, []int{2, 1}, numbers{15, 41}},
		"Softmax of a row far below the first": {
			func(x, _ expr) expr { return x.Scale(-1000).Softmax(1) }, []int{2, 3}, numbers{1, 0, 0, 0, 0, 1},
		},
	}
	for name, test := range tests {
		g := graph.New(graph.Float64)
		y := test.op(g.Input(numbers{1, 2, 3, 6, 5, 4}, 2, 3), g.Input(numbers{2, 5, 1}, 3))
		testkit.Close(t, test.want, testkit.OnRunner(t, y)[0], 1e-14, name)
		assert.Equal(t, test.shape, append([]int(nil), y.Shape()...), name)
	}
}

// Finite differences cannot judge these: the documented rule decides.
func TestGradientsAtKinks(t *testing.T) {
	inf := math.Inf(1)
	tests := map[string]struct {
		op      func(x expr) expr
		x, want numbers
	}{
		"Min takes the first": {func(x expr) expr { return x.Min(0) }, numbers{2, 1, 1}, numbers{0, 1, 0}},
		"Max takes the first": {func(x expr) expr { return x.Max(0) }, numbers{2, 2, 1}, numbers{1, 0, 0}},
		"Abs and ReLU":        {func(x expr) expr { return x.Abs().Add(x.ReLU()) }, numbers{0}, numbers{0}},
		"Pow of zero":         {func(x expr) expr { return x.Gather(0, []int{0}).Pow(x.Gather(0, []int{1})) }, numbers{0, 0.5}, numbers{0, 0}},
		"LogSumExp with -Inf": {func(x expr) expr { return x.LogSumExp(0) }, numbers{-inf, 3}, numbers{0, 1}},
		"LogSumExp of -Inf":   {func(x expr) expr { return x.LogSumExp(0) }, numbers{-inf, -inf}, numbers{0, 0}},
		"a branch not taken":  {func(x expr) expr { return x.Sqrt().Where(x, 0) }, numbers{0, 4}, numbers{0, 0.25}},
	}
	for name, test := range tests {
		g := graph.New(graph.Float64)
		x := g.Input(test.x, len(test.x))
		grads, err := g.Grad(test.op(x).SumAll(), x)
		require.NoError(t, err)
		assert.Equal(t, test.want, testkit.OnRunner(t, grads...)[0], name)
	}
}

func TestBroadcastingFollowsIndexArithmetic(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		full := rapid.SliceOfN(rapid.IntRange(1, 5), 0, 4).Draw(t, "shape")
		g := graph.New(graph.Float64)
		operand := func(name string) (expr, numbers) {
			var shape []int
			for _, n := range full[rapid.IntRange(0, len(full)).Draw(t, name+" skips"):] {
				shape = append(shape, rapid.SampledFrom([]int{1, n}).Draw(t, name))
			}
			p := graph.NewParam(name, graph.Slope, shape...)
			for i := range p.Data {
				p.Data[i] = float64(i + len(name))
			}
			return g.Param(p), p.Data
		}
		x, xs := operand("x")
		y, ys := operand("yy")
		z := x.Mul(y)
		grads, err := g.Grad(z.SumAll(), x, y)
		require.NoError(t, err)
		r, err := g.Compile(z, grads[0], grads[1])
		require.NoError(t, err)
		require.NoError(t, r.Run())

		source := func(e expr, i int) (at int) {
			for axis, stride := -1, 1; e.Dim(axis) > 0; axis-- {
				at += i % z.Dim(axis) % e.Dim(axis) * stride
				i, stride = i/z.Dim(axis), stride*e.Dim(axis)
			}
			return at
		}
		want, dx, dy := make(numbers, z.Size()), make(numbers, len(xs)), make(numbers, len(ys))
		for i := range want {
			a, b := source(x, i), source(y, i)
			want[i], dx[a], dy[b] = xs[a]*ys[b], dx[a]+ys[b], dy[b]+xs[a]
		}
		assert.Equal(t, []numbers{want, dx, dy}, []numbers{r.Output(0), r.Output(1), r.Output(2)})
	})
}

func TestTheFirstErrorSticks(t *testing.T) {
	tests := map[string]func(g *graph.Graph, x expr) expr{
		"Sub: shapes [2 3] and [2] do not broadcast": func(g *graph.Graph, x expr) expr { return x.Sub(g.Zeros(2)) },
		"MatMul: shapes [2 3] and [2 3]":             func(_ *graph.Graph, x expr) expr { return x.MatMul(x) },
		"Sum: shape [2 3] has no axis 2":             func(_ *graph.Graph, x expr) expr { return x.Sum(2) },
		"Softmax: shape [2 3] has no axis -3":        func(_ *graph.Graph, x expr) expr { return x.Softmax(-3) },
		"Reshape: shape [2 3] cannot become [4]":     func(_ *graph.Graph, x expr) expr { return x.Reshape(4) },
		"no place for axis 3":                        func(_ *graph.Graph, x expr) expr { return x.Unsqueeze(3) },
		"Gather: index 3 is outside":                 func(_ *graph.Graph, x expr) expr { return x.Gather(1, []int{3}) },
		"Gather: shape [2 0] has an empty axis":      func(_ *graph.Graph, x expr) expr { return x.Gather(1, nil) },
		"Concat: shapes [2 3] and [3 2] differ":      func(_ *graph.Graph, x expr) expr { return x.Concat(0, x.Transpose()) },
		"[1, 0] is not an interval":                  func(_ *graph.Graph, x expr) expr { return x.Clamp(1, 0) },
		"shape [2] needs 2 values, not 1":            func(g *graph.Graph, _ expr) expr { return g.Input(numbers{1}, 2) },
		"has more than":                              func(g *graph.Graph, _ expr) expr { return g.Zeros(1<<20, 1<<20) },
		"parameter is nil":                           func(g *graph.Graph, _ expr) expr { return g.Param(nil) },
		"node is nil":                                func(g *graph.Graph, _ expr) expr { return g.Wrap(nil) },
		"different graphs":                           func(_ *graph.Graph, x expr) expr { return x.Add(graph.New(graph.Float64).Scalar(1)) },
		"never assigned":                             func(_ *graph.Graph, x expr) expr { return x.Add(expr{}.Exp().Reciprocal()) },
		"no kernel for float64":                      func(_ *graph.Graph, x expr) expr { return graph.Apply(graph.Op{}, x) },
	}
	for want, mistake := range tests {
		g := graph.New(graph.Float64)
		x := g.Zeros(2, 3)
		loss := mistake(g, x).Transpose().Concat(0, x).Softmax(5).Mean(0).MatMul(x).Unsqueeze(0).SumAll()
		_, err := g.Grad(loss, x)
		assert.ErrorContains(t, err, want)
		_, err = loss.Eval()
		assert.ErrorContains(t, err, want)
	}
	assert.ErrorContains(t, graph.New("half").Err(), `precision "half"`)
}

func TestAZeroGraphSaysWhereGraphsComeFrom(t *testing.T) {
	_, err := new(graph.Graph).Scalar(1).Eval()
	assert.ErrorContains(t, err, "New or On")
}
