package export

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/internal/testkit"
	"github.com/fuzzygrad/fuzzygrad/layers"
	"github.com/fuzzygrad/fuzzygrad/models"
)

// sample returns a table whose features have units of their own, with three
// classes or with two numeric targets.
func sample(t *testing.T, rows, features int, task datasets.Task) *datasets.Table {
	rng := rand.New(rand.NewPCG(1, 2))
	x, labels, first, second := make([][]float64, rows), make([]string, rows), make([]float64, rows), make([]float64, rows)
	for i := range x {
		for d := range features {
			x[i] = append(x[i], float64(100*(d%3))+math.Pow(10, float64(d%4-1))*(rng.NormFloat64()+float64((i+d)%3)))
		}
		labels[i], first[i], second[i] = []string{"a", "b", "c"}[i%3], 50+100*math.Sin(10*x[i][0]), x[i][features-1]*x[i][0]
	}
	if task == datasets.Classification {
		return testkit.Must(datasets.FromLabels(x, labels))(t)
	}
	return testkit.Must(datasets.FromValues(x, first, second))(t)
}

func readTable(t *testing.T, text string, opts ...datasets.Option) *datasets.Table {
	return testkit.Must(datasets.Read(strings.NewReader(text), opts...))(t)
}

// patients has categories, missing cells, a constant column and awkward names.
const patients = `age (years),age [years],ward,smoker,chest 'pain',outcome
63,1,4,yes,typical,is ill
41,3,4,no,none,is well
,2,4,no,atypical,is well
57,8,4,yes,,is ill
35,,4,,none,is well
70,5,4,yes,atypical,is ill
48,4,4,no,typical,is well
66,9,4,no,typical,is ill
`

// safeguarded returns a model with every safeguard, and rows that need each. Of
// its targets, only y is never negative.
func safeguarded(t *testing.T) (*models.Model, *datasets.Table) {
	text := "x,kind,flag,y,z\n"
	for i := range 80 {
		x, kind, flag := fmt.Sprint(10+i%20), []string{"a", "b", ""}[i%3], []string{"yes", ""}[i%7/4]
		if i%16 == 5 {
			x = "-999"
		}
		text += fmt.Sprintf("%s,%s,%s,%d.5,%d.5\n", x, kind, flag, 4*(i%20)+i%3+i%7/4, i%20-5*(i%3))
	}
	m := testkit.Must(models.Dense().Fit(t.Context(), readTable(t, text, datasets.Target("y", "z"))))(t)
	rows := readTable(t, "x,kind,flag\n-500,a,yes\n-999,,\n900,b,no\n,new,yes\n15,b,\n", datasets.WithSchema(m.Schema()))
	require.Equal(t, -999.0, m.Inputs()[0].MissingCode)
	lowest := testkit.Must(m.Predict(rows))(t).Values.RawRowView(0)
	require.Zero(t, lowest[0])
	require.Negative(t, lowest[1])
	return m, rows
}

// fit trains briefly: just enough that no parameter is where it started.
func fit(t *testing.T, spec models.Spec, data *datasets.Table) *models.Model {
	spec.Epochs, spec.Rules = 3, min(spec.Rules, 4)
	return testkit.Must(spec.Fit(t.Context(), data))(t)
}

// changed returns HTSK with the product, and some changes.
func changed(change func(*models.Spec)) models.Spec {
	spec := models.HTSK()
	spec.TNorm = layers.Product{}
	change(&spec)
	return spec
}

// builtin returns the components of one sort, with settings that are valid.
func builtin[T any](t *testing.T) map[string]T {
	settings := map[string]any{
		"bounded-gaussian": layers.BoundedGaussian{K: 2}, "pedestal-gaussian": layers.PedestalGaussian{Floor: 0.1},
		"adp-softmin": layers.ADPSoftmin{Kappa: 690, Xi: 730}, "dombi": layers.Dombi{Q: 2}, "yager": layers.Yager{Q: 3},
		"adaptive-dombi": layers.AdaptiveDombi{K: 10, Least: 0.3}, "adaptive-yager": layers.AdaptiveYager{K: 10},
		"hamacher": layers.Hamacher{Q: 2}, "aczel-alsina": layers.AczelAlsina{Q: 2},
	}
	found := map[string]T{}
	for name, component := range layers.Builtin() {
		if settings[name] != nil {
			component = settings[name]
		}
		if c, ok := component.(T); ok {
			found[name] = c
		}
	}
	require.NotEmpty(t, found)
	return found
}

// cells returns, row by row, the features that a model uses.
func cells(t *testing.T, m *models.Model, data *datasets.Table) (rows []float64) {
	data = testkit.Must(data.Conform(m.Schema()))(t)
	for i := range data.Rows() {
		for _, c := range data.Features {
			rows = append(rows, c.Values[i])
		}
	}
	return rows
}

// agree fails unless each number is within tolerance max(floor, |want|) of the
// wanted one, or is the same infinity or NaN.
func agree(t *testing.T, want, got []float64, tolerance, floor float64) {
	t.Helper()
	require.NotEmpty(t, want)
	require.Len(t, got, len(want))
	for i, w := range want {
		near := !math.IsInf(w, 0) && math.Abs(got[i]-w) <= tolerance*max(floor, math.Abs(w))
		require.True(t, near || got[i] == w || math.IsNaN(w) && math.IsNaN(got[i]), "element %d is %v, not %v", i, got[i], w)
	}
}
