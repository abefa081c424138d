package explain_test

import (
	"context"
	"math"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/graph"
	"github.com/fuzzygrad/fuzzygrad/internal/testkit"
	"github.com/fuzzygrad/fuzzygrad/layers"
	"github.com/fuzzygrad/fuzzygrad/models"
	"github.com/fuzzygrad/fuzzygrad/models/explain"
)

func contribution(x *explain.Explanation, feature string) explain.Contribution {
	return x.Contributions[slices.IndexFunc(x.Contributions, func(c explain.Contribution) bool { return c.Feature == feature })]
}

func TestContributionsLeadFromTheAverageRowToTheScore(t *testing.T) {
	forEachModel(t, func(t *testing.T, m *models.Model, data *datasets.Table) {
		// A row of missing cells stands at the training mean, once its marks are moved there too.
		parts := m.Parts()
		for i, in := range parts.Inputs {
			if in.Missing {
				parts.Inputs[i].Offset += 1 - in.Mean
			}
		}
		unmarked := testkit.Must(models.New(parts))(t)
		average := data.Subset([]int{0})
		for _, column := range average.Features {
			column.Values[0] = math.NaN()
		}
		e, p, weights := explainer(t, m), testkit.Must(m.Predict(data))(t), testkit.Must(m.RuleWeights(data))(t)
		atMean, saysAtMean := testkit.Must(unmarked.Predict(average))(t), testkit.Must(unmarked.RuleOutputs(average))(t)[0]
		for row := range 4 {
			x := testkit.Must(e.Row(data, row))(t)
			k := max(0, slices.Index(m.Classes(), x.Class))
			tolerance := 1e-9 * m.Outputs()[k].Scale
			if m.Summary().Precision == graph.Float32 {
				tolerance *= 1e4
			}
			require.Equal(t, p.Values.At(row, k), x.Score)
			require.Equal(t, weights.RawRowView(row), x.RuleWeights)
			require.Len(t, x.Contributions, len(m.Schema().Features))
			direct, byRules := 0.0, 0.0
			for _, c := range x.Contributions {
				direct, byRules = direct+c.Direct, byRules+c.ByRules
			}
			assert.InDelta(t, x.Score, x.Baseline+direct+x.Raised, 1e-12*max(1, math.Abs(x.Score)))
			assert.InDelta(t, x.Baseline, x.Average+byRules, 1e-12*max(1, math.Abs(x.Score)))
			assert.InDelta(t, atMean.Values.At(0, k), x.Average, tolerance)
			if n := m.Network(); n.At(layers.AtWeights) == nil && n.Antecedent.Normaliser != (layers.Unnormalised{}) {
				baseline := 0.0
				for r, w := range x.RuleWeights {
					baseline += w * saysAtMean.At(r, k)
				}
				assert.InDelta(t, baseline, x.Baseline, tolerance)
			}
			assert.NotRegexp(t, `NaN|Inf|%!`, x.String())
		}
	})
}

// polynomial returns a model of one rule on unscaled a and b, whose means are 5.
func polynomial(t *testing.T, order int, slopes ...float64) *models.Model {
	parts := plane(t, 1).Parts()
	for i := range parts.Inputs {
		parts.Inputs[i].Offset, parts.Inputs[i].Scale = 5, 1
	}
	parts.Outputs[0].Offset, parts.Outputs[0].Scale = 0, 1
	parts.Network.Consequent = *testkit.Must(layers.NewConsequent(1, 2, 1, order))(t)
	copy(parts.Network.Consequent.Slope.Data, slopes)
	return testkit.Must(models.New(parts))(t)
}

func TestAProductIsSharedByItsPowers(t *testing.T) {
	// With u = a - 5 = 2 and v = b - 5 = 3: y = 10u + u²v = 20 + 12.
	m := polynomial(t, 3, 10, 0, 0, 0, 0, 0, 1)
	x := testkit.Must(explainer(t, m).Row(read(t, "a,b\n7,8\n", datasets.WithSchema(m.Schema())), 0))(t)
	assert.InDelta(t, 20+8, contribution(x, "a").Direct, 1e-12)
	assert.InDelta(t, 4, contribution(x, "b").Direct, 1e-12)
}

func TestRulesOfOrderZeroActByChoiceAlone(t *testing.T) {
	data := square(t)
	for name, pair := range map[string][2]layers.Set{
		"smooth": {gaussian(0, 3), gaussian(10, 3)},
		"a step": {layers.NewSet(layers.FallingRamp{}, 6.5, 6.5), layers.NewSet(layers.RisingRamp{}, 6.5, 6.5)},
	} {
		m := written(t, data,
			models.WrittenRule{If: sets{"a": pair[0], "b": gaussian(5, 9)}, Values: []float64{0}},
			models.WrittenRule{If: sets{"a": pair[1], "b": gaussian(5, 9)}, Values: []float64{30}})
		e := explainer(t, m)
		x := testkit.Must(e.Row(data, 120))(t)
		assert.Equal(t, x.Score, x.Baseline, name)
		assert.Greater(t, contribution(x, "a").ByRules, 14.0, name)
		assert.InDelta(t, 0, contribution(x, "b").ByRules, 1e-9, name)
		assert.Equal(t, 2, x.Fired[0].Rule, name)
		assert.InDelta(t, 1, testkit.Must(e.Importance(t.Context(), data))(t)[0].Share, 1e-9, name)
	}
}

func TestAnotherClassOrTargetCanBeExplained(t *testing.T) {
	data := houses(t, datasets.Regression)
	m := testkit.Must(brief(models.HTSK()).Fit(t.Context(), data))(t)
	x := testkit.Must(explainer(t, m).RowFor(data, 1, "tax"))(t)
	assert.Equal(t, testkit.Must(m.Predict(data))(t).Values.At(1, 1), x.Score)
	assert.Contains(t, x.String(), "the model predicts that tax is")
}

func TestARowOutOfRangeIsNamed(t *testing.T) {
	m := plane(t, 2)
	x := testkit.Must(explainer(t, m).Row(read(t, "a,b\n5,5\n500,5\n", datasets.WithSchema(m.Schema())), 1))(t)
	assert.Equal(t, []string{"the row is far outside the training range, so the prediction is a guess: a (500, against 0 to 10)"}, x.Notes)
}

func TestImportanceIsTheMeanSizeOfTheContributions(t *testing.T) {
	data, e := square(t), explainer(t, polynomial(t, 1, 1, 2))
	ranking := testkit.Must(e.Importance(t.Context(), data))(t)
	assert.Equal(t, "b", ranking[0].Feature)
	assert.InDelta(t, 2*30.0/11, ranking[0].Effects[0], 1e-9)
	assert.InDelta(t, 2.0/3, ranking[0].Share, 1e-9)

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := e.Importance(ctx, data)
	assert.ErrorIs(t, err, context.Canceled)
}

func TestAConstantColumnHasNoImportance(t *testing.T) {
	forEachModel(t, func(t *testing.T, m *models.Model, data *datasets.Table) {
		data = data.Subset([]int{1, 2, 4, 5, 7})
		data.Features[0].Values = []float64{251234.7, 251234.7, math.NaN(), 251234.7, 251234.7} // which did vary in training
		if name := m.Summary().Model; name == "auto" || name == "dense" {                       // to such a model a missing price is another value
			data.Features[0].Values[2] = 251234.7
		}
		ranking, total := testkit.Must(explainer(t, m).Importance(t.Context(), data))(t), 0.0
		require.Len(t, ranking, len(data.Features))
		for _, f := range ranking {
			if total += f.Share; f.Feature == "price" || f.Feature == "planet" {
				assert.Zero(t, f.Share, f.Feature)
			}
		}
		if ranking[0].Share > 0 {
			assert.InDelta(t, 1, total, 1e-9)
		}
	})
}

func TestAnExplainerIsSafeForConcurrentUse(t *testing.T) {
	data, m := square(t), plane(t, 3)
	want, e := testkit.Must(explainer(t, m).Row(data, 7))(t), explainer(t, m)
	var group sync.WaitGroup
	for range 8 {
		group.Go(func() {
			got, err := e.Row(data, 7)
			assert.NoError(t, err)
			assert.Equal(t, want, got)
		})
	}
	group.Wait()
}

func TestAFeatureIsRankedEvenIfTheTableHasItAsATarget(t *testing.T) {
	data, e := square(t), explainer(t, polynomial(t, 1, 1, 2))
	want := testkit.Must(e.Importance(t.Context(), data))(t)
	data.Features, data.Targets = data.Features[:1], data.Features[1:]
	assert.Equal(t, want, testkit.Must(e.Importance(t.Context(), data))(t))
}
