package models

import (
	"context"
	"fmt"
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

// A regression is the least-squares problem of one draft. Row i of its system
// is multiplied by the root of that row's weight.
type regression struct {
	*Draft
	prep.Examples            // the rows that take part
	roots         []float64  // nil if they count alike
	targets       *mat.Dense // y, times the roots
	firing        *mat.Dense // the rule weights, times the roots
	inputs        int        // that the rules read
	gain          float64
	terms         float64 // monomials of a rule, the constant included
}

func (d *Draft) regression() (_ *regression, err error) {
	ls, n, data := d.spec.LeastSquares, d.Network, d.shape()
	data.Inputs = d.featureCount()
	r := &regression{Draft: d, Examples: d.train, gain: 1, terms: poly.Count(data.Inputs, d.spec.Order) + 1}
	if ls.Averaged {
		r.gain /= float64(data.Inputs)
	}
	rules := float64(n.Antecedent.Rules())
	if min(float64(data.Rows), rules*r.terms) > float64(ls.MaxSize) {
		r.Examples = r.AtMost(ls.MaxSize, d.spec.random(streamHoldout))
		d.note(fmt.Sprintf("least squares uses a sample of %d of the %d rows", r.Count(), data.Rows))
	}
	kept := r.terms // of each rule, for each output
	if !ls.Hybrid {
		kept = min(kept, float64(max(data.Inputs, r.Count())+1))
	}
	if err := d.spec.checkSize(n.Antecedent.Rules(), rules*float64(data.Outputs)*kept); err != nil {
		return nil, err
	}
	if r.targets = mat.DenseCopyOf(r.Y); r.Labels != nil {
		floats.AddConst(-1/float64(data.Outputs), r.targets.RawMatrix().Data)
	}
	r.inputs = data.Inputs
	if r.firing, err = finite(r.ofFeatures(n.Antecedent.Rules()*n.Antecedent.Columns(), n.Antecedent.Weights).Apply(r.X)); err != nil {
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

// ofFeatures returns a function of the rows of x, built on what the rules read of them.
func (r *regression) ofFeatures(width int, build func(h graph.Expr) graph.Expr) *rowwise.Func {
	return rowwise.New(graph.Float64, max(width, r.inputs, columnsOf(r.X)), func(x graph.Expr) graph.Expr { return build(r.Network.Features(x)) })
}

// sample returns outputs of the system, divided by the roots, with their labels.
func (r *regression) sample(outputs *mat.Dense) calibration.Sample {
	if r.roots != nil {
		outputs = mat.DenseCopyOf(outputs)
	}
	for i, root := range r.roots {
		floats.Scale(1/root, outputs.RawRowView(i))
	}
	return calibration.Sample{Outputs: outputs, Labels: r.Labels, Weights: r.Weights}
}

func (r *regression) cost(leftOut *mat.Dense) float64 {
	if r.Labels == nil {
		return metric.Weights(nil).MeanSquare(r.targets.RawMatrix().Data, leftOut.RawMatrix().Data)
	}
	_, loss := r.sample(leftOut).BestScale()
	return loss
}

// monomials gives the network a polynomial consequent. It returns the function
// from x to the scaled monomials, the constant first, and their scales.
func (r *regression) monomials() (*rowwise.Func, []float64, error) {
	c, err := layers.NewConsequent(r.Network.Antecedent.Rules(), r.inputs, columnsOf(r.Y), r.spec.Order)
	if err != nil {
		return nil, nil, err
	}
	r.Network.Consequent = *c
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
func (r *regression) setCoefficients(scales []float64, at func(rule, output, term int) float64) {
	c, outputs := r.Network.Consequent, columnsOf(r.Y)
	for i := range c.Bias.Data {
		c.Bias.Data[i] = at(i/outputs, i%outputs, 0)
		for p, scale := range scales[1:] {
			c.Slope.Data[i*(len(scales)-1)+p] = scale * at(i/outputs, i%outputs, p+1)
		}
	}
}

func (r *regression) primal(ctx context.Context, choice ridge.Choice) (ridge.Fit, error) {
	monomials, scales, err := r.monomials()
	if err != nil {
		return ridge.Fit{}, err
	}
	return r.solvePrimal(ctx, monomials, scales, choice)
}

func (r *regression) solvePrimal(ctx context.Context, monomials *rowwise.Func, scales []float64, choice ridge.Choice) (ridge.Fit, error) {
	choice.Gram = func(gram *mat.Dense) {
		if r.gram = nil; columnsOf(gram) <= mostGramColumns {
			for i, v := range gram.RawMatrix().Data {
				r.gram = append(r.gram, v/scales[i/columnsOf(gram)%len(scales)]/scales[i%len(scales)])
			}
		}
	}
	blocks := func(visit func(int, *mat.Dense)) error {
		const blockRows = 256
		for start := 0; start < rowsOf(r.X) && ctx.Err() == nil; start += blockRows {
			m, err := finite(monomials.Apply(r.X.DenseRange(start, blockRows)))
			if err != nil {
				return err
			}
			visit(start, rowProducts(prep.RowRange(r.firing, start, blockRows), m))
		}
		return ctx.Err()
	}
	fit, err := ridge.Primal(ctx, blocks, r.Network.Antecedent.Rules()*len(scales), r.targets, choice)
	if err == nil {
		r.setCoefficients(scales, func(rule, output, term int) float64 { return fit.Coefficients.At(rule*len(scales)+term, output) })
	}
	return fit, err
}

func (r *regression) dual(ctx context.Context, choice ridge.Choice) (ridge.Fit, error) {
	rows, inputs, rules, outputs := rowsOf(r.X), r.inputs, r.Network.Antecedent.Rules(), columnsOf(r.Y)
	c := layers.Consequent{Order: r.spec.Order, Support: graph.NewParam("support", graph.State, rows, inputs)}
	h, err := features(r.Network, r.X.Dense())
	if err != nil {
		return ridge.Fit{}, err
	}
	floats.ScaleTo(c.Support.Data, r.gain, h.RawMatrix().Data)
	gram := ridge.Product(r.firing, mat.DenseCopyOf(r.firing.T()))
	if c.Order > 0 {
		polynomial, err := finite(rowwise.New(graph.Float64, rows, c.Terms).Apply(h))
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
	if r.terms-1 > float64(max(rows, inputs)) && !r.spec.LeastSquares.Hybrid {
		c.Bias, c.Slope = graph.NewParam("bias", graph.Bias, rules, outputs), graph.NewParam("slope", graph.Slope, rules, outputs, rows)
		copy(c.Slope.Data, shares.RawMatrix().Data)
		r.Network.Consequent = c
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
	products := mat.NewDense(rowsOf(a), columnsOf(a)*width, nil)
	for i := range rowsOf(a) {
		for j, v := range a.RawRowView(i) {
			floats.ScaleTo(products.RawRowView(i)[j*width:][:width], v, b.RawRowView(i))
		}
	}
	return products
}
