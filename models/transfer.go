package models

import (
	"context"
	"errors"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/internal/guard"
	"github.com/fuzzygrad/fuzzygrad/internal/prep"
)

// A Transfer makes the rows that a network learns from, such as noisy copies with a teacher's targets. It gets the
// training rows, whose weights include those of their classes, and must not change them. It may change how the
// spec builds and trains the network. Rows that come from the same row should share a group.
type Transfer func(rows *datasets.Table, s *Spec) (*datasets.Table, error)

// FitTransfer is like [Spec.Fit], but builds and trains the network on the rows that transfer makes. All else comes from
// data: the preprocessing, the validation rows, the record and the rules' shares. The inner folds for [Spec.Simpler],
// a threshold or intervals are fitted with no transfer, which might carry over what their held-out rows say.
func (s Spec) FitTransfer(ctx context.Context, data *datasets.Table, transfer Transfer) (_ *Model, err error) {
	defer guard.Recover("models: fitting", &err)
	if transfer == nil {
		return nil, errors.New("models: the transfer is nil")
	}
	s.BestOnCancel = false // a model from halfway would count the made-up rows
	d, err := s.draft(data, nil)
	if err != nil {
		return nil, err
	}
	if err := d.holdOut(ctx); err != nil {
		return nil, err
	}
	d.record.HeldOut, d.record.Alternative = nil, nil // they are scores of other models
	given := *d.rows()
	given.Weights = d.train.Weights
	made, err := transfer(&given, &d.spec)
	if err != nil {
		return nil, err
	}
	if err := errors.Join(d.spec.Validate(), d.trainOn(made)); err != nil {
		return nil, err
	}
	if err := d.run(ctx, fitting()); err != nil {
		return nil, err
	}
	if err := d.trainOn(&given); err != nil {
		return nil, err
	}
	if d.gram = nil; d.record.Loss != "" {
		d.record.Loss += " on a transfer set"
	}
	return d.Model()
}

// trainOn replaces the draft's training rows, and keeps its encoder.
func (d *Draft) trainOn(rows *datasets.Table) (err error) {
	if d.table, _, err = prep.Labelled(rows); err == nil {
		d.train, err = d.encoder.Examples(d.table)
	}
	return err
}
