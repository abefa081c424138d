package evaluate_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/graph"
	"github.com/fuzzygrad/fuzzygrad/internal/testkit"
	"github.com/fuzzygrad/fuzzygrad/layers"
	"github.com/fuzzygrad/fuzzygrad/losses"
	"github.com/fuzzygrad/fuzzygrad/models"
	"github.com/fuzzygrad/fuzzygrad/models/evaluate"
)

// perceptron is a user's network with no rules in it.
type perceptron struct{ Hidden, Out *layers.Dense }

func (p *perceptron) Output(x graph.Expr) graph.Expr { return p.Out.Output(p.Hidden.Output(x).Tanh()) }

func perceptronSpec() models.Spec {
	spec := models.Custom(func(s models.Setup) (layers.Module, error) {
		return &perceptron{layers.NewDense(s.Inputs, 8, s.Rand), layers.NewDense(8, s.Outputs, s.Rand)}, nil
	})
	spec.Epochs = 40
	return spec
}

func TestAUsersModuleIsCrossValidatedAndSearched(t *testing.T) {
	data, plan := testkit.Must(datasets.Load("wine"))(t), evaluate.Plan{Folds: 3, Repeats: 1, Threads: 2}
	r := testkit.Must(evaluate.CrossValidate(t.Context(), perceptronSpec(), data, plan))(t)
	assert.Greater(t, r.Stat(evaluate.Accuracy).Mean, 0.9)
	assert.Zero(t, r.Rules)

	rates := evaluate.List("rate", func(s *models.Spec, v float64) { s.Rate = models.FixedRate(v) }, 1e-7, 0.01)
	search := evaluate.Search{Candidates: testkit.Must(evaluate.Grid(perceptronSpec(), rates))(t), Metric: evaluate.Accuracy, Plan: plan}
	choice := testkit.Must(search.Fit(t.Context(), data))(t)
	assert.Equal(t, 0.01, choice.Trials[0].Settings[0].Value)
	assert.Equal(t, r.Stat(evaluate.Accuracy), choice.Trials[0].Result.Stat(evaluate.Accuracy))
	assert.IsType(t, &perceptron{}, choice.Model.Module())
}

func TestScoresOfQuantiles(t *testing.T) {
	data := testkit.Must(datasets.FromValues([][]float64{{1}, {2}, {3}, {4}}, []float64{0.5, 2.5, 3.5, 9.5}))(t)
	spec := perceptronSpec()
	spec.RegressionLoss = losses.Pinball{Quantiles: []float64{0.25, 0.75}}
	parts := testkit.Must(spec.Fit(t.Context(), data))(t).Parts()
	constant := layers.NewDense(1, 2, nil)
	constant.Bias.Data = []float64{1.5, 4.5}
	parts.Module, parts.Outputs[0].Offset, parts.Outputs[0].Scale = constant, 0, 1
	data.Weights = []float64{1, 1, 1, 2}

	s := testkit.Must(evaluate.Score(testkit.Must(models.New(parts))(t), data))(t)
	require.NotNil(t, s.Quantiles)
	// The residuals are -1, 1, 2, 8 at the lower quantile, and -4, -2, -1, 5 at the upper.
	assert.InDelta(t, ((0.75+0.25+0.5+2*2)+(1+0.5+0.25+2*3.75))/2/5, s.Quantiles.Pinball, 1e-12)
	assert.InDelta(t, 0.4, s.Quantiles.Coverage, 1e-12)
	assert.InDelta(t, 0.5, s.Quantiles.Nominal, 1e-12)

	other := s
	other.Quantiles = &evaluate.QuantileScores{Coverage: 0.6}
	assert.InDelta(t, 0.5, (&evaluate.Result{Runs: []evaluate.Scores{s, other}}).Pooled().Quantiles.Coverage, 1e-12)
}
