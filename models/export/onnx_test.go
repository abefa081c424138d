package export

import (
	"fmt"
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gorgonia.org/gorgonia"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/graph"
	"github.com/fuzzygrad/fuzzygrad/internal/testkit"
	"github.com/fuzzygrad/fuzzygrad/layers"
	"github.com/fuzzygrad/fuzzygrad/losses"
	"github.com/fuzzygrad/fuzzygrad/models"
)

// checkONNX compares onnxruntime with Predict, for all the rows and for one alone.
func checkONNX(t *testing.T, m *models.Model, data *datasets.Table) {
	t.Helper()
	file, p := testkit.Must(ONNX(m))(t), testkit.Must(m.Predict(data))(t)
	want, rows := p.Values.RawMatrix(), cells(t, m, data)
	reply := runONNX(t, file.Data, rows)
	if p.Labels != nil {
		assert.InDeltaSlice(t, want.Data, reply.values(1), 1e-9)
		for i, class := range reply.values(2) {
			assert.InDelta(t, p.Values.At(i, slices.Index(m.Classes(), p.Labels[i])), p.Values.At(i, int(class)), 1e-9)
		}
		want = p.Probabilities.RawMatrix()
	}
	require.Equal(t, []int{want.Rows, want.Cols}, reply.Outputs[0].Shape)
	agree(t, want.Data, reply.values(0), 1e-9, 1)
	if p.Statistics != nil {
		require.Equal(t, []int{want.Rows, len(m.Outputs())}, reply.Outputs[1].Shape)
		agree(t, p.Statistics.RawMatrix().Data, reply.values(1), 1e-9, 1)
	}
	agree(t, want.Data[:want.Cols], runONNX(t, file.Data, rows[:len(file.Inputs)]).values(0), 1e-9, 1)
}

var tasks = []datasets.Task{datasets.Classification, datasets.Regression}

func TestONNXOfEveryPreset(t *testing.T) {
	needPython(t)
	for _, spec := range append(models.Presets(), models.Linear()) {
		for _, task := range tasks {
			t.Run(fmt.Sprint(spec.Name, " ", task), func(t *testing.T) {
				data := sample(t, 45, 3, task)
				checkONNX(t, fit(t, spec, data), data)
			})
		}
	}
}

func TestONNXOfShortRulesFillsAsTheyDo(t *testing.T) {
	needPython(t)
	lines := []string{"x,kind,y"}
	for i := range 300 {
		lines = append(lines, fmt.Sprint(i*i, ",", []string{"a", "b", "c", "d", "e"}[i%5], ",", float64(i)+200.5*float64(i%5/3)))
	}
	m := testkit.Must(models.Short().Fit(t.Context(), testkit.Must(datasets.Read(strings.NewReader(strings.Join(lines, "\n"))))(t)))(t)
	require.Greater(t, m.Summary().TrainingScore, 0.99)
	checkONNX(t, m, testkit.Must(datasets.Read(strings.NewReader("x,kind\n,d\n500,\n1e9,e\n-4,a"), datasets.WithSchema(m.Schema())))(t))
}

func TestONNXOfType2Rules(t *testing.T) {
	needPython(t)
	for reducerName, reducer := range builtin[layers.TypeReducer](t) {
		for setName, set := range builtin[layers.IntervalSet](t) {
			for _, task := range tasks {
				t.Run(fmt.Sprint(reducerName, " ", setName, " ", task), func(t *testing.T) {
					spec := models.IT2TSK()
					spec.Module, spec.Membership = models.IntervalRules(reducer), set
					m, test := fit(t, spec, sample(t, 45, 3, task)), sample(t, 100, 3, task)
					test.Features[0].Values[1] += 10 // far from every rule
					checkONNX(t, m, test)

					parts := m.Parts()
					layer := parts.Module.(*layers.IntervalTSK)
					layer.Margin = graph.Clone(layer.Consequent.Bias)
					checkONNX(t, testkit.Must(models.New(parts))(t), test)
				})
			}
		}
	}
}

func TestONNXOfEveryHead(t *testing.T) {
	needPython(t)
	data := sample(t, 45, 3, datasets.Regression)
	for _, target := range data.Targets {
		for i, v := range target.Values {
			target.Values[i] = math.Abs(v)
		}
	}
	for _, spec := range []models.Spec{models.Auto(), models.IT2TSK(), models.StackedTSK()} {
		for _, head := range []losses.Head{
			losses.Pinball{Quantiles: []float64{0.45, 0.5, 0.55}}, losses.Pinball{Quantiles: []float64{0.9}}, losses.Gaussian{}, losses.Poisson{},
		} {
			spec.RegressionLoss = head
			t.Run(fmt.Sprintf("%s %T", spec.Name, head), func(t *testing.T) { checkONNX(t, fit(t, spec, data), data) })
		}
	}
}

// residual is a user's network with no rules in it.
type residual struct{ Hidden, Out, Skip *layers.Dense }

func (r *residual) Output(x graph.Expr) graph.Expr {
	return r.Out.Output(r.Hidden.Output(x).Tanh()).Add(r.Skip.Output(x))
}

func residualSpec() models.Spec {
	return models.Custom(func(s models.Setup) (layers.Module, error) {
		return &residual{layers.NewDense(s.Inputs, 5, s.Rand), layers.NewDense(5, s.Outputs, s.Rand), layers.NewDense(s.Inputs, s.Outputs, s.Rand)}, nil
	})
}

func TestONNXOfAUsersModule(t *testing.T) {
	needPython(t)
	for _, task := range tasks {
		data := sample(t, 45, 3, task)
		checkONNX(t, fit(t, residualSpec(), data), data)
	}
}

func TestOnlyONNXTakesAnyNetwork(t *testing.T) {
	data, gaussian := sample(t, 30, 3, datasets.Regression), changed(func(s *models.Spec) { s.RegressionLoss = losses.Gaussian{} })
	for _, spec := range []models.Spec{models.IT2TSK(), models.StackedTSK(), residualSpec(), gaussian} {
		m := fit(t, spec, data)
		_, err := DefaultFIS().Export(m)
		assert.ErrorIs(t, err, ErrInexpressible, spec.Name)
		assert.NotEmpty(t, testkit.Must(ONNX(m))(t).Data)
	}
}

func TestONNXOfWideData(t *testing.T) {
	needPython(t)
	data := sample(t, 12, 1500, datasets.Classification)
	for _, spec := range []models.Spec{
		models.TSK(), models.LogTSK(), models.AdaTSK(), models.ADPTSK(), models.HDFISProd(), models.ADMTSK(), models.AYATSK(), models.MHTSK(),
	} {
		spec.Calibrate = false
		t.Run(spec.Name, func(t *testing.T) { checkONNX(t, fit(t, spec, data), data) })
	}
}

// cauchy is a membership that the package has never heard of.
type cauchy struct{ Power float64 }

func (c cauchy) LogDegree(x, centre, spread graph.Expr) graph.Expr {
	return x.Sub(centre).Div(spread).Square().Log1p().Scale(-c.Power)
}

// stockFront is a dense layer made of Gorgonia's own nodes.
type stockFront struct{}

func (stockFront) Init(inputs int, rng *rand.Rand) []*graph.Param {
	return models.DenseFront{Widths: []int{2}}.Init(inputs, rng)
}

func (stockFront) Output(x graph.Expr, params []graph.Expr) graph.Expr {
	product := x.Through(func(x stockNode) (stockNode, error) { return gorgonia.Mul(x, params[0].Node()) })
	return product.Add(params[1]).Through(gorgonia.Tanh).Through(gorgonia.Sigmoid)
}

func TestONNXOfEveryComponent(t *testing.T) {
	needPython(t)
	changes := map[string]func(*models.Spec){
		"custom set":   func(s *models.Spec) { s.Membership = cauchy{1.5} },
		"dense front":  func(s *models.Spec) { s.Front = models.DenseFront{Widths: []int{4, 2}} },
		"stock front":  func(s *models.Spec) { s.Front = stockFront{} },
		"layer norms":  func(s *models.Spec) { s.LayerNorm, s.WeightNorm, s.WeightReLU = true, true, true },
		"support rows": func(s *models.Spec) { s.Order, s.LeastSquares = 6, models.DefaultLeastSquares() },
		"dead rows":    func(s *models.Spec) { s.Membership, s.Normaliser = layers.Triangle{}, layers.InverseLog{} },
		"any value": func(s *models.Spec) {
			s.Written = []models.WrittenRule{
				{If: map[string]layers.Set{"x1": layers.NewSet(layers.Triangle{}, 0, 0, 0.3)}, Values: []float64{1, 2}},
				{If: map[string]layers.Set{"x2": layers.NewSet(layers.Bell{}, 1, 2, 101)}, Values: []float64{7, 0}},
			}
		},
	}
	for order := range 4 {
		changes[fmt.Sprint("order ", order)] = func(s *models.Spec) { s.Order = order }
	}
	for name, m := range builtin[layers.Membership](t) {
		changes[name] = func(s *models.Spec) { s.Membership = m }
	}
	for name, tNorm := range builtin[layers.TNorm](t) {
		changes[name] = func(s *models.Spec) { s.TNorm = tNorm }
		changes[name+" with degrees of 0 and 1"] = func(s *models.Spec) { s.TNorm, s.Membership = tNorm, layers.Trapezoid{} }
	}
	train, test := sample(t, 30, 3, datasets.Regression), sample(t, 300, 3, datasets.Regression)
	for _, c := range test.Features {
		c.Values[1] += 1000 // far from every rule
	}
	for name, change := range changes {
		t.Run(name, func(t *testing.T) { checkONNX(t, fit(t, changed(change), train), test) })
	}
}

// formulaFront is a user's front that applies a formula to four positive numbers.
type formulaFront struct{ f formula }

func (formulaFront) Init(inputs int, rng *rand.Rand) []*graph.Param {
	return models.DenseFront{Widths: []int{4}}.Init(inputs, rng)
}

func (f formulaFront) Output(x graph.Expr, params []graph.Expr) graph.Expr {
	return joined(f.f(x.MatMul(params[0]).Add(params[1]).Sigmoid().Scale(2).Shift(0.1)))
}

func TestONNXOfEveryMethodInAFront(t *testing.T) {
	needPython(t)
	train, test := sample(t, 16, 3, datasets.Regression), sample(t, 23, 3, datasets.Regression)
	for name, f := range methods {
		t.Run(name, func(t *testing.T) {
			spec := changed(func(s *models.Spec) { s.Front = formulaFront{f} })
			checkONNX(t, fit(t, spec, train), test)

			spec.Precision = graph.Float32
			m := fit(t, spec, train)
			got := runONNX(t, testkit.Must(ONNX(m))(t).Data, cells(t, m, test)).values(0)
			agree(t, testkit.Must(m.Predict(test))(t).Values.RawMatrix().Data, got, 1e-5, 100) // the targets' scale
		})
	}
}

func TestAModelThatSolvesIsRefusedByName(t *testing.T) {
	front := formulaFront{func(x graph.Expr) graph.Expr { return weights(x, 2, 2).Solve(cube(x)) }}
	_, err := ONNX(fit(t, changed(func(s *models.Spec) { s.Front = front }), sample(t, 16, 3, datasets.Regression)))
	require.ErrorIs(t, err, ErrInexpressible)
	assert.Regexp(t, `Solve \(at onnx_test.go:\d+\) needs an operator`, err.Error())
}

func TestONNXWithCategoriesAndMissingCells(t *testing.T) {
	data := readTable(t, patients)
	m := fit(t, models.HTSK(), data)
	checkONNX(t, m, data)

	file := testkit.Must(ONNX(m))(t)
	unseen := readTable(t, "chest 'pain',smoker,age [years],age (years)\nsharp,sometimes,2,50\n", datasets.WithSchema(m.Schema()))
	want := testkit.Must(m.Predict(unseen))(t).Probabilities.RawRowView(0)
	reply := runONNX(t, file.Data, []float64{50, 2, math.NaN(), math.NaN(), 50, 2, 2, 3, 50, 2, -1, 0.5})
	agree(t, slices.Repeat(want, 3), reply.values(0), 1e-9, 1)
	assert.Equal(t, "probabilities", reply.Outputs[0].Name)
	assert.Equal(t, map[string]string{
		"model": "htsk", "task": "classification", "targets": `["outcome"]`, "classes": `["is ill","is well"]`, "units": "{}", "spellings": "{}",
		"features":   `["age (years)","age [years]","smoker","chest 'pain'"]`,
		"categories": `{"chest 'pain'":["atypical","none","typical"],"smoker":["no","yes"]}`,
	}, reply.Metadata)
}

func TestONNXOfSafeguards(t *testing.T) {
	m, rows := safeguarded(t)
	checkONNX(t, m, rows)
	// A number that is no category's index is a missing cell to the indicator too.
	want := testkit.Must(m.Predict(rows))(t).Values.RawRowView(1)
	agree(t, want, runONNX(t, testkit.Must(ONNX(m))(t).Data, []float64{-999, 7, 0.5}).values(0), 1e-9, 1)
}

func TestONNXWarnsThatItHoldsTrainingRows(t *testing.T) {
	data := sample(t, 30, 3, datasets.Regression)
	for order, want := range map[int][]string{1: nil, 6: {"the file holds the training rows, as the polynomials have too many terms to list"}} {
		m := fit(t, changed(func(s *models.Spec) { s.Order, s.LeastSquares = order, models.DefaultLeastSquares() }), data)
		assert.Equal(t, want, testkit.Must(ONNX(m))(t).Notes)
	}
}

func TestONNXOfOneTargetOneFeatureAndOneRule(t *testing.T) {
	data := readTable(t, "x,y\n250000.5,1e7\n250001.25,3e7\n250003,2.5e7\n")
	checkONNX(t, fit(t, changed(func(s *models.Spec) { s.Rules, s.Order = 1, 0 }), data), data)
	checkONNX(t, fit(t, models.HTSK(), data), data)
}

func TestONNXOfFloat32(t *testing.T) {
	data := sample(t, 30, 3, datasets.Classification)
	m := fit(t, changed(func(s *models.Spec) { s.Precision = graph.Float32 }), data)
	file := testkit.Must(ONNX(m))(t)
	require.Len(t, file.Notes, 1)
	assert.Contains(t, file.Notes[0], "float32")
	assert.Equal(t, file.Data, testkit.Must(ONNX(m))(t).Data)
	agree(t, testkit.Must(m.Predict(data))(t).Probabilities.RawMatrix().Data, runONNX(t, file.Data, cells(t, m, data)).values(0), 1e-6, 1)
}

func TestAnEmptyFileIsNotSaved(t *testing.T) {
	path := filepath.Join(t.TempDir(), "model.onnx")
	for _, f := range []*File{nil, {}} {
		assert.ErrorContains(t, f.SaveFile(path), "empty")
	}
	assert.NoFileExists(t, path)
}

func TestThereMustBeAModel(t *testing.T) {
	_, err := ONNX(nil)
	assert.ErrorContains(t, err, "there is no model")
	_, err = DefaultFIS().Export(nil)
	assert.ErrorContains(t, err, "there is no model")
}
