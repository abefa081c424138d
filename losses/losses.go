// Package losses holds training objectives, as expressions of package graph.
// Each takes arrays [N,C] of rows by outputs and returns a scalar.
package losses

import (
	"math"
	"slices"

	"github.com/fuzzygrad/fuzzygrad/graph"
)

// A Loss measures how far outputs are from their targets.
type Loss interface {
	// Of returns the mean loss over the rows of output and target, both [N,C].
	// For classification, a row of target is one-hot.
	Of(output, target graph.Expr) graph.Expr
}

// OnLogits is implemented by a [Loss] that reads the outputs as logits, so that
// their softmax is a probability as it stands.
type OnLogits interface{ OnLogits() }

// HalfSquaredError is Σ (output - target)² / (2N).
type HalfSquaredError struct{}

// Of implements [Loss].
func (HalfSquaredError) Of(output, target graph.Expr) graph.Expr {
	return squaredError(output, target).Scale(0.5 / float64(output.Dim(0)))
}

// MeanSquaredError is Σ (output - target)² / (NC).
type MeanSquaredError struct{}

// Of implements [Loss].
func (MeanSquaredError) Of(output, target graph.Expr) graph.Expr {
	return squaredError(output, target).Scale(1 / float64(output.Size()))
}

func squaredError(output, target graph.Expr) graph.Expr {
	return matching("squared error", output, target).Sub(target).Square().SumAll()
}

// CrossEntropy is -Σ target ln softmax(output) / N. Targets may be soft.
type CrossEntropy struct{}

// OnLogits implements [OnLogits].
func (CrossEntropy) OnLogits() {}

// Of implements [Loss].
func (CrossEntropy) Of(output, target graph.Expr) graph.Expr {
	g, logs := output.Graph(), matching("cross-entropy", output, target).LogSoftmax(1)
	counts := target.Abs().Add(logs.Greater(g.Scalar(math.Inf(-1)))) // all but 0 × -Inf
	return logs.Where(counts, 0).Mul(target).SumAll().Scale(-1 / float64(output.Dim(0)))
}

// matching returns x, or an error unless x and the others are matrices of one
// shape. Broadcasting would silently give another loss.
func matching(loss string, x graph.Expr, others ...graph.Expr) graph.Expr {
	for _, y := range others {
		if len(x.Shape()) != 2 || !slices.Equal(x.Shape(), y.Shape()) {
			return x.Graph().Errorf("losses: %s: shapes %v and %v are not both [N C]", loss, x.Shape(), y.Shape())
		}
	}
	return x
}
