package simd

import (
	"io"
	"runtime"
	"runtime/pprof"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// emptyFunction skips the test where there is no machine code.
func emptyFunction(t testing.TB) *Function {
	best := Available()[0]
	if best.VectorBytes == 0 {
		t.Skip("no machine code here")
	}
	code, _ := best.NewAssembler(false, 0).Finish()
	f, err := NewFunction(code)
	require.NoError(t, err)
	return f
}

func TestNewFunctionRefusesNoCode(t *testing.T) {
	_, err := NewFunction(nil)
	assert.Error(t, err)
}

func TestCallDoesNotAllocate(t *testing.T) {
	f := emptyFunction(t)
	assert.Zero(t, testing.AllocsPerRun(100, func() {
		var frame [4]uintptr
		f.Call(frame[:])
	}))
}

func TestCallsBesideCollectorAndProfiler(t *testing.T) {
	if pprof.StartCPUProfile(io.Discard) == nil { // fails if the test is being profiled already
		defer pprof.StopCPUProfile()
	}
	eachTarget(t, func(t *testing.T, g target) {
		const pointers, goroutines, calls, outer, inner = 40, 16, 100, 10, 50
		a := g.NewAssembler(g.single, pointers)
		for r := range Register(g.Registers) { // X15 among them, which Go expects to be zero
			a.Broadcast(r, Address{0, 0})
		}
		a.Loop(outer, func() {
			a.Loop(inner, func() {
				for p := 1; p < pointers; p++ {
					a.Load(1, Address{p, 0}, 1)
					a.Do(IntAdd, 1, 1, 0)
					a.Store(1, Address{p, 0}, 1)
				}
			})
		})
		code, words := a.Finish()
		f, err := NewFunction(code)
		require.NoError(t, err)
		var group sync.WaitGroup
		for id := range uint64(goroutines) {
			memory, frame := pinned(t, pointers*g.size), make([]uintptr, words)
			for p := range pointers {
				frame[p] = addressOf(memory[p*g.size:])
			}
			g.set(memory, 0, id)
			group.Go(func() {
				for i := range calls {
					f.Call(frame)
					assert.Equal(t, strings.Repeat("\x00", 32), string(new([32]byte)[:]))
					if i%25 == 0 {
						runtime.GC()
					}
				}
				for p := 1; p < pointers; p++ {
					assert.Equal(t, id*calls*outer*inner, g.get(memory, p))
				}
			})
		}
		group.Wait()
	})
}

func BenchmarkCall(b *testing.B) {
	f := emptyFunction(b)
	for b.Loop() {
		f.Call(nil)
	}
}
