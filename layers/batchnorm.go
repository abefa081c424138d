package layers

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/fuzzygrad/fuzzygrad/graph"
)

// BatchNorm standardises the terms of a consequent during training (Cui, Wu and
// Huang, 2020):
//
//	x' = Scale (x - mean) / √(variance + 1e-5) + Offset
//
// Afterwards it can be folded into the consequent, which leaves plain rules.
type BatchNorm struct {
	Scale    *graph.Param `json:"scale"` // [P], learnt
	Offset   *graph.Param `json:"offset"`
	Mean     *graph.Param `json:"mean"` // [P], running averages
	Variance *graph.Param `json:"variance"`
	Batches  *graph.Param `json:"batches"` // a scalar: how many the averages have seen
}

// Describe implements [Describer].
func (*BatchNorm) Describe() (name, formula string) {
	return "batch-norm", "scale * (v - mean) / sqrt(variance + 1e-5) + offset"
}

const (
	normEpsilon       = 1e-5
	batchNormMomentum = 0.1
)

// NewBatchNorm returns a layer for the given number of terms.
func NewBatchNorm(terms int) *BatchNorm {
	return &BatchNorm{
		Scale:    graph.NewParam("batch scale", graph.Slope, terms).Fill(1),
		Offset:   graph.NewParam("batch offset", graph.Bias, terms),
		Mean:     graph.NewParam("batch mean", graph.State, terms),
		Variance: graph.NewParam("batch variance", graph.State, terms).Fill(1),
		Batches:  graph.NewParam("batches", graph.State),
	}
}

// Build implements [Builder].
func (b *BatchNorm) Build(shape []int, _ *rand.Rand) { *b = *NewBatchNorm(shape[0]) }

// Output normalises x [N,P] by the running averages. In training it takes the batch's
// own mean and biased variance, and updates the averages, which take the unbiased one.
// The t-th batch enters them with weight max(0.1, 1/t), so they owe nothing to their
// starting values. A batch of one row has no variance, and goes by the averages.
func (b *BatchNorm) Output(x graph.Expr) graph.Expr {
	g, rows := x.Graph(), float64(x.Dim(0))
	if rows == 1 || !g.Training() {
		return b.rescale(x.Sub(g.Param(b.Mean)), g.Param(b.Variance))
	}
	mean := x.Mean(0)
	centred := x.Sub(mean)
	variance := centred.Square().Mean(0)

	batches := g.Param(b.Batches).Shift(1)
	g.Update(b.Batches, batches)
	weight := batches.Reciprocal().Clamp(batchNormMomentum, 1)
	blend := func(p *graph.Param, latest graph.Expr) {
		g.Update(p, latest.Sub(g.Param(p)).Mul(weight).Add(g.Param(p)))
	}
	blend(b.Mean, mean)
	blend(b.Variance, variance.Scale(rows/(rows-1)))
	return b.rescale(centred, variance)
}

func (b *BatchNorm) rescale(centred, variance graph.Expr) graph.Expr {
	g := centred.Graph()
	factor := g.Param(b.Scale).Div(variance.Shift(normEpsilon).Sqrt())
	return centred.Mul(factor).Add(g.Param(b.Offset))
}

// Fold changes c so that it gives for raw terms what it gave for
// them once normalised by the running averages.
func (b *BatchNorm) Fold(c *Consequent) error {
	terms := dim(b.Scale, 0)
	if !holds(b.Scale, terms) || !holds(b.Offset, terms) || !holds(b.Mean, terms) || !holds(b.Variance, terms) {
		return errors.New("layers: the arrays of a batch normalisation are missing or differ in length")
	}
	scale, offset := slices.Clone(b.Scale.Data), slices.Clone(b.Offset.Data)
	for p := range scale {
		scale[p] /= math.Sqrt(b.Variance.Data[p] + normEpsilon)
		offset[p] -= scale[p] * b.Mean.Data[p]
	}
	return c.absorb(scale, offset)
}
