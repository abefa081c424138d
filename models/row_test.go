package models_test

import (
	"bytes"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/mat"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/graph"
	"github.com/fuzzygrad/fuzzygrad/models"
)

// mixedTable has numbers, a category and missing cells, and a target of either kind.
func mixedTable(t testing.TB, rows, numbers int, classify bool) *datasets.Table {
	rng := rand.New(rand.NewPCG(5, 5))
	var text strings.Builder
	for d := range numbers {
		fmt.Fprintf(&text, "x%d,", d)
	}
	text.WriteString("colour,y\n")
	for range rows {
		var sum float64
		for range numbers {
			v := rng.NormFloat64()
			sum += v
			fmt.Fprintf(&text, "%.3f,", 100+v)
		}
		text.WriteString([]string{"red,", "green,", "blue,", ","}[rng.IntN(4)])
		if classify {
			fmt.Fprintln(&text, []string{"low", "mid", "high"}[min(2, max(0, int(sum+1.5)))])
		} else {
			fmt.Fprintf(&text, "%.3f\n", 50+sum)
		}
	}
	data, err := datasets.Read(strings.NewReader(text.String()))
	require.NoError(t, err)
	return data
}

func cellsOf(data *datasets.Table, i int) (row []float64) {
	for _, column := range data.Features {
		row = append(row, column.Values[i])
	}
	return row
}

func TestPredictRowEqualsPredict(t *testing.T) {
	for _, spec := range []models.Spec{models.HTSK(), models.ADPTSK()} {
		for i, numbers := range []int{3, 3, 140} {
			data := mixedTable(t, 70, numbers, i != 1)
			spec.Epochs = 3
			m, err := spec.Fit(t.Context(), data)
			require.NoError(t, err)
			data.Features[0].Values[4], data.Features[1].Values[5] = 5000, math.NaN()
			want, err := m.Predict(data)
			require.NoError(t, err)
			require.True(t, want.Outside[4])
			numeric, labels := want.Probabilities, want.Labels
			if labels == nil {
				numeric, labels = want.Values, make([]string, data.Rows())
			}

			var callers sync.WaitGroup
			for range 4 {
				callers.Go(func() {
					dst := make([]float64, numeric.RawMatrix().Cols)
					for row := range data.Rows() {
						got, err := m.PredictRow(dst, cellsOf(data, row))
						assert.NoError(t, err)
						assert.Equal(t, models.RowPrediction{
							Label: labels[row], Outside: want.Outside[row], OutsideColumn: strings.Join(want.OutsideColumns[row], ""),
							Imputed: slices.ContainsFunc(cellsOf(data, row), math.IsNaN),
						}, got)
						assert.Equal(t, mat.Row(nil, row, numeric), dst)
					}
				})
			}
			callers.Wait()
		}
	}
}

func TestPredictRowChecksItsArgumentsAndDoesNotAllocate(t *testing.T) {
	spec := models.HTSK()
	spec.Epochs = 3
	m, err := spec.Fit(t.Context(), mixedTable(t, 70, 1, true))
	require.NoError(t, err)
	dst := make([]float64, 3)
	for want, row := range map[string][]float64{
		"reads 2 features: x0, colour": {1},
		`"x0" is infinite`:             {math.Inf(1), 0},
		`"colour" is 3, not the index`: {1, 3},
		`"colour" is 0.5`:              {1, 0.5},
		"is not finite":                {math.MaxFloat64, 0},
	} {
		_, err := m.PredictRow(dst, row)
		assert.ErrorContains(t, err, want)
	}
	row := []float64{100, 2}
	_, err = m.PredictRow(dst[:2], row)
	require.ErrorContains(t, err, "3 outputs, but there is room for 2")

	assert.Zero(t, testing.AllocsPerRun(100, func() { _, err = m.PredictRow(dst, row) }))
	assert.Less(t, testing.AllocsPerRun(3, func() {
		runtime.GC()
		runtime.GC()
		_, err = m.PredictRow(dst, row)
	}), 10.0, "the graph must outlast an idle time")
	require.NoError(t, err)
}

func TestTheModelDoesNotDependOnTheNumberOfThreads(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	// Each of these has ops that are large enough to be split.
	tall, wide := models.HTSK(), models.ADPTSK()
	tall.Rules, tall.Epochs, tall.Batch, tall.Precision = 60, 2, models.FullBatch, graph.Float32
	wide.Rules, wide.Epochs, wide.Calibrate = 8, 2, false
	for spec, data := range map[*models.Spec]*datasets.Table{&tall: mixedTable(t, 1500, 30, true), &wide: mixedTable(t, 70, 2500, true)} {
		var files [3]bytes.Buffer
		for i, threads := range []int{1, 2, 7} {
			runtime.GOMAXPROCS(threads)
			m, err := spec.Fit(t.Context(), data)
			require.NoError(t, err)
			require.NoError(t, m.Save(&files[i]))
			assert.True(t, bytes.Equal(files[0].Bytes(), files[i].Bytes()), "%s on %d threads", spec.Name, threads)
		}
	}
}

func BenchmarkPredictRow(b *testing.B) {
	spec, data := models.HTSK(), mixedTable(b, 200, 9, true)
	spec.Rules = 5
	m, err := spec.Fit(b.Context(), data)
	require.NoError(b, err)
	dst, row := make([]float64, 3), cellsOf(data, 0)
	for b.Loop() {
		if _, err := m.PredictRow(dst, row); err != nil {
			b.Fatal(err)
		}
	}
}

func ExampleModel_PredictRow() {
	iris, _ := datasets.Load("iris")
	m, _ := models.HTSK().Fit(context.Background(), iris)

	probabilities := make([]float64, len(m.Classes()))
	p, err := m.PredictRow(probabilities, []float64{5.1, 3.5, 1.4, math.NaN()})
	fmt.Println(p.Label, probabilities[0] > 0.8, err)
	// Output: setosa true <nil>
}
