//go:build !purego

package kernel

import (
	"unsafe"

	"golang.org/x/sys/cpu"
)

var vectorised = cpu.X86.HasAVX2 && cpu.X86.HasFMA

// first returns the start of x, whose element type the caller knows to be U.
func first[U, T Float](x []T) *U { return (*U)(unsafe.Pointer(unsafe.SliceData(x))) }
