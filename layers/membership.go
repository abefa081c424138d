package layers

import (
	"math"

	"github.com/fuzzygrad/fuzzygrad/graph"
)

// A Membership is a kind of fuzzy set.
type Membership interface {
	// LogDegree returns ln(membership) [N,R,D] for x [N,1,D] in the sets with
	// the given centre and spread [R,D]. It must treat each element alike, since
	// the sets may come in another layout. An [Antecedent] gives it no negative spread.
	LogDegree(x, centre, spread graph.Expr) graph.Expr
}

// Spreadless is implemented by a [Membership] that does not use its spread.
// An [Antecedent] then has no such parameter.
type Spreadless interface{ Spreadless() }

// Gaussian is the set exp(-(x-c)² / (2s²)).
type Gaussian struct{}

// Describe implements [Describer].
func (Gaussian) Describe() (name, formula string) {
	return "gaussian", "exp(-(x - centre)^2 / (2 * spread^2))"
}

// LogDegree implements [Membership].
func (Gaussian) LogDegree(x, centre, spread graph.Expr) graph.Expr {
	return x.Sub(centre).Square().Mul(curvature(spread))
}

// curvature returns -1 / (2s²). A term that rounding hides for any spread above
// 1e-22 (in float32, 1e-4) keeps it and its gradient finite at s = 0.
func curvature(spread graph.Expr) graph.Expr {
	g := spread.Graph()
	return g.Scalar(-0.5).Div(spread.Square().Shift(byPrecision(g, 1e-60, 1e-16)))
}

// SpreadlessGaussian is the set exp(-(x-c)²) of AdaTSK.
type SpreadlessGaussian struct{}

// Describe implements [Describer].
func (SpreadlessGaussian) Describe() (name, formula string) {
	return "spreadless-gaussian", "exp(-(x - centre)^2)"
}

// LogDegree implements [Membership].
func (SpreadlessGaussian) LogDegree(x, centre, _ graph.Expr) graph.Expr {
	return x.Sub(centre).Square().Neg()
}

// Spreadless implements [Spreadless].
func (SpreadlessGaussian) Spreadless() {}

// BoundedGaussian is the set exp(K (exp(-(x-c)² / (2s²)) - 1)) of ADPTSK, which
// never falls below e^-K.
type BoundedGaussian struct {
	K float64 `json:"k"`
}

// Describe implements [Describer].
func (BoundedGaussian) Describe() (name, formula string) {
	return "bounded-gaussian", "exp(k * (exp(-(x - centre)^2 / (2 * spread^2)) - 1))"
}

// LogDegree implements [Membership].
func (b BoundedGaussian) LogDegree(x, centre, spread graph.Expr) graph.Expr {
	if !positive(b.K) {
		return x.Graph().Errorf("layers: K of a bounded Gaussian must be positive, not %v", b.K)
	}
	return Gaussian{}.LogDegree(x, centre, spread).Expm1().Scale(b.K)
}

// DimensionGaussian is the set exp(-(x-c)² / (Features/745 + s²)) of HDFIS (Xue
// et al., 2024), which widens with the number of features.
type DimensionGaussian struct {
	// Features, if it is zero, is filled in by [NewAntecedent]. It stays as it is
	// when features are pruned, so that the remaining sets keep their shape.
	Features int `json:"features"`
}

// Describe implements [Describer].
func (DimensionGaussian) Describe() (name, formula string) {
	return "dimension-gaussian", "exp(-(x - centre)^2 / (features / 745 + spread^2))"
}

// LogDegree implements [Membership].
func (d DimensionGaussian) LogDegree(x, centre, spread graph.Expr) graph.Expr {
	return Gaussian{}.LogDegree(x, centre, d.deviation(spread))
}

// deviation returns the spread of the same set as a [Gaussian].
func (d DimensionGaussian) deviation(spread graph.Expr) graph.Expr {
	if d.Features < 1 {
		return spread.Graph().Errorf("layers: a dimension-dependent Gaussian cannot be for %d features", d.Features)
	}
	return spread.Square().Shift(d.floor()).Scale(0.5).Sqrt()
}

// floor comes from e^-745, the least positive float64.
func (d DimensionGaussian) floor() float64 { return float64(d.Features) / 745 }

// PedestalGaussian is the set Floor + (1 - Floor) exp(-(x-c)² / (2s²)).
type PedestalGaussian struct {
	Floor float64 `json:"floor"`
}

// Describe implements [Describer].
func (PedestalGaussian) Describe() (name, formula string) {
	return "pedestal-gaussian", "floor + (1 - floor) * exp(-(x - centre)^2 / (2 * spread^2))"
}

// LogDegree implements [Membership].
func (p PedestalGaussian) LogDegree(x, centre, spread graph.Expr) graph.Expr {
	if !(p.Floor > 0 && p.Floor < 1) {
		return x.Graph().Errorf("layers: the floor of a Gaussian on a pedestal must be in (0, 1), not %v", p.Floor)
	}
	return Gaussian{}.LogDegree(x, centre, spread).Exp().Scale(1 - p.Floor).Shift(p.Floor).Log()
}

// positive reports whether v is above zero and finite.
func positive(v float64) bool { return v > 0 && v <= math.MaxFloat64 }
