package models

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/internal/prep"
	"github.com/fuzzygrad/fuzzygrad/internal/prose"
)

// flaggedRows gathers, from predictions in order, what to warn of.
type flaggedRows struct {
	rows             int
	outside, unfired rowList
	farColumns       map[string]bool
	imputed          map[int]int // cells by column
}

func (f *flaggedRows) add(p *Prediction, e *encoder, data *datasets.Table) {
	if f.imputed == nil {
		f.farColumns, f.imputed = map[string]bool{}, map[int]int{}
	}
	f.outside.add(f.rows, p.Outside)
	f.unfired.add(f.rows, p.Unfired)
	f.rows += len(p.Outside)
	for _, name := range slices.Concat(p.OutsideColumns...) {
		f.farColumns[name] = true
	}
	for i := range e.inputs {
		if c := &e.inputs[i]; e.imputes(i) {
			for _, cell := range data.Features[c.Column].Values {
				if c.IsMissing(cell) {
					f.imputed[c.Column]++
				}
			}
		}
	}
}

// imputes reports whether input i is the last of a column whose missing cells the network is not told of.
func (e *encoder) imputes(i int) bool {
	return !e.inputs[i].Missing && (i+1 == len(e.inputs) || e.inputs[i+1].Column != e.inputs[i].Column)
}

func (f *flaggedRows) notes(e *encoder) (notes []string) {
	var far, imputed []string
	for j, feature := range e.schema.Features {
		if f.farColumns[feature.Name] {
			far = append(far, strconv.Quote(feature.Name))
		}
		if cells := f.imputed[j]; cells > 0 {
			imputed = append(imputed, fmt.Sprintf("%q (%s)", feature.Name, prose.Count(cells, "row")))
		}
	}
	if notes = f.outside.note("values are far outside the training range in "); notes != nil {
		notes[0] += "; check " + abridge(far)
		if slices.ContainsFunc(e.inputs, func(c prep.Coding) bool { return c.Low < c.High }) {
			notes[0] += ", where the model clips them"
		}
	}
	if imputed != nil {
		notes = append(notes, "the training average stands in for missing cells of "+abridge(imputed))
	}
	return append(notes, f.unfired.note("no rule fires, so that all count alike, in ")...)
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
