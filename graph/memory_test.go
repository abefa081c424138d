package graph_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/graph"
	"github.com/fuzzygrad/fuzzygrad/layers"
	"github.com/fuzzygrad/fuzzygrad/models"
)

// writtenSet is a user's membership, as a function of (x - c) / s.
type writtenSet func(u graph.Expr) graph.Expr

func (f writtenSet) LogDegree(x, centre, spread graph.Expr) graph.Expr {
	return f(x.Sub(centre).Div(spread))
}

func logCauchy(u graph.Expr) graph.Expr { return u.Square().Log1p().Neg() }

// writtenTNorm is Clayton's, (Σ μ^-½ - D + 1)^-2.
type writtenTNorm struct{}

func (writtenTNorm) LogFiring(l graph.Expr) graph.Expr {
	return l.Scale(-0.5).Expm1().Sum(-1).Log1p().Scale(-2)
}

// twoSteps returns a spec that takes two steps on all the rows.
func twoSteps(set writtenSet, tNorm layers.TNorm, rules int) models.Spec {
	s := models.HTSK()
	s.Membership, s.TNorm, s.Rules = set, tNorm, rules
	s.Initialiser = layers.Grid{Spread: layers.SpreadPolicy{Scale: 1}}
	s.Batch, s.Epochs, s.Validation = models.FullBatch, 2, 0
	return s
}

func noiseTable(rows, features int) *datasets.Table {
	rng := rand.New(rand.NewPCG(1, 2))
	columns := make([]datasets.Column, 1+features)
	for j := range columns {
		columns[j] = datasets.Column{Field: datasets.Field{Name: fmt.Sprint("x", j)}, Values: make([]float64, rows)}
		for i := range rows {
			columns[j].Values[i] = rng.NormFloat64()
		}
	}
	return &datasets.Table{Targets: columns[:1], Features: columns[1:]}
}

func TestAWrittenFormulaTrainsInLittleMemory(t *testing.T) {
	if testing.Short() && graph.Backend() == "go" {
		t.Skip("slow without machine code")
	}
	const rows, features, rules = 4096, 100, 50
	data := noiseTable(rows, features)
	bell := func(u graph.Expr) graph.Expr { return u.Abs().Pow(u.Graph().Scalar(2.5)).Log1p().Neg() }
	for name, spec := range map[string]models.Spec{
		"Cauchy":  twoSteps(logCauchy, layers.GeometricMean{}, rules),
		"bell":    twoSteps(bell, layers.GeometricMean{}, rules),
		"Clayton": twoSteps(logCauchy, writtenTNorm{}, rules),
	} {
		t.Run(name, func(t *testing.T) {
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			draft, err := spec.Prepare(data, nil)
			require.NoError(t, err)
			problem := draft.Problem()
			_, err = draft.Fit(t.Context(), problem)
			require.NoError(t, err)
			runtime.ReadMemStats(&after)
			megabytes := 1e-6 * float64(after.TotalAlloc-before.TotalAlloc)
			t.Logf("%.0f MB allocated", megabytes)
			assert.Less(t, megabytes, 100.0, "all that the fit allocated, which bounds its peak")

			g := graph.New(graph.Float32) // in which such an array would fit into 100 MB
			var batch []graph.Expr
			for _, m := range problem.Data {
				batch = append(batch, g.Input(m.RawMatrix().Data, rows, m.RawMatrix().Cols))
			}
			step, err := g.Backprop(problem.Loss(batch, true), graph.ParamsOf(draft.Network)...)
			require.NoError(t, err)
			assert.Less(t, step.LargestArray(), rows*rules*features/10)
		})
	}
}

var leakFits = flag.Int("fits", 150, "how many fits must leak nothing")

// memoryInUse returns the bytes of the live heap and, on Linux, of executable mappings.
func memoryInUse(t *testing.T) (heap, code int) {
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	if runtime.GOOS != "linux" {
		return int(stats.HeapAlloc), 0
	}
	maps, err := os.ReadFile("/proc/self/maps")
	require.NoError(t, err)
	for line := range strings.Lines(string(maps)) {
		var start, end uint64
		var access string
		_, err := fmt.Sscanf(line, "%x-%x %s", &start, &end, &access)
		if require.NoError(t, err); strings.Contains(access, "x") {
			code += int(end - start)
		}
	}
	return int(stats.HeapAlloc), code
}

// settledMemory waits for the cleanups that follow a collection.
func settledMemory(t *testing.T) (heap, code int) {
	heap, code = memoryInUse(t)
	for calm := 0; calm < 3; calm++ {
		time.Sleep(10 * time.Millisecond)
		h, c := memoryInUse(t)
		if c < code || h < heap-10_000 {
			calm = -1
		}
		heap, code = h, c
	}
	return heap, code
}

func TestManyFitsLeakNoMemory(t *testing.T) {
	const fillingTheCache, slack = 60, 1 << 19
	fit := func(i int) {
		_, err := twoSteps(logCauchy, layers.GeometricMean{}, 2+i%7).Fit(t.Context(), noiseTable(20+i%131, 2+i%11))
		require.NoError(t, err)
	}
	for i := range fillingTheCache {
		fit(i)
	}
	heapBefore, codeBefore := settledMemory(t)
	for i := range *leakFits {
		fit(fillingTheCache + i)
	}
	heap, code := settledMemory(t)
	t.Logf("the heap went from %d to %d bytes, and code from %d to %d", heapBefore, heap, codeBefore, code)
	assert.Less(t, heap-heapBefore, slack, "heap")
	assert.Less(t, code-codeBefore, slack, "executable memory")
}
