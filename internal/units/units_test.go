package units_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/internal/units"
)

func TestValuesAreRoundedToSuitTheirSize(t *testing.T) {
	for _, c := range []struct {
		unit              datasets.Unit
		value, size       float64
		about, difference string
	}{
		{"", 1234.5, 280, "1230", "1230"},
		{"", -0.001, 5, "0", "0"},
		{"", 1.7e18 + 4096, 5000, "1.700000000000004e+18", "1.700000000000004e+18"},
		{datasets.Date, 30.4, 30, "1970-01-31", "30 days"},
		{datasets.Date, 1.02, 2, "1970-01-02", "1 day"},
		{datasets.Date, 0.26, 0.5, "1970-01-01 06:00:00", "6:00:00"},
		{datasets.Duration, 5432, 900, "1:31:00", "1:31:00"},
		{datasets.Duration, 0.1234, 0.2, "0.12 s", "0.12 s"},
	} {
		assert.Equal(t, c.about, units.About(c.unit, c.value, c.size))
		assert.Equal(t, c.difference, units.Difference(c.unit, c.value, c.size))
	}
}
