package distill_test

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/distill"
	"github.com/fuzzygrad/fuzzygrad/graph"
	"github.com/fuzzygrad/fuzzygrad/internal/testkit"
	"github.com/fuzzygrad/fuzzygrad/layers"
	"github.com/fuzzygrad/fuzzygrad/losses"
	"github.com/fuzzygrad/fuzzygrad/models"
	"github.com/fuzzygrad/fuzzygrad/models/evaluate"
)

// formula is a teacher that goes by the features a and b.
type formula struct {
	classes []string
	of      func(a, b float64) []float64
}

func (f formula) Classes() []string { return f.classes }

func (f formula) Logits(rows *datasets.Table) (*mat.Dense, error) {
	var all []float64
	for i := range rows.Rows() {
		all = append(all, f.of(rows.Features[0].Values[i], rows.Features[1].Values[i])...)
	}
	return mat.NewDense(rows.Rows(), len(all)/rows.Rows(), all), nil
}

var byB = formula{of: func(_, b float64) []float64 { return []float64{10 * b} }}

func read(t *testing.T, text string) *datasets.Table {
	return testkit.Must(datasets.Read(strings.NewReader(text)))(t)
}

// points returns rows of "a,b" to predict.
func points(t *testing.T, rows ...string) *datasets.Table {
	return read(t, "a,b,y\n"+strings.Join(rows, ",0.5\n")+",0.5\n")
}

// square has 120 rows of a and b in [0, 1], and a target of a and a standard normal noise.
func square(t *testing.T, target func(a, noise float64) any) *datasets.Table {
	text, rng := "a,b,y\n", rand.New(rand.NewPCG(1, 2))
	for range 120 {
		a := rng.Float64()
		text += fmt.Sprintf("%v,%v,%v\n", a, rng.Float64(), target(a, rng.NormFloat64()))
	}
	return read(t, text)
}

func linear(a, noise float64) any { return 10*a + noise }

func halves(a, _ float64) any { return map[bool]string{false: "no", true: "yes"}[a > 0.5] }

func recipeFor(student models.Spec, teacher distill.Teacher) distill.Recipe {
	r := distill.Recommended()
	r.Student, r.Teacher, r.Guard = student, distill.Given(teacher), 0
	return r
}

func taught(t *testing.T, r distill.Recipe, data *datasets.Table) *models.Model {
	return testkit.Must(r.Fit(t.Context(), data))(t).Student
}

func TestShortRulesGrowFromTheTeachersValuesAndTheTruthByTheirWeights(t *testing.T) {
	data, r := square(t, linear), recipeFor(models.Short(), byB)
	r.MoreRules = true
	for _, phi := range []float64{0, 1, 3} {
		r.Loss.Phi = phi
		m := taught(t, r, data)
		p := testkit.Must(m.Predict(points(t, "0.2,0.8", "0.8,0.2")))(t)
		assert.InDeltaSlice(t, []float64{(8 + 2*phi) / (1 + phi), (2 + 8*phi) / (1 + phi)}, p.Values.RawMatrix().Data, 0.5, "φ = %v", phi)
		if phi == 0 {
			assert.Equal(t, []string{"b"}, m.Summary().Kept)
		}
	}
}

func TestShortRulesLearnTheTeachersProbabilities(t *testing.T) {
	r := recipeFor(models.Short(), formula{[]string{"yes", "no"}, func(_, b float64) []float64 { return []float64{4*b - 2, 0} }})
	r.Loss.Phi = 0
	m := taught(t, r, square(t, halves))
	p := testkit.Must(m.Predict(points(t, "0.9,0.25", "0.1,0.75")))(t)
	assert.InDeltaSlice(t, []float64{1 / (1 + math.E), 1 / (1 + 1/math.E)}, mat.Col(nil, slices.Index(m.Classes(), "yes"), p.Probabilities), 0.03)
}

func TestCopiesBuyNoRulesUnlessAllowed(t *testing.T) {
	data := square(t, linear)
	r := recipeFor(models.Short(), formula{of: func(a, b float64) []float64 { return []float64{10*a + 3*math.Sin(12*b)} }})
	alone := testkit.Must(r.FitAlone(t.Context(), data))(t).Summary().Rules
	assert.LessOrEqual(t, taught(t, r, data).Summary().Rules, alone)
	r.MoreRules = true
	assert.Greater(t, taught(t, r, data).Summary().Rules, alone)
}

func TestTheRecordAndTheSharesAreOfTheRealRows(t *testing.T) {
	data := square(t, linear)
	for _, student := range []models.Spec{models.Short(), distill.Recommended().Student} {
		m := taught(t, recipeFor(student, byB), data)
		s := m.Summary()
		assert.Equal(t, 120, s.Rows)
		assert.False(t, s.Weighted)
		assert.Equal(t, "HalfSquaredError on a transfer set", s.Loss)
		assert.InDelta(t, testkit.Must(evaluate.Score(m, data))(t).R2, s.TrainingScore, 1e-9)
		assert.InDelta(t, stat.Mean(data.Targets[0].Values, nil), m.Outputs()[0].Mean, 1e-9)
		weights := testkit.Must(m.RuleWeights(data))(t)
		for rule, share := range m.RuleShares() {
			assert.InDelta(t, stat.Mean(mat.Col(nil, rule, weights), nil), share, 1e-9)
		}
	}
}

// witness keeps the last rows that its teacher was asked about.
type witness struct {
	distill.Teacher
	rows *datasets.Table
}

func (w *witness) Logits(rows *datasets.Table) (*mat.Dense, error) {
	w.rows = rows
	return w.Teacher.Logits(rows)
}

func TestGapsCategoriesAndDatesSurviveTheCopies(t *testing.T) {
	text := "x,kind,day,y\n"
	for i := range 140 {
		x, y := fmt.Sprint(i%11), 0.5+5*float64(i%2)+float64(i%28)/4
		if i%5 == 0 {
			x, y = "", y+8
		}
		text += fmt.Sprintf("%s,%s,2020-02-%02d,%v\n", x, []string{"red", "blue"}[i%2], 1+i%28, y)
	}
	data := read(t, text)
	w := &witness{Teacher: testkit.Must(distill.FromModel(testkit.Must(models.Short().Fit(t.Context(), data))(t)))(t)}
	m := taught(t, recipeFor(models.Short(), w), data)
	assert.Greater(t, testkit.Must(evaluate.Score(m, data))(t).R2, 0.98)
	assert.Equal(t, data.Schema(), m.Schema())

	require.Equal(t, 8*140, w.rows.Rows())
	moved := 0
	for i := range w.rows.Rows() {
		assert.Equal(t, i/8%5 == 0, math.IsNaN(w.rows.Features[0].Values[i]))
		assert.Equal(t, data.Features[1].Values[i/8], w.rows.Features[1].Values[i])
		day := w.rows.Features[2].Values[i]
		if assert.True(t, slices.Contains(data.Features[2].Values, day)); day != data.Features[2].Values[i/8] {
			moved++
		}
	}
	assert.Greater(t, moved, 4*140)
}

func TestTheGuardJudgesShortRulesAndRegression(t *testing.T) {
	for name, c := range map[string]struct {
		data         *datasets.Table
		honest, liar formula
	}{
		"values": {square(t, linear), formula{of: func(a, _ float64) []float64 { return []float64{10 * a} }}, byB},
		"classes": {
			square(t, func(a, noise float64) any { return halves(a+noise/5, 0) }),
			formula{[]string{"no", "yes"}, func(a, _ float64) []float64 { return []float64{4, 8 * a} }},
			formula{[]string{"no", "yes"}, func(_, b float64) []float64 { return []float64{4, 8 * b} }},
		},
	} {
		r := recipeFor(models.Short(), c.honest)
		r.Guard = 0.25
		assert.True(t, testkit.Must(r.Fit(t.Context(), c.data))(t).Distilled, name)
		r.Teacher = distill.Given(c.liar)
		result := testkit.Must(r.Fit(t.Context(), c.data))(t)
		require.False(t, result.Distilled, name)
		assert.Contains(t, result.Notes[0], "squared error")
		assert.Equal(t, testkit.Must(models.Short().Fit(t.Context(), c.data))(t).Network(), result.Student.Network())
	}
}

func TestEveryPresetLearnsFromItsTeacher(t *testing.T) {
	values, classes := square(t, linear), square(t, halves)
	opposite := formula{[]string{"no", "yes"}, func(a, _ float64) []float64 { return []float64{8 * a, 4} }}
	falling := formula{of: func(a, _ float64) []float64 { return []float64{10 - 10*a} }}
	ends := points(t, "0.1,0.5", "0.9,0.5")
	for _, student := range models.Presets() {
		t.Run(student.Name, func(t *testing.T) {
			student.Epochs, student.Validation, student.Rate = 20, 0, models.FixedRate(0.1)
			r := recipeFor(student, falling)
			r.Copies, r.Loss.Phi = 1, 0
			m := taught(t, r, values)
			p := testkit.Must(m.Predict(ends))(t)
			assert.Greater(t, p.Values.At(0, 0), p.Values.At(1, 0))
			assert.Equal(t, 120, m.Summary().Rows)

			r.Teacher = distill.Given(opposite)
			m = taught(t, r, classes)
			p, yes := testkit.Must(m.Predict(ends))(t), slices.Index(m.Classes(), "yes")
			assert.Greater(t, p.Probabilities.At(0, yes), p.Probabilities.At(1, yes))
		})
	}
}

func perceptron() models.Spec {
	s := models.Custom(func(s models.Setup) (layers.Module, error) {
		return layers.Sequential{layers.NewDense(s.Inputs, 8, s.Rand), layers.ReLU{}, layers.NewDense(8, s.Outputs, s.Rand)}, nil
	})
	s.Epochs, s.Steps, s.Validation, s.Rate = 0, models.FixedSteps(200), 0, models.FixedRate(0.03)
	return s
}

func TestACustomNetworkTeachesAndLearns(t *testing.T) {
	for metric, data := range map[evaluate.Metric]*datasets.Table{evaluate.R2: square(t, linear), evaluate.Accuracy: square(t, halves)} {
		for _, student := range []models.Spec{perceptron(), models.Short()} {
			r := distill.Recommended()
			r.Teacher, r.Student, r.Guard = distill.TSK{Spec: perceptron()}, student, 0
			c := testkit.Must(r.Compare(t.Context(), data, evaluate.KFold(2, 1)))(t)
			for _, result := range []evaluate.Result{c.Teacher, c.Alone, c.Tuned, c.Distilled} {
				assert.Greater(t, result.Stat(metric).Mean, 0.8, "%s: %s", student.Name, metric)
			}
		}
	}
}

func TestHeadsTeachAndLearn(t *testing.T) {
	data, quantiles := square(t, linear), perceptron()
	quantiles.RegressionLoss = losses.Pinball{Quantiles: []float64{0.1, 0.5, 0.9}}
	var file bytes.Buffer
	require.NoError(t, testkit.Must(quantiles.Fit(t.Context(), data))(t).Save(&file))
	teacher := testkit.Must(distill.FromModel(testkit.Must(models.Load(&file))(t)))(t)
	middle := points(t, "0.5,0.5")
	assert.InDelta(t, 5, testkit.Must(taught(t, recipeFor(models.Short(), teacher), data).Predict(middle))(t).Values.At(0, 0), 0.5)
	got := testkit.Must(taught(t, recipeFor(quantiles, teacher), data).Predict(middle))(t).Statistics.RawRowView(0)
	assert.InDeltaSlice(t, []float64{5 - 1.28, 5, 5 + 1.28}, got, 0.6, "the noise is standard normal")
}

func TestGivenValuesTeach(t *testing.T) {
	data, text := square(t, linear), "y\n"
	data.Features[0].Values[7] = 1e9 // which the student's safeguards blank
	for _, b := range data.Features[1].Values {
		text += fmt.Sprintln(10 * b)
	}
	r := recipeFor(models.Short(), testkit.Must(distill.ReadLogits(strings.NewReader(text), data))(t))
	result := testkit.Must(r.Fit(t.Context(), data))(t)
	assert.Contains(t, result.Notes[0], "no transfer set")
	assert.Greater(t, testkit.Must(result.Student.Predict(points(t, "0.1,0.9")))(t).Values.At(0, 0), 7.0)
	_, err := distill.ReadLogits(strings.NewReader("y\n1\n2\n"), data)
	assert.ErrorContains(t, err, "values for 2 rows")
}

func TestTargetsAreMatchedByName(t *testing.T) {
	data := square(t, linear)
	data.Targets = append(data.Targets, datasets.Column{Field: datasets.Field{Name: "z"}, Values: data.Features[1].Values})
	teacher := testkit.Must(distill.FromModel(testkit.Must(models.Short().Fit(t.Context(), data))(t)))(t)
	slices.Reverse(data.Targets)
	assert.Greater(t, testkit.Must(distill.Score(teacher, data))(t).R2, 0.9)
	assert.Greater(t, testkit.Must(evaluate.Score(taught(t, recipeFor(models.Short(), teacher), data), data))(t).R2, 0.9)

	data.Targets[0].Name = "w"
	_, err := recipeFor(models.Short(), teacher).Fit(t.Context(), data)
	assert.ErrorContains(t, err, `the teacher has the targets ["y" "z"]`)
	_, err = recipeFor(models.Short(), byPetals{classes: iris(t).Classes()}).Fit(t.Context(), data)
	assert.ErrorContains(t, err, "the teacher is a classifier")
}

func TestAMonotoneEffectHoldsAgainstTheTeacher(t *testing.T) {
	r := recipeFor(models.Short(), byB)
	r.Student.Decreasing, r.Loss.Phi = []string{"b"}, 1
	p := testkit.Must(taught(t, r, square(t, linear)).Predict(points(t, "0.5,0.1", "0.5,0.9")))(t)
	assert.GreaterOrEqual(t, p.Values.At(0, 0), p.Values.At(1, 0))
}

func TestClassWeightsCountOnceForShortRules(t *testing.T) {
	data := read(t, "x,y\n"+strings.Repeat("0,a\n0,a\n0,a\n0,b\n1,a\n1,b\n1,b\n1,b\n", 30))
	r := distill.Recommended()
	r.Teacher, r.Student, r.Guard = distill.TSK{Spec: models.Short()}, models.Short(), 0
	r.Student.ClassWeights = map[string]float64{"b": 3}
	p := testkit.Must(taught(t, r, data).Predict(data.Subset([]int{0, 4})))(t)
	assert.InDeltaSlice(t, []float64{0.5, 0.9}, mat.Col(nil, 1, p.Probabilities), 0.06, "counted twice, the first would be 0.75")
}

// partial is a cross-entropy in which the second class counts thirty times.
type partial struct{ losses.CrossEntropy }

func (p partial) Of(output, target graph.Expr) graph.Expr {
	return p.CrossEntropy.Of(output, target.Mul(output.Graph().Constant([]float64{1, 30}, 2)))
}

func TestAStudentKeepsItsOwnLoss(t *testing.T) {
	data := square(t, func(_, noise float64) any { return noise > 0 })
	r := recipeFor(models.HTSK(), formula{data.Classes(), func(_, _ float64) []float64 { return []float64{0, 0} }})
	r.Student.ClassLoss, r.Student.Epochs, r.Student.Validation = partial{}, 200, 0
	assert.Greater(t, testkit.Must(taught(t, r, data).Predict(points(t, "0.5,0.5")))(t).Probabilities.At(0, 1), 0.8)
}
