//go:build purego || !((amd64 && (linux || darwin || windows)) || (arm64 && linux))

package simd

import "errors"

func mapCode([]byte) ([]byte, error) { return nil, errors.ErrUnsupported }

// Without mapCode there is no Function, so these are never reached.

func unmapCode([]byte)             {}
func call(*byte, *uintptr)         {}
func callFlushing(*byte, *uintptr) {}
