//go:build !purego

#include "textflag.h"

// LOOKUP sets each byte of V20 and V21 to TABLE's entry for the low four bits of
// the text byte that is I places further on.
#define LOOKUP(I, TABLE) \
	ADD  $I, R1, R4                   \
	VLD1 (R4), [V20.B16, V21.B16]     \
	VAND V6.B16, V20.B16, V20.B16     \
	VAND V6.B16, V21.B16, V21.B16     \
	VTBL V20.B16, [TABLE.B16], V20.B16 \
	VTBL V21.B16, [TABLE.B16], V21.B16

// NARROW keeps in V16 and V17 the buckets that TABLE accepts too.
#define NARROW(I, TABLE) \
	LOOKUP(I, TABLE)               \
	VAND V20.B16, V16.B16, V16.B16 \
	VAND V21.B16, V17.B16, V17.B16

// ANY makes R5 zero only if V16 and V17 are.
#define ANY \
	VORR V16.B16, V17.B16, V18.B16 \
	VMOV V18.D[0], R5              \
	VMOV V18.D[1], R6              \
	ORR  R6, R5

// func nextNEON(accept *[6][16]byte, text *byte, places int) int
TEXT ·nextNEON(SB), NOSPLIT, $0-32
	MOVD accept+0(FP), R0
	MOVD text+8(FP), R1
	MOVD places+16(FP), R2

	// V0 to V5 hold the six tables, and V6 has 15 in every byte. R1 moves from R3 to R2.
	VLD1.P 64(R0), [V0.B16, V1.B16, V2.B16, V3.B16]
	VLD1   (R0), [V4.B16, V5.B16]
	VMOVI  $15, V6.B16
	MOVD   R1, R3
	ADD    R1, R2

loop:
	// Four of the six tables rule out nearly every vector.
	LOOKUP(0, V0)
	VMOV V20.B16, V16.B16
	VMOV V21.B16, V17.B16
	NARROW(2, V2)
	NARROW(3, V3)
	NARROW(5, V5)
	ANY
	CBNZ R5, likely

next:
	ADD $32, R1
	CMP R2, R1
	BLO loop
	B   done

likely:
	NARROW(1, V1)
	NARROW(4, V4)
	ANY
	CBZ R5, next

	// The first byte that is not zero is the place that all six tables accept.
	VMOV V16.D[0], R5
	CBNZ R5, found
	ADD  $8, R1
	VMOV V16.D[1], R5
	CBNZ R5, found
	ADD  $8, R1
	VMOV V17.D[0], R5
	CBNZ R5, found
	ADD  $8, R1
	VMOV V17.D[1], R5

found:
	RBIT R5, R5
	CLZ  R5, R5
	ADD  R5>>3, R1

done:
	SUB  R3, R1
	MOVD R1, ret+24(FP)
	RET
