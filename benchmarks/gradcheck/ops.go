package main

import (
	"gorgonia.org/gorgonia"

	"github.com/fuzzygrad/fuzzygrad/graph"
)

type expr = graph.Expr

// ops returns a subject for each operation of graph.Expr.
func ops() []subject {
	cube := func(s *stage) expr { return s.far(s.rows, s.rules, s.features) }
	above := func(s *stage) expr { return s.Param(s.positive(s.reach, s.rules, s.features)) }
	unary := func(name string, f func(expr) expr) subject {
		return subject{name, func(s *stage) expr { return f(s.x()) }}
	}
	ofPositive := func(name string, f func(expr) expr) subject {
		return subject{name, func(s *stage) expr { return f(above(s)) }}
	}
	// Each operand is stretched along an axis of the other.
	binary := func(name string, f func(x, y expr) expr) subject {
		return subject{name, func(s *stage) expr { return f(s.far(s.rows, 1, s.features), above(s)) }}
	}
	// All three axes, with unequal weights.
	along := func(name string, f func(expr, int) expr) subject {
		return subject{name, func(s *stage) expr {
			x := cube(s)
			return joined(f(x, 0), f(x, 1), f(x, -1))
		}}
	}
	// For what orders or only moves values. Among many, two would lie within a step of each other.
	alongFew := func(name string, f func(expr, int) expr) subject {
		return subject{name, func(s *stage) expr { return along(name, f).build(s.narrow()) }}
	}
	pool := func(name string, f func(x expr, size, stride int) expr) subject {
		return subject{name, func(s *stage) expr {
			s.narrow()
			x := s.far(s.rows, s.rules+2, s.features+2)
			return joined(f(x, 2, 2), f(x, 3, 1), f(x, 2, 3))
		}}
	}
	return []subject{
		binary("Add", expr.Add), binary("Sub", expr.Sub), binary("Mul", expr.Mul), binary("Div", expr.Div),
		binary("Minimum", expr.Minimum), binary("Maximum", expr.Maximum),
		binary("Greater", func(x, y expr) expr { return x.Greater(y).Mul(x) }),
		binary("Where", func(x, y expr) expr { return x.Where(x.Greater(y), 2) }),
		binary("Less", func(x, y expr) expr { return x.Less(y).Mul(x) }),
		binary("Equal", func(x, y expr) expr { return x.Maximum(y).Equal(y).Mul(x) }),
		binary("Select", func(x, y expr) expr { return x.Greater(y).Select(x.Square(), y.Log()) }),
		{"Pow", func(s *stage) expr { return above(s).Pow(s.normal(s.rules, 1)) }},

		unary("Neg", expr.Neg), unary("Square", expr.Square), unary("Abs", expr.Abs),
		unary("Exp", expr.Exp), unary("Expm1", expr.Expm1), unary("ReLU", expr.ReLU),
		unary("Tanh", expr.Tanh), unary("Sigmoid", expr.Sigmoid), unary("Softplus", expr.Softplus),
		unary("Sin", expr.Sin), unary("Cos", expr.Cos), unary("Erf", expr.Erf),
		unary("Scale", func(x expr) expr { return x.Scale(-2.5) }),
		unary("Shift", func(x expr) expr { return x.Shift(2.5) }),
		unary("Clamp", func(x expr) expr { return x.Clamp(-0.5, 20) }),
		unary("Ceil", func(x expr) expr { return x.Ceil().Mul(x) }),
		unary("Floor", func(x expr) expr { return x.Floor().Mul(x) }),
		unary("StopGradient", func(x expr) expr { return x.Square().StopGradient().Mul(x) }),
		unary("Through", func(x expr) expr { return x.Through(gorgonia.Sin) }),
		ofPositive("Log", expr.Log), ofPositive("Log1p", expr.Log1p),
		ofPositive("Log1mExp", func(x expr) expr { return x.Neg().Log1mExp() }),
		ofPositive("Sqrt", expr.Sqrt), ofPositive("Reciprocal", expr.Reciprocal),

		along("Sum", expr.Sum), along("Mean", expr.Mean), along("Min", expr.Min), along("Max", expr.Max),
		along("LogSumExp", expr.LogSumExp), along("Softmax", expr.Softmax), along("LogSoftmax", expr.LogSoftmax),
		along("SumKeepDims", expr.SumKeepDims), along("MeanKeepDims", expr.MeanKeepDims), along("LogSumExpKeepDims", expr.LogSumExpKeepDims),
		along("MinKeepDims", expr.MinKeepDims), along("MaxKeepDims", expr.MaxKeepDims), along("CumSum", expr.CumSum),
		along("Prod", func(x expr, axis int) expr { return x.Cos().Prod(axis) }),
		along("ProdKeepDims", func(x expr, axis int) expr { return x.Cos().ProdKeepDims(axis) }),
		unary("SumAll", expr.SumAll), unary("MeanAll", expr.MeanAll),

		alongFew("Sort", expr.Sort),
		alongFew("TopK", func(x expr, axis int) expr { top, _ := x.TopK(axis, min(2, x.Dim(axis))); return top }),
		alongFew("ArgSort", func(x expr, axis int) expr { return x.ArgSort(axis).Mul(x) }),
		alongFew("ArgMin", func(x expr, axis int) expr { return x.ArgMin(axis).Unsqueeze(axis).Mul(x) }),
		alongFew("ArgMax", func(x expr, axis int) expr { return x.ArgMax(axis).Unsqueeze(axis).Mul(x) }),

		alongFew("Take", func(x expr, axis int) expr { return x.Take(axis, ends(x)) }),
		alongFew("ScatterAdd", func(x expr, axis int) expr { return x.ScatterAdd(axis, ends(x), x.Take(axis, ends(x)).Sin()) }),
		alongFew("TakeAlongAxis", func(x expr, axis int) expr { return x.TakeAlongAxis(axis, endsBySign(x)) }),
		alongFew("ScatterAddAlongAxis", func(x expr, axis int) expr { return x.ScatterAddAlongAxis(axis, endsBySign(x), x.Sin()) }),

		along("Unsqueeze", expr.Unsqueeze),
		alongFew("Squeeze", func(x expr, axis int) expr { return x.Slice(axis, 0, 1).Squeeze(axis) }),
		along("Slice", func(x expr, axis int) expr { return x.Slice(axis, x.Dim(axis)/3, x.Dim(axis)/2+1) }),
		alongFew("Pad", func(x expr, axis int) expr { return x.Pad(axis, 1, 2, 0.5) }),
		alongFew("Stack", func(x expr, axis int) expr { return x.Stack(axis, x.Sin(), x) }),
		along("Gather", func(x expr, axis int) expr { return x.Gather(axis, []int{x.Dim(axis) - 1, 0, 0}) }),
		along("Concat", func(x expr, axis int) expr { return x.Concat(axis, x.Gather(axis, []int{0}).Square(), x) }),
		unary("Reshape", func(x expr) expr { return x.Reshape(x.Dim(1), 1, -1) }),
		{"Transpose", func(s *stage) expr { return cube(s).Transpose() }},
		{"Permute", func(s *stage) expr { return cube(s).Permute(2, 0, 1) }},
		{"BroadcastTo", func(s *stage) expr { return s.far(s.rows, 1, s.features).BroadcastTo(2, s.rows, s.rules, s.features) }},

		{"MatMul", func(s *stage) expr {
			matrix, vector, batch := s.normal(s.features, s.rules), s.normal(s.features), s.normal(2, 1, s.features, s.classes)
			x := cube(s)
			return joined(s.x().MatMul(matrix), x.MatMul(matrix), x.MatMul(batch), x.MatMul(vector), vector.MatMul(batch))
		}},
		{"Solve", func(s *stage) expr {
			m := s.narrow().features
			a := s.normal(s.rules, m, m)
			a = a.MatMul(a.Transpose()).Add(a.Sub(a.Transpose())).Add(s.identity(m)) // regular, and not symmetric
			return joined(a.Solve(s.far(2, 1, m, s.classes)), a.Solve(s.far(m)))
		}},
		{"Conv1D", func(s *stage) expr {
			s.narrow()
			x, filters := s.far(s.rows, s.rules, s.features+2), s.normal(s.classes, s.rules, 3)
			return joined(x.Conv1D(filters, 1, 0), x.Conv1D(filters, 2, 1), x.Conv1D(filters, 3, 2))
		}},
		{"Conv2D", func(s *stage) expr {
			s.narrow()
			x, filters := s.far(s.rows, s.rules, 3, s.features+2), s.normal(s.classes, s.rules, 2, 3)
			return joined(x.Conv2D(filters, 1, 0), x.Conv2D(filters, 2, 1))
		}},
		pool("MaxPool1D", expr.MaxPool1D), pool("AvgPool1D", expr.AvgPool1D),
		pool("MaxPool2D", expr.MaxPool2D), pool("AvgPool2D", expr.AvgPool2D),

		unary("Grad", func(x expr) expr { return x.Sin().LogSumExp(1).Grad(x) }),
		unary("Jacobian", func(x expr) expr { return x.Sin().LogSumExp(1).Jacobian(x) }),
	}
}

// joined returns the elements of some expressions, end to end.
func joined(first expr, others ...expr) expr {
	for i, x := range others {
		others[i] = x.Reshape(-1)
	}
	return first.Reshape(-1).Concat(0, others...)
}

// ends returns the indices of the last and the first slice, each twice.
func ends(x expr) expr { return x.Graph().Input([]float64{-1, 0, 0, -1}, 2, 2) }

// endsBySign returns, for each element, the index of the last if it is positive, and else of the first.
func endsBySign(x expr) expr { return x.Greater(x.Graph().Scalar(0)).Neg() }

func (s *stage) identity(n int) expr {
	data := make([]float64, n*n)
	for i := range n {
		data[i*n+i] = 1
	}
	return s.Constant(data, n, n)
}
