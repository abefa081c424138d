package distill

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/fuzzygrad/fuzzygrad/datasets"
)

// checkCopies refuses a transfer set that is too large, given the values in one copy of the table.
func (r Recipe) checkCopies(values int) error {
	if cells := float64(r.Copies) * float64(values); cells > float64(r.Student.MaxParameters) {
		return fmt.Errorf("distill: %d copies of the table have %.3g values, above the limit of %d; "+
			"take fewer, or raise MaxParameters (--limit parameters=N)", r.Copies, cells, r.Student.MaxParameters)
	}
	return nil
}

// noisyCopies returns those of the first row, then of the second, and so on, with no targets. Categories and missing cells stay as they are.
func (r Recipe) noisyCopies(given *datasets.Table) *datasets.Table {
	rows := make([]int, r.Copies*given.Rows())
	for i := range rows {
		rows[i] = i / r.Copies
	}
	noisy, rng := given.Subset(rows), rand.New(rand.NewPCG(r.Student.Seed, streamNoise))
	noisy.Targets = nil
	for j, column := range noisy.Features {
		known := present(given.Features[j].Values)
		if column.Levels != nil || len(known) == 0 {
			continue
		}
		size := r.Noise * stat.PopStdDev(known, nil)
		for i := range column.Values {
			column.Values[i] += size * rng.NormFloat64()
		}
	}
	return noisy
}

func present(values []float64) []float64 { return slices.DeleteFunc(slices.Clone(values), math.IsNaN) }

// snap moves each value to the nearest that a column has, so that flags, counts and dates stay such, and within their range.
func snap(values, column []float64) {
	known := present(column)
	slices.Sort(known)
	for i, v := range values {
		if math.IsNaN(v) {
			continue
		}
		at, _ := slices.BinarySearch(known, v)
		if at == len(known) || at > 0 && v-known[at-1] < known[at]-v {
			at--
		}
		values[i] = known[at]
	}
}
