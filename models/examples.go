package models

import (
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/fuzzygrad/fuzzygrad/internal/index"
	"github.com/fuzzygrad/fuzzygrad/internal/metric"
	"github.com/fuzzygrad/fuzzygrad/internal/prep"
	"github.com/fuzzygrad/fuzzygrad/internal/split"
)

// examples are encoded rows to learn from. The zero value has none.
type examples struct {
	x       *prep.Matrix
	y       *mat.Dense
	rows    []int          // their places in the table
	labels  []int          // nil for regression
	groups  []string       // nil if each row is its own
	weights metric.Weights // nil if all rows count alike
}

func (e examples) count() int { return len(e.rows) }

func (e examples) shape() Shape {
	return Shape{Rows: e.count(), Inputs: columnsOf(e.x), Outputs: columnsOf(e.y)}
}

func (e examples) divisible() split.Rows {
	return split.Rows{Count: e.count(), Labels: e.labels, Groups: e.groups}
}

// relativeWeights returns the weights over their mean, or nil.
func (e examples) relativeWeights() []float64 {
	if e.weights == nil {
		return nil
	}
	return floats.ScaleTo(make([]float64, e.count()), float64(e.count())/floats.Sum(e.weights), e.weights)
}

// matrices returns the cells of x, y and, if asked for, a column of relative weights.
func (e examples) matrices(weighted bool) []*mat.Dense {
	switch {
	case e.count() == 0:
		return nil
	case !weighted:
		return []*mat.Dense{e.x.Cells, e.y}
	case e.weights == nil:
		e.weights = slices.Repeat([]float64{1}, e.count())
	}
	return []*mat.Dense{e.x.Cells, e.y, mat.NewDense(e.count(), 1, e.relativeWeights())}
}

// part divides e into some rows, which must be sorted, and the rest. It copies
// no matrix: it moves those rows to the end in place, and e is unusable until
// restore has moved them back.
func (e examples) part(rows []int) (rest, taken examples, restore func()) {
	order := append(split.Rest(e.count(), rows), rows...)
	permute := func(back bool) {
		e.x.Cells.PermuteRows(order, back)
		e.y.PermuteRows(order, back)
	}
	permute(false)
	cut := e.count() - len(rows)
	rest = e.describing(rowRange(e.x.Cells, 0, cut), rowRange(e.y, 0, cut), order[:cut])
	taken = e.describing(rowRange(e.x.Cells, cut, len(rows)), rowRange(e.y, cut, len(rows)), rows)
	return rest, taken, func() { permute(true) }
}

// sample returns a copy of some rows.
func (e examples) sample(rows []int) examples {
	return e.describing(pickRows(e.x.Cells, rows), pickRows(e.y, rows), rows)
}

// atMost returns e or, if it has more, a stratified sample of so many rows.
func (e examples) atMost(rows int, rng *rand.Rand) examples {
	if e.count() <= rows {
		return e
	}
	return e.sample(split.Rows{Count: e.count(), Labels: e.labels}.Holdout(float64(rows)/float64(e.count()), rng))
}

// narrowed returns e with a copy of some of its inputs.
func (e examples) narrowed(inputs []int) examples {
	if e.count() > 0 {
		e.x = e.x.Keep(inputs)
	}
	return e
}

// squaredError returns the weighted sum of the squares of predicted - y.
func (e examples) squaredError(predicted *mat.Dense) (sum float64) {
	for row := range e.count() {
		distance := floats.Distance(predicted.RawRowView(row), e.y.RawRowView(row), 2)
		sum += e.weights.At(row) * distance * distance
	}
	return sum
}

// describing returns the examples for x and y, which hold the given rows of e.
func (e examples) describing(x, y *mat.Dense, rows []int) examples {
	return examples{e.x.With(x), y, index.Pick(e.rows, rows), index.Pick(e.labels, rows), index.Pick(e.groups, rows), index.Pick(e.weights, rows)}
}

func pickRows(m *mat.Dense, rows []int) *mat.Dense {
	picked := mat.NewDense(len(rows), columnsOf(m), nil)
	for i, row := range rows {
		picked.SetRow(i, m.RawRowView(row))
	}
	return picked
}
