package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/stat"
)

func try(t *testing.T, args ...string) (stdout, stderr string, code int) {
	var out, errs bytes.Buffer
	code = run(t.Context(), args, &out, &errs)
	return out.String(), errs.String(), code
}

// scores returns, for each metric, its values in the output of -json.
func scores(t *testing.T, stdout string) map[string][]float64 {
	all := map[string][]float64{}
	for line := range bytes.Lines([]byte(stdout)) {
		var row map[string]any
		require.NoError(t, json.Unmarshal(line, &row))
		for _, key := range []string{"accuracy", "roc_auc", "r2", "rules", "conditions", "short"} {
			if v, ok := row[key].(float64); ok {
				all[key] = append(all[key], v)
			}
		}
	}
	return all
}

func TestAFolderOfTables(t *testing.T) {
	dir, counts := t.TempDir(), "x,target\n"
	for i := range 30 { // whole numbers, which only the column's name makes quantities
		counts += fmt.Sprintf("%d.5,%d\n", i%6, i%6)
	}
	iris, err := os.ReadFile("../../datasets/embedded/iris.csv")
	require.NoError(t, err)
	for name, content := range map[string]string{"iris.csv": string(iris), "counts.csv": counts, "bad.csv": "x,class\n", "README.md": "-"} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
	}

	stdout, stderr, code := try(t, "-data", dir, "-json")
	assert.Equal(t, 1, code)
	assert.InDeltaSlice(t, []float64{96}, scores(t, stdout)["accuracy"], 3)
	assert.InDeltaSlice(t, []float64{1}, scores(t, stdout)["r2"], 0.01)
	assert.Regexp(t, `\| iris \| 150 \| 4 \| 9\d\.\d\d \| 96.00 \| 94.00 \| 94.00 \| [+-]\d`, stderr)
	assert.Regexp(t, `\| counts \| 30 \| 1 \| [\d.]+ \|\n`, stderr)
	assert.Contains(t, stderr, "error: bad: ")
	for _, key := range strings.Fields("dataset model setting article rules std seconds") {
		assert.Contains(t, stdout, `"`+key+`":`, "the docs show this key")
	}
	_, _, code = try(t, "-data", dir, "-datasets", "counts", "-repeats", "1", "-seed", "1", "-threads", "1")
	assert.Zero(t, code, "and these flags")

	_, stderr, code = try(t, "-data", dir, "-datasets", "wine")
	assert.Equal(t, 1, code)
	assert.Contains(t, stderr, `no table "wine"`)
	_, _, code = try(t, "-repeats", "0")
	assert.Equal(t, 2, code)
}

func TestFixedFolds(t *testing.T) {
	assert.Equal(t, []int{1, 6}, fixedFolds(7)[1].Test)
	assert.Equal(t, []int{0, 2, 3, 4, 5}, fixedFolds(7)[1].Train)
	assert.Len(t, fixedFolds(2499), 5)
	assert.Len(t, fixedFolds(2500), 2)

	args := []string{"-data", "../../datasets/embedded", "-datasets", "iris", "-fixed-folds"}
	stdout, stderr, code := try(t, append(args, "-model", "htsk", "-json")...)
	require.Zero(t, code, stderr)
	assert.InDeltaSlice(t, []float64{1}, scores(t, stdout)["roc_auc"], 0.05)
	assert.Contains(t, stdout, `"model":"htsk"`)
	assert.Contains(t, stderr, "| ROC AUC | Rows | Features | htsk |\n")
	assert.Contains(t, stderr, "**mean of 1**")

	for _, wrong := range [][]string{{"-repeats", "2"}, {"-model", "none"}} {
		_, _, code = try(t, append(args, wrong...)...)
		assert.Equal(t, 2, code, wrong)
	}
}

func TestTheMeansMeetTheirFloors(t *testing.T) {
	type bounds = map[string]float64
	for _, c := range []struct {
		model       string
		fixed       bool
		least, most bounds
	}{
		{"dense", false, bounds{"accuracy": 88.05, "r2": 0.763}, nil},
		{"dense", true, bounds{"roc_auc": 0.857, "r2": 0.603}, nil},
		{"short", true, bounds{"roc_auc": 0.857, "r2": 0.610}, bounds{"rules": 14, "conditions": 24}},
		{"auto", false, bounds{"accuracy": 87.5, "r2": 0.750}, nil},
		{"auto", true, bounds{"roc_auc": 0.858, "r2": 0.615, "mostly short": 24.0 / 34}, nil},
	} {
		t.Run(fmt.Sprint(c.model, ", fixed folds ", c.fixed), func(t *testing.T) {
			variable, tables := "FUZZYGRAD_DATA", 42
			if c.fixed {
				variable, tables = "FUZZYGRAD_TABLES", 34
			}
			if os.Getenv(variable) == "" || testing.Short() {
				t.Skipf("runs a whole benchmark: needs its tables in $%s, and no -short", variable)
			}
			stdout, stderr, code := try(t, "-model", c.model, fmt.Sprint("-fixed-folds=", c.fixed), "-data", os.Getenv(variable), "-json")
			t.Log("\n" + stderr)
			require.Zero(t, code)
			all := scores(t, stdout)
			require.Len(t, all["rules"], tables)
			for _, share := range all["short"] {
				all["mostly short"] = append(all["mostly short"], math.Round(share-0.05))
			}
			for key, floor := range c.least {
				assert.GreaterOrEqual(t, stat.Mean(all[key], nil), floor, key)
			}
			for key, ceiling := range c.most {
				assert.LessOrEqual(t, stat.Mean(all[key], nil), ceiling, key)
			}
		})
	}
}
