package loop

import (
	"fmt"
	"runtime"
	"slices"

	"github.com/fuzzygrad/fuzzygrad/internal/parallel"
	"github.com/fuzzygrad/fuzzygrad/internal/simd"
)

// partCost is about 100 µs of work. A larger kernel is cut into parts, which
// processors can share and between which the runtime can preempt it.
const partCost = 1 << 21

// A Runner runs a kernel on arrays. It belongs to one goroutine.
type Runner[T Float] struct {
	kernel  *Kernel
	backend simd.Backend
	strides [][]int
	arrays  [][]T
	shifted [][]T
	// The parts divide an axis that is kept, so no result depends on them.
	axis, partSize int
	parts          []executor[T]
	loop           parallel.Loop
	// Until a result is NaN, ChainMul and ChainDiv run as plain products and quotients.
	hopeful bool
}

type executor[T Float] interface {
	Bind(arrays [][]T)
	Run()
}

// NewRunner compiles a kernel, which must not change afterwards.
func NewRunner[T Float](k *Kernel, backend simd.Backend) *Runner[T] {
	r := &Runner[T]{kernel: k, backend: backend, strides: k.strides(), partSize: k.Sizes[0]}
	r.arrays, r.shifted = make([][]T, len(r.strides)), make([][]T, len(r.strides))
	r.loop.Body = func(part int) { r.parts[part].Run() }
	if k.kept() > 0 {
		r.divide()
	}
	const worthChecking = 8 // terms for each result
	terms := (&Kernel{Sizes: k.Sizes[k.kept():]}).points()
	r.hopeful = backend.VectorBytes > 0 && terms >= worthChecking && k.chainsToOutputs()
	r.compile()
	return r
}

// divide cuts the outermost kept axis that is long enough, at multiples of the tiles' sizes.
func (r *Runner[T]) divide() {
	k := r.kernel
	wanted, most := float64(k.points())*float64(k.Cost())/partCost, 1.0
	wanted = max(wanted, min(2, 4*wanted)) // a light kernel mostly waits for memory, so it is longer than it seems
	for axis, size := range k.Sizes[:k.kept()] {
		unit := 12
		if axis == k.Vector {
			unit *= cacheLine / sizeOf[T]()
		}
		units := (size + unit - 1) / unit
		parts := max(1, int(min(wanted, float64(units))))
		partSize := (units + parts - 1) / parts * unit
		// A small remainder is no part worth sharing.
		if worth := float64(size) / float64(partSize); worth > most && (most < 1.5 || worth > 4*most) {
			r.axis, r.partSize, most = axis, partSize, worth
		}
	}
}

func (r *Runner[T]) compile() {
	r.parts = r.parts[:0]
	for start := 0; start < r.kernel.Sizes[r.axis]; start += r.partSize {
		part := *r.kernel
		part.Sizes = slices.Clone(part.Sizes)
		part.Sizes[r.axis] = min(r.partSize, part.Sizes[r.axis]-start)
		if r.backend.VectorBytes > 0 {
			if n, err := newNative[T](&part, r.backend, !r.hopeful); err == nil {
				r.parts = append(r.parts, n)
				continue
			} // the system has no more executable memory to give
		}
		r.parts = append(r.parts, newEvaluator[T](&part))
	}
}

// Bind gives the runner its inputs, followed by its outputs, which must not overlap
// them. It panics if one is too short, since machine code checks no bounds.
func (r *Runner[T]) Bind(arrays [][]T) {
	for i, strides := range r.strides {
		if last := reach(r.kernel.Sizes, strides); last >= len(arrays[i]) {
			panic(fmt.Sprintf("loop: array %d has %d elements, and the kernel needs %d", i, len(arrays[i]), last+1))
		}
	}
	copy(r.arrays, arrays)
	for p, part := range r.parts {
		for i, strides := range r.strides {
			r.shifted[i] = r.arrays[i][p*r.partSize*strides[r.axis]:]
		}
		part.Bind(r.shifted)
	}
}

// reach returns the index of the last element of a strided array.
func reach(sizes, strides []int) (last int) {
	for axis, size := range sizes {
		last += (size - 1) * strides[axis]
	}
	return last
}

// Run computes the outputs. It allocates only if it has to compile again.
func (r *Runner[T]) Run() {
	if len(r.parts) == 1 {
		r.parts[0].Run()
	} else {
		r.loop.Run(len(r.parts))
	}
	if r.hopeful && r.gaveNaN() {
		r.hopeful = false
		r.compile()
		r.Bind(r.arrays)
		r.Run()
	}
	runtime.KeepAlive(r)
}

// gaveNaN looks at any padding between an output's elements too, which can only cost time.
func (r *Runner[T]) gaveNaN() bool {
	for i := len(r.kernel.Inputs); i < len(r.arrays); i++ {
		var a, b, c, d T
		values := r.arrays[i][:reach(r.kernel.Sizes, r.strides[i])+1]
		for ; len(values) >= 4; values = values[4:] {
			a, b, c, d = a+values[0], b+values[1], c+values[2], d+values[3]
		}
		if isNaN(a+b+c+d) || slices.ContainsFunc(values, isNaN) {
			return true
		}
	}
	return false
}
