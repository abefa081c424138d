package fusion_test

import (
	"errors"
	"flag"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fuzzygrad/fuzzygrad/internal/fusion"
	"github.com/fuzzygrad/fuzzygrad/internal/loop"
	"github.com/fuzzygrad/fuzzygrad/internal/loop/testdata/looptest"
	"github.com/fuzzygrad/fuzzygrad/internal/simd"
)

var seeds = flag.Int("seeds", 150, "the number of random expressions in each precision; a third of that with -short")

type check func(t *testing.T, rng *rand.Rand)

// forSeeds runs a check in each precision, on one in so many of the seeds.
func forSeeds(t *testing.T, oneIn int, double, single check) {
	if testing.Short() {
		oneIn *= 3
	}
	for seed := range *seeds / oneIn {
		t.Run(fmt.Sprint("float64/", seed), func(t *testing.T) { double(t, rand.New(rand.NewPCG(uint64(seed), 64))) })
		t.Run(fmt.Sprint("float32/", seed), func(t *testing.T) { single(t, rand.New(rand.NewPCG(uint64(seed), 32))) })
	}
}

// A compiled expression keeps its inputs between guard values.
type compiled[T loop.Float] struct {
	*fusion.Program[T]
	name    string
	outputs int
	inputs  map[int]looptest.Guarded[T] // by node
	runs    int
}

func compile[T loop.Float](e expression, backend simd.Backend, relaxed bool) *compiled[T] {
	c := &compiled[T]{name: fmt.Sprintf("%s, relaxed %t", backend.Name, relaxed), outputs: len(e.outputs)}
	b, tensors := &fusion.Builder{Relaxed: relaxed}, make([]fusion.Tensor, len(e.nodes))
	pick := func(nodes []int) (picked []fusion.Tensor) {
		for _, i := range nodes {
			picked = append(picked, tensors[i])
		}
		return picked
	}
	for i, n := range e.nodes {
		switch args := pick(n.args); n.kind {
		case input:
			tensors[i] = b.Input(n.shape, n.frozen)
		case number:
			tensors[i] = b.Number(n.number)
		case mapped:
			tensors[i] = b.Map(n.op, args...)
		case reduced:
			tensors[i] = b.Reduce(n.op, args[0], n.axes)
		case broadcast:
			tensors[i] = args[0].Broadcast(n.shape)
		case permuted:
			tensors[i] = args[0].Permute(n.axes)
		case reshaped:
			tensors[i] = b.Reshape(args[0], n.shape)
		case sliced:
			tensors[i] = b.Slice(args[0], n.axes[0], n.start, n.shape[n.axes[0]])
		case called:
			tensors[i] = b.Call(fusion.Func[T](func(out []T, in [][]T) error {
				for at := range out {
					other := T(c.runs)
					if !n.volatile {
						other = in[1][at]
					}
					out[at] = in[0][mirror(n.shape, at)] - other
				}
				return nil
			}), n.shape, n.volatile, args...)
		}
	}
	c.Program = fusion.Compile[T](b, backend, pick(e.outputs)...)
	return c
}

// run copies the inputs into the arrays that are bound, or into new ones, and returns copies of the outputs.
func (c *compiled[T]) run(t *testing.T, inputs map[int][]T, rebind bool) (outputs [][]T) {
	if rebind {
		c.inputs = map[int]looptest.Guarded[T]{}
	}
	before := map[int][]T{}
	for number, i := range slices.Sorted(maps.Keys(inputs)) {
		if rebind {
			c.inputs[i] = looptest.NewGuarded(len(inputs[i]), i%16, T(math.NaN()))
		}
		copy(c.inputs[i].Data, inputs[i])
		c.Bind(number, c.inputs[i].Data)
		before[i] = slices.Clone(c.inputs[i].All)
	}
	require.NoError(t, c.Run())
	c.runs++
	for i, in := range c.inputs {
		require.Equal(t, -1, looptest.Difference(before[i], in.All), "%s changed input %d", c.name, i)
	}
	for i := range c.outputs {
		outputs = append(outputs, slices.Clone(c.Output(i)))
	}
	return outputs
}

// A share counts the bounds that are narrow.
type share struct{ narrow, all float64 }

func TestRandomExpressions(t *testing.T) {
	var s share
	forSeeds(t, 1, matchesInterpreter[float64](&s, simd.Available()), matchesInterpreter[float32](&s, simd.Available()))
	if s.all >= 300 {
		t.Logf("%.0f%% of the bounds are narrow", 100*s.narrow/s.all)
		assert.Greater(t, s.narrow/s.all, 0.75, "the bounds are too wide to show much")
	}
}

// matchesInterpreter runs each program thrice: with new arrays, with other numbers in those not frozen, and with new arrays again.
func matchesInterpreter[T loop.Float](s *share, backends []simd.Backend) check {
	return func(t *testing.T, rng *rand.Rand) {
		e := randomExpression(rng, oneOf(rng, 100, 1000, 1000, 4000), 0)
		var programs []*compiled[T]
		for _, backend := range backends {
			programs = append(programs, compile[T](e, backend, false), compile[T](e, backend, true))
		}
		var inputs map[int][]T
		for run, rebind := range []bool{true, false, true} {
			next := randomInputs[T](rng, e, run == 1)
			for i := range next {
				if e.nodes[i].frozen && !rebind {
					next[i] = inputs[i]
				}
			}
			inputs = next
			want := interpret(e, inputs, run)
			for _, p := range programs {
				for o, got := range p.run(t, inputs, rebind) {
					bounds := want[e.outputs[o]]
					require.Len(t, got, len(bounds))
					for at, v := range got {
						if !bounds[at].Holds(float64(v)) {
							t.Fatalf("%s, run %d: node %d has %v at %d, outside %v\n%v", p.name, run, e.outputs[o], v, at, bounds[at], e)
						}
					}
				}
			}
			for _, output := range e.outputs {
				s.all++
				for _, bound := range want[output] {
					if looptest.PrecisionOf[T]().Narrow(bound) {
						s.narrow += 1 / float64(len(want[output]))
					}
				}
			}
		}
	}
}

func requireSameBits[T loop.Float](t *testing.T, want, got []T, name string, e expression, output int) {
	require.Len(t, got, len(want))
	if at := looptest.Difference(want, got); at >= 0 {
		t.Fatalf("%s: node %d has %v at %d, not %v\n%v", name, e.outputs[output], got[at], at, want[at], e)
	}
}

func TestThreadsChangeNoBit(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	forSeeds(t, 30, sameOnAnyThreads[float64], sameOnAnyThreads[float32])
}

func sameOnAnyThreads[T loop.Float](t *testing.T, rng *rand.Rand) {
	// The last nodes are costly enough to be cut into parts, whatever the others are.
	g := &generator{expression: randomExpression(rng, 4000, 0), rng: rng}
	size := looptest.Size(g.nodes[g.outputs[0]].shape)
	column := g.add(node{kind: reshaped, shape: []int{size, 1, 1}, args: g.outputs[:1]})
	shape := []int{size, 1 + 3000/size, 25 + rng.IntN(10)}
	wide := g.add(node{kind: mapped, op: loop.Add, shape: shape, args: []int{column, g.input(shape[1:])}})
	wide = g.apply(loop.Erf, g.apply(loop.Tanh, wide))
	for range 3 {
		g.fold(loop.Add, wide)
		g.outputs = append(g.outputs, len(g.nodes)-1)
	}
	inputs, relaxed := randomInputs[T](rng, g.expression, false), rng.IntN(2) == 0
	for _, backend := range simd.Available() {
		runtime.GOMAXPROCS(1)
		want := compile[T](g.expression, backend, relaxed).run(t, inputs, true)
		runtime.GOMAXPROCS(2 + rng.IntN(6))
		p := compile[T](g.expression, backend, relaxed)
		for o, got := range p.run(t, inputs, true) {
			requireSameBits(t, want[o], got, p.name, g.expression, o)
		}
	}
}

func TestARowHasTheSameBitsAloneUnlessRelaxed(t *testing.T) {
	forSeeds(t, 2, sameAlone[float64], sameAlone[float32])
}

func sameAlone[T loop.Float](t *testing.T, rng *rand.Rand) {
	rows := oneOf(rng, 2, 3, 8, 17, 65)
	e, row := randomExpression(rng, max(20_000, 2000*rows), rows), rng.IntN(rows)
	rowOf := func(node int, all []T) []T {
		if e.nodes[node].shape[0] == 1 {
			return all
		}
		return all[row*len(all)/rows:][:len(all)/rows]
	}
	alone := expression{slices.Clone(e.nodes), e.outputs}
	for i, n := range alone.nodes {
		if n.kind != number {
			alone.nodes[i].shape = append([]int{1}, n.shape[1:]...)
		}
	}
	inputs, ofRow := randomInputs[T](rng, e, true), map[int][]T{}
	for i, all := range inputs {
		ofRow[i] = rowOf(i, all)
	}
	for _, backend := range simd.Available() {
		want := compile[T](e, backend, false).run(t, inputs, true)
		for o, got := range compile[T](alone, backend, false).run(t, ofRow, true) {
			requireSameBits(t, rowOf(e.outputs[o], want[o]), got, backend.Name, e, o)
		}
	}
}

// The gradient of a maximum finds it by equality, so a value must get the same bits in each kernel that computes it.
func TestAMaximumEqualsOneOfItsTerms(t *testing.T) {
	forSeeds(t, 2, maximumIsFound[float64], maximumIsFound[float32])
}

func maximumIsFound[T loop.Float](t *testing.T, rng *rand.Rand) {
	g := &generator{expression: randomExpression(rng, 4000, 0), rng: rng}
	terms := g.outputs[0]
	g.fold(loop.Max, terms)
	greatest := len(g.nodes) - 1
	found := g.nodes[greatest]
	found.args = []int{g.add(node{kind: mapped, op: loop.Equal, shape: g.nodes[terms].shape, args: []int{terms, greatest}})}
	g.outputs = []int{greatest, g.add(found)}
	inputs, relaxed := randomInputs[T](rng, g.expression, false), rng.IntN(2) == 0
	for _, backend := range simd.Available() {
		p := compile[T](g.expression, backend, relaxed)
		got := p.run(t, inputs, true)
		for at, v := range got[0] {
			require.Equal(t, !math.IsNaN(float64(v)), got[1][at] == 1, "%s, at %d\n%v", p.name, at, &g.expression)
		}
	}
}

func TestACallsErrorEndsTheRun(t *testing.T) {
	var b fusion.Builder
	var failure error
	out := b.Call(fusion.Func[float64](func([]float64, [][]float64) error { return failure }), nil, true)
	p := fusion.Compile[float64](&b, simd.Default(), out)
	for _, failure = range []error{errors.New("first"), nil, errors.New("later"), nil} {
		assert.Equal(t, failure, p.Run())
	}
}

func ExampleCompile() {
	var b fusion.Builder
	x, w := b.Input([]int{2, 3}, false), b.Input([]int{3}, true)
	p := fusion.Compile[float64](&b, simd.Default(), b.Reduce(loop.Add, b.Map(loop.Mul, x, w), []int{1}))
	p.Bind(0, []float64{1, 2, 3, 4, 5, 6})
	p.Bind(1, []float64{100, 10, 1})
	fmt.Println(p.Run(), p.Output(0))
	// Output: <nil> [123 456]
}
