// Package workload holds the networks and the random tables that the benchmarks time.
package workload

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"time"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/graph"
	"github.com/fuzzygrad/fuzzygrad/models"
	"github.com/fuzzygrad/fuzzygrad/optimizers"
)

// A Workload is a family and the shape of one batch.
type Workload struct {
	Name                           string
	Spec                           models.Spec
	Rows, Features, Rules, Classes int
}

// Articles returns the workloads with the shapes of the articles' data sets.
func Articles() []Workload {
	return []Workload{
		{"biodeg", models.HTSK(), 512, 41, 30, 2},
		{"vowel", models.HTSK(), 512, 10, 30, 11},
		{"leukemia", models.ADPTSK(), 65, 7129, 3, 2},
		{"iris", models.AdaTSK(), 135, 4, 3, 3},
	}
}

// All returns every workload whose step is timed.
func All() []Workload { return append(Articles(), Formulas()...) }

// Named returns the workload of [All] with a name.
func Named(name string) (Workload, error) {
	for _, w := range All() {
		if w.Name == name {
			return w, nil
		}
	}
	return Workload{}, fmt.Errorf("there is no workload %q", name)
}

// Large returns a workload with large batches.
func Large() Workload { return Workload{"large", models.HTSK(), 4096, 100, 50, 2} }

// Table returns random rows, the same on each call. The class depends on the first features.
func (w Workload) Table() *datasets.Table {
	rng := rand.New(rand.NewPCG(0, 0))
	draw := rng.NormFloat64
	if w.Spec.InputScaling == models.UnitRange {
		draw = rng.Float64
	}
	column := func(name string, value func(row int) float64) datasets.Column {
		c := datasets.Column{Field: datasets.Field{Name: name}, Values: make([]float64, w.Rows)}
		for i := range c.Values {
			c.Values[i] = value(i)
		}
		return c
	}
	class := column("class", func(row int) float64 { return float64(row % w.Classes) })
	for c := range w.Classes {
		class.Levels = append(class.Levels, strconv.Itoa(c))
	}
	t := &datasets.Table{Targets: []datasets.Column{class}}
	for d := range w.Features {
		t.Features = append(t.Features, column(fmt.Sprint("x", d), func(row int) float64 {
			if d < w.Classes && d == row%w.Classes {
				return draw() + 0.5
			}
			return draw()
		}))
	}
	return t
}

// Plain returns the spec with what the peers have: Adam, full batches and nothing else.
func (w Workload) Plain(precision graph.Precision) models.Spec {
	s := w.Spec
	s.Rules, s.BatchNorm, s.Validation, s.Precision = w.Rules, false, 0, precision
	s.Optimizer, s.Rate, s.Batch = optimizers.DefaultAdam(), models.FixedRate(1e-3), models.FullBatch
	return s
}

// batches is how many the table of a Trainer holds. With one, the trainer would
// compute what depends on the inputs alone only once, which the peers cannot.
const batches = 4

// Trainer returns the loop that Fit would run. Each step gathers a fresh batch.
func (w Workload) Trainer(precision graph.Precision) (*models.Trainer, error) {
	problem, settings, err := w.problem(precision)
	if err != nil {
		return nil, err
	}
	return models.NewTrainer(problem, settings)
}

func (w Workload) problem(precision graph.Precision) (models.Problem, models.Training, error) {
	spec := w.Plain(precision)
	if w.Features <= w.Rows { // wide tables are trained whole
		spec.Batch = models.FixedBatch(w.Rows)
		w.Rows *= batches
	}
	draft, err := spec.Prepare(w.Table(), nil)
	if err != nil {
		return models.Problem{}, models.Training{}, err
	}
	return draft.Problem(), spec.Training, nil
}

// StepSeconds returns the time of a step in the median epoch of at least half a second, after a warm-up.
func (w Workload) StepSeconds(precision graph.Precision) (float64, error) {
	const warmUp, fewest = 1, 5
	trainer, err := w.Trainer(precision)
	if err != nil {
		return 0, err
	}
	var times []float64
	for begin := time.Now(); len(times) < warmUp+fewest || time.Since(begin) < time.Second/2; {
		start := time.Now()
		for range batches {
			if _, err := trainer.Step(); err != nil {
				return 0, err
			}
		}
		times = append(times, time.Since(start).Seconds()/batches)
	}
	return Median(times[warmUp:]), nil
}

// Median returns the middle of some values, or the greater of the two in the middle.
func Median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }
