package prep_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/internal/prep"
)

func TestMatrixExpandsCategories(t *testing.T) {
	columns := []datasets.Column{
		{Field: datasets.Field{Name: "kind", Levels: []string{"a", "b", "c"}}, Values: []float64{0, 2, math.NaN(), 2, 1}},
		{Field: datasets.Field{Name: "size"}, Values: []float64{1, 2, 3, 4, 5}},
	}
	codings, err := prep.Fit(columns, prep.UnitRange)
	require.NoError(t, err)
	m := prep.NewMatrix(codings, columns)
	assert.Equal(t, 2, m.Cells.RawMatrix().Cols)
	assert.Equal(t, []float64{1, 0, 0, 0, 0, 0, 1, 0.25, 0.25, 0.25, 0.5, 0.5, 0, 0, 1, 0.75, 0, 1, 0, 1}, m.Dense().RawMatrix().Data)
	assert.Equal(t, []float64{0.25, 0.5}, m.Keep([]int{0, 2}).RawRowView(2))
	assert.Equal(t, []float64{1, 0.25}, m.Keep([]int{2, 3}).RawRowView(1))
}

func TestRoundingErrorsAreNoVariation(t *testing.T) {
	for _, c := range []struct {
		values   []float64
		constant bool
	}{
		{[]float64{0.3, 0.30000000000000004}, true},
		{[]float64{100, 99.99999999999865, 100.00000000000011}, true},
		{[]float64{0.3, float64(float32(0.3))}, true},
		{[]float64{0, 5.551115123125783e-17, -2.7755575615628914e-17}, true},
		{[]float64{1.7e18, 1.7e18 + 29000}, false},
		{[]float64{47.123456, 47.123457, 47.123459}, false},
		{[]float64{1.6e-19, 3.2e-19}, false},
	} {
		codings, err := prep.Fit([]datasets.Column{{Values: c.values}}, prep.Standard)
		require.NoError(t, err)
		assert.Equal(t, c.constant, codings[0].Constant(), c.values)
	}
}
