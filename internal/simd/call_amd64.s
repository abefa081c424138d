//go:build !purego && (linux || darwin || windows)

#include "textflag.h"

// The code returns straight to the ABI0 wrapper, which clears X15 again.
TEXT ·call(SB), NOSPLIT|NOFRAME, $0-16
	MOVQ entry+0(FP), AX
	MOVQ frame+8(FP), DI
	JMP  AX

TEXT ·callFlushing(SB), NOSPLIT, $8-16
	STMXCSR 0(SP)
	MOVL    0(SP), AX
	ORL     $0x8040, AX // FTZ and DAZ
	MOVL    AX, 4(SP)
	LDMXCSR 4(SP)
	MOVQ    entry+0(FP), AX
	MOVQ    frame+8(FP), DI
	CALL    AX
	LDMXCSR 0(SP)
	RET
