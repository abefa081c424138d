package models_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/graph"
	"github.com/fuzzygrad/fuzzygrad/internal/testkit"
	"github.com/fuzzygrad/fuzzygrad/losses"
	"github.com/fuzzygrad/fuzzygrad/models"
	"github.com/fuzzygrad/fuzzygrad/models/evaluate"
)

// noisy returns rows whose targets are normal: y about 1000 + 300 x by 20 + 40 x, and z about -x by 0.1.
func noisy(t *testing.T) *datasets.Table {
	rng := rand.New(rand.NewPCG(1, 1))
	text := "x,y,z\n"
	for range 4000 {
		x := rng.Float64()
		text += fmt.Sprint(x, ",", 1000+300*x+(20+40*x)*rng.NormFloat64(), ",", -x+0.1*rng.NormFloat64(), "\n")
	}
	return parse(t, text, datasets.Target("y", "z"))
}

func withLoss(spec models.Spec, loss losses.Loss) models.Spec {
	spec.Rules, spec.RegressionLoss = 3, loss
	return spec
}

func TestEachStatisticIsInItsTargetsUnits(t *testing.T) {
	const z90 = 1.2815515655
	data := noisy(t)
	for _, c := range []struct {
		loss            losses.Loss
		want, tolerance numbers // at x = 0.75
		prediction      int
	}{
		{losses.Gaussian{}, numbers{1225, -0.75, 2500, 0.01}, numbers{5, 0.01, 300, 0.0012}, 0},
		{losses.Pinball{Quantiles: numbers{0.1, 0.5, 0.9}}, numbers{1225 - 50*z90, -0.75 - 0.1*z90, 1225, -0.75, 1225 + 50*z90, -0.75 + 0.1*z90}, numbers{8, 0.02, 8, 0.02, 8, 0.02}, 2},
	} {
		for _, spec := range []models.Spec{models.HTSK(), quickDense(), models.IT2TSK()} {
			t.Run(fmt.Sprintf("%T/%s", c.loss, spec.Name), func(t *testing.T) {
				t.Parallel()
				m := reloaded(t, fit(t, withLoss(spec, c.loss), data))
				p := predictText(t, m, "x\n0.75")
				all, values := make(numbers, len(m.Outputs())), make(numbers, 2)
				testkit.Must(m.PredictRow(all, numbers{0.75}))(t)
				testkit.Must(m.PredictRow(values, numbers{0.75}))(t)
				require.Equal(t, p.Statistics.RawRowView(0), all)
				assert.Equal(t, []numbers{values, values}, []numbers{all[c.prediction:][:2], p.Values.RawRowView(0)})
				for i, o := range m.Outputs() {
					assert.InDelta(t, c.want[i], all[i], c.tolerance[i], "%s of %s", o.Statistic, o.Target)
				}
				assert.Greater(t, m.Summary().TrainingScore, 0.8)
			})
		}
	}
}

func TestTheDefaultModelsVariancesHoldOnNewRows(t *testing.T) {
	data, spec := load(t, "diabetes"), models.Auto()
	spec.RegressionLoss = losses.Gaussian{}
	split := testkit.Must(evaluate.Holdout(0.4, 1).Splits(data))(t)[0]
	test, squares := data.Subset(split.Test), 0.0
	p := predict(t, fit(t, spec, data.Subset(split.Train)), test).Statistics
	for i, y := range test.Targets[0].Values {
		squares += math.Pow(y-p.At(i, 0), 2) / p.At(i, 1)
	}
	assert.InDelta(t, 1, squares/float64(test.Rows()), 0.4)
}

func TestQuantilesNeverCross(t *testing.T) {
	spec := withLoss(models.HTSK(), losses.Pinball{Quantiles: numbers{0.4, 0.5, 0.6}})
	spec.Epochs = 5
	p := predictText(t, fit(t, spec, noisy(t)), "x\n-50\n50")
	for row := range 2 {
		q := p.Statistics.RawRowView(row)
		assert.IsNonDecreasing(t, numbers{q[0], q[2], q[4]})
	}
}

func TestPoissonRegressionFindsTheRate(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	data := tableOf(t, "x,y", 3000, func(int) string {
		x := 3 * rng.Float64()
		return fmt.Sprint(x, ",", distuv.Poisson{Lambda: math.Exp(2*x - 1), Src: rng}.Rand())
	})
	m := fit(t, withLoss(quickDense(), losses.Poisson{}), data)
	assert.InEpsilonSlice(t, numbers{1, math.Exp(2), math.Exp(4)}, mat.Col(nil, 0, predictText(t, m, "x\n0.5\n1.5\n2.5").Values), 0.1)
}

func TestAHeadThatDoesNotSuitIsRefused(t *testing.T) {
	classes, written := models.HTSK(), withLoss(models.HTSK(), losses.Gaussian{})
	classes.ClassLoss, written.Written = losses.Gaussian{}, []models.WrittenRule{{Values: numbers{1, 1}}}
	assert.ErrorContains(t, errorOf(classes.Fit(t.Context(), load(t, "iris"))), "the target has classes")
	data := noisy(t)
	for want, spec := range map[string]models.Spec{
		`is for counts, but "z" goes down to`: withLoss(models.HTSK(), losses.Poisson{}),
		"needs a statistic":                   withLoss(models.HTSK(), losses.Pinball{}),
		"must rise":                           withLoss(models.HTSK(), losses.Pinball{Quantiles: numbers{0.9, 0.1}}),
		"least squares minimises":             withLoss(models.ANFIS(), losses.Gaussian{}),
		"written rules conclude":              written,
	} {
		assert.ErrorContains(t, errorOf(spec.Fit(t.Context(), data)), want)
	}
}

func TestEveryPresetMinimisesAUsersLossOrSaysWhyNot(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	data := tableOf(t, "a,b,y", 300, func(int) string {
		a, b := rng.Float64(), rng.Float64()
		return fmt.Sprint(a, ",", b, ",", a+rng.NormFloat64())
	})
	forEachPreset(t, func(t *testing.T, spec models.Spec) {
		if spec.RegressionLoss = (pinball{0.9}); spec.Name == "adptsk" { // its article's rate is for wide data
			spec.Rate = models.FixedRate(0.03)
		}
		m, err := spec.Fit(t.Context(), data)
		if err != nil {
			assert.Regexp(t, "minimises .*, not pinball", err.Error())
			return
		}
		covered := 0.0
		for i, v := range mat.Col(nil, 0, predict(t, m, data).Values) {
			if data.Targets[0].Values[i] <= v {
				covered++
			}
		}
		assert.InDelta(t, 0.9, covered/300, 0.06)
	})
}

func TestAChoiceGoesByTheUsersLoss(t *testing.T) {
	spec := withLoss(models.HTSK(), pinball{0.95})
	spec.Choose = func(s models.Spec, _ models.Shape) models.Choice {
		// Barely trained, it stays near the mean, which has the lesser squared error.
		idle := s
		idle.Name, idle.Epochs, s.Name = "idle", 1, "trained"
		return models.Choice{Specs: []models.Spec{s, idle}, Folds: 3, Tried: 1}
	}
	rng := rand.New(rand.NewPCG(1, 1))
	data := tableOf(t, "x,y", 600, func(int) string { return fmt.Sprint(rng.Float64(), ",", rng.NormFloat64()) })
	assert.Equal(t, "trained", fit(t, spec, data).Summary().Chosen)
}

// laplace is a head that learns one scale for all rows.
type laplace struct{ LogScale *graph.Param }

func (l *laplace) Build([]int, *rand.Rand) { l.LogScale = graph.NewParam("log scale", graph.Bias) }

func (l *laplace) Of(output, target graph.Expr) graph.Expr {
	s := output.Graph().Param(l.LogScale)
	return output.Slice(1, 0, 1).Sub(target).Abs().MeanAll().Div(s.Exp()).Add(s)
}

func (*laplace) Statistics() ([]losses.Statistic, int) {
	return []losses.Statistic{{Name: "median"}, {Name: "scale", Unit: losses.Deviation}}, 0
}

func (l *laplace) Output(y graph.Expr) graph.Expr {
	return y.Slice(1, 0, 1).Concat(1, y.Graph().Param(l.LogScale).Exp().Add(y.Graph().Zeros(y.Dim(0), 1)))
}

func TestAnOutputStageOwnsParameters(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	data := tableOf(t, "x,y", 3000, func(i int) string {
		return fmt.Sprint(i%10, ",", distuv.Laplace{Mu: float64(i % 10 * 5), Scale: 7, Src: rng}.Rand())
	})
	require.NoError(t, models.Register("test.laplace", &laplace{}))
	given := &laplace{}
	m := reloaded(t, fit(t, withLoss(models.HTSK(), given), data))
	assert.InDeltaSlice(t, numbers{20, 7}, predictText(t, m, "x\n4").Statistics.RawRowView(0), 0.7)
	assert.Nil(t, given.LogScale, "the spec holds no fitted state")
}
