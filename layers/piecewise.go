package layers

import (
	"math"

	"github.com/fuzzygrad/fuzzygrad/graph"
)

// The sets of this file are 0 outside their break points, where they learn
// nothing, and one such feature silences a rule. They suit few features. Each is
// placed so that it is 1/2 at one spread from the centre or, if it has one side
// only, at the centre. An edge of no width is a step that includes its end.

// RisingRamp is 0 up to a and rises in a straight line to 1 at b.
type RisingRamp struct{}

// Describe implements [Describer].
func (RisingRamp) Describe() (name, formula string) { return "rising-ramp", "rise(x, a, b)" }

// Parameters implements [Parametric].
func (RisingRamp) Parameters() []Parameter { return breakPoints(-1, 1) }

// LogDegree implements [Membership].
func (m RisingRamp) LogDegree(x, c, s graph.Expr) graph.Expr { return Placed(m, x, c, s) }

// LogDegreeOf implements [Parametric].
func (m RisingRamp) LogDegreeOf(x graph.Expr, p []graph.Expr) graph.Expr {
	p = counted(m, x, p)
	return logPositive(rising(x, p[0], p[1]))
}

// FallingRamp is 1 up to a and falls in a straight line to 0 at b.
type FallingRamp struct{}

// Describe implements [Describer].
func (FallingRamp) Describe() (name, formula string) { return "falling-ramp", "fall(x, a, b)" }

// Parameters implements [Parametric].
func (FallingRamp) Parameters() []Parameter { return breakPoints(-1, 1) }

// LogDegree implements [Membership].
func (m FallingRamp) LogDegree(x, c, s graph.Expr) graph.Expr { return Placed(m, x, c, s) }

// LogDegreeOf implements [Parametric].
func (m FallingRamp) LogDegreeOf(x graph.Expr, p []graph.Expr) graph.Expr {
	p = counted(m, x, p)
	return logPositive(falling(x, p[0], p[1]))
}

// Triangle rises from a to its peak at b and falls until c: MATLAB's trimf.
type Triangle struct{}

// Describe implements [Describer].
func (Triangle) Describe() (name, formula string) {
	return "triangle", "min(rise(x, a, b), fall(x, b, c))"
}

// Parameters implements [Parametric].
func (Triangle) Parameters() []Parameter { return breakPoints(-2, 0, 2) }

// LogDegree implements [Membership].
func (m Triangle) LogDegree(x, c, s graph.Expr) graph.Expr { return Placed(m, x, c, s) }

// LogDegreeOf implements [Parametric].
func (m Triangle) LogDegreeOf(x graph.Expr, p []graph.Expr) graph.Expr {
	p = counted(m, x, p)
	return Trapezoid{}.LogDegreeOf(x, []graph.Expr{p[0], p[1], p[1], p[2]})
}

// Trapezoid rises from a to b and falls from c to d: MATLAB's trapmf.
type Trapezoid struct{}

// Describe implements [Describer].
func (Trapezoid) Describe() (name, formula string) {
	return "trapezoid", "min(rise(x, a, b), fall(x, c, d))"
}

// Parameters implements [Parametric].
func (Trapezoid) Parameters() []Parameter { return breakPoints(-1.5, -0.5, 0.5, 1.5) }

// LogDegree implements [Membership].
func (m Trapezoid) LogDegree(x, c, s graph.Expr) graph.Expr { return Placed(m, x, c, s) }

// LogDegreeOf implements [Parametric].
func (m Trapezoid) LogDegreeOf(x graph.Expr, p []graph.Expr) graph.Expr {
	p = counted(m, x, p)
	return logPositive(rising(x, p[0], p[1]).Minimum(falling(x, p[2], p[3])))
}

// SCurve rises from a to b along two parabolas: MATLAB's smf.
type SCurve struct{}

// Describe implements [Describer].
func (SCurve) Describe() (name, formula string) {
	return "s-curve", "2 * v^2 - max(2 * v - 1, 0)^2, where v = rise(x, a, b)"
}

// Parameters implements [Parametric].
func (SCurve) Parameters() []Parameter { return breakPoints(-1, 1) }

// LogDegree implements [Membership].
func (m SCurve) LogDegree(x, c, s graph.Expr) graph.Expr { return Placed(m, x, c, s) }

// LogDegreeOf implements [Parametric].
func (m SCurve) LogDegreeOf(x graph.Expr, p []graph.Expr) graph.Expr {
	p = counted(m, x, p)
	return logSpline(rising(x, p[0], p[1]))
}

// ZCurve falls from a to b along two parabolas: MATLAB's zmf.
type ZCurve struct{}

// Describe implements [Describer].
func (ZCurve) Describe() (name, formula string) {
	return "z-curve", "2 * v^2 - max(2 * v - 1, 0)^2, where v = fall(x, a, b)"
}

// Parameters implements [Parametric].
func (ZCurve) Parameters() []Parameter { return breakPoints(-1, 1) }

// LogDegree implements [Membership].
func (m ZCurve) LogDegree(x, c, s graph.Expr) graph.Expr { return Placed(m, x, c, s) }

// LogDegreeOf implements [Parametric].
func (m ZCurve) LogDegreeOf(x graph.Expr, p []graph.Expr) graph.Expr {
	p = counted(m, x, p)
	return logSpline(falling(x, p[0], p[1]))
}

// PiCurve is an [SCurve] from a to b and a [ZCurve] from c to d: MATLAB's pimf.
type PiCurve struct{}

// Describe implements [Describer].
func (PiCurve) Describe() (name, formula string) {
	return "pi-curve", "2 * v^2 - max(2 * v - 1, 0)^2, where v = min(rise(x, a, b), fall(x, c, d))"
}

// Parameters implements [Parametric].
func (PiCurve) Parameters() []Parameter { return breakPoints(-1.5, -0.5, 0.5, 1.5) }

// LogDegree implements [Membership].
func (m PiCurve) LogDegree(x, c, s graph.Expr) graph.Expr { return Placed(m, x, c, s) }

// LogDegreeOf implements [Parametric].
func (m PiCurve) LogDegreeOf(x graph.Expr, p []graph.Expr) graph.Expr {
	p = counted(m, x, p)
	return logSpline(rising(x, p[0], p[1]).Minimum(falling(x, p[2], p[3])))
}

// breakPoints describes parameters a, b, ... with the given starts.
func breakPoints(starts ...float64) []Parameter {
	all := make([]Parameter, len(starts))
	for k, start := range starts {
		all[k] = Parameter{"abcd"[k : k+1], BreakPoint, start}
	}
	return all
}

// rising returns (x-a) / (b-a), kept in [0, 1].
func rising(x, a, b graph.Expr) graph.Expr {
	width := b.Sub(a)
	sloped := above(width, 0)
	step := not(a.Greater(x)).Where(not(sloped), 0)
	return x.Sub(a).Div(width.Where(sloped, 1)).Clamp(0, 1).Mul(sloped).Add(step)
}

// falling returns (b-x) / (b-a), kept in [0, 1].
func falling(x, a, b graph.Expr) graph.Expr { return rising(x.Neg(), b.Neg(), a.Neg()) }

// logSpline returns the logarithm of 2v² up to v = 1/2, and of 1 - 2(1-v)² from there to 1.
func logSpline(v graph.Expr) graph.Expr {
	upper := above(v, 0.5)
	foot := logPositive(v).Scale(2).Shift(math.Ln2).Where(not(upper), 0)
	return v.Shift(-1).Where(upper, 0).Square().Scale(-2).Log1p().Add(foot)
}
