//go:build !purego && ((amd64 && (linux || darwin)) || (arm64 && linux))

package simd

import "golang.org/x/sys/unix"

// mapCode returns an executable copy of code.
func mapCode(code []byte) ([]byte, error) {
	memory, err := unix.Mmap(-1, 0, len(code), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON)
	if err != nil {
		return nil, err
	}
	copy(memory, code)
	syncInstructionCache(memory)
	if err := unix.Mprotect(memory, unix.PROT_READ|unix.PROT_EXEC); err != nil {
		unmapCode(memory)
		return nil, err
	}
	return memory, nil
}

// unmapCode runs as a cleanup, where there is nobody to tell of an error.
func unmapCode(memory []byte) { _ = unix.Munmap(memory) }
