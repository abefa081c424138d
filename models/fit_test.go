package models_test

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/graph"
	"github.com/fuzzygrad/fuzzygrad/internal/testkit"
	"github.com/fuzzygrad/fuzzygrad/layers"
	"github.com/fuzzygrad/fuzzygrad/models"
	"github.com/fuzzygrad/fuzzygrad/models/evaluate"
	"github.com/fuzzygrad/fuzzygrad/optimizers"
)

type numbers = []float64

func load(t *testing.T, name string) *datasets.Table { return testkit.Must(datasets.Load(name))(t) }

func parse(t *testing.T, text string, options ...datasets.Option) *datasets.Table {
	return testkit.Must(datasets.Read(strings.NewReader(text), options...))(t)
}

func fit(t *testing.T, spec models.Spec, data *datasets.Table) *models.Model {
	t.Helper()
	return testkit.Must(spec.Fit(t.Context(), data))(t)
}

func predict(t *testing.T, m *models.Model, data *datasets.Table) *models.Prediction {
	t.Helper()
	return testkit.Must(m.Predict(data))(t)
}

func normalRows(rng *rand.Rand, rows, features int) []numbers {
	x := make([]numbers, rows)
	for i := range x {
		for range features {
			x[i] = append(x[i], rng.NormFloat64())
		}
	}
	return x
}

func forEachPreset(t *testing.T, test func(*testing.T, models.Spec)) {
	for _, spec := range models.Presets() {
		t.Run(spec.Name, func(t *testing.T) {
			t.Parallel()
			spec.Calibrate = false // which triples the time
			test(t, spec)
		})
	}
}

func TestEveryFamilyLearnsInBothPrecisions(t *testing.T) {
	data := load(t, "iris")
	forEachPreset(t, func(t *testing.T, spec models.Spec) {
		if spec.Name == "adptsk" || spec.Name == "hdfis-min" { // their articles' rates are for wide data
			spec.Rate = models.FixedRate(0.1)
		}
		for _, spec.Precision = range []graph.Precision{graph.Float64, graph.Float32} {
			r := testkit.Must(evaluate.CrossValidate(t.Context(), spec, data, evaluate.Holdout(0.4, 1)))(t)
			assert.GreaterOrEqual(t, r.Stat(evaluate.Accuracy).Mean, 0.85, spec.Precision)
		}
	})
}

func TestEveryFamilyLearnsWideDataOrSaysWhyNot(t *testing.T) {
	x, labels := normalRows(rand.New(rand.NewPCG(1, 1)), 12, 1100), slices.Repeat([]string{"a", "b"}, 6)
	for i := 0; i < len(x); i += 2 {
		floats.AddConst(6, x[i]) // so that any one feature will do
	}
	forEachPreset(t, func(t *testing.T, spec models.Spec) {
		if spec.Batch = models.FullBatch; spec.Name != "dg-tsk" { // whose gates open slowly
			spec.Epochs = 60
		}
		m, err := spec.Fit(t.Context(), testkit.Must(datasets.FromLabels(x, labels))(t))
		if _, grid := spec.Initialiser.(layers.FullGrid); grid {
			assert.ErrorContains(t, err, "a full grid on 1100 features")
		} else if assert.NoError(t, err) {
			assert.Equal(t, 1.0, m.Summary().TrainingScore)
		}
	})
}

func TestEveryFamilyFitsSeveralTargetsInTheirOwnUnits(t *testing.T) {
	x, y := normalRows(rand.New(rand.NewPCG(1, 1)), 120, 2), [2]numbers{}
	for _, row := range x {
		y[0], y[1] = append(y[0], 500+50*row[0]), append(y[1], 1e-6*(row[0]-row[1]))
		floats.AddConst(250_000, row)
	}
	data := testkit.Must(datasets.FromValues(x, y[0], y[1]))(t)
	forEachPreset(t, func(t *testing.T, spec models.Spec) {
		switch spec.Name {
		case "adptsk", "hdfis-prod", "hdfis-min", "mhtsk", "dombitsk", "admtsk", "ayatsk": // their articles' rates are for wide data
			spec.Rate = models.FixedRate(0.1)
		case "fsre-adatsk", "dg-tsk", "dg-aletsk": // which may drop an input
			spec.Phases, spec.Rules, spec.Optimizer, spec.Rate = nil, 3, optimizers.DefaultAdam(), models.FixedRate(0.1)
		}
		m := fit(t, spec, data)
		assert.Greater(t, testkit.Must(evaluate.Score(m, data))(t).R2, 0.99)
		assert.Greater(t, m.Summary().TrainingScore, 0.99)
	})
}

func TestAHigherOrderFitsACurveWithOneRule(t *testing.T) {
	x := normalRows(rand.New(rand.NewPCG(1, 1)), 40, 2)
	var y numbers
	for _, row := range x {
		y = append(y, row[0]*row[1])
	}
	spec := models.HTSK()
	spec.Rules, spec.Rate = 1, models.FixedRate(0.05)
	for spec.Order = range 4 {
		for _, spec.BatchNorm = range []bool{false, true} {
			score := fit(t, spec, testkit.Must(datasets.FromValues(x, y))(t)).Summary().TrainingScore
			assert.Equal(t, spec.Order >= 2, score > 0.99, "order %d: R² %v", spec.Order, score)
		}
	}
}

func TestTheSmallestTables(t *testing.T) {
	forEachPreset(t, func(t *testing.T, spec models.Spec) {
		spec.Rules, spec.Rate = 1, models.FixedRate(0.05)
		if _, ok := spec.Initialiser.(layers.PointBased); ok { // which needs a rule for each class
			spec.Rules = 2
		}
		data, want := parse(t, "x,y\n0,no\n1,yes\n"), []string{"no", "yes"}
		if spec.Name == "short" { // whose rules need five rows
			want[1] = "no"
		}
		assert.Equal(t, want, predict(t, fit(t, spec, data), data).Labels)
	})
	spec := models.HTSK()
	spec.Rules = 3
	s := fit(t, spec, parse(t, "x,y\n0,a\n0,a\n1,b\n1,b\n")).Summary()
	assert.Equal(t, 2, s.Rules)
	assert.Equal(t, []string{"using 2 rules, not 3: there are too few distinct rows"}, s.Notes)
}

func TestBatchNormSurvivesALastBatchOfOneRow(t *testing.T) {
	spec, rows := models.HTSK(), make([]int, 33)
	for i := range rows {
		rows[i] = 5 * i
	}
	spec.BatchNorm, spec.Batch = true, models.FixedBatch(32)
	s := fit(t, spec, load(t, "wine").Subset(rows)).Summary()
	assert.Equal(t, []any{33, 1.0}, []any{s.Rows, s.TrainingScore})
}

func TestARowGetsTheSameResultAloneAndConcurrently(t *testing.T) {
	data := load(t, "wdbc")
	data.Features = data.Features[:5]
	forEachPreset(t, func(t *testing.T, spec models.Spec) {
		spec.Epochs = 2
		m := fit(t, spec, data)
		all := predict(t, m, data)
		var group sync.WaitGroup
		for row := 0; row < data.Rows(); row += 71 {
			group.Go(func() {
				if one, err := m.Predict(data.Subset([]int{row})); assert.NoError(t, err) {
					assert.Equal(t, all.Probabilities.RawRowView(row), one.Probabilities.RawRowView(0))
				}
			})
		}
		group.Wait()
	})
}

func TestRuleOutputsAndWeightsMakeThePrediction(t *testing.T) {
	data := load(t, "diabetes")
	m := fit(t, models.HTSK(), data)
	weights, values := testkit.Must(m.RuleWeights(data))(t), predict(t, m, data).Values
	for row, outputs := range testkit.Must(m.RuleOutputs(data))(t) {
		assert.InDelta(t, values.At(row, 0), mat.Dot(weights.RowView(row), outputs.ColView(0)), 1e-9)
	}
}

func TestFarRowsAreFiniteAndFlagged(t *testing.T) {
	forEachPreset(t, func(t *testing.T, spec models.Spec) {
		spec.Epochs = 10
		data := load(t, "iris")
		m, rows := fit(t, spec, data), data.Subset([]int{0, 1})
		setAll := func(v float64) {
			for _, column := range rows.Features {
				column.Values[1] = v
			}
		}
		setAll(1000)
		p := predict(t, m, rows)
		assert.InDelta(t, 1, floats.Sum(p.Probabilities.RawRowView(1)), 1e-15)
		assert.Equal(t, []bool{false, true}, p.Outside)
		assert.Contains(t, p.Notes[0], "values are far outside the training range in row 2; check")

		setAll(math.MaxFloat64)
		if p, err := m.Predict(rows); err != nil {
			assert.ErrorContains(t, err, "row 2: the network's result is not finite")
		} else {
			assert.InDelta(t, 1, floats.Sum(p.Probabilities.RawRowView(1)), 1e-15)
		}
	})
}

func TestMissingCellsCategoriesAndConstants(t *testing.T) {
	m := fit(t, models.HTSK(), parse(t, "size,colour,open,fixed,y\n1,red,y,7,a\n3,red,n,7,a\n,blue,y,7,b\n8,green,,7,b\n"))
	assert.Contains(t, m.Summary().Notes, "not using the features that do not vary: fixed")
	assert.Equal(t, []int{4, 3, 5}, []int{m.Summary().FeaturesSeen, m.Summary().FeaturesUsed, m.Summary().Inputs})
	assert.Equal(t, models.Input{Feature: "colour", Category: "red", Scale: 1, Mean: 0.5, Max: 1, Deviation: 0.5}, m.Inputs()[3])

	// The mean, a missing cell and an unseen category are alike; a constant is not needed.
	p := predict(t, m, parse(t, "open,colour,size\ny,,4\ny,pink,\n", datasets.WithSchema(m.Schema())))
	assert.Equal(t, p.Values.RawRowView(0), p.Values.RawRowView(1))

	_, err := m.Predict(load(t, "iris"))
	assert.ErrorContains(t, err, "size")
}

func TestRowsWithoutATargetAreCounted(t *testing.T) {
	data := load(t, "iris")
	data.Targets[0].Values[3] = math.NaN()
	s := fit(t, models.AdaTSK(), data).Summary()
	assert.Equal(t, []any{149, []string{"rows left out for having no target: 1"}}, []any{s.Rows, s.Notes})
}

func TestLabelsHoldWhenValidationHasOneClass(t *testing.T) {
	classes := datasets.WithTask(datasets.Classification)
	train, validation := parse(t, "x,y\n0,2\n1,2\n8,7\n9,7\n", classes), parse(t, "x,y\n8.5,7\n10,7\n", classes)
	m := reloaded(t, testkit.Must(models.HTSK().FitValidated(t.Context(), train, validation))(t))
	assert.Equal(t, []string{"2", "2", "7", "7"}, predict(t, m, train).Labels)
	assert.Less(t, m.Summary().ValidationLoss, 0.1)

	_, err := models.HTSK().FitValidated(t.Context(), train, parse(t, "x,y\n8.5,7\n10,9\n", classes))
	assert.ErrorContains(t, err, "know nothing of the class 9")
}

func TestFrozenRolesStay(t *testing.T) {
	spec, data := models.HTSK(), load(t, "iris")
	spec.Frozen = []graph.Role{graph.Centre}
	before, after := testkit.Must(spec.Prepare(data, nil))(t).Network.Antecedent, fit(t, spec, data).Network().Antecedent
	assert.Equal(t, before.Centre, after.Centre)
	assert.NotEqual(t, before.Spread, after.Spread)
}

func TestDivergenceNamesTheEpochAndTheRate(t *testing.T) {
	for _, epochs := range []int{10, 500} { // huge, then not finite
		spec := models.AdaTSK()
		spec.Rate, spec.Epochs, spec.BatchNorm = models.FixedRate(100), epochs, false
		m, err := spec.Fit(t.Context(), load(t, "wine"))
		var diverged *models.DivergenceError
		require.ErrorAs(t, err, &diverged)
		assert.ErrorContains(t, err, fmt.Sprintf("epoch %d", diverged.Epoch))
		assert.ErrorContains(t, err, "lower the learning rate (--lr) from 100")
		assert.Nil(t, m)
	}
}

func TestATinyFirstLossIsNoSignOfDivergence(t *testing.T) {
	data := load(t, "diabetes").Subset([]int{0, 1, 2, 3, 4})
	exact, further := models.HTSK(), models.HTSK()
	exact.LeastSquares = &models.LeastSquares{Ridges: []float64{1e-6}, MaxSize: 100}
	further.Start, further.Epochs = fit(t, exact, data), 3
	s := fit(t, further, data).Summary()
	assert.Greater(t, s.FinalLoss, 1000*s.FirstLoss)
	assert.Contains(t, strings.Join(s.Notes, "\n"), "the training loss rose")
}

func TestCancellationStopsTraining(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	spec, last := models.HTSK(), models.Progress{}
	spec.Progress = func(p models.Progress) {
		if last = p; p.Epoch == 3 {
			cancel()
		}
	}
	_, err := spec.Fit(ctx, load(t, "iris"))
	require.ErrorIs(t, err, context.Canceled)
	assert.Equal(t, []int{3, 200}, []int{last.Epoch, last.Epochs})
}

type panicky struct{}

func (panicky) Weights(graph.Expr) graph.Expr { panic("my bug") }

func TestSenselessSpecsAreRefused(t *testing.T) {
	for want, change := range map[string]func(*models.Spec){
		"start from a preset":     func(s *models.Spec) { *s = models.Spec{} },
		"scalings":                func(s *models.Spec) { s.InputScaling = "" },
		"at least one rule":       func(s *models.Spec) { s.Rules = 0 },
		"order must be":           func(s *models.Spec) { s.Order = -1 },
		"a loss for each":         func(s *models.Spec) { s.ClassLoss = nil },
		"validation share":        func(s *models.Spec) { s.Validation = 1 },
		"0 epochs":                func(s *models.Spec) { s.Epochs = 0 },
		"patience":                func(s *models.Spec) { s.Patience = -1 },
		"needs an optimizer":      func(s *models.Spec) { s.Rate = nil },
		"rate must be positive":   func(s *models.Spec) { s.Rate = models.FixedRate(0) },
		"at least one row":        func(s *models.Spec) { s.Batch = models.FixedBatch(0) },
		"precision":               func(s *models.Spec) { s.Precision = "" },
		"Epsilon":                 func(s *models.Spec) { s.Optimizer = optimizers.Adam{} },
		"K of a bounded":          func(s *models.Spec) { s.Membership = layers.BoundedGaussian{} },
		"my bug":                  func(s *models.Spec) { s.Normaliser = panicky{} },
		"not frozen":              func(s *models.Spec) { s.Frozen = []graph.Role{graph.Centre, graph.Spread, graph.Slope, graph.Bias} },
		"1000000000 rules":        func(s *models.Spec) { s.Rules = 1e9 },
		"order 40 need 2.524e+13": func(s *models.Spec) { s.Order = 40 },
		"positive ridges":         func(s *models.Spec) { s.LeastSquares = &models.LeastSquares{Ridges: numbers{0}} },
	} {
		spec := models.HTSK()
		change(&spec)
		_, err := spec.Fit(t.Context(), load(t, "wine"))
		assert.ErrorContains(t, err, want)
	}
	_, err := models.Preset("tks")
	assert.ErrorContains(t, err, "choose from auto, short, dense, tsk, htsk")
}

func TestUnusableTablesAreRefused(t *testing.T) {
	iris := load(t, "iris")
	for want, data := range map[string]*datasets.Table{
		`one class, "setosa"`: iris.Subset([]int{0, 1}),
		"no rows":             iris.Subset(nil),
		"no feature":          {Targets: iris.Targets},
		"no target":           {Features: iris.Features},
		"no feature varies":   parse(t, "x,y\n1,a\n1,b\n"),
		"too extreme":         parse(t, "x,y\n1e300,a\n-1e300,b\n"),
		"table":               nil,
	} {
		_, err := models.HTSK().Fit(t.Context(), data)
		assert.ErrorContains(t, err, want)
	}
}
