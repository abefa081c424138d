package distill

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/fuzzygrad/fuzzygrad/graph"
	"github.com/fuzzygrad/fuzzygrad/internal/testkit"
	"github.com/fuzzygrad/fuzzygrad/layers"
)

func TestADenseLayerGivesTheFilters(t *testing.T) {
	filters := layers.NewDense(3, 2, rand.New(rand.NewPCG(0, 0)))
	copy(filters.Weight.Data, []float64{100, 0, 10, -1, 1, 0}) // the digits of the window, and minus its middle
	y := convolve(filters, graph.New(graph.Float64).Input([]float64{1, 2, 3}, 1, 1, 3))
	assert.Equal(t, [][]float64{{12, 123, 230, -1, -2, -3}}, testkit.OnRunner(t, y))
}

func TestAZeroConvNetIsRefused(t *testing.T) {
	_, err := new(ConvNet).Logits(graph.New(graph.Float64).Zeros(1, 3)).Eval()
	assert.ErrorContains(t, err, "NewConvNet")
}
