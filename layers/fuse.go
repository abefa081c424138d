package layers

import (
	"github.com/fuzzygrad/fuzzygrad/graph"
	"github.com/fuzzygrad/fuzzygrad/internal/kernel"
)

// fuse returns t.LogFiring(m.LogDegree(...)) from one op, if there is one for
// the pair. It goes by the exact types, since a type that embeds one of ours
// may compute something else. Invalid settings are left to the written
// formulas, which report them.
func fuse(m Membership, t TNorm, x, centre, spread graph.Expr) (z graph.Expr, ok bool) {
	f := firing{rows: x.Dim(0), rules: centre.Dim(0), features: x.Dim(1)}
	scale := 1.0
	switch t := t.(type) {
	case Product:
	case GeometricMean:
		scale = 1 / float64(f.features)
	case Minimum:
		f.pool = poolLeast
	case AdaSoftmin:
		f.pool, f.index = poolPowerMean, t.index
	case ADPSoftmin:
		if !t.valid() {
			return z, false
		}
		f.pool, f.index = poolPowerMean, t.index
	default:
		return z, false
	}

	var a graph.Expr // in a (x-c)²
	switch m := m.(type) {
	case Gaussian:
		a = curvature(spread)
	case SpreadlessGaussian:
		a = filled(x.Graph(), -1, centre.Shape()...)
	case BoundedGaussian:
		if !positive(m.K) {
			return z, false
		}
		a, f.bound = curvature(spread), m.K
	default:
		return z, false
	}

	op := graph.Op{Name: "LogFiring", Shape: []int{f.rows, f.rules}}
	if f.pool == poolSum && f.bound == 0 {
		op.Float64, op.Float32 = &distance[float64]{firing: f}, &distance[float32]{firing: f}
		z = graph.Apply(op, x, centre.Transpose(), a.Transpose())
	} else {
		op.Float64, op.Float32 = &stream[float64]{firing: f}, &stream[float32]{firing: f}
		z = graph.Apply(op, x, centre, a)
	}
	if scale != 1 {
		z = z.Scale(scale)
	}
	return z, true
}

// firing describes a fused op, which pools l over the features. With
// t = a (x-c)², l is t itself or, if there is a bound K, K expm1(t).
type firing struct {
	rows, rules, features int
	bound                 float64
	pool                  pool
	index                 func(lo, hi, logD float64) float64 // q of a power mean
}

type pool int

const (
	poolSum pool = iota
	poolLeast
	poolPowerMean
)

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
