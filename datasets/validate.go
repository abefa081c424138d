package datasets

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/fuzzygrad/fuzzygrad/internal/prose"
)

var (
	errNilTable   = errors.New("the table is nil")
	errNoRows     = errors.New("the data has no rows")
	errNoFeatures = errors.New("the data has no features")
	errNoWeight   = errors.New("every row has a weight of zero")
	errNoClasses  = errors.New("the data has no classes")
)

// Validate reports the first fault in a table built by hand: no rows, no
// features, columns of unequal length, repeated names or levels, infinite
// values, invalid level indices, units or notations, a categorical target beside other targets, or
// invalid weights or groups. Targets may be absent, and any cell may be missing.
// It also reports a [Table.Subset] that failed.
func (t *Table) Validate() error {
	if err := t.checkLengths(); err != nil {
		return err
	}
	if len(t.Features) == 0 {
		return errNoFeatures
	}
	seen := make(map[string]bool, len(t.Features)+len(t.Targets))
	for _, c := range t.columns() {
		if seen[c.Name] {
			return fmt.Errorf("two columns are named %q", c.Name)
		}
		seen[c.Name] = true
		if err := c.validate(); err != nil {
			return err
		}
	}
	if t.Rows() == 0 {
		return errNoRows
	}
	for _, c := range t.Targets {
		if c.categorical() && len(t.Targets) > 1 {
			return fmt.Errorf("target %q is categorical, but several targets must all be numeric", c.Name)
		}
	}
	return t.checkWeights()
}

// checkLengths makes sure that any row can be looked up in every part of t.
func (t *Table) checkLengths() error {
	if t == nil {
		return errNilTable
	}
	if t.err != nil {
		return t.err
	}
	rows := t.Rows()
	for _, columns := range [][]Column{t.Features, t.Targets} {
		for _, c := range columns {
			if len(c.Values) != rows {
				return fmt.Errorf("column %q has %s, but column %q has %d", c.Name, prose.Count(len(c.Values), "row"), t.columns()[0].Name, rows)
			}
		}
	}
	for name, cells := range t.Kept {
		if len(cells) != rows {
			return fmt.Errorf("the data has %s, but %s of %q", prose.Count(rows, "row"), prose.Count(len(cells), "kept cell"), name)
		}
	}
	switch {
	case t.Groups != nil && len(t.Groups) != rows:
		return fmt.Errorf("the data has %s, but %s", prose.Count(rows, "row"), prose.Count(len(t.Groups), "group key"))
	case t.Times != nil && len(t.Times) != rows:
		return fmt.Errorf("the data has %s, but %s", prose.Count(rows, "row"), prose.Count(len(t.Times), "time"))
	case slices.ContainsFunc(t.Times, func(time float64) bool { return math.IsNaN(time) || math.IsInf(time, 0) }):
		return errors.New("a row's time is missing or infinite")
	case t.Times != nil && t.Groups != nil:
		return errors.New("the rows can be split by their groups or by their times, not by both")
	case t.Weights != nil && len(t.Weights) != rows:
		return fmt.Errorf("the data has %s, but %s", prose.Count(rows, "row"), prose.Count(len(t.Weights), "weight"))
	}
	return nil
}

func (t *Table) checkWeights() error {
	if t.Weights == nil {
		return nil
	}
	sum := 0.0
	for i, w := range t.Weights {
		if !(w >= 0) || math.IsInf(w, 0) {
			return fmt.Errorf("row %d has the weight %v, but weights must be finite and not negative", i+1, w)
		}
		sum += w
	}
	switch {
	case sum == 0:
		return errNoWeight
	case math.IsInf(sum, 0):
		return errors.New("the weights are too large to add up; scale them down")
	}
	return nil
}

func (c Column) validate() error {
	switch {
	case c.Unit != "" && (c.categorical() || c.Unit != Date && c.Unit != Duration):
		return fmt.Errorf("column %q cannot have the unit %q; only a numeric one has a unit, %s or %s", c.Name, c.Unit, Date, Duration)
	case c.Decimal != "" && c.Decimal != "." && c.Decimal != ",":
		return fmt.Errorf("column %q has the decimal mark %q, which is neither a point nor a comma", c.Name, c.Decimal)
	case c.Dates != "" && (c.Unit != Date || c.Dates != DayFirst && c.Dates != MonthFirst):
		return fmt.Errorf("column %q cannot have the date order %q; only one of dates has an order, %s or %s", c.Name, c.Dates, DayFirst, MonthFirst)
	case c.categorical():
		return c.validateCategories()
	}
	for i, v := range c.Values {
		if math.IsInf(v, 0) {
			return fmt.Errorf("row %d, column %q: the value is infinite", i+1, c.Name)
		}
	}
	return nil
}

func (c Column) validateCategories() error {
	if len(c.Levels) == 0 {
		return fmt.Errorf("column %q is categorical but has no levels", c.Name)
	}
	seen := make(map[string]bool, len(c.Levels))
	for _, level := range c.Levels {
		if seen[level] {
			return fmt.Errorf("column %q has the level %q twice", c.Name, level)
		}
		seen[level] = true
	}
	for i, v := range c.Values {
		if !math.IsNaN(v) && (v < 0 || v >= float64(len(c.Levels)) || v != math.Trunc(v)) {
			return fmt.Errorf("row %d, column %q: %v is not an index into its %s",
				i+1, c.Name, v, prose.Count(len(c.Levels), "level"))
		}
	}
	return nil
}
