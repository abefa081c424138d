package workload

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fuzzygrad/fuzzygrad/graph"
	"github.com/fuzzygrad/fuzzygrad/models"
)

var precisions = []graph.Precision{graph.Float64, graph.Float32}

func TestWorkloadsLearnWithoutAllocating(t *testing.T) {
	for _, w := range All() {
		for _, precision := range precisions {
			w.Rows, w.Features = min(w.Rows, 135), min(w.Features, 1100)
			trainer, err := w.Trainer(precision)
			require.NoError(t, err)
			epoch := func() (loss float64) {
				for range batches {
					l, stepErr := trainer.Step()
					loss, err = loss+l, cmp.Or(err, stepErr)
				}
				return loss
			}
			first, last := epoch(), 0.0
			allocations := testing.AllocsPerRun(10, func() { last = epoch() })
			require.NoError(t, err)
			assert.Zero(t, allocations, "%s in %s", w.Name, precision)
			assert.Less(t, last, first, "%s in %s", w.Name, precision)
		}
	}
}

// BenchmarkStep is for profiles: add -cpu 1 -cpuprofile FILE.
func BenchmarkStep(b *testing.B) {
	for _, w := range append(All(), Large()) {
		for _, precision := range precisions {
			b.Run(w.Name+"/"+string(precision), func(b *testing.B) {
				trainer, err := w.Trainer(precision)
				require.NoError(b, err)
				for b.Loop() {
					if _, err := trainer.Step(); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}

// BenchmarkCompileStep times building, differentiating and compiling a step. Each
// is in a new process, so that no code is cached.
func BenchmarkCompileStep(b *testing.B) {
	for _, w := range All() {
		for _, precision := range precisions {
			b.Run(w.Name+"/"+string(precision), func(b *testing.B) {
				var times []float64
				for b.Loop() {
					cmd := exec.Command(os.Args[0])
					cmd.Env = append(os.Environ(), compileVariable+"="+w.Name+"/"+string(precision))
					out, err := cmd.CombinedOutput()
					require.NoError(b, err, "%s", out)
					var nanoseconds float64
					_, err = fmt.Sscan(string(out), &nanoseconds)
					require.NoError(b, err)
					times = append(times, nanoseconds)
				}
				b.ReportMetric(Median(times), "ns/op")
			})
		}
	}
}

const compileVariable = "WORKLOAD_TO_COMPILE"

func TestMain(m *testing.M) {
	name, precision, ok := strings.Cut(os.Getenv(compileVariable), "/")
	if !ok {
		os.Exit(m.Run())
	}
	took, err := compileTime(name, graph.Precision(precision))
	if err != nil {
		fmt.Println(err)
		os.Exit(1)
	}
	fmt.Println(took.Nanoseconds())
}

// compileTime includes whatever the first step takes longer than the second.
func compileTime(name string, precision graph.Precision) (time.Duration, error) {
	w, err := Named(name)
	if err != nil {
		return 0, err
	}
	problem, settings, err := w.problem(precision)
	if err != nil {
		return 0, err
	}
	start := time.Now()
	trainer, err := models.NewTrainer(problem, settings)
	if err != nil {
		return 0, err
	}
	if _, err := trainer.Step(); err != nil {
		return 0, err
	}
	second := time.Now()
	_, err = trainer.Step()
	return second.Sub(start) - time.Since(second), err
}

// BenchmarkFit times whole fits, with the presets' own settings.
func BenchmarkFit(b *testing.B) {
	for _, w := range append(Articles(), Large()) {
		b.Run(w.Name, func(b *testing.B) {
			data, spec := w.Table(), w.Spec
			spec.Rules = w.Rules
			for b.Loop() {
				_, err := spec.Fit(b.Context(), data)
				require.NoError(b, err)
			}
		})
	}
}
