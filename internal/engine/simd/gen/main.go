// Command gen writes the AVX2 kernels of package simd. It is a module of its
// own so that the library does not depend on avo.
package main

import (
	"fmt"

	asm "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func main() {
	asm.ConstraintExpr("!purego")
	panel()
	axpy()
	dot()
	relax()
	asm.Generate()
}

func function(name, signature, doc string) {
	asm.TEXT(name, asm.NOSPLIT, signature)
	asm.Pragma("noescape")
	asm.Doc(doc)
}

func argument(name string) reg.Register { return asm.Load(asm.Param(name), asm.GP64()) }

// byteStep loads a count of float64s as a count of bytes.
func byteStep(name string) reg.Register {
	step := argument(name)
	asm.SHLQ(operand.U8(3), step)
	return step
}

func at(base reg.Register, bytes int) operand.Mem { return operand.Mem{Base: base, Disp: bytes} }

func zero() reg.VecVirtual {
	v := asm.YMM()
	asm.VXORPD(v, v, v)
	return v
}

var labels int

func label() operand.LabelRef {
	labels++
	return operand.LabelRef(fmt.Sprintf("l%d", labels))
}

// consume repeats body while n is at least width, moving the pointers on by width elements.
func consume(n reg.Register, width int, body func(), pointers ...reg.Register) {
	again, done := label(), label()
	asm.Label(string(again))
	asm.CMPQ(n, operand.U32(width))
	asm.JL(done)
	body()
	for _, p := range pointers {
		asm.ADDQ(operand.U32(8*width), p)
	}
	asm.SUBQ(operand.U32(width), n)
	asm.JMP(again)
	asm.Label(string(done))
}

func leave() {
	asm.VZEROUPPER()
	asm.RET()
}
