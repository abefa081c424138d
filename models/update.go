package models

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/fuzzygrad/fuzzygrad/graph"
	"github.com/fuzzygrad/fuzzygrad/internal/errs"
	"github.com/fuzzygrad/fuzzygrad/internal/metric"
	"github.com/fuzzygrad/fuzzygrad/internal/ridge"
	"github.com/fuzzygrad/fuzzygrad/internal/rowwise"
	"github.com/fuzzygrad/fuzzygrad/losses"
)

// beginAt makes a model the start of the draft.
func (d *Draft) beginAt(m *Model) (err error) {
	s := &d.spec
	*s, d.start = s.withoutTransforms(), m.module
	s.Phases = nil
	if n := asTSK(m.module); n != nil {
		s.Order, s.SharedSlope = n.Consequent.Order, s.SharedSlope && n.Consequent.Reads == nil
	} else if s.LeastSquares != nil || s.DropRule > 0 {
		return errors.New("models: least squares and DropRule need a start that is one plain TSK layer")
	}
	own := headOf(s.RegressionLoss)
	statistics, _ := statisticsOf(own)
	switch {
	case m.head != nil && (isSquaredError(s.RegressionLoss) || registry.Describe(own) == registry.Describe(m.head)):
		s.RegressionLoss = m.head
	case m.Classes() == nil && (m.head != nil || len(statistics) != 1 || statistics[0].Log):
		return fmt.Errorf("models: the outputs of the model to start from do not suit the loss %s", registry.Describe(s.RegressionLoss))
	}

	rng, learnt := s.random(streamRehearsal), m.record.EarlierRows+m.record.Rows+m.record.ValidationRows
	table, err := d.table.Conform(m.encoder.Schema)
	if err != nil {
		return err
	}
	if m.encoder.IsAmong(table, learnt, rng) {
		learnt = 0
	}
	d.record.EarlierRows = int(math.Round(float64(learnt) * (1 - s.Forget)))
	if d.encoder = m.encoder.Widened(table, d.record.EarlierRows); d.record.EarlierRows == 0 {
		return nil
	}
	d.earlier = &earlierRows{rows: d.record.EarlierRows, x: m.encoder.Imitate(rng)}
	d.earlier.y, err = finite(m.output.Apply(d.earlier.x))
	return err
}

// earlierRows stands in for the rows that a model has learnt from and does not hold: random rows x that are
// spread as those were, with the model's outputs y. This is pseudo-rehearsal (Robins, 1995).
type earlierRows struct {
	rows int
	x, y *mat.Dense
}

func (e *earlierRows) weight() float64 {
	if e == nil {
		return 0
	}
	return float64(e.rows)
}

// rehearse returns the mean loss of the new rows, of which x is a batch, and the earlier ones together.
// On those, the loss is the distance from the earlier outputs: a cross-entropy for logits, and else a square.
func (e *earlierRows) rehearse(x graph.Expr, rows int, onLogits bool, network, loss func(graph.Expr) graph.Expr) graph.Expr {
	const batch = 128
	g, n := x.Graph(), x.Dim(0)
	picks := g.Uniform(batch).Scale(float64(rowsOf(e.x))).Floor().Clamp(0, float64(rowsOf(e.x)-1))
	pick := func(m *mat.Dense) graph.Expr {
		return g.Constant(m.RawMatrix().Data, rowsOf(m), columnsOf(m)).Take(0, picks)
	}
	y := network(x.Concat(0, pick(e.x)))
	drift := losses.HalfSquaredError{}.Of(y.Slice(0, n, n+batch), pick(e.y))
	if onLogits {
		drift = losses.CrossEntropy{}.Of(y.Slice(0, n, n+batch), pick(e.y).Softmax(1)).Sub(losses.CrossEntropy{}.Of(pick(e.y), pick(e.y).Softmax(1)))
	}
	share := e.weight() / (e.weight() + float64(rows))
	return loss(y.Slice(0, 0, n)).Scale(1 - share).Add(drift.Scale(share))
}

// mostGramColumns bounds the least-squares systems whose matrix a model keeps.
const mostGramColumns = 256

// update is recursive least squares: it moves the start's polynomials W, with the sets held, by
//
//	(G + HᵀH + ridge I)⁻¹ Hᵀ(Y - HW),
//
// where G is HᵀH of the earlier rows. If the start has not kept that, it is estimated.
func (r *regression) update(ctx context.Context) error {
	start, n := r.spec.Start, r.Network
	columns, before := n.Antecedent.Rules()*int(r.terms), n.Consequent
	if before.Support != nil || before.Reads != nil || n.Transforms != nil || columns > r.spec.LeastSquares.MaxSize || r.Labels != nil && start.record.Ridge == 0 {
		return errors.New("models: least squares cannot update this start without forgetting; " +
			"fit on the old and new rows together, or set LeastSquares to nil to go on by gradient")
	}
	predicted, err := start.outputs(r.X)
	if err != nil {
		return err
	}
	r.targets.Sub(r.Y, predicted)
	for i := range r.Count() {
		row := r.targets.RawRowView(i)
		if r.Labels != nil { // only the differences between the classes' outputs matter
			floats.AddConst(-floats.Sum(row)/float64(len(row)), row)
		}
		floats.Scale(metric.Weights(r.roots).At(i), row)
	}
	monomials, scales, err := r.monomials()
	if err != nil {
		return err
	}
	prior, err := r.earlierGram(monomials, slices.Repeat(scales, n.Antecedent.Rules()))
	if err != nil {
		return err
	}
	r.record.Ridge = cmp.Or(start.record.Ridge, slices.Min(r.spec.LeastSquares.Ridges))
	if _, err := r.solvePrimal(ctx, monomials, scales, ridge.Choice{Ridges: []float64{r.record.Ridge}, Prior: prior}); err != nil {
		return errs.Wrap(err, "models")
	}
	for i, p := range graph.ParamsOf(n.Consequent.Bias, n.Consequent.Slope) {
		floats.Add(p.Data, []*graph.Param{before.Bias, before.Slope}[i].Data)
	}
	n.Consequent.Offset, r.record.Optimizer = before.Offset, "recursive least squares"
	return nil
}

// earlierGram returns G for columns with the given scales.
func (r *regression) earlierGram(monomials *rowwise.Func, scales []float64) (*mat.Dense, error) {
	start, columns := r.spec.Start, len(scales)
	if len(start.gram) == columns*columns {
		gram := mat.NewDense(columns, columns, slices.Clone(start.gram))
		gram.Apply(func(i, j int, v float64) float64 { return (1 - r.spec.Forget) * v * scales[i] * scales[j] }, gram)
		return gram, nil
	}
	weights, errWeights := finite(r.ofFeatures(columns, r.Network.Antecedent.Weights).Apply(r.earlier.x))
	terms, errTerms := finite(monomials.Apply(r.earlier.x))
	if err := cmp.Or(errWeights, errTerms); err != nil {
		return nil, err
	}
	h := rowProducts(weights, terms)
	gram := ridge.Product(mat.DenseCopyOf(h.T()), h)
	gram.Scale(r.earlier.weight()/float64(rowsOf(h)), gram)
	return gram, nil
}
