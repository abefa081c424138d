package models

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/fuzzygrad/fuzzygrad/graph"
	"github.com/fuzzygrad/fuzzygrad/internal/prep"
	"github.com/fuzzygrad/fuzzygrad/internal/rowwise"
	"github.com/fuzzygrad/fuzzygrad/layers"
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
	if p.Data[0], p.packed = d.train.X.Dense(), nil; p.Validation != nil {
		p.Validation[0] = d.validation.X.Dense()
	}
	return p
}

// ownProblem is Problem with the categories left to be expanded a batch at a time.
func (d *Draft) ownProblem() Problem {
	return d.problem(func(x graph.Expr, _ []graph.Expr) graph.Expr { return d.Module().Output(x) })
}

// problem takes the function that gives the network's outputs for inputs x, which begin with those of a batch.
func (d *Draft) problem(network func(x graph.Expr, batch []graph.Expr) graph.Expr) Problem {
	_, onLogits := d.loss.(losses.OnLogits)
	penalties, weighted := d.penalties(), d.train.Weights != nil || d.validation.Weights != nil
	fit := func(output graph.Expr, batch []graph.Expr) graph.Expr {
		if weighted {
			return losses.Weighted(d.loss, output, batch[1], batch[2])
		}
		return d.loss.Of(output, batch[1])
	}
	return Problem{
		Name: registry.Describe(d.loss), OnLogits: onLogits, maxValues: d.spec.MaxParameters, packed: d.train.X,
		Data: d.train.Matrices(weighted), Validation: d.validation.Matrices(weighted),
		Loss: func(batch []graph.Expr, training bool) (loss graph.Expr) {
			x, g := batch[0], batch[0].Graph()
			if training && d.earlier != nil && g.Training() {
				loss = d.earlier.Loss(x, d.train.Count(), d.loss, func(x graph.Expr) graph.Expr { return network(x, batch) },
					func(output graph.Expr) graph.Expr { return fit(output, batch) })
			} else if loss = fit(network(x, batch), batch); !training {
				return loss
			}
			for _, penalty := range penalties {
				loss = loss.Add(penalty.on(g))
			}
			for _, use := range layers.Uses(g) {
				if d.spec.Uniformity > 0 {
					loss = loss.Add(losses.Uniformity(use.Weights).Scale(d.spec.Uniformity))
				}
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
	p := d.problem(func(x graph.Expr, batch []graph.Expr) graph.Expr { return d.Network.Conclude(x, batch[len(batch)-1]) })
	if p.Data = append(p.Data, z[0]); p.Validation != nil {
		p.Validation = append(p.Validation, z[1])
	}
	return d.descend(ctx, p)
}

// trainsSets reports whether the firing strengths of a TSK network have a parameter that is not frozen.
func (d *Draft) trainsSets() bool {
	return slices.ContainsFunc(graph.ParamsOf(d.Network.Front, &d.Network.Antecedent), func(p *graph.Param) bool { return !d.spec.freezes(p) })
}

// constantFiring returns ln(firing strength) for the training rows and any
// validation rows, or nil if it is trained, takes much memory or is not finite.
func (d *Draft) constantFiring() (all []*mat.Dense) {
	const mostValues = 1 << 23
	n := d.Network
	if n == nil || n.Front != nil || d.earlier != nil || d.trainsSets() || d.train.Count()+d.validation.Count() > mostValues/n.Antecedent.Rules() {
		return nil
	}
	f := rowwise.New(d.spec.Precision, widthOf(n, columnsOf(d.train.X)), n.Antecedent.LogFiring)
	for _, e := range []prep.Examples{d.train, d.validation} {
		if e.Count() > 0 {
			z, err := prep.Finite(f.Apply(e.X))
			if err != nil {
				return nil // training will meet any real fault again
			}
			all = append(all, z)
		}
	}
	return all
}
