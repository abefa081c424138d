package models

import (
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"

	"github.com/fuzzygrad/fuzzygrad/graph"
	"github.com/fuzzygrad/fuzzygrad/internal/prep"
	"github.com/fuzzygrad/fuzzygrad/layers"
	"github.com/fuzzygrad/fuzzygrad/optimizers"
)

// Dense returns the most accurate of our own recipes, whose rules read every input: ten [HTSK] rules that share a
// slope, under penalties that it chooses on inner folds. Strong ones give a
// ridge model, and weak ones leave the rules free. Setting Penalty settles the
// choice. With more inputs than rows, and over 500, it solves by least squares.
//
// The penalties are made for standardised data. A [Spec.Start] that is scaled by
// ranges, as an imported one is, makes them far stronger; train that with [TSK].
func Dense() Spec {
	s := HTSK()
	s.Name, s.InputScaling, s.LogSpread, s.SharedSlope, s.Validation = "dense", Robust, true, true, 0
	s.Safeguards = true
	s.Initialiser = clippedKMeans{layers.KMeans{Iterations: 15, Spread: layers.SpreadPolicy{Scale: 1}}}
	s.Optimizer, s.Schedule, s.Epochs, s.FillBatches = optimizers.DefaultAdam(), optimizers.Linear, 0, true
	// Adam moves every slope by about the rate, so an output by up to D times that.
	s.Rate = func(data Shape) float64 {
		if data.wide() {
			return 1.25 / float64(data.Inputs)
		}
		return 0.05 * min(1, math.Sqrt(50/float64(data.Inputs)))
	}
	s.Batch = func(data Shape) int {
		if data.wide() {
			return 64
		}
		return 128
	}
	s.Steps = func(data Shape) int {
		if data.wide() {
			return 200
		}
		return max(800, min(20_000, int(40*math.Sqrt(float64(data.Rows)))))
	}
	s.Choose = func(s Spec, data Shape) Choice {
		if data.wide() {
			return solveWide(s, data, penalty{3, 3})
		}
		candidates := []penalty{{0.01, 0.03}, {0.2, 0.2}, {0.1, 3}, {3, 3}}
		if headOf(s.RegressionLoss) != nil { // a variance or a far quantile overfits long before a mean does
			candidates = append(candidates, penalty{30, 30}, penalty{300, 300})
		}
		return choosePenalty(s, data, candidates...)
	}
	return s
}

// wide reports whether a linear model could fit any targets, with inputs to
// spare. Freer rules then have nothing to learn from.
func (s Shape) wide() bool { return s.Inputs > max(500, s.Rows) }

// solveWide takes least squares for a wide table. Descent stops at the first of
// the many perfect fits, which leans on noise; the solution is the smoothest one,
// with a ridge chosen by leave-one-out. Descent under the penalty remains for
// rows too many to solve for, and for a spec that has been told how to train.
func solveWide(s Spec, data Shape, p penalty) Choice {
	const mostRows = 1500 // time grows with their cube
	if s.LeastSquares == nil && data.Rows <= mostRows && trainsAsDense(s, data) {
		s.LeastSquares = DefaultLeastSquares()
	}
	return choosePenalty(s, data, p)
}

// trainsAsDense reports whether s leaves alone all that only descent can heed.
func trainsAsDense(s Spec, data Shape) bool {
	settings := func(s Spec) []any {
		return []any{
			s.Start, s.tskSettings(), s.Module == nil, s.ClassLoss, s.RegressionLoss, s.Penalty,
			s.Uniformity, s.DropRule, s.Validation, s.Optimizer, s.Rate(data), s.Batch(data), s.Epochs,
			reflect.ValueOf(s.Schedule).Pointer(),
		}
	}
	dense := Dense()
	dense.LogSpread, dense.SharedSlope, dense.Phases = s.LogSpread, s.SharedSlope, s.Phases
	return reflect.DeepEqual(settings(s), settings(dense)) && s.Steps(data) == dense.Steps(data)
}

// A penalty has one strength for the rules' own slopes and one for the sets.
type penalty struct{ slopes, sets float64 }

// choosePenalty returns the choice among some, of which the last is the safest.
func choosePenalty(s Spec, data Shape, candidates ...penalty) Choice {
	if s.LeastSquares != nil || s.Penalty != nil {
		return Choice{Specs: []Spec{s}}
	}
	c := Choice{Folds: 3, Tried: 3}
	if data.Rows >= 2000 {
		c = Choice{Folds: 5, Tried: 1}
	}
	for _, p := range candidates {
		s.Name = fmt.Sprintf("penalty %v, on sets %v", p.slopes, p.sets)
		s.Penalty = map[graph.Role]float64{graph.SharedSlope: max(min(1, 10*p.slopes), p.slopes/10), graph.Slope: p.slopes, graph.Centre: p.sets, graph.Spread: p.sets}
		c.Specs = append(c.Specs, s)
	}
	return c
}

// clippedKMeans clusters standardised rows after clipping their values to ±4.
// Otherwise each far outlier would claim a rule for itself.
type clippedKMeans struct{ layers.KMeans }

func (k clippedKMeans) Sets(data layers.Examples, rules int, rng *rand.Rand) (layers.Sets, error) {
	const limit = 4
	x := prep.PickRows(data.X, prep.AmpleRows(rowsOf(data.X), rng))
	x.Apply(func(_, _ int, v float64) float64 { return max(-limit, min(limit, v)) }, x)
	return k.KMeans.Sets(layers.Examples{X: x}, rules, rng)
}
