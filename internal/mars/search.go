package mars

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"

	"github.com/fuzzygrad/fuzzygrad/internal/index"
)

// Limits holds the most rules, besides the one that always fires, and the most terms in each.
type Limits struct{ Rules, Terms int }

// A search adds rules to a fit and takes them away.
type search struct {
	*fit
	limits   Limits
	grids    []grid
	searched []int // the features that passed screening
	parents  []*parent
	steps    int
	prices   prices
	scratch  []float64
}

// Search returns rules for the data, of which the first has no term. It goes by a sample of a long table.
func Search(ctx context.Context, d Data, limits Limits, rng *rand.Rand) ([]Rule, error) {
	const mostRows = 40_000
	if d.rows() > mostRows {
		rows := rng.Perm(d.rows())[:mostRows]
		slices.Sort(rows)
		d = d.subset(rows)
	}
	s := &search{fit: newFit(d, []Rule{{}}), limits: limits}
	s.prices = pricesFor(s.Data)
	for _, f := range d.Features {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		s.grids = append(s.grids, gridOf(f, d.Weights))
	}
	if err := s.solve(ctx, exactly); err != nil {
		return nil, err
	}
	s.screenFeatures()
	// Rules beyond the limit often make earlier ones needless, and pruning makes room for others.
	for _, beyond := range []int{8, 4} {
		before := len(s.rules)
		if err := s.grow(ctx, limits.Rules+beyond); err != nil {
			return nil, err
		}
		grown := len(s.rules)
		if err := s.prune(ctx); err != nil {
			return nil, err
		}
		if grown == before || grown == len(s.rules) {
			break
		}
	}
	if err := s.shareRamps(ctx); err != nil {
		return nil, err
	}
	return s.rules, s.solve(ctx, exactly)
}

// grow adds the best candidate for as long as one gains more than its price.
func (s *search) grow(ctx context.Context, limit int) error {
	for len(s.rules) <= limit {
		s.estimateNoise()
		if s.regression() {
			if err := s.solve(ctx, roughly); err != nil {
				return err
			}
		}
		best := s.bestCandidate()
		if best.terms == nil {
			break
		}
		s.add(Rule{Terms: best.terms})
		if err := s.solve(ctx, roughly); err != nil {
			return err
		}
	}
	return nil
}

// screenFeatures keeps, of a wide table, the features that tell most on their own.
func (s *search) screenFeatures() {
	const most = 256
	if s.searched = index.Below(len(s.Features)); len(s.searched) <= most {
		return
	}
	root := s.newParent(nil)
	s.screen(root, s.residuals(), s.meanCurvature())
	slices.SortStableFunc(s.searched, func(a, b int) int { return cmp.Compare(root.promise[b], root.promise[a]) })
	s.searched = s.searched[:most]
	slices.Sort(s.searched)
}
