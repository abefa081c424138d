package layers_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fuzzygrad/fuzzygrad/graph"
	"github.com/fuzzygrad/fuzzygrad/layers"
)

func TestSums(t *testing.T) {
	sums := func(inputs ...[]int) ([]float64, error) {
		return layers.Sums{Inputs: inputs}.Output(graph.New(graph.Float64).Constant([]float64{1, 2, 4, 8, 16, 32}, 2, 3)).Eval()
	}
	got, err := sums([]int{2}, []int{0, 1}, []int{2})
	require.NoError(t, err)
	assert.Equal(t, []float64{4, 3, 4, 32, 24, 32}, got)
	for _, wrong := range [][][]int{nil, {{}}, {{3}}, {{0, -1}}} {
		_, err := sums(wrong...)
		assert.ErrorContains(t, err, "sum")
	}
}

func TestUnnormalisedWeightsAreTheFiringStrengths(t *testing.T) {
	got, err := layers.Unnormalised{}.Weights(graph.New(graph.Float64).Constant([]float64{0, math.Log(0.25), math.Inf(-1)}, 1, 3)).Eval()
	require.NoError(t, err)
	assert.InDeltaSlice(t, []float64{1, 0.25, 0}, got, 1e-15)
}
