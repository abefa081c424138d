package explain

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/internal/testkit"
	"github.com/fuzzygrad/fuzzygrad/models"
)

func TestTheSetsOfAWideRuleAreEvaluatedInBlocks(t *testing.T) {
	const features = 5000
	x := make([][]float64, 6)
	for i := range x {
		for d := range features {
			x[i] = append(x[i], math.Sin(float64(i*features+d)))
		}
	}
	spec := models.HTSK()
	spec.Rules, spec.Epochs, spec.Validation = 2, 1, 0
	data := testkit.Must(datasets.FromValues(x, []float64{1, 2, 3, 4, 5, 6}))(t)
	e := testkit.Must(New(testkit.Must(spec.Fit(t.Context(), data))(t)))(t)

	clauses, waiting, most := e.clauses(0), 0, 0
	require.NoError(t, e.evaluate(clauses, func(j int) []float64 {
		for clauses[waiting].logDegrees != nil {
			waiting++
		}
		most = max(most, j-waiting)
		return e.view.cells(j)
	}))
	assert.Less(t, most, 2000, "the sets in one graph")
	for _, j := range []int{0, most - 1, most, features - 1} {
		centre, spread := clauses[j].sets[0].Set.Summary()
		z := (e.view.coded(j, e.view.cells(j)[3]) - centre) / spread
		assert.InDelta(t, -z*z/2, clauses[j].logDegrees[3], 1e-9)
	}
}
