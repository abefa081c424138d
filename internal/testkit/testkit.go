// Package testkit holds what the tests of several packages share.
package testkit

import (
	"embed"
	"encoding/json"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gorgonia.org/gorgonia"

	"github.com/fuzzygrad/fuzzygrad/graph"
	"github.com/fuzzygrad/fuzzygrad/internal/value"
)

//go:embed testdata
var testdata embed.FS

// Golden returns the cases of a file of reference values, which
// benchmarks/pytorch/golden.py computed with PyTorch.
func Golden[T any](t *testing.T, name string) (cases []T) {
	t.Helper()
	content, err := testdata.ReadFile("testdata/" + name + ".json")
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(content, &cases))
	require.NotEmpty(t, cases)
	return cases
}

// An Array is a number, or nested lists of them, in JSON.
type Array struct {
	Shape []int
	Data  []float64
}

// UnmarshalJSON implements json.Unmarshaler.
func (a *Array) UnmarshalJSON(text []byte) error {
	var parts []Array
	if text[0] != '[' {
		a.Data = make([]float64, 1)
		return json.Unmarshal(text, &a.Data[0])
	}
	err := json.Unmarshal(text, &parts)
	for _, part := range parts {
		a.Shape, a.Data = append([]int{len(parts)}, part.Shape...), append(a.Data, part.Data...)
	}
	return err
}

// Param returns a copy of the array as a parameter.
func (a Array) Param(name string) *graph.Param {
	return graph.Clone(&graph.Param{Name: name, Shape: a.Shape, Data: a.Data})
}

// OneHot returns the targets for some labels.
func OneHot(g *graph.Graph, labels []int, classes int) graph.Expr {
	data := make([]float64, len(labels)*classes)
	for i, label := range labels {
		data[i*classes+label] = 1
	}
	return g.Input(data, len(labels), classes)
}

// Close checks that no element differs by more than tolerance times
// max(1, the largest that is wanted).
func Close(t *testing.T, want, got []float64, tolerance float64, what string) {
	t.Helper()
	largest := 1.0
	for _, v := range want {
		largest = max(largest, math.Abs(v))
	}
	require.False(t, math.IsNaN(largest) || math.IsInf(largest, 0), "%s: the reference is not finite", what)
	require.Len(t, got, len(want), what)
	assert.InDeltaSlice(t, want, got, tolerance*largest, what)
}

// A Machine computes nodes of one graph. It runs twice and returns the second
// results, which would show any state left over from the first.
type Machine func(t *testing.T, outputs ...graph.Expr) [][]float64

// Machines returns both ways to run a graph, by name.
func Machines() map[string]Machine { return map[string]Machine{"runner": OnRunner, "tape": OnTape} }

// OnRunner is the [Machine] of graph.Runner.
func OnRunner(t *testing.T, outputs ...graph.Expr) (results [][]float64) {
	t.Helper()
	r, err := outputs[0].Graph().Compile(outputs...)
	require.NoError(t, err)
	for range 2 {
		require.NoError(t, r.Run())
	}
	for i := range outputs {
		results = append(results, r.Output(i))
	}
	return results
}

// OnTape is the [Machine] of Gorgonia's tape machine.
func OnTape(t *testing.T, outputs ...graph.Expr) [][]float64 {
	t.Helper()
	g := outputs[0].Graph()
	require.NoError(t, g.Err())
	values := make([]gorgonia.Value, len(outputs))
	for i, out := range outputs {
		gorgonia.Read(out.Node(), &values[i])
	}
	machine := gorgonia.NewTapeMachine(g.Gorgonia())
	defer func() { require.NoError(t, machine.Close()) }()
	for range 2 {
		machine.Reset()
		require.NoError(t, machine.RunAll())
	}
	results := make([][]float64, len(outputs))
	for i, out := range outputs {
		results[i] = make([]float64, out.Size())
		require.NotNil(t, values[i], "output %d", i)
		require.NoError(t, value.Copy(results[i], values[i]))
	}
	return results
}

// Must returns a function that fails the test on an error: Must(f())(t).
func Must[T any](result T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		require.NoError(t, err)
		return result
	}
}
