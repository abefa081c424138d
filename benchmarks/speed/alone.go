package main

import (
	"context"
	"fmt"
	"log"
	"runtime"
	"time"

	"github.com/fuzzygrad/fuzzygrad/benchmarks/internal/workload"
	"github.com/fuzzygrad/fuzzygrad/graph"
	"github.com/fuzzygrad/fuzzygrad/models"
	"github.com/fuzzygrad/fuzzygrad/models/evaluate"
)

// compareCores times whole calls, with k-means, graph building and all, on one core and on two.
func compareCores(t *table) error {
	if runtime.NumCPU() < 2 {
		log.Print("there is one core, so two are not compared with it")
		return nil
	}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	ctx := context.Background()
	biodeg, large := workload.Articles()[0], workload.Large()
	biodeg.Rows, biodeg.Spec.Rules = 1055, biodeg.Rules
	folded, data, spec := biodeg.Table(), large.Table(), large.Plain(graph.Float64)
	spec.Epochs = 100
	for _, job := range []struct {
		name  string
		floor float64
		run   func() error
	}{
		{"Cross-validation, biodeg's shape, 10 folds 4 times", 1.7, func() error {
			_, err := evaluate.CrossValidate(ctx, biodeg.Spec, folded, evaluate.KFold(10, 4))
			return err
		}},
		{"One fit, 4,096 rows × 100 features × 50 rules, 100 steps", 1.4, func() error {
			_, err := spec.Fit(ctx, data)
			return err
		}},
	} {
		name := job.name + ", two cores against one"
		if !t.wants(name) {
			continue
		}
		var seconds [2]float64
		for _, cores := range []int{1, 2, 2, 1} { // so that a drift in the machine's speed cancels
			runtime.GOMAXPROCS(cores)
			start := time.Now()
			if err := job.run(); err != nil {
				return fmt.Errorf("%s: %w", job.name, err)
			}
			seconds[cores-1] += time.Since(start).Seconds() / 2
		}
		t.add(name, job.floor, seconds[1], seconds[0], "")
	}
	return nil
}

func predictOneRow(t *table) error {
	const limit, calls = 1e-6, 500_000
	const name = "`PredictRow`, 10 features, 5 rules, 3 classes, against the limit"
	if !t.wants(name) {
		return nil
	}
	w := workload.Workload{Spec: models.HTSK(), Rows: 1000, Features: 10, Rules: 5, Classes: 3}
	w.Spec.Rules = w.Rules
	data := w.Table()
	m, err := w.Spec.Fit(context.Background(), data)
	if err != nil {
		return err
	}
	rows := make([][]float64, w.Rows)
	for i := range rows {
		for _, column := range data.Features {
			rows[i] = append(rows[i], column.Values[i])
		}
	}
	probabilities, start := make([]float64, w.Classes), time.Now()
	for i := range calls {
		if _, err := m.PredictRow(probabilities, rows[i%len(rows)]); err != nil {
			return err
		}
	}
	t.add(name, 1, time.Since(start).Seconds()/calls, limit, "")
	return nil
}
