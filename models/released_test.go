package models_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/graph"
	"github.com/fuzzygrad/fuzzygrad/internal/testkit"
	"github.com/fuzzygrad/fuzzygrad/layers"
	"github.com/fuzzygrad/fuzzygrad/models"
)

var record = flag.Bool("record", false, "add the files that testdata/v1 lacks; it never changes one")

const kept = "testdata/v1/"

// keptSpecs returns a spec for each component that a file can name.
func keptSpecs() map[string]models.Spec {
	specs := map[string]models.Spec{}
	for name, component := range layers.Builtin() {
		for _, set := range []any{
			layers.BoundedGaussian{K: 2}, layers.PedestalGaussian{Floor: 0.1}, layers.SigmoidDifference{Clipped: true},
			layers.ADPSoftmin{Kappa: 600, Xi: 700}, layers.Dombi{Q: 2}, layers.Yager{Q: 3}, layers.Hamacher{Q: 2}, layers.AczelAlsina{Q: 2},
			layers.AdaptiveDombi{K: 10, Least: 0.3}, layers.AdaptiveYager{K: 10},
		} {
			if reflect.TypeOf(set) == reflect.TypeOf(component) {
				component = set
			}
		}
		s := models.TSK()
		s.Rules, s.Epochs, s.Initialiser = 2, 5, layers.KMeans{Iterations: 5, Spread: layers.SpreadPolicy{Scale: 3}}
		switch c := component.(type) {
		case layers.Membership:
			s.Membership = c
		case layers.TNorm:
			s.TNorm = c
		case layers.Normaliser:
			s.Normaliser = c
		default:
			continue // gates end with training
		}
		specs[name] = s
	}
	front := specs["gaussian"]
	front.Front = models.DenseFront{Widths: []int{3, 2}}
	specs["dense"] = front
	return specs
}

// The files of testdata/v1 must open, whole, in every later release.
func TestVersion1FilesOpen(t *testing.T) {
	for name, spec := range keptSpecs() {
		path := kept + name + ".json"
		if _, err := os.Stat(path); err != nil && *record {
			data := testkit.Must(datasets.ReadFile(kept+"rows.csv", datasets.Ignore("cost")))(t)
			require.NoError(t, fit(t, spec, data).SaveFile(path))
		}
		assert.Contains(t, string(testkit.Must(os.ReadFile(path))(t)), `"name":"`+name+`"`)
	}
	for _, path := range testkit.Must(filepath.Glob(kept + "*.json"))(t) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			file := testkit.Must(os.ReadFile(path))(t)
			m := testkit.Must(models.Load(bytes.NewReader(file)))(t)
			assertHolds(t, file, saved(t, m))

			p := predict(t, m, testkit.Must(datasets.ReadFile(kept+"rows.csv", datasets.WithSchema(m.Schema())))(t))
			got := keptPrediction{Labels: p.Labels, Values: p.Values.RawMatrix().Data}
			if p.Probabilities != nil {
				got.Probabilities = p.Probabilities.RawMatrix().Data
			}
			want, tolerance := got.recorded(t, strings.TrimSuffix(path, ".json")+".predicted"), 1e-9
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

// recorded returns what the file at path holds.
func (p keptPrediction) recorded(t *testing.T, path string) (want keptPrediction) {
	if _, err := os.Stat(path); err != nil && *record {
		require.NoError(t, os.WriteFile(path, append(testkit.Must(json.Marshal(p))(t), '\n'), 0o600))
	}
	require.NoError(t, json.Unmarshal(testkit.Must(os.ReadFile(path))(t), &want))
	return want
}

// assertHolds checks that nothing of a file was lost by loading and saving it again.
func assertHolds(t *testing.T, file []byte, again string) {
	var before, after map[string]any
	require.NoError(t, json.Unmarshal(file, &before))
	require.NoError(t, json.Unmarshal([]byte(again), &after))
	assert.Subset(t, after["record"], before["record"]) // which may gain keys
	delete(before, "record")
	delete(before, "version")
	assert.Subset(t, after, before)
}
