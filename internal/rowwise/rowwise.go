// Package rowwise evaluates an expression of a graph, whose shapes are fixed,
// on any number of rows.
package rowwise

import (
	"math/bits"
	"sync"
	"sync/atomic"

	"gonum.org/v1/gonum/mat"

	"github.com/fuzzygrad/fuzzygrad/graph"
	"github.com/fuzzygrad/fuzzygrad/internal/guard"
)

const (
	sizes    = 8       // graphs are built for 1, 2, 4, ... 128 rows
	nodeSize = 1 << 20 // or fewer, to keep their nodes below this many values
)

// A Matrix gives its rows one at a time, as a *mat.Dense does.
type Matrix interface {
	Dims() (rows, columns int)
	RawRowView(row int) []float64
}

// A Func maps each row to a row. It is safe for concurrent use.
type Func struct {
	build     func(x graph.Expr) graph.Expr
	precision graph.Precision
	maxRows   int
	idle      [sizes]sync.Pool // of *compiled
	// A pool is emptied while a service is idle, so the first graph for one row is kept apart.
	spare    atomic.Pointer[compiled]
	hasSpare atomic.Bool
}

type compiled struct {
	input  []float64
	runner *graph.Runner
	spare  bool
}

// New returns the function that build describes. Row i of its result must
// depend only on row i of x, and no node may have many more than width values
// for each row. The parameters that it uses must not change.
func New(p graph.Precision, width int, build func(x graph.Expr) graph.Expr) *Func {
	return &Func{build: build, precision: p, maxRows: 1 << min(sizes-1, bits.Len(uint(nodeSize/width/2)))}
}

// Apply returns the result, flattened to a row for each row of x. All calls
// must have the same number of columns.
func (f *Func) Apply(x Matrix) (result *mat.Dense, err error) {
	rows, _ := x.Dims()
	err = f.Each(x, func(start, n int, values []float64) {
		width := len(values) / n
		if result == nil {
			result = mat.NewDense(rows, width, nil)
		}
		copy(result.RawMatrix().Data[start*width:], values)
	})
	if err != nil {
		return nil, err
	}
	return result, nil
}

// Each is like [Func.Apply], but shows visit the result in order, n rows at a
// time from start on. The values are valid only during that call.
func (f *Func) Each(x Matrix, visit func(start, n int, values []float64)) error {
	rows, columns := x.Dims()
	for start := 0; start < rows; start += f.maxRows {
		n := min(f.maxRows, rows-start)
		fill := func(input []float64) {
			for i := range n {
				copy(input[i*columns:], x.RawRowView(start+i))
			}
		}
		if err := f.Run(n, columns, fill, func(values []float64) { visit(start, n, values) }); err != nil {
			return err
		}
	}
	return nil
}

// Run evaluates one block: a single row, or as many as [Func.Each] takes at once.
// It allocates only to build a graph, of which it keeps one for each goroutine
// that is in it at the same time.
func (f *Func) Run(rows, columns int, fill, visit func([]float64)) (err error) {
	defer guard.Recover("evaluating the network", &err)
	size := bits.Len(uint(rows - 1))
	c, ok := f.idle[size].Get().(*compiled)
	if !ok && size == 0 {
		c = f.spare.Swap(nil)
	}
	if c == nil {
		if c, err = f.compile(1<<size, columns); err != nil {
			return err
		}
		c.spare = size == 0 && !f.hasSpare.Swap(true)
	}
	fill(c.input[:rows*columns]) // what the other rows hold does not matter
	if err := c.runner.Run(); err != nil {
		return err
	}
	result := c.runner.Output(0)
	visit(result[:rows*(len(result)>>size)])
	if c.spare {
		f.spare.Store(c)
	} else {
		f.idle[size].Put(c)
	}
	return nil
}

func (f *Func) compile(rows, columns int) (*compiled, error) {
	g, input := graph.New(f.precision), make([]float64, rows*columns)
	result := f.build(g.Input(input, rows, columns))
	for _, p := range g.Params() {
		g.Freeze(g.Param(p))
	}
	runner, err := g.Compile(result)
	return &compiled{input: input, runner: runner}, err
}
