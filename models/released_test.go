package models_test

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/graph"
	"github.com/fuzzygrad/fuzzygrad/internal/testkit"
	"github.com/fuzzygrad/fuzzygrad/models"
)

const kept = "testdata/v1/"

// The files of testdata/v1 must open, whole, in every later release.
func TestVersion1FilesOpen(t *testing.T) {
	paths := testkit.Must(filepath.Glob(kept + "*.json"))(t)
	require.Len(t, paths, 47)
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			file := testkit.Must(os.ReadFile(path))(t)
			m := testkit.Must(models.Load(bytes.NewReader(file)))(t)
			assertHolds(t, file, saved(t, m))
			assert.Equal(t, m.Parts(), reloaded(t, m).Parts())

			p := predict(t, m, testkit.Must(datasets.ReadFile(kept+"rows.csv", datasets.WithSchema(m.Schema())))(t))
			got := keptPrediction{Labels: p.Labels, Values: p.Values.RawMatrix().Data}
			if p.Probabilities != nil {
				got.Probabilities = p.Probabilities.RawMatrix().Data
			}
			want, tolerance := keptPrediction{}, 1e-9
			require.NoError(t, json.Unmarshal(testkit.Must(os.ReadFile(strings.TrimSuffix(path, ".json")+".predicted"))(t), &want))
			if m.Summary().Precision == graph.Float32 {
				tolerance = 1e-5
			}
			assert.Equal(t, want.Labels, got.Labels)
			testkit.Close(t, want.Values, got.Values, tolerance, "values")
			testkit.Close(t, want.Probabilities, got.Probabilities, tolerance, "probabilities")
		})
	}
}

type keptPrediction struct {
	Labels                []string
	Values, Probabilities []float64
}

// assertHolds checks that nothing of a file was lost by loading and saving it again.
func assertHolds(t *testing.T, file []byte, again string) {
	var before, after map[string]any
	require.NoError(t, json.Unmarshal(file, &before))
	require.NoError(t, json.Unmarshal([]byte(again), &after))
	assert.Subset(t, after["record"], before["record"]) // which may gain keys
	arrays, _ := before["front_parameters"].([]any)
	for name, array := range before["parameters"].(map[string]any) {
		array.(map[string]any)["name"] = name
		arrays = append(arrays, array)
	}
	require.Len(t, after["parameters"], len(arrays))
	for _, array := range arrays {
		assert.True(t, slices.ContainsFunc(after["parameters"].([]any), func(other any) bool {
			a, b := array.(map[string]any), other.(map[string]any)
			return reflect.DeepEqual([]any{a["name"], a["shape"], a["data"]}, []any{b["name"], b["shape"], b["data"]})
		}), array.(map[string]any)["name"])
	}
	network := string(testkit.Must(json.Marshal(after["network"]))(t))
	parts, _ := before["memberships"].([]any)
	for _, key := range []string{"front", "membership", "rule_base", "t_norm", "normaliser", "slope_reads"} {
		if before[key] != nil {
			parts = append(parts, before[key])
		}
	}
	for _, part := range parts {
		assert.Contains(t, network, string(testkit.Must(json.Marshal(part))(t)))
	}
	for _, key := range []string{"format", "name", "precision", "schema", "inputs", "outputs", "logit_scale", "rule_shares", "history"} {
		assert.Equal(t, before[key], after[key], key)
	}
}
