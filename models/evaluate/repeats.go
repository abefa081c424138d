package evaluate

import (
	"fmt"
	"hash/maphash"
	"math"
	"slices"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/internal/index"
)

const (
	// A smaller share of copies among the test rows moves a score less than the choice of split does.
	minCopiedShare = 0.05
	// A row may well recur by chance if independent columns would give it this often in the table.
	minChanceCount = 0.01
)

// RepeatNotes warns if many rows of test are copies of rows of train, in features
// and targets alike, which makes scores too good. Equal rows that come by chance,
// where columns have few values, get no warning. [Plan.Notes] does this for a plan.
func RepeatNotes(train, test *datasets.Table) []string {
	if train.Validate() != nil {
		return nil
	}
	test, err := test.Conform(train.Schema())
	if err != nil || len(test.Targets) != len(train.Targets) {
		return nil
	}
	rows := index.Below(train.Rows() + test.Rows())
	return repeatNotes([]Split{{Train: rows[:train.Rows()], Test: rows[train.Rows():]}}, train, test)
}

// repeatNotes takes splits of the rows of the tables, numbered through all of them.
func repeatNotes(splits []Split, tables ...*datasets.Table) []string {
	h := newRowHashes(tables)
	var repeated []uint64
	tested, trained := 0, map[uint64]bool{}
	for _, s := range splits {
		if s.Repeat > 0 { // the others would say the same
			break
		}
		clear(trained)
		for _, row := range s.Train {
			trained[h.rows[row]] = true
		}
		for _, row := range s.Test {
			if tested++; trained[h.rows[row]] {
				repeated = append(repeated, h.rows[row])
			}
		}
	}
	share := func() float64 { return float64(len(repeated)) / float64(max(1, tested)) }
	all := share()
	if all < minCopiedShare {
		return nil
	}
	natural := h.natural()
	if repeated = slices.DeleteFunc(repeated, func(row uint64) bool { return natural[row] }); share() < minCopiedShare {
		return nil
	}
	return []string{fmt.Sprintf("%.0f%% of the test rows also stand among the training rows, so the scores may be too good; "+
		"remove the repeats, or keep them on one side with a group column (--group)", 100*all)}
}

// rowHashes identifies each row by the sum of its cells' hashes, so that a
// column can be left out by a subtraction.
type rowHashes struct {
	columns [][][]float64 // by column, table and row
	seed    maphash.Seed
	rows    []uint64
}

func newRowHashes(tables []*datasets.Table) rowHashes {
	h := rowHashes{columns: make([][][]float64, len(tables[0].Features)+len(tables[0].Targets)), seed: maphash.MakeSeed()}
	for _, t := range tables {
		h.rows = append(h.rows, make([]uint64, t.Rows())...)
		for j, c := range slices.Concat(t.Features, t.Targets) {
			h.columns[j] = append(h.columns[j], c.Values)
		}
	}
	var cells []uint64
	for j := range h.columns {
		cells = h.appendCells(cells[:0], j)
		for row, cell := range cells {
			h.rows[row] += cell
		}
	}
	return h
}

func (h rowHashes) appendCells(cells []uint64, column int) []uint64 {
	for _, values := range h.columns[column] {
		for _, v := range values {
			if math.IsNaN(v) { // which would equal nothing; a valid table has no infinity
				v = math.Inf(1)
			}
			cells = append(cells, maphash.Comparable(h.seed, [2]float64{float64(column), v}))
		}
	}
	return cells
}

// natural returns the rows that may recur by chance: those whose values are all
// common, and those from which another row differs in just one column. The second
// sign holds however the columns depend on one another, for where chance makes
// rows equal, it also makes them nearly equal.
func (h rowHashes) natural() map[uint64]bool {
	n := float64(len(h.rows))
	natural, expected := map[uint64]bool{}, slices.Repeat([]float64{n}, len(h.rows))
	counts, byRest := map[uint64]int{}, map[uint64]uint64{}
	var cells []uint64
	for j := range h.columns {
		clear(counts)
		clear(byRest)
		cells = h.appendCells(cells[:0], j)
		for row, cell := range cells {
			counts[cell]++
			hash := h.rows[row]
			if other, seen := byRest[hash-cell]; seen && other != hash {
				natural[hash], natural[other] = true, true
			}
			byRest[hash-cell] = hash
		}
		for row, cell := range cells {
			expected[row] *= float64(counts[cell]) / n
		}
	}
	for row, count := range expected {
		if count >= minChanceCount {
			natural[h.rows[row]] = true
		}
	}
	return natural
}
