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

// vector returns an input of a new float64 graph.
func vector(data ...float64) expr { return graph.New(graph.Float64).Input(data, len(data)) }

func eval(t *testing.T, x expr) numbers {
	t.Helper()
	return testkit.Must(x.Eval())(t)
}

func mapped(xs numbers, f func(float64) float64) (ys numbers) {
	for _, x := range xs {
		ys = append(ys, f(x))
	}
	return ys
}

func TestGradOfManyLossesThatShareNodes(t *testing.T) {
	for name, machine := range testkit.Machines() {
		x := vector(1, 2)
		shared := x.Square()
		var grads []expr
		var want []numbers
		for k := 1.0; k <= 20; k++ { // of k x² + x⁴
			grads, want = append(grads, shared.Scale(k).Add(shared.Square()).Grad(x)), append(want, numbers{2*k + 4, 4*k + 32})
		}
		assert.Equal(t, want, machine(t, grads...), name)
	}
}

func TestGradOfAGradientsNorm(t *testing.T) {
	g := graph.New(graph.Float64)
	x, w := g.Input(numbers{1, 2}, 2), g.Input(numbers{3, -1}, 2)
	first := testkit.Must(g.Grad(x.MatMul(w).Square(), x))(t) // 2 (x·w) w
	norm := first[0].Square().SumAll()                        // 4 (x·w)² |w|², where x·w = 1 and |w|² = 10
	second := testkit.Must(g.Grad(norm, x, w))(t)
	assert.Equal(t, []numbers{{40}, {240, -80}, {104, 152}}, testkit.OnRunner(t, norm, second[0], second[1]))
}

func TestGradByAnInnerNode(t *testing.T) {
	x := vector(1, 2)
	h := x.Square()
	loss := h.Square().Mul(x).SumAll() // h² x = x⁵
	later := x.Slice(0, 0, 1)
	grads := testkit.Must(x.Graph().Grad(loss, h, x, h, loss, later))(t)
	assert.Equal(t, []numbers{{2, 16}, {5, 80}, {2, 16}, {1}, {0}}, testkit.OnRunner(t, grads...))
	assert.Equal(t, numbers{2, 4}, eval(t, loss.Grad(h).Grad(h)), "2 x")
	assert.Equal(t, numbers{6, 24}, eval(t, loss.Grad(h).Grad(x)), "of 2 x³")
}

func TestDerivativesToThirdOrder(t *testing.T) {
	sin, cos, exp := math.Sin, math.Cos, math.Exp
	tests := map[string]struct {
		f    func(expr) expr
		want func(x float64) [3]float64
	}{
		"x sin x": {func(x expr) expr { return x.Mul(x.Sin()) }, func(x float64) [3]float64 {
			return [3]float64{sin(x) + x*cos(x), 2*cos(x) - x*sin(x), -3*sin(x) - x*cos(x)}
		}},
		"a Gaussian": {func(x expr) expr { return x.Square().Scale(-0.5).Exp() }, func(x float64) [3]float64 {
			e := exp(-x * x / 2)
			return [3]float64{-x * e, (x*x - 1) * e, (3*x - x*x*x) * e}
		}},
		"ln x / x": {func(x expr) expr { return x.Log().Div(x) }, func(x float64) [3]float64 {
			l := math.Log(x)
			return [3]float64{(1 - l) / (x * x), (2*l - 3) / (x * x * x), (11 - 6*l) / (x * x * x * x)}
		}},
		"ln(1 + e^x) by LogSumExp": {func(x expr) expr { return x.Unsqueeze(1).Pad(1, 1, 0, 0).LogSumExp(1) }, func(x float64) [3]float64 {
			s := 1 / (1 + exp(-x))
			return [3]float64{s, s * (1 - s), s * (1 - s) * (1 - 2*s)}
		}},
		"1 / x by Solve": {func(x expr) expr { return x.Reshape(-1, 1, 1).Solve(x.Graph().Constant(numbers{1}, 1)) }, func(x float64) [3]float64 {
			return [3]float64{-1 / (x * x), 2 / (x * x * x), -6 / (x * x * x * x)}
		}},
		"a square": {expr.Square, func(x float64) [3]float64 { return [3]float64{2 * x, 2, 0} }},
	}
	at := numbers{0.4, 1, 2.5}
	for name, test := range tests {
		for precision, tolerance := range map[graph.Precision]float64{graph.Float64: 1e-13, graph.Float32: 1e-5} {
			x := graph.New(precision).Input(at, len(at))
			y := test.f(x)
			for order := range 3 {
				y = y.Grad(x)
				testkit.Close(t, mapped(at, func(x float64) float64 { return test.want(x)[order] }), eval(t, y), tolerance, name)
			}
		}
	}
}

func TestJacobian(t *testing.T) {
	p := numbers{0.2, 0.3, 0.5}
	x := vector(mapped(p, math.Log)...)
	testkit.Close(t, numbers{0.16, -0.06, -0.1, -0.06, 0.21, -0.15, -0.1, -0.15, 0.25}, eval(t, x.Softmax(0).Jacobian(x)), 1e-15, "diag p - p pᵀ")

	a := x.Graph().Input(numbers{1, 2, 3, 4, 5, 6}, 2, 3)
	v := x.Graph().Input(numbers{7, 8, 9}, 3)
	byVector, byMatrix := a.MatMul(v).Jacobian(v), a.MatMul(v).Jacobian(a)
	assert.Equal(t, [][]int{{2, 3}, {2, 2, 3}}, [][]int{byVector.Shape(), byMatrix.Shape()})
	assert.Equal(t, []numbers{{1, 2, 3, 4, 5, 6}, {7, 8, 9, 0, 0, 0, 0, 0, 0, 7, 8, 9}}, testkit.OnRunner(t, byVector, byMatrix))

	assert.Equal(t, numbers{72, 63, 56}, eval(t, v.Prod(0).Jacobian(v)), "of a scalar")
	assert.Equal(t, numbers{0, 9, 8, 9, 0, 7, 8, 7, 0}, eval(t, v.Prod(0).Grad(v).Jacobian(v)), "a Hessian")
	assert.Equal(t, make(numbers, 9), eval(t, x.Jacobian(v)), "of what does not depend on it")

	wide := graph.New(graph.Float64).Zeros(4097)
	assert.ErrorContains(t, wide.Jacobian(wide).Graph().Err(), "over 4096 elements")
}

func TestHessianVectorProduct(t *testing.T) {
	g := graph.New(graph.Float64)
	x, y, direction := g.Input(numbers{2}), g.Input(numbers{3}), numbers{1, 0}
	rosenbrock := y.Sub(x.Square()).Square().Scale(100).Add(x.Shift(-1).Square())
	products := testkit.Must(g.HessianVectorProduct(rosenbrock, []expr{x, y}, []expr{g.Input(direction[:1]), g.Input(direction[1:])}))(t)
	r := testkit.Must(g.Compile(products...))(t)
	for _, v := range []numbers{{1, 0}, {0, 1}, {0.5, -2}} {
		copy(direction, v)
		require.NoError(t, r.Run())
		// The Hessian is [[1200 x² - 400 y + 2, -400 x], [-400 x, 200]].
		assert.Equal(t, numbers{3602*v[0] - 800*v[1], -800*v[0] + 200*v[1]}, numbers{r.Output(0)[0], r.Output(1)[0]})
	}

	along := testkit.Must(g.HessianVectorProduct(x.Square().Square(), []expr{x}, []expr{x}))(t)
	assert.Equal(t, numbers{96}, eval(t, along[0]), "12 x² x: the vector is not differentiated")

	for _, vector := range [][]expr{nil, {x}, {x, g.Zeros(2)}} {
		_, err := g.HessianVectorProduct(rosenbrock, []expr{x, y}, vector)
		assert.ErrorContains(t, err, "a part in the shape of each of the 2 nodes")
	}
}

// cube is the kernel of x³.
type cube struct{}

func (cube) Forward(out numbers, in []numbers) {
	for i, x := range in[0] {
		out[i] = x * x * x
	}
}

func (cube) Backward(grads, in []numbers, _, up numbers) {
	for i, x := range in[0] {
		grads[0][i] += 3 * x * x * up[i]
	}
}

func cubed(x expr, formula func() expr) expr {
	return graph.Apply(graph.Op{Name: "Cube", Shape: x.Shape(), Float64: cube{}, Formula: formula}, x)
}

func TestAKernelWithNoFormulaHasNoSecondDerivative(t *testing.T) {
	for name, second := range map[string]func(x, y expr) error{
		"Grad":     func(x, y expr) error { return y.Grad(x).Grad(x).Graph().Err() },
		"Jacobian": func(x, y expr) error { return y.Grad(x).Jacobian(x).Graph().Err() },
		"HessianVectorProduct": func(x, y expr) error {
			_, err := x.Graph().HessianVectorProduct(y.SumAll(), []expr{x}, []expr{x})
			return err
		},
		"Backprop": func(x, y expr) error {
			_, err := x.Graph().Backprop(y.Grad(x).SumAll(), x.Graph().Params()...)
			return err
		},
		"gorgonia.Grad": func(x, y expr) error {
			_, err := gorgonia.Grad(y.Grad(x).SumAll().Node(), x.Node())
			return err
		},
	} {
		x := graph.New(graph.Float64).Param(graph.NewParam("x", graph.Slope, 2).Fill(2))
		y := cubed(x, nil)
		assert.Equal(t, numbers{12, 12}, eval(t, y.Grad(x)), name)
		err := second(x, y)
		assert.ErrorContains(t, err, "the kernel of Cube (at grad_test.go:", name)
		assert.ErrorContains(t, err, "only first derivatives; for more, its Op needs a Formula", name)
	}
}

func TestAKernelOffThePathDoesNotStopASecondDerivative(t *testing.T) {
	x := vector(1, 2)
	y := cubed(x.Graph().Input(numbers{2, 3}, 2), nil).Mul(x.Square())
	assert.Equal(t, numbers{16, 54}, eval(t, y.Grad(x).Grad(x)))
}

func TestAKernelWithAFormulaHasEveryDerivative(t *testing.T) {
	p := graph.NewParam("x", graph.Slope).Fill(2)
	x := graph.New(graph.Float64).Param(p)
	y := cubed(x, func() expr { return x.Square().Mul(x) })
	assert.Equal(t, []numbers{{8}, {12}, {12}, {6}}, testkit.OnRunner(t, y, y.Grad(x), y.Grad(x).Grad(x), y.Grad(x).Grad(x).Grad(x)))

	b := testkit.Must(x.Graph().Backprop(y.Mul(y.Grad(x)), p))(t) // 3 x⁵
	assert.InDelta(t, 96, testkit.Must(b.Run())(t), 0)
	assert.Equal(t, 240.0, testkit.Must(b.Weights()[0].Grad())(t).Data())
}

func TestAFormulaThatDoesNotSuitItsOpIsAnError(t *testing.T) {
	for want, formula := range map[string]func(x expr) expr{
		"its formula has shape [], not [2]": expr.SumAll,
		"is not made of its inputs":         func(x expr) expr { return x.Graph().Zeros(2) },
	} {
		x := vector(1, 2)
		assert.ErrorContains(t, cubed(x, func() expr { return formula(x) }).Grad(x).Graph().Err(), want)
	}
}

func TestSecondDerivativesThroughStockNodes(t *testing.T) {
	type node = *gorgonia.Node
	at := numbers{0.3, 1.1, 0.7}
	tests := map[string]struct {
		stock func(node) (node, error)
		ours  func(expr) expr
	}{
		"Tanh":         {gorgonia.Tanh, expr.Tanh},
		"Sigmoid":      {gorgonia.Sigmoid, expr.Sigmoid},
		"Exp":          {gorgonia.Exp, expr.Exp},
		"Log":          {gorgonia.Log, expr.Log},
		"Sin":          {gorgonia.Sin, expr.Sin},
		"Sqrt":         {gorgonia.Sqrt, expr.Sqrt},
		"Square":       {gorgonia.Square, expr.Square},
		"Cube":         {gorgonia.Cube, func(x expr) expr { return x.Square().Mul(x) }},
		"HadamardProd": {func(n node) (node, error) { return gorgonia.HadamardProd(n, n) }, expr.Square},
		"Transpose":    {func(n node) (node, error) { return gorgonia.Transpose(n) }, expr.Transpose},
		"Mul":          {func(n node) (node, error) { return gorgonia.Mul(n, n) }, func(x expr) expr { return expr.MatMul(x, x) }},
		"Sum":          {func(n node) (node, error) { return gorgonia.Sum(n) }, expr.SumAll},
		"Mean":         {func(n node) (node, error) { return gorgonia.Mean(n, 1) }, func(x expr) expr { return x.Mean(1) }},
		"Rectify":      {gorgonia.Rectify, expr.ReLU},
		"Slice":        {func(n node) (node, error) { return gorgonia.Slice(n, gorgonia.S(1)) }, func(x expr) expr { return x.Slice(0, 1, 2) }},
		"Max":          {func(n node) (node, error) { return gorgonia.Max(n, 1) }, func(x expr) expr { return x.Max(1) }},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			derivatives := func(f func(expr) expr) (first, second expr) {
				x := vector(at...)
				first = f(x.Unsqueeze(1).Mul(x.Cos())).Sin().Grad(x)
				testkit.Must(first.Eval())(t)
				return first, first.Square().Grad(x)
			}
			wantFirst, wantSecond := derivatives(test.ours)
			first, second := derivatives(func(x expr) expr { return x.Through(test.stock) })
			require.NoError(t, second.Graph().Err())
			testkit.Close(t, eval(t, wantFirst), eval(t, first), 1e-13, "first")
			testkit.Close(t, eval(t, wantSecond), eval(t, second), 1e-13, "second")
		})
	}
}

func TestAStockBackwardKernelHasNoDerivative(t *testing.T) {
	type node = *gorgonia.Node
	for name, stock := range map[string]func(node) (node, error){
		"SoftMax":   func(n node) (node, error) { return gorgonia.SoftMax(n) },
		"MaxPool2D": func(n node) (node, error) { return gorgonia.MaxPool2D(n, []int{2, 2}, []int{0, 0}, []int{1, 1}) },
	} {
		x := table(graph.Float64).Reshape(1, 1, 2, 3)
		y, place := x.Through(stock), here()
		first := y.Square().Grad(x)
		require.NoError(t, x.Graph().Err(), name)
		err := first.Grad(x).Graph().Err()
		assert.ErrorContains(t, err, "Gorgonia gives only first derivatives of", name)
		assert.ErrorContains(t, err, place, name)
	}
}
