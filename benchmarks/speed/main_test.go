package main

import (
	"math"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fuzzygrad/fuzzygrad/graph"
)

func TestThePeersBestFormCounts(t *testing.T) {
	peers := []timing{
		{graph.Float64, "PyTorch eager", 5, nil}, {graph.Float64, "JAX jit", 3, nil}, {graph.Float64, "JAX scan", 2, nil},
		{graph.Float32, "PyTorch eager", 1, nil}, {graph.Float32, "JAX jit", 4, nil},
	}
	ours := []timing{{graph.Float64, "", 0.5, nil}, {graph.Float32, "", 0.25, nil}}
	results := table{only: regexp.MustCompile("peer|64")}
	require.NoError(t, comparison{"iris", fasterPeer, 2}.addTo(&results, ours, peers, ""))
	require.NoError(t, comparison{"iris", pyTorch, 3}.addTo(&results, ours, peers, pyTorch))
	assert.Equal(t, []*row{
		{"Step, iris, float64, against the faster peer", 2, []float64{0.5}, []float64{2}, []string{"JAX scan"}},
		{"Step, iris, float32, against the faster peer", 2, []float64{0.25}, []float64{1}, []string{"PyTorch eager"}},
		{"Step, iris, float64, against PyTorch", 3, []float64{0.5}, []float64{5}, []string{"PyTorch eager"}},
	}, results.rows)

	assert.Equal(t, []string{"float64/JAX jit", "float64/JAX scan", "float32/PyTorch eager"}, formsOf(nearFastest(peers, "")))
	assert.Equal(t, []string{"float64/PyTorch eager", "float32/PyTorch eager"}, formsOf(nearFastest(peers, pyTorch)))
	assert.ErrorContains(t, comparison{}.addTo(&results, ours, peers[:3], ""), "no time in float32")
}

func TestAPeerMustTrainOurModel(t *testing.T) {
	p, err := newProblem("iris")
	require.NoError(t, err)
	near := slices.Clone(p.Losses)
	near[len(near)-1] *= 1 + 1e-6
	assert.NoError(t, p.check(timing{Precision: graph.Float32, Losses: near}))
	for _, losses := range [][]float64{near, p.Losses[:1], slices.Repeat([]float64{math.NaN()}, len(near))} {
		assert.ErrorContains(t, p.check(timing{Precision: graph.Float64, Losses: losses}), "another model")
	}
}

func TestTheMedianRatioMeetsTheFloorOrNot(t *testing.T) {
	for floor, want := range map[float64]bool{3: true, 3.1: false} {
		results := table{only: regexp.MustCompile("")}
		for _, other := range []float64{9e-3, 2e-3, 3e-3} {
			results.add("step", floor, 1e-3, other, "")
		}
		var out strings.Builder
		assert.Equal(t, want, results.print(&out))
		assert.Contains(t, out.String(), "| step | 1 ms | 3 ms | 3 | 2 |")
		assert.Equal(t, !want, strings.Contains(out.String(), "missed"))
	}
}
