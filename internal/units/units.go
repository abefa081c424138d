// Package units puts the values of dates and durations into words.
package units

import "github.com/fuzzygrad/fuzzygrad/datasets"

// Measure says what the numbers of a unit count.
func Measure(u datasets.Unit) string {
	return map[datasets.Unit]string{datasets.Date: "days since 1970-01-01", datasets.Duration: "seconds"}[u]
}
