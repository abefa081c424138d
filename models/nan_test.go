package models_test

import (
	"fmt"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fuzzygrad/fuzzygrad/graph"
	"github.com/fuzzygrad/fuzzygrad/layers"
	"github.com/fuzzygrad/fuzzygrad/models"
)

// A lossOfRoot is NaN once a rule's bias has left [-limit, limit].
func lossOfRoot(bias graph.Expr, limit float64) (loss graph.Expr, place string) {
	_, _, line, _ := runtime.Caller(0)
	return bias.Abs().Neg().Shift(limit).Sqrt().SumAll(), fmt.Sprintf("(at nan_test.go:%d)", line+1)
}

func TestFitNamesTheOpThatGaveNaN(t *testing.T) {
	fitWithin := func(limit float64) (place string, err error) {
		draft, err := models.HTSK().Prepare(load(t, "iris"), nil)
		require.NoError(t, err)
		problem := draft.Problem()
		plain := problem.Loss
		problem.Validation = nil
		problem.Loss = func(batch []graph.Expr, training bool) (loss graph.Expr) {
			loss, place = lossOfRoot(batch[0].Graph().Param(draft.Network.Consequent.Bias), limit)
			return loss.Add(plain(batch, training))
		}
		_, err = draft.Fit(t.Context(), problem)
		return place, err
	}

	place, err := fitWithin(0.2)
	var diverged *models.DivergenceError
	require.ErrorAs(t, err, &diverged)
	assert.Greater(t, diverged.Epoch, 1)
	assert.EqualError(t, diverged.Cause, "graph: the first NaN comes from Sqrt "+place)
	assert.ErrorContains(t, err, "the first NaN comes from Sqrt "+place)

	place, err = fitWithin(-1)
	assert.ErrorContains(t, err, "before the first step: the first NaN comes from Sqrt "+place)
}

// The bad node is made deep inside the library, many calls below the user's.
func TestAnErrorOfFitNamesTheUsersLine(t *testing.T) {
	spec, data := models.HTSK(), load(t, "iris")
	spec.Membership = layers.BoundedGaussian{K: -1}
	_, _, line, _ := runtime.Caller(0)
	_, err := spec.Fit(t.Context(), data)
	assert.ErrorContains(t, err, fmt.Sprintf("(at nan_test.go:%d)", line+1))
}
