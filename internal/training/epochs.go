package training

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/fuzzygrad/fuzzygrad/internal/index"
	"github.com/fuzzygrad/fuzzygrad/optimizers"
)

// Run takes the remaining steps, or stops early as the patience says. With an error it returns
// the history so far. Also if ctx ends, it leaves the parameters of the best epoch.
func (t *Loop) Run(ctx context.Context) (_ History, err error) {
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
		return h, t.Diverged(at+1, h.Loss[at], nil)
	}
	return h, err
}

func (t *Loop) over() bool {
	return t.course.Taken >= t.Steps || len(t.course.History.Loss)-t.course.History.BestEpoch >= max(1, t.Patience)
}

// epoch steps to the end of the epoch.
func (t *Loop) epoch(ctx context.Context) error {
	const stepsPerReport = 100
	for end := min(t.Steps, t.epochsIn(t.course.Taken+1)*t.perEpoch); t.course.Taken < end; {
		if err := ctx.Err(); err != nil {
			return err
		}
		loss, size, err := t.Step()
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
func (t *Loop) endEpoch(ctx context.Context) error {
	h, mean := &t.course.History, t.course.Mean
	h.Loss, t.course.Mean, t.course.Rows = append(h.Loss, mean), 0, 0
	if o, ok := t.Solver.(optimizers.Observer); ok {
		o.Observe(mean)
	}
	if t.AfterEpoch != nil {
		if err := t.AfterEpoch(context.WithoutCancel(ctx)); err != nil {
			return err
		}
	}
	if t.Validation == nil {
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
	if t.Every > 0 && len(h.Loss)%t.Every == 0 && !t.over() {
		return t.checkpoint()
	}
	return nil
}

// values copies those of the parameters into dst, which may be nil.
func (t *Loop) values(dst [][]float64) [][]float64 {
	dst = slices.Grow(dst, len(t.params))[:len(t.params)]
	for i, p := range t.params {
		dst[i] = append(dst[i][:0], p.Data...)
	}
	return dst
}

func (t *Loop) report(loss float64, over bool) {
	done := float64(t.course.Taken) / float64(t.Steps)
	if over {
		done = 1
	}
	t.Report(done, t.epochsIn(t.course.Taken), t.epochsIn(t.Steps), loss)
}

func (t *Loop) validationLoss() (mean float64, err error) {
	const fewest, most, cached = 64, 512, 1 << 15 // rows, and values that stay in a cache
	count, columns := t.Validation[0].Dims()
	atOnce, all := max(fewest, min(most, cached/columns)), index.Below(count)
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
