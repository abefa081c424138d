//go:build !purego && ((amd64 && (linux || darwin || windows)) || (arm64 && linux))

package simd

// call jumps to entry, with frame in the register where the code expects it.
//
//go:noescape
func call(entry *byte, frame *uintptr)

// callFlushing is call with the processor set to take subnormal numbers for zero.
//
//go:noescape
func callFlushing(entry *byte, frame *uintptr)
