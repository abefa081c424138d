package models

import (
	"errors"
	"iter"
	"slices"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/internal/prep"
)

// PredictBlocks predicts a table that comes in blocks, as from [datasets.Blocks],
// and hands each block's prediction to use. Warnings and errors number the rows
// over all the blocks; the warnings are returned, and not put in the predictions.
func (m *Model) PredictBlocks(blocks iter.Seq2[*datasets.Table, error], use func(*Prediction) error) (notes []string, err error) {
	if err := m.Validate(); err != nil {
		return nil, err
	}
	if blocks == nil || use == nil {
		return nil, errors.New("models: PredictBlocks needs blocks and a function to hand their predictions to")
	}
	var flagged prep.Warnings
	for block, err := range blocks {
		if err == nil {
			block, err = m.encoder.Features(block)
		}
		if err != nil {
			return nil, err
		}
		p, err := m.predict(block, &flagged)
		if failure, ok := errors.AsType[*prep.OverflowError](err); ok {
			failure.Row += flagged.Rows
		}
		if err != nil {
			return nil, err
		}
		for _, note := range block.Notes {
			if !slices.Contains(notes, note) {
				notes = append(notes, note)
			}
		}
		if err := use(p); err != nil {
			return nil, err
		}
	}
	return append(notes, flagged.Notes(m.encoder)...), nil
}
