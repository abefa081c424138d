// Package split divides rows at random, keeping the share of each class.
package split

import (
	"cmp"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
)

// strata returns the rows of each label, shuffled. With nil labels, there is one stratum.
func strata(rows int, labels []int, rng *rand.Rand) [][]int {
	byLabel := map[int][]int{}
	for _, row := range rng.Perm(rows) {
		label := 0
		if labels != nil {
			label = labels[row]
		}
		byLabel[label] = append(byLabel[label], row)
	}
	var all [][]int
	for _, label := range slices.Sorted(maps.Keys(byLabel)) {
		all = append(all, byLabel[label])
	}
	return all
}

// Folds returns k sets of rows whose sizes, overall and in each class, differ
// by at most one.
func Folds(rows int, labels []int, k int, rng *rand.Rand) [][]int {
	folds := make([][]int, k)
	for i, row := range slices.Concat(strata(rows, labels, rng)...) {
		folds[i%k] = append(folds[i%k], row)
	}
	for _, fold := range folds {
		slices.Sort(fold)
	}
	return folds
}

// Holdout returns a fraction of the rows, rounded but at least one. Every class
// keeps a row outside the result, even if that makes it smaller, or empty.
func Holdout(rows int, labels []int, fraction float64, rng *rand.Rand) []int {
	return Holdouts(rows, labels, fraction, 1, rng)[0]
}

// Holdouts returns several results of [Holdout]. Each is as random as a single
// one, but together they take the rows of a class equally often, give or take
// one. A mean score over them then owes little to which rows were drawn.
func Holdouts(rows int, labels []int, fraction float64, repeats int, rng *rand.Rand) [][]int {
	all, uses := make([][]int, repeats), make([]int, rows)
	for i := range all {
		all[i] = leastUsed(uses, labels, fraction, rng)
		for _, row := range all[i] {
			uses[row]++
		}
	}
	return all
}

func leastUsed(uses, labels []int, fraction float64, rng *rand.Rand) []int {
	rows := len(uses)
	type claim struct {
		row      int
		priority float64
	}
	// A class's i-th row is due when the fraction passes (i + 1/2) / its size.
	var claims []claim
	for _, stratum := range strata(rows, labels, rng) {
		slices.SortStableFunc(stratum, func(a, b int) int { return uses[a] - uses[b] })
		for i, row := range stratum[:len(stratum)-1] {
			claims = append(claims, claim{row, (float64(i) + 0.5) / float64(len(stratum))})
		}
	}
	rng.Shuffle(len(claims), func(i, j int) { claims[i], claims[j] = claims[j], claims[i] })
	slices.SortStableFunc(claims, func(a, b claim) int { return cmp.Compare(a.priority, b.priority) })
	held := make([]int, min(len(claims), max(1, int(math.Round(fraction*float64(rows))))))
	for i := range held {
		held[i] = claims[i].row
	}
	slices.Sort(held)
	return held
}

// Rest returns the rows that are not among the sorted ones taken.
func Rest(rows int, taken []int) []int {
	rest := make([]int, 0, rows-len(taken))
	for row := range rows {
		if _, found := slices.BinarySearch(taken, row); !found {
			rest = append(rest, row)
		}
	}
	return rest
}
