package datasets

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/fuzzygrad/fuzzygrad/internal/prose"
)

// matchTable builds a table for a trained model. It goes by the same blocks as
// Blocks, so the two cannot disagree.
func (rd *reader) matchTable(input *replay) (*Table, error) {
	g, err := rd.reopen(input)
	if err != nil {
		return nil, err
	}
	m, err := rd.newMatcher(g)
	if err != nil {
		return nil, err
	}
	for m.reserve(rd.rows); !m.done; {
		if err := m.readBlock(); err != nil {
			return nil, err
		}
	}
	return m.table(), nil
}

// A matcher reads a grid, taking the columns' types from a schema.
type matcher struct {
	*reader
	*rowInfo
	g       *grid
	columns []*column // the features, then the targets if there are any
	numbers []*column // the numeric ones, and the weights
	filled  []bool    // for each feature, whether some row has had a value
	// byPosition is set if a column's name depends on which others are blank.
	byPosition bool
	ahead      record
	matched    int // rows
	done       bool
}

func (rd *reader) newMatcher(g *grid) (m *matcher, err error) {
	if len(rd.schema.Features) == 0 {
		return nil, fmt.Errorf("%w: the schema lists none", errNoFeatures)
	}
	m = &matcher{reader: rd, g: g, filled: make([]bool, len(rd.schema.Features))}
	if m.ahead, err = g.next(); errors.Is(err, io.EOF) {
		return nil, errNoRows
	} else if err != nil {
		return nil, err
	}
	written := indexOf(g.names)
	if !g.unnamed {
		g.dropBlankColumns(nil)
		rd.name(g)
	} else if err := rd.nameByPosition(g); err != nil {
		return nil, err
	}
	index, fields := indexOf(g.names), rd.schema.Features
	if slices.ContainsFunc(rd.schema.Targets, func(f Field) bool { _, ok := index[f.Name]; return ok }) {
		fields = slices.Concat(fields, rd.schema.Targets)
	}
	var absent []string
	for k, f := range fields {
		j, ok := index[f.Name]
		if !ok {
			absent = append(absent, f.Name)
			continue
		}
		_, isWritten := written[f.Name]
		m.byPosition = m.byPosition || !isWritten
		m.addColumn(f, j, k >= len(rd.schema.Features))
	}
	if absent != nil {
		return nil, absentError(absent, g.names, fields)
	}
	if m.rowInfo, err = rd.newRowInfo(g, index); err != nil {
		return nil, err
	}
	m.numbers = append(m.numbers, m.weightColumns()...)
	return m, nil
}

func (m *matcher) addColumn(f Field, j int, isTarget bool) {
	c := m.newColumn(m.g, j)
	if c.expect(f); f.categorical() {
		c.coder = newCoder(f.Levels, !isTarget, m.limits.Categories)
	} else {
		m.numbers = append(m.numbers, c)
	}
	m.columns = append(m.columns, c)
}

// reserve starts new, empty columns.
func (m *matcher) reserve(rows int) {
	reserve(m.columns, rows)
	m.reserveInfo(rows)
}

func (m *matcher) blockRows() int {
	const cells, least, most = 1 << 18, 8, 4096
	return min(max(cells/len(m.columns), least), most)
}

// readBlock adds a block to the columns.
func (m *matcher) readBlock() error {
	block, err := m.nextRecords()
	if err != nil {
		return err
	}
	if err := m.settleNotation(m.g, m.numbers); err != nil {
		return err
	}
	for i := range block {
		if err := m.addRow(&block[i]); err != nil {
			return err
		}
	}
	for j := range m.filled {
		m.filled[j] = m.filled[j] || m.columns[j].hasValue()
	}
	if !m.done {
		return nil
	}
	m.noteBlocks()
	return m.checkTotal()
}

// nextRecords reads and observes the records of a block. While a notation is in
// doubt the block grows, within bounds, in the hope that a later row will show it.
func (m *matcher) nextRecords() (block []record, err error) {
	const mostCells = 1 << 20
	for !m.done {
		r := m.ahead.clone()
		for _, c := range m.numbers {
			c.observe(&r)
		}
		m.observeInfo(&r)
		block = append(block, r)
		if m.ahead, err = m.g.next(); err != nil {
			m.done = true
			return block, ignoreEOF(err)
		}
		full := len(block)*len(r.cells) >= mostCells
		if full || len(block)%m.blockRows() == 0 && !slices.ContainsFunc(m.numbers, (*column).inDoubt) {
			break
		}
	}
	return block, nil
}

func (m *matcher) addRow(r *record) error {
	for _, at := range m.g.blank {
		if m.byPosition && r.cells[at] != "" {
			return fmt.Errorf("line %d has a value in a column that is blank above it, so the columns cannot be matched by position; "+
				"name them all in a header", r.line)
		}
	}
	for _, c := range m.columns {
		if err := c.add(r, "the column held only those in training, so mend or empty the cell, or give --missing"); err != nil {
			return err
		}
		if c.crowded() && !c.coder.closed {
			return m.crowdedError(c, targetAdvice)
		}
	}
	m.matched++
	m.advance(1)
	m.collect(m.matched, len(m.columns))
	return m.addInfo(r)
}

// noteBlocks gives the notes that tell of all the rows.
func (m *matcher) noteBlocks() {
	m.noteSymbols(m.numbers)
	var empty []string
	for j, c := range m.columns {
		if c.coder != nil && c.coder.unseenRows > 0 {
			m.notes = append(m.notes, c.coder.note(c.Name))
		} else if j < len(m.filled) && !m.filled[j] {
			empty = append(empty, c.Name)
		}
	}
	m.noteMissing(m.columns)
	m.noteColumns(empty, "missing in every row")
	if m.g.skipped.count > 0 {
		m.notes = append(m.notes, m.g.skipped.note())
	}
}

// table returns the rows read since the last call of reserve.
func (m *matcher) table() *Table {
	columns := make([]Column, len(m.columns))
	for j, c := range m.columns {
		columns[j] = Column{Field: c.clone(), Values: slices.Clip(c.values)}
		if c.coder != nil && !c.coder.closed {
			columns[j].Levels = slices.Clone(c.coder.levels)
		}
	}
	n := len(m.schema.Features)
	t := &Table{Features: columns[:n:n], Targets: append([]Column(nil), columns[n:]...)}
	m.attachInfo(t)
	return t
}

// nameByPosition names the columns of a file that has no header.
func (rd *reader) nameByPosition(g *grid) error {
	features := namesOf(rd.schema.Features)
	all := slices.Concat(features, namesOf(rd.schema.Targets))
	// An empty column may be a feature that is missing in every row, so it is
	// dropped only if there are too many.
	if len(g.names) > len(all) {
		g.dropBlankColumns(nil)
	}
	g.completeNames()
	index := indexOf(g.names)
	lacks := func(name string) bool { _, ok := index[name]; return !ok }
	inPlace := len(g.names) >= len(features) && slices.Equal(g.names[:len(features)], features)
	switch width := len(g.names); {
	case width == len(features):
		g.names = features
	case !slices.ContainsFunc(all, lacks), !slices.ContainsFunc(features, lacks) && !inPlace:
		// The model was trained on a file with no header, so its names are
		// positions, and the target may be anywhere.
		return nil
	case width == len(all):
		g.names = all
	default:
		return fmt.Errorf("the data has no header and %s, but the model needs %s (%d with the target); add a header or give --header=true",
			prose.Count(width, "column"), prose.Count(len(features), "feature"), len(all))
	}
	if rd.header == nil && !inPlace {
		rd.note("the data has no header, so its columns were taken to be %s", quoteSome(g.names))
	}
	return nil
}

func namesOf(fields []Field) []string {
	names := make([]string, len(fields))
	for j, f := range fields {
		names[j] = f.Name
	}
	return names
}
