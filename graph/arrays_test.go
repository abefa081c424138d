package graph_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gorgonia.org/gorgonia"

	"github.com/fuzzygrad/fuzzygrad/graph"
	"github.com/fuzzygrad/fuzzygrad/internal/testkit"
)

// table returns [[3 1 2] [4 6 5]].
func table(p graph.Precision) expr { return graph.New(p).Input(numbers{3, 1, 2, 4, 6, 5}, 2, 3) }

// beside returns a constant in the graph of x.
func beside(x expr, data numbers, shape ...int) expr { return x.Graph().Constant(data, shape...) }

// arrayOps holds ops on a table, with what NumPy gives, or PyTorch for windows.
var arrayOps = map[string]struct {
	op    func(x expr) expr
	shape []int
	want  numbers
}{
	"Reshape with -1":  {func(x expr) expr { return x.Reshape(-1, 2) }, []int{3, 2}, numbers{3, 1, 2, 4, 6, 5}},
	"Squeeze":          {func(x expr) expr { return x.Reshape(1, 6, 1).Squeeze(-1) }, []int{1, 6}, numbers{3, 1, 2, 4, 6, 5}},
	"Permute":          {func(x expr) expr { return x.Unsqueeze(0).Permute(-1, 0, 1) }, []int{3, 1, 2}, numbers{3, 4, 1, 6, 2, 5}},
	"BroadcastTo":      {func(x expr) expr { return x.Slice(1, 0, 1).BroadcastTo(2, 2, 2) }, []int{2, 2, 2}, numbers{3, 3, 4, 4, 3, 3, 4, 4}},
	"Slice":            {func(x expr) expr { return x.Slice(-1, 1, 3) }, []int{2, 2}, numbers{1, 2, 6, 5}},
	"Slice from end":   {func(x expr) expr { return x.Slice(1, -3, -1) }, []int{2, 2}, numbers{3, 1, 4, 6}},
	"Pad":              {func(x expr) expr { return x.Pad(-1, 1, 2, 9) }, []int{2, 6}, numbers{9, 3, 1, 2, 9, 9, 9, 4, 6, 5, 9, 9}},
	"Pad by nothing":   {func(x expr) expr { return x.Pad(0, 0, 0, 9) }, []int{2, 3}, numbers{3, 1, 2, 4, 6, 5}},
	"Stack":            {func(x expr) expr { return x.Stack(-1, x.Neg()) }, []int{2, 3, 2}, numbers{3, -3, 1, -1, 2, -2, 4, -4, 6, -6, 5, -5}},
	"Stack of scalars": {func(x expr) expr { return x.SumAll().Stack(0, x.Max(0).Max(0)) }, []int{2}, numbers{21, 6}},

	"SumKeepDims":  {func(x expr) expr { return x.SumKeepDims(-1) }, []int{2, 1}, numbers{6, 15}},
	"MeanKeepDims": {func(x expr) expr { return x.MeanKeepDims(-2) }, []int{1, 3}, numbers{3.5, 3.5, 3.5}},
	"MinKeepDims":  {func(x expr) expr { return x.MinKeepDims(1) }, []int{2, 1}, numbers{1, 4}},
	"MaxKeepDims":  {func(x expr) expr { return x.MaxKeepDims(0) }, []int{1, 3}, numbers{4, 6, 5}},
	"ProdKeepDims": {func(x expr) expr { return x.ProdKeepDims(-1) }, []int{2, 1}, numbers{6, 120}},
	"LogSumExpKeepDims": {
		func(x expr) expr { return x.Log().LogSumExpKeepDims(-1).Exp() }, []int{2, 1}, numbers{6, 15},
	},
	"Prod":        {func(x expr) expr { return x.Reshape(-1).Prod(0) }, nil, numbers{720}},
	"CumSum":      {func(x expr) expr { return x.CumSum(-1) }, []int{2, 3}, numbers{3, 4, 6, 4, 10, 15}},
	"CumSum down": {func(x expr) expr { return x.CumSum(0) }, []int{2, 3}, numbers{3, 1, 2, 7, 7, 7}},

	"ArgMax":        {func(x expr) expr { return x.ArgMax(-1) }, []int{2}, numbers{0, 1}},
	"ArgMin of tie": {func(x expr) expr { return x.Clamp(2, 5).ArgMin(1) }, []int{2}, numbers{1, 0}},
	"ArgSort":       {func(x expr) expr { return x.ArgSort(-1) }, []int{2, 3}, numbers{1, 2, 0, 0, 2, 1}},
	"Sort":          {func(x expr) expr { return x.Sort(1) }, []int{2, 3}, numbers{1, 2, 3, 4, 5, 6}},
	"Sort down":     {func(x expr) expr { return x.Neg().Sort(-2) }, []int{2, 3}, numbers{-4, -6, -5, -3, -1, -2}},
	"TopK": {func(x expr) expr {
		values, indices := x.TopK(-1, 2)
		return values.Concat(1, indices)
	}, []int{2, 4}, numbers{3, 2, 0, 2, 6, 5, 1, 2}},

	"Floor":  {func(x expr) expr { return x.Scale(-0.5).Floor() }, []int{2, 3}, numbers{-2, -1, -1, -2, -3, -3}},
	"Select": {func(x expr) expr { return beside(x, numbers{0, -2, 1}, 3).Select(x, x.SumKeepDims(1)) }, []int{2, 3}, numbers{6, 1, 2, 15, 6, 5}},
	"Sin, Cos and Erf": {
		func(x expr) expr { return x.Sin().Add(x.Cos()).Add(x.Erf()).Slice(1, 1, 2) }, []int{2, 1},
		numbers{math.Sin(1) + math.Cos(1) + math.Erf(1), math.Sin(6) + math.Cos(6) + math.Erf(6)},
	},

	"Take":          {func(x expr) expr { return x.Take(-1, beside(x, numbers{2, 0, -1, 1}, 2, 2)) }, []int{2, 2, 2}, numbers{2, 3, 2, 1, 5, 4, 5, 6}},
	"Take a scalar": {func(x expr) expr { return x.Take(0, x.Graph().Scalar(1)) }, []int{3}, numbers{4, 6, 5}},
	"TakeAlongAxis": {func(x expr) expr { return x.TakeAlongAxis(1, beside(x, numbers{2, -2}, 2, 1)) }, []int{2, 1}, numbers{2, 6}},
	"TakeAlongAxis with shared indices": {
		func(x expr) expr { return x.TakeAlongAxis(-1, beside(x, numbers{2, 0}, 1, 2)) }, []int{2, 2}, numbers{2, 3, 5, 4},
	},
	"ScatterAdd": {func(x expr) expr { return x.ScatterAdd(-1, beside(x, numbers{0, 0, -1}, 3), x) }, []int{2, 3}, numbers{7, 1, 4, 14, 6, 10}},
	"ScatterAdd of a scalar": {
		func(x expr) expr { return x.ScatterAdd(0, beside(x, numbers{1, 1}, 2), x.Graph().Scalar(1)) }, []int{2, 3}, numbers{3, 1, 2, 6, 8, 7},
	},
	"ScatterAddAlongAxis": {
		func(x expr) expr {
			return x.ScatterAddAlongAxis(1, beside(x, numbers{1, 1, 0, 2}, 2, 2), x.Slice(1, 0, 2))
		}, []int{2, 3}, numbers{3, 5, 2, 8, 6, 11},
	},

	"MatMul of vectors":  {func(x expr) expr { return x.Reshape(6).MatMul(x.Reshape(6)) }, nil, numbers{91}},
	"MatMul of a row":    {func(x expr) expr { return beside(x, numbers{1, -1}, 2).MatMul(x) }, []int{3}, numbers{-1, -5, -3}},
	"MatMul of a batch":  {func(x expr) expr { return x.Unsqueeze(1).MatMul(x.Transpose()) }, []int{2, 1, 2}, numbers{14, 28, 28, 77}},
	"MatMul, broadcast":  {func(x expr) expr { return x.Reshape(2, 1, 1, 3).MatMul(x.Reshape(2, 3, 1)) }, []int{2, 2, 1, 1}, numbers{14, 28, 28, 77}},
	"Solve for a vector": {func(x expr) expr { return x.Slice(1, 0, 2).Solve(beside(x, numbers{5, 16}, 2)) }, []int{2}, numbers{1, 2}},
	"Solve for a batch": {
		func(x expr) expr { return beside(x, numbers{0, 1, 1, 0, 2, 0, 0, 1}, 2, 2, 2).Solve(x) }, []int{2, 2, 3}, numbers{4, 6, 5, 3, 1, 2, 1.5, 0.5, 1, 4, 6, 5},
	},

	"Conv1D": {
		func(x expr) expr { return x.Unsqueeze(0).Conv1D(beside(x, numbers{1, 10, 0, -1}, 1, 2, 2), 2, 1) }, []int{1, 1, 2}, numbers{26, 16},
	},
	"Conv2D": {
		func(x expr) expr {
			return x.Reshape(1, 1, 2, 3).Conv2D(beside(x, numbers{1, 10, 1, -1}, 2, 1, 1, 2), 1, 0)
		}, []int{1, 2, 2, 2}, numbers{13, 21, 64, 56, 2, -1, -2, 1},
	},
	"MaxPool1D": {func(x expr) expr { return x.MaxPool1D(2, 1) }, []int{2, 2}, numbers{3, 2, 6, 6}},
	"AvgPool1D": {func(x expr) expr { return x.AvgPool1D(2, 2) }, []int{2, 1}, numbers{2, 5}},
	"MaxPool2D": {func(x expr) expr { return x.Neg().MaxPool2D(2, 1) }, []int{1, 2}, numbers{-1, -1}},
	"AvgPool2D": {func(x expr) expr { return x.AvgPool2D(2, 2) }, []int{1, 1}, numbers{3.5}},
}

func TestArrayOpsFollowNumPy(t *testing.T) {
	for name, test := range arrayOps {
		for precision, tolerance := range map[graph.Precision]float64{graph.Float64: 1e-14, graph.Float32: 1e-6} {
			y := test.op(table(precision))
			testkit.Close(t, test.want, testkit.OnRunner(t, y)[0], tolerance, name)
			assert.Equal(t, test.shape, append([]int(nil), y.Shape()...), name)
		}
	}
}

func TestArrayOpsServeGorgoniasGradAndTapeMachine(t *testing.T) {
	for name, test := range arrayOps {
		t.Run(name, func(t *testing.T) {
			build := func() (x, y, loss expr) {
				x = table(graph.Float64)
				y = test.op(x)
				return x, y, y.Sin().SumAll().Mul(x.Cos().SumAll())
			}
			x, _, loss := build()
			want := testkit.OnRunner(t, loss.Grad(x), loss.Grad(x).Square().Grad(x))

			x, y, loss := build()
			first := testkit.Must(gorgonia.Grad(loss.Node(), x.Node()))(t)
			got := testkit.OnTape(t, y, x.Graph().Wrap(first[0]))
			testkit.Close(t, test.want, got[0], 1e-14, "value")
			testkit.Close(t, want[0], got[1], 1e-12, "gradient")

			x, _, loss = build()
			second := testkit.Must(gorgonia.Grad(loss.Grad(x).Square().SumAll().Node(), x.Node()))(t)
			testkit.Close(t, want[1], testkit.OnTape(t, x.Graph().Wrap(second[0]))[0], 1e-12, "gradient of the gradient's norm")
		})
	}
}

func TestSortingPutsNaNLastAndKeepsTies(t *testing.T) {
	x := vector(2, math.NaN(), math.Inf(1), 2, math.Inf(-1))
	assert.Equal(t, []numbers{{4, 0, 3, 2, 1}, {1}, {1}}, testkit.OnRunner(t, x.ArgSort(0), x.ArgMax(0), x.ArgMin(0)))
}

func TestBadArgumentsOfArrayOps(t *testing.T) {
	top := func(axis, k int) func(expr) expr {
		return func(x expr) expr {
			values, _ := x.TopK(axis, k)
			return values
		}
	}
	for want, mistake := range map[string]func(x expr) expr{
		"Reshape: shape [2 3] cannot become [-1 -1]":         func(x expr) expr { return x.Reshape(-1, -1) },
		"Reshape: shape [2 3] cannot become [-1 4]":          func(x expr) expr { return x.Reshape(-1, 4) },
		"Reshape: shape [2 3] cannot become [-1 0]":          func(x expr) expr { return x.Reshape(-1, 0) },
		"Reshape: shape [2 3] cannot become [-2 -3]":         func(x expr) expr { return x.Reshape(-2, -3) },
		"Squeeze: axis 0 of shape [2 3] is not of length 1":  func(x expr) expr { return x.Squeeze(0) },
		"Permute: [0 -2] is not an order":                    func(x expr) expr { return x.Permute(0, -2) },
		"Permute: [] is not an order":                        func(x expr) expr { return x.Permute() },
		"Transpose: shape [6] has no axis -2":                func(x expr) expr { return x.Reshape(6).Transpose() },
		"BroadcastTo: shape [2 3] cannot be stretched to [3": func(x expr) expr { return x.BroadcastTo(3) },
		"BroadcastTo: shape [0 2 3] has an empty axis":       func(x expr) expr { return x.BroadcastTo(0, 2, 3) },
		"Slice: 1 up to 1 is no part":                        func(x expr) expr { return x.Slice(1, 1, 1) },
		"Slice: 0 up to 4 is no part":                        func(x expr) expr { return x.Slice(1, 0, 4) },
		"Slice: -4 up to 2 is no part":                       func(x expr) expr { return x.Slice(1, -4, 2) },
		"Pad: cannot add -1 and 0":                           func(x expr) expr { return x.Pad(0, -1, 0, 0) },
		"has more than":                                      func(x expr) expr { return x.Pad(0, math.MaxInt, 1, 0) },
		"Stack: shapes [2 3] and [3 2] differ":               func(x expr) expr { return x.Stack(0, x.Transpose()) },
		"Stack: shape [2 3] has no place for axis 3":         func(x expr) expr { return x.Stack(3, x) },
		"Prod: shape [2 3] has no axis 2":                    func(x expr) expr { return x.ProdKeepDims(2) },
		"CumSum: shape [] has no axis 0":                     func(x expr) expr { return x.SumAll().CumSum(0) },
		"Sort: shape [2 3] has no axis -3":                   func(x expr) expr { return x.Sort(-3) },
		"ArgMax: shape [2 3] has no axis 2":                  func(x expr) expr { return x.ArgMax(2) },
		"has no top 0":                                       top(1, 0),
		"has no top 4":                                       top(1, 4),
		"TopK: shape [2 3] has no axis 2":                    top(2, 1),
		"Select: shapes [2 3] and [3 2] do not broadcast":    func(x expr) expr { return x.Select(x, x.Transpose()) },
		"Take: shape [2 3] has no axis 2":                    func(x expr) expr { return x.Take(2, x) },
		"never assigned":                                     func(x expr) expr { return x.Take(0, expr{}) },
		"TakeAlongAxis: shape [2 3] and indices [6]":         func(x expr) expr { return x.TakeAlongAxis(0, x.Reshape(6)) },
		"shape [3 2] cannot be stretched to [2 2]":           func(x expr) expr { return x.TakeAlongAxis(1, x.Transpose()) },
		"shape [2 3] cannot be stretched to [2 2]":           func(x expr) expr { return x.ScatterAdd(1, x.Sum(1), x) },
		"ScatterAddAlongAxis: shape [2 3] and indices [2]":   func(x expr) expr { return x.ScatterAddAlongAxis(1, x.Sum(1), x) },
		"MatMul: shapes [2 3] and []":                        func(x expr) expr { return x.MatMul(x.SumAll()) },
		"MatMul: shapes [2 3 1] and [3 1 2]":                 func(x expr) expr { return x.Unsqueeze(2).MatMul(x.Reshape(3, 1, 2)) },
		"Solve: shapes [2 3] and [2 3]":                      func(x expr) expr { return x.Solve(x.Neg()) },
		"Solve: shapes [2 2] and [3]":                        func(x expr) expr { return x.Slice(1, 0, 2).Solve(x.Sum(0)) },
		"Conv1D: shapes [2 3] and [2 3]":                     func(x expr) expr { return x.Conv1D(x, 1, 0) },
		"Conv1D: a window of 3 with a stride of 0":           func(x expr) expr { return x.Unsqueeze(0).Conv1D(x.Unsqueeze(0), 0, 0) },
		"Conv1D: the padding must be 0 or more, not -1":      func(x expr) expr { return x.Unsqueeze(0).Conv1D(x.Unsqueeze(0), 1, -1) },
		"Conv2D: a window of 3 with a stride of 1":           func(x expr) expr { return x.Reshape(1, 1, 2, 3).Conv2D(x.Reshape(1, 1, 3, 2), 1, 0) },
		"MaxPool1D: a window of 0":                           func(x expr) expr { return x.MaxPool1D(0, 1) },
		"AvgPool2D: a window of 3":                           func(x expr) expr { return x.AvgPool2D(3, 1) },
	} {
		x := table(graph.Float64)
		y := mistake(x)
		assert.ErrorContains(t, x.Graph().Err(), want)
		assert.ErrorContains(t, x.Graph().Err(), "(at arrays_test.go:", want)
		for _, test := range arrayOps { // it is safe to go on
			_, err := test.op(y).Jacobian(x).Eval()
			assert.Equal(t, x.Graph().Err(), err)
		}
	}
}

func TestIndicesMayChangeBetweenRuns(t *testing.T) {
	for _, precision := range []graph.Precision{graph.Float64, graph.Float32} {
		x, ids := table(precision), numbers{0, 0, 0}
		indices := x.Graph().Input(ids, 3)
		x.Graph().Freeze(x)
		taken := x.Take(1, indices)
		r := testkit.Must(x.Graph().Compile(taken, taken.Grad(x), x.ScatterAdd(1, indices, x), taken.Grad(indices)))(t)
		run := func(with ...float64) []numbers {
			copy(ids, with)
			require.NoError(t, r.Run())
			return []numbers{r.Output(0), r.Output(1), r.Output(2), r.Output(3)}
		}
		assert.Equal(t, []numbers{{2, 2, 3, 5, 5, 4}, {1, 0, 2, 1, 0, 2}, {5, 1, 6, 9, 6, 15}, {0, 0, 0}}, run(2, -1, 0))
		for _, bad := range (numbers{3, -4, 0.5, math.NaN(), math.Inf(1)}) {
			ids[1] = bad
			err := r.Run()
			assert.ErrorContains(t, err, "is not an index into an axis of length 3")
			assert.ErrorContains(t, err, "(at arrays_test.go:")
		}
		assert.Equal(t, []numbers{{1, 1, 1, 6, 6, 6}, {0, 3, 0, 0, 3, 0}, {3, 7, 2, 4, 21, 5}, {0, 0, 0}}, run(1, 1, 1), "after a failed run")
	}
}

func TestABadIndexFailsEveryRun(t *testing.T) {
	for name, op := range map[string]func(x, indices expr) expr{
		"Take":                func(x, indices expr) expr { return x.Take(1, indices) },
		"TakeAlongAxis":       func(x, indices expr) expr { return x.TakeAlongAxis(1, indices) },
		"ScatterAdd":          func(x, indices expr) expr { return x.ScatterAdd(1, indices, indices) },
		"ScatterAddAlongAxis": func(x, indices expr) expr { return x.ScatterAddAlongAxis(1, indices, indices) },
	} {
		x := table(graph.Float64)
		x.Graph().Freeze(x) // so that the op is among those that run once
		r := testkit.Must(x.Graph().Compile(op(x, beside(x, numbers{3}, 1, 1))))(t)
		for range 2 {
			assert.ErrorContains(t, r.Run(), "3 is not an index", name)
		}
		assert.ErrorContains(t, gorgonia.NewTapeMachine(x.Graph().Gorgonia()).RunAll(), "3 is not an index", name)
	}
}

func TestASingularMatrixFailsTheRun(t *testing.T) {
	g, a := graph.New(graph.Float64), numbers{1, 2, 2, 4}
	r := testkit.Must(g.Compile(g.Input(a, 2, 2).Solve(g.Input(numbers{3, 7}, 2))))(t)
	err := r.Run()
	assert.ErrorContains(t, err, "running Solve (at arrays_test.go:")
	assert.ErrorContains(t, err, "the matrix is singular")

	a[3] = 5
	require.NoError(t, r.Run())
	assert.Equal(t, numbers{1, 1}, r.Output(0))
}
