//go:build !purego

#include "textflag.h"

TEXT ·syncInstructionCache(SB), NOSPLIT|NOFRAME, $0-24
	MOVD memory_base+0(FP), R0
	MOVD memory_len+8(FP), R1
	ADD  R0, R1

	// CTR_EL0 holds log2 of the words in the shortest line of each cache.
	MRS  CTR_EL0, R2
	MOVD $4, R5
	UBFX $16, R2, $4, R3
	LSL  R3, R5, R3
	MOVD R0, R4

clean:
	DC   CVAU, R4
	ADD  R3, R4
	CMP  R1, R4
	BLO  clean
	DSB  $11 // ISH

	AND  $15, R2, R3
	LSL  R3, R5, R3

invalidate:
	WORD $0xD50B7520 // IC IVAU, R0
	ADD  R3, R0
	CMP  R1, R0
	BLO  invalidate
	DSB  $11
	ISB  $15
	RET
