package models

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/fuzzygrad/fuzzygrad/graph"
	"github.com/fuzzygrad/fuzzygrad/internal/rowwise"
	"github.com/fuzzygrad/fuzzygrad/losses"
)

// Problem returns the spec's own problem. Its matrices are the inputs [N,D],
// the targets [N,C], one-hot or scaled, and, only if rows or classes have
// unequal weights, those [N,1] with a mean of 1. Its loss ignores any others.
func (d *Draft) Problem() Problem {
	if d.check() != nil {
		return Problem{}
	}
	p := d.ownProblem()
	if p.Data[0], p.packed = d.train.x.Dense(), nil; p.Validation != nil {
		p.Validation[0] = d.validation.x.Dense()
	}
	return p
}

// ownProblem is Problem with the categories left to be expanded a batch at a time.
func (d *Draft) ownProblem() Problem {
	return d.problem(func(h graph.Expr, _ []graph.Expr) graph.Expr { return d.Network.logFiring(h) })
}

// problem takes the function that gives ln(firing strength) for a batch and its features.
func (d *Draft) problem(logFiring func(h graph.Expr, batch []graph.Expr) graph.Expr) Problem {
	of := d.spec.loss(d.train.labels != nil)
	_, onLogits := of.(losses.OnLogits)
	penalties, weighted := d.penalties(), d.train.weights != nil || d.validation.weights != nil
	return Problem{
		Name: describe(of), OnLogits: onLogits, maxValues: d.spec.MaxParameters, packed: d.train.x,
		Data: d.train.matrices(weighted), Validation: d.validation.matrices(weighted),
		Loss: func(batch []graph.Expr, training bool) (loss graph.Expr) {
			h := d.Network.Features(batch[0])
			output, weights := d.Network.conclude(h, logFiring(h, batch), training)
			if weighted {
				loss = losses.Weighted(of, output, batch[1], batch[2])
			} else {
				loss = of.Of(output, batch[1])
			}
			if !training {
				return loss
			}
			for _, penalty := range penalties {
				loss = loss.Add(penalty.on(loss.Graph()))
			}
			if d.spec.Uniformity > 0 {
				loss = loss.Add(losses.Uniformity(weights).Scale(d.spec.Uniformity))
			}
			return loss
		},
	}
}

// descendOwn trains on the spec's own problem. Firing strengths that cannot
// change are computed once, and come with each batch.
func (d *Draft) descendOwn(ctx context.Context) error {
	z := d.constantFiring()
	if z == nil {
		return d.descend(ctx, d.ownProblem())
	}
	p := d.problem(func(_ graph.Expr, batch []graph.Expr) graph.Expr { return batch[len(batch)-1] })
	if p.Data = append(p.Data, z[0]); p.Validation != nil {
		p.Validation = append(p.Validation, z[1])
	}
	return d.descend(ctx, p)
}

// constantFiring returns ln(firing strength) for the training rows and any
// validation rows, or nil if it is trained, takes much memory or is not finite.
func (d *Draft) constantFiring() (all []*mat.Dense) {
	const mostValues = 1 << 23
	n, inputs := d.Network, columnsOf(d.train.x)
	trained := func(p *graph.Param) bool { return !d.spec.freezes(p) }
	if slices.ContainsFunc(slices.Concat(n.FrontParams, n.Antecedent.Params()), trained) || n.DegreeGates != nil ||
		d.train.count()+d.validation.count() > mostValues/n.rules() {
		return nil
	}
	f := rowwise.New(d.spec.Precision, n.width(inputs), func(x graph.Expr) graph.Expr { return n.logFiring(n.Features(x)) })
	for _, e := range []examples{d.train, d.validation} {
		if e.count() > 0 {
			z, err := finite(f.Apply(e.x))
			if err != nil {
				return nil // training will meet any real fault again
			}
			all = append(all, z)
		}
	}
	return all
}
