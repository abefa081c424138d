//go:build !purego && (linux || darwin || windows)

#include "textflag.h"

// The code returns straight to the ABI0 wrapper, which clears X15 again.
TEXT ·call(SB), NOSPLIT|NOFRAME, $0-16
	MOVQ entry+0(FP), AX
	MOVQ frame+8(FP), DI
	JMP  AX
