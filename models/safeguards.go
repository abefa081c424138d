package models

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/internal/index"
	"github.com/fuzzygrad/fuzzygrad/internal/prep"
	"github.com/fuzzygrad/fuzzygrad/internal/split"
)

// leastMissing is the number of missing cells from which a column gets an input that marks them.
const leastMissing = 3

// outliers holds the cells of a training table that look like mistakes.
type outliers struct {
	table             *datasets.Table
	features, targets map[int][]int      // rows by column
	codes             map[string]float64 // for a missing cell, by feature
}

func findOutliers(data *datasets.Table) outliers {
	o := outliers{data, map[int][]int{}, map[int][]int{}, map[string]float64{}}
	genuine := map[int]bool{}
	for j, c := range data.Targets {
		if c.Levels != nil {
			continue
		}
		rows, code := prep.Outliers(c.Values)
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
		rows, code := prep.Outliers(c.Values)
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

// removed returns the table with the outlying features missing, and without the rows of outlying targets.
func (o outliers) removed() *datasets.Table {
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

// notes names the outliers, and says whether they were removed.
func (o outliers) notes(removed bool) (notes []string) {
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

// safeguard makes a new encoder clip its inputs, know the codes for missing
// cells, and keep the sign of a target that is never negative.
func (e *encoder) safeguard(rows int, codes map[string]float64) {
	limits := prep.NewRange(e.inputs, rows)
	for i, c := range e.inputs {
		if e.inputs[i].MissingCode = codes[e.schema.Features[c.Column].Name]; c.Numeric() {
			e.inputs[i].Low, e.inputs[i].High = limits.Limits(c)
		}
	}
	for i, c := range e.outputs {
		e.outputs[i].NonNegative = c.Numeric() && c.Min >= 0
	}
}

// widened returns a copy of e whose ranges and limits take in some further training rows.
func (e *encoder) widened(data *datasets.Table) (*encoder, error) {
	data, err := data.Conform(e.schema)
	if err != nil {
		return nil, err
	}
	widen := func(codings []prep.Coding, columns []datasets.Column) []prep.Coding {
		codings = slices.Clone(codings)
		for i := 0; columns != nil && i < len(codings); i++ {
			codings[i].Widen(columns[codings[i].Column].Values)
		}
		return codings
	}
	return &encoder{e.schema, widen(e.inputs, data.Features), widen(e.outputs, data.Targets)}, nil
}
