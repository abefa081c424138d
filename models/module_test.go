package models_test

import (
	"errors"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"

	"github.com/fuzzygrad/fuzzygrad/graph"
	"github.com/fuzzygrad/fuzzygrad/internal/testkit"
	"github.com/fuzzygrad/fuzzygrad/layers"
	"github.com/fuzzygrad/fuzzygrad/losses"
	"github.com/fuzzygrad/fuzzygrad/models"
)

func perceptron(s models.Setup) (layers.Module, error) {
	return layers.Sequential{layers.NewDense(s.Inputs, 8, s.Rand), layers.NewBatchNorm(8), layers.ReLU{}, layers.NewDense(8, s.Outputs, s.Rand)}, nil
}

func TestANetworkWithNoRulesIsAModel(t *testing.T) {
	data := load(t, "wine")
	for _, loss := range []losses.Loss{losses.CrossEntropy{}, losses.HalfSquaredError{}} {
		spec, reports := models.Custom(perceptron), 0
		spec.ClassLoss, spec.Safeguards, spec.Progress = loss, true, func(models.Progress) { reports++ }
		m := fit(t, spec, data)
		s := m.Summary()
		assert.Greater(t, s.TrainingScore, 0.97)
		assert.Positive(t, min(s.ValidationRows, reports))
		assert.Regexp(t, `network +linear → batch-norm → relu → linear`, s.String())
		assert.Equal(t, predict(t, m, data), predict(t, reloaded(t, m), data))

		row, probabilities := numbers{}, make(numbers, 3)
		for _, column := range data.Features {
			row = append(row, column.Values[100])
		}
		testkit.Must(m.PredictRow(probabilities, row))(t)
		assert.Equal(t, predict(t, m, data).Probabilities.RawRowView(100), probabilities)
		assert.Nil(t, m.Network())
		assert.Nil(t, m.RuleShares())
		assert.ErrorContains(t, errorOf(m.RuleWeights(data)), "no rules")
	}
}

func TestAStackHasTheSharesOfEachLayer(t *testing.T) {
	data := load(t, "iris")
	m := reloaded(t, fit(t, models.StackedTSK(), data))
	shares := m.RuleShares()
	require.Len(t, shares, 10)
	assert.InDeltaSlice(t, numbers{1, 1}, numbers{floats.Sum(shares[:5]), floats.Sum(shares[5:])}, 1e-12)
	assert.InDelta(t, 2, floats.Sum(testkit.Must(m.RuleWeights(data))(t).RawRowView(7)), 1e-12)
	assert.Equal(t, 10, m.Summary().Rules)
}

// weightedProduct is a t-norm with an exponent for each feature.
type weightedProduct struct{ Exponent *graph.Param }

func (w *weightedProduct) Build(shape []int, _ *rand.Rand) {
	w.Exponent = graph.NewParam("exponent", "exponent", shape[1]).Fill(1)
}

func (w *weightedProduct) LogFiring(l graph.Expr) graph.Expr {
	return l.Mul(l.Graph().Param(w.Exponent).Abs()).Sum(-1)
}

// tempered is a normaliser that is given its parameter.
type tempered struct{ Sharpness *graph.Param }

func (n tempered) Weights(z graph.Expr) graph.Expr {
	return z.Mul(z.Graph().Param(n.Sharpness).Abs()).Softmax(1)
}

func TestComponentsOwnParameters(t *testing.T) {
	require.NoError(t, errors.Join(models.Register("test.weighted", &weightedProduct{}), models.Register("test.tempered", tempered{})))
	data, given := load(t, "iris"), tempered{graph.NewParam("sharpness", graph.Slope).Fill(1)}
	for _, spec := range []models.Spec{models.HTSK(), quickDense(), models.DGALETSK(), models.ANFIS(), models.StackedTSK()} {
		spec.TNorm, spec.Normaliser, spec.Calibrate = &weightedProduct{}, given, false
		m := fit(t, spec, data)
		assert.Equal(t, predict(t, m, data), predict(t, reloaded(t, m), data), spec.Name)
		moved := 0
		for _, p := range graph.ParamsOf(m.Module()) {
			if (p.Name == "exponent" || p.Name == "sharpness") && p.Data[0] != 1 {
				moved++
			}
		}
		assert.GreaterOrEqual(t, moved, 2, spec.Name)
		assert.Equal(t, numbers{1}, given.Sharpness.Data, "the spec holds no fitted state")
	}
	spec := models.HTSK()
	spec.TNorm, spec.Frozen, spec.Epochs = &weightedProduct{}, []graph.Role{"exponent"}, 3
	assert.Equal(t, numbers{1, 1, 1, 1}, fit(t, spec, data).Network().Antecedent.TNorm.(*weightedProduct).Exponent.Data)
}

func TestTransformsAreTrainedAndSaved(t *testing.T) {
	data, spec := load(t, "iris"), models.HTSK()
	spec.Epochs, spec.Transforms = 5, []layers.Transform{{At: layers.AtOutputs, Layer: &layers.Offset{}}, {At: layers.AtFeatures, Layer: &layers.BatchNorm{}}}
	m := reloaded(t, fit(t, spec, data))
	assert.NotZero(t, m.Network().At(layers.AtOutputs)[0].(*layers.Offset).Param.Data[0])
	assert.Contains(t, m.Summary().String(), "offset on the outputs, batch-norm on the features")
	spec.Transforms[0].At = "elsewhere"
	assert.ErrorContains(t, errorOf(spec.Fit(t.Context(), data)), "one of the places")
}

type hiding struct{ layer *layers.Dense }

func (h hiding) Output(x graph.Expr) graph.Expr { return h.layer.Output(x) }

type centring struct{ Layer *layers.Dense }

func (c centring) Output(x graph.Expr) graph.Expr { return c.Layer.Output(x.Sub(x.Mean(0))) }

type scaling struct {
	Layer  *layers.Dense
	factor float64
}

func (s scaling) Output(x graph.Expr) graph.Expr { return s.Layer.Output(x).Scale(s.factor) }

type byValue struct{ W graph.Param }

func (b *byValue) Output(x graph.Expr) graph.Expr { return x.MatMul(x.Graph().Param(&b.W)) }

type sized struct{ layers.Gaussian }

func (*sized) Build([]int, *rand.Rand) {}

func TestWhatWouldBreakLaterIsRefused(t *testing.T) {
	data, spec := load(t, "iris"), models.Custom(func(s models.Setup) (layers.Module, error) {
		return &byValue{*graph.NewParam("w", graph.Slope, s.Inputs, s.Outputs)}, nil
	})
	require.NoError(t, models.Register("test.by-value", &byValue{}))
	assert.ErrorContains(t, errorOf(fit(t, spec, data).MarshalJSON()), "must be a *graph.Param")
	spec = models.ANFIS()
	spec.Membership = &sized{}
	assert.ErrorContains(t, errorOf(spec.Fit(t.Context(), data)), "these rules share sets")
}

func TestMistakesInAModuleAreNamed(t *testing.T) {
	data := load(t, "iris")
	custom := func(wrap func(*layers.Dense) layers.Module) models.Spec {
		spec := models.Custom(func(s models.Setup) (layers.Module, error) {
			return wrap(layers.NewDense(s.Inputs, s.Outputs, s.Rand)), nil
		})
		spec.Epochs = 1
		return spec
	}
	for want, wrap := range map[string]func(*layers.Dense) layers.Module{
		"in no exported field": func(d *layers.Dense) layers.Module { return hiding{d} },
		"must not mix rows":    func(d *layers.Dense) layers.Module { return centring{d} },
		"no network":           func(*layers.Dense) layers.Module { return nil },
		"not [4 3]":            func(*layers.Dense) layers.Module { return scaling{layers.NewDense(4, 2, nil), 1} },
		"nil":                  func(*layers.Dense) layers.Module { return (*scaling)(nil) },
	} {
		assert.ErrorContains(t, errorOf(custom(wrap).Fit(t.Context(), data)), want)
	}
	spec := custom(func(d *layers.Dense) layers.Module { return scaling{d, 2} })
	m := fit(t, spec, data)
	assert.ErrorContains(t, errorOf(m.MarshalJSON()), "call models.Register")
	require.NoError(t, models.Register("test.scaling", scaling{}))
	assert.ErrorContains(t, errorOf(m.MarshalJSON()), "models_test.scaling do not survive JSON")
	spec.BatchNorm, spec.SharedSlope = true, true
	assert.ErrorContains(t, errorOf(spec.Fit(t.Context(), data)), "cannot take BatchNorm or SharedSlope")
}

func TestEveryPresetCanBePrepared(t *testing.T) {
	data := load(t, "iris")
	forEachPreset(t, func(t *testing.T, spec models.Spec) {
		spec.Epochs = 5
		draft := testkit.Must(spec.Prepare(data, nil))(t)
		m := testkit.Must(draft.Fit(t.Context(), draft.Problem()))(t)
		if spec.LeastSquares == nil && spec.Form == nil {
			assert.InDeltaSlice(t, predict(t, fit(t, spec, data), data).Values.RawMatrix().Data, predict(t, m, data).Values.RawMatrix().Data, 1e-9)
		} else {
			assert.Greater(t, m.Summary().TrainingScore, 0.95)
		}
	})
}
