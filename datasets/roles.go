package datasets

import (
	"fmt"
	"slices"

	"golang.org/x/text/unicode/norm"

	"github.com/fuzzygrad/fuzzygrad/datasets/internal/parse"
	"github.com/fuzzygrad/fuzzygrad/internal/suggest"
)

// margins returns the columns to the right of the header that are mostly empty.
func (g *grid) margins() (columns []int) {
	for j := extent(g.names); j < len(g.names) && !g.unnamed; j++ {
		if 2*countFunc(g.sample, func(r record) bool { return r.cells[g.place(j)] != "" }) < len(g.sample) {
			columns = append(columns, j)
		}
	}
	return columns
}

// name gives each column a name of its own.
func (rd *reader) name(g *grid) {
	if renamed := g.completeNames(); renamed != nil {
		rd.note("columns that repeat an earlier name were renamed %s", quoteSome(renamed))
	}
}

// assignRoles returns the indices of the features and of the targets. The margins
// are neither, unless a flag says so.
func (rd *reader) assignRoles(g *grid, margins []int) (features, targets []int, err error) {
	index := indexOf(g.names)
	taken := make([]bool, len(g.names))
	for i, m := range rd.mentions() {
		j, err := m.find(g, index)
		if err != nil {
			return nil, nil, err
		}
		if i < len(rd.targets) {
			targets = append(targets, j)
		}
		taken[j] = true
	}
	var remarks []string
	for _, j := range margins {
		if !taken[j] {
			taken[j], remarks = true, append(remarks, g.names[j])
		}
	}
	rd.noteColumns(remarks, "left out for having no name and few values, like remarks beside the table")
	for j := range g.names {
		if !taken[j] {
			features = append(features, j)
		}
	}
	if last := len(features) - 1; targets == nil && last >= 0 {
		features, targets = features[:last], features[last:]
	}
	if len(g.names) == 1 {
		return nil, nil, fmt.Errorf("%w: its only column is %s; check --delimiter", errNoFeatures, parse.Quote(g.names[0]))
	}
	if len(features) == 0 {
		return nil, nil, fmt.Errorf("%w: every column is a target or is ignored", errNoFeatures)
	}
	if rd.time != "" { // it is read as a feature is, and then set apart
		features = append(slices.Clip(features), index[rd.time])
	}
	return features, targets, nil
}

// find returns the index of the column that m names.
func (m mention) find(g *grid, index map[string]int) (int, error) {
	j, ok := index[norm.NFC.String(m.name)]
	if !ok {
		return 0, fmt.Errorf("%s names %q, but the columns are %s%s", m.flag, m.name, quoteSome(g.names), suggest.Hint(m.name, g.names))
	}
	return j, nil
}

// statedTypes returns the columns whose type the file or an option states, and for
// each whether it is read as text.
func (rd *reader) statedTypes(g *grid, index map[string]int, targets []int) (map[int]bool, error) {
	asText := make(map[int]bool)
	for j, f := range g.declared {
		if f.Numeric || f.Levels != nil {
			asText[j] = !f.Numeric
		}
	}
	regression := len(targets) > 1 || rd.task == Regression
	for _, j := range targets {
		if regression || rd.task == Classification {
			asText[j] = !regression
		} else if !asText[j] {
			delete(asText, j) // declared numbers may still be classes
		}
	}
	for i, name := range slices.Concat(rd.categorical, rd.numeric) {
		m, text := mention{"--numeric", name}, i < len(rd.categorical)
		if text {
			m.flag = "--categorical"
		}
		j, err := m.find(g, index)
		switch isTarget := slices.Contains(targets, j); {
		case err != nil:
			return nil, err
		case isTarget && text && regression:
			return nil, fmt.Errorf("--categorical names the target %s, but the targets of a regression are numeric", parse.Quote(name))
		case isTarget && !text && rd.task == Classification:
			return nil, fmt.Errorf("--numeric names the target %s, but the task is classification", parse.Quote(name))
		}
		asText[j] = text
	}
	return asText, nil
}
