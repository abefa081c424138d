package prep

import (
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/fuzzygrad/fuzzygrad/internal/index"
	"github.com/fuzzygrad/fuzzygrad/internal/metric"
	"github.com/fuzzygrad/fuzzygrad/internal/split"
)

// Examples are encoded rows to learn from. The zero value has none.
type Examples struct {
	X       *Matrix
	Y       *mat.Dense
	Rows    []int          // their places in the table
	Labels  []int          // nil for regression
	Groups  []string       // nil if each row is its own
	Times   []float64      // nil if their order does not matter
	Weights metric.Weights // nil if all rows count alike
}

// Count returns the number of rows.
func (e Examples) Count() int { return len(e.Rows) }

// Divisible returns what a split of the rows goes by.
func (e Examples) Divisible() split.Rows {
	return split.Rows{Count: e.Count(), Labels: e.Labels, Groups: e.Groups, Times: e.Times}
}

// RelativeWeights returns the weights over their mean, or nil.
func (e Examples) RelativeWeights() []float64 {
	if e.Weights == nil {
		return nil
	}
	return floats.ScaleTo(make([]float64, e.Count()), float64(e.Count())/floats.Sum(e.Weights), e.Weights)
}

// Matrices returns the cells of x, y and, if asked for, a column of relative weights.
func (e Examples) Matrices(weighted bool) []*mat.Dense {
	switch {
	case e.Count() == 0:
		return nil
	case !weighted:
		return []*mat.Dense{e.X.Cells, e.Y}
	case e.Weights == nil:
		e.Weights = slices.Repeat([]float64{1}, e.Count())
	}
	return []*mat.Dense{e.X.Cells, e.Y, mat.NewDense(e.Count(), 1, e.RelativeWeights())}
}

// Part divides e into some rows, which must be sorted, and the rest. It copies
// no matrix: it moves those rows to the end in place, and e is unusable until
// restore has moved them back.
func (e Examples) Part(rows []int) (rest, taken Examples, restore func()) {
	order := append(split.Rest(e.Count(), rows), rows...)
	permute := func(back bool) {
		e.X.Cells.PermuteRows(order, back)
		e.Y.PermuteRows(order, back)
	}
	permute(false)
	cut := e.Count() - len(rows)
	rest = e.describing(RowRange(e.X.Cells, 0, cut), RowRange(e.Y, 0, cut), order[:cut])
	taken = e.describing(RowRange(e.X.Cells, cut, len(rows)), RowRange(e.Y, cut, len(rows)), rows)
	return rest, taken, func() { permute(true) }
}

// sample returns a copy of some rows.
func (e Examples) sample(rows []int) Examples {
	return e.describing(PickRows(e.X.Cells, rows), PickRows(e.Y, rows), rows)
}

// AtMost returns e or, if it has more, a stratified sample of so many rows.
func (e Examples) AtMost(rows int, rng *rand.Rand) Examples {
	if e.Count() <= rows {
		return e
	}
	return e.sample(split.Rows{Count: e.Count(), Labels: e.Labels}.Holdout(float64(rows)/float64(e.Count()), rng))
}

// Narrowed returns e with a copy of some of its inputs.
func (e Examples) Narrowed(inputs []int) Examples {
	if e.Count() > 0 {
		e.X = e.X.Keep(inputs)
	}
	return e
}

// SquaredError returns the weighted sum of the squares of predicted - y.
func (e Examples) SquaredError(predicted *mat.Dense) (sum float64) {
	for row := range e.Count() {
		distance := floats.Distance(predicted.RawRowView(row), e.Y.RawRowView(row), 2)
		sum += e.Weights.At(row) * distance * distance
	}
	return sum
}

// describing returns the examples for x and y, which hold the given rows of e.
func (e Examples) describing(x, y *mat.Dense, rows []int) Examples {
	return Examples{e.X.With(x), y, index.Pick(e.Rows, rows), index.Pick(e.Labels, rows), index.Pick(e.Groups, rows), index.Pick(e.Times, rows), index.Pick(e.Weights, rows)}
}

// PickRows returns a copy of some rows.
func PickRows(m *mat.Dense, rows []int) *mat.Dense {
	picked := mat.NewDense(len(rows), m.RawMatrix().Cols, nil)
	for i, row := range rows {
		picked.SetRow(i, m.RawRowView(row))
	}
	return picked
}

// Weighted returns e with each row's weight multiplied by that of its class.
// Weights that are all alike are dropped, and others scaled to at most 1.
func (e Examples) Weighted(byClass []float64) Examples {
	if e.Count() == 0 || e.Weights == nil && byClass == nil {
		return e
	}
	weights, greatest := make([]float64, e.Count()), 1.0
	if e.Weights != nil {
		greatest = floats.Max(e.Weights)
	}
	for row := range weights {
		if weights[row] = e.Weights.At(row) / greatest; byClass != nil {
			weights[row] *= byClass[e.Labels[row]] / floats.Max(byClass)
		}
	}
	if e.Weights = weights; floats.Min(weights) == floats.Max(weights) {
		e.Weights = nil
	}
	return e
}

// RowRange returns a view of at most n rows, from start on.
func RowRange(m *mat.Dense, start, n int) *mat.Dense {
	return m.Slice(start, min(start+n, m.RawMatrix().Rows), 0, m.RawMatrix().Cols).(*mat.Dense)
}
