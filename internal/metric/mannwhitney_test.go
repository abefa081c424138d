package metric

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestMannWhitneyTakesTheMostDistinctPair(t *testing.T) {
	// Classes 0 and 2 are (1, 2, 2, 5) and (2, 6, 7), so U = 2 and z = (6 - 2) / √8. Class 3 has no row.
	values, labels := []float64{7, 2, 1, 3, 2, 5, 6, 2, 4}, []int{2, 0, 0, 1, 2, 0, 2, 0, 1}
	assert.InDelta(t, 0.157299207050285, LeastPValue(values, labels, 4), 1e-15)
	assert.Equal(t, 1.0, LeastPValue([]float64{1, 1, 1, 1}, []int{0, 1, 1, 0}, 2))
}
