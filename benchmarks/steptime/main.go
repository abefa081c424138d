// Command steptime times one step of the training loop behind Fit: the forward
// pass, the backward pass and Adam. benchmarks/pytorch/step_time.py times the
// same workloads in PyTorch.
package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"runtime"
	"slices"
	"strconv"
	"time"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/graph"
	"github.com/fuzzygrad/fuzzygrad/models"
	"github.com/fuzzygrad/fuzzygrad/optimizers"
)

// A workload has the shape of one batch of the data set that it is named after.
type workload struct {
	name                           string
	spec                           models.Spec
	rows, features, rules, classes int
}

func workloads() []workload {
	return []workload{
		{"biodeg", models.HTSK(), 512, 41, 30, 2},
		{"vowel", models.HTSK(), 512, 10, 30, 11},
		{"leukemia", models.ADPTSK(), 65, 7129, 3, 2},
		{"iris", models.AdaTSK(), 135, 4, 3, 3},
	}
}

type result struct {
	Workload  string          `json:"workload"`
	Precision graph.Precision `json:"precision"`
	Seconds   float64         `json:"seconds"`
}

func main() {
	log.SetFlags(0)
	threads := flag.Int("threads", 1, "processors that Go may use; a step runs on one")
	asJSON := flag.Bool("json", false, "print one JSON object a line")
	flag.Parse()
	if *threads < 1 || flag.NArg() > 0 {
		flag.Usage()
		os.Exit(2)
	}
	runtime.GOMAXPROCS(*threads)

	for _, w := range workloads() {
		for _, precision := range []graph.Precision{graph.Float64, graph.Float32} {
			step, err := w.medianStep(precision)
			if err != nil {
				log.Fatalf("%s: %v", w.name, err)
			}
			if !*asJSON {
				fmt.Printf("%-9s %s %8.3f ms\n", w.name, precision, 1e3*step.Seconds())
			} else if err := json.NewEncoder(os.Stdout).Encode(result{w.name, precision, step.Seconds()}); err != nil {
				log.Fatal(err)
			}
		}
	}
}

// trainer returns the loop that Fit would run on random rows of the workload's shape.
func (w workload) trainer(precision graph.Precision) (*models.Trainer, error) {
	rng := rand.New(rand.NewPCG(0, 0))
	draw := rng.NormFloat64
	if w.spec.InputScaling == models.UnitRange {
		draw = rng.Float64
	}
	x, labels := make([][]float64, w.rows), make([]string, w.rows)
	for i := range x {
		for range w.features {
			x[i] = append(x[i], draw())
		}
		labels[i] = strconv.Itoa(i % w.classes)
	}
	data, err := datasets.FromLabels(x, labels)
	if err != nil {
		return nil, err
	}
	spec := w.spec
	spec.Rules, spec.BatchNorm, spec.Validation, spec.Precision = w.rules, false, 0, precision
	spec.Optimizer, spec.Rate, spec.Batch = optimizers.DefaultAdam(), models.FixedRate(1e-3), models.FullBatch
	draft, err := spec.Prepare(data, nil)
	if err != nil {
		return nil, err
	}
	return models.NewTrainer(draft.Problem(), spec.Training)
}

// medianStep times steps for at least a second, after a warm-up.
func (w workload) medianStep(precision graph.Precision) (time.Duration, error) {
	const warmUp, fewest = 5, 15
	trainer, err := w.trainer(precision)
	if err != nil {
		return 0, err
	}
	var times []time.Duration
	for begin := time.Now(); len(times) < warmUp+fewest || time.Since(begin) < time.Second; {
		start := time.Now()
		if _, err := trainer.Step(); err != nil {
			return 0, err
		}
		times = append(times, time.Since(start))
	}
	times = times[warmUp:]
	slices.Sort(times)
	return times[len(times)/2], nil
}
