package models

import (
	"context"
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"

	"github.com/fuzzygrad/fuzzygrad/graph"
)

// A stage is one step from a draft with no network to a fitted one. It does nothing unless the spec asks for it.
type stage func(*Draft, context.Context) error

// preparation returns the stages before the last training run, and stages all of them.
func preparation() []stage {
	return []stage{(*Draft).choose, (*Draft).runPhases, (*Draft).assemble, (*Draft).solve}
}

func stages() []stage { return append([]stage{(*Draft).holdOut}, fitting()...) }

// fitting returns the stages after the inner folds.
func fitting() []stage {
	return slices.Concat([]stage{(*Draft).planCalibration}, preparation(), []stage{(*Draft).trainLast, (*Draft).calibrate, (*Draft).finishOwn})
}

func (d *Draft) run(ctx context.Context, stages []stage) error {
	for _, s := range stages {
		if err := s(d, ctx); err != nil {
			return err
		}
	}
	d.collectGarbage()
	return nil
}

// collectGarbage does so if the table is large. Left to itself, the collector
// would wait until there is as much again as table and inputs.
func (d *Draft) collectGarbage() {
	const large = 1 << 23
	if d.table.Rows()*len(d.table.Features) >= large {
		runtime.GC()
	}
}

func (d *Draft) trainLast(ctx context.Context) error {
	if d.spec.LeastSquares != nil {
		return d.trainHybrid(ctx)
	}
	return d.descendOwn(ctx)
}

// descend runs the training loop and records how it went.
func (d *Draft) descend(ctx context.Context, p Problem) error {
	settings := d.spec.Training
	settings.Checkpoints, p.owned = d.checkpoints, append([]*graph.Param{}, graph.ParamsOf(d.Module(), d.loss)...)
	t, err := NewTrainer(p, settings)
	if err != nil {
		return err
	}
	h, err := t.Run(ctx)
	if d.trained = t.loop.Begun(); len(h.Loss) == 0 {
		return err
	}
	r := &d.record
	r.Loss, r.Optimizer, r.BatchNorm = p.Name, registry.Describe(d.spec.Optimizer), d.spec.BatchNorm && d.spec.Order > 0
	r.Batch, r.Rate, r.Epochs, r.BestEpoch = t.loop.Batch, t.rate, len(h.Loss), h.BestEpoch
	r.FirstLoss, r.FinalLoss = h.Loss[0], h.Loss[max(1, h.BestEpoch)-1]
	if len(h.ValidationLoss) > 0 {
		r.ValidationRows, r.ValidationLoss = rowsOf(p.Validation[0]), h.ValidationLoss[h.BestEpoch-1]
	}
	// A form starts from a fit, so that its loss only wavers.
	if rise := r.FinalLoss - r.FirstLoss; rise > 0 && (d.spec.Form == nil || rise > 0.01+math.Abs(r.FirstLoss)/2) {
		d.note(fmt.Sprintf("the training loss rose from %.3g to %.3g; a learning rate below %g may do better", r.FirstLoss, r.FinalLoss, r.Rate))
	}
	if d.history, d.logitScale = h, 0; p.OnLogits {
		d.logitScale = 1
	}
	return err
}

// result returns the model, given how the stages ended.
func (d *Draft) result(ctx context.Context, err error) (*Model, error) {
	if err == nil {
		return d.Model()
	}
	if !d.spec.BestOnCancel || ctx.Err() == nil || !errors.Is(err, ctx.Err()) {
		return nil, err
	}
	if !d.trained {
		return d.bestTrial, err
	}
	d.note("fitting was stopped early, so this is the best model up to then")
	m, failure := d.Model()
	return m, errors.Join(err, failure)
}
