package explain_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/graph"
	"github.com/fuzzygrad/fuzzygrad/internal/testkit"
	"github.com/fuzzygrad/fuzzygrad/layers"
	"github.com/fuzzygrad/fuzzygrad/models"
	"github.com/fuzzygrad/fuzzygrad/models/explain"
)

func read(t *testing.T, csv string, options ...datasets.Option) *datasets.Table {
	t.Helper()
	return testkit.Must(datasets.Read(strings.NewReader(csv), options...))(t)
}

func explainer(t *testing.T, m *models.Model) *explain.Explainer {
	t.Helper()
	return testkit.Must(explain.New(m))(t)
}

// houses returns a made-up table with large numbers, categories, awkward names,
// missing cells and a constant column. Its targets are a class, or two values.
func houses(t *testing.T, task datasets.Task) *datasets.Table {
	rng, text := rand.New(rand.NewPCG(1, 2)), "price,\"floor \"\"area\"\", m²\",kind,garden,planet,band,rent,tax\n"
	for i := range 60 {
		a, b, kind := rng.NormFloat64(), rng.NormFloat64(), rng.IntN(3)
		cells := []string{
			fmt.Sprintf("%.0f", 250000+3000*a), fmt.Sprintf("%.2f", 90+20*b), []string{"flat", "semi detached", "villa"}[kind],
			[]string{"no", "yes"}[rng.IntN(2)], "3",
			[]string{"cheap", "fair", "very dear"}[min(max(int(1.5+a+b*float64(kind-1)), 0), 2)],
			fmt.Sprint(900 + 50*a*b + 100*float64(kind)), fmt.Sprint(0.01 * math.Sin(a)),
		}
		if i%7 < 4 && i%3 == 0 {
			cells[i%7] = ""
		}
		text += strings.Join(cells, ",") + "\n"
	}
	if task == datasets.Classification {
		return read(t, text, datasets.Target("band"), datasets.Ignore("rent", "tax"))
	}
	return read(t, text, datasets.Target("rent", "tax"), datasets.Ignore("band"))
}

func brief(s models.Spec, change ...func(*models.Spec)) models.Spec {
	s.Epochs, s.Rules, s.Choose, s.Calibrate = 4, min(s.Rules, 3), nil, false
	for _, f := range change {
		f(&s)
	}
	return s
}

// specs returns every preset of one plain layer, and one for each other way to build a network.
func specs() map[string]models.Spec {
	all := map[string]models.Spec{}
	for _, s := range models.Presets() {
		if s.Module == nil { // the others are among the networks
			all[s.Name] = brief(s)
		}
	}
	for name, change := range map[string]func(*models.Spec){
		"order 0":              func(s *models.Spec) { s.Order = 0 },
		"order 3":              func(s *models.Spec) { s.Order = 3 },
		"order 2, batch norm":  func(s *models.Spec) { s.Order, s.BatchNorm = 2, true },
		"batch norm":           func(s *models.Spec) { s.BatchNorm, s.InputScaling = true, models.UnitRange },
		"layer norm":           func(s *models.Spec) { s.BatchNorm, s.LayerNorm = false, true },
		"order 2, layer norm":  func(s *models.Spec) { s.Order, s.BatchNorm, s.LayerNorm = 2, false, true },
		"weight norm":          func(s *models.Spec) { s.WeightNorm = true },
		"weight norm and ReLU": func(s *models.Spec) { s.WeightNorm, s.WeightReLU = true, true },
		"front":                func(s *models.Spec) { s.Front = models.DenseFront{Widths: []int{4, 3}} },
		"float32":              func(s *models.Spec) { s.Precision = graph.Float32 },
		"unnormalised":         func(s *models.Spec) { s.Normaliser, s.BatchNorm = layers.Unnormalised{}, false },
		"one rule":             func(s *models.Spec) { s.Rules = 1 },
		"support":              func(s *models.Spec) { s.Order, s.LeastSquares = 5, models.DefaultLeastSquares() },
	} {
		all[name] = brief(models.HTSK(), change)
	}
	for name, component := range layers.Builtin() {
		switch c := withSettings(component).(type) {
		case layers.Membership:
			all["set "+name] = brief(models.HTSK(), func(s *models.Spec) { s.Membership = c })
		case layers.TNorm:
			all["t-norm "+name] = brief(models.HTSK(), func(s *models.Spec) { s.TNorm, s.Membership = c, layers.BoundedGaussian{K: 0.4} })
		}
	}
	all["hamacher at 0"] = brief(models.HTSK(), func(s *models.Spec) { s.TNorm = layers.Hamacher{} })
	all["clipped sigmoids"] = brief(models.HTSK(), func(s *models.Spec) { s.Membership = layers.SigmoidDifference{Clipped: true} })
	return all
}

func withSettings(component any) any {
	for _, c := range []any{
		layers.BoundedGaussian{K: 2}, layers.PedestalGaussian{Floor: 0.1}, layers.ADPSoftmin{Kappa: 690, Xi: 730}, layers.Dombi{Q: 2},
		layers.AdaptiveDombi{K: 10, Least: 0.3}, layers.Yager{Q: 3}, layers.AdaptiveYager{K: 10}, layers.Hamacher{Q: 2}, layers.AczelAlsina{Q: 2},
	} {
		if fmt.Sprintf("%T", c) == fmt.Sprintf("%T", component) {
			return c
		}
	}
	return component
}

var fitted sync.Map

// forEachModel runs a test on every spec, fitted to both tasks.
func forEachModel(t *testing.T, test func(t *testing.T, m *models.Model, data *datasets.Table)) {
	for _, task := range []datasets.Task{datasets.Classification, datasets.Regression} {
		data := houses(t, task)
		for name, spec := range specs() {
			if task == datasets.Regression && (strings.HasPrefix(name, "set ") || strings.HasPrefix(name, "t-norm ")) {
				continue // those know nothing of the task
			}
			t.Run(string(task)+"/"+name, func(t *testing.T) {
				m, ok := fitted.Load(string(task) + name)
				if !ok {
					m = testkit.Must(spec.Fit(t.Context(), data))(t)
					fitted.Store(string(task)+name, m)
				}
				test(t, m.(*models.Model), data)
			})
		}
	}
}

// written returns an untrained model with the given rules, joined by the product.
func written(t *testing.T, data *datasets.Table, rules ...models.WrittenRule) *models.Model {
	t.Helper()
	spec := models.TSK()
	spec.Written, spec.Order, spec.Validation, spec.BatchNorm = rules, 0, 0, false
	draft, err := spec.Prepare(data, nil)
	require.NoError(t, err)
	return testkit.Must(draft.Model())(t)
}

type sets = map[string]layers.Set

func gaussian(centre, spread float64) layers.Set {
	return layers.NewSet(layers.Gaussian{}, centre, spread)
}

// square returns a table whose features a and b each run from 0 to 10, and y = a + 2b.
func square(t *testing.T) *datasets.Table {
	text := "a,b,y\n"
	for i := range 121 {
		text += fmt.Sprintf("%d,%d,%d\n", i/11, i%11, i/11+2*(i%11))
	}
	return read(t, text, datasets.WithTask(datasets.Regression))
}
