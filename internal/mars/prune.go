package mars

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// prune removes the rule of least worth, until all are worth their price and within the limit.
func (s *search) prune(ctx context.Context) error {
	for len(s.rules) > 1 {
		hessian := s.hessian(s.meanCurvature())
		worth := make([]float64, len(s.rules)-1)
		for k, r := range s.rules[1:] {
			worth[k] = s.lossWithout(k+1, slices.Clone(hessian)) - s.price(r.Terms)
		}
		least := floats.MinIdx(worth)
		if worth[least] > 0 && len(worth) <= s.limits.Rules {
			break
		}
		s.remove(least + 1)
		if err := s.solve(ctx, roughly); err != nil {
			return err
		}
	}
	return nil
}

// lossWithout returns how far the loss rises without rule k: |points|² / 2(H⁻¹)ₖₖ, by Wald's approximation.
// It overwrites H. Rules that read alike lose their ridge in it, since a copy of a rule would halve that, and seem a gain.
func (s *search) lossWithout(k int, hessian []float64) float64 {
	n, rule := len(s.rules), s.rules[k]
	var alike []int
	for j, r := range s.rules {
		if readAlike(r.Terms, rule.Terms) {
			alike = append(alike, j)
		}
	}
	if len(alike) > 1 {
		for _, j := range alike {
			hessian[j*n+j] -= s.ridge
		}
	}
	unit := make([]float64, n)
	unit[k] = 1
	factorise(hessian, n).forward(unit)
	return floats.Dot(rule.Points, rule.Points) / floats.Dot(unit, unit) / 2
}

// readAlike reports whether two rules read the same features.
func readAlike(a, b []Term) bool {
	within := func(a, b []Term) bool {
		return !slices.ContainsFunc(a, func(t Term) bool {
			return !slices.ContainsFunc(b, func(u Term) bool { return t.Feature == u.Feature })
		})
	}
	return within(a, b) && within(b, a)
}

// shareRamps replaces a ramp by another that goes the same way on its feature, if that costs less than a term is worth.
func (s *search) shareRamps(ctx context.Context) error {
	if err := s.solve(ctx, roughly); err != nil {
		return err
	}
	terms := TermsOf(s.rules)
	for i, t := range terms {
		for _, u := range terms[:i] {
			if t.Levels != nil || t.Feature != u.Feature || t.Not != u.Not || !s.reads(t) || !s.reads(u) {
				continue
			}
			best, least := s.fit, s.loss()+s.prices.ramp
			for _, trial := range []*fit{s.replacing(t, u), s.replacing(u, t)} {
				if err := trial.solve(ctx, roughly); err != nil {
					return err
				}
				if trial.loss() < least {
					best, least = trial, trial.loss()
				}
			}
			s.fit = best
		}
	}
	return s.prune(ctx)
}

func (f *fit) reads(t Term) bool { return slices.ContainsFunc(TermsOf(f.rules), t.Equal) }

// replacing returns a copy of a fit with one term in the place of another.
func (f *fit) replacing(old, with Term) *fit {
	g := *f
	g.rules, g.columns, g.means = slices.Clone(f.rules), slices.Clone(f.columns), matrix(len(f.means), f.rows())
	for k, r := range f.rules {
		g.rules[k] = Rule{slices.Clone(r.Terms), slices.Clone(r.Points)}
		if at := slices.IndexFunc(r.Terms, old.Equal); at >= 0 {
			g.rules[k].Terms[at] = with
			g.columns[k] = g.firing(g.rules[k].Terms)
		}
	}
	g.predict()
	return &g
}
