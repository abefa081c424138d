package mars

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// The gains, in nats, below which Newton's method stops.
const roughly, exactly = 0.5, 1e-6

// bounds returns the least and greatest value of each point. The directions hold if each rule that reads
// such a feature has the right sign and, among several classes, gives points to the positive one alone.
func (f *fit) bounds() (least, greatest []float64) {
	for _, r := range f.rules {
		sign, ok := f.sign(r.Terms)
		for c := range r.Points {
			lo, hi := math.Inf(-1), math.Inf(1)
			switch {
			case !ok || sign != 0 && f.Link == Softmax && c != f.Positive:
				lo, hi = 0, 0
			case sign > 0:
				lo = 0
			case sign < 0:
				hi = 0
			}
			least, greatest = append(least, lo), append(greatest, hi)
		}
	}
	return least, greatest
}

// solve minimises the loss within the bounds, by projected Newton steps (Bertsekas, 1982).
func (f *fit) solve(ctx context.Context, tolerance float64) error {
	const mostSteps, shortest = 40, 1e-4
	least, greatest := f.bounds()
	project := func(points []float64) []float64 {
		for j, v := range points {
			points[j] = max(least[j], min(greatest[j], v))
		}
		return points
	}
	if points := project(f.points()); !slices.Equal(points, f.points()) {
		f.setPoints(points)
	}
	for range mostSteps {
		if err := ctx.Err(); err != nil {
			return err
		}
		points, descent, before := f.points(), f.descent(), f.loss()
		held := make([]bool, len(points))
		for j, v := range points {
			if held[j] = v == least[j] && descent[j] <= 0 || v == greatest[j] && descent[j] >= 0; held[j] {
				descent[j] = 0
			}
		}
		step := f.newtonStep(descent, held)
		for length := 1.0; ; length /= 2 {
			if length < shortest {
				f.setPoints(points)
				return nil
			}
			if f.setPoints(project(floats.AddScaledTo(make([]float64, len(points)), points, length, step))); f.loss() <= before+exactly {
				break
			}
		}
		// A step that gains just what a parabola promises has reached the bottom.
		if gain, promised := before-f.loss(), floats.Dot(descent, step)/2; promised < tolerance || math.Abs(gain-promised) < tolerance/10 && !slices.Contains(held, true) {
			break
		}
	}
	return nil
}

// descent returns minus the gradient by the points.
func (f *fit) descent() []float64 {
	descent, residuals := f.drift(), f.residuals()
	for j, v := range descent {
		rule, c := j/len(residuals), j%len(residuals)
		descent[j] = floats.Dot(f.columns[rule], residuals[c]) - f.penalty(rule)*v
	}
	return descent
}

// newtonStep solves H step = descent for the points that are not held. H has a block for each score.
// Softmax also couples the blocks, which then precondition conjugate gradients.
func (f *fit) newtonStep(descent []float64, held []bool) []float64 {
	const mostIterations, reduction = 12, 1e-3
	k, scores := len(f.rules), len(f.means)
	blocks := make([]cholesky, scores)
	for c := range blocks {
		h := f.hessian(f.curvature(f.means[c:c+1], 1))
		for j := range h {
			if row, column := j/k, j%k; row != column && (held[row*scores+c] || held[column*scores+c]) {
				h[j] = 0
			}
		}
		blocks[c] = factorise(h, k)
	}
	byBlocks := func(v []float64) []float64 {
		solved, part := make([]float64, len(v)), make([]float64, k)
		for c, block := range blocks {
			for j := range part {
				part[j] = v[j*scores+c]
			}
			block.forward(part)
			block.backward(part)
			for j := range part {
				solved[j*scores+c] = part[j]
			}
		}
		return solved
	}
	direction := byBlocks(descent)
	if f.Link != Softmax {
		return direction
	}
	step, rest, scratch := make([]float64, len(descent)), slices.Clone(descent), matrix(scores+1, f.rows())
	first := floats.Dot(rest, direction)
	for i, size := 0, first; i < mostIterations && size > reduction*first; i++ {
		bent := f.softmaxHessianTimes(direction, held, scratch)
		length := size / floats.Dot(direction, bent)
		floats.AddScaled(step, length, direction)
		floats.AddScaled(rest, -length, bent)
		next, before := byBlocks(rest), size
		size = floats.Dot(rest, next)
		floats.AddScaledTo(direction, next, size/before, direction)
	}
	return step
}

// softmaxHessianTimes uses that a row's Hessian by its scores is diag(p) - p pᵀ.
func (f *fit) softmaxHessianTimes(v []float64, held []bool, scratch [][]float64) []float64 {
	mean, change := scratch[0], scratch[1:]
	f.combine(change, v)
	clear(mean)
	for c, p := range f.means {
		for i, z := range change[c] {
			mean[i] += p[i] * z
		}
	}
	for c, p := range f.means {
		for i, z := range change[c] {
			change[c][i] = f.Weights[i] * p[i] * (z - mean[i])
		}
	}
	product := make([]float64, len(v))
	for j := range product {
		if rule := j / len(change); !held[j] {
			product[j] = floats.Dot(f.columns[rule], change[j%len(change)]) + f.penalty(rule)*v[j]
		}
	}
	return product
}

// A cholesky holds the rows of L, up to the diagonal, where L Lᵀ is a Hessian.
type cholesky [][]float64

// factorise overwrites h [k·k]. A pivot that rounding has spoilt is raised, so that it never fails.
func factorise(h []float64, k int) (l cholesky) {
	for i := range k {
		row := h[i*k:][:i+1]
		l.forward(row[:i])
		row[i] = math.Sqrt(max(row[i]-floats.Dot(row[:i], row[:i]), 1e-12*row[i]))
		l = append(l, row)
	}
	return l
}

// forward replaces v by L⁻¹v.
func (l cholesky) forward(v []float64) {
	for i, row := range l {
		sum := v[i]
		for j, x := range v[:i] {
			sum -= row[j] * x
		}
		v[i] = sum / row[i]
	}
}

// backward replaces v by L⁻ᵀv.
func (l cholesky) backward(v []float64) {
	for i, row := range slices.Backward(l) {
		v[i] /= row[i]
		floats.AddScaled(v[:i], -v[i], row[:i])
	}
}
