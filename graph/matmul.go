package graph

import "github.com/fuzzygrad/fuzzygrad/internal/kernel"

// MatMul returns the matrix product of x [M,K] and y [K,N].
func (x Expr) MatMul(y Expr) Expr {
	m, k, n := x.Dim(0), x.Dim(1), y.Dim(1)
	if len(x.Shape()) != 2 || len(y.Shape()) != 2 || y.Dim(0) != k {
		return x.graph.Errorf("graph: MatMul: shapes %v and %v are not [M K] and [K N]", x.Shape(), y.Shape())
	}
	return Apply(Op{
		Name: "MatMul", Shape: []int{m, n},
		Float64: &matMul[float64]{m: m, k: k, n: n},
		Float32: &matMul[float32]{m: m, k: k, n: n},
	}, x, y)
}

type matMul[T Float] struct {
	m, k, n    int
	transposed []T
}

func (p *matMul[T]) Forward(out []T, in [][]T) {
	clear(out)
	kernel.AddMatMul(out, in[0], in[1], p.m, p.k, p.n)
}

func (p *matMul[T]) Backward(grads, in [][]T, _, up []T) {
	if grads[0] != nil {
		kernel.Transpose(kernel.Scratch(&p.transposed, p.k*p.n), in[1], p.k, p.n)
		kernel.AddMatMul(grads[0], up, p.transposed, p.m, p.n, p.k)
	}
	if grads[1] != nil {
		kernel.AddTransMatMul(grads[1], in[0], up, p.k, p.m, p.n)
	}
}
