package layers

import "github.com/fuzzygrad/fuzzygrad/graph"

// TwoSidedGaussian is a Gaussian with spread s1 to the left of c1, times one with
// spread s2 to the right of c2: MATLAB's gauss2mf. It is 1 from c1 to c2; if they
// cross, its peak is lower.
type TwoSidedGaussian struct{}

// Describe implements [Describer].
func (TwoSidedGaussian) Describe() (name, formula string) {
	return "two-sided-gaussian", "exp(-min(x - c1, 0)^2 / (2 * s1^2) - max(x - c2, 0)^2 / (2 * s2^2))"
}

// Parameters implements [Parametric].
func (TwoSidedGaussian) Parameters() []Parameter {
	return []Parameter{{"s1", Width, 0.75}, {"c1", Position, -0.25}, {"s2", Width, 0.75}, {"c2", Position, 0.25}}
}

// LogDegree implements [Membership].
func (m TwoSidedGaussian) LogDegree(x, c, s graph.Expr) graph.Expr { return Placed(m, x, c, s) }

// LogDegreeOf implements [Parametric].
func (m TwoSidedGaussian) LogDegreeOf(x graph.Expr, p []graph.Expr) graph.Expr {
	p = counted(m, x, p)
	left, right := p[1].Sub(x).ReLU(), x.Sub(p[3]).ReLU()
	return left.Square().Mul(curvature(p[0])).Add(right.Square().Mul(curvature(p[2])))
}

// Bell is the generalised bell 1 / (1 + |(x-c)/a|^(2b)): MATLAB's gbellmf. It
// starts with a at the spread and b = 2.
type Bell struct{}

// Describe implements [Describer].
func (Bell) Describe() (name, formula string) { return "bell", "1 / (1 + abs((x - c) / a)^(2 * b))" }

// Parameters implements [Parametric].
func (Bell) Parameters() []Parameter {
	return []Parameter{{"a", Width, 1}, {"b", Exponent, 2}, {"c", Position, 0}}
}

// LogDegree implements [Membership].
func (m Bell) LogDegree(x, c, s graph.Expr) graph.Expr { return Placed(m, x, c, s) }

// LogDegreeOf implements [Parametric].
func (m Bell) LogDegreeOf(x graph.Expr, p []graph.Expr) graph.Expr {
	p = counted(m, x, p)
	least, distance := tiny(x.Graph()), x.Sub(p[2]).Abs()
	off := atLeast(distance, least)
	logRatio := distance.Where(off, 1).Log().Sub(p[0].Shift(least).Log())
	return logRatio.Mul(p[1].Scale(2)).Softplus().Neg().Where(off, 0)
}

// Sigmoid is the set 1 / (1 + exp(-a (x-c))): MATLAB's sigmf.
type Sigmoid struct{}

// Describe implements [Describer].
func (Sigmoid) Describe() (name, formula string) { return "sigmoid", "1 / (1 + exp(-a * (x - c)))" }

// Parameters implements [Parametric].
func (Sigmoid) Parameters() []Parameter {
	return []Parameter{{"a", Steepness, 2}, {"c", Position, 0}}
}

// LogDegree implements [Membership].
func (m Sigmoid) LogDegree(x, c, s graph.Expr) graph.Expr { return Placed(m, x, c, s) }

// LogDegreeOf implements [Parametric].
func (m Sigmoid) LogDegreeOf(x graph.Expr, p []graph.Expr) graph.Expr {
	p = counted(m, x, p)
	return p[1].Sub(x).Mul(p[0]).Softplus().Neg()
}

// SigmoidProduct is the product of two [Sigmoid] sets: MATLAB's psigmf.
type SigmoidProduct struct{}

// Describe implements [Describer].
func (SigmoidProduct) Describe() (name, formula string) {
	return "sigmoid-product", "1 / (1 + exp(-a1 * (x - c1))) / (1 + exp(-a2 * (x - c2)))"
}

// Parameters implements [Parametric].
func (SigmoidProduct) Parameters() []Parameter {
	return []Parameter{{"a1", Steepness, 4}, {"c1", Position, -1}, {"a2", Steepness, -4}, {"c2", Position, 1}}
}

// LogDegree implements [Membership].
func (m SigmoidProduct) LogDegree(x, c, s graph.Expr) graph.Expr { return Placed(m, x, c, s) }

// LogDegreeOf implements [Parametric].
func (m SigmoidProduct) LogDegreeOf(x graph.Expr, p []graph.Expr) graph.Expr {
	p = counted(m, x, p)
	return Sigmoid{}.LogDegreeOf(x, p[:2]).Add(Sigmoid{}.LogDegreeOf(x, p[2:]))
}

// SigmoidDifference is the absolute difference of two [Sigmoid] sets: dsigmf.
type SigmoidDifference struct {
	// Clipped makes it 0 where the second is the greater, as Octave has it.
	Clipped bool `json:"clipped"`
}

// Describe implements [Describer].
func (SigmoidDifference) Describe() (name, formula string) {
	return "sigmoid-difference", "max(d, (clipped - 1) * d), where d = 1 / (1 + exp(-a1 * (x - c1))) - 1 / (1 + exp(-a2 * (x - c2)))"
}

// Parameters implements [Parametric].
func (SigmoidDifference) Parameters() []Parameter {
	return []Parameter{{"a1", Steepness, 4}, {"c1", Position, -1}, {"a2", Steepness, 4}, {"c2", Position, 1}}
}

// LogDegree implements [Membership].
func (m SigmoidDifference) LogDegree(x, c, s graph.Expr) graph.Expr { return Placed(m, x, c, s) }

// LogDegreeOf implements [Parametric].
func (m SigmoidDifference) LogDegreeOf(x graph.Expr, p []graph.Expr) graph.Expr {
	p = counted(m, x, p)
	hi, lo := x.Sub(p[1]).Mul(p[0]), x.Sub(p[3]).Mul(p[2])
	if !m.Clipped {
		hi, lo = hi.Maximum(lo), lo.Minimum(hi)
	}
	// σ(hi) - σ(lo) = σ(hi) σ(-lo) (1 - e^(lo-hi))
	return logComplement(lo.Sub(hi)).Sub(hi.Neg().Softplus()).Sub(lo.Softplus())
}
