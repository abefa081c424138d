package fusion

import (
	"math"

	"github.com/fuzzygrad/fuzzygrad/internal/loop"
)

func isProduct(op loop.Op) bool { return op == loop.Mul || op == loop.ChainMul }

// ordinary reports whether t is a constant that neither precision takes for 0 or an infinity.
func (t Tensor) ordinary() bool {
	size := math.Abs(t.value.number)
	return t.value.kind == constant && size > 1e-30 && size < 1e30
}

// simplify returns a cheaper form of an op on operands of one shape, if there is one.
func (b *Builder) simplify(op loop.Op, args []Tensor) (Tensor, bool) {
	x, y := args[0], args[len(args)-1]
	switch op {
	case loop.Add:
		if x.value.kind == constant && y.value.kind == constant {
			return b.Number(x.value.number + y.value.number), true
		}
		if y.is(1) && x.applies(loop.Mul) && x.operand(1).is(-1) && x.operand(0).value.bounds == boolean {
			return b.Map(loop.Equal, x.operand(0), b.Number(0)), true
		}
	case loop.Select:
		switch yes := args[1]; {
		case x.applies(loop.Equal) && x.operand(1).is(0):
			return b.Map(op, x.operand(0), y, yes), true
		case yes.applies(op) && yes.operand(0).same(x):
			return b.Map(op, x, yes.operand(1), y), true
		case y.applies(op) && y.operand(0).same(x):
			return b.Map(op, x, yes, y.operand(2)), true
		}
	case loop.Mul, loop.ChainMul:
		switch {
		case y.is(1):
			return x, true
		case x.is(1):
			return y, true
		case op == loop.ChainMul && (x.ordinary() || y.ordinary()):
			return b.Map(loop.Mul, x, y), true
		}
	case loop.Div, loop.ChainDiv:
		const shared = 4 // elements for each divisor
		if b.Relaxed && product(pick(x.shape, axesOf(args))) >= shared*y.value.size() {
			return b.Map(map[loop.Op]loop.Op{loop.Div: loop.Mul, loop.ChainDiv: loop.ChainMul}[op], x, b.Map(loop.Div, b.Number(1), y)), true
		}
	case loop.Min, loop.Max:
		switch neutral := math.Inf(map[loop.Op]int{loop.Min: 1, loop.Max: -1}[op]); {
		case y.is(neutral):
			return x, true
		case x.value.kind == constant && math.IsNaN(x.value.number):
			return x, true
		case y.value.kind == constant && x.value.kind != constant: // a kernel's first operand is the cheaper place for it
			return b.Map(op, y, x), true
		}
	case loop.Pow:
		switch {
		case y.is(1):
			return x, true
		case y.is(2):
			return b.Map(loop.Mul, x, x), true
		case y.is(3):
			return b.Map(loop.Mul, b.Map(loop.Mul, x, x), x), true
		}
	}
	return Tensor{}, false
}

// A factor multiplies or divides a sum.
type factor struct {
	op loop.Op
	Tensor
}

// factorDepth bounds the search for factors, so that compiling stays linear.
const factorDepth = 8

// factorOut returns t, which varies along the axes, without the factors that do not, and adds those to the list.
func (b *Builder) factorOut(t Tensor, axes []int, factors *[]factor, depth int) Tensor {
	v := t.value
	if depth == 0 || v.kind != elementwise || !isProduct(v.op) && v.op != loop.ChainDiv {
		return t
	}
	x, y := t.operand(0), t.operand(1)
	if !x.variesAlong(axes) && isProduct(v.op) {
		x, y = y, x
	}
	switch {
	case !y.variesAlong(axes) && (v.op != loop.Mul || b.Relaxed || y.ordinary()):
		x = b.factorOut(x, axes, factors, depth-1)
		*factors = append(*factors, factor{v.op, y})
		return x
	case !x.variesAlong(axes) || !y.variesAlong(axes) || v.op == loop.Mul && !b.Relaxed:
		return t
	}
	first := len(*factors)
	if x = b.factorOut(x, axes, factors, depth-1); v.op != loop.ChainDiv {
		y = b.factorOut(y, axes, factors, depth-1)
	}
	for i := first; v.op != loop.Mul && i < len(*factors); i++ { // a zero still outweighs whatever it met
		if f := &(*factors)[i]; f.op == loop.Mul {
			f.op = loop.ChainMul
		}
	}
	return b.Map(v.op, x, y)
}
