// Package ridge minimises |HW - Y|² + r |W|², for H [N,P] and Y [N,C], and can
// choose r by exact leave-one-out errors.
package ridge

import (
	"context"
	"errors"

	"gonum.org/v1/gonum/mat"

	"github.com/fuzzygrad/fuzzygrad/internal/kernel"
)

// A Choice is one penalty, or several and the way to choose among them.
type Choice struct {
	Ridges []float64
	// Cost rates the outputs [N,C] that each row would get from a fit to the others.
	// With one penalty it may be nil, and those outputs are then not computed.
	Cost func(leftOut *mat.Dense) float64
	// Prior [P,P], unless nil, makes [Primal] add Wᵀ Prior W to what it minimises.
	Prior *mat.Dense
	// Gram, unless nil, is shown HᵀH + Prior by [Primal].
	Gram func(*mat.Dense)
}

// A Fit is a solution.
type Fit struct {
	Ridge        float64
	Coefficients *mat.Dense
	LeftOut      *mat.Dense // nil if there was no Cost
}

// Blocks calls visit with consecutive rows of H, until all have been seen.
type Blocks func(visit func(start int, h *mat.Dense)) error

var errSingular = errors.New("the least-squares system is singular to working precision; raise the ridge or scale the inputs")

// Primal returns W [P,C], in O(P²) memory besides a block of H.
func Primal(ctx context.Context, blocks Blocks, columns int, y *mat.Dense, choice Choice) (Fit, error) {
	_, outputs := y.Dims()
	gram, moment := mat.NewDense(columns, columns, nil), mat.NewDense(columns, outputs, nil)
	err := blocks(func(start int, h *mat.Dense) {
		rows, _ := h.Dims()
		kernel.AddTransMatMul(data(gram), data(h), data(h), columns, rows, columns)
		kernel.AddTransMatMul(data(moment), data(h), data(y)[start*outputs:], columns, rows, outputs)
	})
	if err != nil {
		return Fit{}, err
	}
	if choice.Prior != nil {
		gram.Add(gram, choice.Prior)
	}
	if choice.Gram != nil {
		choice.Gram(gram)
	}
	if choice.Cost == nil {
		return solve(gram, moment, choice.Ridges[0])
	}
	p, err := newPath(ctx, gram, moment, y, choice.Ridges)
	if err != nil {
		return Fit{}, err
	}
	// Left out, a row's residual grows by 1 / (1 - its leverage).
	err = blocks(func(start int, h *mat.Dense) {
		p.leaveOut(start, Product(h, p.q), func(y, fitted, leverage float64) float64 { return (y - fitted) / (1 - leverage) })
	})
	if err != nil {
		return Fit{}, err
	}
	return p.best(choice.Cost)
}

// Dual returns α [N,C], for which W = Hᵀα, from G = HHᵀ, which it overwrites.
func Dual(ctx context.Context, gram, y *mat.Dense, choice Choice) (Fit, error) {
	if choice.Cost == nil {
		return solve(gram, y, choice.Ridges[0])
	}
	p, err := newPath(ctx, gram, y, y, choice.Ridges)
	if err != nil {
		return Fit{}, err
	}
	// Left out, row i has the residual α_i / [(G + rI)⁻¹]_ii.
	p.leaveOut(0, p.q, func(_, alpha, diagonal float64) float64 { return alpha / diagonal })
	return p.best(choice.Cost)
}

// factorise returns the Cholesky factor of a + rI, overwriting a.
func factorise(a *mat.Dense, r float64) (*mat.Cholesky, error) {
	n, _ := a.Dims()
	for i := range n {
		a.Set(i, i, a.At(i, i)+r)
	}
	var factor mat.Cholesky
	if !factor.Factorize(mat.NewSymDense(n, data(a))) || factor.Cond() > mat.ConditionTolerance {
		return nil, errSingular
	}
	return &factor, nil
}

// solve returns (a + rI)⁻¹ b, overwriting a.
func solve(a, b *mat.Dense, r float64) (Fit, error) {
	factor, err := factorise(a, r)
	if err != nil {
		return Fit{}, err
	}
	fit := Fit{Ridge: r, Coefficients: &mat.Dense{}}
	return fit, factor.SolveTo(fit.Coefficients, b)
}

// Product returns ab for contiguous matrices, several times faster than mat's Mul.
func Product(a, b *mat.Dense) *mat.Dense {
	m, k := a.Dims()
	_, n := b.Dims()
	c := mat.NewDense(m, n, nil)
	kernel.AddMatMul(data(c), data(a), data(b), m, k, n)
	return c
}

func data(m *mat.Dense) []float64 { return m.RawMatrix().Data }
