package mars

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// A parent is what a new rule may add a term to: no term, a rule, a rule less one term, or the opposite of a lone term.
type parent struct {
	terms  []Term
	rows   []int32   // where it fires
	firing []float64 // in those rows
	// For each searched feature, promise is a rough gain over the price, and gain the last exact one.
	promise, gain []float64
	price         float64 // of a rule that adds a term to it, but for the choice of that term
	ahead         bool    // it comes from lookAhead
	screened      int     // the step of promise, or 0
}

func (s *search) newParent(terms []Term) *parent {
	p := &parent{terms: terms, promise: make([]float64, len(s.searched)), gain: slices.Repeat([]float64{math.Inf(-1)}, len(s.searched))}
	p.price = s.prices.rule + s.prices.term*float64(len(terms))
	firing := s.firing(terms)
	p.rows, p.firing = make([]int32, 0, len(firing)), firing[:0]
	for i, v := range firing {
		if v > 0 {
			p.rows, p.firing = append(p.rows, int32(i)), append(p.firing, v)
		}
	}
	return p
}

// sameTerms reports whether two rules have them, in any order.
func sameTerms(a, b []Term) bool {
	return len(a) == len(b) && !slices.ContainsFunc(a, func(t Term) bool { return !slices.ContainsFunc(b, t.Equal) })
}

// updateParents makes them those of the present rules.
func (s *search) updateParents() {
	before := slices.DeleteFunc(s.parents, func(p *parent) bool { return p.ahead })
	s.parents = nil
	add := func(terms []Term) {
		same := func(p *parent) bool { return sameTerms(p.terms, terms) }
		if len(terms) >= s.limits.Terms || slices.ContainsFunc(s.parents, same) {
			return
		}
		if i := slices.IndexFunc(before, same); i >= 0 {
			s.parents = append(s.parents, before[i])
		} else {
			s.parents = append(s.parents, s.newParent(terms))
		}
	}
	for _, r := range s.rules {
		if add(r.Terms); len(r.Terms) == 1 {
			opposite := r.Terms[0]
			opposite.Not = !opposite.Not
			add([]Term{opposite})
		}
		for i := range r.Terms {
			add(slices.Concat(r.Terms[:i], r.Terms[i+1:]))
		}
	}
}

// lookAhead replaces the parents by a broad term of each of some features. That finds two which
// matter only together, as in a product. So many pairs gain much by chance, so the price is higher.
func (s *search) lookAhead() {
	const most, surcharge = 24, 10
	s.parents = nil
	for _, feature := range s.searched[:min(most, len(s.searched))] {
		g, t := &s.grids[feature], Term{Feature: feature, Levels: []int{0}}
		if g.knots != nil {
			t = Term{Feature: feature, Low: g.knots[g.bins/4], High: g.knots[g.bins-1-g.bins/4]}
		}
		if g.bins > 1 && s.limits.Terms > 1 {
			p := s.newParent([]Term{t})
			p.price, p.ahead = p.price+surcharge, true
			s.parents = append(s.parents, p)
		}
	}
}

// A pair is a parent and the place of a feature among those searched.
type pair struct {
	*parent
	place int
}

func (p pair) priority() float64 { return max(p.promise[p.place], p.gain[p.place]) }

// shortlist returns the pairs that are worth scoring exactly. As in Fast MARS (Friedman, 1993), it screens
// again only the parents that are new, promised most or have waited longest, unless it is to be thorough.
func (s *search) shortlist(residuals [][]float64, h []float64, thorough bool) (pairs []pair) {
	const leaders, patience = 4, 6
	length := 16
	ranked := slices.Clone(s.parents)
	slices.SortStableFunc(ranked, func(a, b *parent) int { return cmp.Compare(floats.Max(b.promise), floats.Max(a.promise)) })
	if thorough {
		length *= 3
	}
	for rank, p := range ranked {
		if p.screened < s.steps && (thorough || p.screened == 0 || p.terms == nil || rank < leaders || s.steps-p.screened >= patience) {
			s.screen(p, residuals, h)
		}
		for place := range s.searched {
			next := pair{p, place}
			at, priority := len(pairs), next.priority()
			for at > 0 && pairs[at-1].priority() < priority {
				at--
			}
			if at < length && !math.IsInf(priority, -1) {
				pairs = slices.Insert(pairs[:min(len(pairs), length-1)], at, next)
			}
		}
	}
	return pairs
}

// screen sets a parent's promises, from the sums of residuals and curvatures in each feature's bins.
func (s *search) screen(p *parent, residuals [][]float64, h []float64) {
	p.screened = s.steps
	width := 1 + len(residuals)
	values := make([]float64, 0, width*len(p.rows))
	for n, i := range p.rows {
		values = append(values, h[i]*p.firing[n]*p.firing[n])
		for _, r := range residuals {
			values = append(values, r[i]*p.firing[n])
		}
	}
	var sums []float64
	for place, feature := range s.searched {
		g := &s.grids[feature]
		if rising, falling := s.sides(p, feature); g.bins < 2 || !rising && !falling {
			p.promise[place] = math.Inf(-1)
			continue
		}
		sums = slices.Grow(sums[:0], g.bins*width)[:g.bins*width]
		clear(sums)
		sumByBin(sums, values, g.bin, p.rows, width)
		p.promise[place] = s.roughGain(sums, width, g.knots != nil) - p.price
	}
}

func sumByBin(sums, values []float64, bin, rows []int32, width int) {
	if width == 2 { // one score, where most time is spent
		for n, i := range rows {
			to, from := sums[2*bin[i]:][:2], values[2*n:][:2]
			to[0], to[1] = to[0]+from[0], to[1]+from[1]
		}
		return
	}
	for n, i := range rows {
		to := sums[int(bin[i])*width:][:width]
		for c, v := range values[n*width:][:width] {
			to[c] += v
		}
	}
}

// roughGain returns that of the best split of the bins in two or, if that is more, that
// of points for every bin, less what chance gives. It ignores the present rules.
func (s *search) roughGain(sums []float64, width int, ordered bool) (best float64) {
	total, left := make([]float64, width), make([]float64, width)
	for j := 0; j < len(sums); j += width {
		for c := range total {
			total[c] += sums[j+c]
		}
	}
	every := 0.0
	for j := 0; j < len(sums); j += width {
		if !ordered {
			clear(left)
		}
		var own, below, above float64
		left[0] += sums[j]
		for c := 1; c < width; c++ {
			left[c] += sums[j+c]
			own, below, above = own+sums[j+c]*sums[j+c], below+left[c]*left[c], above+(total[c]-left[c])*(total[c]-left[c])
		}
		every += (own - float64(width-1)*sums[j]) / (sums[j] + s.ridge)
		best = max(best, below/(left[0]+s.ridge)+above/(total[0]-left[0]+s.ridge))
	}
	return max(best, every) / 2
}

// sides reports whether a parent may take a term of a feature as it is, and with Not.
func (s *search) sides(p *parent, feature int) (plain, not bool) {
	f := &s.Features[feature]
	plain, not = true, true
	for _, t := range p.terms {
		if s.Features[t.Feature].Column == f.Column {
			band := t.Feature == feature && f.Levels == 0
			plain, not = plain && band && t.Not, not && band && !t.Not
		}
	}
	sign, _ := s.sign(p.terms)
	return plain && sign*f.Direction >= 0, not && sign*f.Direction <= 0
}
