package graph

import (
	"errors"
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/lapack/lapack64"

	"github.com/fuzzygrad/fuzzygrad/internal/fusion"
	"github.com/fuzzygrad/fuzzygrad/internal/kernel"
	"github.com/fuzzygrad/fuzzygrad/internal/loop"
)

// MatMul returns the matrix product of x [...,M,K] and y [...,K,N]. As in NumPy,
// the leading axes broadcast, and a vector is a row on the left and a column on the right.
func (x Expr) MatMul(y Expr) Expr {
	batch, ok := broadcastShapes(x.batch(), y.batch())
	switch depth := x.Dim(-1); {
	case !ok || depth == 0 || depth != y.Dim(-min(2, y.rank())):
		return x.graph.Errorf("graph: MatMul: shapes %v and %v are not [... M K] and [... K N]", x.shape(), y.shape())
	case y.rank() == 1:
		return x.MatMul(y.Unsqueeze(1)).Squeeze(-1)
	case x.rank() == 1:
		return x.Unsqueeze(0).MatMul(y).Squeeze(-2)
	case x.rank() > 2 && y.rank() == 2: // so that the gradient of y is one product too
		return x.Reshape(-1, depth).MatMul(y).Reshape(append(batch, x.Dim(-2), y.Dim(1))...)
	}
	shape := slices.Concat(batch, []int{x.Dim(-2), y.Dim(-1)})
	return apply(primitive{
		name: "MatMul", kind: contraction, shape: shape,
		lower: func(b *builder, in []fusion.Tensor) fusion.Tensor {
			left, right := b.Reshape(in[0], append(x.Shape(), 1)), b.Reshape(in[1], slices.Insert(y.Shape(), y.rank()-2, 1))
			return b.Reshape(b.Reduce(loop.Add, b.Map(loop.Mul, left, right), []int{len(shape) - 1}), shape)
		},
		derivatives: []derivative{
			func(up, _ Expr) Expr { return up.MatMul(y.Transpose()) },
			func(up, _ Expr) Expr { return x.Transpose().MatMul(up) },
		},
	}, x, y)
}

// batch returns the axes before the last two.
func (x Expr) batch() []int { return x.Shape()[:max(0, x.rank()-2)] }

// Solve returns z, where x z = y, for square matrices x [...,M,M] and y [...,M,K] or
// a vector y [M]. The leading axes broadcast. A singular matrix fails the run.
func (x Expr) Solve(y Expr) Expr {
	batch, ok := broadcastShapes(x.batch(), y.batch())
	m := x.Dim(-2)
	switch {
	case !ok || m == 0 || x.Dim(-1) != m || y.Dim(-min(2, y.rank())) != m:
		return x.graph.Errorf("graph: Solve: shapes %v and %v are not [... M M] and [... M K]", x.shape(), y.shape())
	case y.rank() == 1:
		return x.Solve(y.Unsqueeze(1)).Squeeze(-1)
	}
	k := y.Dim(-1)
	shape := slices.Concat(batch, []int{m, k})
	return apply(primitive{
		name: "Solve", kind: contraction, shape: shape,
		lower: func(b *builder, in []fusion.Tensor) fusion.Tensor {
			full := []fusion.Tensor{in[0].Broadcast(slices.Concat(batch, []int{m, m})), in[1].Broadcast(shape)}
			return inGo(shape, solve[float64](m, k), solve[float32](m, k))(b, full)
		},
		derivatives: []derivative{
			func(up, z Expr) Expr { return x.Transpose().Solve(up).MatMul(z.Transpose()).Neg() },
			func(up, _ Expr) Expr { return x.Transpose().Solve(up) },
		},
	}, x, y)
}

// solve works in float64, by LU with partial pivoting.
func solve[T Float](m, k int) fusion.Func[T] {
	var factors, sides []float64
	var pivots []int
	return func(out []T, in [][]T) error {
		a := blas64.General{Rows: m, Cols: m, Stride: m, Data: kernel.Scratch(&factors, m*m)}
		b := blas64.General{Rows: m, Cols: k, Stride: k, Data: kernel.Scratch(&sides, m*k)}
		for i := range len(out) / (m * k) {
			kernel.Convert(a.Data, in[0][i*m*m:])
			kernel.Convert(b.Data, in[1][i*m*k:])
			if !lapack64.Getrf(a, kernel.Scratch(&pivots, m)) {
				return errors.New("the matrix is singular")
			}
			lapack64.Getrs(blas.NoTrans, a, b, pivots)
			kernel.Convert(out[i*m*k:][:m*k], b.Data)
		}
		return nil
	}
}
