package models

import (
	"errors"
	"fmt"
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
	// rng orders the rows, and noise serves the layers.
	rng, noise *rand.Rand
	sources    [2]*rand.PCG

	rate            float64
	batch           int
	perEpoch, steps int    // the steps of an epoch, and of the whole run
	loaded          bool   // a batch has been
	run             string // its fingerprint, if it has checkpoints
	course          course

	params, trained      []*graph.Param
	training, validating map[int]*batchGraph // by the number of rows
}

// A course is how far a run has come.
type course struct {
	Taken   int     `json:"steps"`
	Order   []int   `json:"order"` // the rows of this epoch or, with a sampler, of this batch
	History History `json:"history"`
	// First is the loss of the first batch, and Mean that of the Rows so far in this epoch.
	First float64     `json:"first_loss"`
	Mean  float64     `json:"mean_loss"`
	Rows  int         `json:"rows"`
	Best  [][]float64 `json:"best"` // the parameters after the best epoch, if there are validation rows
}

// A batchGraph is the loss, compiled for one number of rows.
type batchGraph struct {
	data     []rowwise.Matrix
	buffers  [][]float64 // one for each matrix
	loss     graph.Expr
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
		problem: p, settings: settings,
		sources: [2]*rand.PCG{rand.NewPCG(settings.Seed, streamBatches), rand.NewPCG(settings.Seed, streamDropRule)},
		rate:    settings.Rate(shape), batch: settings.Batch(shape),
		training: map[int]*batchGraph{}, validating: map[int]*batchGraph{},
	}
	t.rng, t.noise = rand.New(t.sources[0]), rand.New(t.sources[1])
	if !(t.rate > 0) || notFinite(t.rate) {
		return nil, fmt.Errorf("models: the learning rate must be positive, not %v", t.rate)
	}
	if t.batch < 1 {
		return nil, fmt.Errorf("models: a batch must have at least one row, not %d", t.batch)
	}
	t.batch, t.course.Order = min(t.batch, rows), index.Below(rows)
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
	first, err := t.graphFor(size, true)
	if err == nil {
		err = t.resume(first.loss)
	}
	if err != nil {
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
	if training {
		g.SetTraining(t.noise)
	}
	b.loss = t.problem.Loss(inputs, training)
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
		b.backprop, err = g.Backprop(b.loss, t.trained...)
		if limit := t.problem.maxValues; err == nil && limit > 0 && b.backprop.LargestArray() > limit {
			err = stepTooLarge(float64(b.backprop.LargestArray()), limit)
		}
	default:
		b.runner, err = g.Compile(b.loss)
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
	t.course.Taken++
	cause := b.backprop.FindNaN()
	switch {
	case t.course.Taken == 1 && cause != nil:
		return 0, 0, fmt.Errorf("models: the loss or its gradient is NaN before the first step: %s", errs.Text(cause))
	case t.course.Taken == 1 && notFinite(loss):
		return 0, 0, fmt.Errorf("models: the loss is %v before the first step; check the components and the size of the inputs", loss)
	case cause != nil || notFinite(loss):
		return 0, 0, &DivergenceError{Epoch: t.epochsIn(t.course.Taken), Loss: loss, Rate: t.rate, Cause: cause}
	}
	return loss, len(rows), t.solver.Step(b.backprop.Weights())
}

// nextRows returns the next batch, and whether it differs from the last.
func (t *Trainer) nextRows() (rows []int, changed bool) {
	start := t.course.Taken % t.perEpoch * t.batch
	switch {
	case t.problem.Sampler != nil:
		t.course.Order = t.problem.Sampler.Draw(t.course.Order[:0], t.batch, t.rng)
		return t.course.Order, true
	case t.perEpoch == 1:
		changed, t.loaded = !t.loaded, true
		return t.course.Order, changed
	case start == 0:
		t.rng.Shuffle(len(t.course.Order), func(i, j int) { t.course.Order[i], t.course.Order[j] = t.course.Order[j], t.course.Order[i] })
	case t.settings.FillBatches:
		start = min(start, len(t.course.Order)-t.batch)
	}
	return t.course.Order[start:min(start+t.batch, len(t.course.Order))], true
}

// epochsIn returns the number of epochs that some steps reach into.
func (t *Trainer) epochsIn(steps int) int { return (steps + t.perEpoch - 1) / t.perEpoch }

func (t *Trainer) diverged(loss float64) error {
	return &DivergenceError{Epoch: t.epochsIn(t.course.Taken), Loss: loss, Rate: t.rate}
}
