package layers

import (
	"errors"
	"math/rand/v2"

	"github.com/fuzzygrad/fuzzygrad/graph"
)

// LayerNorm standardises each row by its own mean and biased variance:
//
//	x' = Scale (x - mean) / √(variance + 1e-5) + Offset
//
// It serves for the terms of a consequent, and for the rule weights, as in HTSK-LN
// (Cui et al., 2022). Those then no longer sum to 1, which calls for a
// [Consequent.Offset]; HTSK-LN-ReLU also drops the negative ones.
type LayerNorm struct {
	Scale  *graph.Param `json:"scale"` // [P]
	Offset *graph.Param `json:"offset"`
}

// Describe implements [Describer].
func (*LayerNorm) Describe() (name, formula string) {
	return "layer-norm", "scale * (v - mean(v)) / sqrt(mean((v - mean(v))^2) + 1e-5) + offset"
}

// NewLayerNorm returns a layer for rows of the given length.
func NewLayerNorm(width int) *LayerNorm {
	return &LayerNorm{graph.NewParam("layer scale", graph.Slope, width).Fill(1), graph.NewParam("layer offset", graph.Bias, width)}
}

// Build implements [Builder].
func (l *LayerNorm) Build(shape []int, _ *rand.Rand) { *l = *NewLayerNorm(shape[0]) }

// Output normalises x [N,P].
func (l *LayerNorm) Output(x graph.Expr) graph.Expr {
	g := x.Graph()
	if len(x.Shape()) != 2 || !holds(l.Scale, x.Dim(1)) || !holds(l.Offset, x.Dim(1)) {
		return g.Errorf("layers: a layer normalisation of width %d cannot take inputs %v", dim(l.Scale, 0), x.Shape())
	}
	centred := x.Sub(x.Mean(1).Unsqueeze(1))
	deviation := centred.Square().Mean(1).Shift(normEpsilon).Sqrt()
	return centred.Div(deviation.Unsqueeze(1)).Mul(g.Param(l.Scale)).Add(g.Param(l.Offset))
}

// Fold moves Scale and Offset into c, whose terms l normalises, and leaves them
// at 1 and 0. The rows' own statistics cannot be folded, so l is still needed.
func (l *LayerNorm) Fold(c *Consequent) error {
	if l.Scale == nil || l.Offset == nil {
		return errors.New("layers: a layer normalisation needs a scale and an offset")
	}
	if err := c.absorb(l.Scale.Data, l.Offset.Data); err != nil {
		return err
	}
	l.Scale.Fill(1)
	l.Offset.Fill(0)
	return nil
}
