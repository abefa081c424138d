package training

import (
	"gonum.org/v1/gonum/mat"

	"github.com/fuzzygrad/fuzzygrad/graph"
	"github.com/fuzzygrad/fuzzygrad/losses"
)

// A Rehearsal stands in for the rows that a model has learnt from and does not hold: random rows X that are
// spread as those were, with the model's outputs Y. This is pseudo-rehearsal (Robins, 1995).
type Rehearsal struct {
	Rows int
	X, Y *mat.Dense
}

// Weight returns the number of earlier rows, or 0 for nil.
func (e *Rehearsal) Weight() float64 {
	if e == nil {
		return 0
	}
	return float64(e.Rows)
}

// Loss returns the mean loss of the new rows, of which x is a batch, and the earlier ones together.
// On those, the loss is the distance from the earlier outputs: a divergence for logits and likelihoods, and else a square.
func (e *Rehearsal) Loss(x graph.Expr, rows int, kind losses.Loss, network, loss func(graph.Expr) graph.Expr) graph.Expr {
	const batch = 128
	g, n := x.Graph(), x.Dim(0)
	picks := g.Uniform(batch).Scale(float64(e.X.RawMatrix().Rows)).Floor().Clamp(0, float64(e.X.RawMatrix().Rows-1))
	pick := func(m *mat.Dense) graph.Expr {
		return g.Constant(m.RawMatrix().Data, m.RawMatrix().Rows, m.RawMatrix().Cols).Take(0, picks)
	}
	y := network(x.Concat(0, pick(e.X)))
	drift := distance(kind, y.Slice(0, n, n+batch), pick(e.Y))
	share := e.Weight() / (e.Weight() + float64(rows))
	return loss(y.Slice(0, 0, n)).Scale(1 - share).Add(drift.Scale(share))
}

func distance(kind losses.Loss, output, from graph.Expr) graph.Expr {
	switch kind := kind.(type) {
	case losses.Likelihood:
		return kind.Divergence(output, from)
	case losses.OnLogits:
		return losses.CrossEntropy{}.Of(output, from.Softmax(1)).Sub(losses.CrossEntropy{}.Of(from, from.Softmax(1)))
	}
	return losses.HalfSquaredError{}.Of(output, from)
}
