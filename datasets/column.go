package datasets

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/fuzzygrad/fuzzygrad/datasets/internal/parse"
)

// A column gathers the values of one column of a grid. Its cells are first
// observed, then its type and notation are settled, and then the cells are added.
type column struct {
	Field
	at       int      // among a record's cells
	counted  string   // what messages count: lines or rows
	stated   bool     // the type is not judged from the cells
	declared []string // the levels that the file declares
	profile
	symbols
	withSeconds, longWithout bool // durations such as 1:02:10, and such as 59:30

	coder  *coder // nil for a numeric column
	values []float64

	inWorkbook   bool
	amongText    bool // so NA and the like are categories
	empty, spelt int  // the missing cells
	spellings    map[string]bool
}

// A cellAt is a cell and its line.
type cellAt struct {
	line int
	text string
}

// clone lets go of the rest of the line.
func (c cellAt) clone() cellAt { return cellAt{c.line, strings.Clone(c.text)} }

func (rd *reader) newColumn(g *grid, j int) *column {
	c := &column{Field: Field{Name: g.names[j], Missing: rd.missing}, at: g.place(j), counted: "line", inWorkbook: rd.sheet != nil}
	c.marks.shown, c.order.shown = rd.decimal, rd.dates
	if g.declared != nil {
		c.declared = g.declared[j].Levels
	}
	return c
}

// expect gives the column the type that it had in training.
func (c *column) expect(f Field) {
	if c.Missing != nil {
		f.Missing = c.Missing
	}
	c.Field = f
}

// reserve gives each column new room for its values.
func reserve(columns []*column, rows int) {
	for _, c := range columns {
		c.values = make([]float64, 0, rows)
	}
}

func (c *column) cellOf(r *record) cellAt { return cellAt{r.line, r.cells[c.at]} }

func (c *column) isStored(r *record) bool { return r.stored != nil && r.stored[c.at] }

func (c *column) crowded() bool { return c.coder != nil && c.coder.crowded }

func (c *column) errorAt(cell cellAt, reason string) error {
	return fmt.Errorf("%s %d, column %s: %s %s", c.counted, cell.line, parse.Quote(c.Name), parse.Quote(cell.text), reason)
}

// add appends the column's cell of r. The advice ends the error for a stray word.
func (c *column) add(r *record, advice string) error {
	v, cell, fault := math.NaN(), c.cellOf(r), ""
	switch {
	case cell.text == "":
		c.empty++
	case c.isMissing(cell.text):
		if c.spelt++; c.spellings == nil {
			c.spellings = make(map[string]bool)
		}
		c.spellings[strings.Clone(cell.text)] = true
	case c.coder != nil:
		v = c.coder.code(cell.text)
	case c.Unit != "":
		v, fault = c.parseTime(cell.text, advice)
	case c.isStored(r):
		v, fault = c.parseNumber(cell.text, '.', advice)
	default:
		v, fault = c.parseNumber(cell.text, c.mark(), advice)
	}
	if c.values = append(c.values, v); fault != "" {
		return c.errorAt(cell, fault)
	}
	return nil
}

func (c *column) parseNumber(cell string, mark rune, advice string) (v float64, fault string) {
	v, ok := parse.Number(cell, mark)
	var symbol rune
	if !ok {
		v, ok = parse.Formatted(cell, mark)
		if _, symbol = parse.StripSymbols(cell); c.formatted == "" {
			c.formatted = strings.Clone(cell)
		}
	}
	switch {
	case !ok && parse.IsNumber(cell):
		return 0, fmt.Sprintf("is not a number if %q is the decimal mark%s; mend the cell or check --decimal", mark, c.marks.source())
	case !ok:
		return 0, "is not a number; " + advice
	case math.IsInf(v, 0):
		return 0, "is infinite; empty the cell if the value is unknown"
	case !c.admit(symbol):
		return 0, "is not in the unit of the numbers above it; write them all alike"
	}
	return v, ""
}

func (c *column) parseTime(cell, advice string) (v float64, fault string) {
	v, ok := parse.Duration(cell)
	isDuration := ok
	if c.Unit == Date {
		v, ok = parseDateIn(cell, c.order.chosen)
	}
	if c.Unit == Duration {
		short := strings.Count(cell, ":") == 1
		c.withSeconds, c.longWithout = c.withSeconds || !short, c.longWithout || short && v >= secondsPerDay
	}
	switch {
	case ok && c.withSeconds && c.longWithout:
		return 0, "mixes h:mm:ss with what may be minutes and seconds; write all as h:mm:ss"
	case ok:
		return v, ""
	case c.Unit == Date && !isDuration && parse.IsTime(cell):
		return 0, fmt.Sprintf("is not a date if the order is %s%s; mend the cell or check --dates", cmp.Or(c.order.chosen, DayFirst), c.order.source())
	}
	return 0, "is not a " + c.Unit.noun() + "; " + advice
}

// finish returns the column, with its notation or with its levels sorted.
func (c *column) finish() Column {
	done := Column{Field: c.clone(), Values: slices.Clip(c.values)}
	switch {
	case c.coder != nil:
		sorted := encode(c.Name, c.coder.levels)
		done.Levels = sorted.Levels
		for i, k := range done.Values {
			if !math.IsNaN(k) {
				done.Values[i] = sorted.Values[int(k)]
			}
		}
	case c.Unit == Date:
		done.Dates = c.order.chosen
	case c.Unit == "" && c.marks.chosen != 0:
		done.Decimal = string(c.marks.chosen)
	}
	return done
}
