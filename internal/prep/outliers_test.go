package prep_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/fuzzygrad/fuzzygrad/internal/prep"
)

func draw(n int, next func() float64) []float64 {
	values := make([]float64, n)
	for i := range values {
		values[i] = next()
	}
	return values
}

func TestOutliersFindsMistakes(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 0))
	prices := func() float64 { return 3e5 + 7e4*rng.NormFloat64() }
	for name, c := range map[string]struct {
		next  func() float64
		rows  []int
		value float64
		code  float64
	}{
		"an extra zero":       {prices, []int{7}, 2e6, 0},
		"two of them":         {prices, []int{7, 90}, 3e6, 0},
		"a wrong sign":        {prices, []int{3}, -1.5e6, 0},
		"a code in many rows": {rng.Float64, []int{1, 2, 3, 5, 8, 13, 21, 34, 55, 89, 144}, -999, -999},
		"a rating of 55":      {func() float64 { return float64(1 + rng.IntN(5)) }, []int{4}, 55, 0},
		"in a long tail":      {func() float64 { return math.Exp(rng.NormFloat64()) }, []int{4}, 999999, 999999},
	} {
		values := draw(200, c.next)
		values[0] = math.NaN()
		for _, row := range c.rows {
			values[row] = c.value
		}
		rows, code := prep.Outliers(values)
		assert.Equal(t, c.rows, rows, name)
		assert.Equal(t, c.code, code, name)
	}
}

func TestOutliersSparesLongTails(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 0))
	for name, next := range map[string]func() float64{
		"normal":      rng.NormFloat64,
		"log-normal":  func() float64 { return math.Exp(2 * rng.NormFloat64()) },
		"Pareto":      func() float64 { return math.Exp(rng.ExpFloat64() / 1.5) },
		"counts":      func() float64 { return math.Floor(0.7 * rng.ExpFloat64()) },
		"mostly zero": func() float64 { return math.Floor(1.1*rng.Float64()) * math.Exp(rng.NormFloat64()) },
		"two groups":  func() float64 { return rng.Float64() + 500*math.Floor(1.1*rng.Float64()) },
	} {
		const samples = 500
		alarms := 0
		for range samples {
			if rows, _ := prep.Outliers(draw(200, next)); rows != nil {
				alarms++
			}
		}
		assert.Less(t, alarms, samples/100, name)
	}
}
