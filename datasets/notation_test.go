package datasets_test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fuzzygrad/fuzzygrad/datasets"
)

func TestTheDecimalMarkIsRemembered(t *testing.T) {
	comma := read(t, "km\tage\tprice\n15.824\t2,0\t27,42").Schema()
	point := read(t, "km\tage\tprice\n15,824\t2.0\t27.42").Schema()
	none := datasets.Schema{Features: []datasets.Field{{Name: "km"}, {Name: "age"}}}
	for name, c := range map[string]struct {
		schema datasets.Schema
		text   string
		opts   options
		want   float64 // 0 if --decimal is asked for
	}{
		"as in training":           {schema: comma, text: "km\tage\n120.500\t5", want: 120500},
		"as in training, a point":  {schema: point, text: "km\tage\n120,500\t5", want: 120500},
		"semicolons":               {schema: comma, text: "km;age\n120,500;5", want: 120.5},
		"a mark of its own":        {schema: comma, text: "km\tage\n120.500\t5.5", want: 120.5},
		"an option":                {schema: comma, text: "km\tage\n120.500\t5", opts: options{datasets.Decimal('.')}, want: 120.5},
		"commas speak for a point": {schema: comma, text: "km,age\n120.500,5"},
		"semicolons for a comma":   {schema: point, text: "km;age\n120,500;5"},
		"none known":               {schema: none, text: "km\tage\n120.500\t5", want: 120.5},
		"none known, in doubt":     {schema: none, text: "km\tage\n120,500\t5"},
	} {
		t.Run(name, func(t *testing.T) {
			table, _, err := joinBlocks(t, c.text, c.schema, c.opts...)
			if c.want == 0 {
				require.ErrorContains(t, err, "give --decimal")
				return
			}
			require.NoError(t, err)
			assert.Equal(t, c.want, table.Features[0].Values[0])
		})
	}

	record := map[string]any{"km": "120.500", "age": "2.5"}
	table, err := datasets.FromRecords(comma, record)
	require.NoError(t, err)
	assert.Equal(t, "km[120500] age[2.5] ->", show(table))
	_, err = datasets.FromRecords(none, record)
	assert.ErrorContains(t, err, `row 1, column "km": "120.500" could have a decimal mark`)
}

func TestNotationSurvivesCopiesAndIsValidated(t *testing.T) {
	table := read(t, "day;x;y\n31.01.2024;0,5;a", datasets.Missing("-"))
	conformed, err := table.Conform(table.Schema())
	require.NoError(t, err)
	relabelled, err := table.Relabel(map[string]string{"a": "a"})
	require.NoError(t, err)
	for _, copied := range []*datasets.Table{table, table.Subset([]int{0}), conformed, relabelled} {
		saved, err := json.Marshal(copied.Schema())
		require.NoError(t, err)
		assert.JSONEq(t, `{"features": [
			{"name": "day", "unit": "date", "dates": "dmy", "missing": ["-"]}, {"name": "x", "decimal": ",", "missing": ["-"]}
		], "targets": [{"name": "y", "levels": ["a"], "missing": ["-"]}]}`, string(saved))
	}

	for want, f := range map[string]datasets.Field{
		`unit "week"`:      {Unit: "week"},
		`unit "date"`:      {Unit: datasets.Date, Levels: []string{"a"}},
		`decimal mark ";"`: {Decimal: ";"},
		`date order "ymd"`: {Unit: datasets.Date, Dates: "ymd"},
		`date order "dmy"`: {Dates: datasets.DayFirst},
	} {
		damaged := datasets.Table{Features: columns(datasets.Column{Field: f, Values: []float64{0}})}
		assert.ErrorContains(t, damaged.Validate(), want)
	}
}
