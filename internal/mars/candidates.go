package mars

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/fuzzygrad/fuzzygrad/internal/index"
	"github.com/fuzzygrad/fuzzygrad/internal/kernel"
)

const (
	leastCover = 5 // the rows, by weight and degree, that a rule must fire in
	mostLevels = 6 // that a term names
)

// A candidate is a rule to add, and what it gains over its price.
type candidate struct {
	terms []Term
	gain  float64
}

// A scorer gives the Newton gain of a new column b, once the present rules B have made room for it:
//
//	|bᵀr|² / 2(bᵀhb + ridge - |L⁻¹Bᵀhb|²)
//
// for residuals r, curvatures h and the Hessian L Lᵀ. All but bᵀhb follows from moments that are linear in b:
// its cover, bᵀr and L⁻¹Bᵀhb. So one pass that sums those for each knot's hat function serves all ramps.
type scorer struct {
	*search
	h       []float64
	l, bare cholesky  // of the Hessian, and of that without the ridge
	width   int       // of the moments
	perRow  []float64 // [N·width]: weight, r and hB
	known   []Term

	// The pair in hand:
	parent     *parent
	feature    int
	plain, not bool
	sign       int // of the parent
	best       candidate
}

// bestCandidate returns one with no terms if none is worth its price.
func (s *search) bestCandidate() (best candidate) {
	s.steps++
	s.updateParents()
	residuals := s.residuals()
	c := &scorer{search: s, h: s.meanCurvature(), width: 1 + len(residuals) + len(s.rules), known: TermsOf(s.rules)}
	hessian, k := s.hessian(c.h), len(s.rules)
	c.l = factorise(slices.Clone(hessian), k)
	for j := range k {
		hessian[j*k+j] -= (1 - 1e-6) * s.penalty(j)
	}
	c.bare = factorise(hessian, k)
	s.scratch = slices.Grow(s.scratch[:0], c.width*len(c.h))
	for i, h := range c.h {
		s.scratch = append(s.scratch, s.Weights[i])
		for _, r := range residuals {
			s.scratch = append(s.scratch, r[i])
		}
		for _, column := range s.columns {
			s.scratch = append(s.scratch, h*column[i])
		}
	}
	c.perRow = s.scratch
	if best = c.bestOf(s.shortlist(residuals, c.h, false)); best.terms == nil {
		best = c.bestOf(s.shortlist(residuals, c.h, true))
	}
	if best.terms == nil {
		s.lookAhead()
		best = c.bestOf(s.shortlist(residuals, c.h, false))
	}
	return best
}

func (c *scorer) bestOf(pairs []pair) (best candidate) {
	for _, p := range pairs {
		found := c.score(p.parent, c.searched[p.place])
		if p.gain[p.place] = found.gain; found.gain > best.gain {
			best = found
		}
	}
	return best
}

// score returns the best rule that joins a term of a feature to a parent.
func (c *scorer) score(p *parent, feature int) candidate {
	c.parent, c.feature, c.best = p, feature, candidate{gain: math.Inf(-1)}
	c.plain, c.not = c.sides(p, feature)
	c.sign, _ = c.Data.sign(p.terms)
	g := &c.grids[feature]
	moments := matrix(g.bins+1, c.width)
	// bᵀhb of each hat function with itself, and with the next.
	own, next := make([]float64, g.bins+1), make([]float64, g.bins)
	for n, i := range p.rows {
		bin, row, lower, upper := g.bin[i], c.perRow[int(i)*c.width:][:c.width], p.firing[n], 0.0
		if g.fraction != nil && g.fraction[i] > 0 {
			upper = lower * g.fraction[i]
			lower -= upper
			kernel.AddScaled(moments[bin+1], row, upper)
			own[bin+1] += c.h[i] * upper * upper
			next[bin] += c.h[i] * lower * upper
		}
		kernel.AddScaled(moments[bin], row, lower)
		own[bin] += c.h[i] * lower * lower
	}
	moments = moments[:g.bins]
	for _, m := range moments {
		c.l.forward(m[1+len(c.Targets):])
	}
	if g.knots != nil {
		c.tryRamps(g, moments, own, next)
	} else {
		c.tryLevels(moments, own)
	}
	return c.best
}

// tryRamps tries both between every two knots.
func (c *scorer) tryRamps(g *grid, moments [][]float64, own, next []float64) {
	for j := g.bins - 2; j >= 0; j-- { // now of a step up at knot j
		floats.Add(moments[j], moments[j+1])
	}
	area, rising, falling := make([]float64, c.width), make([]float64, c.width), make([]float64, c.width)
	for a, low := range g.knots {
		clear(area)
		for b := a + 1; b < g.bins; b++ {
			span := g.knots[b] - low
			for j, v := range moments[b] {
				area[j] += (g.knots[b] - g.knots[b-1]) * v
				rising[j] = area[j] / span
				falling[j] = moments[0][j] - rising[j]
			}
			var up, down, before float64
			for j := range g.knots {
				t := 0.0
				if j >= b {
					t = 1
				} else if j > a {
					t = (g.knots[j] - low) / span
				}
				if up, down = up+t*t*own[j], down+(1-t)*(1-t)*own[j]; j > 0 {
					up, down = up+2*before*t*next[j-1], down+2*(1-before)*(1-t)*next[j-1]
				}
				before = t
			}
			c.try(Term{Feature: c.feature, Low: low, High: g.knots[b]}, rising, up, c.rampPrice(g, b-a))
			c.try(Term{Feature: c.feature, Low: low, High: g.knots[b], Not: true}, falling, down, c.rampPrice(g, b-a))
		}
	}
}

// tryLevels tries each level, and the few with the highest or the lowest residuals of each score.
func (c *scorer) tryLevels(moments [][]float64, own []float64) {
	levels, total, all := len(moments)-1, make([]float64, c.width), floats.Sum(own)
	for _, m := range moments {
		floats.Add(total, m)
	}
	in, out := make([]float64, c.width), make([]float64, c.width)
	try := func(set []int) {
		clear(in)
		square := 0.0
		for _, level := range set {
			floats.Add(in, moments[level])
			square += own[level]
		}
		t, price := Term{Feature: c.feature, Levels: slices.Sorted(slices.Values(set))}, c.levelsPrice(levels, len(set))
		c.try(t, in, square, price)
		t.Not = true
		c.try(t, floats.SubTo(out, total, in), all-square, price)
	}
	order := slices.DeleteFunc(index.Below(levels), func(level int) bool { return own[level] == 0 })
	for i := range order {
		try(order[i : i+1])
	}
	for score := range c.Targets {
		mean := func(level int) float64 { return moments[level][1+score] / (own[level] + all/50) }
		slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(mean(a), mean(b)) })
		for size := 2; size <= min(mostLevels, (len(order)+1)/2); size++ {
			try(order[:size])
			try(order[len(order)-size:])
		}
	}
}

// try keeps a term if it is the best so far, given its column's moments and bᵀhb.
func (c *scorer) try(t Term, moments []float64, square, price float64) {
	if t.Not && !c.not || !t.Not && !c.plain || moments[0] < leastCover {
		return
	}
	sign := c.Features[t.Feature].Direction
	if t.Not {
		sign = -sign
	}
	sign = cmp.Or(sign, c.sign)
	var slope float64
	for score, r := range moments[1 : 1+len(c.Targets)] {
		if sign == 0 || r*float64(sign) > 0 && (c.Link != Softmax || score == c.Positive) {
			slope += r * r
		}
	}
	overlap := moments[1+len(c.Targets):]
	gain := slope/max(square-floats.Dot(overlap, overlap)+c.ridge, c.ridge)/2 - c.parent.price
	if gain <= c.best.gain {
		return
	}
	if !slices.ContainsFunc(c.known, t.Equal) { // so rules share terms where they can
		gain -= price
	}
	if gain <= c.best.gain+1e-3 { // of equal ones the first stays, so a ramp rises unless falling is better
		return
	}
	if gain <= 0 || c.isNew(overlap, square) {
		c.best = candidate{append(slices.Clone(c.parent.terms), t), gain}
	}
}

// isNew reports whether a column is no sum of the present ones. Such a sum would gain only by sharing out the ridge.
func (c *scorer) isNew(overlap []float64, square float64) bool {
	v := make([]float64, len(overlap))
	for i, row := range c.l {
		v[i] = floats.Dot(row, overlap[:i+1])
	}
	c.bare.forward(v)
	return square-floats.Dot(v, v) > 1e-4*square
}
