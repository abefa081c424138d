package fusion

import (
	"math"
	"slices"

	"github.com/fuzzygrad/fuzzygrad/internal/loop"
)

// A logTerm is scale × Log or Log1p of an argument or, with no op, scale × the argument itself.
type logTerm struct {
	op    loop.Op
	arg   Tensor
	scale float64
}

// sumOfLogs takes one logarithm for each sum in place of one for each term, as
// Σ ln x = ln 2 Σ exponent(x) + ln Π mantissa(x). A product t-norm is such a sum.
// It returns t itself where that does not apply.
func (b *Builder) sumOfLogs(t Tensor, axes []int) Tensor {
	const fewestSums, fewestTerms, mostTerms = 64, 6, 120 // 2^120 does not overflow in float32
	axes = slices.DeleteFunc(slices.Clone(axes), func(axis int) bool { return !slices.Contains(t.axes, axis) })
	count := product(pick(t.shape, axes))
	if count < fewestTerms || count > mostTerms || t.value.size() < fewestSums*count {
		return t
	}
	terms := b.logTerms(t, factorDepth)
	if terms == nil || terms[0].arg.value.size() < t.value.size() {
		return t
	}
	sum := b.Map(loop.Mul, b.logOfProduct(terms[0], axes), b.Number(terms[0].scale))
	for _, term := range terms[1:] {
		sum = b.Map(loop.Add, sum, b.Map(loop.Mul, b.reduce(loop.Add, term.arg, axes, false), b.Number(term.scale)))
	}
	return sum
}

// logTerms writes t as a sum of terms, of which the first is a logarithm, or returns nil.
func (b *Builder) logTerms(t Tensor, depth int) (terms []logTerm) {
	switch {
	case depth == 0:
	case t.applies(loop.Log), t.applies(loop.Log1p) && t.operand(0).value.bounds >= nonNegative:
		return []logTerm{{t.value.op, t.operand(0), 1}}
	case t.applies(loop.Mul) && t.operand(1).ordinary():
		terms = b.logTerms(t.operand(0), depth-1)
		for i := range terms {
			terms[i].scale *= t.operand(1).value.number
		}
	case t.applies(loop.Add):
		for i := range 2 {
			if terms = b.logTerms(t.operand(i), depth-1); terms != nil {
				return append(terms, logTerm{arg: t.operand(1 - i), scale: 1})
			}
		}
	case t.applies(loop.Select) && (t.operand(1).is(0) || t.operand(2).is(0)):
		taken := map[bool]int{true: 2, false: 1}[t.operand(1).is(0)]
		terms = b.logTerms(t.operand(taken), depth-1)
		for i, term := range terms {
			args := []Tensor{t.operand(0), b.Number(0), b.Number(0)}
			if term.op == loop.Log {
				args[3-taken] = b.Number(1)
			}
			args[taken] = term.arg
			terms[i].arg = b.Map(loop.Select, args...)
		}
	}
	return terms
}

// logOfProduct returns the sum of an unscaled term.
func (b *Builder) logOfProduct(term logTerm, axes []int) Tensor {
	x, zero := term.arg, b.Number(0)
	var exponent, rest Tensor
	if one := b.Number(1); term.op == loop.Log1p {
		// Every fraction is positive and a small x is its own, so that a tiny sum keeps its digits.
		whole := b.Map(loop.Add, x, one)
		fraction := b.Map(loop.Select, b.Map(loop.Greater, b.Number(2), whole), x, b.Map(loop.Sub, b.Map(loop.Mantissa, whole, one), one))
		exponent, rest = b.Map(loop.Exponent, whole, one), b.Map(loop.Log1p, b.reduction(loop.Compound, fraction, axes))
	} else {
		root, least := b.Number(math.Sqrt2/2), b.reduction(loop.Min, x, axes)
		exponent, rest = b.Map(loop.Exponent, x, root), b.Map(loop.Log, b.reduction(loop.Mul, b.Map(loop.Mantissa, x, root), axes))
		// Divided by 1, a subnormal number is the 0 that it counts as.
		rest = b.Map(loop.Select, b.Map(loop.Greater, b.Map(loop.Div, least, one), zero), rest, b.Map(loop.Log, b.Map(loop.Min, least, zero)))
	}
	// This sum is finite if all the terms are, and otherwise what their logarithms add up to.
	scaled := b.reduction(loop.Add, b.Map(loop.Mul, x, b.Number(0x1p-7)), axes)
	rest = b.Map(loop.Add, rest, b.Map(loop.Select, b.Map(loop.Sub, scaled, scaled), scaled, zero))
	return b.Map(loop.Add, b.Map(loop.Mul, b.reduction(loop.Add, exponent, axes), b.Number(math.Ln2)), rest)
}
