package models_test

import (
	"bytes"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/graph"
	"github.com/fuzzygrad/fuzzygrad/internal/testkit"
	"github.com/fuzzygrad/fuzzygrad/layers"
	"github.com/fuzzygrad/fuzzygrad/models"
)

func saved(t *testing.T, m *models.Model) string {
	var file bytes.Buffer
	require.NoError(t, m.Save(&file))
	return file.String()
}

func reloaded(t *testing.T, m *models.Model) *models.Model {
	return testkit.Must(models.Load(strings.NewReader(saved(t, m))))(t)
}

func TestEveryPresetFitsPredictsSavesLoadsAndRefitsAlike(t *testing.T) {
	forEachPreset(t, func(t *testing.T, spec models.Spec) {
		for name, precision := range map[string]graph.Precision{"iris": graph.Float64, "diabetes": graph.Float32} {
			spec.Epochs, spec.Precision, spec.Batch, spec.Seed, spec.Calibrate = 2, precision, models.FixedBatch(50), 0, true
			data := load(t, name)
			data.Features = data.Features[:4]
			m := fit(t, spec, data)
			again := reloaded(t, m)
			assert.Equal(t, predict(t, m, data), predict(t, again, data))
			assert.Equal(t, []any{m.Summary(), m.History(), m.RuleShares()}, []any{again.Summary(), again.History(), again.RuleShares()})
			if spec.Name != "short" { // whose weights are not normalised
				assert.InDelta(t, map[bool]float64{false: 1, true: 2}[spec.Name == "stacked-tsk"], floats.Sum(m.RuleShares()), 1e-6)
			}
			assert.Equal(t, saved(t, again), saved(t, fit(t, spec, data)))
			assert.Equal(t, predict(t, m, data), predict(t, testkit.Must(models.New(m.Parts()))(t), data))
			spec.Seed = 1
			assert.NotEqual(t, m.History(), fit(t, spec, data).History())
		}
	})
}

func TestDamagedFilesAreRefused(t *testing.T) {
	spec := models.ADPTSK()
	spec.Epochs = 1
	file := saved(t, fit(t, spec, load(t, "iris")))
	for _, test := range []struct{ pattern, replacement, want string }{
		{`"bias".*`, ``, "truncated"},
		{`^.*`, `a,b`, "not a fuzzygrad model"},
		{`^.*`, `{}`, "not a fuzzygrad model"},
		{`"version":2`, `"version":3,"novelty":1`, "version 3, newer"},
		{`"order":1,`, `"order":1,"novelty":1,`, `unknown field "novelty"`},
		{`"order":1`, `"order":2`, "order 2 has 4 slopes"},
		{`"order":1`, `"order":0`, "has no slopes"},
		{`"logit_scale":[^,]*`, `"logit_scale":0`, "logit scale"},
		{`"float64"`, `"float16"`, "precision"},
		{`"softmax"`, `"hardmax"`, `"hardmax" is unknown`},
		{`"softmax"`, `"product"`, "is not a layers.Normaliser"},
		{`"k":1`, `"k":-1`, "must be positive"},
		{`"spread":`, `"spreads":`, `unknown field "spreads"`},
		{`"spread":1`, `"spread":9`, "no parameter 9"},
		{`"spread":1`, `"spread":0`, `no place for the parameter "spread"`},
		{`"centre":0`, `"centre":null`, "no place"},
		{`"network":`, `"head":{"name":"poisson-likelihood","settings":{}},"network":`, "has classes"},
		{`"network":`, `"gram":[1,2],"network":`, "gram"},
		{`"network":(.*),"parameters"`, `"network":` + strings.Repeat(`{"name":"sequential","settings":[`, 99) + `$1` + strings.Repeat(`]}`, 99) + `,"parameters"`, "nested"},
		{`"data":\[[^,]*,`, `"data":[`, "values"},
		{`"data":\[[^,]*,`, `"data":[null,`, "null"},
		{`"shape":\[3,4\]`, `"shape":[3,4000000000000]`, "inconsistent"},
		{`"column":3`, `"column":4`, "coding 3"},
		{`"scale":[^,]*`, `"scale":0`, "coding 0"},
		{`"offset":[^,]*`, `"offset":null`, "coding 0 is incomplete"},
		{`"offset":[^,]*,`, ``, "coding 0 is incomplete"},
		{`"column":3`, `"column":2`, "out of order"},
		{`"min":4.3`, `"min":7.9`, "no range"},
		{`"level":1`, `"level":2`, "out of order"},
		{`"virginica"`, `"setosa"`, "setosa"},
		{`"inputs":\[[^\]]*\]`, `"inputs":[]`, "0 inputs"},
	} {
		damaged := regexp.MustCompile(test.pattern).ReplaceAllString(file, test.replacement)
		_, err := models.Load(strings.NewReader(damaged))
		assert.ErrorContains(t, err, test.want, "%s → %s", test.pattern, test.replacement)
	}
}

func TestDamagedRuleBasesFrontsAndNormsAreRefused(t *testing.T) {
	for _, test := range []struct{ file, pattern, replacement, want string }{
		{"written", `"kinds":\[\[0`, `"kinds":[[4`, "no membership 4"},
		{"written", `"kinds":\[\[0`, `"kinds":[[-1`, "does not exist"},
		{"written", `"index":\[\[0`, `"index":[[null`, "null"},
		{"written", `"index":\[\[0`, `"index":[[2`, "set"},
		{"written", `"weight":\[1`, `"weight":[2`, "must be in [0, 1]"},
		{"written", `"t_norm"`, `"membership":{"name":"bell","settings":{}},"t_norm"`, "one membership"},
		{"mhtsk", `"reads":\[\[\d+`, `"reads":[[2000000000`, "2000000000"},
		{"mhtsk", `"slope_reads":\[\[\d+`, `"slope_reads":[[2000000000`, "2000000000"},
		{"mhtsk", `"rule_shares":\[`, `"rule_shares":[0,`, "a share each"},
		{"anfis", `"widths":\[2`, `"widths":[2000000000`, "width 2000000000"},
		{"anfis", `"shape":\[6,2\]`, `"shape":[6,200000000]`, "values"},
		{"anfis", `"front":.*"front_parameters"`, `"front_parameters"`, "no place for the parameter"},
		{"layernorm", `"term_offset"`, `"support"`, "support"},
		{"layernorm", `"weight_scale"`, `"scale"`, "do not suit"},
	} {
		file := string(testkit.Must(os.ReadFile("testdata/v1/" + test.file + ".json"))(t))
		_, err := models.Load(strings.NewReader(regexp.MustCompile(test.pattern).ReplaceAllString(file, test.replacement)))
		assert.ErrorContains(t, err, test.want, "%s → %s", test.pattern, test.replacement)
	}
}

func TestAFileAboveTheLimitIsRefused(t *testing.T) {
	file := testkit.Must(os.ReadFile("testdata/v1/tsk.json"))(t)
	testkit.Must(models.LoadWithin(bytes.NewReader(file), len(file)))(t)
	_, err := models.LoadWithin(bytes.NewReader(file), len(file)-1)
	assert.ErrorContains(t, err, "above the limit")
}

func TestTheRecordMayGainKeys(t *testing.T) {
	file := saved(t, fit(t, models.HTSK(), load(t, "iris")))
	m := testkit.Must(models.Load(strings.NewReader(strings.Replace(file, `"record":{`, `"record":{"novelty":1,`, 1))))(t)
	assert.Equal(t, file, saved(t, m))
}

type secretive struct{ power float64 }

func (s secretive) LogFiring(l graph.Expr) graph.Expr { return l.Mean(-1).Scale(s.power) }

type nameless struct{ layers.Product }

func TestAComponentThatCannotBeSavedLeavesTheOldFile(t *testing.T) {
	require.NoError(t, models.Register("test.secretive", secretive{}))
	assert.ErrorContains(t, models.Register("product", nameless{}), `layers.Product is registered as "product"`)
	path := filepath.Join(t.TempDir(), "model.json")
	require.NoError(t, os.WriteFile(path, []byte("old"), 0o600))
	for want, tNorm := range map[string]layers.TNorm{"call models.Register": nameless{}, "export its fields": secretive{2}} {
		spec := models.HTSK()
		spec.TNorm, spec.Epochs = tNorm, 1
		assert.ErrorContains(t, fit(t, spec, load(t, "iris")).SaveFile(path), want)
		assert.Equal(t, "old", string(testkit.Must(os.ReadFile(path))(t)))
	}
}

func TestAModelCannotBeChangedFromOutside(t *testing.T) {
	m := fit(t, models.HTSK(), load(t, "iris"))
	before := saved(t, m)
	m.Classes()[0], m.Schema().Targets[0].Levels[1], m.History().Loss[0] = "x", "y", 0
	m.Network().Antecedent.Centre.Fill(0)
	assert.Equal(t, before, saved(t, m))
}

// A tally keeps the sizes of what is written to it.
type tally struct{ total, longest int }

func (w *tally) Write(p []byte) (int, error) {
	w.total, w.longest = w.total+len(p), max(w.longest, len(p))
	return len(p), nil
}

func TestALargeModelIsSavedInPieces(t *testing.T) {
	x := make([][]float64, 4)
	for i := range x {
		for j := range 10_000 {
			x[i] = append(x[i], math.Sin(float64((i+1)*(j+1))))
		}
	}
	data := testkit.Must(datasets.FromValues(x, []float64{1, 2, 3, 4}))(t)
	m := fit(t, models.Dense(), data)
	var w tally
	require.NoError(t, m.Save(&w))
	assert.Less(t, w.longest, w.total/10)
	assert.Equal(t, predict(t, m, data), predict(t, reloaded(t, m), data))
}
