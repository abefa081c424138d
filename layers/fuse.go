package layers

import (
	"math"

	"github.com/fuzzygrad/fuzzygrad/graph"
	"github.com/fuzzygrad/fuzzygrad/internal/kernel"
)

// fuse returns t.LogFiring(m.LogDegree(...)) from one op, if there is one for
// the pair. A gate [D], if given, multiplies ln(membership).
//
// It goes by the exact types, since a type that embeds one of ours may compute
// something else. Invalid settings are left to the written formulas, which
// report them.
func fuse(m Membership, t TNorm, x, centre, spread graph.Expr, gate ...graph.Expr) (z graph.Expr, ok bool) {
	f := firing{rows: x.Dim(0), rules: centre.Dim(0), features: x.Dim(1), factor: 1}
	switch t := t.(type) {
	case Product:
	case GeometricMean:
		f.factor = 1 / float64(f.features)
	case Minimum:
		f.pool = poolLeast
	case AdaSoftmin:
		f.pool, f.index = poolPowerMean, t.index
	case ADPSoftmin:
		if !t.valid() {
			return z, false
		}
		f.pool, f.index, f.indexReadsHi = poolPowerMean, t.index, true
	default:
		if f.pool, f.joint = poolJoint, jointOf(t, f.features); f.joint == nil {
			return z, false
		}
	}

	var a graph.Expr // in a (x-c)²
	switch m := m.(type) {
	case Gaussian:
		a = curvature(spread)
	case SpreadlessGaussian:
		a = x.Graph().Zeros(centre.Shape()...).Shift(-1)
	case BoundedGaussian:
		if !positive(m.K) || len(gate) > 0 {
			return z, false
		}
		a, f.bounded, f.factor = curvature(spread), true, f.factor*m.K
	default:
		return z, false
	}
	for _, opening := range gate {
		a = a.Mul(opening)
	}

	op := graph.Op{
		Name: "LogFiring", Shape: []int{f.rows, f.rules}, Float64: newFiring[float64](f), Float32: newFiring[float32](f),
		Formula: func() graph.Expr {
			l := m.LogDegree(x.Unsqueeze(1), centre, spread)
			for _, opening := range gate {
				l = l.Mul(opening)
			}
			return t.LogFiring(l)
		},
	}
	if f.isDistance() {
		return graph.Apply(op, x, centre.Transpose(), a.Scale(f.factor).Transpose()), true
	}
	return graph.Apply(op, x, centre, a), true
}

// firing describes a fused op, which pools l over the features. With
// t = a (x-c)², l is the factor K times the degree: t or, if bounded, expm1(t).
type firing struct {
	rows, rules, features int
	bounded               bool
	factor                float64
	pool                  pool
	index                 func(lo, hi, logD float64) float64 // q of a power mean
	indexReadsHi          bool
	joint                 *joint
}

type pool int

const (
	poolSum pool = iota
	poolLeast
	poolPowerMean
	poolJoint
)

func (f firing) isDistance() bool { return f.pool == poolSum && !f.bounded }

// manyFeatures is where sifting them begins to be faster than streaming them all.
const manyFeatures = 96

func newFiring[T graph.Float](f firing) graph.Kernel[T] {
	return splitRows(f.rows, 2*f.rules*f.features, 1, func(rows int) graph.Kernel[T] {
		switch f.rows = rows; {
		case f.isDistance():
			return &distance[T]{firing: f}
		case f.pool == poolJoint:
			return &lines[T]{firing: f}
		case f.pool == poolSum || f.features < manyFeatures:
			return &stream[T]{firing: f}
		}
		return &sieve[T]{firing: f}
	})
}

// reach returns the c for which the terms of a power mean below e^-c, beside its
// greatest term of 1, together stay under a tenth of the rounding of their sum.
// They are left out, which saves time and keeps subnormal numbers away.
func reach[T graph.Float](features int) float64 {
	digits := byType[T](53, 24)
	return digits*math.Ln2 + math.Log(10*float64(features))
}

// moments turns Σ g (x-c) and Σ g (x-c)², where g is the gradient of t, into
// the gradients of the centres and of a.
type moments[T graph.Float] struct{ spare [2][]T }

// buffers returns zeroed places for both sums: the gradients, where they are wanted.
func (m *moments[T]) buffers(grads [][]T, size int) (first, second []T) {
	places := [2][]T{grads[1], grads[2]}
	for i := range places {
		if places[i] == nil {
			places[i] = kernel.Scratch(&m.spare[i], size)
			clear(places[i])
		}
	}
	return places[0], places[1]
}

// finish multiplies the first sum by -2a. The second needs nothing more.
func (*moments[T]) finish(first, a []T) {
	kernel.Mul(first, first, a)
	kernel.ShiftScale(first, first, 0, -2)
}

// distance computes Σ_d a (x-c)² from x [N,D], and c and a [D,R].
type distance[T graph.Float] struct {
	firing
	moments[T]
}

func (k *distance[T]) Forward(out []T, in [][]T) {
	clear(out)
	kernel.AddDistances(out, in[0], in[1], in[2], k.rows, k.features, k.rules)
}

func (k *distance[T]) Backward(grads, in [][]T, _, up []T) {
	x, centre, a := in[0], in[1], in[2]
	first, second := k.buffers(grads, len(a))
	kernel.AddDistanceMoments(first, second, x, centre, up, k.rows, k.features, k.rules)
	k.finish(first, a)
	for i := range grads[0] {
		at := i % k.features * k.rules
		for r, g := range up[i/k.features*k.rules:][:k.rules] {
			grads[0][i] += 2 * g * a[at+r] * (x[i] - centre[at+r])
		}
	}
}
