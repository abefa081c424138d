package models

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestTheLeadingScoresHoldTheShare(t *testing.T) {
	scores := []float64{1, 4, 0, 3}
	assert.Equal(t, [][]int{{1}, {1, 3}, {1, 3, 0}}, [][]int{leading(scores, 0.5), leading(scores, 0.51), leading(scores, 1)})
}
