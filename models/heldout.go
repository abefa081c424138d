package models

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/fuzzygrad/fuzzygrad/internal/decision"
	"github.com/fuzzygrad/fuzzygrad/internal/errs"
	"github.com/fuzzygrad/fuzzygrad/internal/index"
	"github.com/fuzzygrad/fuzzygrad/internal/prep"
	"github.com/fuzzygrad/fuzzygrad/internal/split"
)

// A Score tells how a model did on rows that it was not fitted to.
type Score struct {
	Model string `json:"model,omitempty"`
	Rows  int    `json:"rows"`
	// Value is the accuracy, from 0 to 1, or R².
	Value float64 `json:"value"`
	// Error is the mean squared error of the probabilities or of the scaled values, on inner folds.
	Error float64 `json:"squared_error,omitempty"`
}

// holdOut fits the spec, and any simpler one, on inner folds of the table. It leaves the draft with the one
// to keep, and with the threshold and the residuals that are asked for.
func (d *Draft) holdOut(ctx context.Context) error {
	s, classes := d.spec, d.encoder.Classes() != nil
	var simpler *Spec
	var alone bool
	if s.Simpler != nil {
		simpler, alone = s.Simpler(s, d.shape())
		d.record.Chosen = "dense"
	}
	d.spec.Simpler = nil
	positive, err := -1, error(nil)
	if s.thresholded() {
		positive, err = d.encoder.Positive(s.Positive)
	}
	if !alone {
		err = cmp.Or(err, d.spec.Validate())
	}
	if err != nil || simpler == nil && positive < 0 && (classes || !s.Intervals) {
		return err
	}
	k, tried := 3, 3
	if d.table.Rows() >= 2000 && positive < 0 {
		k, tried = 5, 1
	}
	rows := split.Rows{Count: d.table.Rows(), Labels: d.table.Labels(), Groups: d.table.Groups, Times: d.table.Times}
	folds := rows.InnerFolds(k, tried, s.random(streamComparison))
	var candidates []Spec
	if simpler != nil {
		candidates = append(candidates, *simpler)
	}
	if !alone {
		d.spec.Progress = s.Progress.part("", 0, 0.6)
		if err := d.choose(ctx); err != nil { // once, and not on each fold
			return err
		}
		candidates = append(candidates, d.spec)
		if simpler != nil {
			candidates[1].Name = "dense"
		}
	}

	var trials []*heldOut
	var failure error
	for i, c := range candidates {
		share := 0.3 / float64(len(candidates))
		c.Progress = s.Progress.part("trying "+c.Name, 0.6+float64(i)*share, 0.6+float64(i+1)*share)
		if alone && positive < 0 && (classes || !s.Intervals) {
			break
		}
		trial, err := d.predictHeldOut(ctx, c, folds)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if err == nil {
			trial.decide(s, positive, d.encoder)
		}
		trials, failure = append(trials, trial), cmp.Or(failure, err)
	}
	trials = append(trials, nil, nil)
	kept := 0 // the simpler one also if there are too few rows to tell
	if a, b := trials[0], trials[1]; b != nil && (a == nil || decision.ClearlyLess(b.errors, a.errors, b.Weights)) {
		kept = 1
	}
	if kept == 0 && simpler != nil {
		simpler.Name, simpler.Checkpoints, simpler.BestOnCancel = s.Name, d.checkpoints, s.BestOnCancel
		next, err := simpler.draft(d.given[0], d.given[1])
		if err != nil {
			return err
		}
		next.record.Chosen, next.bestTrial = candidates[0].Name, d.bestTrial
		*d = *next
	}
	if simpler != nil && !alone && failure != nil {
		d.note("short and dense rules could not be compared on inner folds: " + errs.Text(failure))
	}
	d.spec.Progress = s.Progress.part("", 0.9, 1)
	if trials[kept] == nil && positive >= 0 {
		return errs.Wrap(failure, "models: choosing the threshold on inner folds")
	}
	if trials[kept] != nil {
		d.record.HeldOut, d.decisions = &trials[kept].score, trials[kept].decisions
	}
	if other := trials[1-kept]; other != nil {
		d.record.Alternative = &other.score
	}
	return nil
}

// heldOut is the predictions of rows by models that were fitted without them. Y and predicted are scaled.
type heldOut struct {
	prep.Examples
	predicted *mat.Dense // probabilities or values
	own       []float64  // the rows' weights, without those of their classes
	errors    []float64  // squared, of each row
	score     Score
	decisions decisions
}

func (d *Draft) predictHeldOut(ctx context.Context, s Spec, folds [][]int) (*heldOut, error) {
	if folds == nil {
		return nil, errors.New("there are too few rows")
	}
	progress, rows := s.Progress, slices.Concat(folds...)
	s.Simpler, s.Intervals, s.Recall, s.Cost, s.BestOnCancel, s.Checkpoints = nil, false, 0, Cost{}, false, nil
	var values []float64
	for i, fold := range folds {
		s.Progress = progress.part("", float64(i)/float64(len(folds)), float64(i+1)/float64(len(folds)))
		m, err := s.FitValidated(ctx, d.table.Subset(split.Rest(d.table.Rows(), fold)), d.given[1])
		if err != nil {
			return nil, err
		}
		p, err := m.Predict(d.table.Subset(fold))
		if err != nil {
			return nil, err
		}
		p.Values.Apply(func(_, j int, v float64) float64 {
			return (v - d.encoder.Outputs[j].Offset) / d.encoder.Outputs[j].Scale
		}, p.Values)
		values = append(values, cmp.Or(p.Probabilities, p.Values).RawMatrix().Data...)
		d.collectGarbage()
	}
	all, err := d.encoder.Targets(d.table)
	if err != nil {
		return nil, err
	}
	h := &heldOut{predicted: mat.NewDense(len(rows), columnsOf(all.Y), values), Examples: prep.Examples{
		Y: prep.PickRows(all.Y, rows), Rows: rows, Labels: index.Pick(all.Labels, rows), Weights: index.Pick(all.Weights, rows),
	}}
	for i := range rows {
		h.errors = append(h.errors, math.Pow(floats.Distance(h.predicted.RawRowView(i), h.Y.RawRowView(i), 2), 2))
	}
	byClass, err := s.classWeights(d.encoder.Classes(), all)
	h.own, h.Examples = h.Weights, h.Weighted(byClass)
	h.score = Score{Model: s.Name, Rows: len(rows), Error: stat.Mean(h.errors, h.Weights)}
	return h, err
}
