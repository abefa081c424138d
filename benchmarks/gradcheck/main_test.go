package main

import (
	"io"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fuzzygrad/fuzzygrad/graph"
	"github.com/fuzzygrad/fuzzygrad/internal/testkit"
	"github.com/fuzzygrad/fuzzygrad/layers"
)

func TestEveryDerivativeIsRight(t *testing.T) {
	for _, s := range subjects() {
		t.Run(s.name, func(t *testing.T) {
			t.Parallel()
			assert.NoError(t, run(io.Discard, []subject{s}))
		})
	}
}

func TestAWrongGradientFailsTheRun(t *testing.T) {
	// At a tie, the whole gradient goes to the first; finite differences share it.
	tie := subject{"tie", func(s *stage) expr {
		return s.Param(graph.NewParam("zeros", graph.Bias, 2)).Min(0)
	}}
	assert.ErrorContains(t, run(io.Discard, []subject{tie}), "tie, ordinary, order 1: error 5.0e-01")
}

func TestAWrongSecondDerivativeFailsTheRun(t *testing.T) {
	// At 0, the chain rule misses the curvature of |x|².
	kink := subject{"kink", func(s *stage) expr { return s.Param(graph.NewParam("zeros", graph.Bias, 2)).Abs().Square() }}
	err := run(io.Discard, []subject{kink})
	require.ErrorContains(t, err, "kink, ordinary, order 2")
	assert.NotContains(t, err.Error(), "order 1")
}

func TestTheWideSceneRunsTheSoftminKernel(t *testing.T) {
	wide := scenes[len(scenes)-1].on(graph.New(graph.Float64))
	z := wide.antecedent(layers.Gaussian{}, layers.AdaSoftmin{}, nil).LogFiring(wide.x())
	assert.Equal(t, "WideSoftmin", z.Node().Op().String())
}

func TestEveryOperationIsASubject(t *testing.T) {
	for method := range reflect.TypeFor[expr]().Methods() {
		if method.Type.NumOut() > 0 && method.Type.Out(0) == reflect.TypeFor[expr]() {
			assert.True(t, slices.ContainsFunc(ops(), func(s subject) bool { return s.name == method.Name }), method.Name)
		}
	}
}

func TestEveryComponentIsASubject(t *testing.T) {
	var words []string
	for _, s := range subjects() {
		words = append(words, strings.Fields(strings.ReplaceAll(s.name, ",", ""))...)
	}
	for _, component := range layers.Builtin() {
		assert.Contains(t, words, typeName(component))
	}
}

// valueAndGradients returns a subject's result, and the gradients of a weighted sum of it.
func valueAndGradients(t *testing.T, s subject, sc scene, p graph.Precision) []expr {
	stage := sc.on(graph.New(p))
	out := s.build(stage)
	weights := stage.Input(stage.positive(1, out.Shape()...).Data, out.Shape()...)
	var leaves []expr
	for _, param := range stage.Params() {
		leaves = append(leaves, stage.Param(param))
	}
	grads, err := stage.Grad(out.Mul(weights).SumAll(), leaves...)
	require.NoError(t, err)
	return append(grads, out)
}

func TestTapeMachineAndFloat32Agree(t *testing.T) {
	for _, s := range subjects() {
		t.Run(s.name, func(t *testing.T) {
			t.Parallel()
			for _, sc := range scenes {
				want := testkit.OnRunner(t, valueAndGradients(t, s, sc, graph.Float64)...)
				for i, got := range testkit.OnTape(t, valueAndGradients(t, s, sc, graph.Float64)...) {
					testkit.Close(t, want[i], got, 1e-11, sc.name+" on the tape")
				}
				if sc.reach > 1 {
					continue
				}
				for name, machine := range testkit.Machines() {
					for i, got := range machine(t, valueAndGradients(t, s, sc, graph.Float32)...) {
						testkit.Close(t, want[i], got, 1e-3, sc.name+" in float32 on the "+name)
					}
				}
			}
		})
	}
}
