package ridge_test

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/fuzzygrad/fuzzygrad/internal/ridge"
	"github.com/fuzzygrad/fuzzygrad/internal/testkit"
)

// byQR solves the regression without one row, or with all for -1, by stacking √r I under H.
func byQR(t *testing.T, h, y *mat.Dense, root float64, without int) *mat.Dense {
	rows, columns := h.Dims()
	a, b := mat.NewDense(rows+columns, columns, nil), mat.NewDense(rows+columns, y.RawMatrix().Cols, nil)
	for i := range rows {
		if i != without {
			a.SetRow(i, h.RawRowView(i))
			b.SetRow(i, y.RawRowView(i))
		}
	}
	for j := range columns {
		a.Set(rows+j, j, root)
	}
	var w mat.Dense
	require.NoError(t, w.Solve(a, b))
	return mat.DenseCopyOf(&w)
}

func TestBothFormsEqualRefitting(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	draw := func(rows, columns int) *mat.Dense {
		m := mat.NewDense(rows, columns, nil)
		m.Apply(func(int, int, float64) float64 { return rng.NormFloat64() }, m)
		return m
	}
	for _, shape := range [][2]int{{2, 1}, {12, 5}, {5, 12}, {70, 40}} {
		rows, columns := shape[0], shape[1]
		h, y := draw(rows, columns), draw(rows, 2)
		leftOut := mat.NewDense(rows, 2, nil)
		for i := range rows {
			leftOut.Slice(i, i+1, 0, 2).(*mat.Dense).Mul(h.RowView(i).T(), byQR(t, h, y, 0.5, i))
		}
		want := byQR(t, h, y, 0.5, -1).RawMatrix().Data

		blocks := func(visit func(int, *mat.Dense)) error {
			for start := 0; start < rows; start += 4 {
				visit(start, mat.DenseCopyOf(h.Slice(start, min(start+4, rows), 0, columns)))
			}
			return nil
		}
		nearness := func(m *mat.Dense) float64 { return floats.Distance(m.RawMatrix().Data, leftOut.RawMatrix().Data, 2) }
		for _, choice := range []ridge.Choice{
			{Ridges: []float64{0.25}}, {Ridges: []float64{0.25}, Cost: nearness}, {Ridges: []float64{0.01, 0.25, 9}, Cost: nearness},
		} {
			transposed := mat.DenseCopyOf(h.T())
			primal := testkit.Must(ridge.Primal(t.Context(), blocks, columns, y, choice))(t)
			dual := testkit.Must(ridge.Dual(t.Context(), ridge.Product(h, transposed), y, choice))(t)
			dual.Coefficients = ridge.Product(transposed, dual.Coefficients)
			for form, fit := range map[string]ridge.Fit{"primal": primal, "dual": dual} {
				assert.Equal(t, 0.25, fit.Ridge)
				testkit.Close(t, want, fit.Coefficients.RawMatrix().Data, 1e-10, form)
				if choice.Cost != nil {
					testkit.Close(t, leftOut.RawMatrix().Data, fit.LeftOut.RawMatrix().Data, 1e-10, form+", left out")
				}
			}
		}
	}
}

func TestASingularSystemIsAnError(t *testing.T) {
	gram := mat.NewDense(2, 2, []float64{1, 1, 1, 1})
	_, err := ridge.Dual(t.Context(), gram, mat.NewDense(2, 1, nil), ridge.Choice{Ridges: []float64{1e-30}})
	assert.ErrorContains(t, err, "raise the ridge")
}
