//go:build !purego

#include "textflag.h"

// LOOKUP sets each byte of OUT to TABLE's entry for the low four bits of the
// text byte that is I places further on.
#define LOOKUP(I, TABLE, OUT) \
	VPAND   I(SI)(AX*1), Y6, OUT \
	VPSHUFB OUT, TABLE, OUT

// func nextAVX2(accept *[6][16]byte, text *byte, places int) int
TEXT ·nextAVX2(SB), NOSPLIT, $0-32
	MOVQ accept+0(FP), DI
	MOVQ text+8(FP), SI
	MOVQ places+16(FP), CX

	// Y0 to Y5 hold the six tables, and Y6 has 15 in every byte.
	VBROADCASTI128 0(DI), Y0
	VBROADCASTI128 16(DI), Y1
	VBROADCASTI128 32(DI), Y2
	VBROADCASTI128 48(DI), Y3
	VBROADCASTI128 64(DI), Y4
	VBROADCASTI128 80(DI), Y5
	MOVL           $15, AX
	VMOVD          AX, X6
	VPBROADCASTB   X6, Y6
	XORQ           AX, AX

	PCALIGN $32

loop:
	// Four of the six tables rule out nearly every vector.
	LOOKUP(0, Y0, Y7)
	LOOKUP(2, Y2, Y8)
	LOOKUP(3, Y3, Y9)
	LOOKUP(5, Y5, Y10)
	VPAND  Y7, Y8, Y7
	VPAND  Y9, Y10, Y9
	VPTEST Y7, Y9
	JNZ    likely

next:
	ADDQ $32, AX
	CMPQ AX, CX
	JB   loop
	JMP  done

likely:
	LOOKUP(1, Y1, Y8)
	LOOKUP(4, Y4, Y10)
	VPAND  Y7, Y8, Y7
	VPAND  Y9, Y10, Y9
	VPTEST Y7, Y9
	JZ     next

	// The first byte that is not zero is the place that all six tables accept.
	VPAND     Y7, Y9, Y7
	VPXOR     Y8, Y8, Y8
	VPCMPEQB  Y7, Y8, Y7
	VPMOVMSKB Y7, DX
	NOTL      DX
	BSFL      DX, DX
	ADDQ      DX, AX

done:
	VZEROUPPER
	MOVQ AX, ret+24(FP)
	RET
