package datasets

import (
	"slices"
	"strings"
)

// A rowInfo reads the columns, if any, that give rows their weights, their groups
// and the text that is to be kept.
type rowInfo struct {
	weights, groups *column
	weighty         bool // some weight is above zero
	keys            []string
	known           map[string]string // so that the rows of a group share one string
	keptAt          map[string]int    // among a record's cells
	keptCells       map[string][]string
}

func (rd *reader) newRowInfo(g *grid, index map[string]int) (*rowInfo, error) {
	info := &rowInfo{keptAt: make(map[string]int)}
	if j, ok := index[rd.weight]; ok && rd.weight != "" {
		info.weights = rd.newColumn(g, j, numerical)
	} else if rd.weight != "" {
		rd.note("there is no column %s of weights, so the rows count equally", quote(rd.weight))
	}
	if j, ok := index[rd.group]; ok && rd.group != "" {
		info.groups = rd.newColumn(g, j, textual)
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
	if info.groups != nil {
		info.keys, info.known = make([]string, 0, rows), make(map[string]string)
	}
	if len(info.keptAt) > 0 {
		info.keptCells = make(map[string][]string)
	}
}

func (info *rowInfo) addInfo(r *record) error {
	if c := info.weights; c != nil {
		c.addNumber(r)
		w := c.values[len(c.values)-1]
		if !(w >= 0) {
			c.blame(r, "is not a weight; --weight needs zero or more in every row")
		}
		if err := c.check("--weight needs a number in every row"); err != nil {
			return err
		}
		info.weighty = info.weighty || w > 0
	}
	if c := info.groups; c != nil {
		cell := r.cells[c.at]
		if c.isMissing(cell) {
			return cellError(r.line, c.name, cell, "is missing; --group needs a value in every row")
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
	t.Groups, t.Kept = slices.Clip(info.keys), info.keptCells
}
