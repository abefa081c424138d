package evaluate_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/internal/index"
	"github.com/fuzzygrad/fuzzygrad/internal/testkit"
	"github.com/fuzzygrad/fuzzygrad/models"
	"github.com/fuzzygrad/fuzzygrad/models/evaluate"
)

func thrice(data *datasets.Table) *datasets.Table {
	return data.Subset(slices.Repeat(index.Below(data.Rows()), 3))
}

// drawn returns 1,000 independent rows of two classes.
func drawn(t *testing.T, row func(class int, rng *rand.Rand) []float64) *datasets.Table {
	rng, x, labels := rand.New(rand.NewPCG(0, 0)), make([][]float64, 1000), make([]string, 1000)
	for i := range x {
		x[i], labels[i] = row(i%2, rng), strconv.Itoa(i%2)
	}
	return testkit.Must(datasets.FromLabels(x, labels))(t)
}

func TestCopiedRowsGetANoteAndChanceRepeatsDoNot(t *testing.T) {
	load := func(name string) *datasets.Table { return testkit.Must(datasets.Load(name))(t) }
	grouped := thrice(load("wine"))
	for row := range grouped.Rows() {
		grouped.Groups = append(grouped.Groups, strconv.Itoa(row%178))
	}
	gaps := drawn(t, func(_ int, rng *rand.Rand) []float64 { return []float64{rng.Float64(), rng.Float64(), math.NaN()} })
	indicators := drawn(t, func(class int, rng *rand.Rand) []float64 { // no two rows differ in just one column
		row := make([]float64, 6)
		row[rng.IntN(4)], row[4+class] = 1, 1
		return row
	})
	votes := drawn(t, func(class int, rng *rand.Rand) (row []float64) { // independent columns would never repeat
		for range 30 {
			row = append(row, float64((class+rng.IntN(30)/29)%2))
		}
		return row
	})
	for _, c := range []struct {
		name  string
		data  *datasets.Table
		noted bool
	}{
		{"classes, three times", thrice(load("wine")), true},
		{"few digits, three times", thrice(load("iris")), true},
		{"quantities, three times", thrice(load("diabetes")), true},
		{"missing cells, three times", thrice(gaps), true},
		{"copies kept together", grouped, false},
		{"one pair of equal rows", load("iris"), false},
		{"few values", indicators, false},
		{"dependent columns", votes, false},
	} {
		t.Run(c.name, func(t *testing.T) {
			if notes := evaluate.KFold(10, 2).Notes(c.data); !c.noted {
				assert.Empty(t, notes)
			} else if assert.Len(t, notes, 1) {
				assert.Regexp(t, `^in 10 folds, (9[89]|100)% of the test rows .*--group`, notes[0])
			}
		})
	}
}

func TestCrossValidationNotesCopiedRows(t *testing.T) {
	data := thrice(testkit.Must(datasets.Load("iris"))(t))
	r := testkit.Must(evaluate.CrossValidate(t.Context(), models.Linear(), data, evaluate.Holdout(0.2, 1)))(t)
	require.NotEmpty(t, r.Notes)
	assert.Contains(t, r.Notes[0], "of the test rows also stand among the training rows")
}

func TestRepeatNotesGivesTheShare(t *testing.T) {
	wine := testkit.Must(datasets.Load("wine"))(t)
	rows := index.Below(wine.Rows())
	train, test := wine.Subset(rows[:100]), wine.Subset(rows[90:130])
	slices.Reverse(test.Features) // columns are matched by name
	notes := evaluate.RepeatNotes(train, test)
	require.Len(t, notes, 1)
	assert.Regexp(t, `^25% `, notes[0])

	for _, other := range []*datasets.Table{wine.Subset(rows[100:]), wine.Subset(nil), {Features: wine.Features}, nil} {
		assert.Empty(t, evaluate.RepeatNotes(train, other))
	}
	assert.Empty(t, evaluate.RepeatNotes(nil, test))
}
