package datasets

import (
	"cmp"
	"strings"

	"github.com/fuzzygrad/fuzzygrad/datasets/internal/parse"
)

// A profile counts a column's cells by what they look like, to judge its type and
// notation before any is converted.
type profile struct {
	numbers, dates, durations, words int
	firstWord, firstTime             cellAt

	marks notation[rune]
	order notation[DateOrder]

	// Of the numbers, those that are only digits, and those with a leading zero.
	whole, padded         int
	shortest, paddedWidth int
}

// observe adds the column's cell of r to its profile.
func (c *column) observe(r *record) {
	cell := c.cellOf(r)
	if c.isMissing(cell.text) {
		return
	}
	whole, fraction, marked := strings.Cut(strings.TrimPrefix(cell.text, "-"), string(c.mark()))
	switch {
	case parse.IsDigits(cell.text):
		c.numbers, c.whole = c.numbers+1, c.whole+1
		c.shortest = min(cmp.Or(c.shortest, len(cell.text)), len(cell.text))
		if hasLeadingZero(cell.text) {
			c.padded, c.paddedWidth = c.padded+1, len(cell.text)
		}
	case whole != "" && parse.IsDigits(whole) && parse.IsDigits(fraction) && (!marked || c.marks.shown != 0), // most cells: no need to parse
		c.isStored(r), c.marks.observe(cell, parse.Formatted, '.', ','):
		c.numbers++
	default:
		c.observeText(cell)
	}
}

func (c *column) observeText(cell cellAt) {
	first := &c.firstTime
	if _, ok := parse.Duration(cell.text); ok {
		c.durations++
	} else if c.order.observe(cell, parseDateIn, DayFirst, MonthFirst) {
		c.dates++
	} else {
		c.words, first = c.words+1, &c.firstWord
	}
	if first.line == 0 {
		*first = cell.clone()
	}
}

func hasLeadingZero(digits string) bool { return len(digits) > 1 && digits[0] == '0' }

// unit returns the commonest sort of quantity, and whether the column is meant to
// hold it, even if some of its cells do not.
func (p *profile) unit() (unit Unit, numeric bool) {
	most := max(p.numbers, p.dates, p.durations)
	switch most {
	case p.numbers:
	case p.dates:
		unit = Date
	default:
		unit = Duration
	}
	return unit, 2*most >= p.numbers+p.dates+p.durations+p.words
}

// holdsCodes reports whether the column is whole numbers with leading zeros. A lone
// 05 among numbers such as 7 is a slip.
func (p *profile) holdsCodes() bool {
	return p.whole == p.numbers && p.numbers >= p.words+p.dates+p.durations && (p.padded > 1 || p.padded == 1 && p.shortest >= p.paddedWidth)
}

// checkText refuses a column of text that is quantities but for a word or two,
// which may stand for "not measured" in most of the rows.
func (c *column) checkText(advice string) error {
	if c.coder == nil || c.stated || c.holdsCodes() || c.words == 0 || c.numbers+c.dates+c.durations == 0 {
		return nil
	}
	quantities := countFunc(c.coder.levels, func(level string) bool { return parse.IsNumber(level) || parse.IsTime(level) })
	if quantities <= countFunc(c.coder.levels, func(level string) bool { return parse.IsWord(level) && !parse.IsTime(level) }) {
		return nil
	}
	unit, _ := c.unit()
	return c.errorAt(c.firstWord, "is not a "+unit.noun()+"; "+advice)
}
