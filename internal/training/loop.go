// Package training is the loop of mini-batch descent: batches, epochs, early stopping and checkpoints.
package training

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
	"github.com/fuzzygrad/fuzzygrad/internal/index"
	"github.com/fuzzygrad/fuzzygrad/internal/rowwise"
)

// A Config is a problem, with the settings for its size.
type Config struct {
	// Data holds matrices with a row for each example, and Validation, unless nil, the same.
	Data, Validation []rowwise.Matrix
	Loss             func(batch []graph.Expr, training bool) graph.Expr
	// Draw, unless nil, appends the rows of a batch, in place of a pass over the Rows in random order.
	Draw       func(dst []int, size int, rng *rand.Rand) []int
	AfterEpoch func(context.Context) error
	// Frozen parameters never change. Fixed ones are left to AfterEpoch.
	Frozen func(*graph.Param) bool
	Fixed  []*graph.Param
	// These may refuse the parameters of the loss, or a step with so many rows and values in its largest array.
	CheckParams func(all, trained []*graph.Param) error
	CheckSize   func(rows, values int) error

	Solver                       gorgonia.Solver
	Rows, Batch, Steps, Patience int
	FillBatches                  bool
	Precision                    graph.Precision
	Sources                      [2]*rand.PCG // for the order of the rows, and for the layers

	Report   func(done float64, epoch, epochs int, loss float64)
	Diverged func(epoch int, loss float64, cause error) error

	// Save, unless nil, gets the state after Every so many epochs, and at the end. Identity names
	// the data and the settings, which a state to Resume must share.
	Save     func(State) error
	Every    int
	Resume   *State
	Identity string
}

// A Loop changes in place the parameters that its loss uses.
type Loop struct {
	Config
	rng, noise *rand.Rand
	perEpoch   int    // steps
	loaded     bool   // a batch has been
	run        string // the fingerprint, if there are checkpoints
	course     course

	params, trained      []*graph.Param
	training, validating map[int]*batchGraph // by the number of rows
}

// History has each epoch's losses, and the epoch, from 1, whose parameters are kept.
type History struct {
	Loss           []float64 `json:"loss"`
	ValidationLoss []float64 `json:"validation_loss"`
	BestEpoch      int       `json:"best_epoch"`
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

// New builds the first graph, and takes up any state to resume.
func New(c Config) (*Loop, error) {
	t := &Loop{Config: c, rng: rand.New(c.Sources[0]), noise: rand.New(c.Sources[1]), training: map[int]*batchGraph{}, validating: map[int]*batchGraph{}}
	t.course.Order, t.perEpoch = index.Below(c.Rows), (c.Rows+c.Batch-1)/c.Batch
	size := c.Batch
	if c.Draw != nil {
		size = len(c.Draw(nil, size, rand.New(new(*c.Sources[0]))))
	}
	first, err := t.graphFor(size, true)
	if err == nil {
		err = t.resume(first.loss)
	}
	return t, err
}

// Begun reports whether a step has been taken.
func (t *Loop) Begun() bool { return t.course.Taken > 0 }

func (t *Loop) graphFor(rows int, training bool) (_ *batchGraph, err error) {
	cache, data := t.training, t.Data
	if !training {
		cache, data = t.validating, t.Validation
	}
	if b, ok := cache[rows]; ok {
		return b, nil
	}
	if err := t.CheckSize(rows, 0); err != nil {
		return nil, err
	}
	b, g := &batchGraph{data: data}, graph.New(t.Precision)
	inputs := make([]graph.Expr, len(data))
	for j, m := range data {
		_, columns := m.Dims()
		b.buffers = append(b.buffers, make([]float64, rows*columns))
		inputs[j] = g.Input(b.buffers[j], rows, columns)
	}
	if training {
		g.SetTraining(t.noise)
	}
	b.loss = t.Loss(inputs, training)
	if t.params == nil {
		t.params = g.Params()
		t.trained = slices.DeleteFunc(g.Params(), func(p *graph.Param) bool {
			return t.Frozen(p) || slices.Contains(t.Fixed, p)
		})
	}
	if training && t.perEpoch == 1 && t.Draw == nil {
		g.Freeze(inputs...)
	}
	for _, p := range g.Params() {
		if p.Role != graph.State && t.Frozen(p) && !slices.Contains(t.Fixed, p) {
			g.Freeze(g.Param(p))
		}
	}
	switch {
	case g.Err() != nil:
		err = g.Err()
	case t.CheckParams(t.params, t.trained) != nil:
		err = t.CheckParams(t.params, t.trained)
	case len(t.trained) == 0:
		err = errors.New("models: the loss has no parameter that is not frozen")
	case slices.ContainsFunc(g.Params(), func(p *graph.Param) bool { return !slices.Contains(t.params, p) }):
		err = errors.New("models: the loss uses other parameters for another batch; make them outside it")
	case training:
		if b.backprop, err = g.Backprop(b.loss, t.trained...); err == nil {
			err = t.CheckSize(rows, b.backprop.LargestArray())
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

// Step trains on the next batch, and returns its loss before the update and its rows.
func (t *Loop) Step() (loss float64, size int, err error) {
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
		return 0, 0, t.Diverged(t.epochsIn(t.course.Taken), loss, cause)
	}
	return loss, len(rows), t.Solver.Step(b.backprop.Weights())
}

// nextRows returns the next batch, and whether it differs from the last.
func (t *Loop) nextRows() (rows []int, changed bool) {
	start := t.course.Taken % t.perEpoch * t.Batch
	switch {
	case t.Draw != nil:
		t.course.Order = t.Draw(t.course.Order[:0], t.Batch, t.rng)
		return t.course.Order, true
	case t.perEpoch == 1:
		changed, t.loaded = !t.loaded, true
		return t.course.Order, changed
	case start == 0:
		t.rng.Shuffle(len(t.course.Order), func(i, j int) { t.course.Order[i], t.course.Order[j] = t.course.Order[j], t.course.Order[i] })
	case t.FillBatches:
		start = min(start, len(t.course.Order)-t.Batch)
	}
	return t.course.Order[start:min(start+t.Batch, len(t.course.Order))], true
}

// epochsIn returns the number of epochs that some steps reach into.
func (t *Loop) epochsIn(steps int) int { return (steps + t.perEpoch - 1) / t.perEpoch }

func (t *Loop) diverged(loss float64) error {
	return t.Diverged(t.epochsIn(t.course.Taken), loss, nil)
}

func notFinite(v float64) bool { return math.IsNaN(v) || math.IsInf(v, 0) }
