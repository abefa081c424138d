package main

import (
	"bytes"
	"fmt"
	"io"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/fuzzygrad/fuzzygrad/benchmarks/internal/workload"
	"github.com/fuzzygrad/fuzzygrad/graph"
)

func TestTheInterfaceStays(t *testing.T) {
	threads := func(workload.Workload, graph.Precision) (float64, error) { return float64(runtime.GOMAXPROCS(0)), nil }
	var got, want bytes.Buffer
	assert.Zero(t, run([]string{"-threads", "3", "-json"}, &got, io.Discard, threads))
	for _, name := range []string{"biodeg", "vowel", "leukemia", "iris"} {
		for _, precision := range []string{"float64", "float32"} {
			fmt.Fprintf(&want, `{"workload":%q,"precision":%q,"seconds":3}`+"\n", name, precision)
		}
	}
	assert.Equal(t, want.String(), got.String())
	assert.Equal(t, 2, run([]string{"-threads", "0"}, io.Discard, io.Discard, threads))
}
