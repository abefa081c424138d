package datasets

import (
	"slices"
	"strings"

	"github.com/fuzzygrad/fuzzygrad/datasets/internal/parse"
)

// A rowInfo reads what rows have besides features and targets: their lines, weights
// and groups, and the text that is to be kept.
type rowInfo struct {
	weights, groups *column
	weighty         bool // some weight is above zero
	keys            []string
	lines           []int
	known           map[string]string // so that the rows of a group share one string
	keptAt          map[string]int    // among a record's cells
	keptCells       map[string][]string
}

func (rd *reader) newRowInfo(g *grid, index map[string]int) (*rowInfo, error) {
	info := &rowInfo{keptAt: make(map[string]int)}
	if j, ok := index[rd.weight]; ok && rd.weight != "" {
		info.weights = rd.newColumn(g, j)
	} else if rd.weight != "" {
		rd.note("there is no column %s of weights, so the rows count equally", parse.Quote(rd.weight))
	}
	if j, ok := index[rd.group]; ok && rd.group != "" {
		info.groups = rd.newColumn(g, j)
	}
	for _, name := range rd.keep {
		j, err := mention{"--keep", name}.find(g, index)
		if err != nil {
			return nil, err
		}
		info.keptAt[name] = g.place(j)
	}
	return info, nil
}

// weightColumns returns the column of weights, or nothing.
func (info *rowInfo) weightColumns() []*column {
	if info.weights == nil {
		return nil
	}
	return []*column{info.weights}
}

func (info *rowInfo) reserveInfo(rows int) {
	reserve(info.weightColumns(), rows)
	info.lines = make([]int, 0, rows)
	if info.groups != nil {
		info.keys, info.known = make([]string, 0, rows), make(map[string]string)
	}
	if len(info.keptAt) > 0 {
		info.keptCells = make(map[string][]string)
	}
}

func (info *rowInfo) observeInfo(r *record) {
	for _, c := range [...]*column{info.weights, info.groups} {
		if c != nil {
			c.observe(r)
		}
	}
}

func (info *rowInfo) addInfo(r *record) error {
	info.lines = append(info.lines, r.line)
	if c := info.weights; c != nil {
		if err := c.add(r, "--weight needs a number in every row"); err != nil {
			return err
		}
		w := c.values[len(c.values)-1]
		if !(w >= 0) {
			return c.errorAt(c.cellOf(r), "is not a weight; --weight needs zero or more in every row")
		}
		info.weighty = info.weighty || w > 0
	}
	if c := info.groups; c != nil {
		cell := r.cells[c.at]
		if c.amongText = c.words > 0; c.isMissing(cell) {
			return c.errorAt(c.cellOf(r), "is missing; --group needs a value in every row")
		}
		key, ok := info.known[cell]
		if !ok {
			key = strings.Clone(cell)
			info.known[key] = key
		}
		info.keys = append(info.keys, key)
	}
	for name, at := range info.keptAt {
		info.keptCells[name] = append(info.keptCells[name], strings.Clone(r.cells[at]))
	}
	return nil
}

// checkTotal refuses weights that are all zero.
func (info *rowInfo) checkTotal() error {
	if info.weights != nil && !info.weighty {
		return errNoWeight
	}
	return nil
}

// attachInfo gives t its weights, groups and kept text.
func (info *rowInfo) attachInfo(t *Table) {
	if info.weights != nil {
		t.Weights = slices.Clip(info.weights.values)
	}
	t.Groups, t.Kept, t.lines = slices.Clip(info.keys), info.keptCells, info.lines
}
