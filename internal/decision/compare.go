package decision

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/fuzzygrad/fuzzygrad/internal/metric"
)

// ClearlyLess reports whether the mean of some rows' errors is below that of their
// other errors by over a tenth, and by over one standard error of the difference.
func ClearlyLess(errors, others []float64, weights metric.Weights) bool {
	gains := floats.SubTo(make([]float64, len(errors)), others, errors)
	gain := stat.Mean(gains, weights)
	var squares, total float64
	for i, g := range gains {
		squares, total = squares+math.Pow(weights.At(i)*(g-gain), 2), total+weights.At(i)
	}
	return gain > stat.Mean(others, weights)/10 && gain > math.Sqrt(squares)/total
}
