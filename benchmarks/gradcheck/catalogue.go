package main

import (
	"math"

	"github.com/fuzzygrad/fuzzygrad/layers"
	"github.com/fuzzygrad/fuzzygrad/losses"
)

// narrow returns the stage with few features. It serves what treats each feature
// alone, and what has kinks, of which many features would put one within a step.
func (s *stage) narrow() *stage {
	s.features = min(s.features, 8)
	return s
}

// catalogue returns the components that [components] does not pair with each other.
func catalogue() (all []subject) {
	for _, m := range []layers.Membership{
		layers.DimensionGaussian{}, layers.PedestalGaussian{Floor: 0.1}, layers.TwoSidedGaussian{}, layers.Bell{},
		layers.Sigmoid{}, layers.SigmoidProduct{}, layers.SigmoidDifference{}, layers.RisingRamp{}, layers.FallingRamp{},
		layers.Triangle{}, layers.Trapezoid{}, layers.SCurve{}, layers.ZCurve{}, layers.PiCurve{},
	} {
		all = append(all, subject{"set " + typeName(m), func(s *stage) expr {
			l := s.narrow().antecedent(m, layers.Product{}, nil).LogDegrees(s.x())
			return l.Where(l.Greater(s.Scalar(math.Inf(-1))), 0) // -Inf has no differences
		}})
	}
	for _, t := range []layers.TNorm{
		layers.ALESoftmin{}, layers.Dombi{Q: 2}, layers.AdaptiveDombi{K: 10, Least: 1 / math.E}, layers.Yager{Q: 9},
		layers.AdaptiveYager{K: 10}, layers.Lukasiewicz{}, layers.Hamacher{Q: 2}, layers.AczelAlsina{Q: 2},
	} {
		all = append(all, subject{"t-norm " + typeName(t), func(s *stage) expr {
			m := layers.BoundedGaussian{K: 0.5}
			if t == (layers.Lukasiewicz{}) {
				m.K = 0.9 / float64(s.features) // so that the rules fire
			}
			return s.antecedent(m, t, nil).LogFiring(s.x())
		}})
	}
	for _, gate := range []layers.Gate{layers.OddGate{}, layers.EvenGate{}, layers.SaturatingGate{}} {
		all = append(all, subject{"gate " + typeName(gate), func(s *stage) expr { return s.gates(gate).Openings(s.Graph) }})
	}
	for _, t := range []layers.TNorm{layers.Product{}, layers.ALESoftmin{}} {
		for _, m := range []layers.Membership{layers.Gaussian{}, layers.Bell{}} {
			all = append(all, subject{"gated " + typeName(m) + ", " + typeName(t), func(s *stage) expr {
				a := s.narrow().antecedent(m, t, nil)
				a.Gates = s.gates(layers.EvenGate{})
				return a.LogFiring(s.x()).Exp()
			}})
		}
	}
	for _, m := range []layers.Membership{layers.UncertainSpread{}, layers.UncertainMean{}} {
		for _, reducer := range []layers.TypeReducer{layers.KarnikMendel{}, layers.NieTan{}, layers.BMM{Lean: 0.2}} {
			all = append(all, subject{"IntervalTSK " + typeName(m) + ", " + typeName(reducer), func(s *stage) expr {
				a := s.narrow().antecedent(m, layers.GeometricMean{}, layers.Softmax{})
				return (&layers.IntervalTSK{
					Antecedent: *a, Consequent: *s.consequent(s.features, 1), Margin: s.positive(0.3, s.rules, s.classes), Reducer: reducer,
				}).Output(s.x())
			}})
		}
	}
	for _, loss := range []losses.Loss{losses.Huber{Delta: 0.7}, losses.Pinball{Quantiles: []float64{0.1, 0.5, 0.8}}, losses.Gaussian{}, losses.Poisson{}} {
		all = append(all, subject{"loss " + typeName(loss), func(s *stage) expr {
			statistics := 1
			if head, ok := loss.(losses.Head); ok {
				all, _ := head.Statistics()
				statistics = len(all)
			}
			return loss.Of(s.normal(s.rows, statistics*s.classes), s.normal(s.rows, s.classes))
		}})
	}
	return append(all, []subject{
		{"shared sets", func(s *stage) expr {
			a := s.narrow().antecedent(layers.Gaussian{}, layers.Product{}, nil)
			a.Base.Index = s.table(5, s.features, 0, s.rules)
			return a.LogFiring(s.x())
		}},
		{"mixed sets, any value, rule weights", mixedRules},
		{"rules on few features", func(s *stage) expr {
			x, reads := s.x(), s.table(s.rules, 3, layers.Any, s.features)
			s.features = 3
			a, c := s.antecedent(layers.Gaussian{}, layers.Product{}, layers.Softmax{}), s.consequent(3, 1)
			a.Base.Reads, c.Reads, c.Offset = reads, reads, s.positive(1, s.classes)
			return c.Output(x, a.Weights(x)).Add(c.RuleOutputs(x).Sum(1))
		}},
		{"rules that do not fire", func(s *stage) expr {
			return s.narrow().antecedent(layers.Triangle{}, layers.Dombi{Q: 2}, layers.Softmax{}).Weights(s.x())
		}},
		{"DropRule", func(s *stage) expr {
			noise := s.Constant(s.positive(0.3, s.rows, s.rules).Data, s.rows, s.rules)
			return layers.DropRules(s.far(s.rows, s.rules), noise, 0.7).Softmax(1)
		}},
		{"LayerNorm", func(s *stage) expr {
			l := layers.NewLayerNorm(s.features)
			s.fill(1, l.Scale, l.Offset)
			return l.Output(s.x())
		}},
		{"Uniformity", func(s *stage) expr { return losses.Uniformity(s.far(s.rows, s.rules).Softmax(1)) }},
	}...)
}

// gates returns one for each feature.
func (s *stage) gates(gate layers.Gate) *layers.Gates {
	gates := layers.NewGates(gate, s.features, 0)
	s.fill(0.5, gates.Param)
	return gates
}

// table returns random indices from lo up to hi.
func (s *stage) table(rows, columns, lo, hi int) [][]int {
	table := make([][]int, rows)
	for r := range table {
		for range columns {
			table[r] = append(table[r], lo+s.rng.IntN(hi-lo))
		}
	}
	return table
}

func mixedRules(s *stage) expr {
	sets, err := layers.SetsOf([][]layers.Set{
		{layers.NewSet(layers.Gaussian{}, 0, 1), layers.NewSet(layers.Bell{}, 2, 1.5, 1)},
		{layers.NewSet(layers.Sigmoid{}, -0.5, 0)},
	}, layers.RuleBase{Index: [][]int{{0, 0}, {1, 0}, {1, layers.Any}}, Weight: []float64{1, 0.5, 0.2}})
	if err != nil {
		return s.Errorf("%w", err)
	}
	return layers.NewAntecedent(nil, layers.Product{}, nil, sets).LogFiring(s.far(s.rows, 2))
}
