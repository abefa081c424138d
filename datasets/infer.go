package datasets

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/fuzzygrad/fuzzygrad/datasets/internal/parse"
	"github.com/fuzzygrad/fuzzygrad/internal/prose"
)

// inferTable builds a table for training. One pass observes the cells, to judge the
// columns' types and notations, and the next converts them.
func (rd *reader) inferTable(input *replay) (*Table, error) {
	used := make(map[int]bool) // nameless columns that are blank only at first
	for {
		g, err := rd.reopen(input)
		if err != nil {
			return nil, err
		}
		in, err := rd.newInference(g, used)
		if err != nil {
			return nil, err
		}
		known := len(used)
		if err := in.observe(used); err != nil {
			return nil, err
		}
		if len(used) > known {
			continue // with the other columns, which may shift names and roles
		}
		if err := in.chooseTypes(); err != nil {
			return nil, err
		}
		if err := in.fill(input); err != nil {
			return nil, err
		}
		return in.table()
	}
}

// An inference reads a grid, judging the columns' types from their cells.
type inference struct {
	*reader
	*rowInfo
	g *grid

	features, targets []*column
	numbers           []*column // the targets, if they may be quantities
	labels            *column   // the lone target, if it may hold classes

	kept, dropped, firstDropped int // rows, and a line
}

func (rd *reader) newInference(g *grid, used map[int]bool) (*inference, error) {
	if g.declared == nil && len(g.sample) == 0 {
		return nil, errNoRows
	}
	g.dropBlankColumns(used)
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
	index := indexOf(g.names)
	asText, err := rd.statedTypes(g, index, targets)
	if err != nil {
		return nil, err
	}
	columns := func(places []int) (columns []*column) {
		for _, j := range places {
			c := rd.newColumn(g, j)
			text, stated := asText[j]
			if c.stated = stated; text {
				c.coder = newCoder(nil, false, rd.limits.Categories)
			}
			columns = append(columns, c)
		}
		return columns
	}
	in := &inference{reader: rd, g: g, features: columns(features), targets: columns(targets)}
	in.rowInfo, err = rd.newRowInfo(g, index)
	return in, err
}

// observe profiles the columns, and marks as used the blank ones that are not.
func (in *inference) observe(used map[int]bool) error {
	columns := slices.Concat(in.features, in.targets)
	for in.passed = 0; ; in.advance(2) {
		r, err := in.g.next()
		if err != nil {
			return ignoreEOF(err)
		}
		for _, at := range in.g.blank {
			if r.cells[at] != "" {
				used[at] = true
			}
		}
		// Whether NA is a class is not yet known, so such a row is observed.
		if slices.ContainsFunc(in.targets, func(c *column) bool { return r.cells[c.at] == "" }) {
			continue
		}
		for _, c := range columns {
			c.observe(&r)
		}
		in.observeInfo(&r)
	}
}

// chooseTypes decides how each column is read.
func (in *inference) chooseTypes() error {
	var numbers []*column
	for i, c := range slices.Concat(in.features, in.targets) {
		unit, numeric := c.unit()
		if !c.stated && (!numeric || c.holdsCodes() && i < len(in.features)) {
			c.coder = newCoder(nil, false, in.limits.Categories)
		}
		if c.coder != nil {
			c.amongText = c.words > 0
		} else {
			c.Unit, numbers = unit, append(numbers, c)
		}
	}
	switch c := in.targets[0]; {
	case c.coder != nil:
		in.labels = c
	case !c.stated && c.Unit == "":
		labels := *c
		labels.coder, labels.stated = newCoder(nil, false, in.limits.Categories), true
		in.numbers, in.labels = in.targets, &labels
	default:
		in.numbers = in.targets
	}
	return in.settleNotation(in.g, append(numbers, in.weightColumns()...))
}

// fill reads the input again, and adds the rows that have their targets.
func (in *inference) fill(input *replay) error {
	defer func(notes []string) { in.notes = notes }(in.notes) // this pass would repeat them
	g, err := in.reopen(input)
	if err != nil {
		return err
	}
	if len(g.names) != len(in.g.names)+len(in.g.blank) {
		return errors.New("the data changed while it was being read")
	}
	targets, advice := slices.Clone(in.numbers), numericTargetAdvice
	if in.labels != nil {
		targets = append(targets, in.labels)
	} else if len(targets) > 1 {
		advice = "with more than one --target, all must be numeric"
	}
	reserve(slices.Concat(in.features, targets), in.rows)
	in.reserveInfo(in.rows)
	for ; ; in.advance(2) {
		r, err := g.next()
		if err != nil {
			return ignoreEOF(err)
		}
		if slices.ContainsFunc(in.targets, func(c *column) bool { return c.isMissing(r.cells[c.at]) }) {
			if in.dropped++; in.dropped == 1 {
				in.firstDropped = r.line
			}
			continue
		}
		if err := cmp.Or(addCells(in.features, &r, featureAdvice), addCells(targets, &r, advice), in.addInfo(&r)); err != nil {
			return err
		}
		in.kept++
		in.collect(in.kept, len(in.features))
	}
}

func addCells(columns []*column, r *record, advice string) error {
	for _, c := range columns {
		if err := c.add(r, advice); err != nil {
			return err
		}
	}
	return nil
}

func (in *inference) table() (t *Table, err error) {
	switch {
	case in.kept+in.dropped == 0:
		return nil, errNoRows
	case in.kept == 0:
		var names []string
		for _, c := range in.targets {
			names = append(names, c.Name)
		}
		return nil, fmt.Errorf("no row has a value for the target %s; choose another with --target", quoteSome(names))
	case in.dropped > 0:
		in.note("%s with no target %s left out, starting at line %d", prose.Count(in.dropped, "row"), were(in.dropped), in.firstDropped)
	}
	columns := slices.Concat(in.features, in.targets)
	in.noteSymbols(slices.Concat(columns, in.weightColumns()))
	in.noteTimes(columns)
	t = new(Table)
	if err := in.finishFeatures(t, in.features); err != nil {
		return nil, err
	}
	if t.Targets, err = in.finishTargets(in.numbers, in.labels); err != nil {
		return nil, err
	}
	in.attachInfo(t)
	in.noteMissingLevels(columns)
	in.noteLookalikes(t)
	return t, t.checkWeights()
}

// noteTimes shows how dates and durations were understood.
func (rd *reader) noteTimes(columns []*column) {
	var names []string
	example := ""
	for _, c := range columns {
		if c.Unit == "" {
			continue
		}
		v, fault := c.parseTime(c.firstTime.text, "")
		if names = append(names, c.Name); fault == "" && example == "" && c.Format(v) != c.firstTime.text {
			example = fmt.Sprintf(", %s being %s", parse.Quote(c.firstTime.text), c.Format(v))
		}
	}
	rd.noteColumns(names, "read as dates (in days) or durations (in seconds)"+example)
}
