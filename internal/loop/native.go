package loop

import (
	"math"
	"unsafe"

	"github.com/fuzzygrad/fuzzygrad/internal/simd"
)

const cacheLine = 64

// Aligned returns a slice of zeros that starts a cache line. It is on the heap, where it does not move.
func Aligned[T Float](length int) []T {
	size := sizeOf[T]()
	all := make([]T, length+cacheLine/size)
	skip := int(-addressOf(all)%cacheLine) / size
	return all[skip : skip+length : skip+length]
}

func addressOf[T Float](array []T) uintptr { return uintptr(unsafe.Pointer(unsafe.SliceData(array))) }

func sizeOf[T Float]() int { return int(unsafe.Sizeof(T(0))) }

// native is machine code with what one caller needs to run it.
type native[T Float] struct {
	*code
	inputs int
	frame  []uintptr
	pool   []T
	flush  bool
}

func newNative[T Float](k *Kernel, backend simd.Backend, guarded bool) (*native[T], error) {
	c, err := codeFor(k, backend, sizeOf[T](), guarded)
	if err != nil {
		return nil, err
	}
	n := &native[T]{c, len(k.Inputs), make([]uintptr, c.frameWords), Aligned[T](c.poolBytes / sizeOf[T]()), k.Flush}
	for i, v := range k.Numbers {
		n.pool[i] = T(v)
	}
	for i, bits := range c.constants {
		switch pool := any(n.pool[len(k.Numbers):]).(type) {
		case []float32:
			pool[i] = math.Float32frombits(uint32(bits))
		case []float64:
			pool[i] = math.Float64frombits(bits)
		}
	}
	n.frame[n.inputs] = addressOf(n.pool)
	return n, nil
}

// Bind takes only the addresses; the Runner keeps the arrays alive.
func (n *native[T]) Bind(arrays [][]T) {
	for i, array := range arrays {
		if i >= n.inputs {
			i++
		}
		n.frame[i] = addressOf(array)
	}
}

func (n *native[T]) Run() {
	if n.flush {
		n.function.CallFlushing(n.frame)
	} else {
		n.function.Call(n.frame)
	}
}
