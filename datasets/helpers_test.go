package datasets_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fuzzygrad/fuzzygrad/datasets"
)

type options = []datasets.Option

func read(t *testing.T, text string, opts ...datasets.Option) *datasets.Table {
	t.Helper()
	table, err := datasets.Read(strings.NewReader(text), opts...)
	require.NoError(t, err)
	require.NoError(t, table.Validate())
	return table
}

// show prints a table on one line, which unlike its values can be compared when
// some are NaN: "x[1 NaN] colour{blue,red}[1 0] -> y[2 3]".
func show(table *datasets.Table) string {
	var parts []string
	add := func(columns []datasets.Column) {
		for _, c := range columns {
			levels := ""
			if c.Levels != nil {
				levels = "{" + strings.Join(c.Levels, ",") + "}"
			}
			parts = append(parts, fmt.Sprint(c.Name, levels, c.Values))
		}
	}
	add(table.Features)
	parts = append(parts, "->")
	add(table.Targets)
	return strings.Join(parts, " ")
}

// assertNote checks that there is one note and it holds want, or that there is
// none if want is empty.
func assertNote(t *testing.T, table *datasets.Table, want string) {
	t.Helper()
	if want == "" {
		assert.Empty(t, table.Notes)
	} else if assert.Len(t, table.Notes, 1) {
		assert.Contains(t, table.Notes[0], want)
	}
}

func numeric(name string, values ...float64) datasets.Column {
	return datasets.Column{Field: datasets.Field{Name: name}, Values: values}
}

func categorical(name, levels string, values ...float64) datasets.Column {
	return datasets.Column{Field: datasets.Field{Name: name, Levels: strings.Split(levels, ",")}, Values: values}
}

func columns(c ...datasets.Column) []datasets.Column { return c }

// pets returns a small table with a column of each type and a missing cell.
func pets() *datasets.Table {
	return &datasets.Table{
		Features: columns(numeric("mass", 4, math.NaN(), 30), categorical("coat", "long,short", 1, 0, 1)),
		Targets:  columns(categorical("kind", "cat,dog", 0, 0, 1)),
	}
}

func gzipped(t *testing.T, text string) string {
	t.Helper()
	var b bytes.Buffer
	w := gzip.NewWriter(&b)
	_, err := w.Write([]byte(text))
	require.NoError(t, err)
	require.NoError(t, w.Close())
	return b.String()
}
