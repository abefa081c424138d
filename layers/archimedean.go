package layers

import (
	"math"

	"github.com/fuzzygrad/fuzzygrad/graph"
)

const (
	dombiFormula = "1 / (1 + sum((1 / m - 1)^q)^(1 / q))"
	yagerFormula = "max(0, 1 - sum((1 - m)^q)^(1 / q))"
)

// Dombi is 1 / (1 + (Σ (1/μ - 1)^Q)^(1/Q)), for Q > 0. Like [Yager] and
// [AczelAlsina] it nears the minimum as Q grows, and gives a membership of
// exactly 1 no gradient.
type Dombi struct {
	Q float64 `json:"q"`
}

// Describe implements [Describer].
func (Dombi) Describe() (name, formula string) { return "dombi", dombiFormula }

// LogFiring implements [TNorm].
func (d Dombi) LogFiring(l graph.Expr) graph.Expr {
	if d.Q >= 1 && d.Q <= 1024 && d.Q == math.Trunc(d.Q) {
		return logNormOfOdds(l, int(d.Q)).Softplus().Neg().Where(nonZero(l.Min(-1)), logZero)
	}
	return unlessZero(l, func(l graph.Expr) graph.Expr {
		return logNorm("Dombi", logComplement(l).Sub(l), d.Q).Softplus().Neg()
	})
}

// logNormOfOdds returns the logarithm of the q-norm of 1/μ - 1 along the last axis. A whole q needs no
// logarithm of each term. Where the greatest would overflow, all are first divided by e^(from - to).
func logNormOfOdds(l graph.Expr, q int) graph.Expr {
	g := l.Graph()
	limit, peak := byPrecision(g, 300, 30), l.Min(-1).Unsqueeze(-1).Neg().StopGradient()
	from, to := peak.Where(above(peak, limit), 0), above(peak, limit).Scale(limit)
	odds := func(l graph.Expr) graph.Expr { return from.Neg().Sub(l).Add(to).Expm1().Sub(to.Sub(from).Expm1()) }
	greatest := odds(peak.Neg()).Clamp(tiny(g), math.Inf(1))
	sum := power(odds(l.Where(not(above(l, -tiny(g))), 0)).Div(greatest), q).Sum(-1)
	return logPositive(sum).Scale(1 / float64(q)).Add(greatest.Log().Add(from.Sub(to)).Squeeze(-1))
}

// Yager is max(0, 1 - (Σ (1-μ)^Q)^(1/Q)), for Q > 0. It can be 0 though no
// membership is.
type Yager struct {
	Q float64 `json:"q"`
}

// Describe implements [Describer].
func (Yager) Describe() (name, formula string) { return "yager", yagerFormula }

// LogFiring implements [TNorm].
func (y Yager) LogFiring(l graph.Expr) graph.Expr {
	if l.Dim(-1) == 1 && positive(y.Q) {
		return l.Sum(-1) // 1 - (1 - μ) would lose a tiny μ
	}
	return logComplement(logNorm("Yager", logComplement(l), y.Q))
}

// Lukasiewicz is max(0, Σ μ - D + 1). With many features it is nearly always 0.
type Lukasiewicz struct{}

// Describe implements [Describer].
func (Lukasiewicz) Describe() (name, formula string) { return "lukasiewicz", "max(0, sum(m) - n + 1)" }

// LogFiring implements [TNorm].
func (Lukasiewicz) LogFiring(l graph.Expr) graph.Expr { return Yager{Q: 1}.LogFiring(l) }

// AczelAlsina is exp(-(Σ (-ln μ)^Q)^(1/Q)), for Q > 0. Q = 1 is the product.
type AczelAlsina struct {
	Q float64 `json:"q"`
}

// Describe implements [Describer].
func (AczelAlsina) Describe() (name, formula string) {
	return "aczel-alsina", "exp(-sum((-ln(m))^q)^(1 / q))"
}

// LogFiring implements [TNorm].
func (a AczelAlsina) LogFiring(l graph.Expr) graph.Expr {
	return unlessZero(l, func(l graph.Expr) graph.Expr {
		return logNorm("Aczel-Alsina", logPositive(l.Neg()), a.Q).Exp().Neg()
	})
}

// logNorm returns the logarithm of the q-norm of e^a along the last axis.
func logNorm(tNorm string, a graph.Expr, q float64) graph.Expr {
	if !positive(q) {
		return a.Graph().Errorf("layers: Q of the %s t-norm must be positive, not %v", tNorm, q)
	}
	return a.Scale(q).LogSumExp(-1).Scale(1 / q)
}

// Hamacher joins two memberships as uv / (Q + (1-Q)(u + v - uv)), for Q ≥ 0.
// Q = 1 is the product and Q = 2 the Einstein product.
type Hamacher struct {
	Q float64 `json:"q"`
}

// Describe implements [Describer].
func (h Hamacher) Describe() (name, formula string) {
	if h.Q == 0 { // where the formula is 0 / 0
		return "hamacher", "1 / (1 + sum(1 / m - 1))"
	}
	return "hamacher", "q * p / (1 - (1 - q) * p), where p = product(m / (q + (1 - q) * m))"
}

// LogFiring implements [TNorm].
func (h Hamacher) LogFiring(l graph.Expr) graph.Expr {
	if h.Q == 0 {
		return Dombi{Q: 1}.LogFiring(l)
	}
	if !positive(h.Q) {
		return l.Graph().Errorf("layers: Q of the Hamacher t-norm must be at least 0, not %v", h.Q)
	}
	// It is the product of μ / (q + (1-q) μ), a map that is undone by that of 1/q.
	warp := func(l graph.Expr, q float64) graph.Expr { return l.Sub(l.Expm1().Scale(1 - q).Log1p()) }
	return warp(warp(l, h.Q).Sum(-1), 1/h.Q)
}

// AdaptiveDombi is the [Dombi] t-norm of ADMTSK (Xue et al., 2025), with
//
//	Q = max(1/2, ln D / ln((K - Least) / (1 - Least))).
//
// If no membership is below Least, no firing strength is below Least / K. The
// article has K = 10 and Least = 1/e, but not the bound of 1/2, below which the
// gradient is unbounded near a centre.
type AdaptiveDombi struct {
	K     float64 `json:"k"`
	Least float64 `json:"least"`
}

// Describe implements [Describer].
func (AdaptiveDombi) Describe() (name, formula string) {
	return "adaptive-dombi", dombiFormula + ", where q = max(0.5, ln(n) / ln((k - least) / (1 - least)))"
}

// LogFiring implements [TNorm].
func (a AdaptiveDombi) LogFiring(l graph.Expr) graph.Expr {
	if !positive(a.K-1) || !(a.Least > 0 && a.Least < 1) {
		return l.Graph().Errorf("layers: the adaptive Dombi t-norm needs K above 1 and Least in (0, 1), not %v and %v", a.K, a.Least)
	}
	return a.For(l.Dim(-1)).LogFiring(l)
}

// For returns the t-norm for a number of features.
func (a AdaptiveDombi) For(features int) Dombi {
	return Dombi{Q: max(0.5, math.Log(float64(features))/math.Log((a.K-a.Least)/(1-a.Least)))}
}

// AdaptiveYager is the [Yager] t-norm of AYATSK (Xue, Yang and Wang, 2025), with
//
//	Q = -ln D / ln(1 - 1/K).
//
// It is positive as long as every membership is above 1/K.
type AdaptiveYager struct {
	K float64 `json:"k"`
}

// Describe implements [Describer].
func (AdaptiveYager) Describe() (name, formula string) {
	return "adaptive-yager", yagerFormula + ", where q = -ln(max(n, 2)) / ln(1 - 1 / k)"
}

// LogFiring implements [TNorm].
func (a AdaptiveYager) LogFiring(l graph.Expr) graph.Expr {
	if !positive(a.K - 1) {
		return l.Graph().Errorf("layers: K of the adaptive Yager t-norm must be above 1, not %v", a.K)
	}
	return a.For(l.Dim(-1)).LogFiring(l)
}

// For returns the t-norm for a number of features. With one, any Q is right.
func (a AdaptiveYager) For(features int) Yager {
	return Yager{Q: -math.Log(float64(max(2, features))) / math.Log1p(-1/a.K)}
}
