package main

import (
	"bytes"
	"encoding/json"
	"io"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fuzzygrad/fuzzygrad/benchmarks/internal/workload"
	"github.com/fuzzygrad/fuzzygrad/graph"
)

func TestEachWorkloadIsTimedOnTheThreadsAskedFor(t *testing.T) {
	threads := func(workload.Workload, graph.Precision) (float64, error) { return float64(runtime.GOMAXPROCS(0)), nil }
	var out bytes.Buffer
	require.Zero(t, run([]string{"-threads", "3", "-json"}, &out, io.Discard, threads))
	lines := json.NewDecoder(&out)
	for _, w := range workload.All() {
		for _, precision := range []graph.Precision{graph.Float64, graph.Float32} {
			var got result
			require.NoError(t, lines.Decode(&got))
			assert.Equal(t, result{w.Name, precision, 3}, got)
		}
	}
	require.Zero(t, run([]string{"iris"}, &out, io.Discard, threads))
	assert.Regexp(t, `^iris +float64 .*\niris +float32 .*\n$`, out.String())
	assert.Equal(t, 2, run([]string{"unknown"}, io.Discard, io.Discard, threads))
	assert.Equal(t, 2, run([]string{"-threads", "0"}, io.Discard, io.Discard, threads))
}
