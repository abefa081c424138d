package models_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/fuzzygrad/fuzzygrad/graph"
	"github.com/fuzzygrad/fuzzygrad/internal/testkit"
	"github.com/fuzzygrad/fuzzygrad/models"
)

func TestALossWithAParameterOfItsOwnIsRefused(t *testing.T) {
	draft := testkit.Must(models.HTSK().Prepare(load(t, "diabetes"), nil))(t)
	problem, gain := draft.Problem(), graph.NewParam("gain", graph.Slope).Fill(1)
	problem.Loss = func(batch []graph.Expr, training bool) graph.Expr {
		return draft.Network.Output(batch[0], training).Mul(batch[0].Graph().Param(gain)).Sub(batch[1]).Square().MeanAll()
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

func TestTrainingFurtherKeepsWhatIsKnown(t *testing.T) {
	line := func(from, step float64) func(int) string {
		return func(i int) string { return fmt.Sprint(from+step*float64(i), ",", 2*(from+step*float64(i))) }
	}
	old, further := tableOf(t, "x,y", 400, line(0, 0.025)), tableOf(t, "x,y", 20, line(10, 0.5))

	spec := models.ANFIS()
	spec.Start = fit(t, spec, old)
	_, err := spec.Fit(t.Context(), further)
	assert.ErrorContains(t, err, "forget what the start has learnt")

	spec = quickAuto()
	spec.Start = fit(t, spec, old)
	m := fit(t, spec, further)
	assert.InDeltaSlice(t, spec.Start.RuleShares(), m.RuleShares(), 20.0/420)
	p := predictText(t, m, "x\n19")
	assert.InDelta(t, 38, p.Values.At(0, 0), 0.5, "the limits take in the new rows")
	assert.Equal(t, []bool{false}, p.Outside)
}
