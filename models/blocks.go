package models

import (
	"errors"
	"fmt"
	"iter"
	"slices"
	"strconv"

	"github.com/fuzzygrad/fuzzygrad/datasets"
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
	var flagged flaggedRows
	for block, err := range blocks {
		if err == nil {
			block, err = m.encoder.features(block)
		}
		if err != nil {
			return nil, err
		}
		p, err := m.Predict(block)
		if failure, ok := errors.AsType[*rowError](err); ok {
			failure.row += flagged.rows
		}
		if err != nil {
			return nil, err
		}
		for _, note := range block.Notes {
			if !slices.Contains(notes, note) {
				notes = append(notes, note)
			}
		}
		flagged.add(p)
		p.Notes = nil
		if err := use(p); err != nil {
			return nil, err
		}
	}
	return append(notes, flagged.notes()...), nil
}

// flaggedRows gathers, from predictions in order, the rows to warn of.
type flaggedRows struct {
	rows             int
	outside, unfired rowList
}

func (f *flaggedRows) add(p *Prediction) {
	f.outside.add(f.rows, p.Outside)
	f.unfired.add(f.rows, p.Unfired)
	f.rows += len(p.Outside)
}

func (f *flaggedRows) notes() []string {
	return append(f.outside.note("values are far outside the training range in "), f.unfired.note("no rule fires, so that all count alike, in ")...)
}

// A rowList holds the first few numbers of some rows, and counts the rest.
type rowList struct {
	first []string
	more  int
}

func (l *rowList) add(offset int, marked []bool) {
	const shown = 8
	for i, mark := range marked {
		if mark && len(l.first) < shown {
			l.first = append(l.first, strconv.Itoa(offset+i+1))
		} else if mark {
			l.more++
		}
	}
}

// note returns a warning that lists the rows, or nothing if there are none.
func (l *rowList) note(opening string) []string {
	switch {
	case l.first == nil:
		return nil
	case len(l.first) == 1:
		return []string{opening + "row " + l.first[0]}
	case l.more == 0:
		return []string{opening + "rows " + abridge(l.first)}
	}
	return []string{fmt.Sprintf("%srows %s and %d more", opening, abridge(l.first), l.more)}
}
