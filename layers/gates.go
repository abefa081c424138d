package layers

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/fuzzygrad/fuzzygrad/graph"
	"github.com/fuzzygrad/fuzzygrad/internal/index"
)

// A Gate turns a trained number into an opening, which is 0 at 0 and at most 1
// in size. Gates start nearly shut, and training opens those that help.
type Gate interface {
	// Opening returns an array of the shape of u.
	Opening(u graph.Expr) graph.Expr
}

// OddGate is u exp((1-u²)/2), from FSRE-AdaTSK (Xue et al., 2023).
type OddGate struct{}

// Describe implements [Describer].
func (OddGate) Describe() (name, formula string) { return "odd-gate", "u * exp((1 - u^2) / 2)" }

// Opening implements [Gate].
func (OddGate) Opening(u graph.Expr) graph.Expr { return u.Square().Shift(-1).Scale(-0.5).Exp().Mul(u) }

// EvenGate is u² exp(1-u²), from DG-TSK (Xue et al., 2023).
type EvenGate struct{}

// Describe implements [Describer].
func (EvenGate) Describe() (name, formula string) { return "even-gate", "u^2 * exp(1 - u^2)" }

// Opening implements [Gate].
func (EvenGate) Opening(u graph.Expr) graph.Expr { return OddGate{}.Opening(u).Square() }

// SaturatingGate is 1 - exp(-10u²), from DG-ALETSK (Xue et al., 2023).
type SaturatingGate struct{}

// Describe implements [Describer].
func (SaturatingGate) Describe() (name, formula string) {
	return "saturating-gate", "1 - exp(-10 * u^2)"
}

// Opening implements [Gate].
func (SaturatingGate) Opening(u graph.Expr) graph.Expr { return u.Square().Scale(-10).Expm1().Neg() }

// Gates holds a gate for each feature or each rule. As a [Module] it multiplies a
// consequent's terms or the rule weights by its openings; see also [Antecedent.Gates].
type Gates struct {
	Gate  Gate         `json:"gate"`
	Param *graph.Param `json:"param"` // [n]
}

// Describe implements [Describer].
func (s *Gates) Describe() (name, formula string) {
	if gate, ok := s.Gate.(Describer); ok {
		_, opening := gate.Describe()
		formula = "v * (" + opening + "), where u = param"
	}
	return "gates", formula
}

// Output implements [Module].
func (s *Gates) Output(x graph.Expr) graph.Expr { return x.Mul(s.Openings(x.Graph())) }

// NewGates returns n gates whose trained numbers begin at start.
func NewGates(gate Gate, n int, start float64) *Gates {
	return &Gates{gate, graph.NewParam("gates", graph.Gate, n).Fill(start)}
}

// Openings returns those of the gates, [n].
func (s *Gates) Openings(g *graph.Graph) graph.Expr {
	if s.Gate == nil {
		return g.Errorf("layers: gates need a gate function")
	}
	u := g.Param(s.Param)
	return expect(g, s.Gate, s.Gate.Opening(u), u.Size())
}

// Values returns the openings as they are now.
func (s *Gates) Values() ([]float64, error) { return s.Openings(graph.New(graph.Float64)).Eval() }

// Select returns, in rising order, the gates whose opening is larger in size than
//
//	max - coefficient (max - min).
//
// If those are fewer than atLeast, it returns that many of the widest, or all.
// In a tie, the first is taken.
func (s *Gates) Select(coefficient float64, atLeast int) ([]int, error) {
	if !(coefficient >= 0 && coefficient <= 1) {
		return nil, fmt.Errorf("layers: the coefficient of selection must be in [0, 1], not %v", coefficient)
	}
	sizes, err := s.Values()
	if err != nil {
		return nil, err
	}
	for i, v := range sizes {
		if sizes[i] = math.Abs(v); math.IsNaN(v) {
			return nil, fmt.Errorf("layers: the opening of gate %d is NaN", i)
		}
	}
	widest := index.Below(len(sizes))
	slices.SortStableFunc(widest, func(i, j int) int { return cmp.Compare(sizes[j], sizes[i]) })
	hi, lo := slices.Max(sizes), slices.Min(sizes)
	kept := min(max(0, atLeast), len(sizes))
	for kept < len(sizes) && sizes[widest[kept]] > max(lo, hi-coefficient*(hi-lo)) {
		kept++
	}
	slices.Sort(widest[:kept])
	return widest[:kept], nil
}
