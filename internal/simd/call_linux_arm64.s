//go:build !purego

#include "textflag.h"

// The code returns straight to the ABI0 wrapper, through the link register.
TEXT ·call(SB), NOSPLIT|NOFRAME, $0-16
	MOVD entry+0(FP), R1
	MOVD frame+8(FP), R0
	JMP  (R1)

TEXT ·callFlushing(SB), NOSPLIT, $8-16
	MRS  FPCR, R2
	MOVD R2, control-8(SP)
	ORR  $0x1000000, R2 // FZ
	MSR  R2, FPCR
	MOVD entry+0(FP), R1
	MOVD frame+8(FP), R0
	CALL (R1)
	MOVD control-8(SP), R2
	MSR  R2, FPCR
	RET
