package export

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/internal/testkit"
	"github.com/fuzzygrad/fuzzygrad/models"
)

// checkShortFIS gives Octave the inputs that their names and the notes ask for.
func checkShortFIS(t *testing.T, m *models.Model, data *datasets.Table) {
	t.Helper()
	file, p := testkit.Must(inDialect(Octave).Export(m))(t), testkit.Must(m.Predict(data))(t)
	rules, _ := m.ShortRules()
	var rows []float64
	count := min(40, data.Rows())
	for row := range count {
		for _, input := range file.Inputs {
			name, suffix, _ := strings.Cut(strings.TrimSuffix(input, "_again"), "_")
			column := data.Features[slices.IndexFunc(data.Features, func(c datasets.Column) bool { return c.Name == name })]
			cell, holds := column.Values[row], map[bool]float64{true: 1}
			switch {
			case suffix == "missing":
				cell = holds[math.IsNaN(cell)]
			case suffix != "":
				cell = holds[!math.IsNaN(cell) && column.Levels[int(cell)] == suffix]
			case math.IsNaN(cell):
				cell = rules.Terms[slices.IndexFunc(rules.Terms, func(t models.ShortTerm) bool { return t.Feature == name && t.Ramp != nil })].Fill
			}
			rows = append(rows, cell)
		}
	}
	got := evalfis(t, file.Data, rows)
	for i := 0; rules.Bounds != nil && i < len(got); i++ {
		got[i] = max(got[i], rules.Bounds[i%len(rules.Bounds)][0])
	}
	assert.InDeltaSlice(t, p.Values.RawMatrix().Data[:count*len(file.Outputs)], got, 1e-9)
}

// everyCondition returns rows that call for a band, sets of categories and missing cells.
func everyCondition(t *testing.T, classes bool) *datasets.Table {
	rng, text := rand.New(rand.NewPCG(1, 1)), "x,kind,z,y\n"
	for range 1500 {
		x, kind, z := 4*rng.Float64()-2, rng.IntN(6), fmt.Sprint(rng.Float64())
		y := 3*max(0, 1-math.Abs(x)) + []float64{2, 2, 0, 0, 0, -2}[kind]*max(0, x) + 0.1*rng.NormFloat64()
		if rng.IntN(5) == 0 {
			y, z = y+2, ""
		}
		cell := fmt.Sprint(x)
		if rng.IntN(30) == 0 {
			cell = ""
		}
		text += fmt.Sprintf("%s,%s,%s,%v\n", cell, []string{"a", "b", "c", "d", "e", ""}[kind], z, map[bool]any{false: y, true: y > 1.5}[classes])
	}
	return readTable(t, text)
}

func TestShortRulesInFISAndONNX(t *testing.T) {
	for _, classes := range []bool{false, true} {
		data, spec := everyCondition(t, classes), models.Short()
		if classes {
			spec.Recall = 0.99
		}
		m := fit(t, spec, data)
		require.Subset(t, testkit.Must(DefaultFIS().Export(m))(t).Inputs, []string{"x", "z_missing"})
		t.Run(fmt.Sprint("fis ", classes), func(t *testing.T) { checkShortFIS(t, m, data) })
		t.Run(fmt.Sprint("onnx ", classes), func(t *testing.T) {
			needPython(t)
			checkONNX(t, m, data)
		})
	}
}
