package explain_test

import (
	"math"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/graph"
	"github.com/fuzzygrad/fuzzygrad/internal/testkit"
	"github.com/fuzzygrad/fuzzygrad/layers"
	"github.com/fuzzygrad/fuzzygrad/models"
)

func fullText(t *testing.T, m *models.Model) string {
	var text strings.Builder
	require.NoError(t, explainer(t, m).WriteFull(&text))
	return text.String()
}

func cellsOf(data *datasets.Table, row int) map[string]string {
	cells := map[string]string{}
	for _, c := range data.Features {
		switch v := c.Values[row]; {
		case math.IsNaN(v):
			cells[c.Name] = ""
		case c.Levels != nil:
			cells[c.Name] = c.Levels[int(v)]
		default:
			cells[c.Name] = strconv.FormatFloat(v, 'g', -1, 64)
		}
	}
	return cells
}

func checkByHand(t *testing.T, m *models.Model, data *datasets.Table, rows int) {
	tolerance := 1e-8
	if m.Summary().Precision == graph.Float32 {
		tolerance = 1e-5
	}
	r, want := newReader(fullText(t, m)), testkit.Must(m.Predict(data))(t)
	for row := range rows {
		scores, probabilities := r.predict(cellsOf(data, row))
		require.Len(t, scores, len(m.Outputs()))
		for k, o := range m.Outputs() {
			require.InDelta(t, want.Values.At(row, k), scores[k], tolerance*o.Scale, "row %d", row)
			if want.Probabilities != nil && !math.IsNaN(probabilities[k]) { // the calculator's exp can overflow
				require.InDelta(t, want.Probabilities.At(row, k), probabilities[k], 100*tolerance, "row %d", row)
			}
		}
	}
}

func TestFullRulesWorkedByHandGiveTheModelsOutput(t *testing.T) {
	forEachModel(t, func(t *testing.T, m *models.Model, data *datasets.Table) {
		checkByHand(t, m, data, 16) // which have a missing cell in each column
	})
}

func TestFullRulesCoverMixedSetsAnyValuesAndRuleFactors(t *testing.T) {
	data := houses(t, datasets.Classification)
	parts := written(t, data,
		models.WrittenRule{If: sets{"price": layers.NewSet(layers.Trapezoid{}, 249000, 249000, 251000, 255000)}, Is: map[string]string{"kind": "villa"}, Class: "very dear"},
		models.WrittenRule{If: sets{"price": gaussian(245000, 2000)}, Is: map[string]string{"garden": "no"}, Class: "cheap"},
		models.WrittenRule{Class: "fair"},
	).Parts()
	parts.Network.Antecedent.TNorm, parts.Network.Antecedent.Base.Weight = layers.GeometricMean{}, []float64{1, 0.5, 0.1}
	m := testkit.Must(models.New(parts))(t)
	checkByHand(t, m, data, data.Rows())
	assert.Contains(t, fullText(t, m), "trapezoid(a = 249000, b = 249000, c = 251000, d = 255000)")
}

func TestTheTestedModelsHaveWhatTheirNamesSay(t *testing.T) {
	data := houses(t, datasets.Regression)
	for name, want := range map[string]string{
		"support": "{term 1} = s^5", "order 3": " × (price - 2", "front": "These rules are about learned features",
		"layer norm": "Layer normalisation cannot be folded", "weight norm": "weights cannot be folded",
	} {
		assert.Contains(t, fullText(t, testkit.Must(specs()[name].Fit(t.Context(), data))(t)), want, name)
	}
}

type cauchy struct{ Power float64 }

func (c cauchy) LogDegree(x, centre, spread graph.Expr) graph.Expr {
	return x.Sub(centre).Div(spread).Square().Log1p().Scale(-c.Power)
}

func TestACustomSetIsNamedAndNotGuessedAt(t *testing.T) {
	spec := brief(models.HTSK(), func(s *models.Spec) { s.Membership = cauchy{2} })
	text := fullText(t, testkit.Must(spec.Fit(t.Context(), square(t)))(t))
	assert.Contains(t, text, "what the custom component explain_test.cauchy computes")
	assert.Regexp(t, `a is [a-z ]+: explain_test.cauchy\(centre = \S+, spread = \S+, Power = 2\)`, text)
}

type describedCauchy struct{ cauchy }

func (describedCauchy) Describe() (name, formula string) {
	return "cauchy", "1 / (1 + ((x - centre) / spread)^2)^2"
}

func TestACustomSetBringsItsFormula(t *testing.T) {
	data := square(t)
	spec := brief(models.HTSK(), func(s *models.Spec) { s.Membership = describedCauchy{cauchy{2}} })
	checkByHand(t, testkit.Must(spec.Fit(t.Context(), data))(t), data, 20)
}

type narrowed struct{ layers.Gaussian }

func (n narrowed) LogDegree(x, centre, spread graph.Expr) graph.Expr {
	return n.Gaussian.LogDegree(x, centre, spread).Scale(2)
}

func TestAnInheritedFormulaIsNotPrinted(t *testing.T) {
	spec := brief(models.HTSK(), func(s *models.Spec) { s.Membership = narrowed{} })
	assert.Contains(t, fullText(t, testkit.Must(spec.Fit(t.Context(), square(t)))(t)), "what the custom component explain_test.narrowed computes")
}

func TestBuiltinComponentsDescribeThemselvesByTheirNamesInFiles(t *testing.T) {
	for name, component := range layers.Builtin() {
		switch component.(type) {
		case layers.RuleLayer, layers.Sequential:
		default:
			require.Implements(t, (*layers.Describer)(nil), component)
			described, _ := component.(layers.Describer).Describe()
			assert.Equal(t, name, described)
		}
	}
}
