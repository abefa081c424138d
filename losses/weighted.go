package losses

import (
	"errors"
	"slices"

	"github.com/fuzzygrad/fuzzygrad/graph"
	"github.com/fuzzygrad/fuzzygrad/internal/kernel"
)

// PerRow is implemented by a [Loss] that can give the losses [N] of the rows, whose mean it is.
type PerRow interface {
	Rows(output, target graph.Expr) graph.Expr
}

// Weighted returns Σ_n weights[n] loss(row n) / N, for weights [N,1] that are not negative. It serves
// any loss. One of your own that is not [PerRow] runs a row at a time, and cannot have parameters.
func Weighted(loss Loss, output, target, weights graph.Expr) graph.Expr {
	g := output.Graph()
	if len(output.Shape()) != 2 || len(target.Shape()) != 2 || output.Dim(0) != target.Dim(0) {
		return g.Errorf("losses: weighted loss: shapes %v and %v are not both [N C]", output.Shape(), target.Shape())
	}
	if !slices.Equal(weights.Shape(), []int{output.Dim(0), 1}) || g.Err() != nil {
		return g.Errorf("losses: weights %v are not [N 1] for outputs %v", weights.Shape(), output.Shape())
	}
	switch loss := loss.(type) {
	case PerRow:
		rows := loss.Rows(output, target)
		if !slices.Equal(rows.Shape(), []int{output.Dim(0)}) {
			return g.Errorf("losses: %T gave the rows' losses the shape %v, not [N]", loss, rows.Shape())
		}
		return rows.Mul(weights.Squeeze(1)).Mean(0)
	case CrossEntropy:
		return loss.Of(output, target.Mul(weights))
	case HalfSquaredError, MeanSquaredError:
		root := weights.Sqrt()
		return loss.Of(output.Mul(root), target.Mul(root))
	}
	row, err := newRowLoss(loss, output.Dim(1), target.Dim(1))
	if err != nil {
		return g.Errorf("losses: weighting %T: %w", loss, err)
	}
	op := graph.Op{Name: "Weighted", Float64: &byRow[float64]{rowLoss: row}, Float32: &byRow[float32]{rowLoss: row}}
	target, weights = target.StopGradient(), weights.StopGradient()
	op.Formula = func() graph.Expr {
		total := g.Scalar(0)
		for n := range output.Dim(0) {
			total = total.Add(loss.Of(output.Slice(0, n, n+1), target.Slice(0, n, n+1)).Mul(weights.Slice(0, n, n+1).Reshape()))
		}
		return total.Scale(1 / float64(output.Dim(0)))
	}
	return graph.Apply(op, output, target, weights)
}

// A rowLoss is the graph of a loss and of its gradient for a single row.
type rowLoss struct {
	output, target []float64
	runner         *graph.Runner
}

func newRowLoss(loss Loss, columns, targets int) (*rowLoss, error) {
	r, g := &rowLoss{output: make([]float64, columns), target: make([]float64, targets)}, graph.New(graph.Float64)
	output := g.Input(r.output, 1, columns)
	value := loss.Of(output, g.Input(r.target, 1, targets))
	if len(g.Params()) > 0 {
		return nil, errors.New("it has parameters of its own, so it must implement PerRow")
	}
	grads, err := g.Grad(value, output)
	if err == nil {
		r.runner, err = g.Compile(value, grads[0])
	}
	return r, err
}

// byRow runs a rowLoss on each row in turn.
type byRow[T graph.Float] struct {
	*rowLoss
	grad []T
}

func (k *byRow[T]) Forward(out []T, in [][]T) {
	output, target, weights := in[0], in[1], in[2]
	grad, columns, total := kernel.Scratch(&k.grad, len(output)), len(k.output), 0.0
	for n, weight := range weights {
		kernel.Convert(k.output, output[n*columns:][:columns])
		kernel.Convert(k.target, target[n*len(k.target):][:len(k.target)])
		if err := k.runner.Run(); err != nil {
			panic(err) // the op returns it as an error
		}
		share := float64(weight) / float64(len(weights))
		total += share * k.runner.Output(0)[0]
		for c, slope := range k.runner.Output(1) {
			grad[n*columns+c] = T(share * slope)
		}
	}
	out[0] = T(total)
}

func (k *byRow[T]) Backward(grads, _ [][]T, _, up []T) {
	if grads[0] != nil {
		kernel.AddScaled(grads[0], k.grad, up[0])
	}
}
