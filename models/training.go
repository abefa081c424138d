package models

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/fuzzygrad/fuzzygrad/graph"
	"github.com/fuzzygrad/fuzzygrad/optimizers"
)

// A Shape is the size of the training data, on which settings may depend.
type Shape struct{ Rows, Inputs, Outputs int }

// Training holds the settings of the training loop.
type Training struct {
	Optimizer optimizers.Method
	// Rate gives the learning rate. See [FixedRate].
	Rate func(Shape) float64
	// Schedule, such as optimizers.Linear, varies the rate over all the steps.
	// With nil it stays constant.
	Schedule func(rate float64, steps int) optimizers.Schedule
	// Batch gives the rows per step. See [FixedBatch] and [FullBatch].
	Batch func(Shape) int
	// The last batch of an epoch takes the rows that are left. FillBatches brings
	// it to full size with rows of the batch before.
	FillBatches bool
	// Training lasts for Epochs passes over the rows or, if that is 0, for Steps
	// batches. See [FixedSteps].
	Epochs int
	Steps  func(Shape) int
	// Patience ends it sooner, if there are validation rows: once that many
	// epochs in a row have not lowered their loss, or at the first if it is
	// zero. The best epoch's parameters are then restored.
	Patience int
	// Frozen lists the roles of the parameters that are not trained. Nothing else
	// may change them while training lasts. Freezing slopes freezes shared ones too.
	Frozen    []graph.Role
	Precision graph.Precision
	// Seed decides every random choice. On one machine, equal seeds give equal models.
	Seed uint64
	// Progress, unless nil, is called after each epoch, and during long ones.
	Progress Reporter
	// Checkpoints, unless nil, saves or resumes the run. Of a [Spec] it serves the last one:
	// any trials and phases are run again.
	Checkpoints *Checkpoints
}

// FixedRate returns a [Training.Rate] that does not depend on the data.
func FixedRate(rate float64) func(Shape) float64 { return func(Shape) float64 { return rate } }

// FixedBatch returns a [Training.Batch] that does not depend on the data.
func FixedBatch(size int) func(Shape) int { return func(Shape) int { return size } }

// FixedSteps returns a [Training.Steps] that does not depend on the data.
func FixedSteps(steps int) func(Shape) int { return func(Shape) int { return steps } }

// FullBatch is the [Training.Batch] that takes all the rows in each step.
func FullBatch(data Shape) int { return data.Rows }

// The streams of random numbers that one seed gives.
const (
	streamBatches = iota + 1
	streamSets
	streamHoldout
	streamFolds
	streamFront
	streamDropRule
	streamComponents
	streamRehearsal
	streamComparison
)

func (t Training) random(stream uint64) *rand.Rand { return rand.New(rand.NewPCG(t.Seed, stream)) }

const mostSteps = 1 << 30 // so that epochs times batches cannot overflow

func (t Training) validate() error {
	switch {
	case t.Optimizer == nil || t.Rate == nil || t.Batch == nil:
		return errors.New("models: training needs an optimizer, a rate and a batch size")
	case t.Epochs < 0 || t.Epochs == 0 && t.Steps == nil || t.Epochs > mostSteps:
		return fmt.Errorf("models: training cannot last for %d epochs", t.Epochs)
	case t.Patience < 0:
		return fmt.Errorf("models: the patience must not be negative, not %d", t.Patience)
	}
	return checkPrecision(t.Precision)
}

// scaled returns the settings for a run that is some fraction as long, rounded up.
func (t Training) scaled(numerator, denominator int) Training {
	scale := func(n int) int { return (n*numerator + denominator - 1) / denominator }
	if steps := t.Steps; steps != nil {
		t.Steps = func(data Shape) int { return scale(steps(data)) }
	}
	t.Epochs = scale(t.Epochs)
	return t
}

func (t Training) freezes(p *graph.Param) bool {
	return p.Role == graph.State || slices.Contains(t.Frozen, p.Role) || p.Role == graph.SharedSlope && slices.Contains(t.Frozen, graph.Slope)
}

func checkPrecision(p graph.Precision) error { return graph.New(p).Err() }

// History is the course of one training run.
type History struct {
	// Loss has, for each epoch, the mean loss of its batches before their steps.
	Loss []float64 `json:"loss,omitempty"`
	// ValidationLoss has the loss on the validation rows after each epoch.
	ValidationLoss []float64 `json:"validation_loss,omitempty"`
	// BestEpoch, from 1, is the one whose parameters were kept: without
	// validation rows, the last.
	BestEpoch int `json:"best_epoch"`
}
