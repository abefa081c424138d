package fusion

import (
	"math"
	"unsafe"

	"github.com/fuzzygrad/fuzzygrad/internal/loop"
	"github.com/fuzzygrad/fuzzygrad/internal/simd"
)

// A Program is a compiled computation with its memory. It belongs to one goroutine.
type Program[T loop.Float] struct {
	schedule
	inputs  []*buffer
	outputs []layout
	sizes   []int // of the outputs
	arrays  [][]T
	tasks   []task[T] // one for each step, from the first run on
	live    []*task[T]
	backend simd.Backend
	bound   bool
}

// A task is a step with its arrays: the inputs, and then the outputs.
type task[T loop.Float] struct {
	arrays   [][]T
	runner   *loop.Runner[T]
	function Func[T]
	copying  []copyAxis
}

// Compile returns the program for some outputs. The builder is of no use afterwards.
func Compile[T loop.Float](b *Builder, backend simd.Backend, outputs ...Tensor) *Program[T] {
	const evaluatorLanes = 32 // about where a step's own work outweighs dispatching it
	p := &Program[T]{backend: backend}
	p.relaxed, p.elementBytes, p.lanes = b.Relaxed, int(unsafe.Sizeof(T(0))), evaluatorLanes
	if backend.VectorBytes > 0 {
		p.lanes = backend.VectorBytes / p.elementBytes
	}
	for i, v := range b.inputs {
		v.layouts = []layout{{&buffer{size: v.size(), frozen: v.frozen, input: true, index: i}, 0, rowMajorStrides(v.sizes)}}
		p.inputs = append(p.inputs, v.layouts[0].buffer)
	}
	p.arrays = make([][]T, len(p.inputs))
	planValues(b.values, outputs)
	for _, v := range b.values { // in the caller's order, which keeps the recursion shallow
		if v.live && (v.kind == call || v.kind == reduction) {
			p.store(v)
		}
	}
	for _, t := range outputs {
		p.outputs, p.sizes = append(p.outputs, p.rowMajor(t)), append(p.sizes, product(t.shape))
	}
	for _, l := range p.outputs {
		l.lastUse = math.MaxInt
	}
	return p
}

// Largest returns the number of elements in the largest array that the program allocates, which it does in its first run.
func (p *Program[T]) Largest() (size int) {
	for _, s := range p.steps {
		for _, l := range s.out {
			size = max(size, l.size)
		}
	}
	return size
}

// Bind supplies an input, by its number. Each run reads what the slice then holds.
func (p *Program[T]) Bind(input int, data []T) {
	if old := p.arrays[input]; len(old) != len(data) || &old[0] != &data[0] {
		p.arrays[input], p.bound = data, false
	}
}

// allocate gives each buffer an array. One that no later step reads serves the next buffer of its size.
func (p *Program[T]) allocate() {
	free := map[int][]int{}
	p.tasks = make([]task[T], len(p.steps))
	for i, s := range p.steps {
		for _, l := range s.out {
			if spare := free[l.size]; len(spare) > 0 && !l.frozen {
				l.index, free[l.size] = spare[len(spare)-1], spare[:len(spare)-1]
			} else {
				l.index, p.arrays = len(p.arrays), append(p.arrays, loop.Aligned[T](l.size))
			}
		}
		for _, l := range s.in {
			if l.lastUse == i && !l.frozen && !l.input {
				free[l.size], l.lastUse = append(free[l.size], l.index), -1
			}
		}
		t := &p.tasks[i]
		switch t.arrays = make([][]T, len(s.in)+len(s.out)); {
		case s.kernel != nil:
			t.runner = loop.NewRunner[T](s.kernel, p.backend)
		case s.function != nil:
			t.function = s.function.(Func[T])
		default:
			t.copying = copyAxes(s.sizes, s.in[0].strides, s.out[0].strides)
		}
		if !s.out[0].frozen {
			p.live = append(p.live, t)
		}
	}
}

func (p *Program[T]) array(l layout) []T { return p.arrays[l.index][l.offset:] }

// Run computes the outputs. Frozen steps run only the first time, and after a change of [Program.Bind].
func (p *Program[T]) Run() error {
	if p.bound {
		for _, t := range p.live {
			if err := t.run(); err != nil {
				return err
			}
		}
		return nil
	}
	if p.tasks == nil {
		p.allocate()
	}
	for i, s := range p.steps {
		t := &p.tasks[i]
		for j, l := range append(s.in[:len(s.in):len(s.in)], s.out...) {
			if t.arrays[j] = p.array(l); t.function != nil {
				t.arrays[j] = t.arrays[j][:s.sizes[j]:s.sizes[j]]
			}
		}
		if t.runner != nil {
			t.runner.Bind(t.arrays)
		}
		if err := t.run(); err != nil {
			return err
		}
	}
	p.bound = true
	return nil
}

func (t *task[T]) run() error {
	switch last := len(t.arrays) - 1; {
	case t.runner != nil:
		t.runner.Run()
	case t.function != nil:
		return t.function(t.arrays[last], t.arrays[:last])
	default:
		copyStrided(t.arrays[1], t.arrays[0], t.copying)
	}
	return nil
}

// Output returns an output of the last run, in row-major order. It may be an input's own array.
func (p *Program[T]) Output(i int) []T { return p.array(p.outputs[i])[:p.sizes[i]] }
