// Package cluster groups the rows of a matrix.
package cluster

import (
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/fuzzygrad/fuzzygrad/internal/kernel"
)

// KMeans returns up to k centres [k,d] for the rows of x [n,d], and the centre
// nearest to each row. It seeds with k-means++ and then takes Lloyd steps until
// nothing changes, at most iterations of them. If x has fewer than k distinct
// rows, there is one centre for each.
func KMeans(x []float64, d, k, iterations int, rng *rand.Rand) (centres []float64, nearest []int) {
	centres = seed(x, d, k, rng)
	nearest = assign(x, centres, d)
	for range iterations {
		moveToMeans(centres, x, d, nearest)
		previous := nearest
		if nearest = assign(x, centres, d); slices.Equal(nearest, previous) {
			break
		}
	}
	return centres, nearest
}

// distances returns the squared distance [n,k] from each row to each centre.
func distances(x, centres []float64, d int) []float64 {
	n, k := len(x)/d, len(centres)/d
	transposed, squares := make([]float64, d*k), make([]float64, n*k)
	kernel.Transpose(transposed, centres, k, d)
	kernel.AddDistances(squares, x, transposed, slices.Repeat([]float64{1}, d*k), n, d, k)
	return squares
}

// seed draws each centre from the rows, with odds in proportion to the squared
// distance from the nearest centre so far.
func seed(x []float64, d, k int, rng *rand.Rand) []float64 {
	centres := slices.Clone(x[rng.IntN(len(x)/d)*d:][:d])
	odds := distances(x, centres, d)
	for len(centres)/d < k && floats.Sum(odds) > 0 {
		pick, left := 0, rng.Float64()*floats.Sum(odds)
		for i := 0; i < len(odds) && left >= 0; i++ {
			if odds[i] > 0 {
				pick, left = i, left-odds[i]
			}
		}
		centres = append(centres, x[pick*d:][:d]...)
		for i, square := range distances(x, x[pick*d:][:d], d) {
			odds[i] = min(odds[i], square)
		}
	}
	return centres
}

func assign(x, centres []float64, d int) []int {
	nearest := make([]int, 0, len(x)/d)
	for row := range slices.Chunk(distances(x, centres, d), len(centres)/d) {
		nearest = append(nearest, floats.MinIdx(row))
	}
	return nearest
}

// moveToMeans moves each centre to the mean of its rows. One with no row stays.
func moveToMeans(centres, x []float64, d int, nearest []int) {
	sums, counts := make([]float64, len(centres)), make([]float64, len(centres)/d)
	for i, c := range nearest {
		floats.Add(sums[c*d:][:d], x[i*d:][:d])
		counts[c]++
	}
	for j, sum := range sums {
		if counts[j/d] > 0 {
			centres[j] = sum / counts[j/d]
		}
	}
}
