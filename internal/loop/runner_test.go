package loop_test

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fuzzygrad/fuzzygrad/internal/loop"
	"github.com/fuzzygrad/fuzzygrad/internal/loop/testdata/looptest"
	"github.com/fuzzygrad/fuzzygrad/internal/simd"
)

var seeds = flag.Int("seeds", 300, "the number of random kernels in each precision; a third of that with -short")

// Every back end, and the plain evaluator too, must stay within the bounds that interval arithmetic gives.
func TestRandomKernels(t *testing.T) {
	t.Run("float64", testRandomKernels[float64])
	t.Run("float32", testRandomKernels[float32])
}

func testRandomKernels[T loop.Float](t *testing.T) {
	count := *seeds
	if testing.Short() {
		count /= 3
	}
	var ran, narrow float64
	for seed := range count {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			rng := rand.New(rand.NewPCG(uint64(seed), 1))
			narrow += checkKernel[T](t, rng, randomKernel(rng, seed%60 == 59))
			ran++
		})
	}
	if ran >= 100 {
		t.Logf("%.0f%% of the bounds are narrow", 100*narrow/ran)
		assert.Greater(t, narrow/ran, 0.75, "the bounds are too wide to show much")
	}
}

// checkKernel runs a kernel on ordinary numbers and then on unusual ones, and returns the share of narrow bounds.
func checkKernel[T loop.Float](t *testing.T, rng *rand.Rand, k *loop.Kernel) (narrow float64) {
	const guard = -12345.678
	precision := looptest.PrecisionOf[T]()
	var inputs, outputs []looptest.Guarded[T]
	var arrays [][]T
	for _, strides := range k.Inputs {
		in := looptest.NewGuarded(length(k.Sizes, strides), rng.IntN(16), T(math.NaN()))
		inputs, arrays = append(inputs, in), append(arrays, in.Data)
	}
	for _, o := range k.Outputs {
		out := looptest.NewGuarded[T](length(k.Sizes, o.Strides), rng.IntN(16), guard)
		outputs, arrays = append(outputs, out), append(arrays, out.Data)
	}
	var runners []*loop.Runner[T]
	for i, backend := range simd.Available() {
		runners = append(runners, loop.NewRunner[T](k, backend))
		runners[i].Bind(arrays)
	}

	terms := looptest.Size(k.Sizes[len(k.Sizes)-k.Reduced:])
	rates := []float64{0, oneOf(rng, 0.1, 0.5, 1) / float64(terms)}
	for _, rate := range rates {
		var before [][]T
		for i, in := range inputs {
			looptest.Points(varying(k.Sizes, k.Inputs[i]), func(index []int) { in.Data[offset(index, k.Inputs[i])] = randomNumber[T](rng, rate) })
			before = append(before, slices.Clone(in.All))
		}
		want := bounds(k, arrays)
		for b, backend := range simd.Available() {
			runners[b].Run()
			for o, out := range outputs {
				for _, w := range want[o] {
					if got := out.Data[w.offset]; got == guard || !w.Holds(float64(got)) {
						t.Fatalf("%s, rate %g: output %d has %v at %d, outside %v\n%+v", backend.Name, rate, o, got, w.offset, w.Interval, *k)
					}
					out.Data[w.offset] = guard
				}
				require.Equal(t, -1, slices.IndexFunc(out.All, func(v T) bool { return v != guard }), "%s wrote beside output %d of %+v", backend.Name, o, *k)
			}
			for i, in := range inputs {
				require.Equal(t, -1, looptest.Difference(before[i], in.All), "%s changed input %d of %+v", backend.Name, i, *k)
			}
		}
		all := slices.Concat(want...)
		for _, w := range all {
			if precision.Narrow(w.Interval) {
				narrow += 1 / float64(len(all)*len(rates))
			}
		}
	}
	return narrow
}

type bound struct {
	looptest.Interval
	offset int
}

// bounds interprets a kernel point by point, and returns the elements of each output.
func bounds[T loop.Float](k *loop.Kernel, inputs [][]T) [][]bound {
	precision, each := looptest.PrecisionOf[T](), looptest.Size(k.Sizes[len(k.Sizes)-k.Reduced:])
	want, terms := make([][]bound, len(k.Outputs)), make([][]looptest.Interval, len(k.Outputs))
	values := make([]looptest.Interval, len(k.Steps))
	looptest.Points(k.Sizes, func(index []int) {
		for i, s := range k.Steps {
			switch first := s.Args[0]; s.Op {
			case loop.Load:
				values[i] = looptest.Exactly(inputs[first][offset(index, k.Inputs[first])])
			case loop.Constant:
				values[i] = looptest.Exactly(T(k.Numbers[first]))
			default:
				values[i] = precision.Apply(s.Op, []looptest.Interval{values[first], values[s.Args[1]], values[s.Args[2]]}[:s.Op.Arity()]...)
			}
		}
		for o, out := range k.Outputs {
			if terms[o] = append(terms[o], values[out.Step]); len(terms[o]) == each {
				want[o], terms[o] = append(want[o], bound{precision.Fold(out.Fold, terms[o]), offset(index, out.Strides)}), terms[o][:0]
			}
		}
	})
	return want
}

func offset(index, strides []int) (at int) {
	for axis, i := range index {
		at += i * strides[axis]
	}
	return at
}

// length returns the fewest elements that hold a strided array.
func length(sizes, strides []int) int {
	return 1 + offset(sizes, strides) - offset(slices.Repeat([]int{1}, len(sizes)), strides)
}

// varying returns the shape of an array before it is broadcast.
func varying(sizes, strides []int) []int {
	shape := slices.Clone(sizes)
	for axis, stride := range strides {
		if stride == 0 {
			shape[axis] = 1
		}
	}
	return shape
}

func rowSums() *loop.Kernel {
	return &loop.Kernel{
		Sizes: []int{2, 3}, Reduced: 1, Vector: 1, Inputs: [][]int{{3, 1}},
		Steps:   []loop.Step{{Op: loop.Load}},
		Outputs: []loop.Output{{Fold: loop.Add, Strides: []int{1, 0}}},
	}
}

func TestBindRefusesShortArrays(t *testing.T) {
	for _, backend := range simd.Available() {
		r := loop.NewRunner[float64](rowSums(), backend)
		assert.Panics(t, func() { r.Bind([][]float64{make([]float64, 5), make([]float64, 2)}) })
		assert.Panics(t, func() { r.Bind([][]float64{make([]float64, 6), make([]float64, 1)}) })
	}
}

func ExampleRunner() {
	r, sums := loop.NewRunner[float64](rowSums(), simd.Default()), make([]float64, 2)
	r.Bind([][]float64{{1, 2, 3, 4, 5, 6}, sums})
	r.Run()
	fmt.Println(sums)
	// Output: [6 15]
}

func TestBoundsWidenOnlyWithTheConditioning(t *testing.T) {
	p := looptest.PrecisionOf[float64]()
	e := p.Apply(loop.Exp, looptest.Exactly(1e-9))
	assert.True(t, e.Holds(1+1e-9))
	assert.False(t, e.Holds(1+1.00001e-9))
	assert.False(t, p.Narrow(p.Apply(loop.Log, p.Apply(loop.Sub, e, looptest.Exactly(1.0)))))
}
