package layers

import (
	"math"
	"math/bits"
	"slices"

	"github.com/fuzzygrad/fuzzygrad/graph"
	"github.com/fuzzygrad/fuzzygrad/internal/kernel"
)

// manyFeatures is where skipping most of them begins to be faster than the compiled formula.
const manyFeatures = 256

// wideLogFiring returns t.LogFiring(m.LogDegree(...)) for Gaussian sets under a
// minimum or a soft one, if there are many features. This is the one kernel that is
// written by hand, since it gains by algebra that the compiler cannot find.
//
// It goes by the exact types, since a type that embeds one of ours may compute
// something else. Invalid settings are left to the formulas, which report them.
func wideLogFiring(m Membership, t TNorm, x, centre, spread graph.Expr) (z graph.Expr, ok bool) {
	f := firing{rows: x.Dim(0), rules: centre.Dim(0), features: x.Dim(1), factor: 1}
	switch t := t.(type) {
	case Minimum:
	case AdaSoftmin:
		f.index = t.index
	case ADPSoftmin:
		if !t.valid() {
			return z, false
		}
		f.index = t.index
	default:
		return z, false
	}
	if f.features < manyFeatures {
		return z, false
	}
	var a graph.Expr
	switch m := m.(type) {
	case Gaussian:
		a = curvature(spread)
	case SpreadlessGaussian:
		a = x.Graph().Zeros(centre.Shape()...).Shift(-1)
	case BoundedGaussian:
		if !positive(m.K) {
			return z, false
		}
		a, f.bounded, f.factor = curvature(spread), true, m.K
	default:
		return z, false
	}
	return graph.Apply(graph.Op{
		Name: "WideSoftmin", Shape: []int{f.rows, f.rules}, Float64: newWideSoftmin[float64](f), Float32: newWideSoftmin[float32](f),
		Formula: func() graph.Expr { return t.LogFiring(m.LogDegree(x.Unsqueeze(1), centre, spread)) },
	}, x, centre, a), true
}

// firing describes what is pooled. With t = a (x-c)², ln(membership) is the
// factor K times the degree: t or, if bounded, expm1(t).
type firing struct {
	rows, rules, features int
	bounded               bool
	factor                float64
	index                 func(lo, hi, logD float64) float64 // q of the power mean; nil for the minimum
}

func newWideSoftmin[T graph.Float](f firing) graph.Kernel[T] {
	return splitRows(f.rows, 2*f.rules*f.features, 1, func(rows int) graph.Kernel[T] {
		f.rows = rows
		return &wideSoftmin[T]{firing: f}
	})
}

// reach returns the c for which the terms of a power mean below e^-c, beside its
// greatest term of 1, together stay under a tenth of the rounding of their sum.
func reach[T graph.Float](features int) float64 {
	digits := 53.0
	if _, ok := any(T(0)).(float32); ok {
		digits = 24
	}
	return digits*math.Ln2 + math.Log(10*float64(features))
}

// wideSoftmin takes x [N,D], and c and a [R,D]. Only the few features near the minimum are
// within its [reach]. As the degree grows with t, they can be found before any exponential is taken.
type wideSoftmin[T graph.Float] struct {
	firing
	held bool

	marks        []uint64 // [N,R] sets of features: those within reach
	q, lo, total []T      // [N,R]: a power mean's terms are exp(q K (degree - lo))

	t             []T // [D]
	near          []int32
	degree, share []T // of the features in near
}

func (k *wideSoftmin[T]) Hold(on bool) { k.held = on }

// line returns row i of an array that has a column for each feature.
func (k *wideSoftmin[T]) line(array []T, i int) []T { return array[i*k.features:][:k.features] }

func (k *wideSoftmin[T]) marksAt(at int) []uint64 {
	words := (k.features + 63) / 64
	return kernel.Scratch(&k.marks, k.rows*k.rules*words)[at*words:][:words]
}

// list sets near to the marked features of a row and rule, and sizes degree and share to match.
func (k *wideSoftmin[T]) list(at int) {
	near := kernel.Scratch(&k.near, k.features)[:0]
	for i, word := range k.marksAt(at) {
		for ; word != 0; word &= word - 1 {
			near = append(near, int32(i*64+bits.TrailingZeros64(word)))
		}
	}
	k.near = near
	k.degree, k.share = kernel.Scratch(&k.degree, k.features)[:len(near)], kernel.Scratch(&k.share, k.features)[:len(near)]
}

// setTerms sets share to the terms of a power mean.
func (k *wideSoftmin[T]) setTerms(at int, reach float64) {
	kernel.ShiftScale(k.share, k.degree, -k.lo[at], k.q[at]*T(k.factor))
	kernel.ExpAbove(k.share, k.share, T(-reach))
}

func (k *wideSoftmin[T]) Forward(out []T, in [][]T) {
	q, lo, total := kernel.Scratch(&k.q, len(out)), kernel.Scratch(&k.lo, len(out)), kernel.Scratch(&k.total, len(out))
	logD, reach := math.Log(float64(k.features)), reach[T](k.features)
	const cached = 1 << 14 // sets that stay in the second-level cache while the rows go by
	group := max(1, cached/k.features)
	for first := 0; first < k.rules; first += group {
		for n := range k.rows {
			for rule := first; rule < min(first+group, k.rules); rule++ {
				k.pool(n*k.rules+rule, k.line(in[0], n), k.line(in[1], rule), k.line(in[2], rule), logD, reach)
			}
		}
	}
	for at := range out {
		if out[at] = lo[at] * T(k.factor); k.index != nil {
			out[at] += T(math.Log(float64(total[at]))-logD) / q[at]
		}
	}
}

// pool sets the marks, q, lo and total of one row and rule.
func (k *wideSoftmin[T]) pool(at int, x, centre, a []T, logD, reach float64) {
	t := kernel.Scratch(&k.t, k.features)
	least, greatest := kernel.SquaresRange(t, x, centre, a)
	level := least
	if k.index != nil {
		if !k.held {
			k.q[at] = T(k.index(k.logDegree(least), k.logDegree(greatest), logD))
		}
		level = max(least, k.above(least, -reach/float64(k.q[at])))
	}
	kernel.Mark(k.marksAt(at), t, level)
	k.list(at)
	for i, d := range k.near {
		k.degree[i] = t[d]
	}
	if k.bounded {
		kernel.Expm1(k.degree, k.degree)
	}
	if k.lo[at] = slices.Min(k.degree); k.index != nil {
		k.setTerms(at, reach)
		k.total[at] = kernel.Sum(k.share)
	}
}

func (k *wideSoftmin[T]) logDegree(t T) float64 {
	if k.bounded {
		return k.factor * math.Expm1(float64(t))
	}
	return k.factor * float64(t)
}

// above returns the t at which l is greater by a margin than at the given one.
func (k *wideSoftmin[T]) above(t T, margin float64) T {
	if k.bounded {
		return T(math.Log(math.Exp(float64(t)) + margin/k.factor))
	}
	return t + T(margin/k.factor)
}

func (k *wideSoftmin[T]) Backward(grads, in [][]T, _, up []T) {
	reach := reach[T](k.features)
	for rule := range k.rules {
		centre, a := k.line(in[1], rule), k.line(in[2], rule)
		for n := range k.rows {
			at, x := n*k.rules+rule, k.line(in[0], n)
			k.list(at)
			gaps := k.t[:len(k.near)]
			for i, d := range k.near {
				gaps[i] = x[d] - centre[d]
				k.degree[i] = a[d] * (gaps[i] * gaps[i])
			}
			k.setGradient(at, up[at]*T(k.factor), reach)
			for i, d := range k.near {
				term := k.share[i] * gaps[i]
				if grads[0] != nil {
					grads[0][n*k.features+int(d)] += 2 * a[d] * term
				}
				if grads[1] != nil {
					grads[1][rule*k.features+int(d)] -= 2 * a[d] * term
				}
				if grads[2] != nil {
					grads[2][rule*k.features+int(d)] += term * gaps[i]
				}
			}
		}
	}
}

// setGradient turns degree from t into the degrees, and sets share to the gradient of t.
func (k *wideSoftmin[T]) setGradient(at int, up T, reach float64) {
	if k.bounded {
		kernel.Expm1(k.degree, k.degree)
	}
	if k.index != nil {
		k.setTerms(at, reach)
		kernel.ShiftScale(k.share, k.share, 0, up/k.total[at])
	} else {
		clear(k.share)
		k.share[0] = up
	}
	if k.bounded {
		kernel.AddProduct(k.share, k.share, k.degree) // expm1' = 1 + expm1
	}
}
