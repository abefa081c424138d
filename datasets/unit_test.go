package datasets_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/fuzzygrad/fuzzygrad/datasets"
)

func TestFormatShowsDatesAndDurations(t *testing.T) {
	for _, c := range []struct {
		unit  datasets.Unit
		value float64
		want  string
	}{
		{datasets.Date, 19753, "2024-01-31"},
		{datasets.Date, 19753 + (13*60+5)/1440.0, "2024-01-31 13:05:00"},
		{datasets.Date, -0.25, "1969-12-31 18:00:00"},
		{datasets.Date, 1e300, "1e+300"},
		{datasets.Date, math.NaN(), "NaN"},
		{datasets.Duration, 26*3600 + 5*60 + 9, "26:05:09"},
		{datasets.Duration, -90, "-0:01:30"},
		{"", 19753.5, "19753.5"},
	} {
		assert.Equal(t, c.want, datasets.Field{Unit: c.unit}.Format(c.value))
	}
}
