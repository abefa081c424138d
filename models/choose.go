package models

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/fuzzygrad/fuzzygrad/internal/prep"
)

// A Choice is a set of specs and the way to pick one. The training rows are
// dealt into Folds parts, and the first Tried of those are held out in turn.
// The spec with the least squared error there, of its probabilities or its
// scaled values, is then fitted on all rows. One that diverges is passed over.
//
// A single spec is taken untried, which serves to adapt settings to the data's
// shape. With too few rows or groups to hold any out, the last is taken.
type Choice struct {
	// Specs differ in how they build and train the network. Scaling, weights and
	// validation rows are settled before. Their names label them in the summary.
	Specs        []Spec
	Folds, Tried int
}

// choose replaces the draft's spec with the best of its candidates.
func (d *Draft) choose(ctx context.Context) error {
	base := d.spec
	if base.Choose == nil {
		return nil
	}
	base.Choose = nil
	c := d.spec.Choose(base, d.train.shape())
	if len(c.Specs) == 0 || len(c.Specs) > 1 && (c.Folds < 2 || c.Tried < 1 || c.Tried > c.Folds) {
		return fmt.Errorf("models: there is no choosing among %d specs on %d of %d folds", len(c.Specs), c.Tried, c.Folds)
	}
	for _, s := range c.Specs {
		if err := cmp.Or(s.Validate(), s.checkSolvable(d.train.labels != nil)); err != nil {
			return err
		}
	}
	best, spent := len(c.Specs)-1, 0.0
	if rows := d.train.divisible(); len(c.Specs) > 1 && rows.Units() > 1 {
		folds := rows.Folds(min(c.Folds, rows.Units()), base.random(streamFolds))
		folds = folds[:min(c.Tried, len(folds))]
		trials := float64(len(folds) * len(c.Specs))
		spent = trials / (trials + 1)
		errs, err := d.try(ctx, c.Specs, folds, base.Progress.part("", 0, spent))
		if err != nil {
			return err
		}
		best = floats.MinIdx(errs)
	}
	d.spec = c.Specs[best]
	if d.spec.Name != base.Name {
		d.record.Chosen = d.spec.Name
	}
	d.spec.Name, d.spec.Progress = base.Name, base.Progress.part("", spent, 1)
	return d.choose(ctx)
}

// try returns each spec's squared error, summed over the held-out folds.
func (d *Draft) try(ctx context.Context, specs []Spec, folds [][]int, progress Reporter) ([]float64, error) {
	errs, step := make([]float64, len(specs)), 1/float64(len(folds)*len(specs))
	var divergence error
	for f, fold := range folds {
		rest, held, restore := d.train.part(fold)
		for i, s := range specs {
			done := float64(f*len(specs)+i) * step
			s.Progress = progress.part("trying "+s.Name, done, done+step)
			sum, err := d.squaredError(ctx, s, rest, held)
			if errors.As(err, new(*DivergenceError)) || errors.Is(err, prep.ErrOverflow) {
				sum, divergence = math.Inf(1), cmp.Or(divergence, err)
			} else if err != nil {
				restore()
				return nil, err
			}
			errs[i] += sum
		}
		restore()
	}
	if math.IsInf(floats.Min(errs), 1) {
		return nil, cmp.Or(divergence, prep.ErrOverflow)
	}
	return errs, nil
}

// trial fits a spec on some rows of a draft that has not been run, and leaves
// the draft as it is. The model's outputs take all the draft's inputs, pruned or not.
func (d *Draft) trial(ctx context.Context, s Spec, rows examples) (*Model, error) {
	t := *d
	t.spec, t.train, t.kept = s, rows, nil
	if err := t.run(ctx); err != nil {
		return nil, err
	}
	m, err := t.calibrated()
	if err == nil {
		m.output = m.network.outputsOf(s.Precision, t.kept, columnsOf(rows.x))
	}
	return m, err
}

// squaredError judges a trial on other rows.
func (d *Draft) squaredError(ctx context.Context, s Spec, rows, held examples) (float64, error) {
	m, err := d.trial(ctx, s, rows)
	if err != nil {
		return 0, err
	}
	predicted, err := m.outputs(held.x)
	if err != nil {
		return 0, err
	}
	if held.labels != nil {
		_, predicted = m.probabilities(predicted)
	}
	return held.squaredError(predicted), nil
}
