package layers

import (
	"math"

	"github.com/fuzzygrad/fuzzygrad/graph"
)

// A TypeReducer makes one number of type-2 rules.
type TypeReducer interface {
	// Reduce returns [N,C], given the logarithms [N,R] of the bounds of the firing
	// strengths, and the ends [N,R,C] of the conclusions, which may be one expression.
	Reduce(lower, upper, left, right graph.Expr) graph.Expr
}

// NieTan is the [TypeReducer] Σ (f⁻ + f⁺) y / Σ (f⁻ + f⁺), with y the middle of a conclusion (Nie and Tan, 2008).
type NieTan struct{}

// Describe implements [Describer].
func (NieTan) Describe() (name, formula string) {
	return "nie-tan", "sum((lower + upper) * (left + right) / 2) / sum(lower + upper)"
}

// Reduce implements [TypeReducer].
func (NieTan) Reduce(lower, upper, left, right graph.Expr) graph.Expr {
	return meanOf(left.Add(right).Scale(0.5), meanWeights(lower, upper))
}

// meanWeights returns (f⁻ + f⁺) / Σ (f⁻ + f⁺).
func meanWeights(lower, upper graph.Expr) graph.Expr {
	return lower.Concat(1, upper).Softmax(1).Reshape(lower.Dim(0), 2, -1).Sum(1)
}

// meanOf returns Σ_r weights[n,r] y[n,r,c].
func meanOf(y, weights graph.Expr) graph.Expr { return y.Mul(weights.Unsqueeze(-1)).Sum(1) }

// BMM is the [TypeReducer] of Begian, Melek and Mendel (2008), with y the middle of a conclusion:
//
//	(1/2 + Lean) Σ f⁻y / Σ f⁻ + (1/2 - Lean) Σ f⁺y / Σ f⁺
//
// Where every f⁻ is 0, the f⁺ stand in for them.
type BMM struct {
	Lean float64 `json:"lean"`
}

// Describe implements [Describer].
func (BMM) Describe() (name, formula string) {
	return "bmm", "(0.5 + lean) * sum(lower * y) / sum(lower) + (0.5 - lean) * sum(upper * y) / sum(upper), where y = (left + right) / 2"
}

// Reduce implements [TypeReducer].
func (b BMM) Reduce(lower, upper, left, right graph.Expr) graph.Expr {
	if !(math.Abs(b.Lean) <= 0.5) {
		return lower.Graph().Errorf("layers: Lean of BMM must be in [-1/2, 1/2], not %v", b.Lean)
	}
	lower = Unfired(lower).Unsqueeze(1).Select(upper, lower)
	return meanOf(left.Add(right).Scale(0.5), lower.Softmax(1).Scale(0.5+b.Lean).Add(upper.Softmax(1).Scale(0.5-b.Lean)))
}

// KarnikMendel is the [TypeReducer] that gives the middle of the exact interval (Karnik and Mendel, 2001).
type KarnikMendel struct{}

// Describe implements [Describer].
func (KarnikMendel) Describe() (name, formula string) {
	return "karnik-mendel", "(least(left, lower, upper) + greatest(right, lower, upper)) / 2"
}

// Reduce implements [TypeReducer].
func (k KarnikMendel) Reduce(lower, upper, left, right graph.Expr) graph.Expr {
	least, greatest := k.Bounds(lower, upper, left, right)
	return least.Add(greatest).Scale(0.5)
}

// Bounds returns the least and the greatest Σ w y / Σ w, over all strengths w and conclusions y in their intervals.
func (KarnikMendel) Bounds(lower, upper, left, right graph.Expr) (least, greatest graph.Expr) {
	return leastMean(lower, upper, left), leastMean(lower, upper, right.Neg()).Neg()
}

// leastMean needs neither a sort nor iteration. At the minimum m, a rule has its upper strength if and
// only if y ≤ m. So it tries each rule's y as that threshold, in time R² and each with its own log scale.
// The gradient is that of the winner's weighted mean.
func leastMean(lower, upper, y graph.Expr) graph.Expr {
	y = y.Permute(0, 2, 1) // [N,C,R]
	lower, upper = lower.Unsqueeze(1), upper.Unsqueeze(1)
	logWeights := func(y, threshold, lower, upper graph.Expr) graph.Expr {
		return y.Greater(threshold).Select(lower, upper)
	}

	z := logWeights(y.Unsqueeze(2), y.Unsqueeze(3), lower.Unsqueeze(1), upper.Unsqueeze(1)) // [N,C,K,R]
	peak := z.MaxKeepDims(-1)
	w := z.Sub(peak).Exp()
	means := w.Mul(y.Unsqueeze(2)).Sum(-1).Div(w.Sum(-1)).Where(peak.Squeeze(-1).Greater(y.Graph().Scalar(math.Inf(-1))), math.Inf(1))
	winners := means.Equal(means.MinKeepDims(-1))
	threshold := y.Where(winners, math.Inf(-1)).MaxKeepDims(-1)
	return logWeights(y, threshold, lower, upper).Softmax(-1).Mul(y).Sum(-1)
}
