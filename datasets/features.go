package datasets

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/fuzzygrad/fuzzygrad/datasets/internal/parse"
	"github.com/fuzzygrad/fuzzygrad/datasets/internal/scan"
)

const featureAdvice = "mend or empty the cell, give --missing, or name the column with --categorical or --ignore"

// finishFeatures adds the columns to t, leaving out those that cannot be learnt from.
func (rd *reader) finishFeatures(t *Table, columns []*column) error {
	var kept []*column
	var empty, unique, codes, counters, disguised, keys []string
	for _, c := range columns {
		if rd.time != "" && c.Name == rd.time {
			if err := t.setTimes(c); err != nil {
				return err
			}
			continue
		}
		if err := c.checkText(featureAdvice); err != nil {
			return err
		}
		guessed := c.coder != nil && !c.stated
		if guessed && c.holdsCodes() {
			codes = append(codes, c.Name)
		}
		switch {
		case !c.hasValue():
			empty = append(empty, c.Name)
			continue
		case guessed && c.identifiesRows():
			unique = append(unique, c.Name)
			continue
		case guessed && c.crowded() && c.holdsCodes():
			return rd.crowdedError(c, "leave it out with --ignore; its leading zeros make it codes, unless it is named with --numeric")
		case c.crowded():
			return rd.crowdedError(c, "leave it out with --ignore")
		case c.coder == nil && c.Unit == "" && resembleRowNumbers(c.values):
			counters = append(counters, c.Name)
		}
		if guessed && !c.holdsCodes() && resembleNumbers(c.coder.levels) {
			disguised = append(disguised, c.Name)
		}
		if guessed && resembleKeys(len(c.coder.levels), len(c.values)) {
			keys = append(keys, c.Name)
		}
		kept, t.Features = append(kept, c), append(t.Features, c.finish())
	}
	if len(t.Features) == 0 {
		return fmt.Errorf("%w: the columns %s are empty or only identify rows; see --categorical and --numeric",
			errNoFeatures, quoteSome(slices.Concat(empty, unique)))
	}
	t.Ignored = slices.Concat(rd.ignored, empty, unique)
	rd.noteMissing(kept)
	rd.noteColumns(codes, "read as codes, for having leading zeros; if they are quantities, give --numeric")
	rd.noteColumns(empty, "left out for having no values")
	rd.noteColumns(unique, "left out for having different text in most rows; --categorical keeps a column")
	rd.noteColumns(counters, "kept despite looking like row numbers; --ignore leaves a column out")
	rd.noteColumns(disguised, "read as categories: the values hold digits but are not plain numbers")
	rd.noteColumns(keys, "kept despite having many values with few rows each; if they are ids, give --group or --ignore")
	return nil
}

// setTimes takes the column that [Time] names.
func (t *Table) setTimes(c *column) error {
	const advice = "--time needs a number or a date in every row"
	if err := c.checkText(advice); err != nil {
		return err
	}
	if c.coder != nil {
		return fmt.Errorf("column %s holds text or codes, but %s", parse.Quote(c.Name), advice)
	}
	t.Times = c.finish().Values
	if row := slices.IndexFunc(t.Times, math.IsNaN); row >= 0 {
		return fmt.Errorf("column %s has no value in row %d, but %s", parse.Quote(c.Name), row+1, advice)
	}
	return nil
}

// identifiesRows reports whether a column of text is like people's names: it has
// many values with under two rows each, or a value of its own for most rows.
func (c *column) identifiesRows() bool {
	const few = 10
	distinct, present := c.coder.distinct(), len(c.values)-countFunc(c.values, math.IsNaN)
	if distinct > few {
		return 2*distinct > present
	}
	return distinct == present && present > 1 && 2*present > len(c.values) && !c.holdsCodes()
}

func (c *column) hasValue() bool {
	return slices.ContainsFunc(c.values, func(v float64) bool { return !math.IsNaN(v) })
}

func (rd *reader) noteColumns(names []string, outcome string) {
	switch len(names) {
	case 0:
	case 1:
		rd.note("column %s was %s", parse.Quote(names[0]), outcome)
	default:
		rd.note("columns %s were %s", quoteSome(names), outcome)
	}
}

func (rd *reader) crowdedError(c *column, advice string) error {
	return fmt.Errorf("%w, or %s", scan.LimitError("column "+parse.Quote(c.Name), "categories", rd.limits.Categories, "categories"), advice)
}

// noteLookalikes warns of levels that are most likely one, typed in two ways.
// Those that differ in case alone pass if neither is much the rarer.
func (rd *reader) noteLookalikes(t *Table) {
	for _, c := range t.columns() {
		if !c.categorical() {
			continue
		}
		uses, first := c.uses(), make(map[string]int)
		for k, level := range c.Levels {
			key := strings.ToLower(strings.Join(strings.Fields(strings.TrimRight(norm.NFKC.String(level), ".,;")), " "))
			other, seen := first[key]
			if !seen {
				first[key] = k
			} else if !strings.EqualFold(level, c.Levels[other]) || 3*min(uses[k], uses[other]) <= max(uses[k], uses[other]) {
				rd.note("column %s has both %s and %s, which count as different", parse.Quote(c.Name), parse.Quote(c.Levels[other]), parse.Quote(level))
				break
			}
		}
	}
}

// resembleNumbers reports whether levels look like quantities with a unit, which
// the user may expect to be numeric.
func resembleNumbers(levels []string) bool {
	const few = 5 // so few are more likely bands, such as 18-25
	digitFirst := func(level string) bool {
		i := strings.IndexFunc(level, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) })
		return i >= 0 && parse.IsDigit(level[i])
	}
	return len(levels) > few && 2*countFunc(levels, digitFirst) > len(levels)
}

// resembleKeys reports whether a column has so many levels, with so few rows
// each, that they may stand for patients or the like.
func resembleKeys(levels, rows int) bool {
	const many, fewRows = 20, 10
	return levels >= many && rows <= fewRows*levels
}

// resembleRowNumbers reports whether values are distinct whole numbers that
// nearly fill their range, as row numbers do even after shuffling.
func resembleRowNumbers(values []float64) bool {
	const few = 5 // so few could do that by chance
	n := len(values)
	if n <= few || !allWhole(values) {
		return false
	}
	span := slices.Max(values) - slices.Min(values)
	return float64(n-1) <= span && span < 1.1*float64(n) && len(slices.Compact(slices.Sorted(slices.Values(values)))) == n
}

func allWhole(values []float64) bool {
	return !slices.ContainsFunc(values, func(v float64) bool { return v != math.Trunc(v) })
}
