package explain_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/internal/index"
	"github.com/fuzzygrad/fuzzygrad/internal/testkit"
	"github.com/fuzzygrad/fuzzygrad/layers"
	"github.com/fuzzygrad/fuzzygrad/models"
	"github.com/fuzzygrad/fuzzygrad/models/explain"
)

func TestHealth(t *testing.T) {
	low, high := gaussian(2, 2), gaussian(8, 2)
	triangle := func(a, b, c float64) layers.Set { return layers.NewSet(layers.Triangle{}, a, b, c) }
	far := square(t)
	far.Features[1].Values[6] = 1000
	for name, c := range map[string]struct {
		onA  []layers.Set
		data *datasets.Table
		want []explain.Warning
	}{
		"sound":             {[]layers.Set{low, high}, square(t), nil},
		"one rule":          {[]layers.Set{low}, square(t), nil},
		"near but distinct": {[]layers.Set{low, high, gaussian(7, 2)}, square(t), nil},
		"rare but alive":    {[]layers.Set{low, high, gaussian(10, 0.1)}, square(t), nil},
		"too few to judge":  {[]layers.Set{low, high}, square(t).Subset([]int{0, 1}), nil},
		"uniform":           {[]layers.Set{gaussian(2, 40), gaussian(8, 40)}, square(t), []explain.Warning{{Fault: explain.UniformWeights}}},
		"dead":              {[]layers.Set{low, gaussian(50, 1), high}, square(t), []explain.Warning{{Fault: explain.DeadRule, Rules: []int{2}}}},
		"dead, no table":    {[]layers.Set{low, gaussian(50, 1), high}, nil, []explain.Warning{{Fault: explain.DeadRule, Rules: []int{2}}}},
		"duplicate":         {[]layers.Set{low, high, gaussian(2.01, 2.01)}, square(t), []explain.Warning{{Fault: explain.DuplicateRules, Rules: []int{1, 3}}}},
		"dominant":          {[]layers.Set{gaussian(12, 1), gaussian(5, 9)}, square(t), []explain.Warning{{Fault: explain.DominantRule, Rules: []int{2}}}},
		"outside":           {[]layers.Set{low, high}, far, []explain.Warning{{Fault: explain.OutsideRange, Rows: []int{6}}}},
		"no gap":            {[]layers.Set{triangle(-1, 0, 6), triangle(4, 10, 11)}, square(t), nil},
		"a gap": {
			[]layers.Set{triangle(-1, 0, 4.5), triangle(5.5, 10, 11)}, square(t).Subset([]int{0, 60, 120}),
			[]explain.Warning{{Fault: explain.NoRuleFires, Rows: []int{1}}},
		},
	} {
		var rules []models.WrittenRule
		for _, set := range c.onA {
			rules = append(rules, models.WrittenRule{If: sets{"a": set, "b": gaussian(5, 100)}})
		}
		var got []explain.Warning
		for _, w := range testkit.Must(explainer(t, written(t, square(t), rules...)).Health(c.data))(t) {
			assert.NotEmpty(t, w.Text)
			w.Text = ""
			got = append(got, w)
		}
		assert.Equal(t, c.want, got, name)
	}
}

func TestRulesThatAllSayTheSameAreInEffectOne(t *testing.T) {
	warnings := testkit.Must(explainer(t, plane(t, 3)).Health(square(t)))(t)
	require.Len(t, warnings, 1)
	assert.Equal(t, explain.SameConclusions, warnings[0].Fault)
	assert.Contains(t, warnings[0].Text, "in effect linear")

	parts := plane(t, 3).Parts()
	parts.Network.Consequent.Bias.Data[0]++
	assert.Empty(t, testkit.Must(explainer(t, testkit.Must(models.New(parts))(t)).Health(square(t)))(t))
}

func TestHealthOfEveryModel(t *testing.T) {
	forEachModel(t, func(t *testing.T, m *models.Model, data *datasets.Table) {
		var unfired []int
		for _, w := range testkit.Must(explainer(t, m).Health(data))(t) {
			assert.NotEqual(t, explain.OutsideRange, w.Fault, "these are the training rows")
			if w.Fault == explain.NoRuleFires {
				unfired = w.Rows
			}
		}
		assert.Len(t, unfired, m.Summary().UnfiredRows)
	})
}

func TestATableOfOneKindOfRowDoesNotCondemnTheModel(t *testing.T) {
	e := explainer(t, written(t, square(t), models.WrittenRule{If: sets{"a": gaussian(2, 1)}}, models.WrittenRule{If: sets{"a": gaussian(8, 1)}}))
	picked, weighted := square(t).Subset(index.Below(22)), square(t) // a is 0 or 1
	weighted.Weights = append(slices.Repeat([]float64{1}, 22), make([]float64, 99)...)
	for _, data := range []*datasets.Table{picked, weighted} {
		warnings := testkit.Must(e.Health(data))(t)
		require.Len(t, warnings, 1, "the second rule is not dead")
		assert.Equal(t, explain.DominantRule, warnings[0].Fault)
		assert.Contains(t, warnings[0].Text, "in effect a constant on these rows")
	}
}
