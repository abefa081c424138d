package models

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/fuzzygrad/fuzzygrad/internal/rowwise"
)

func rowsOf(m rowwise.Matrix) int    { rows, _ := m.Dims(); return rows }
func columnsOf(m rowwise.Matrix) int { _, columns := m.Dims(); return columns }

func notFinite(v float64) bool { return math.IsNaN(v) || math.IsInf(v, 0) }

// argmax returns the column of the first greatest value in each row.
func argmax(m *mat.Dense) []int {
	best := make([]int, rowsOf(m))
	for i := range best {
		best[i] = floats.MaxIdx(m.RawRowView(i))
	}
	return best
}
