//go:build !purego

#include "textflag.h"

// The code returns straight to the ABI0 wrapper, through the link register.
TEXT ·call(SB), NOSPLIT|NOFRAME, $0-16
	MOVD entry+0(FP), R1
	MOVD frame+8(FP), R0
	JMP  (R1)
