package datasets

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/fuzzygrad/fuzzygrad/datasets/internal/parse"
	"github.com/fuzzygrad/fuzzygrad/internal/prose"
	"github.com/fuzzygrad/fuzzygrad/internal/suggest"
)

// Conform returns the data of t in the form that s describes.
//
// Columns are picked by name, in the schema's order, and the rest are ignored.
// An absent feature is an error, as is a numeric column where a categorical one
// is wanted or the reverse. Categories are coded by the schema's levels, and
// one that the schema lacks counts as missing.
//
// If t has none of the schema's targets, neither has the result. Class labels
// that the schema lacks follow its own, so that no prediction can match them.
//
// The result's notes tell only of unknown categories and labels. It shares the
// values that needed no change with t, which is never modified.
func (t *Table) Conform(s Schema) (*Table, error) {
	if err := t.checkLengths(); err != nil {
		return nil, err
	}
	c := conformer{source: t}
	features, err := c.pick(s.Features, t.Features, false)
	if err != nil {
		return nil, err
	}
	var targets []Column
	if slices.ContainsFunc(s.Targets, c.has) {
		if targets, err = c.pick(s.Targets, t.Targets, true); err != nil {
			return nil, err
		}
	}
	return &Table{Name: t.Name, Features: features, Targets: targets, Weights: t.Weights, Groups: t.Groups, Times: t.Times, Kept: t.Kept, Notes: c.notes, lines: t.lines, origins: t.origins}, nil
}

type conformer struct {
	source *Table
	byName map[string]Column // built only if a column is out of place
	notes  []string
}

func (c *conformer) has(f Field) bool {
	named := func(column Column) bool { return column.Name == f.Name }
	return slices.ContainsFunc(c.source.Targets, named) || slices.ContainsFunc(c.source.Features, named)
}

// pick returns a column for each field, looking first at the same position in
// likely.
func (c *conformer) pick(fields []Field, likely []Column, areTargets bool) ([]Column, error) {
	picked := make([]Column, len(fields))
	var absent []string
	for j, f := range fields {
		column, ok := c.find(f.Name, likely, j)
		switch column = column.convert(f); {
		case !ok:
			absent = append(absent, f.Name)
		case column.categorical() != f.categorical(), column.Unit != "" && column.Unit != f.Unit:
			return nil, fmt.Errorf("column %q is %s, but should be %s; WithSchema reads a file as the model needs it", f.Name, column.kind(), f.kind())
		case !slices.Equal(column.Levels, f.Levels):
			if err := column.validate(); err != nil {
				return nil, err
			}
			column = c.recode(column, f, areTargets)
		default:
			column.Unit, column.Decimal, column.Dates, column.Missing = f.Unit, f.Decimal, f.Dates, slices.Clone(f.Missing)
		}
		picked[j] = column
	}
	if absent != nil {
		return nil, absentError(absent, namesOf(fieldsOf(c.source.columns())), fields)
	}
	return picked, nil
}

func (c *conformer) find(name string, likely []Column, j int) (Column, bool) {
	if j < len(likely) && likely[j].Name == name {
		return likely[j], true
	}
	if c.byName == nil {
		c.byName = make(map[string]Column, len(c.source.Features))
		for _, column := range c.source.columns() {
			c.byName[column.Name] = column
		}
	}
	column, ok := c.byName[name]
	return column, ok
}

// convert undoes the reader's choice of type where f has made the other: dates
// become the categories that spell them, and codes become their numbers.
func (c Column) convert(f Field) Column {
	switch {
	case c.Unit != "" && slices.ContainsFunc(f.Levels, c.Unit.formats):
		labels := make([]string, len(c.Values))
		for i, v := range c.Values {
			if !math.IsNaN(v) {
				labels[i] = c.Format(v)
			}
		}
		if converted := encode(c.Name, labels); len(converted.Levels) > 0 {
			return converted
		}
	case !f.categorical() && slices.ContainsFunc(c.Levels, hasLeadingZero) && parse.IsDigits(strings.Join(c.Levels, "")) && c.validate() == nil:
		numbers := make([]float64, len(c.Levels))
		for k, level := range c.Levels {
			numbers[k], _ = parse.Number(level, '.')
		}
		return Column{Field: Field{Name: c.Name}, Values: recode(c.Values, numbers)}
	}
	return c
}

// recode codes column by the levels of f.
func (c *conformer) recode(column Column, f Field, isTarget bool) Column {
	uses := column.uses()
	find := levelFinder(f.Levels)
	codes := make([]float64, len(column.Levels))
	var unknown []string
	rows := 0
	for k, level := range column.Levels {
		if code, ok := find(level); ok || uses[k] == 0 {
			codes[k] = float64(code)
			continue
		}
		codes[k] = math.NaN()
		if isTarget {
			codes[k] = float64(len(f.Levels) + len(unknown))
		}
		unknown = append(unknown, level)
		rows += uses[k]
	}
	f = f.clone()
	if unknown != nil {
		if isTarget {
			f.Levels = append(f.Levels, unknown...)
		}
		c.notes = append(c.notes, unseenNote(f.Name, rows, quoteSome(unknown), isTarget))
	}
	return Column{Field: f, Values: recode(column.Values, codes)}
}

func unseenNote(column string, rows int, values string, isTarget bool) string {
	outcome := "treated as missing"
	if isTarget {
		outcome = "never predicted"
	}
	return fmt.Sprintf("column %q has %s with a value not seen in training (%s), which is %s", column, prose.Count(rows, "row"), values, outcome)
}

func (f Field) kind() string {
	if f.categorical() {
		return "categorical"
	}
	if f.Unit != "" {
		return "made of " + string(f.Unit) + "s"
	}
	return "numeric"
}

// absentError says which of the wanted columns are not among those present.
func absentError(absent, present []string, wanted []Field) error {
	isWanted := indexOf(namesOf(wanted))
	spare := slices.DeleteFunc(slices.Clone(present), func(name string) bool { _, ok := isWanted[name]; return ok })
	hint := ""
	if nearest, ok := suggest.Nearest(absent[0], spare); ok {
		hint = fmt.Sprintf("; should %s be named %s?", parse.Quote(nearest), parse.Quote(absent[0]))
	}
	return fmt.Errorf("the data lacks %s: %s; it has %s%s", prose.Count(len(absent), "required column"), quoteSome(absent), quoteSome(present), hint)
}
