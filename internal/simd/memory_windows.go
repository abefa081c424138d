//go:build !purego && amd64

package simd

import (
	"unsafe"

	"golang.org/x/sys/windows"
)

// mapCode returns an executable copy of code.
func mapCode(code []byte) ([]byte, error) {
	size := uintptr(len(code))
	address, err := windows.VirtualAlloc(0, size, windows.MEM_RESERVE|windows.MEM_COMMIT, windows.PAGE_READWRITE)
	if err != nil {
		return nil, err
	}
	// The address is outside Go's heap, so it is safe to make a pointer of it.
	memory := unsafe.Slice((*byte)(unsafe.Add(nil, address)), size)
	copy(memory, code)
	var before uint32
	if err := windows.VirtualProtect(address, size, windows.PAGE_EXECUTE_READ, &before); err != nil {
		unmapCode(memory)
		return nil, err
	}
	return memory, nil
}

// unmapCode runs as a cleanup, where there is nobody to tell of an error.
func unmapCode(memory []byte) {
	_ = windows.VirtualFree(uintptr(unsafe.Pointer(&memory[0])), 0, windows.MEM_RELEASE)
}
