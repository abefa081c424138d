package datasets_test

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fuzzygrad/fuzzygrad/datasets"
)

var patientSchema = datasets.Schema{Features: []datasets.Field{{Name: "age"}, {Name: "pain", Levels: []string{"dull", "sharp"}}}}

func ExampleFromRecords() {
	table, err := datasets.FromRecords(patientSchema,
		map[string]any{"age": 61, "pain": "sharp", "name": "ignored"},
		map[string]any{"age": nil, "pain": "burning"},
		map[string]any{"age": 40.5, "pain": nil})
	fmt.Println(table.Features[0].Values, table.Features[1].Values, err)
	fmt.Println(table.Notes[0])
	// Output:
	// [61 NaN 40.5] [1 NaN NaN] <nil>
	// column "pain" has 1 row with a value not seen in training ("burning"), which is treated as missing
}

func TestRecordsTakeJSONNumbers(t *testing.T) {
	table, err := datasets.FromRecords(patientSchema, map[string]any{"age": json.Number("61.5"), "pain": "sharp"})
	require.NoError(t, err)
	assert.Equal(t, "age[61.5] pain{dull,sharp}[1] ->", show(table))
}

func TestBadRecordsAreNamed(t *testing.T) {
	for want, records := range map[string][]map[string]any{
		"no rows":            nil,
		`row 2 lacks "pain"`: {{"age": 1, "pain": nil}, {"age": 1}},
		`row 1, column "age": "old" is not a number`: {{"age": "old", "pain": "dull"}},
		`the bool true for "age", which is numeric`:  {{"age": true, "pain": "dull"}},
		`the int 1 for "pain", which is categorical`: {{"age": 61, "pain": 1}},
	} {
		_, err := datasets.FromRecords(patientSchema, records...)
		assert.ErrorContains(t, err, want)
	}
}
