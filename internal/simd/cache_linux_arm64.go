//go:build !purego

package simd

// syncInstructionCache makes every core fetch what was just written to memory, which begins a page.
//
//go:noescape
func syncInstructionCache(memory []byte)
