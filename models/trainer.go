package models

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"

	"github.com/fuzzygrad/fuzzygrad/graph"
	"github.com/fuzzygrad/fuzzygrad/internal/guard"
	"github.com/fuzzygrad/fuzzygrad/internal/training"
	"github.com/fuzzygrad/fuzzygrad/optimizers"
)

// A Trainer is the loop behind [Spec.Fit]. It changes in place the parameters
// that its problem's loss uses, and belongs to one goroutine.
type Trainer struct {
	loop *training.Loop
	rate float64
}

var errNoTrainer = errors.New("models: a Trainer must come from NewTrainer")

// NewTrainer checks the problem and the settings, and builds the first graph.
func NewTrainer(p Problem, s Training) (_ *Trainer, err error) {
	defer guard.Recover("models: building the loss", &err)
	if err := errors.Join(p.validate(), s.validate()); err != nil {
		return nil, err
	}
	shape := p.Shape()
	t := &Trainer{rate: s.Rate(shape)}
	c := training.Config{
		Data: p.expanded(p.Data), Validation: p.expanded(p.Validation), Loss: p.Loss, AfterEpoch: p.AfterEpoch, Frozen: s.freezes, Fixed: p.Fixed,
		Rows: shape.Rows, Batch: min(s.Batch(shape), shape.Rows), Patience: s.Patience, FillBatches: s.FillBatches, Precision: s.Precision,
		Sources:   [2]*rand.PCG{rand.NewPCG(s.Seed, streamBatches), rand.NewPCG(s.Seed, streamDropRule)},
		CheckSize: p.checkSize,
		CheckParams: func(all, trained []*graph.Param) error {
			return cmp.Or(training.CheckRoles(s.Frozen, all), training.CheckOwned(trained, p.owned))
		},
		Diverged: func(epoch int, loss float64, cause error) error { return &DivergenceError{epoch, loss, t.rate, cause} },
		Report: func(done float64, epoch, epochs int, loss float64) {
			if s.Progress != nil {
				s.Progress(Progress{Done: done, Epoch: epoch, Epochs: epochs, Loss: loss})
			}
		},
	}
	if !(t.rate > 0) || notFinite(t.rate) {
		return nil, fmt.Errorf("models: the learning rate must be positive, not %v", t.rate)
	}
	if c.Batch < 1 {
		return nil, fmt.Errorf("models: a batch must have at least one row, not %d", c.Batch)
	}
	if c.Steps = s.Epochs * ((c.Rows + c.Batch - 1) / c.Batch); c.Steps == 0 {
		if c.Steps = s.Steps(shape); c.Steps < 1 || c.Steps > mostSteps {
			return nil, fmt.Errorf("models: training cannot last for %d steps", c.Steps)
		}
	}
	schedule := optimizers.Constant(t.rate)
	if s.Schedule != nil {
		schedule = s.Schedule(t.rate, c.Steps)
	}
	if c.Solver, err = s.Optimizer.Solver(schedule); err != nil {
		return nil, err
	}
	if s.Checkpoints.add(&c, p, s, t.rate); p.Sampler != nil {
		c.Draw = p.Sampler.Draw
	}
	if t.loop, err = training.New(c); err != nil {
		return nil, err
	}
	return t, nil
}

// checkSize refuses a step on so many rows whose categories, or whose largest array, pass the limit.
func (p Problem) checkSize(rows, values int) error {
	if expanded := rows * p.Shape().Inputs; expanded-rows*columnsOf(p.Data[0]) > p.maxValues {
		values = max(values, expanded)
	}
	if p.maxValues == 0 || values <= p.maxValues {
		return nil
	}
	return fmt.Errorf("models: a step needs arrays of %.3g values, above the limit of %d; use smaller batches, "+
		"fewer rules or a lower order, or raise MaxParameters (--limit parameters=N)", float64(values), p.maxValues)
}

// Step trains on the next batch and returns its loss before the update. Once it
// has met each size of batch, it allocates nothing.
func (t *Trainer) Step() (loss float64, err error) {
	defer guard.Recover("models: training", &err)
	if t.loop == nil {
		return 0, errNoTrainer
	}
	loss, _, err = t.loop.Step()
	return loss, err
}

// Run takes the remaining steps, or stops early as [Training.Patience] says. With an error it returns
// the history so far. Also if ctx ends, it leaves the parameters of the best epoch.
func (t *Trainer) Run(ctx context.Context) (_ History, err error) {
	defer guard.Recover("models: training", &err)
	if t.loop == nil {
		return History{}, errNoTrainer
	}
	h, err := t.loop.Run(ctx)
	return History(h), err
}
