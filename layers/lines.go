package layers

import (
	"math"

	"github.com/fuzzygrad/fuzzygrad/graph"
	"github.com/fuzzygrad/fuzzygrad/internal/kernel"
)

// A joint is a t-norm that [lines] computes: ALE-softmin if q is 0, and otherwise
// Yager's or Dombi's.
type joint struct {
	q     float64
	dombi bool
}

// jointOf returns nil unless t is such a t-norm, and there are enough features to
// fill the vector kernels. Below Q = 1/2, memberships of 1 need the written formula.
func jointOf(t TNorm, features int) *joint {
	const fewest = 16
	if features < fewest {
		return nil
	}
	var j joint
	switch t := t.(type) {
	case ALESoftmin:
		return &j
	case Yager:
		j.q = t.Q
	case Dombi:
		j = joint{t.Q, true}
	case AdaptiveYager:
		j.q = t.For(features).Q
	case AdaptiveDombi:
		if positive(t.K-1) && t.Least > 0 && t.Least < 1 {
			j = joint{t.For(features).Q, true}
		}
	}
	if !positive(j.q) || j.q < 0.5 {
		return nil
	}
	return &j
}

// lines computes a [joint] from x [N,D], and c and a [R,D], for one row and rule
// at a time. Each feature takes several exponentials, so unlike the other fused
// ops it keeps one array [N,R,D] for Backward, where the formula needs dozens.
type lines[T graph.Float] struct {
	firing
	moments[T]
	held bool

	slope, scale []T // ∂z/∂t is slope [N,R,D] times scale [N,R]
	hi           []T // [N,R]: the greatest l, a constant of ALE-softmin
	t, l, u      []T // [D]
}

// negligible is the logarithm of a term that no sum beside 1 can feel.
const negligible = -80

func (k *lines[T]) Hold(on bool) { k.held = on }

func (k *lines[T]) line(array []T, i int) []T { return array[i*k.features:][:k.features] }

func (k *lines[T]) Forward(out []T, in [][]T) {
	slopes, scale := kernel.Scratch(&k.slope, len(out)*k.features), kernel.Scratch(&k.scale, len(out))
	t, l := kernel.Scratch(&k.t, k.features), kernel.Scratch(&k.l, k.features)
	kernel.Scratch(&k.u, k.features)
	kernel.Scratch(&k.hi, len(out))
	for rule := range k.rules {
		for n := range k.rows {
			at := n*k.rules + rule
			lo, hi := kernel.SquaresRange(l, k.line(in[0], n), k.line(in[1], rule), k.line(in[2], rule))
			if k.bounded {
				kernel.Expm1(t, l)
				kernel.ShiftScale(l, t, 0, T(k.factor))
				lo, hi = kernel.MinMax(l)
			}
			if !k.held {
				k.hi[at] = hi
			}
			slope, z, outer := k.line(slopes, at), logZero, 0.0
			switch {
			case float64(lo) == logZero:
			case k.joint.q == 0:
				z, outer = k.softmin(slope, k.hi[at])
			default:
				z, outer = k.norm(slope)
			}
			if out[at], scale[at] = T(z), T(outer*k.factor); k.bounded {
				kernel.AddProduct(slope, slope, t) // expm1' = 1 + expm1
			}
		}
	}
}

// softmin returns the ALE-softmin z of k.l, and sets slope so that ∂z/∂l = slope outer.
func (k *lines[T]) softmin(slope []T, hi T) (z, outer float64) {
	v := k.u
	kernel.ShiftScale(v, k.l, -hi, 1)
	kernel.Exp(v, v)
	least, _ := kernel.MinMax(v)
	kernel.ShiftScale(slope, v, -least, -aleReach)
	kernel.ExpAbove(slope, slope, negligible)
	total := float64(kernel.Sum(slope))
	kernel.Mul(slope, slope, v)
	h := float64(least) - math.Log(total)/aleReach
	if h < float64(smallest[T]()) {
		return logZero, 0
	}
	return float64(hi) + math.Log(h), 1 / (total * h)
}

// norm is softmin for Yager's and Dombi's t-norm, which are functions of the
// q-norm of e^a: of 1 - μ, or of (1 - μ) / μ.
func (k *lines[T]) norm(slope []T) (z, outer float64) {
	q, complement, a := k.joint.q, k.u, slope
	kernel.Expm1(complement, k.l)
	kernel.ShiftScale(complement, complement, -smallest[T](), -1)
	if kernel.Log(a, complement); k.joint.dombi {
		kernel.Sub(a, a, k.l)
	}
	_, greatest := kernel.MinMax(a)
	kernel.ShiftScale(slope, a, -greatest, T(q))
	kernel.ExpAbove(slope, slope, negligible)
	total := float64(kernel.Sum(slope))
	logNorm := float64(greatest) + math.Log(total)/q
	kernel.Div(slope, slope, complement)
	switch {
	case k.joint.dombi:
		return -max(logNorm, 0) - math.Log1p(math.Exp(-math.Abs(logNorm))), 1 / (total * (1 + math.Exp(-logNorm)))
	case logNorm > -float64(smallest[T]()):
		return logZero, 0
	}
	kernel.ShiftScale(complement, complement, -1, -1)
	kernel.Mul(slope, slope, complement)
	odds := 1 / math.Expm1(-logNorm)
	return -math.Log1p(odds), odds / total
}

func (k *lines[T]) Backward(grads, in [][]T, _, up []T) {
	first, second := k.buffers(grads, len(in[2]))
	gap, term := k.t, k.u
	for rule := range k.rules {
		for n := range k.rows {
			at := n*k.rules + rule
			g := up[at] * k.scale[at]
			if g == 0 {
				continue
			}
			kernel.Sub(gap, k.line(in[0], n), k.line(in[1], rule))
			kernel.Mul(term, k.line(k.slope, at), gap)
			kernel.ShiftScale(term, term, 0, g)
			kernel.Add(k.line(first, rule), k.line(first, rule), term)
			kernel.AddProduct(k.line(second, rule), term, gap)
			if grads[0] != nil {
				kernel.Add(term, term, term)
				kernel.AddProduct(k.line(grads[0], n), term, k.line(in[2], rule))
			}
		}
	}
	k.finish(first, in[2])
}
