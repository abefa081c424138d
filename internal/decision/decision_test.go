package decision_test

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fuzzygrad/fuzzygrad/internal/decision"
)

func TestThresholdsOnKnownCases(t *testing.T) {
	c := decision.Cases{Probabilities: []float64{0.25, 0.875, 0.5, 0.125, 0.5, 0.75}, Positive: []bool{true, true, true, false, false, false}}
	assert.Equal(t, []float64{0.8, 0.4, 0.2}, []float64{c.ForRecall(0.3), c.ForRecall(0.5), c.ForRecall(1)})
	assert.Equal(t, []float64{0.8, 0.2}, []float64{c.ForCost(1, 2), c.ForCost(2, 1)})
	c.Weights = []float64{1, 9, 1, 1, 1, 1}
	assert.Equal(t, 0.8, c.ForRecall(0.8))
}

func TestIntervalsLeaveTheConformalRanksOutside(t *testing.T) {
	for rows, want := range map[int][2]float64{19: {0, 18}, 99: {4, 94}, 100_001: {4900, 95_100}} {
		var all []float64
		for _, i := range rand.New(rand.NewPCG(1, 1)).Perm(rows) {
			all = append(all, float64(i))
		}
		r := decision.NewResiduals([][]float64{all})
		require.NoError(t, r.Check(1))
		lower, upper, err := r.Offsets(0, 0.9)
		require.NoError(t, err)
		assert.Equal(t, want, [2]float64{lower, upper})
	}
	_, _, err := decision.NewResiduals([][]float64{make([]float64, 18)}).Offsets(0, 0.9)
	assert.ErrorContains(t, err, "needs 19 held-out rows, and the model had 18")
}

func TestALesserErrorIsClearOnlyIfLargeAndSteady(t *testing.T) {
	others := []float64{1, 1, 1, 1}
	assert.True(t, decision.ClearlyLess([]float64{0.8, 0.9, 0.8, 0.9}, others, nil))
	assert.False(t, decision.ClearlyLess([]float64{0.95, 0.95, 0.95, 0.95}, others, nil), "small")
	assert.False(t, decision.ClearlyLess([]float64{0, 1.6, 0, 1.6}, others, nil), "unsteady")
}
