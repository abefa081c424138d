package parse

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestParseNumber(t *testing.T) {
	for cell, want := range map[string]float64{
		".400": 0.4, "5.": 5, "+1e-3": 0.001, "-1,234,567.5": -1234567.5, "1'234": 1234, "1 234.5": 1234.5, "12,34,567": 1234567,
	} {
		got, ok := Number(cell, '.')
		assert.True(t, ok, cell)
		assert.Equal(t, want, got, cell)
	}
	for _, cell := range []string{
		"", "-", ".", "e", "NaN", "1_000", "0x1p4", "1,23", "0,123", "1234,567", "1,234 567", "1,,234", "1.2.3", "2024-01-31", "--1", "5 kg",
	} {
		_, ok := Number(cell, '.')
		assert.False(t, ok, cell)
	}
}
