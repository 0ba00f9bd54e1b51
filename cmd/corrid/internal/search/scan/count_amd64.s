//go:build !purego

#include "textflag.h"

// func countAVX2(text *byte, length int) (newlines int, hasZero bool)
TEXT ·countAVX2(SB), NOSPLIT, $0-25
	MOVQ text+0(FP), SI
	MOVQ length+8(FP), CX

	// Y0 has zeros and Y1 line ends. Y2 keeps the least bytes, and Y3 four counts.
	VPXOR        Y0, Y0, Y0
	MOVL         $10, AX
	VMOVD        AX, X1
	VPBROADCASTB X1, Y1
	VMOVDQA      Y1, Y2
	VPXOR        Y3, Y3, Y3

loop:
	VMOVDQU  (SI), Y4
	VMOVDQU  32(SI), Y5
	VPMINUB  Y4, Y5, Y6
	VPMINUB  Y6, Y2, Y2
	VPCMPEQB Y1, Y4, Y4
	VPCMPEQB Y1, Y5, Y5
	VPADDB   Y4, Y5, Y4
	VPABSB   Y4, Y4
	VPSADBW  Y0, Y4, Y4
	VPADDQ   Y4, Y3, Y3
	ADDQ     $64, SI
	SUBQ     $64, CX
	JNZ      loop

	VEXTRACTI128 $1, Y3, X4
	VPADDQ       X4, X3, X3
	VMOVQ        X3, AX
	VPEXTRQ      $1, X3, BX
	ADDQ         BX, AX
	MOVQ         AX, newlines+16(FP)
	VPCMPEQB     Y0, Y2, Y2
	VPTEST       Y2, Y2
	SETNE        hasZero+24(FP)
	VZEROUPPER
	RET
