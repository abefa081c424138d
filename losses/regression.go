package losses

import (
	"fmt"
	"math"

	"github.com/fuzzygrad/fuzzygrad/graph"
)

// Huber is r²/2 for a residual r up to Delta in size, and Delta (|r| - Delta/2) beyond, so that
// far targets pull less. It is summed over a row's outputs. In a model, Delta is in scaled units.
type Huber struct{ Delta float64 }

// Of implements [Loss].
func (h Huber) Of(output, target graph.Expr) graph.Expr { return h.Rows(output, target).Mean(0) }

// Rows implements [PerRow].
func (h Huber) Rows(output, target graph.Expr) graph.Expr {
	if !(h.Delta > 0) {
		return output.Graph().Errorf("losses: Delta of the Huber loss must be positive, not %v", h.Delta)
	}
	r := matching("Huber loss", output, target).Sub(target)
	near := r.Clamp(-h.Delta, h.Delta)
	return near.Mul(r.Sub(near.Scale(0.5))).Sum(1)
}

// Pinball is the [Head] of quantile regression: max(q r, (q - 1) r) for r = target - output, summed over
// the quantiles q and the targets. The prediction is the quantile nearest to 1/2.
type Pinball struct {
	Quantiles []float64 `json:"quantiles"` // rising, in (0, 1)
}

// Of implements [Loss].
func (p Pinball) Of(output, target graph.Expr) graph.Expr { return p.Rows(output, target).Mean(0) }

// Rows implements [PerRow].
func (p Pinball) Rows(output, target graph.Expr) graph.Expr {
	g, last := output.Graph(), 0.0
	for _, q := range p.Quantiles {
		if !(q > last && q < 1) {
			return g.Errorf("losses: the quantiles must rise within (0, 1), not be %v", p.Quantiles)
		}
		last = q
	}
	r := target.Unsqueeze(1).Sub(byStatistic("pinball loss", output, target, len(p.Quantiles)))
	return r.Mul(g.Constant(p.Quantiles, len(p.Quantiles), 1)).Add(r.Neg().ReLU()).Sum(2).Sum(1)
}

// Statistics implements [Head].
func (p Pinball) Statistics() (all []Statistic, prediction int) {
	for k, q := range p.Quantiles {
		if all = append(all, Statistic{Name: fmt.Sprint("quantile ", q)}); math.Abs(q-0.5) < math.Abs(p.Quantiles[prediction]-0.5) {
			prediction = k
		}
	}
	return all, prediction
}

// Output implements [Head]. It sorts each target's quantiles, so that they never cross.
func (p Pinball) Output(outputs graph.Expr) graph.Expr {
	if len(p.Quantiles) == 1 {
		return outputs
	}
	return outputs.Reshape(outputs.Dim(0), len(p.Quantiles), -1).Sort(1).Reshape(outputs.Dim(0), -1)
}

// Gaussian is the [Head] that gives a mean μ and a variance v for each target y. The outputs are μ and
// ln v, and the loss is the negative log likelihood ((y - μ)² / v + ln v + ln 2π) / 2.
type Gaussian struct{}

// Of implements [Loss].
func (l Gaussian) Of(output, target graph.Expr) graph.Expr { return l.Rows(output, target).Mean(0) }

// Rows implements [PerRow].
func (Gaussian) Rows(output, target graph.Expr) graph.Expr {
	both := byStatistic("Gaussian likelihood", output, target, 2)
	mean, logVariance := both.Slice(1, 0, 1).Squeeze(1), both.Slice(1, 1, 2).Squeeze(1)
	return target.Sub(mean).Square().Mul(logVariance.Neg().Exp()).Add(logVariance).Shift(math.Log(2 * math.Pi)).Scale(0.5).Sum(1)
}

// Divergence implements [Likelihood]: (((μ₀ - μ)² + v₀) / v - ln(v₀ / v) - 1) / 2.
func (Gaussian) Divergence(output, from graph.Expr) graph.Expr {
	half, change := output.Dim(1)/2, from.Sub(output)
	shift, logRatio := change.Slice(1, 0, half), change.Slice(1, half, 2*half)
	return shift.Square().Mul(output.Slice(1, half, 2*half).Neg().Exp()).Add(logRatio.Expm1()).Sub(logRatio).Scale(0.5).Sum(1).Mean(0)
}

// Statistics implements [Head].
func (Gaussian) Statistics() (all []Statistic, prediction int) {
	return []Statistic{{Name: "mean"}, {Name: "variance", Unit: Variance, Log: true}}, 0
}

// Output implements [Head].
func (Gaussian) Output(outputs graph.Expr) graph.Expr {
	half := outputs.Dim(1) / 2
	return outputs.Slice(1, 0, half).Concat(1, outputs.Slice(1, half, outputs.Dim(1)).Exp())
}

// Poisson is the [Head] for counts y. The output is the logarithm of the rate λ, and the loss is
// λ - y ln λ: the negative log likelihood, less a term of y alone.
type Poisson struct{}

// OnCounts implements [OnCounts].
func (Poisson) OnCounts() {}

// Of implements [Loss].
func (p Poisson) Of(output, target graph.Expr) graph.Expr { return p.Rows(output, target).Mean(0) }

// Rows implements [PerRow].
func (Poisson) Rows(output, target graph.Expr) graph.Expr {
	return matching("Poisson likelihood", output, target).Exp().Sub(output.Mul(target)).Sum(1)
}

// Divergence implements [Likelihood]: λ₀ ln(λ₀ / λ) + λ - λ₀.
func (p Poisson) Divergence(output, from graph.Expr) graph.Expr {
	return p.Of(output, from.Exp()).Sub(p.Of(from, from.Exp()))
}

// Statistics implements [Head].
func (Poisson) Statistics() (all []Statistic, prediction int) {
	return []Statistic{{Name: "rate", Log: true}}, 0
}

// Output implements [Head].
func (Poisson) Output(outputs graph.Expr) graph.Expr { return outputs.Exp() }

// byStatistic returns output [N,K·T] as [N,K,T].
func byStatistic(loss string, output, target graph.Expr, k int) graph.Expr {
	if len(output.Shape()) != 2 || len(target.Shape()) != 2 || output.Dim(0) != target.Dim(0) || output.Dim(1) != k*target.Dim(1) {
		return output.Graph().Errorf("losses: %s: outputs %v do not have %d numbers for each of the targets %v", loss, output.Shape(), k, target.Shape())
	}
	return output.Reshape(output.Dim(0), k, -1)
}
