package main

import (
	"bytes"
	"encoding/json"
	"fmt"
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

// scores returns, for each of the keys accuracy and r2, its values in the output of -json.
func scores(t *testing.T, stdout string) map[string][]float64 {
	all := map[string][]float64{}
	for line := range bytes.Lines([]byte(stdout)) {
		var row map[string]any
		require.NoError(t, json.Unmarshal(line, &row))
		for _, key := range []string{"accuracy", "r2"} {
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
	assert.Regexp(t, `\| counts \| 30 \| 1 \| [\d.]+ \|  \|`, stderr)
	assert.Contains(t, stderr, "error: bad: ")
	for _, key := range strings.Fields("dataset model setting article task rules std seconds linear tree forest") {
		assert.Contains(t, stdout, `"`+key+`":`, "scripts rely on the keys")
	}
	_, _, code = try(t, "-data", dir, "-datasets", "counts", "-repeats", "1", "-seed", "1", "-threads", "1")
	assert.Zero(t, code, "and on the flags")

	_, stderr, code = try(t, "-data", dir, "-datasets", "wine")
	assert.Equal(t, 1, code)
	assert.Contains(t, stderr, `no table "wine"`)
	_, _, code = try(t, "-repeats", "0")
	assert.Equal(t, 2, code)
}

func TestFloors(t *testing.T) {
	dir := os.Getenv("FUZZYGRAD_DATA")
	if dir == "" || testing.Short() {
		t.Skip("runs the whole benchmark: needs its 42 tables in $FUZZYGRAD_DATA, and no -short")
	}
	baselines, err := readBaselines()
	require.NoError(t, err)
	var names []string
	for id := range baselines {
		names = append(names, id.name)
	}
	stdout, stderr, code := try(t, "-data", dir, "-datasets", strings.Join(names, ","), "-json")
	require.Zero(t, code, stderr)
	all := scores(t, stdout)
	require.Equal(t, []int{37, 5}, []int{len(all["accuracy"]), len(all["r2"])})
	assert.GreaterOrEqual(t, stat.Mean(all["accuracy"], nil), 87.7)
	assert.GreaterOrEqual(t, stat.Mean(all["r2"], nil), 0.745)
}
