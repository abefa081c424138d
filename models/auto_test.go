package models_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"gonum.org/v1/gonum/stat"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/graph"
	"github.com/fuzzygrad/fuzzygrad/internal/testkit"
	"github.com/fuzzygrad/fuzzygrad/layers"
	"github.com/fuzzygrad/fuzzygrad/models"
	"github.com/fuzzygrad/fuzzygrad/models/evaluate"
)

func TestAutoOnMessyTables(t *testing.T) {
	for name, test := range map[string]struct {
		header  string
		targets []string
		rows    int
		row     func(a, b float64, rng *rand.Rand) string // a and b are standard normal
		least   float64                                   // accuracy or R²
	}{
		"large values and two targets": {"x,y,z", []string{"y", "z"}, 100, func(a, _ float64, _ *rand.Rand) string {
			x := 250_000 + 1000*a
			return fmt.Sprint(x, ",", 500+50*x, ",", -a/1e6)
		}, 0.99},
		"a line over a heavy tail": {"x,y", nil, 300, func(a, _ float64, _ *rand.Rand) string {
			return fmt.Sprint(math.Exp(a), ",", 3*math.Exp(a))
		}, 0.98},
		"misplaced decimal marks": {"a,b,y", nil, 300, func(a, b float64, rng *rand.Rand) string {
			label := a*b > 0
			if rng.IntN(50) == 0 {
				a *= 100
			}
			return fmt.Sprint(a, ",", b, ",", label)
		}, 0.93},
		"missing cells, rare categories and a rare class": {"a,b,kind,y", nil, 200, func(a, b float64, rng *rand.Rand) string {
			label := map[bool]string{false: fmt.Sprint(a > 0), true: "rare"}[a > 2.3]
			return fmt.Sprintf("%v,%s,k%.0f,%s", a, []string{"", fmt.Sprint(b)}[rng.IntN(2)], 4*rng.ExpFloat64(), label)
		}, 0.93},
		"twelve rows": {"a,b,y", nil, 12, func(a, b float64, _ *rand.Rand) string { return fmt.Sprint(a, ",", b, ",", a-b) }, 0.9},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			rng := rand.New(rand.NewPCG(1, 2))
			draw := func(rows int) *datasets.Table {
				lines := []string{test.header}
				for range rows {
					lines = append(lines, test.row(rng.NormFloat64(), rng.NormFloat64(), rng))
				}
				return parse(t, strings.Join(lines, "\n"), datasets.Target(test.targets...))
			}
			m := fit(t, models.Auto(), draw(test.rows))
			scores := testkit.Must(evaluate.Score(m, draw(500)))(t)
			assert.Greater(t, evaluate.Metrics(scores.Task)[0].Of(scores), test.least)
			assert.LessOrEqual(t, m.Summary().Rules, 20)
		})
	}
}

func TestAutoOnTwoRows(t *testing.T) {
	data := parse(t, "x,y\n0,a\n1,b\n")
	assert.Equal(t, []string{"a", "b"}, predict(t, fit(t, models.Auto(), data), data).Labels)
}

func TestDenseSolvesWideTablesUnlessToldHowToTrain(t *testing.T) {
	auto := models.Dense()
	assert.Len(t, auto.Choose(auto, models.Shape{Rows: 6000, Inputs: 700, Outputs: 2}).Specs, 4, "many categories make no long table wide")

	data := rarity{telling: 300, features: 600, shift: 1}.draw(t, rand.New(rand.NewPCG(1, 1)), 30)
	assert.Contains(t, fit(t, auto, data).Summary().Optimizer, "least squares")
	auto.Rate = models.FixedRate(0.001)
	assert.Equal(t, 0.001, fit(t, auto, data).Summary().Rate)
}

func TestRobustScaling(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	x, y, columns := normalRows(rng, 1000, 4), make(numbers, 1000), [4]numbers{}
	for i, row := range x {
		y[i], row[3] = row[0], 0
	}
	x[0][1], x[0][2], x[0][3] = 200, 1e9, 5
	for _, row := range x {
		for j, v := range row {
			columns[j] = append(columns[j], v)
		}
	}
	spec := models.HTSK()
	spec.InputScaling, spec.Epochs = models.Robust, 1
	inputs := fit(t, spec, testkit.Must(datasets.FromValues(x, y))(t)).Inputs()
	assert.InEpsilon(t, stat.PopStdDev(columns[0], nil), inputs[0].Scale, 0.005, "normal values")
	assert.InEpsilon(t, stat.PopStdDev(columns[1][1:], nil), inputs[1].Scale, 0.01, "an outlier")
	assert.InEpsilon(t, stat.PopStdDev(columns[2], nil)/10, inputs[2].Scale, 1e-12, "a huge one")
	assert.InEpsilon(t, stat.PopStdDev(columns[3], nil), inputs[3].Scale, 1e-12, "a column that is mostly constant")
}

func TestLinearIsScikitLearnsRidge(t *testing.T) {
	spec := models.Linear()
	spec.Penalty, spec.Batch = map[graph.Role]float64{graph.Slope: 30}, models.FullBatch
	data := load(t, "diabetes").Subset([]int{0, 1, 2})
	got := predict(t, fit(t, spec, load(t, "diabetes")), data).Values.RawMatrix().Data
	// From make_pipeline(StandardScaler(), Ridge(30)).
	assert.InDeltaSlice(t, numbers{201.07, 72.38, 173.38}, got, 0.01)
}

// curve returns rows of a function of a and b, with some noise.
func curve(t *testing.T, rows int, f func(a, b float64) float64) *datasets.Table {
	rng := rand.New(rand.NewPCG(uint64(rows), 2))
	return tableOf(t, "a,b,y", rows, func(int) string {
		a, b := rng.NormFloat64(), rng.NormFloat64()
		return fmt.Sprint(a, ",", b, ",", f(a, b)+0.1*rng.NormFloat64())
	})
}

func step(a, b float64) float64 { return max(0, min(1, 3*a)) * max(0, min(1, -b)) }

func isShort(m *models.Model) bool { _, ok := m.ShortRules(); return ok }

func TestAutoKeepsShortRulesUnlessDenseOnesAreClearlyBetter(t *testing.T) {
	for want, f := range map[string]func(a, b float64) float64{"short": step, "dense": func(a, b float64) float64 { return math.Sin(2*a + 2*b) }} {
		spec, done := models.Auto(), numbers{}
		spec.Progress = func(p models.Progress) { done = append(done, p.Done) }
		m := reloaded(t, fit(t, spec, curve(t, 400, f)))
		s := m.Summary()
		assert.Equal(t, want == "short", isShort(m))
		assert.Less(t, s.HeldOut.Error, s.Alternative.Error)
		assert.Regexp(t, `model +auto \(`+want+`(?s).*inner folds +kept `+want+`, with R² 0\.\d+.*; \w+ had`, s.String())
		assert.IsNonDecreasing(t, done)
		assert.Equal(t, 1.0, done[len(done)-1])

		alone := testkit.Must(models.Preset(want))(t)
		assert.Equal(t, fit(t, alone, curve(t, 400, f)).Module(), m.Module(), "it is that preset's model")
	}
}

func TestWhatIsChangedInAutoDecidesItsKind(t *testing.T) {
	data := curve(t, 200, step)
	for name, c := range map[string]struct {
		change func(*models.Spec)
		short  bool
	}{
		"epochs":           {func(s *models.Spec) { s.Epochs = 5 }, false},
		"order":            {func(s *models.Spec) { s.Order = 0 }, false},
		"t-norm":           {func(s *models.Spec) { s.TNorm = layers.Product{} }, false},
		"conditions":       {func(s *models.Spec) { s.Conditions = 1 }, true},
		"monotone, epochs": {func(s *models.Spec) { s.Increasing, s.Epochs = []string{"a"}, 5 }, true},
		"a short start":    {func(s *models.Spec) { s.Start = fit(t, models.Short(), data) }, true},
	} {
		spec := models.Auto()
		spec.Intervals = false
		c.change(&spec)
		m := fit(t, spec, data)
		assert.Equal(t, c.short, isShort(m), name)
		assert.Nil(t, m.Summary().Alternative, name)
	}
	spec := models.Auto()
	spec.Rules = 2
	assert.LessOrEqual(t, fit(t, spec, data).Summary().Rules, 2)
	spec.Increasing = []string{"a"}
	assert.ErrorContains(t, errorOf(spec.Prepare(data, nil)), "cannot guarantee")
	spec.Order = 2
	assert.ErrorContains(t, errorOf(spec.Fit(t.Context(), data)), "cannot guarantee")
}
