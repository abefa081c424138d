package explain_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/internal/testkit"
	"github.com/fuzzygrad/fuzzygrad/models"
	"github.com/fuzzygrad/fuzzygrad/models/explain"
)

// deliveries has orders from 2024-01-01 on, which arrive after their wait and two days.
func deliveries() *datasets.Table {
	ordered := datasets.Column{Field: datasets.Field{Name: "ordered", Unit: datasets.Date}}
	wait := datasets.Column{Field: datasets.Field{Name: "wait", Unit: datasets.Duration}}
	arrived := datasets.Column{Field: datasets.Field{Name: "arrived", Unit: datasets.Date}}
	for i := range 100 {
		day, hours := float64(19723+3*i), float64(i*7%10*24)
		ordered.Values, wait.Values, arrived.Values = append(ordered.Values, day), append(wait.Values, 3600*hours), append(arrived.Values, day+hours/24+2)
	}
	return &datasets.Table{Features: []datasets.Column{ordered, wait}, Targets: []datasets.Column{arrived}}
}

func TestDatesAndDurationsAreShownAsSuch(t *testing.T) {
	data := deliveries()
	rule := models.WrittenRule{If: sets{"ordered": gaussian(19753.3, 30), "wait": gaussian(200*3600, 5400)}, Values: []float64{19760.2}}
	linear := testkit.Must(models.Linear().Fit(t.Context(), data))(t)
	for name, c := range map[string]struct {
		text string
		want []string
	}{
		"conditions": {testkit.Must(explainer(t, written(t, data, rule)).Rules(nil, explain.Brief()))(t).String(), []string{
			`ordered is very early \(about 2024-01-31, give or take 30 days\)`, `wait is very long \(about 200:00:00, give or take 1:30:00\)`,
			`arrived is about 2024-02-07`,
		}},
		"rows": {rulesOf(t, written(t, data, rule), data, explain.Brief()).String(), []string{
			`2024-01-31 to 2024-09-24 in 80% of its rows`, `really averages 2024-06-0\d`,
		}},
		"trends": {testkit.Must(explainer(t, linear).Rules(nil, explain.Brief()))(t).String(), []string{
			`\+100 days with ordered 100 days later`, `\+4.2 days with 100:00:00 more wait`,
		}},
		"row": {testkit.Must(explainer(t, linear).Row(data, 1))(t).String(), []string{
			`arrived is 2024-01-13. In the data it is 2024-01-13.`, `ordered +2024-01-04 +2024-05-29 +-14\d days`, `wait +168:00:00 +108:00:00 +\+\d days`,
		}},
		"full": {fullText(t, linear), []string{`ordered +days since 1970-01-01`, `wait +seconds`}},
	} {
		for _, want := range c.want {
			assert.Regexp(t, want, c.text, name)
		}
	}
	checkByHand(t, linear, data, 3)
}
