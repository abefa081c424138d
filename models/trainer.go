package models

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gorgonia.org/gorgonia"

	"github.com/fuzzygrad/fuzzygrad/graph"
	"github.com/fuzzygrad/fuzzygrad/internal/errs"
	"github.com/fuzzygrad/fuzzygrad/internal/guard"
	"github.com/fuzzygrad/fuzzygrad/internal/index"
	"github.com/fuzzygrad/fuzzygrad/internal/rowwise"
	"github.com/fuzzygrad/fuzzygrad/optimizers"
)

// A Trainer is the loop behind [Spec.Fit]. It changes in place the parameters
// that its problem's loss uses, and belongs to one goroutine.
type Trainer struct {
	problem  Problem
	settings Training
	solver   gorgonia.Solver
	rng      *rand.Rand

	rate            float64
	batch           int
	perEpoch, steps int // the steps of an epoch, and of the whole run
	taken           int
	order           []int // the rows of this epoch or, with a sampler, of this batch

	params, trained      []*graph.Param
	training, validating map[int]*batchGraph // by the number of rows
}

// A batchGraph is the loss, compiled for one number of rows.
type batchGraph struct {
	data     []rowwise.Matrix
	buffers  [][]float64 // one for each matrix
	backprop *graph.Backprop
	runner   *graph.Runner // for validation
}

func (b *batchGraph) load(rows []int) {
	for j, m := range b.data {
		buffer := b.buffers[j]
		for _, row := range rows {
			buffer = buffer[copy(buffer, m.RawRowView(row)):]
		}
	}
}

var errNoTrainer = errors.New("models: a Trainer must come from NewTrainer")

// NewTrainer checks the problem and the settings, and builds the first graph.
func NewTrainer(p Problem, settings Training) (_ *Trainer, err error) {
	defer guard.Recover("models: building the loss", &err)
	if err := errors.Join(p.validate(), settings.validate()); err != nil {
		return nil, err
	}
	shape := p.Shape()
	rows := shape.Rows
	t := &Trainer{
		problem: p, settings: settings, rng: settings.random(streamBatches),
		rate: settings.Rate(shape), batch: settings.Batch(shape),
		training: map[int]*batchGraph{}, validating: map[int]*batchGraph{},
	}
	if !(t.rate > 0) || notFinite(t.rate) {
		return nil, fmt.Errorf("models: the learning rate must be positive, not %v", t.rate)
	}
	if t.batch < 1 {
		return nil, fmt.Errorf("models: a batch must have at least one row, not %d", t.batch)
	}
	t.batch, t.order = min(t.batch, rows), index.Below(rows)
	t.perEpoch = (rows + t.batch - 1) / t.batch
	if t.steps = settings.Epochs * t.perEpoch; t.steps == 0 {
		if t.steps = settings.Steps(shape); t.steps < 1 || t.steps > mostSteps {
			return nil, fmt.Errorf("models: training cannot last for %d steps", t.steps)
		}
	}

	schedule := optimizers.Constant(t.rate)
	if settings.Schedule != nil {
		schedule = settings.Schedule(t.rate, t.steps)
	}
	if t.solver, err = settings.Optimizer.Solver(schedule); err != nil {
		return nil, err
	}
	size := t.batch
	if p.Sampler != nil {
		size = len(p.Sampler.Draw(nil, size, settings.random(streamBatches)))
	}
	if _, err := t.graphFor(size, true); err != nil {
		return nil, err
	}
	return t, nil
}

func (t *Trainer) graphFor(rows int, training bool) (_ *batchGraph, err error) {
	cache, data := t.training, t.problem.Data
	if !training {
		cache, data = t.validating, t.problem.Validation
	}
	if b, ok := cache[rows]; ok {
		return b, nil
	}
	b, g := &batchGraph{data: t.problem.expanded(data)}, graph.New(t.settings.Precision)
	inputs := make([]graph.Expr, len(data))
	for j, m := range b.data {
		if limit := t.problem.maxValues; limit > 0 && rows*(columnsOf(m)-columnsOf(data[j])) > limit {
			return nil, stepTooLarge(float64(rows*columnsOf(m)), limit)
		}
		b.buffers = append(b.buffers, make([]float64, rows*columnsOf(m)))
		inputs[j] = g.Input(b.buffers[j], rows, columnsOf(m))
	}
	loss := t.problem.Loss(inputs, training)
	if t.params == nil {
		t.params = g.Params()
		t.trained = slices.DeleteFunc(g.Params(), func(p *graph.Param) bool {
			return t.settings.freezes(p) || slices.Contains(t.problem.Fixed, p)
		})
	}
	if training && t.perEpoch == 1 && t.problem.Sampler == nil {
		g.Freeze(inputs...)
	}
	for _, p := range g.Params() {
		if p.Role != graph.State && t.settings.freezes(p) && !slices.Contains(t.problem.Fixed, p) {
			g.Freeze(g.Param(p))
		}
	}
	switch {
	case g.Err() != nil:
		err = g.Err()
	case checkRoles(t.settings.Frozen, t.params) != nil:
		err = checkRoles(t.settings.Frozen, t.params)
	case len(t.trained) == 0:
		err = errors.New("models: the loss has no parameter that is not frozen")
	case slices.ContainsFunc(g.Params(), func(p *graph.Param) bool { return !slices.Contains(t.params, p) }):
		err = errors.New("models: the loss uses other parameters for another batch; make them outside it")
	case training:
		b.backprop, err = g.Backprop(loss, t.trained...)
		if limit := t.problem.maxValues; err == nil && limit > 0 && b.backprop.LargestArray() > limit {
			err = stepTooLarge(float64(b.backprop.LargestArray()), limit)
		}
	default:
		b.runner, err = g.Compile(loss)
	}
	if err != nil {
		return nil, err
	}
	cache[rows] = b
	return b, nil
}

func stepTooLarge(values float64, limit int) error {
	return fmt.Errorf("models: a step needs arrays of %.3g values, above the limit of %d; use smaller batches, "+
		"fewer rules or a lower order, or raise MaxParameters (--limit parameters=N)", values, limit)
}

// Step trains on the next batch and returns its loss before the update. Once it
// has met each size of batch, it allocates nothing.
func (t *Trainer) Step() (loss float64, err error) {
	loss, _, err = t.step()
	return loss, err
}

func (t *Trainer) step() (loss float64, size int, err error) {
	defer guard.Recover("models: training", &err)
	if t.solver == nil {
		return 0, 0, errNoTrainer
	}
	rows, changed := t.nextRows()
	b, err := t.graphFor(len(rows), true)
	if err != nil {
		return 0, 0, err
	}
	if changed {
		b.load(rows)
	}
	if loss, err = b.backprop.Run(); err != nil {
		return 0, 0, err
	}
	t.taken++
	cause := b.backprop.FindNaN()
	switch {
	case t.taken == 1 && cause != nil:
		return 0, 0, fmt.Errorf("models: the loss or its gradient is NaN before the first step: %s", errs.Text(cause))
	case t.taken == 1 && notFinite(loss):
		return 0, 0, fmt.Errorf("models: the loss is %v before the first step; check the components and the size of the inputs", loss)
	case cause != nil || notFinite(loss):
		return 0, 0, &DivergenceError{Epoch: t.epochsIn(t.taken), Loss: loss, Rate: t.rate, Cause: cause}
	}
	return loss, len(rows), t.solver.Step(b.backprop.Weights())
}

// nextRows returns the next batch, and whether it differs from the last.
func (t *Trainer) nextRows() (rows []int, changed bool) {
	start := t.taken % t.perEpoch * t.batch
	switch {
	case t.problem.Sampler != nil:
		t.order = t.problem.Sampler.Draw(t.order[:0], t.batch, t.rng)
		return t.order, true
	case t.perEpoch == 1:
		return t.order, t.taken == 0
	case start == 0:
		t.rng.Shuffle(len(t.order), func(i, j int) { t.order[i], t.order[j] = t.order[j], t.order[i] })
	case t.settings.FillBatches:
		start = min(start, len(t.order)-t.batch)
	}
	return t.order[start:min(start+t.batch, len(t.order))], true
}

// epochsIn returns the number of epochs that some steps reach into.
func (t *Trainer) epochsIn(steps int) int { return (steps + t.perEpoch - 1) / t.perEpoch }

func (t *Trainer) diverged(loss float64) error {
	return &DivergenceError{Epoch: t.epochsIn(t.taken), Loss: loss, Rate: t.rate}
}

// Run takes the remaining steps, or stops early as [Training.Patience] says.
// With an error it returns the history so far.
func (t *Trainer) Run(ctx context.Context) (h History, err error) {
	defer guard.Recover("models: training", &err)
	if t.solver == nil {
		return h, errNoTrainer
	}
	var first float64
	best, least := make([][]float64, len(t.params)), math.Inf(1)
	for over := t.taken >= t.steps; !over; {
		start, mean, err := t.epoch(ctx)
		if err != nil {
			return h, err
		}
		if h.Loss = append(h.Loss, mean); len(h.Loss) == 1 {
			first = start
		}
		if o, ok := t.solver.(optimizers.Observer); ok {
			o.Observe(mean)
		}
		if t.problem.AfterEpoch != nil {
			if err := t.problem.AfterEpoch(ctx); err != nil {
				return h, err
			}
		}
		if t.problem.Validation == nil {
			h.BestEpoch = len(h.Loss)
		} else {
			loss, err := t.validationLoss()
			if err != nil {
				return h, err
			}
			if h.ValidationLoss = append(h.ValidationLoss, loss); loss < least {
				least, h.BestEpoch = loss, len(h.Loss)
				for i, p := range t.params {
					best[i] = append(best[i][:0], p.Data...)
				}
			}
		}
		over = t.taken == t.steps || len(h.Loss)-h.BestEpoch >= max(1, t.settings.Patience)
		t.report(mean, over)
	}
	for i, p := range t.params {
		if copy(p.Data, best[i]); slices.ContainsFunc(p.Data, notFinite) {
			return h, t.diverged(math.NaN())
		}
	}
	// The first batch's loss can be near 0 by luck, or from a start that fits already.
	blownUp := func(loss float64) bool { return loss > 1000*max(first, 0.01) }
	if h.BestEpoch > 0 && blownUp(h.Loss[h.BestEpoch-1]) {
		at := slices.IndexFunc(h.Loss, blownUp)
		return h, &DivergenceError{Epoch: at + 1, Loss: h.Loss[at], Rate: t.rate}
	}
	return h, nil
}

func (t *Trainer) report(loss float64, over bool) {
	if t.settings.Progress == nil {
		return
	}
	p := Progress{Done: float64(t.taken) / float64(t.steps), Epoch: t.epochsIn(t.taken), Epochs: t.epochsIn(t.steps), Loss: loss}
	if over {
		p.Done = 1
	}
	t.settings.Progress(p)
}

// epoch steps to the end of the epoch, and returns the first loss and the mean one.
func (t *Trainer) epoch(ctx context.Context) (first, mean float64, err error) {
	const stepsPerReport = 100
	rows := 0
	for end := min(t.steps, t.epochsIn(t.taken+1)*t.perEpoch); t.taken < end; {
		if err := ctx.Err(); err != nil {
			return 0, 0, err
		}
		loss, size, err := t.step()
		if err != nil {
			return 0, 0, err
		}
		if rows == 0 {
			first = loss
		}
		rows += size
		mean += (loss - mean) * (float64(size) / float64(rows))
		if t.taken%t.perEpoch%stepsPerReport == 0 && t.taken < end {
			t.report(mean, false)
		}
	}
	return first, mean, nil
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
