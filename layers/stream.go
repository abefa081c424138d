package layers

import (
	"math"
	"slices"

	"github.com/fuzzygrad/fuzzygrad/graph"
	"github.com/fuzzygrad/fuzzygrad/internal/kernel"
)

// tileSize is the number of degrees that a stream holds at once, unless one
// row has more.
const tileSize = 1024

// stream computes any fused firing from x [N,D], and c and a [R,D]. It takes
// one rule and a few rows at a time, and in Backward computes their degrees
// again. It works on l/K, and applies K to the pooled values.
type stream[T graph.Float] struct {
	firing
	moments[T]
	held          bool
	degree, share []T // one tile each
	q, lo, total  []T // [N,R]: a power mean's terms are exp(q K (l/K - lo))
}

func (k *stream[T]) Hold(on bool) { k.held = on }

func (k *stream[T]) tileRows() int { return max(1, min(k.rows, tileSize/k.features)) }

// line returns row i of an array that has a column for each feature.
func (k *stream[T]) line(array []T, i int) []T { return array[i*k.features:][:k.features] }

func (k *stream[T]) factor() T {
	if k.bound == 0 {
		return 1
	}
	return T(k.bound)
}

// tile returns l/K for a rule and the rows from start on, with as much scratch space.
func (k *stream[T]) tile(in [][]T, rule, start int) (degree, share []T, rows int) {
	rows = min(k.tileRows(), k.rows-start)
	degree = kernel.Scratch(&k.degree, k.tileRows()*k.features)[:rows*k.features]
	share = kernel.Scratch(&k.share, len(k.degree))[:len(degree)]
	centre, a := k.line(in[1], rule), k.line(in[2], rule)
	for i := range rows {
		kernel.WeightedSquares(k.line(degree, i), k.line(in[0], start+i), centre, a)
	}
	if k.bound != 0 {
		kernel.Expm1(degree, degree)
	}
	return degree, share, rows
}

// terms sets share to the terms of the power means of a tile.
func (k *stream[T]) terms(share, degree []T, rule, start, rows int) {
	for i := range rows {
		at := (start+i)*k.rules + rule
		kernel.ShiftScale(k.line(share, i), k.line(degree, i), -k.lo[at], k.q[at]*k.factor())
	}
	kernel.Exp(share, share)
}

func (k *stream[T]) Forward(out []T, in [][]T) {
	q, lo, total := kernel.Scratch(&k.q, len(out)), kernel.Scratch(&k.lo, len(out)), kernel.Scratch(&k.total, len(out))
	factor, logD := k.factor(), math.Log(float64(k.features))
	for rule := range k.rules {
		for start := 0; start < k.rows; start += k.tileRows() {
			degree, share, rows := k.tile(in, rule, start)
			for i := range rows {
				at := (start+i)*k.rules + rule
				if k.pool == poolSum {
					out[at] = factor * kernel.Sum(k.line(degree, i))
					continue
				}
				least, greatest := kernel.MinMax(k.line(degree, i))
				lo[at], out[at] = least, factor*least
				if k.pool == poolPowerMean && !k.held {
					q[at] = T(k.index(float64(factor*least), float64(factor*greatest), logD))
				}
			}
			if k.pool != poolPowerMean {
				continue
			}
			k.terms(share, degree, rule, start, rows)
			for i := range rows {
				at := (start+i)*k.rules + rule
				total[at] = kernel.Sum(k.line(share, i))
				out[at] += T(math.Log(float64(total[at]))-logD) / q[at]
			}
		}
	}
}

func (k *stream[T]) Backward(grads, in [][]T, _, up []T) {
	first, second := k.buffers(grads, len(in[2]))
	for rule := range k.rules {
		centre, a := k.line(in[1], rule), k.line(in[2], rule)
		for start := 0; start < k.rows; start += k.tileRows() {
			share, rows := k.shares(in, rule, start)
			for i := range rows {
				at, x := (start+i)*k.rules+rule, k.line(in[0], start+i)
				scale := up[at] * k.factor()
				if k.pool == poolPowerMean {
					scale /= k.total[at]
				}
				kernel.AddMoments(k.line(first, rule), k.line(second, rule), x, centre, k.line(share, i), scale)
				if grads[0] != nil {
					dx := k.line(grads[0], start+i)
					for d, s := range k.line(share, i) {
						dx[d] += 2 * scale * s * a[d] * (x[d] - centre[d])
					}
				}
			}
		}
	}
	k.finish(first, in[2])
}

// shares returns dz/dt for a tile, but for the factor K and a power mean's total.
func (k *stream[T]) shares(in [][]T, rule, start int) (share []T, rows int) {
	degree, share, rows := k.tile(in, rule, start)
	switch k.pool {
	case poolSum:
		kernel.Fill(share, 1)
	case poolLeast:
		clear(share)
		for i := range rows {
			k.line(share, i)[max(0, slices.Index(k.line(degree, i), k.lo[(start+i)*k.rules+rule]))] = 1
		}
	case poolPowerMean:
		k.terms(share, degree, rule, start, rows)
	}
	if k.bound != 0 {
		kernel.AddProduct(share, share, degree) // expm1' = 1 + expm1
	}
	return share, rows
}
