package prep

import (
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/fuzzygrad/fuzzygrad/datasets"
)

// A Matrix holds encoded rows, with one cell in place of all the indicators of a
// categorical column, and expands a row when it is asked for. So its size does not
// grow with the number of categories. It belongs to one goroutine.
type Matrix struct {
	// Cells has a column for each run of codings. That of categories holds the level, or -1 if it is missing.
	Cells   *mat.Dense
	codings []Coding
	starts  []int // where each run begins, and the end of the last
	row     []float64
}

// NewMatrix encodes the rows of some columns. There must be a row.
func NewMatrix(codings []Coding, columns []datasets.Column) *Matrix {
	const blockRows = 128 // whose part of the matrix stays in cache from column to column
	rows := len(columns[0].Values)
	m := emptyMatrix(codings, rows)
	data, width := m.Cells.RawMatrix().Data, len(m.starts)-1
	for start := 0; start < rows; start += blockRows {
		for j := range width {
			c := &codings[m.starts[j]]
			for i, cell := range columns[c.Column].Values[start:min(start+blockRows, rows)] {
				switch {
				case !m.packed(j):
					cell = c.Encode(cell)
				case math.IsNaN(cell):
					cell = -1
				}
				data[(start+i)*width+j] = cell
			}
		}
	}
	return m
}

// Encode returns a dense matrix with a column for each coding. There must be a row.
func Encode(codings []Coding, columns []datasets.Column) *mat.Dense {
	return NewMatrix(codings, columns).Dense()
}

func emptyMatrix(codings []Coding, rows int) *Matrix {
	m := &Matrix{codings: codings}
	for i, c := range codings {
		if i == 0 || c.Level < 0 || c.Column != codings[i-1].Column {
			m.starts = append(m.starts, i)
		}
	}
	m.Cells, m.starts = mat.NewDense(rows, len(m.starts), nil), append(m.starts, len(codings))
	return m
}

func (m *Matrix) packed(run int) bool { return m.starts[run+1]-m.starts[run] > 1 }

// IsDense reports whether Cells is the whole matrix.
func (m *Matrix) IsDense() bool { return len(m.starts) > len(m.codings) }

// With returns a matrix of the same codings that has other rows, such as some of m's.
func (m *Matrix) With(cells *mat.Dense) *Matrix {
	return &Matrix{Cells: cells, codings: m.codings, starts: m.starts}
}

// Dims returns the numbers of rows and of codings.
func (m *Matrix) Dims() (rows, columns int) { return m.Cells.RawMatrix().Rows, len(m.codings) }

// RawRowView returns row i, expanded. It is valid until the next call.
func (m *Matrix) RawRowView(i int) []float64 {
	cells := m.Cells.RawRowView(i)
	if m.IsDense() {
		return cells
	}
	if m.row == nil {
		m.row = make([]float64, len(m.codings))
	}
	for j, cell := range cells {
		if !m.packed(j) {
			m.row[m.starts[j]] = cell
			continue
		}
		row, codings := m.row[m.starts[j]:m.starts[j+1]], m.codings[m.starts[j]:m.starts[j+1]]
		for k := range row {
			c := &codings[k]
			v := indicator(int(cell) == c.Level)
			if cell < 0 {
				v = c.StandIn()
			}
			if row[k] = v - c.Offset; c.Scale != 1 {
				row[k] /= c.Scale
			}
		}
	}
	return m.row
}

// Dense returns the expanded matrix, which is Cells itself if there is nothing to expand.
func (m *Matrix) Dense() *mat.Dense {
	if m.IsDense() {
		return m.Cells
	}
	rows, columns := m.Dims()
	dense := mat.NewDense(rows, columns, nil)
	for i := range rows {
		dense.SetRow(i, m.RawRowView(i))
	}
	return dense
}

// Keep returns a copy with only some of the codings, in rising order.
func (m *Matrix) Keep(kept []int) *Matrix {
	codings, runs, run := make([]Coding, len(kept)), make([]int, len(kept)), 0
	for k, at := range kept {
		for m.starts[run+1] <= at {
			run++
		}
		codings[k], runs[k] = m.codings[at], run
	}
	rows, _ := m.Dims()
	narrow := emptyMatrix(codings, rows)
	for i := range rows {
		from, expanded, to := m.Cells.RawRowView(i), m.RawRowView(i), narrow.Cells.RawRowView(i)
		for j := range to {
			if first := narrow.starts[j]; narrow.packed(j) {
				to[j] = from[runs[first]]
			} else {
				to[j] = expanded[kept[first]]
			}
		}
	}
	return narrow
}

// DenseRange returns at most n rows from start on, with the categories expanded.
func (m *Matrix) DenseRange(start, n int) *mat.Dense {
	return m.With(RowRange(m.Cells, start, n)).Dense()
}
