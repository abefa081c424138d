package graph

import (
	"fmt"

	"gorgonia.org/gorgonia"

	"github.com/fuzzygrad/fuzzygrad/internal/fusion"
	"github.com/fuzzygrad/fuzzygrad/internal/kernel"
	"github.com/fuzzygrad/fuzzygrad/internal/loop"
	"github.com/fuzzygrad/fuzzygrad/internal/simd"
	"github.com/fuzzygrad/fuzzygrad/internal/value"
)

// Backend names what graphs are compiled to: "avx512", "avx2" or "neon" machine code,
// or "go" for the evaluator that runs anywhere. They round differently. It is the
// best that works here, or a lower one that the variable FUZZYGRAD_BACKEND names.
func Backend() string { return simd.Default().Name }

// A builder hands nodes to the compiler.
type builder struct {
	fusion.Builder
	precision Precision
	lowered   map[*node]fusion.Tensor
	leaves    []*node // one for each input of the program
	current   *node
	foreign   map[*node]gorgonia.Value
}

func newBuilder(p Precision, relaxed bool) *builder {
	return &builder{Builder: fusion.Builder{Relaxed: relaxed}, precision: p, lowered: map[*node]fusion.Tensor{}, foreign: map[*node]gorgonia.Value{}}
}

func (b *builder) tensor(n *node) fusion.Tensor {
	t, ok := b.lowered[n]
	switch {
	case ok:
	case n.leaf != nil && n.leaf.uniform:
		t = b.Number(n.leaf.data[0]).Broadcast(n.shape)
	case n.leaf != nil && n.foreign():
		t = b.Number(0)
	case n.leaf != nil:
		t, b.leaves = b.Input(n.shape, n.leaf.frozen), append(b.leaves, n)
	default:
		in := make([]fusion.Tensor, len(n.operands))
		for i, operand := range n.operands {
			in[i] = b.tensor(operand)
		}
		if b.current = n; n.isStock() {
			t = b.lowerStock(n, in)
		} else {
			t = n.lower(b, in)
		}
	}
	b.lowered[n] = t
	return t
}

func (b *builder) scale(x fusion.Tensor, factor float64) fusion.Tensor {
	return b.Map(loop.Mul, x, b.Number(factor))
}

func (b *builder) shift(x fusion.Tensor, offset float64) fusion.Tensor {
	return b.Map(loop.Add, x, b.Number(offset))
}

// inGo lowers to a function that is written in Go for each precision.
func inGo(shape []int, double fusion.Func[float64], single fusion.Func[float32]) lowerer {
	return func(b *builder, in []fusion.Tensor) fusion.Tensor { return b.call(shape, false, double, single, in) }
}

func (b *builder) call(shape []int, volatile bool, double fusion.Func[float64], single fusion.Func[float32], in []fusion.Tensor) fusion.Tensor {
	if b.precision == Float32 {
		return b.Call(naming(b.current, single), shape, volatile, in...)
	}
	return b.Call(naming(b.current, double), shape, volatile, in...)
}

// naming makes a function's error name its node.
func naming[T Float](n *node, f fusion.Func[T]) fusion.Func[T] {
	if n == nil {
		return f
	}
	return func(out []T, in [][]T) error {
		if err := f(out, in); err != nil {
			return fmt.Errorf("running %s: %w", n.describe(), err)
		}
		return nil
	}
}

// An executable is a program in either precision.
type executable interface {
	Run() error
	Largest() int
	bind(input int, v gorgonia.Value, size int) error
	// read copies an output, and value returns a copy of the first that later calls reuse.
	read(dst []float64, output int)
	value(shape []int) gorgonia.Value
}

func (b *builder) compile(outputs ...fusion.Tensor) executable {
	if b.precision == Float32 {
		return &program[float32]{Program: fusion.Compile[float32](&b.Builder, simd.Default(), outputs...)}
	}
	return &program[float64]{Program: fusion.Compile[float64](&b.Builder, simd.Default(), outputs...)}
}

type program[T Float] struct {
	*fusion.Program[T]
	result []T
	shared gorgonia.Value
}

func (p *program[T]) bind(input int, v gorgonia.Value, size int) error {
	data, err := value.Elements[T](v, size)
	if err == nil {
		p.Bind(input, data)
	}
	return err
}

func (p *program[T]) read(dst []float64, output int) { kernel.Convert(dst, p.Output(output)) }

func (p *program[T]) value(shape []int) gorgonia.Value {
	if copy(kernel.Scratch(&p.result, product(shape)), p.Output(0)); p.shared == nil {
		p.shared = value.Of(p.result, shape)
	}
	return p.shared
}
