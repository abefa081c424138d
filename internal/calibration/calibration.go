// Package calibration makes probabilities of outputs y that were fitted to one-hot targets.
package calibration

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/fuzzygrad/fuzzygrad/internal/index"
	"github.com/fuzzygrad/fuzzygrad/internal/metric"
	"github.com/fuzzygrad/fuzzygrad/internal/prep"
	"github.com/fuzzygrad/fuzzygrad/internal/split"
)

// A Calibration gives the probabilities softmax(Scale (y + Offsets)).
type Calibration struct {
	Scale   float64
	Offsets []float64 // nil for none
}

// A Sample is what a calibration is fitted to.
type Sample struct {
	Outputs *mat.Dense
	Labels  []int
	Weights metric.Weights
}

// thinned returns e or, if it is large, a sample that is ample for so few parameters.
func (e Sample) thinned() Sample {
	const ampleRows = 20_000
	if len(e.Labels) <= ampleRows {
		return e
	}
	rows := split.Rows{Count: len(e.Labels), Labels: e.Labels}.Holdout(ampleRows/float64(len(e.Labels)), rand.New(rand.NewPCG(0, 0)))
	return Sample{prep.PickRows(e.Outputs, rows), index.Pick(e.Labels, rows), index.Pick(e.Weights, rows)}
}

// newton returns the calibration with the least loss, and that loss. The loss is
// convex, so Newton's method finds it.
func (e Sample) newton(withOffsets bool) (Calibration, float64) {
	size := 1
	if withOffsets {
		size += e.Outputs.RawMatrix().Cols
	}
	x, next, step := mat.NewVecDense(size, nil), mat.NewVecDense(size, nil), mat.NewVecDense(size, nil)
	x.SetVec(0, 1)
	loss, gradient, hessian := e.loss(x)
	for range 50 {
		var factor mat.Cholesky
		if !factor.Factorize(hessian) || factor.SolveVecTo(step, gradient) != nil || mat.Dot(step, gradient) < 1e-8 {
			break
		}
		before := loss
		for length := 1.0; loss == before && length > 1e-9; length /= 2 {
			next.AddScaledVec(x, -length, step)
			if l, g, h := e.loss(next); l < loss { // NaN for a negative scale
				x, next, loss, gradient, hessian = next, x, l, g, h
			}
		}
		if loss == before {
			break
		}
	}
	c := Calibration{Scale: x.AtVec(0)}
	if withOffsets {
		c.Offsets = floats.ScaleTo(make([]float64, size-1), 1/c.Scale, x.RawVector().Data[1:])
	}
	return c, loss
}

// loss returns the log loss of softmax(a y + b), summed over the rows, and its
// derivatives. x holds a and then b, if there is one.
//
// As in Platt's method, C rows' worth of doubt is spread over the labels, so that
// a perfect fit does not send a to infinity. Weak priors keep a positive and
// finite where the outputs tell nothing, and b finite for an absent class.
func (e Sample) loss(x *mat.VecDense) (loss float64, gradient *mat.VecDense, hessian *mat.SymDense) {
	const scalePrior, greatScale, offsetPrior = 0.25, 1e6, 0.1
	rows, classes := e.Outputs.Dims()
	masses := make([]float64, classes)
	for i, label := range e.Labels {
		masses[label] += e.Weights.At(i)
	}
	total, doubt := floats.Sum(masses), float64(classes)/float64(rows+classes)

	a, b := x.AtVec(0), x.RawVector().Data[1:]
	loss = scalePrior*(a/greatScale-math.Log(a)) + offsetPrior*floats.Dot(b, b)/2
	g := append([]float64{scalePrior * (1/greatScale - 1/a)}, floats.ScaleTo(make([]float64, len(b)), offsetPrior, b)...)
	hessian = mat.NewSymDense(x.Len(), nil)
	add := func(i, j int, v float64) { hessian.SetSym(i, j, hessian.At(i, j)+v) }
	add(0, 0, scalePrior/(a*a))
	for c := range b {
		add(1+c, 1+c, offsetPrior)
	}

	z, target, p := make([]float64, classes), make([]float64, classes), make([]float64, 1+classes)
	padded, p := mat.NewVecDense(x.Len(), p[:x.Len()]), p[1:] // p in the places of b
	for i, label := range e.Labels {
		y, weight := e.Outputs.RawRowView(i), e.Weights.At(i)*float64(rows)/total
		floats.ScaleTo(z, a, y)
		floats.Add(z[:len(b)], b)
		floats.AddConst(-floats.LogSumExp(z), z)
		for c := range p {
			p[c], target[c] = math.Exp(z[c]), doubt*masses[c]/total
		}
		target[label] += 1 - doubt
		mean := floats.Dot(p, y)
		loss -= weight * floats.Dot(target, z)
		g[0] += weight * (mean - floats.Dot(target, y))
		for c := range p {
			add(0, 0, weight*p[c]*(y[c]-mean)*(y[c]-mean))
		}
		for c := range b {
			g[1+c] += weight * (p[c] - target[c])
			add(0, 1+c, weight*p[c]*(y[c]-mean))
			add(1+c, 1+c, weight*p[c])
		}
		hessian.SymRankOne(hessian, -weight, padded)
	}
	return loss, mat.NewVecDense(x.Len(), g), hessian
}

// Fit takes offsets only if they earn their C - 1 parameters by
// Akaike's criterion, as they can change which class is predicted.
func (e Sample) Fit() Calibration {
	e = e.thinned()
	plain, plainLoss := e.newton(false)
	if shifted, loss := e.newton(true); plainLoss-loss > float64(e.Outputs.RawMatrix().Cols-1) {
		return shifted
	}
	return plain
}
