package graph

import (
	"slices"

	"github.com/fuzzygrad/fuzzygrad/internal/fusion"
	"github.com/fuzzygrad/fuzzygrad/internal/loop"
)

// each adds an element-wise primitive, whose operands broadcast.
func each(p primitive, operands ...Expr) Expr {
	for _, x := range operands {
		shape, ok := broadcastShapes(p.shape, x.shape())
		if !ok {
			return graphOf(operands).Errorf("graph: %s: shapes %v and %v do not broadcast", p.name, p.shape, x.shape())
		}
		p.shape = shape
	}
	p.kind = elementwise
	return apply(p, operands...)
}

// broadcastShapes stretches axes of length 1 and missing leading axes, as NumPy does.
func broadcastShapes(a, b []int) (shape []int, ok bool) {
	if len(a) < len(b) {
		a, b = b, a
	}
	shape = slices.Clone(a)
	for i, n := range b {
		at := len(a) - len(b) + i
		if shape[at] != n && shape[at] != 1 && n != 1 {
			return nil, false
		}
		shape[at] = max(shape[at], n)
	}
	return shape, true
}

// native lowers to one op of the compiler.
func native(op loop.Op) lowerer {
	return func(b *builder, in []fusion.Tensor) fusion.Tensor { return b.Map(op, in...) }
}

func (x Expr) binary(name string, op loop.Op, y Expr, derivatives ...derivative) Expr {
	return each(primitive{name: name, lower: native(op), derivatives: derivatives}, x, y)
}

// unchanged is the derivative of the identity.
func unchanged(up, _ Expr) Expr { return up }

// Add returns x + y.
func (x Expr) Add(y Expr) Expr { return x.binary("Add", loop.Add, y, unchanged, unchanged) }

// Sub returns x - y.
func (x Expr) Sub(y Expr) Expr {
	return x.binary("Sub", loop.Sub, y, unchanged, func(up, _ Expr) Expr { return up.Neg() })
}

// Mul returns x * y, element by element.
func (x Expr) Mul(y Expr) Expr { return x.product("Mul", loop.Mul, y) }

// Div returns x / y.
func (x Expr) Div(y Expr) Expr { return x.quotient("Div", loop.Div, y) }

// chain and chainDiv multiply and divide in the chain rule. They give 0 for 0 × ∞ and
// 0 / 0, so that a branch that was not taken cannot spoil a gradient.
func (x Expr) chain(y Expr) Expr    { return x.product("ChainMul", loop.ChainMul, y) }
func (x Expr) chainDiv(y Expr) Expr { return x.quotient("ChainDiv", loop.ChainDiv, y) }

func (x Expr) product(name string, op loop.Op, y Expr) Expr {
	return x.binary(name, op, y, func(up, _ Expr) Expr { return up.chain(y) }, func(up, _ Expr) Expr { return up.chain(x) })
}

func (x Expr) quotient(name string, op loop.Op, y Expr) Expr {
	return x.binary(name, op, y, func(up, _ Expr) Expr { return up.chainDiv(y) }, func(up, q Expr) Expr { return up.chain(q).chainDiv(y).Neg() })
}

// Pow returns x^y. Where x is 0, the derivative by y is 0, and so is that by x
// if it would be infinite.
func (x Expr) Pow(y Expr) Expr {
	return x.binary("Pow", loop.Pow, y,
		func(up, _ Expr) Expr {
			steep := x.Equal(x.graph.Scalar(0)).Mul(y.Less(x.graph.Scalar(1)))
			return steep.Select(x.graph.Scalar(0), up).chain(x.Pow(y.Shift(-1))).chain(y)
		},
		func(up, power Expr) Expr { return up.Where(x, 0).chain(power).chain(x.Log()) })
}

// Minimum returns the lesser of x and y. In a tie, x gets the gradient.
func (x Expr) Minimum(y Expr) Expr { return x.either("Minimum", loop.Min, y) }

// Maximum returns the greater of x and y. In a tie, x gets the gradient.
func (x Expr) Maximum(y Expr) Expr { return x.either("Maximum", loop.Max, y) }

func (x Expr) either(name string, op loop.Op, y Expr) Expr {
	return x.binary(name, op, y,
		func(up, taken Expr) Expr { return up.Where(x.Equal(taken), 0) },
		func(up, taken Expr) Expr { return x.Equal(taken).Select(x.graph.Scalar(0), up) })
}

// Greater returns 1 where x > y and 0 elsewhere. Its gradient is zero.
func (x Expr) Greater(y Expr) Expr { return x.binary("Greater", loop.Greater, y) }

// Less returns 1 where x < y and 0 elsewhere. Its gradient is zero.
func (x Expr) Less(y Expr) Expr { return y.Greater(x) }

// Equal returns 1 where x = y and 0 elsewhere. Its gradient is zero.
func (x Expr) Equal(y Expr) Expr { return x.binary("Equal", loop.Equal, y) }

// Select returns yes where x is not 0, and no elsewhere, as NumPy's where does.
// What is not selected may be infinite or NaN, and gets no gradient.
func (x Expr) Select(yes, no Expr) Expr {
	return each(primitive{name: "Select", lower: native(loop.Select), derivatives: []derivative{
		nil,
		func(up, _ Expr) Expr { return up.Where(x, 0) },
		func(up, _ Expr) Expr { return x.Select(x.graph.Scalar(0), up) },
	}}, x, yes, no)
}

// Where returns x where keep is not 0, and otherwise elsewhere. Unlike a
// product with keep, it is safe when x or otherwise is infinite.
func (x Expr) Where(keep Expr, otherwise float64) Expr {
	return each(primitive{
		name: "Where", settings: []float64{otherwise},
		lower: func(b *builder, in []fusion.Tensor) fusion.Tensor {
			return b.Map(loop.Select, in[1], in[0], b.Number(otherwise))
		},
		derivatives: []derivative{func(up, _ Expr) Expr { return up.Where(keep, 0) }},
	}, x, keep)
}
