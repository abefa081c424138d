package models

import (
	"context"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/fuzzygrad/fuzzygrad/graph"
	"github.com/fuzzygrad/fuzzygrad/internal/errs"
	"github.com/fuzzygrad/fuzzygrad/internal/ridge"
	"github.com/fuzzygrad/fuzzygrad/losses"
)

// LeastSquares fits the rules' polynomials by ridge regression, also known as
// the Least Learning Machine. Classes become the targets one-hot - 1/C.
//
// The regression has a column for each rule and monomial, scaled so that two
// rows have the inner product (w·w')(1 + g x·x')^order, where w holds their rule
// weights. It is solved over those columns or over the rows, whichever are
// fewer. If even one rule has more monomials than there are rows, the model
// keeps the training rows instead of coefficients; see [layers.Consequent].
type LeastSquares struct {
	// Ridges holds the penalty, or candidates for it. The best is the one with
	// the least leave-one-out error: log loss for classes, squared for values.
	Ridges []float64
	// Averaged sets g = 1/D, which suits standardised inputs. Otherwise g = 1.
	Averaged bool
	// MaxSize bounds the system, whose memory grows with its square. With more
	// rows and more columns than this, it takes a stratified sample of the rows.
	MaxSize int
	// Hybrid also trains the sets, as ANFIS does: the optimizer moves them in each
	// epoch, and the polynomials are then solved for again. The ridge is chosen
	// before the first epoch and after the last. The loss must be squared error.
	Hybrid bool
}

// DefaultLeastSquares chooses the ridge among 10^-4, 10^-3.5, ... 100, with
// g = 1/D and a system of at most 4,000.
func DefaultLeastSquares() *LeastSquares {
	return &LeastSquares{Ridges: floats.LogSpan(make([]float64, 13), 1e-4, 100), Averaged: true, MaxSize: 4000}
}

func (ls *LeastSquares) validate() error {
	if len(ls.Ridges) == 0 || !(slices.Min(ls.Ridges) > 0) || notFinite(slices.Max(ls.Ridges)) {
		return fmt.Errorf("models: least squares needs one or more positive ridges, not %v", ls.Ridges)
	}
	if ls.MaxSize < 2 {
		return fmt.Errorf("models: least squares needs a MaxSize of at least 2, not %d", ls.MaxSize)
	}
	return nil
}

// checkSolvable refuses a loss that least squares would pass over in silence.
// Cross-entropy may stay if nothing is trained, as leave-one-out goes by it.
func (s Spec) checkSolvable(classes bool) error {
	if s.LeastSquares == nil {
		return nil
	}
	loss := s.loss(classes)
	switch loss.(type) {
	case nil, losses.HalfSquaredError, losses.MeanSquaredError:
		return nil
	case losses.CrossEntropy:
		if classes && s.solvesOnce() {
			return nil
		}
	}
	return fmt.Errorf("models: least squares minimises squared error, not %s; set LeastSquares to nil to train on that loss", describe(loss))
}

// checkCovers refuses to solve anew for a start's polynomials on rows that
// give some rule less than half the weight that it was learnt from.
func (d *Draft) checkCovers(start *Model) error {
	if start == nil || start.shares == nil {
		return nil
	}
	_, _, shares, err := start.surveyed(d.train.x)
	if err != nil {
		return err
	}
	for r, share := range shares {
		if learnt := start.shares[r] * float64(start.record.Rows); learnt >= 1 && share*float64(d.train.count()) < learnt/2 {
			return fmt.Errorf("models: least squares would solve for these %d rows alone, and forget what the start has learnt from %d; "+
				"fit on the old and new rows together, or set LeastSquares to nil to go on by gradient", d.train.count(), start.record.Rows)
		}
	}
	return nil
}

func (d *Draft) solve(ctx context.Context) error {
	if err := d.checkCovers(d.spec.Start); err != nil {
		return err
	}
	if err := d.placeSets(); err != nil {
		return err
	}
	n, ls := d.Network, d.spec.LeastSquares
	n.TermNorm, n.WeightNorm, n.WeightReLU = nil, nil, false // of a model that it starts from
	if err := d.regress(ctx, ls.Ridges, true); err != nil || !ls.Hybrid {
		return err
	}
	if !slices.ContainsFunc(slices.Concat(n.FrontParams, n.Antecedent.Params()), func(p *graph.Param) bool { return !d.spec.freezes(p) }) {
		return nil
	}
	n.setLogSpread(d.spec.LogSpread)
	if d.spec.DropRule > 0 {
		n.dropper = &dropper{d.spec.DropRule, d.spec.random(streamDropRule)}
	}
	p, bound, chosen := d.ownProblem(), n.Consequent, []float64{d.record.Ridge}
	p.Fixed = bound.Params()
	p.AfterEpoch = func(ctx context.Context) error {
		if err := d.regress(ctx, chosen, false); err != nil {
			return err
		}
		for i, solved := range n.Consequent.Params() {
			copy(p.Fixed[i].Data, solved.Data)
		}
		n.Consequent = bound
		return nil
	}
	if err := d.descend(ctx, p); err != nil {
		return err
	}
	descent := d.record.Optimizer
	err := d.regress(ctx, ls.Ridges, true)
	d.record.Optimizer = descent + " and " + d.record.Optimizer
	return err
}

// regress gives the network a new consequent and, if asked, finds its logit scale.
func (d *Draft) regress(ctx context.Context, ridges []float64, calibrate bool) error {
	r, err := d.regression()
	if err != nil {
		return err
	}
	calibrate = calibrate && r.labels != nil
	solve, form := r.primal, "primal"
	if float64(d.Network.rules())*r.terms > float64(r.count()) {
		solve, form = r.dual, "dual"
	}
	choice := ridge.Choice{Ridges: ridges}
	if len(ridges) > 1 || calibrate {
		choice.Cost = r.cost
	}
	fit, err := solve(ctx, choice)
	if err != nil {
		return errs.Wrap(err, "models")
	}
	if r.labels != nil && d.spec.LeastSquares.Hybrid { // the loss compares with one-hot targets
		floats.AddConst(1/float64(columnsOf(r.y)), d.Network.Consequent.Bias.Data)
	}
	if calibrate {
		d.calibrateSolved(evidence{r.unweighted(fit.LeftOut), r.labels, r.weights})
	}
	d.record.Optimizer, d.record.Ridge = "least squares ("+form+")", fit.Ridge
	return nil
}
