package datasets

import (
	"fmt"
	"maps"
	"slices"

	"github.com/fuzzygrad/fuzzygrad/datasets/internal/parse"
	"github.com/fuzzygrad/fuzzygrad/internal/prose"
)

// isMissing reports whether a cell stands for no value in this column.
func (c *column) isMissing(cell string) bool {
	switch {
	case cell == "", c.inWorkbook && cell == "#N/A": // which stands for any error there
		return true
	case len(c.Missing) > 0:
		v, ok := parse.Number(cell, c.mark())
		return slices.Contains(c.Missing, cell) || ok && c.isMissingValue(v)
	case !parse.IsMissingNumber(cell), slices.Contains(c.declared, cell), slices.Contains(c.Levels, cell):
		return false
	case c.amongText:
		return cell == "?"
	}
	return !c.categorical() || parse.IsMissing(cell) // Na and Nan are fair names for categories
}

// isMissingValue lets --missing -999 cover -999.0.
func (c *column) isMissingValue(v float64) bool {
	return slices.ContainsFunc(c.Missing, func(spelling string) bool { w, ok := parse.AnyNumber(spelling); return ok && w == v })
}

// maskMissing returns the records with ? for the user's words for no value, which
// would otherwise pass for names or units.
func (rd *reader) maskMissing(records []record) []record {
	spellings := rd.missing
	if spellings == nil && rd.schema != nil && len(rd.schema.Features) > 0 {
		spellings = rd.schema.Features[0].Missing
	}
	if spellings == nil {
		return records
	}
	masked := make([]record, len(records))
	for i, r := range records {
		masked[i] = r.clone()
		for j, cell := range r.cells {
			if slices.Contains(spellings, cell) && parse.IsWord(cell) {
				masked[i].cells[j] = "?"
			}
		}
	}
	return masked
}

// noteMissing counts the missing cells, unless all are empty and so beyond doubt.
func (rd *reader) noteMissing(columns []*column) {
	spellings, spelt, empty := make(map[string]bool), 0, 0
	for _, c := range columns {
		maps.Copy(spellings, c.spellings)
		spelt, empty = spelt+c.spelt, empty+c.empty
	}
	also := ""
	if empty > 0 {
		also = fmt.Sprintf(", as %s %s", were(empty), prose.Count(empty, "empty cell"))
	}
	if spelt > 0 {
		rd.note("%s with %s %s read as missing%s; --missing sets the spellings",
			prose.Count(spelt, "cell"), quoteSome(slices.Sorted(maps.Keys(spellings))), were(spelt), also)
	}
}

// noteMissingLevels tells of categories that may have been meant as no value.
func (rd *reader) noteMissingLevels(columns []*column) {
	var names []string
	example := ""
	for _, c := range columns {
		if c.coder == nil || c.Missing != nil || c.declared != nil {
			continue
		}
		if k := slices.IndexFunc(c.coder.levels, parse.IsMissing); k >= 0 {
			names, example = append(names, c.Name), c.coder.levels[k]
		}
	}
	rd.noteColumns(names, fmt.Sprintf("read with %s as a category; if it stands for no value, give --missing %[1]s", parse.Quote(example)))
}
