package datasets_test

import (
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fuzzygrad/fuzzygrad/datasets"
)

// joinBlocks reads text in blocks, checks that they make up the table or the
// error of a whole read, and returns that.
func joinBlocks(t *testing.T, text string, schema datasets.Schema, opts ...datasets.Option) (joined *datasets.Table, blocks int, err error) {
	t.Helper()
	whole, wholeErr := datasets.Read(strings.NewReader(text), append(opts, datasets.WithSchema(schema))...)
	for block, err := range datasets.Blocks(strings.NewReader(text), schema, opts...) {
		if err != nil {
			require.Error(t, wholeErr)
			return nil, blocks, err
		}
		require.NoError(t, block.Validate())
		if blocks++; joined != nil {
			for j, c := range joined.Features {
				block.Features[j].Values = append(c.Values, block.Features[j].Values...)
			}
			for j, c := range joined.Targets {
				block.Targets[j].Values = append(c.Values, block.Targets[j].Values...)
			}
			block.Notes, block.Weights = append(joined.Notes, block.Notes...), append(joined.Weights, block.Weights...)
		}
		joined = block
	}
	require.NoError(t, wholeErr)
	require.Equal(t, show(whole), show(joined))
	require.Equal(t, whole.Notes, joined.Notes)
	require.Equal(t, whole.Weights, joined.Weights)
	return joined, blocks, nil
}

func TestBlocksMakeUpTheWhole(t *testing.T) {
	const header = "mass;coat;kind;w\n"
	many := func(row string) string { return strings.Repeat(row+"\n", 5000) }
	for name, c := range map[string]struct {
		text, note, err string
		blocks          int
		first           float64
	}{
		"unseen categories": {text: many("1;curly;cat;1") + "2;bald;dog;2", blocks: 2, first: 1, note: `5001 rows with a value not seen in training ("curly", "bald")`},
		"late unseen class": {text: many("1;long;cat;1") + "2;long;bat;1", blocks: 2, first: 1, note: "never predicted"},
		"late mark":         {text: many("1.234;long;cat;1") + "0,5;long;cat;1", blocks: 1, first: 1234},
		"repeated header":   {text: many("1;long;cat;1") + header + many("1;long;cat;1"), blocks: 3, first: 1, note: "1 line repeating"},
		"percentages":       {text: many("50%;long;cat;1"), blocks: 2, first: 0.5, note: "hundredths"},
		"late word":         {text: many("1;long;cat;1") + "heavy;long;cat;1", blocks: 1, err: `line 5002, column "mass"`},
		"mark changes":      {text: many("1.5;long;cat;1") + "1,5;long;cat;1", blocks: 1, err: "as on line 2"},
		"encoding changes":  {text: many("1;é;cat;1") + "1;\xe9;cat;1", blocks: 1, err: "line 5002 is not valid UTF-8"},
	} {
		t.Run(name, func(t *testing.T) {
			table, blocks, err := joinBlocks(t, header+c.text, pets().Schema(), datasets.Weight("w"))
			assert.Equal(t, c.blocks, blocks)
			if c.err != "" {
				require.ErrorContains(t, err, c.err)
				_, wholeErr := datasets.Read(strings.NewReader(header+c.text), datasets.WithSchema(pets().Schema()))
				assert.EqualError(t, wholeErr, err.Error())
				return
			}
			require.NoError(t, err)
			assert.Equal(t, c.first, table.Features[0].Values[0])
			assertNote(t, table, c.note)
		})
	}
}

func TestAMarkThatComesTooLateIsAnError(t *testing.T) {
	const features = 1000
	table, err := datasets.FromRows([][]float64{make([]float64, features)})
	require.NoError(t, err)
	rest := strings.Repeat("\t", features-2) + "\t1\n"
	text := "1.234" + strings.Repeat("\t1", features-1) + "\n" + strings.Repeat("1.234"+rest, 4500) + "0,5" + rest
	_, blocks, err := joinBlocks(t, text, table.Schema())
	assert.Positive(t, blocks)
	require.ErrorContains(t, err, `line 1, column "x1": "1.234" could have a decimal mark`)
}

func TestAColumnThatFillsLateCannotShiftTheOthers(t *testing.T) {
	_, _, err := joinBlocks(t, strings.Repeat(",1,long,cat\n", 1500)+"7,1,long,cat", pets().Schema())
	require.ErrorContains(t, err, "line 1501 has a value in a column that is blank above it")
}

// endless repeats its text for ever.
type endless string

func (e endless) Read(p []byte) (int, error) { return copy(p, e), nil }

func TestBlocksNeedNoEnd(t *testing.T) {
	limits := datasets.DefaultLimits()
	limits.Bytes, limits.Cells = 100_000, 10
	rows := 0
	for block, err := range datasets.Blocks(io.MultiReader(strings.NewReader("mass,coat\n"), endless("4,long\n")), pets().Schema(), datasets.WithLimits(limits)) {
		require.NoError(t, err)
		if rows += block.Rows(); rows > limits.Bytes {
			break
		}
	}
	assert.Greater(t, rows, limits.Bytes)

	var last error
	for _, err := range datasets.Blocks(endless("\n\n\n"), pets().Schema(), datasets.WithLimits(limits)) {
		last = err
	}
	assert.ErrorContains(t, last, "--limit bytes=N")
}
