package split_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/fuzzygrad/fuzzygrad/internal/split"
)

func TestRowsOfOneTimeStayTogetherAndLaterOnesAreHeldOut(t *testing.T) {
	rows := split.Rows{Count: 8, Times: []float64{5, 1, 3, 3, 9, 1, 3, 7}}
	earlier, later := rows.Cut(0.4, 0.75)
	assert.Equal(t, [][]int{{1, 5}, {0, 2, 3, 6}}, [][]int{earlier, later})
	assert.Equal(t, [][]int{{4, 7}}, rows.InnerFolds(4, 4, nil))
	assert.Equal(t, []int{0, 2, 3, 4, 6, 7}, rows.Holdout(0.99, nil))
	assert.Equal(t, []int{4}, rows.Holdout(0.01, nil))
	assert.Empty(t, split.Rows{Count: 2, Times: []float64{1, 1}}.Holdout(0.5, nil))
}
