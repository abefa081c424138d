package datasets

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/fuzzygrad/fuzzygrad/datasets/internal/parse"
)

// A notation is the choice between two ways to read a column: its decimal mark,
// or its order of day and month. Most cells make sense in one way only, or the
// same in both. Those like 1.234 and 01/02/2024 are doubtful.
type notation[T comparable] struct {
	shown   T // by an option, or on the line shownAt
	shownAt int
	doubt   cellAt // a doubtful cell, with a comma if any has one
	chosen  T
	bound   bool // doubtful cells have been read as chosen
}

// observe reports whether a cell can be read in way a or b.
func (n *notation[T]) observe(cell cellAt, read func(string, T) (float64, bool), a, b T) bool {
	var none T
	if n.shown != none {
		if _, ok := read(cell.text, n.shown); ok {
			return true
		}
	}
	x, okA := read(cell.text, a)
	y, okB := read(cell.text, b)
	switch {
	case n.shown != none:
	case okA && !okB:
		n.shown, n.shownAt = a, cell.line
	case okB && !okA:
		n.shown, n.shownAt = b, cell.line
	case okA && x != y && (n.doubt.line == 0 || hasComma(cell.text) && !hasComma(n.doubt.text)):
		n.doubt = cell.clone()
	}
	return okA || okB
}

func hasComma(cell string) bool { return strings.Contains(cell, ",") }

// inDoubt reports whether doubtful cells are waiting for a cell that shows the way.
func (n *notation[T]) inDoubt() bool {
	var none T
	return n.doubt.line > 0 && n.shown == none && !n.bound
}

// choose takes the way that was shown, else the fallback. It may be called again
// after more rows, and fails if doubtful cells get no way, or another than before.
func (n *notation[T]) choose(fallback T) bool {
	var none T
	way := cmp.Or(n.shown, fallback)
	if n.doubt.line > 0 && (way == none || n.bound && way != n.chosen) {
		return false
	}
	n.chosen, n.bound = way, n.doubt.line > 0
	return true
}

// source tells where the way was shown, for a message.
func (n *notation[T]) source() string {
	if n.shownAt == 0 {
		return ""
	}
	return fmt.Sprintf(", as on line %d", n.shownAt)
}

func (c *column) inDoubt() bool {
	return c.Unit == "" && c.marks.inDoubt() || c.Unit == Date && c.order.inDoubt()
}

// mark returns the decimal mark to read with.
func (c *column) mark() rune { return cmp.Or(c.marks.chosen, c.marks.shown, '.') }

// trainedMark returns the decimal mark that the schema remembers, or 0.
func (c *column) trainedMark() rune {
	if c.Decimal != "." && c.Decimal != "," {
		return 0
	}
	return rune(c.Decimal[0])
}

// settle chooses the column's notation, given the mark to use if it shows none.
func (c *column) settle(mark rune) error {
	switch {
	case c.Unit == "" && !c.marks.choose(mark):
		return c.errorAt(c.marks.doubt, "could have a decimal mark or a thousands separator; give --decimal . or --decimal ,")
	case c.Unit == Date && !c.order.choose(c.Dates):
		return c.errorAt(c.order.doubt, "could have the day or the month first; give --dates dmy or --dates mdy")
	}
	return nil
}

// settleNotation settles the numeric columns. A decimal mark is that of the
// column, else of the file, else of the schema or the delimiter.
func (rd *reader) settleNotation(g *grid, numbers []*column) error {
	fileMark, shown := commonMark(numbers)
	if !shown && slices.ContainsFunc(numbers, func(c *column) bool { return c.marks.doubt.line > 0 }) {
		fileMark, _ = commonMark(rd.sampleColumns(g))
	}
	for _, c := range numbers {
		mark := fileMark
		if mark == 0 && c.marks.shown == 0 && c.marks.doubt.line > 0 {
			mark = rd.assumedMark(g, c)
		}
		if err := c.settle(mark); err != nil {
			return err
		}
	}
	return nil
}

// commonMark returns the mark on which the columns agree, and whether any shows one.
func commonMark(columns []*column) (mark rune, shown bool) {
	for _, c := range columns {
		if c.marks.shown != 0 && mark != 0 && c.marks.shown != mark {
			return 0, true
		}
		mark = cmp.Or(mark, c.marks.shown)
	}
	return mark, mark != 0
}

// sampleColumns observes the first rows of all numeric columns, read or not.
func (rd *reader) sampleColumns(g *grid) (numbers []*column) {
	for j := range g.names {
		c := rd.newColumn(g, j)
		for _, r := range top(g.sample) {
			c.observe(&r)
		}
		if _, numeric := c.unit(); numeric {
			numbers = append(numbers, c)
		}
	}
	return numbers
}

// assumedMark returns the mark for doubtful cells in a file that shows none, or 0.
func (rd *reader) assumedMark(g *grid, c *column) rune {
	comma := hasComma(c.marks.doubt.text)
	switch trained := c.trainedMark(); {
	case trained == '.' && comma && g.delimiter == ';', trained == ',' && !comma && g.delimiter == ',' && len(g.names) > 1:
		return 0 // the file may have been saved in another country's manner
	case trained != 0:
		return trained
	case !comma && g.delimiter != ';':
		return '.'
	case g.delimiter != ',':
		return 0
	case !c.marks.bound:
		rd.note("the commas in column %s, as in %s, were read as thousands separators; if they are decimal marks, give --decimal ,",
			parse.Quote(c.Name), parse.Quote(c.marks.doubt.text))
	}
	return '.'
}
