package layers_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/fuzzygrad/fuzzygrad/graph"
	"github.com/fuzzygrad/fuzzygrad/layers"
)

func TestASetRefusesTheWrongNumberOfParameters(t *testing.T) {
	for name, component := range layers.Builtin() {
		if m, ok := component.(layers.Parametric); ok {
			x := graph.New(graph.Float64).Zeros(1, 1, 1)
			_, err := m.LogDegreeOf(x, []graph.Expr{x}).Eval()
			assert.ErrorContains(t, err, "parameters, not 1", name)
		}
	}
	x := graph.New(graph.Float64).Zeros(1, 1, 1)
	_, err := layers.Placed(nil, x, x, x).Eval()
	assert.ErrorContains(t, err, "no membership")
}

func TestFoldingNeedsBothLayers(t *testing.T) {
	assert.ErrorContains(t, new(layers.BatchNorm).Fold(nil), "missing")
	assert.ErrorContains(t, new(layers.LayerNorm).Fold(nil), "needs a scale")
	assert.ErrorContains(t, layers.NewBatchNorm(2).Fold(nil), "no consequent")
}
