package models_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/fuzzygrad/fuzzygrad/graph"
	"github.com/fuzzygrad/fuzzygrad/internal/testkit"
	"github.com/fuzzygrad/fuzzygrad/models"
)

func TestALossWithAParameterOfItsOwnIsRefused(t *testing.T) {
	draft := testkit.Must(models.HTSK().Prepare(load(t, "diabetes"), nil))(t)
	problem, gain := draft.Problem(), graph.NewParam("gain", graph.Slope).Fill(1)
	problem.Loss = func(batch []graph.Expr, _ bool) graph.Expr {
		return draft.Network.Output(batch[0]).Mul(batch[0].Graph().Param(gain)).Sub(batch[1]).Square().MeanAll()
	}
	_, err := draft.Fit(t.Context(), problem)
	assert.ErrorContains(t, err, `the parameter "gain", which is not part of the network`)
	assert.Equal(t, []float64{1}, gain.Data)
}

type pinball struct{ Level float64 }

func (p pinball) Of(output, target graph.Expr) graph.Expr {
	under := target.Sub(output)
	return under.Scale(p.Level - 1).Add(under.ReLU()).MeanAll()
}

func TestLeastSquaresRefusesAnotherLoss(t *testing.T) {
	solved := models.HTSK()
	solved.LeastSquares = models.DefaultLeastSquares()
	for _, spec := range []models.Spec{models.ANFIS(), solved} {
		spec.RegressionLoss = pinball{0.9}
		_, err := spec.Fit(t.Context(), readCase(t, "house"))
		assert.ErrorContains(t, err, "least squares minimises squared error, not pinball")
	}
}
