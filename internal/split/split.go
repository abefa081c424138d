// Package split divides rows at random, keeping the share of each class and
// never parting the rows of a group; or in the order of their times.
package split

import (
	"cmp"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
)

// Rows describes what is to be divided. Labels, Groups and Times are nil, or have an
// element for each row.
type Rows struct {
	Count  int
	Labels []int
	Groups []string
	Times  []float64
}

func (r Rows) label(row int) int {
	if r.Labels == nil {
		return 0
	}
	return r.Labels[row]
}

// Units returns the number of different times, or else of groups, or else of rows.
func (r Rows) Units() int {
	if r.Times != nil {
		return len(slices.Compact(slices.Sorted(slices.Values(r.Times))))
	}
	if r.Groups == nil {
		return r.Count
	}
	return len(slices.Compact(slices.Sorted(slices.Values(r.Groups))))
}

// strata returns the rows of each label, shuffled.
func (r Rows) strata(rng *rand.Rand) [][]int {
	byLabel := map[int][]int{}
	for _, row := range rng.Perm(r.Count) {
		byLabel[r.label(row)] = append(byLabel[r.label(row)], row)
	}
	var all [][]int
	for _, label := range slices.Sorted(maps.Keys(byLabel)) {
		all = append(all, byLabel[label])
	}
	return all
}

// Folds returns k sorted sets of rows. Their sizes, overall and in each class,
// differ by at most one, or by as little as the groups easily allow. None is
// empty unless k exceeds [Rows.Units].
func (r Rows) Folds(k int, rng *rand.Rand) [][]int {
	folds := make([][]int, k)
	if r.Groups != nil {
		r.dealGroups(folds, rng)
	} else {
		for i, row := range slices.Concat(r.strata(rng)...) {
			folds[i%k] = append(folds[i%k], row)
		}
	}
	for _, fold := range folds {
		slices.Sort(fold)
	}
	return folds
}

// Holdout returns a fraction of the rows, sorted: rounded, but at least one row
// or group. Every class keeps a row outside the result, even if that makes it
// smaller, or empty. With times, it is the latest rows.
func (r Rows) Holdout(fraction float64, rng *rand.Rand) []int {
	if r.Times != nil {
		_, later := r.Cut(1-fraction, 1)
		return later
	}
	return r.Holdouts(fraction, 1, rng)[0]
}

// Holdouts returns several results of [Rows.Holdout]. Each is as random as a
// single one, but they prefer the rows that have been taken least: without
// groups, those of a class are taken equally often, give or take one. A mean
// score over them then owes little to which rows were drawn.
func (r Rows) Holdouts(fraction float64, repeats int, rng *rand.Rand) [][]int {
	draw := r.leastUsedRows
	if r.Groups != nil {
		draw = r.leastUsedGroups
	}
	all, uses := make([][]int, repeats), make([]int, r.Count)
	for i := range all {
		all[i] = draw(uses, fraction, rng)
		slices.Sort(all[i])
		for _, row := range all[i] {
			uses[row]++
		}
	}
	return all
}

func (r Rows) leastUsedRows(uses []int, fraction float64, rng *rand.Rand) []int {
	type claim struct {
		row      int
		priority float64
	}
	// A class's i-th row is due when the fraction passes (i + 1/2) / its size.
	var claims []claim
	for _, stratum := range r.strata(rng) {
		slices.SortStableFunc(stratum, func(a, b int) int { return uses[a] - uses[b] })
		for i, row := range stratum[:len(stratum)-1] {
			claims = append(claims, claim{row, (float64(i) + 0.5) / float64(len(stratum))})
		}
	}
	rng.Shuffle(len(claims), func(i, j int) { claims[i], claims[j] = claims[j], claims[i] })
	slices.SortStableFunc(claims, func(a, b claim) int { return cmp.Compare(a.priority, b.priority) })
	held := make([]int, min(len(claims), max(1, int(math.Round(fraction*float64(r.Count))))))
	for i := range held {
		held[i] = claims[i].row
	}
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
