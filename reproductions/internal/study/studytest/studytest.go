// Package studytest runs the reproductions in tests, with no network.
package studytest

import (
	"bytes"
	"encoding/json"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fuzzygrad/fuzzygrad/reproductions/internal/study"
)

// Run runs a command, by default on an empty data folder.
func Run(t *testing.T, c study.Command, args ...string) (stdout, stderr string, code int) {
	t.Helper()
	t.Setenv("FUZZYGRAD_OFFLINE", "1")
	var out, errs bytes.Buffer
	code = c.Run(t.Context(), append([]string{"-data", t.TempDir()}, args...), &out, &errs)
	return out.String(), errs.String(), code
}

// CheckFlags checks that a command has the flags that the docs show: the common ones and its own.
func CheckFlags(t *testing.T, c study.Command, own ...string) {
	t.Helper()
	_, help, _ := Run(t, c, "-h")
	for _, name := range append(own, "data", "datasets", "repeats", "seed", "threads", "json") {
		assert.Regexp(t, `(?m)^  -`+name+`\s`, help)
	}
}

// Keys returns the keys of a result's JSON object.
func Keys(t *testing.T, result any) []string {
	t.Helper()
	text, err := json.Marshal(result)
	require.NoError(t, err)
	var object map[string]any
	require.NoError(t, json.Unmarshal(text, &object))
	return slices.Sorted(maps.Keys(object))
}

// Rows runs a command with -json and returns its results, which must have the keys that the docs show.
func Rows(t *testing.T, c study.Command, args ...string) map[study.Key]study.Row {
	t.Helper()
	stdout, stderr, code := Run(t, c, append(args, "-json")...)
	require.Zero(t, code, stderr)
	rows := map[study.Key]study.Row{}
	for line := range bytes.Lines([]byte(stdout)) {
		var row study.Row
		require.NoError(t, json.Unmarshal(line, &row))
		require.Subset(t, Keys(t, json.RawMessage(line)),
			strings.Fields("dataset model setting article accuracy std std_repeats weighted_f1 rules seconds"))
		require.NotContains(t, rows, row.Key)
		rows[row.Key] = row
	}
	return rows
}

// Data returns the folder of the articles' data sets, or skips the test.
func Data(t *testing.T) string {
	t.Helper()
	dir := os.Getenv("FUZZYGRAD_DATA")
	if dir == "" || testing.Short() {
		t.Skip("runs an article's whole protocol: needs its data sets in $FUZZYGRAD_DATA, and no -short")
	}
	return dir
}

// Key returns the key of a result.
func Key(dataset, model, setting string) study.Key {
	return study.Key{Dataset: dataset, Model: model, Setting: setting}
}

// CheckFloors checks that there is a result for each floor, with at least that accuracy.
func CheckFloors(t *testing.T, rows map[study.Key]study.Row, floors study.Figures) {
	t.Helper()
	accuracies := map[[2]string]float64{}
	for key, row := range rows {
		accuracies[[2]string{key.Dataset, key.Column()}] = row.Accuracy
	}
	for dataset, columns := range floors {
		for column, floor := range columns {
			assert.GreaterOrEqual(t, accuracies[[2]string{dataset, column}], floor, "%s, %s", dataset, column)
		}
	}
}
