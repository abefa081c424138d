package leastsquares

import (
	"cmp"
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/fuzzygrad/fuzzygrad/graph"
	"github.com/fuzzygrad/fuzzygrad/internal/metric"
	"github.com/fuzzygrad/fuzzygrad/internal/prep"
	"github.com/fuzzygrad/fuzzygrad/internal/ridge"
	"github.com/fuzzygrad/fuzzygrad/internal/rowwise"
)

// mostGramColumns bounds the systems whose [System.Gram] is kept.
const mostGramColumns = 256

// Earlier gives HᵀH of the rows that a network has learnt from: Weight times their Gram
// or, if that is nil, as if there were Weight rows like the inputs X.
type Earlier struct {
	Gram   []float64
	X      *mat.Dense
	Weight float64
}

// Update is recursive least squares. With G for the earlier rows, it moves the polynomials W by
//
//	(G + HᵀH + penalty I)⁻¹ Hᵀ(Y - HW).
func (r *System) Update(ctx context.Context, penalty float64, earlier Earlier) error {
	n, before := r.network, r.network.Consequent
	predicted, err := prep.Finite(rowwise.New(graph.Float64, len(before.Bias.Data)*int(r.terms), n.Output).Apply(r.X))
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
	prior, err := r.prior(earlier, monomials, slices.Repeat(scales, n.Antecedent.Rules()))
	if err == nil {
		_, err = r.solvePrimal(ctx, monomials, scales, ridge.Choice{Ridges: []float64{penalty}, Prior: prior})
	}
	if err != nil {
		return err
	}
	for i, p := range graph.ParamsOf(before.Bias, before.Slope) {
		floats.Add(graph.ParamsOf(&n.Consequent)[i].Data, p.Data)
	}
	n.Consequent.Offset = before.Offset
	return nil
}

// prior returns G for columns with the given scales.
func (r *System) prior(earlier Earlier, monomials *rowwise.Func, scales []float64) (*mat.Dense, error) {
	if earlier.Gram != nil {
		gram := mat.NewDense(len(scales), len(scales), slices.Clone(earlier.Gram))
		gram.Apply(func(i, j int, v float64) float64 { return earlier.Weight * v * scales[i] * scales[j] }, gram)
		return gram, nil
	}
	weights, errWeights := prep.Finite(r.ofFeatures(len(scales), r.network.Antecedent.Weights).Apply(earlier.X))
	terms, errTerms := prep.Finite(monomials.Apply(earlier.X))
	if err := cmp.Or(errWeights, errTerms); err != nil {
		return nil, err
	}
	h := rowProducts(weights, terms)
	gram := ridge.Product(mat.DenseCopyOf(h.T()), h)
	gram.Scale(earlier.Weight/float64(h.RawMatrix().Rows), gram)
	return gram, nil
}
