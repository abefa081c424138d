//go:build !purego && (linux || darwin)

package simd

// syncInstructionCache has nothing to do, since x86 keeps its caches coherent.
func syncInstructionCache([]byte) {}
