package layers

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/fuzzygrad/fuzzygrad/graph"
	"github.com/fuzzygrad/fuzzygrad/internal/cluster"
)

// Sets holds the fuzzy sets of R rules over D features, as two arrays [R,D].
type Sets struct{ Centre, Spread *graph.Param }

// NewSets returns sets with centres of 0 and spreads of 1.
func NewSets(rules, features int) Sets {
	return Sets{
		graph.NewParam("centre", graph.Centre, rules, features),
		graph.NewParam("spread", graph.Spread, rules, features).Fill(1),
	}
}

// An Initialiser places fuzzy sets before training.
type Initialiser interface {
	// Sets returns the sets of at most the given number of rules for x [N,D].
	Sets(x *mat.Dense, rules int, rng *rand.Rand) (Sets, error)
}

// A SpreadPolicy draws the first spreads as
//
//	Scale * base * (1 + Jitter * a standard normal draw).
//
// The base is 1 or, with FromCluster, the feature's deviation among the rows
// nearest to the set. Where those rows do not vary, it is the deviation among
// all rows, and 1 for a constant feature.
type SpreadPolicy struct {
	FromCluster   bool
	Scale, Jitter float64
}

// KMeans puts a rule at each centre that k-means++ and at most Iterations Lloyd
// steps find. With fewer distinct rows than rules, it gives fewer rules.
type KMeans struct {
	Iterations int
	Spread     SpreadPolicy
}

// Sets implements [Initialiser].
func (k KMeans) Sets(x *mat.Dense, rules int, rng *rand.Rand) (Sets, error) {
	if err := k.Spread.check(x, rules, rng); err != nil {
		return Sets{}, err
	}
	if k.Iterations < 0 {
		return Sets{}, fmt.Errorf("layers: k-means cannot take %d iterations", k.Iterations)
	}
	_, features := x.Dims()
	centres, nearest := cluster.KMeans(mat.DenseCopyOf(x).RawMatrix().Data, features, rules, k.Iterations, rng)
	sets := NewSets(len(centres)/features, features)
	copy(sets.Centre.Data, centres)
	k.Spread.draw(sets, x, rng, func(row, rule, _ int) bool { return nearest[row] == rule })
	return sets, nil
}

// Grid spaces the centres evenly from each feature's minimum to its maximum.
// A single rule lies halfway.
type Grid struct{ Spread SpreadPolicy }

// Sets implements [Initialiser].
func (g Grid) Sets(x *mat.Dense, rules int, rng *rand.Rand) (Sets, error) {
	return g.Spread.onGrid(x, rules, rules, rng, func(rule int) int { return rule })
}

// RandomGrid draws each centre from a number of evenly spaced Levels, so that
// every set has a name such as "low" or "very high".
type RandomGrid struct {
	Levels int
	Spread SpreadPolicy
}

// Sets implements [Initialiser].
func (g RandomGrid) Sets(x *mat.Dense, rules int, rng *rand.Rand) (Sets, error) {
	if g.Levels < 1 {
		return Sets{}, fmt.Errorf("layers: a grid cannot have %d levels", g.Levels)
	}
	return g.Spread.onGrid(x, rules, g.Levels, rng, func(int) int { return rng.IntN(g.Levels) })
}

// onGrid centres each set on the level that pick gives for its rule.
func (p SpreadPolicy) onGrid(x *mat.Dense, rules, levels int, rng *rand.Rand, pick func(rule int) int) (Sets, error) {
	if err := p.check(x, rules, rng); err != nil {
		return Sets{}, err
	}
	_, features := x.Dims()
	sets, spacing := NewSets(rules, features), make([]float64, features)
	for d := range features {
		column := mat.Col(nil, d, x)
		lo, hi := slices.Min(column), slices.Max(column)
		spacing[d] = (hi - lo) / float64(max(1, levels-1))
		for r := range rules {
			position := 0.5
			if levels > 1 {
				position = float64(pick(r))
			}
			sets.Centre.Data[r*features+d] = lo + position*spacing[d]
		}
	}
	p.draw(sets, x, rng, func(row, rule, d int) bool {
		return math.Abs(x.At(row, d)-sets.Centre.Data[rule*features+d]) <= spacing[d]/2
	})
	return sets, nil
}

func (p SpreadPolicy) check(x *mat.Dense, rules int, rng *rand.Rand) error {
	switch {
	case x == nil || x.IsEmpty():
		return errors.New("layers: there are no rows to place the sets by")
	case !positive(1 + mat.Norm(x, 1)):
		return errors.New("layers: the rows to place the sets by are not all finite")
	case rng == nil:
		return errors.New("layers: there is no source of random numbers")
	case rules < 1:
		return fmt.Errorf("layers: there must be at least one rule, not %d", rules)
	case !positive(p.Scale) || p.Jitter != 0 && !positive(p.Jitter):
		return fmt.Errorf("layers: spreads need a positive scale and a jitter of at least 0, not %v and %v", p.Scale, p.Jitter)
	}
	return nil
}

// draw fills in the spreads. near tells whether a row counts towards a set.
func (p SpreadPolicy) draw(sets Sets, x *mat.Dense, rng *rand.Rand, near func(row, rule, feature int) bool) {
	_, features := x.Dims()
	for i := range sets.Spread.Data {
		base := 1.0
		if p.FromCluster {
			rule, d := i/features, i%features
			base = cmp.Or(
				deviation(x, d, func(row int) bool { return near(row, rule, d) }),
				deviation(x, d, func(int) bool { return true }),
				1)
		}
		sets.Spread.Data[i] = p.Scale * base * (1 + p.Jitter*rng.NormFloat64())
	}
}

// deviation returns that of a column over some rows; it is exactly 0 if they are equal.
func deviation(x *mat.Dense, column int, include func(row int) bool) float64 {
	var values []float64
	for row := range x.RawMatrix().Rows {
		if include(row) {
			values = append(values, x.At(row, column))
		}
	}
	if len(values) == 0 || slices.Min(values) == slices.Max(values) {
		return 0
	}
	return stat.PopStdDev(values, nil)
}
