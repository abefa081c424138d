package layers

import (
	"math"

	"github.com/fuzzygrad/fuzzygrad/graph"
)

// A TNorm is the AND that joins the conditions of a rule.
type TNorm interface {
	// LogFiring returns ln(firing strength) [N,R] from ln(membership) [N,R,D].
	// A membership of 0 is -Inf. It makes this package's t-norms give -Inf, with
	// no gradient.
	LogFiring(logDegree graph.Expr) graph.Expr
}

// Product multiplies the memberships.
type Product struct{}

// Describe implements [Describer].
func (Product) Describe() (name, formula string) { return "product", "product(m)" }

// LogFiring implements [TNorm].
func (Product) LogFiring(l graph.Expr) graph.Expr { return l.Sum(-1) }

// GeometricMean is the D-th root of the product, with which several rules keep
// firing in any dimension: the HTSK of Cui, Wu and Xu (2021).
type GeometricMean struct{}

// Describe implements [Describer].
func (GeometricMean) Describe() (name, formula string) { return "geometric-mean", "product(m^(1 / n))" }

// LogFiring implements [TNorm].
func (GeometricMean) LogFiring(l graph.Expr) graph.Expr { return l.Mean(-1) }

// Minimum takes the least membership. In a tie, the first gets the gradient.
type Minimum struct{}

// Describe implements [Describer].
func (Minimum) Describe() (name, formula string) { return "minimum", "min(m)" }

// LogFiring implements [TNorm].
func (Minimum) LogFiring(l graph.Expr) graph.Expr { return l.Min(-1) }

// AdaSoftmin is the power mean (mean μ^q)^(1/q) of Xue et al. (2023), with
//
//	q = ceil(690 / min ln μ), kept in [-1000, -1].
//
// The backward pass treats q as a constant.
type AdaSoftmin struct{}

// Describe implements [Describer].
func (AdaSoftmin) Describe() (name, formula string) {
	return "ada-softmin", powerMeanFormula + ", where q = max(-1000, min(-1, ceil(690 / min(ln(min(m)), -1e-30))))"
}

const (
	adaReach    = 690
	adaSteepest = -1000
	belowZero   = -1e-30 // stands in for ln μ = 0, whose sign would decide q
)

// LogFiring implements [TNorm].
func (AdaSoftmin) LogFiring(l graph.Expr) graph.Expr {
	return unlessZero(l, func(l graph.Expr) graph.Expr {
		lo := l.Min(-1).StopGradient()
		q := l.Graph().Scalar(adaReach).Div(lo.Clamp(math.Inf(-1), belowZero)).Ceil().Clamp(adaSteepest, -1)
		return logPowerMean(l, lo, q)
	})
}

func (AdaSoftmin) index(lo, _, _ float64) float64 {
	if lo*adaSteepest <= adaReach {
		return adaSteepest
	}
	return min(math.Ceil(adaReach/lo), -1)
}

// ADPSoftmin is the power mean (mean μ^q)^(1/q) of Ma et al. (2025), with
//
//	q = min(-1, -(Kappa - ln D + Xi) / (max ln μ - min ln μ)).
//
// The article has Kappa = 690 and Xi = 730. Its second parameter, which scales
// the memberships, cancels in the log domain. The backward pass treats q as a
// constant.
type ADPSoftmin struct {
	Kappa float64 `json:"kappa"`
	Xi    float64 `json:"xi"`
}

// Describe implements [Describer].
func (ADPSoftmin) Describe() (name, formula string) {
	return "adp-softmin", powerMeanFormula + ", where q = min(-1, (ln(n) - kappa - xi) / max(ln(max(m) / min(m)), 1e-15))"
}

// adpSteepest keeps q finite when all memberships are equal; any q is then right.
const adpSteepest = -1e18

// LogFiring implements [TNorm].
func (a ADPSoftmin) LogFiring(l graph.Expr) graph.Expr {
	if !a.valid() {
		return l.Graph().Errorf("layers: Kappa and Xi of ADP-softmin must be positive, not %v and %v", a.Kappa, a.Xi)
	}
	return unlessZero(l, func(l graph.Expr) graph.Expr {
		lo, hi := l.Min(-1).StopGradient(), l.Max(-1).StopGradient()
		reach := l.Graph().Scalar(math.Log(float64(l.Dim(-1))) - a.Kappa - a.Xi)
		return logPowerMean(l, lo, reach.Div(hi.Sub(lo).Abs()).Clamp(adpSteepest, -1))
	})
}

func (a ADPSoftmin) valid() bool { return positive(a.Kappa) && positive(a.Xi) }

func (a ADPSoftmin) index(lo, hi, logD float64) float64 {
	return min(max((logD-a.Kappa-a.Xi)/math.Abs(hi-lo), adpSteepest), -1)
}

const powerMeanFormula = "min(m) * mean((m / min(m))^q)^(1 / q)"

// logPowerMean returns (LSE(q l) - ln D) / q. Taking out lo first makes the greatest
// term 1, and spares the differences between the l from the rounding of a large q l.
func logPowerMean(l, lo, q graph.Expr) graph.Expr {
	if l.Dim(-1) == 1 {
		return l.Squeeze(-1)
	}
	logSum := l.Sub(lo.Unsqueeze(-1)).Mul(q.Unsqueeze(-1)).Clamp(negligible(l.Graph()), math.Inf(1)).Exp().Sum(-1).Log()
	return logSum.Shift(-math.Log(float64(l.Dim(-1)))).Div(q).Add(lo)
}

// ALESoftmin is ln(Σ e^(qμ)) / q with q = -700 / max μ (Xue et al., 2023). The
// backward pass treats q as a constant. Where the memberships lie far apart it
// can fall to zero or below, and the rule then does not fire.
type ALESoftmin struct{}

// Describe implements [Describer].
func (ALESoftmin) Describe() (name, formula string) {
	return "ale-softmin", "max(0, ln(sum(exp(q * m))) / q), where q = -700 / max(m)"
}

const aleReach = 700

// LogFiring implements [TNorm].
func (ALESoftmin) LogFiring(l graph.Expr) graph.Expr {
	hi := l.Max(-1).StopGradient().Clamp(lowest(l.Graph()), math.Inf(1))
	relative := l.Sub(hi.Unsqueeze(-1)).Exp().Scale(-aleReach).LogSumExp(-1).Scale(-1.0 / aleReach)
	return logPositive(relative).Add(hi)
}
