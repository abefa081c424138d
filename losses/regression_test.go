package losses_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/fuzzygrad/fuzzygrad/graph"
	"github.com/fuzzygrad/fuzzygrad/internal/testkit"
	"github.com/fuzzygrad/fuzzygrad/losses"
)

func TestRegressionLossesOnKnownRows(t *testing.T) {
	normal := func(mean, logVariance, y float64) float64 {
		return -distuv.Normal{Mu: mean, Sigma: math.Exp(logVariance / 2)}.LogProb(y)
	}
	poisson := func(logRate, y float64) float64 {
		return -distuv.Poisson{Lambda: math.Exp(logRate)}.LogProb(y) - math.Log(math.Gamma(y+1))
	}
	target, weights := []float64{3, 0}, []float64{0.5, 1.5}
	for _, c := range []struct {
		loss         losses.Loss
		output, rows []float64
	}{
		{losses.Huber{Delta: 2}, []float64{-2, 1}, []float64{2 * (5 - 1), 0.5}},
		{losses.Pinball{Quantiles: []float64{0.1, 0.8}}, []float64{1, 4, 2, -1}, []float64{0.1*2 + 0.2*1, 0.9*2 + 0.8*1}},
		{losses.Gaussian{}, []float64{1, 0.5, -2, -1}, []float64{normal(1, 0.5, 3), normal(-2, -1, 0)}},
		{losses.Poisson{}, []float64{1, -2}, []float64{poisson(1, 3), poisson(-2, 0)}},
	} {
		g := graph.New(graph.Float64)
		y, want := g.Input(c.output, 2, len(c.output)/2), g.Input(target, 2, 1)
		got := testkit.OnRunner(t, c.loss.Of(y, want), losses.Weighted(c.loss, y, want, g.Input(weights, 2, 1)))
		assert.InDelta(t, (c.rows[0]+c.rows[1])/2, got[0][0], 1e-14, "%T", c.loss)
		assert.InDelta(t, (0.5*c.rows[0]+1.5*c.rows[1])/2, got[1][0], 1e-14, "%T, weighted", c.loss)

		_, err := c.loss.Of(g.Zeros(2, 3), want).Eval()
		assert.ErrorContains(t, err, "[2 3]", "%T", c.loss)
	}
}

func TestDivergencesAreKullbackLeiblers(t *testing.T) {
	normal, poisson := distuv.KullbackLeibler{}.DistNormal(distuv.Normal{Mu: 1, Sigma: math.Exp(0.25)}, distuv.Normal{Mu: -2, Sigma: math.Exp(-0.5)}), 0.0
	for k, p, q := 0.0, (distuv.Poisson{Lambda: math.E}), (distuv.Poisson{Lambda: math.Exp(-2)}); k < 50; k++ {
		poisson += p.Prob(k) * (p.LogProb(k) - q.LogProb(k))
	}
	g := graph.New(graph.Float64)
	row := func(v ...float64) graph.Expr { return g.Constant(v, 1, len(v)) }
	assert.InDeltaSlice(t, []float64{normal}, testkit.Must(losses.Gaussian{}.Divergence(row(-2, -1), row(1, 0.5)).Eval())(t), 1e-12)
	assert.InDeltaSlice(t, []float64{poisson}, testkit.Must(losses.Poisson{}.Divergence(row(-2), row(1)).Eval())(t), 1e-12)
}
