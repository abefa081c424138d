package models

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/fuzzygrad/fuzzygrad/internal/guard"
	"github.com/fuzzygrad/fuzzygrad/internal/index"
	"github.com/fuzzygrad/fuzzygrad/optimizers"
)

// Run takes the remaining steps, or stops early as [Training.Patience] says. With an error it returns
// the history so far. Also if ctx ends, it leaves the parameters of the best epoch.
func (t *Trainer) Run(ctx context.Context) (_ History, err error) {
	defer guard.Recover("models: training", &err)
	if t.solver == nil {
		return History{}, errNoTrainer
	}
	for err == nil && !t.over() {
		if err = t.epoch(ctx); err == nil {
			err = t.endEpoch(ctx)
		}
	}
	h := t.course.History
	if err != nil && !errors.Is(err, ctx.Err()) {
		return h, err
	}
	if failure := t.checkpoint(); failure != nil {
		return h, failure
	}
	for i, p := range t.params {
		if t.course.Best != nil {
			copy(p.Data, t.course.Best[i])
		}
		if slices.ContainsFunc(p.Data, notFinite) {
			return h, t.diverged(math.NaN())
		}
	}
	// The first batch's loss can be near 0 by luck, or from a start that fits already. A likelihood's can be below.
	blownUp := func(loss float64) bool { return loss > 1000*max(math.Abs(t.course.First), 0.01) }
	if h.BestEpoch > 0 && blownUp(h.Loss[h.BestEpoch-1]) {
		at := slices.IndexFunc(h.Loss, blownUp)
		return h, &DivergenceError{Epoch: at + 1, Loss: h.Loss[at], Rate: t.rate}
	}
	return h, err
}

func (t *Trainer) over() bool {
	return t.course.Taken >= t.steps || len(t.course.History.Loss)-t.course.History.BestEpoch >= max(1, t.settings.Patience)
}

// epoch steps to the end of the epoch.
func (t *Trainer) epoch(ctx context.Context) error {
	const stepsPerReport = 100
	for end := min(t.steps, t.epochsIn(t.course.Taken+1)*t.perEpoch); t.course.Taken < end; {
		if err := ctx.Err(); err != nil {
			return err
		}
		loss, size, err := t.step()
		if err != nil {
			return err
		}
		if t.course.Rows == 0 && t.course.History.Loss == nil {
			t.course.First = loss
		}
		t.course.Rows += size
		t.course.Mean += (loss - t.course.Mean) * (float64(size) / float64(t.course.Rows))
		if t.course.Taken%t.perEpoch%stepsPerReport == 0 && t.course.Taken < end {
			t.report(t.course.Mean, false)
		}
	}
	return nil
}

// endEpoch judges and records the epoch. It is not cancelled, so that a checkpoint never falls within it.
func (t *Trainer) endEpoch(ctx context.Context) error {
	h, mean := &t.course.History, t.course.Mean
	h.Loss, t.course.Mean, t.course.Rows = append(h.Loss, mean), 0, 0
	if o, ok := t.solver.(optimizers.Observer); ok {
		o.Observe(mean)
	}
	if t.problem.AfterEpoch != nil {
		if err := t.problem.AfterEpoch(context.WithoutCancel(ctx)); err != nil {
			return err
		}
	}
	if t.problem.Validation == nil {
		h.BestEpoch = len(h.Loss)
	} else {
		loss, err := t.validationLoss()
		if err != nil {
			return err
		}
		if h.ValidationLoss = append(h.ValidationLoss, loss); h.BestEpoch == 0 || loss < h.ValidationLoss[h.BestEpoch-1] {
			h.BestEpoch, t.course.Best = len(h.Loss), t.values(t.course.Best)
		}
	}
	t.report(mean, t.over())
	if c := t.settings.Checkpoints; c != nil && c.Every > 0 && len(h.Loss)%c.Every == 0 && !t.over() {
		return t.checkpoint()
	}
	return nil
}

// values copies those of the parameters into dst, which may be nil.
func (t *Trainer) values(dst [][]float64) [][]float64 {
	dst = slices.Grow(dst, len(t.params))[:len(t.params)]
	for i, p := range t.params {
		dst[i] = append(dst[i][:0], p.Data...)
	}
	return dst
}

func (t *Trainer) report(loss float64, over bool) {
	if t.settings.Progress == nil {
		return
	}
	p := Progress{Done: float64(t.course.Taken) / float64(t.steps), Epoch: t.epochsIn(t.course.Taken), Epochs: t.epochsIn(t.steps), Loss: loss}
	if over {
		p.Done = 1
	}
	t.settings.Progress(p)
}

func (t *Trainer) validationLoss() (mean float64, err error) {
	const fewest, most, cached = 64, 512, 1 << 15 // rows, and values that stay in a cache
	atOnce := max(fewest, min(most, cached/columnsOf(t.problem.Validation[0])))
	all := index.Below(rowsOf(t.problem.Validation[0]))
	for rows := range slices.Chunk(all, atOnce) {
		b, err := t.graphFor(len(rows), false)
		if err != nil {
			return 0, err
		}
		b.load(rows)
		if err := b.runner.Run(); err != nil {
			return 0, err
		}
		mean += b.runner.Output(0)[0] * (float64(len(rows)) / float64(len(all)))
	}
	if notFinite(mean) {
		return 0, t.diverged(mean)
	}
	return mean, nil
}
