package layers

import (
	"math"

	"github.com/fuzzygrad/fuzzygrad/graph"
)

// A membership of 0 is -Inf in the log domain, and 1 - 1 is -Inf again. The
// functions here keep such values out of the operations that would turn them, or
// their gradients of zero, into NaN: they cut the gradient off first, or put a
// harmless number in their place and the right result back afterwards.

var logZero = math.Inf(-1)

// above returns 1 where x > v and 0 elsewhere, and below does so for x < v.
func above(x graph.Expr, v float64) graph.Expr { return x.Greater(x.Graph().Scalar(v)) }
func below(x graph.Expr, v float64) graph.Expr { return x.Graph().Scalar(v).Greater(x) }

func not(mask graph.Expr) graph.Expr { return mask.Neg().Shift(1) }

// atLeast is 1 for NaN too, so that a mask never passes NaN off as a number.
func atLeast(x graph.Expr, v float64) graph.Expr { return not(below(x, v)) }

// byPrecision returns the number that suits the precision of g.
func byPrecision(g *graph.Graph, double, single float64) float64 {
	if g.Err() == nil && g.Precision() == graph.Float32 {
		return single
	}
	return double
}

const tinyDouble, tinySingle = 1e-290, 1e-30

// tiny returns a number so near zero that adding it changes nothing that matters.
// A sum with it is 0, or has a finite reciprocal.
func tiny(g *graph.Graph) float64 { return byPrecision(g, tinyDouble, tinySingle) }

// negligible returns the logarithm of terms that no sum beside 1 can feel. Raising
// lesser ones to it keeps subnormal numbers away, which are slow on many processors.
func negligible(g *graph.Graph) float64 { return byPrecision(g, -80, -35) }

// lowest returns the least finite number.
func lowest(g *graph.Graph) float64 { return -byPrecision(g, math.MaxFloat64, math.MaxFloat32) }

// isZero returns 1 where l is -Inf and 0 elsewhere, and nonZero the reverse.
func isZero(l graph.Expr) graph.Expr  { return below(l, lowest(l.Graph())) }
func nonZero(l graph.Expr) graph.Expr { return not(isZero(l)) }

// logPositive returns ln x, and -Inf with no gradient where x is not positive.
func logPositive(x graph.Expr) graph.Expr {
	return x.Shift(-tiny(x.Graph())).Clamp(0, math.Inf(1)).Log()
}

// logComplement returns ln(1 - e^l), and -Inf with no gradient where l is not negative.
func logComplement(l graph.Expr) graph.Expr {
	return l.Shift(tiny(l.Graph())).Clamp(logZero, 0).Log1mExp()
}

// unlessZero returns join(l) [N,R] for the rules with no membership of 0, and
// -Inf for the others. It shows join no -Inf.
func unlessZero(l graph.Expr, join func(l graph.Expr) graph.Expr) graph.Expr {
	keep := nonZero(l.Min(-1))
	return join(l.Where(keep.Unsqueeze(-1), -1)).Where(keep, logZero)
}
