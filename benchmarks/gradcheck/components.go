package main

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/fuzzygrad/fuzzygrad/distill"
	"github.com/fuzzygrad/fuzzygrad/graph"
	"github.com/fuzzygrad/fuzzygrad/layers"
	"github.com/fuzzygrad/fuzzygrad/losses"
	"github.com/fuzzygrad/fuzzygrad/models"
	"github.com/fuzzygrad/fuzzygrad/optimizers"
)

func typeName(v any) string { return strings.Split(fmt.Sprintf("%T", v), ".")[1] }

func (s *stage) antecedent(m layers.Membership, t layers.TNorm, n layers.Normaliser) *layers.Antecedent {
	sets := layers.NewSets(s.rules, s.features)
	s.fill(1, sets.Centre)
	sets.Spread = s.positive(1, s.rules, s.features)
	return layers.NewAntecedent(m, t, n, sets)
}

func (s *stage) consequent(features, order int) *layers.Consequent {
	c, err := layers.NewConsequent(s.rules, features, s.classes, order)
	if err != nil {
		s.Errorf("%w", err)
		return &layers.Consequent{}
	}
	s.fill(1, c.Bias)
	s.fill(1/(s.reach*math.Sqrt(float64(features))), c.Slope)
	return c
}

func (s *stage) batchNorm() *layers.BatchNorm {
	b := layers.NewBatchNorm(s.features)
	s.fill(1, b.Scale, b.Offset, b.Mean)
	return b
}

func components() (all []subject) {
	for _, m := range []layers.Membership{layers.Gaussian{}, layers.SpreadlessGaussian{}, layers.BoundedGaussian{K: 0.6}} {
		for _, t := range []layers.TNorm{
			layers.Product{}, layers.GeometricMean{}, layers.Minimum{}, layers.AdaSoftmin{}, layers.ADPSoftmin{Kappa: 690, Xi: 730},
		} {
			// In the wide scene, the minimum and the soft ones run on their kernel.
			all = append(all, subject{typeName(m) + ", " + typeName(t), func(s *stage) expr { return s.antecedent(m, t, nil).LogFiring(s.x()) }})
		}
	}
	for _, n := range []layers.Normaliser{layers.Softmax{}, layers.InverseLog{}, layers.Unnormalised{}} {
		all = append(all, subject{"normaliser " + typeName(n), func(s *stage) expr {
			return n.Weights(s.Param(s.positive(s.reach, s.rows, s.rules)).Neg())
		}})
	}
	for order := range 4 {
		all = append(all, subject{fmt.Sprint("consequent of order ", order), func(s *stage) expr {
			features := min(s.features, []int{300, 300, 20, 8}[order]) // some hundred terms at most
			return s.consequent(features, order).Output(s.far(s.rows, features), s.normal(s.rows, s.rules))
		}})
	}
	return append(all, []subject{
		{"consequent on support rows", func(s *stage) expr {
			c := s.consequent(5, 1)
			c.Order, c.Support = 3, graph.NewParam("support", "input", 5, s.features)
			s.fill(1/float64(s.features), c.Support)
			return c.Output(s.x(), s.normal(s.rows, s.rules))
		}},
		{"rule outputs", func(s *stage) expr { return s.consequent(s.features, 1).RuleOutputs(s.x()) }},
		{"log spreads", func(s *stage) expr {
			a := s.antecedent(layers.Gaussian{}, layers.GeometricMean{}, nil)
			a.LogSpread = true
			return a.LogFiring(s.x())
		}},
		{"BatchNorm, training", func(s *stage) expr {
			s.SetTraining(s.rng)
			return s.batchNorm().Output(s.x())
		}},
		{"BatchNorm, prediction", func(s *stage) expr { return s.batchNorm().Output(s.x()) }},
		{"Sums of inputs", func(s *stage) expr { return layers.Sums{Inputs: [][]int{{0}, {0, s.features - 1}}}.Output(s.x()) }},
		{"Dense layer", func(s *stage) expr { return layers.NewDense(s.features, s.classes, s.rng).Output(s.x()) }},
	}...)
}

// logCosh is a loss that losses.Weighted does not know, and so runs row by row.
type logCosh struct{}

func (logCosh) Of(output, target expr) expr {
	gap := output.Sub(target)
	return gap.Scale(2).Softplus().Sub(gap).Shift(-math.Ln2).MeanAll()
}

func objectives() (all []subject) {
	for _, loss := range []losses.Loss{losses.CrossEntropy{}, losses.HalfSquaredError{}, losses.MeanSquaredError{}} {
		all = append(all, subject{typeName(loss), func(s *stage) expr { return loss.Of(s.logits(), s.normal(s.rows, s.classes)) }})
	}
	for _, loss := range []losses.Loss{losses.CrossEntropy{}, losses.HalfSquaredError{}, losses.MeanSquaredError{}, logCosh{}} {
		all = append(all, subject{"weighted " + typeName(loss), func(s *stage) expr {
			return losses.Weighted(loss, s.logits(), s.target(), s.Input(s.positive(1, s.rows).Data, s.rows, 1))
		}})
	}
	dkd := losses.DefaultDistillation()
	adamW := optimizers.AdamW{Adam: optimizers.DefaultAdam(), Decay: 0.1}
	return append(all, []subject{
		{"KD", func(s *stage) expr { return losses.KD(s.logits(), s.logits(), 2) }},
		{"TCKD", func(s *stage) expr { return losses.TCKD(s.logits(), s.logits(), s.target(), 2) }},
		{"NCKD", func(s *stage) expr { return losses.NCKD(s.logits(), s.logits(), s.target(), 2) }},
		{"DKD with cross-entropy", func(s *stage) expr { return dkd.Of(s.logits(), s.logits(), s.target()) }},
		{"JensenShannon", func(s *stage) expr { return losses.JensenShannon(s.logits(), s.logits(), 2) }},
		{"LogitMSE", func(s *stage) expr { return losses.LogitMSE(s.logits(), s.logits(), 2) }},
		{"two AdamW steps", func(s *stage) expr {
			state, rate := optimizers.AdamState{Weights: s.x()}, s.Param(s.positive(1))
			for range 2 {
				state = adamW.Update(state, s.Param(s.positive(s.reach, s.rows, s.features)), rate)
			}
			return state.Weights
		}},
	}...)
}

func networks() (all []subject) {
	for _, spec := range models.Presets() {
		if spec.Module != nil { // its layers are subjects of their own
			continue
		}
		all = append(all, subject{"family " + spec.Name, func(s *stage) expr {
			n := layers.TSK{Antecedent: *s.antecedent(spec.Membership, spec.TNorm, spec.Normaliser), Consequent: *s.consequent(s.features, 1)}
			if s.SetTraining(s.rng); spec.BatchNorm {
				n.Transforms = []layers.Transform{{At: layers.AtTerms, Layer: s.batchNorm()}}
			}
			return spec.ClassLoss.Of(n.Output(s.x()), s.target())
		}})
	}
	all = append(all, subject{"TSK with a front, Gates, norms and a shared slope", func(s *stage) expr {
		x, front := s.narrow().x(), models.DenseFront{Widths: []int{4}}
		n := layers.TSK{Front: &models.FrontLayer{Front: front, Params: front.Init(s.features, s.rng)}}
		s.features = 4
		n.Antecedent, n.Consequent = *s.antecedent(layers.Gaussian{}, layers.GeometricMean{}, layers.Softmax{}), *s.consequent(4, 1)
		n.Antecedent.Gates, n.Consequent.Shared = layers.NewGates(layers.EvenGate{}, 4, 0.5), s.positive(1, s.classes, 4)
		n.Add(4, s.rng, []layers.Transform{
			{At: layers.AtFeatures, Layer: layers.NewGates(layers.OddGate{}, 4, 0.5)}, {At: layers.AtTerms, Layer: &layers.LayerNorm{}},
			{At: layers.AtWeights, Layer: &layers.LayerNorm{}}, {At: layers.AtWeights, Layer: layers.NewGates(layers.SaturatingGate{}, s.rules, 0.2)},
		}...)
		return losses.CrossEntropy{}.Of(n.Output(x), s.target())
	}}, subject{"Sequential rules, ReLU, rules and an Offset", func(s *stage) expr {
		rules := func() *layers.TSK {
			return &layers.TSK{Antecedent: *s.antecedent(layers.Gaussian{}, layers.Product{}, layers.Softmax{}), Consequent: *s.consequent(s.features, 1)}
		}
		x, first := s.narrow().x(), rules()
		s.features = s.classes
		return layers.Sequential{first, layers.ReLU{}, rules(), &layers.Offset{Param: s.positive(1, s.classes)}}.Output(x)
	}})
	return append(all, subject{"CNN teacher", func(s *stage) expr {
		features := min(s.features, 41) // among more, some ReLU always has its kink within a step
		net := distill.NewConvNet(features, s.classes, s.rng)
		// The biases start at zero, which puts silent windows on the kink.
		probe := graph.New(graph.Float64)
		net.Logits(probe.Zeros(1, features))
		s.fill(0.3, slices.DeleteFunc(probe.Params(), func(p *graph.Param) bool { return p.Role != graph.Bias })...)
		return losses.CrossEntropy{}.Of(net.Logits(s.far(s.rows, features)), s.target())
	}})
}
