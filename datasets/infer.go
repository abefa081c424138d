package datasets

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/fuzzygrad/fuzzygrad/internal/prose"
)

// inferTable builds a table for training, judging types from the cells. It goes
// by the first rows, and starts again in the rare case that the rest prove them
// misleading.
func (rd *reader) inferTable(input *replay) (*Table, error) {
	known := &hindsight{used: make(map[int]bool), text: make(map[int]bool)}
	for {
		g, err := rd.reopen(input)
		if err != nil {
			return nil, err
		}
		d, err := rd.newDraft(g, known)
		if err != nil {
			return nil, err
		}
		if err := d.fill(); err != nil {
			return nil, err
		}
		if !d.revise() {
			return d.table()
		}
	}
}

// A hindsight is what earlier passes have found, by place among a record's cells.
type hindsight struct {
	used          map[int]bool // columns that are blank only at first
	text          map[int]bool // text columns that begin with a number
	numericTarget bool         // so Na and Null are missing values, not labels
}

// A draft is one pass over a grid.
type draft struct {
	*reader
	*rowInfo
	*hindsight
	g *grid

	// A lone target that may hold classes is read both as a number and as labels.
	featureColumns, targetColumns []*column
	labels                        *column
	all                           []*column

	kept, dropped, firstDropped int     // rows, and a line
	unlabelled                  *column // the target that the last dropped row lacks
	misled                      bool    // a column that was taken for blank is not
}

func (rd *reader) newDraft(g *grid, known *hindsight) (*draft, error) {
	if g.declared == nil && len(g.sample) == 0 {
		return nil, errNoRows
	}
	g.dropBlankColumns(known.used)
	margins := g.margins()
	rd.name(g)
	if g.unnamed && rd.header == nil {
		rd.note("line %d was read as data, and the columns named x1 to %s; if it is a header, give --header=true",
			g.sample[0].line, g.names[len(g.names)-1])
	}
	features, targets, err := rd.assignRoles(g, margins)
	if err != nil {
		return nil, err
	}
	index, categorical := indexOf(g.names), make(map[int]bool)
	for _, name := range rd.categorical {
		j, err := mention{"--categorical", name}.find(g, index)
		if err != nil {
			return nil, err
		}
		categorical[j] = true
	}
	d := &draft{reader: rd, hindsight: known, g: g}
	if d.rowInfo, err = rd.newRowInfo(g, index); err != nil {
		return nil, err
	}
	for _, j := range features {
		c := rd.newColumn(g, j, undecided)
		if categorical[j] || known.text[c.at] {
			c.kind, c.stated = textual, categorical[j]
		}
		d.featureColumns = append(d.featureColumns, c)
	}
	for _, j := range targets {
		if categorical[j] && (len(targets) > 1 || rd.task == Regression) {
			return nil, fmt.Errorf("--categorical names the target %s, but the targets of a regression are numeric", quote(g.names[j]))
		}
		d.targetColumns = append(d.targetColumns, rd.newColumn(g, j, numerical))
	}
	d.all = slices.Concat(d.featureColumns, d.targetColumns)
	if j := targets[0]; len(targets) == 1 && rd.task != Regression {
		d.labels = rd.newColumn(g, j, textual)
		d.labels.stated = rd.task == Classification || categorical[j] || g.declared != nil && g.declared[j].categorical()
		d.all = append(d.all, d.labels)
	}
	return d, nil
}

// fill reads the rows that have their targets.
func (d *draft) fill() error {
	reserve(d.all, d.rows)
	d.reserveInfo(d.rows)
	for ; ; d.advance() {
		r, err := d.g.next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		for _, at := range d.g.blank {
			if r.cells[at] != "" {
				d.used[at], d.misled = true, true
			}
		}
		if d.lacksTarget(&r) {
			if d.dropped++; d.dropped == 1 {
				d.firstDropped = r.line
			}
			continue
		}
		d.kept++
		for _, c := range d.all {
			// Words that are too many, and not all different, need no more rows to be refused.
			if c.add(&r); c.crowded && c.repeated && c.numbers == 0 && !d.misled {
				return d.crowdedError(c, c == d.labels)
			}
		}
		if err := d.addInfo(&r); err != nil {
			return err
		}
	}
}

func (d *draft) lacksTarget(r *record) bool {
	for _, c := range d.targetColumns {
		cell := r.cells[c.at]
		if c.isMissing(cell) || (d.labels == nil || d.numericTarget) && isMissingNumber(cell) {
			d.unlabelled = c
			return true
		}
	}
	return false
}

// revise records what the first rows got wrong, and reports whether they did.
func (d *draft) revise() bool {
	if d.misled {
		return true
	}
	if c := d.labels; c != nil && !d.numericTarget && c.isNumeric() && c.numbers+c.words < d.kept {
		d.numericTarget = true
		return true
	}
	again := false
	for _, c := range d.featureColumns {
		if c.kind == numerical && !c.isNumeric() {
			d.text[c.at], again = true, true
		}
	}
	return again
}

func (d *draft) table() (t *Table, err error) {
	switch {
	case d.kept+d.dropped == 0:
		return nil, errNoRows
	case d.kept == 0:
		return nil, fmt.Errorf("no row has a value for the target %s; choose another with --target", quote(d.unlabelled.name))
	case d.dropped > 0:
		d.note("%s with no target %s left out, starting at line %d", prose.Count(d.dropped, "row"), were(d.dropped), d.firstDropped)
	}
	numbers := slices.DeleteFunc(slices.Clone(d.featureColumns), func(c *column) bool { return c.kind != numerical })
	if d.labels == nil || d.labels.isNumeric() {
		numbers = append(numbers, d.targetColumns...)
	}
	numbers = append(numbers, d.weightColumns()...)
	if err := d.settleMarks(d.g, numbers); err != nil {
		return nil, err
	}
	d.noteOrnaments(numbers)
	t = new(Table)
	if err := d.finishFeatures(t, d.featureColumns); err != nil {
		return nil, err
	}
	if t.Targets, err = d.finishTargets(d.targetColumns, d.labels); err != nil {
		return nil, err
	}
	d.attachInfo(t)
	d.noteLookalikes(t)
	return t, t.checkWeights()
}
