package graph_test

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fuzzygrad/fuzzygrad/graph"
)

type branch struct {
	Own    *graph.Param
	Parts  []any
	Named  map[string]*graph.Param
	Parent *branch
	hidden *graph.Param
}

func TestParamsOfAndCloneFollowExportedFields(t *testing.T) {
	param := func(name string) *graph.Param { return graph.NewParam(name, graph.Bias, 1) }
	a, b, c, d := param("a"), param("b"), param("c"), param("d")
	root := &branch{Own: a, Named: map[string]*graph.Param{"z": c, "y": d}, hidden: param("hidden")}
	root.Parts = []any{3, nil, branch{Own: b, Parent: root}, [1]*graph.Param{a}}
	require.Equal(t, []*graph.Param{a, b, d, c}, graph.ParamsOf(root, nil, a))

	twin := graph.Clone(root)
	require.Equal(t, graph.ParamsOf(root), graph.ParamsOf(twin))
	assert.Same(t, twin.Own, twin.Parts[3].([1]*graph.Param)[0])
	assert.Same(t, twin, twin.Parts[2].(branch).Parent)
	for _, p := range graph.ParamsOf(twin) {
		p.Fill(1)
	}
	for _, p := range graph.ParamsOf(root) {
		assert.Equal(t, []float64{0}, p.Data, p.Name)
	}
}

func TestOnlyAGraphForTrainingDrawsNumbers(t *testing.T) {
	_, err := graph.New(graph.Float64).Uniform(2).Eval()
	require.ErrorContains(t, err, "for training")

	g, twin := graph.New(graph.Float64), rand.New(rand.NewPCG(1, 2))
	g.SetTraining(rand.New(rand.NewPCG(1, 2)))
	runner, err := g.Compile(g.Uniform(1).Concat(0, g.Uniform(1)))
	require.NoError(t, err)
	for range 3 {
		require.NoError(t, runner.Run())
		assert.Equal(t, []float64{float64(twin.Float32()), float64(twin.Float32())}, runner.Output(0))
	}
}
