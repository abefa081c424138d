package main

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fuzzygrad/fuzzygrad/internal/testkit"
	"github.com/fuzzygrad/fuzzygrad/models"
)

func TestIntervalsCoverTheirShareOfLargeTables(t *testing.T) {
	dir := os.Getenv("FUZZYGRAD_TABLES")
	if dir == "" || testing.Short() {
		t.Skip("fits large tables: needs them in $FUZZYGRAD_TABLES, and no -short")
	}
	names := []string{"bike_sharing", "california_housing", "cpu_act", "wage", "wine_quality"}
	for _, path := range testkit.Must(tablesIn(dir, names))(t) {
		data := testkit.Must(readTable(path))(t)
		for _, spec := range []models.Spec{models.Auto(), models.Short()} {
			spec.Intervals = true
			var covered, rows float64
			for _, split := range fixedFolds(data.Rows()) {
				model, test := testkit.Must(spec.Fit(t.Context(), data.Subset(split.Train)))(t), data.Subset(split.Test)
				lower, upper, err := model.Intervals(testkit.Must(model.Predict(test))(t).Values, 0.9)
				require.NoError(t, err)
				for i, y := range test.Targets[0].Values {
					if rows++; lower.At(i, 0) <= y && y <= upper.At(i, 0) {
						covered++
					}
				}
			}
			t.Logf("%s, %s: %.1f%%", nameOf(path), spec.Name, 100*covered/rows)
			assert.InDelta(t, 0.9, covered/rows, 0.03, "%s, %s", nameOf(path), spec.Name)
		}
	}
}
