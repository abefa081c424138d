package layers_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fuzzygrad/fuzzygrad/graph"
	"github.com/fuzzygrad/fuzzygrad/layers"
)

// BenchmarkWeights times the rule weights and their gradients, per membership.
func BenchmarkWeights(b *testing.B) {
	const rows, rules, features = 64, 3, 2000
	for name, pair := range map[string]struct {
		layers.Membership
		layers.TNorm
	}{
		"Gaussian":    {layers.Gaussian{}, layers.Product{}},
		"Bell":        {layers.Bell{}, layers.Product{}},
		"Trapezoid":   {layers.Trapezoid{}, layers.Product{}},
		"Dombi":       {layers.BoundedGaussian{K: 1}, layers.AdaptiveDombi{K: 10, Least: 1 / math.E}},
		"Yager":       {layers.BoundedGaussian{K: math.Ln10}, layers.AdaptiveYager{K: 10}},
		"ALE-softmin": {layers.Gaussian{}, layers.ALESoftmin{}},
	} {
		b.Run(name, func(b *testing.B) {
			rng, g := seeded(), graph.New(graph.Float64)
			sets := layers.Sets{Centre: random(rng, rules, features), Spread: random(rng, rules, features)}
			a := layers.NewAntecedent(pair.Membership, pair.TNorm, layers.Softmax{}, sets)
			step, err := g.Backprop(a.Weights(g.Param(random(rng, rows, features))).Square().SumAll(), graph.ParamsOf(a)...)
			for err == nil && b.Loop() {
				_, err = step.Run()
			}
			require.NoError(b, err)
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*rows*rules*features), "ns/membership")
		})
	}
}
