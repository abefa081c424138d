// Package cluster groups the rows of a matrix.
package cluster

import (
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/fuzzygrad/fuzzygrad/internal/kernel"
	"github.com/fuzzygrad/fuzzygrad/internal/parallel"
)

// KMeans returns up to k centres [k,d] for the rows of x [n,d], and the centre
// nearest to each row. It seeds with k-means++ and then takes Lloyd steps until
// nothing changes, at most iterations of them. If x has fewer than k distinct
// rows, there is one centre for each.
func KMeans(x []float64, d, k, iterations int, rng *rand.Rand) (centres []float64, nearest []int) {
	centres = seed(x, d, k, rng)
	nearest, previous := make([]int, len(x)/d), make([]int, len(x)/d)
	assign(nearest, x, centres, d)
	for range iterations {
		moveToMeans(centres, x, d, nearest)
		copy(previous, nearest)
		if assign(nearest, x, centres, d); slices.Equal(nearest, previous) {
			break
		}
	}
	return centres, nearest
}

// eachDistances shows visit, for blocks of rows from start on, the squared
// distance [rows,k] from each row to each centre. It may do so in parallel.
func eachDistances(x, centres []float64, d int, visit func(start int, squares []float64)) {
	const blockRows = 64
	n, k := len(x)/d, len(centres)/d
	transposed, ones := make([]float64, d*k), slices.Repeat([]float64{1}, d*k)
	kernel.Transpose(transposed, centres, k, d, k, d)
	parts := parallel.Parts(n, 2*d*k)
	loop := parallel.Loop{Body: func(part int) {
		block := make([]float64, min(n, blockRows)*k)
		for start, end := parallel.Range(part, parts, n); start < end; start += blockRows {
			squares := block[:min(blockRows, end-start)*k]
			clear(squares)
			kernel.AddDistances(squares, x[start*d:], transposed, ones, len(squares)/k, d, k)
			visit(start, squares)
		}
	}}
	loop.Run(parts)
}

// distances returns the squared distance [n,k] from each row to each centre.
func distances(x, centres []float64, d int) []float64 {
	k := len(centres) / d
	all := make([]float64, len(x)/d*k)
	eachDistances(x, centres, d, func(start int, squares []float64) { copy(all[start*k:], squares) })
	return all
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

// assign finds the first of the centres that are nearest to each row.
func assign(nearest []int, x, centres []float64, d int) {
	k := len(centres) / d
	eachDistances(x, centres, d, func(start int, squares []float64) {
		for i := range len(squares) / k {
			row := squares[i*k:][:k]
			least, _ := kernel.MinMax(row)
			nearest[start+i] = max(0, slices.Index(row, least))
		}
	})
}

// moveToMeans moves each centre to the mean of its rows. One with no row stays.
func moveToMeans(centres, x []float64, d int, nearest []int) {
	sums, counts := make([]float64, len(centres)), make([]float64, len(centres)/d)
	for i, c := range nearest {
		kernel.Add(sums[c*d:][:d], sums[c*d:], x[i*d:])
		counts[c]++
	}
	for j, sum := range sums {
		if counts[j/d] > 0 {
			centres[j] = sum / counts[j/d]
		}
	}
}
