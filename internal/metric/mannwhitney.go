package metric

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/fuzzygrad/fuzzygrad/internal/index"
)

// LeastPValue returns the least, over all pairs of classes, of the Mann-Whitney
// test's two-sided p-value in the normal approximation. It sorts the values.
func LeastPValue(values []float64, labels []int, classes int) float64 {
	order := index.Below(len(values))
	floats.Argsort(values, order)
	// u[a,b] counts the pairs in which class a has the greater value; a tie is half.
	u, sizes := mat.NewDense(classes, classes, nil), make([]float64, classes)
	for start, end := 0, 0; start < len(values); start = end {
		for end < len(values) && values[end] == values[start] {
			end++
		}
		countHalves := func() {
			for _, row := range order[start:end] {
				sizes[labels[row]] += 0.5
			}
		}
		countHalves()
		for _, row := range order[start:end] {
			floats.Add(u.RawRowView(labels[row]), sizes)
		}
		countHalves()
	}
	least := 1.0
	for a, m := range sizes {
		for b, n := range sizes[:a] {
			if m*n > 0 {
				least = min(least, math.Erfc(math.Abs(u.At(a, b)-m*n/2)/math.Sqrt(m*n*(m+n+1)/6)))
			}
		}
	}
	return least
}
