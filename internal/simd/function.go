package simd

import (
	"errors"
	"fmt"
	"runtime"
	"unsafe"
)

// A Function is machine code in executable memory, which is given back when it is collected.
type Function struct{ entry *byte }

// NewFunction copies the code of an available back end to memory that is never
// writable and executable at once.
func NewFunction(code []byte) (*Function, error) {
	if len(code) == 0 {
		return nil, errors.New("simd: no code")
	}
	memory, err := mapCode(code)
	if err != nil {
		return nil, fmt.Errorf("simd: mapping executable memory: %w", err)
	}
	f := &Function{&memory[0]}
	runtime.AddCleanup(f, unmapCode, memory)
	return f, nil
}

// Call runs the code on a frame of at least the words that [Assembler.Finish] asked for.
// Goroutines may call at once, each with its own frame.
//
// The runtime does not see the pointers in a frame: the caller keeps their memory alive, and off
// the stack, which moves. Nor can it preempt the code, so a long call holds up the collector.
func (f *Function) Call(frame []uintptr) {
	call(f.entry, unsafe.SliceData(frame))
	runtime.KeepAlive(f)
}

// CallFlushing is [Function.Call] with subnormal operands and results taken for
// zero. On x86, an instruction that meets one is otherwise some fifty times slower.
func (f *Function) CallFlushing(frame []uintptr) {
	callFlushing(f.entry, unsafe.SliceData(frame))
	runtime.KeepAlive(f)
}
