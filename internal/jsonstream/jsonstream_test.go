package jsonstream_test

import (
	"encoding/json"
	"io"
	"math"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fuzzygrad/fuzzygrad/internal/jsonstream"
)

type inner struct {
	Numbers []float64 `json:"numbers,omitempty"`
	Zero    float64   `json:"zero,omitempty"`
}

type outer struct {
	inner
	Untagged string
	Skipped  int             `json:"-"`
	Optional inner           `json:"optional,omitzero"`
	Always   inner           `json:"always,omitempty"`
	Pointer  *inner          `json:"pointer,omitempty"`
	Raw      json.RawMessage `json:"raw"`
	Map      map[string]any  `json:"map"`
	hidden   int
}

func TestEncodeAgreesWithEncodingJSON(t *testing.T) {
	values := []any{nil, outer{}, struct{}{}, []byte("bytes"), []int{}, map[string]int{}, [][]int{nil, {}, {1, 2}}}
	for _, n := range []int{0, 1, 1023, 1024, 1025, 2048, 2049} {
		in := inner{Numbers: make([]float64, n), Zero: math.Copysign(0, -1)}
		for i := range n {
			in.Numbers[i] = math.Exp(float64(i%99 - 50))
		}
		values = append(values, outer{in, "<é>", 1, in, in, &in, []byte("{ }"), map[string]any{"b\"": in, "a": make([]inner, n), "c": nil}, 1})
	}
	for _, v := range values {
		var want, got strings.Builder
		require.NoError(t, json.NewEncoder(&want).Encode(v))
		require.NoError(t, jsonstream.Encode(&got, v))
		assert.Equal(t, want.String(), got.String())
	}
}

func TestEncodeReportsFailures(t *testing.T) {
	r, closed := io.Pipe()
	require.NoError(t, r.Close())
	for _, n := range []int{1, 5000} {
		numbers := make([]float64, n)
		require.ErrorIs(t, jsonstream.Encode(closed, numbers), io.ErrClosedPipe)
		numbers[n-1] = math.NaN()
		assert.ErrorContains(t, jsonstream.Encode(io.Discard, numbers), "NaN")
	}
}

func ExampleEncode() {
	_ = jsonstream.Encode(os.Stdout, map[string][]int{"data": {1, 2}})
	// Output: {"data":[1,2]}
}
