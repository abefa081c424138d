package layers

import "github.com/fuzzygrad/fuzzygrad/graph"

// A Normaliser turns firing strengths into rule weights.
type Normaliser interface {
	// Weights returns weights [N,R] from ln(firing strength) [N,R]. In this package's
	// normalisers, a rule that does not fire has no weight. But for [Unnormalised],
	// each row sums to 1 and, if no rule fires, all have the same.
	Weights(logFiring graph.Expr) graph.Expr
}

// Softmax divides each firing strength by the sum of all.
type Softmax struct{}

// Describe implements [Describer].
func (Softmax) Describe() (name, formula string) { return "softmax", "strength / sum(strength)" }

// Weights implements [Normaliser].
func (Softmax) Weights(z graph.Expr) graph.Expr { return z.Softmax(-1) }

// InverseLog weighs a rule by 1 / (1e-12 - z), where z is ln(firing strength):
// the defuzzification of LogTSK. The 1e-12 serves a row that lies on a centre.
type InverseLog struct{}

// Describe implements [Describer].
func (InverseLog) Describe() (name, formula string) {
	return "inverse-log", "u / sum(u), where u = 1 / (1e-12 - ln(strength))"
}

// Weights implements [Normaliser].
func (InverseLog) Weights(z graph.Expr) graph.Expr {
	return z.Neg().Shift(1e-12).Log().Neg().Softmax(-1)
}

// Unnormalised leaves the firing strengths as they are, so that the rules' outputs
// add up: MATLAB's wtsum. Its weights do not sum to 1, and are all 0 if no rule fires.
type Unnormalised struct{}

// Describe implements [Describer].
func (Unnormalised) Describe() (name, formula string) { return "unnormalised", "strength" }

// Weights implements [Normaliser].
func (Unnormalised) Weights(z graph.Expr) graph.Expr { return z.Exp() }

// Unfired returns, for ln(firing strength) [N,R], 1 for each row [N] in which no
// rule fires and 0 for the others.
func Unfired(z graph.Expr) graph.Expr { return isZero(z.Max(-1)) }

// DropRule is the [Module] that applies [DropRules] to ln(firing strength) in training.
type DropRule struct {
	Share float64 `json:"share"` // the chance that a rule is silent for a row
}

// Describe implements [Describer].
func (DropRule) Describe() (name, formula string) { return "drop-rule", "v" }

// Output implements [Module].
func (d DropRule) Output(z graph.Expr) graph.Expr {
	if !z.Graph().Training() {
		return z
	}
	return DropRules(z, z.Graph().Uniform(z.Shape()...), 1-d.Share)
}

// DropRules is DropRule (Wu et al., 2020), for use in training only. It keeps
// ln(firing strength) z [N,R] where noise [N,R], uniform on [0, 1), is below
// keep, and silences the other rules. In a row where none would then fire, it
// drops none.
func DropRules(z, noise graph.Expr, keep float64) graph.Expr {
	if !(keep > 0 && keep <= 1) {
		return z.Graph().Errorf("layers: the share of rules to keep must be in (0, 1], not %v", keep)
	}
	if !hasShape(noise, z.Shape()...) {
		return z.Graph().Errorf("layers: firing strengths %v and noise %v are not both [N R]", z.Shape(), noise.Shape())
	}
	kept := below(noise, keep)
	return z.Where(kept.Add(Unfired(z.Where(kept, logZero)).Unsqueeze(-1)), logZero)
}
