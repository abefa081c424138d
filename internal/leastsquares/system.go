// Package leastsquares solves for the polynomials of a TSK network by ridge regression.
package leastsquares

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/fuzzygrad/fuzzygrad/graph"
	"github.com/fuzzygrad/fuzzygrad/internal/calibration"
	"github.com/fuzzygrad/fuzzygrad/internal/metric"
	"github.com/fuzzygrad/fuzzygrad/internal/poly"
	"github.com/fuzzygrad/fuzzygrad/internal/prep"
	"github.com/fuzzygrad/fuzzygrad/internal/ridge"
	"github.com/fuzzygrad/fuzzygrad/internal/rowwise"
	"github.com/fuzzygrad/fuzzygrad/layers"
)

// Settings are those of a [System].
type Settings struct {
	Order int
	// Averaged divides the inner product of two rows' features by their number.
	Averaged bool
	// Polynomial asks for coefficients even where the rows themselves would be fewer.
	Polynomial bool
}

// A System is the least-squares problem of a network's sets on some rows. Row i of it
// is multiplied by the root of that row's weight.
type System struct {
	// Gram [P,P] is HᵀH after a primal solution of few columns, for unscaled monomials, and otherwise nil.
	Gram []float64

	Settings
	prep.Examples
	network *layers.TSK
	roots   []float64  // nil if the rows count alike
	targets *mat.Dense // y, times the roots
	firing  *mat.Dense // the rule weights, times the roots
	inputs  int        // that the rules read
	gain    float64
	terms   float64 // monomials of a rule, the constant included
}

// New returns the system of a network, whose consequent it will replace.
func New(n *layers.TSK, rows prep.Examples, s Settings) (_ *System, err error) {
	_, columns := rows.X.Dims()
	r := &System{Settings: s, Examples: rows, network: n, gain: 1, inputs: n.Features(graph.New(graph.Float64).Zeros(1, columns)).Dim(1)}
	if r.terms = poly.Count(r.inputs, s.Order) + 1; s.Averaged {
		r.gain /= float64(r.inputs)
	}
	if r.targets = mat.DenseCopyOf(r.Y); r.Labels != nil {
		floats.AddConst(-1/float64(columnsOf(r.Y)), r.targets.RawMatrix().Data)
	}
	if r.firing, err = prep.Finite(r.ofFeatures(n.Antecedent.Rules()*n.Antecedent.Columns(), n.Antecedent.Weights).Apply(r.X)); err != nil {
		return nil, err
	}
	r.roots = r.RelativeWeights()
	for i, weight := range r.roots {
		r.roots[i] = math.Sqrt(weight)
		floats.Scale(r.roots[i], r.targets.RawRowView(i))
		floats.Scale(r.roots[i], r.firing.RawRowView(i))
	}
	return r, nil
}

// Solve sets the polynomials, with the ridge of the least leave-one-out error, and names the form that it took.
// For classes, and if asked, it also returns the outputs that each row would get from the others.
func (r *System) Solve(ctx context.Context, ridges []float64, leaveOut bool) (chosen float64, form string, leftOut *calibration.Sample, err error) {
	solve, form := r.primal, "primal"
	if float64(r.network.Antecedent.Rules())*r.terms > float64(r.Count()) {
		solve, form = r.dual, "dual"
	}
	leaveOut = leaveOut && r.Labels != nil
	choice := ridge.Choice{Ridges: ridges}
	if len(ridges) > 1 || leaveOut {
		choice.Cost = r.cost
	}
	fit, err := solve(ctx, choice)
	if err == nil && leaveOut {
		leftOut = new(r.sample(fit.LeftOut))
	}
	return fit.Ridge, form, leftOut, err
}

// ofFeatures returns a function of the rows of x, built on what the rules read of them.
func (r *System) ofFeatures(width int, build func(h graph.Expr) graph.Expr) *rowwise.Func {
	return rowwise.New(graph.Float64, max(width, r.inputs, columnsOf(r.X)), func(x graph.Expr) graph.Expr { return build(r.network.Features(x)) })
}

// sample returns outputs of the system, divided by the roots, with their labels.
func (r *System) sample(outputs *mat.Dense) calibration.Sample {
	if r.roots != nil {
		outputs = mat.DenseCopyOf(outputs)
	}
	for i, root := range r.roots {
		floats.Scale(1/root, outputs.RawRowView(i))
	}
	return calibration.Sample{Outputs: outputs, Labels: r.Labels, Weights: r.Weights}
}

func (r *System) cost(leftOut *mat.Dense) float64 {
	if r.Labels == nil {
		return metric.Weights(nil).MeanSquare(r.targets.RawMatrix().Data, leftOut.RawMatrix().Data)
	}
	_, loss := r.sample(leftOut).BestScale()
	return loss
}

// monomials gives the network a polynomial consequent. It returns the function
// from x to the scaled monomials, the constant first, and their scales.
func (r *System) monomials() (*rowwise.Func, []float64, error) {
	c, err := layers.NewConsequent(r.network.Antecedent.Rules(), r.inputs, columnsOf(r.Y), r.Order)
	if err != nil {
		return nil, nil, err
	}
	r.network.Consequent = *c
	scales := []float64{1}
	for _, weight := range poly.Weights(r.inputs, c.Order, r.gain) {
		scales = append(scales, math.Sqrt(weight))
	}
	return r.ofFeatures(len(scales), func(x graph.Expr) graph.Expr {
		g := x.Graph()
		terms := g.Zeros(x.Dim(0), 1).Shift(1)
		if c.Order > 0 {
			terms = terms.Concat(1, c.Terms(x))
		}
		return terms.Mul(g.Input(scales, len(scales)))
	}), scales, nil
}

// setCoefficients sets the polynomials from the coefficients of the scaled monomials.
func (r *System) setCoefficients(scales []float64, at func(rule, output, term int) float64) {
	c, outputs := r.network.Consequent, columnsOf(r.Y)
	for i := range c.Bias.Data {
		c.Bias.Data[i] = at(i/outputs, i%outputs, 0)
		for p, scale := range scales[1:] {
			c.Slope.Data[i*(len(scales)-1)+p] = scale * at(i/outputs, i%outputs, p+1)
		}
	}
}

func (r *System) primal(ctx context.Context, choice ridge.Choice) (ridge.Fit, error) {
	monomials, scales, err := r.monomials()
	if err != nil {
		return ridge.Fit{}, err
	}
	return r.solvePrimal(ctx, monomials, scales, choice)
}

func (r *System) solvePrimal(ctx context.Context, monomials *rowwise.Func, scales []float64, choice ridge.Choice) (ridge.Fit, error) {
	choice.Gram = func(gram *mat.Dense) {
		if r.Gram = nil; columnsOf(gram) <= mostGramColumns {
			for i, v := range gram.RawMatrix().Data {
				r.Gram = append(r.Gram, v/scales[i/columnsOf(gram)%len(scales)]/scales[i%len(scales)])
			}
		}
	}
	blocks := func(visit func(int, *mat.Dense)) error {
		const blockRows = 256
		for start := 0; start < r.Count() && ctx.Err() == nil; start += blockRows {
			m, err := prep.Finite(monomials.Apply(r.X.DenseRange(start, blockRows)))
			if err != nil {
				return err
			}
			visit(start, rowProducts(prep.RowRange(r.firing, start, blockRows), m))
		}
		return ctx.Err()
	}
	fit, err := ridge.Primal(ctx, blocks, r.network.Antecedent.Rules()*len(scales), r.targets, choice)
	if err == nil {
		r.setCoefficients(scales, func(rule, output, term int) float64 { return fit.Coefficients.At(rule*len(scales)+term, output) })
	}
	return fit, err
}

func (r *System) dual(ctx context.Context, choice ridge.Choice) (ridge.Fit, error) {
	rows, inputs, rules, outputs := r.Count(), r.inputs, r.network.Antecedent.Rules(), columnsOf(r.Y)
	c := layers.Consequent{Order: r.Order, Support: graph.NewParam("support", graph.State, rows, inputs)}
	h, err := prep.Finite(r.ofFeatures(0, func(h graph.Expr) graph.Expr { return h }).Apply(r.X))
	if err != nil {
		return ridge.Fit{}, err
	}
	floats.ScaleTo(c.Support.Data, r.gain, h.RawMatrix().Data)
	gram := ridge.Product(r.firing, mat.DenseCopyOf(r.firing.T()))
	if c.Order > 0 {
		polynomial, err := prep.Finite(rowwise.New(graph.Float64, rows, c.Terms).Apply(h))
		if err != nil {
			return ridge.Fit{}, err
		}
		gram.MulElem(gram, polynomial)
	}
	if err := ctx.Err(); err != nil {
		return ridge.Fit{}, err
	}
	fit, err := ridge.Dual(ctx, gram, r.targets, choice)
	if err != nil {
		return fit, err
	}

	// Rule r says Σ_i w[i,r] α[i,c] (1 + g x·x_i)^order.
	shares := mat.DenseCopyOf(rowProducts(r.firing, fit.Coefficients).T()) // [RC,N]
	if r.terms-1 > float64(max(rows, inputs)) && !r.Polynomial {
		c.Bias, c.Slope = graph.NewParam("bias", graph.Bias, rules, outputs), graph.NewParam("slope", graph.Slope, rules, outputs, rows)
		copy(c.Slope.Data, shares.RawMatrix().Data)
		r.network.Consequent = c
		return fit, nil
	}
	monomials, scales, err := r.monomials()
	if err != nil {
		return fit, err
	}
	m, err := monomials.Apply(r.X)
	if err != nil {
		return fit, err
	}
	coefficients := ridge.Product(shares, m)
	r.setCoefficients(scales, func(rule, output, term int) float64 { return coefficients.At(rule*outputs+output, term) })
	return fit, nil
}

// rowProducts returns the Kronecker product of each row of a with that of b.
func rowProducts(a, b *mat.Dense) *mat.Dense {
	width := columnsOf(b)
	products := mat.NewDense(a.RawMatrix().Rows, columnsOf(a)*width, nil)
	for i := range a.RawMatrix().Rows {
		for j, v := range a.RawRowView(i) {
			floats.ScaleTo(products.RawRowView(i)[j*width:][:width], v, b.RawRowView(i))
		}
	}
	return products
}

func columnsOf(m rowwise.Matrix) int { _, columns := m.Dims(); return columns }
