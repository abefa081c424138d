package mars

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/fuzzygrad/fuzzygrad/internal/kernel"
)

// The ridges are the precisions of a normal prior on a rule's points.
const ridgeOnLogits, ridgeOnValues = 2, 16

// A fit is a generalised linear model on the firing strengths of K rules, of which
// the first always fires. Its loss is in nats: the negative log likelihood of N
// rows and C scores, plus a ridge on the points of all rules but the first.
type fit struct {
	Data
	rules   []Rule
	columns [][]float64 // [K][N], the firing strengths
	centre  []float64   // [K·C], where the ridge pulls; nil for zeros
	ridge   float64
	noise   float64 // the variance of the residuals, over that which the link implies

	means    [][]float64 // [C][N], the predictions
	deviance float64     // the likelihood's part of the loss, times noise
}

func newFit(d Data, rules []Rule) *fit {
	if d.Weights == nil {
		d.Weights = slices.Repeat([]float64{1}, d.rows())
	}
	f := &fit{Data: d, ridge: ridgeOnLogits, noise: 1, means: matrix(len(d.Targets), d.rows())}
	if f.regression() {
		f.ridge = ridgeOnValues
	}
	f.ridge = min(f.ridge, floats.Sum(d.Weights)/16) // or it would outweigh a few rows, however clear
	for _, r := range rules {
		f.add(r)
	}
	f.predict()
	return f
}

func matrix(rows, columns int) [][]float64 {
	return slices.Collect(slices.Chunk(make([]float64, rows*columns), columns))
}

func (f *fit) regression() bool { return f.Link == Identity || f.Link == Log }

func (f *fit) add(r Rule) {
	points := make([]float64, len(f.Targets))
	copy(points, r.Points)
	f.rules, f.columns = append(f.rules, Rule{r.Terms, points}), append(f.columns, f.firing(r.Terms))
}

func (f *fit) remove(rule int) {
	f.rules, f.columns = slices.Delete(f.rules, rule, rule+1), slices.Delete(f.columns, rule, rule+1)
	f.predict()
}

// points returns a copy of all, [K·C].
func (f *fit) points() (all []float64) {
	for _, r := range f.rules {
		all = append(all, r.Points...)
	}
	return all
}

func (f *fit) setPoints(all []float64) {
	for _, r := range f.rules {
		all = all[copy(r.Points, all):]
	}
	f.predict()
}

// combine sets dst [C][N] to the scores that some points give.
func (f *fit) combine(dst [][]float64, points []float64) {
	for c, z := range dst {
		clear(z)
		for k, column := range f.columns {
			kernel.AddScaled(z, column, points[k*len(dst)+c])
		}
	}
}

// predict brings means and deviance up to date.
func (f *fit) predict() {
	f.combine(f.means, f.points())
	if f.deviance = 0; f.Link == Softmax {
		f.softmax()
		return
	}
	for c, scores := range f.means {
		for i, z := range scores {
			y, loss := f.Targets[c][i], 0.0
			switch f.Link {
			case Log:
				scores[i] = math.Exp(z)
				loss = scores[i] - y*z
			case Logit:
				e := math.Exp(-math.Abs(z))
				if scores[i], loss = e/(1+e), math.Log(1+e)-y*z; z > 0 {
					scores[i], loss = 1/(1+e), loss+z
				}
			default:
				loss = (z - y) * (z - y) / 2
			}
			f.deviance += f.Weights[i] * loss
		}
	}
}

func (f *fit) softmax() {
	for i, weight := range f.Weights {
		peak, total, loss := math.Inf(-1), 0.0, 0.0
		for _, z := range f.means {
			if z[i] > peak {
				peak = z[i]
			}
		}
		for c, z := range f.means {
			loss -= f.Targets[c][i] * (z[i] - peak)
			z[i] = math.Exp(z[i] - peak)
			total += z[i]
		}
		for _, z := range f.means {
			z[i] /= total
		}
		f.deviance += weight * (loss + math.Log(total))
	}
}

// penalty returns the ridge's strength on a rule.
func (f *fit) penalty(rule int) float64 {
	if rule == 0 {
		return 1e-6
	}
	return f.ridge
}

// drift returns the points less their centre.
func (f *fit) drift() []float64 {
	drift := f.points()
	if f.centre != nil {
		floats.Sub(drift, f.centre)
	}
	return drift
}

func (f *fit) loss() float64 {
	loss := f.deviance / f.noise
	for j, v := range f.drift() {
		loss += f.penalty(j/len(f.Targets)) * v * v / 2
	}
	return loss
}

// estimateNoise sets it from the residuals of a regression.
func (f *fit) estimateNoise() {
	const least = 1e-4
	if !f.regression() {
		return
	}
	var squares, expected float64
	for c, means := range f.means {
		for i, mean := range means {
			r := f.Targets[c][i] - mean
			squares, expected = squares+f.Weights[i]*r*r, expected+f.Weights[i]*f.variance(mean)
		}
	}
	f.noise = max(least, squares/max(expected, least))
}

func (f *fit) variance(mean float64) float64 {
	switch f.Link {
	case Identity:
		return 1
	case Log:
		return mean
	}
	return mean * (1 - mean)
}

// residuals returns the loss's slope down each score, [C][N].
func (f *fit) residuals() [][]float64 {
	all := matrix(len(f.means), f.rows())
	for c, r := range all {
		floats.SubTo(r, f.Targets[c], f.means[c])
		kernel.Mul(r, r, f.Weights)
		floats.Scale(1/f.noise, r)
	}
	return all
}

// curvature returns the loss's second derivative by each row's score, summed over some means and times a factor.
func (f *fit) curvature(means [][]float64, factor float64) []float64 {
	h := make([]float64, f.rows())
	for _, column := range means {
		for i, mean := range column {
			h[i] += f.variance(mean)
		}
	}
	kernel.Mul(h, h, f.Weights)
	floats.Scale(factor/f.noise, h)
	return h
}

// meanCurvature returns one curvature to stand for those of all scores.
func (f *fit) meanCurvature() []float64 {
	free := len(f.means)
	if f.Link == Softmax {
		free--
	}
	return f.curvature(f.means, 1/float64(free))
}

// hessian returns Bᵀ diag(h) B plus the ridge, [K·K], for the firing strengths B.
func (f *fit) hessian(h []float64) []float64 {
	const block = 128
	k := len(f.columns)
	sum, plain, weighted, turned := make([]float64, k*k), make([]float64, k*block), make([]float64, k*block), make([]float64, k*block)
	for start := 0; start < len(h); start += block {
		n := min(block, len(h)-start)
		for j, column := range f.columns {
			copy(plain[j*n:], column[start:start+n])
			kernel.Mul(weighted[j*n:][:n], column[start:start+n], h[start:start+n])
		}
		kernel.Transpose(turned, plain, k, n, k, n)
		kernel.AddMatMul(sum, weighted, turned, k, n, k)
	}
	for j := range k {
		sum[j*k+j] += f.penalty(j)
	}
	return sum
}

// Refit returns the rules with the points that fit the data best, of those that keep to its directions.
func Refit(ctx context.Context, d Data, rules []Rule) ([]Rule, error) {
	f := newFit(d, rules)
	for range 2 {
		f.estimateNoise()
		if err := f.solve(ctx, exactly); err != nil {
			return nil, err
		}
	}
	return f.rules, nil
}

// Imitate is [Refit] to the predictions of other rules, in place of the targets. Where the
// rows leave a choice, the points stay as they are.
func Imitate(ctx context.Context, d Data, rules, others []Rule) ([]Rule, error) {
	d.Targets = newFit(d, others).means
	f := newFit(d, rules)
	f.centre = f.points()
	err := f.solve(ctx, exactly)
	return f.rules, err
}

// Noise returns the variance of a regression's residuals, and 1 for classes.
func Noise(d Data, rules []Rule) float64 {
	f := newFit(d, rules)
	f.estimateNoise()
	return f.noise
}
