package prep

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/internal/index"
	"github.com/fuzzygrad/fuzzygrad/internal/split"
)

// leastMissing is the number of missing cells from which a column gets an input that marks them.
const leastMissing = 3

// Mistakes holds the cells of a training table that look like mistakes.
type Mistakes struct {
	table             *datasets.Table
	features, targets map[int][]int      // rows by column
	codes             map[string]float64 // for a missing cell, by feature
}

// FindMistakes looks in each numeric column.
func FindMistakes(data *datasets.Table) Mistakes {
	o := Mistakes{data, map[int][]int{}, map[int][]int{}, map[string]float64{}}
	genuine := map[int]bool{}
	for j, c := range data.Targets {
		if c.Levels != nil {
			continue
		}
		rows, code := Outliers(c.Values)
		if code == 0 && alike(data.Features, rows) {
			for _, row := range rows {
				genuine[row] = true
			}
		} else if rows != nil {
			o.targets[j] = rows
		}
	}
	for j, c := range data.Features {
		if c.Levels != nil {
			continue
		}
		rows, code := Outliers(c.Values)
		if rows = slices.DeleteFunc(rows, func(row int) bool { return genuine[row] }); len(rows) > 0 {
			o.features[j], o.codes[c.Name] = rows, code
		}
	}
	return o
}

// alike reports whether two or more rows share a category, or an end of a
// feature's range, too rarely for chance. Their far targets are then no mistakes.
func alike(features []datasets.Column, rows []int) bool {
	return len(rows) > 1 && slices.ContainsFunc(features, func(c datasets.Column) bool {
		theirs := index.Pick(c.Values, rows)
		lo, hi := slices.Min(theirs), slices.Max(theirs)
		if math.IsNaN(lo) || c.Levels != nil && lo != hi {
			return false
		}
		var above, below, equal float64
		for _, v := range c.Values {
			if v >= lo {
				above++
			}
			if v <= hi {
				below++
			}
			if v == lo {
				equal++
			}
		}
		n, k := float64(len(c.Values)), float64(len(rows))
		chance := 2 * math.Pow(min(above, below)/n, k)
		if c.Levels != nil {
			chance = min(math.Pow(equal/n, k-1), float64(len(c.Levels))*math.Pow(equal/n, k))
		}
		return chance*float64(len(features)) < 0.01
	})
}

// Removed returns the table with the outlying features missing, and without the rows of outlying targets.
func (o Mistakes) Removed() *datasets.Table {
	table := *o.table
	table.Features = slices.Clone(table.Features)
	for j, rows := range o.features {
		values := slices.Clone(table.Features[j].Values)
		for _, row := range rows {
			values[row] = math.NaN()
		}
		table.Features[j].Values = values
	}
	var dropped []int
	for _, rows := range o.targets {
		dropped = append(dropped, rows...)
	}
	if dropped == nil {
		return &table
	}
	slices.Sort(dropped)
	return table.Subset(split.Rest(table.Rows(), slices.Compact(dropped)))
}

// Notes names the outliers, and says whether they were removed.
func (o Mistakes) Notes(removed bool) (notes []string) {
	add := func(columns []datasets.Column, found map[int][]int, remedy string) {
		const shown = 3
		var cells []string
		total := 0
		for j, c := range columns {
			rows := found[j]
			if total += len(rows); len(cells) < shown && rows != nil {
				cell := fmt.Sprintf("%s in column %q, %s", spelt(c, rows[0]), c.Name, o.table.Locate(rows[0]))
				cells = append(cells, cell)
				for _, row := range rows[1:min(len(rows), shown-len(cells)+1)] {
					cells = append(cells, fmt.Sprintf("%s, %s", spelt(c, row), o.table.Locate(row)))
				}
			}
		}
		if total > len(cells) {
			cells = append(cells, fmt.Sprintf("and %d more", total-len(cells)))
		}
		if !removed {
			remedy = "it was used as it is, and may spoil the model: correct it, or use the model auto"
		}
		if total > 0 {
			notes = append(notes, fmt.Sprintf("a value far from all others looks like a mistake (%s); %s", strings.Join(cells, "; "), remedy))
		}
	}
	add(o.table.Features, o.features, "it counts as missing")
	add(o.table.Targets, o.targets, "its row is left out")
	return notes
}

// spelt returns a cell as a file would most likely have it.
func spelt(c datasets.Column, row int) string {
	if v := c.Values[row]; c.Unit == "" && math.Abs(v) >= 1 && math.Abs(v) < 1e15 {
		return strconv.FormatFloat(v, 'f', -1, 64)
	}
	return c.Format(c.Values[row])
}

// Safeguard makes a new encoder clip its inputs, know the codes for missing
// cells, and keep the sign of a target that is never negative.
func (e *Encoder) Safeguard(rows int, found Mistakes) {
	limits := NewRange(e.Inputs, rows)
	for i, c := range e.Inputs {
		if e.Inputs[i].MissingCode = found.codes[e.Schema.Features[c.Column].Name]; c.Numeric() {
			e.Inputs[i].Low, e.Inputs[i].High = limits.Limits(c)
		}
	}
	for i, c := range e.Outputs {
		e.Outputs[i].NonNegative = c.Numeric() && c.Min >= 0
	}
}
