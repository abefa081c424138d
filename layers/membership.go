package layers

import (
	"math"

	"github.com/fuzzygrad/fuzzygrad/graph"
)

// A Membership is a kind of fuzzy set.
type Membership interface {
	// LogDegree returns ln(membership) [N,R,D] for x [N,1,D] in the sets with
	// the given centre and spread [R,D].
	LogDegree(x, centre, spread graph.Expr) graph.Expr
}

// Spreadless is implemented by a [Membership] that does not use its spread.
// An [Antecedent] then has no such parameter.
type Spreadless interface{ Spreadless() }

// Gaussian is the set exp(-(x-c)² / (2s²)).
type Gaussian struct{}

// LogDegree implements [Membership].
func (Gaussian) LogDegree(x, centre, spread graph.Expr) graph.Expr {
	return x.Sub(centre).Square().Mul(curvature(spread))
}

// curvature returns -1 / (2s²). A term that rounding hides for any spread above
// 1e-22 (in float32, 1e-4) keeps it and its gradient finite at s = 0.
func curvature(spread graph.Expr) graph.Expr {
	g, least := spread.Graph(), 1e-60
	if g.Err() == nil && g.Precision() == graph.Float32 {
		least = 1e-16
	}
	return g.Scalar(-0.5).Div(spread.Square().Shift(least))
}

// SpreadlessGaussian is the set exp(-(x-c)²) of AdaTSK.
type SpreadlessGaussian struct{}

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

// LogDegree implements [Membership].
func (b BoundedGaussian) LogDegree(x, centre, spread graph.Expr) graph.Expr {
	if !positive(b.K) {
		return x.Graph().Errorf("layers: K of a bounded Gaussian must be positive, not %v", b.K)
	}
	return Gaussian{}.LogDegree(x, centre, spread).Expm1().Scale(b.K)
}

// positive reports whether v is above zero and finite.
func positive(v float64) bool { return v > 0 && v <= math.MaxFloat64 }
