package evaluate_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/internal/testkit"
	"github.com/fuzzygrad/fuzzygrad/models/evaluate"
)

func TestSplitsInTimeOrderTestOnLaterRows(t *testing.T) {
	const text = "x,y,day\n1,0.5,2024-03-01\n2,1.5,2024-01-01\n3,2.5,2024-06-01\n4,3.5,2024-02-01\n5,4.5,2024-05-01\n6,5.5,2024-04-01\n"
	data := testkit.Must(datasets.Read(strings.NewReader(text), datasets.Time("day")))(t)
	assert.Equal(t, []string{"x", "y"}, []string{data.Features[len(data.Features)-1].Name, data.Targets[0].Name})
	var rows [][]int
	for _, plan := range []evaluate.Plan{evaluate.KFold(2, 1), evaluate.Holdout(0.5, 1)} {
		for _, s := range testkit.Must(plan.Splits(data))(t) {
			rows = append(rows, s.Train, s.Test)
		}
	}
	assert.Equal(t, [][]int{{1, 3}, {0, 5}, {0, 1, 3, 5}, {2, 4}, {0, 1, 3}, {2, 4, 5}}, rows)
	for want, plan := range map[string]evaluate.Plan{"cannot be repeated": evaluate.KFold(2, 2), "6 different times": evaluate.KFold(9, 1)} {
		_, err := plan.Splits(data)
		assert.ErrorContains(t, err, want)
	}
	for want, bad := range map[string]string{"no value in row 2": strings.Replace(text, "2024-01-01", "", 1), "a date in every row": strings.ReplaceAll(text, "2024-", "week ")} {
		_, err := datasets.Read(strings.NewReader(bad), datasets.Time("day"))
		assert.ErrorContains(t, err, want)
	}
}
