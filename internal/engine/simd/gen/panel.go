package main

import (
	"math"

	asm "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// tileWidths gives, for each height of panel, the widths in vectors of the
// tiles that cover it. A tile's sums fill at most twelve registers.
var tileWidths = [][]int{1: {8, 4, 2, 1}, 2: {4, 2, 1}, 3: {3, 2, 1}, 4: {3, 2, 1}}

// A tiler holds the registers and constants that all tiles of a panel share.
type tiler struct {
	c, cols, b, aRow, aRow3, aCol, bRow reg.Register
	magnitude, laneMasks                operand.Mem
	rows                                int
	abs                                 bool
}

func panel() {
	var t tiler
	t.magnitude = asm.GLOBL("magnitude", asm.RODATA|asm.NOPTR)
	for i := range 4 {
		asm.DATA(8*i, operand.U64(math.MaxInt64))
	}
	t.laneMasks = asm.GLOBL("laneMasks", asm.RODATA|asm.NOPTR)
	for i, mask := range []uint64{math.MaxUint64, math.MaxUint64, math.MaxUint64, math.MaxUint64, 0, 0, 0, 0} {
		asm.DATA(8*i, operand.U64(mask))
	}
	function("panel",
		"func(variant int, c *float64, cRow, cols int, a *float64, aRow, aCol int, b *float64, bRow int, pick *int32, depth int)",
		"panel equals plainBlock for one to four rows. The variant is their number, plus four for magnitudes.")
	t.c, t.cols, t.b = argument("c"), argument("cols"), argument("b")
	t.aRow, t.aCol, t.bRow, t.aRow3 = byteStep("aRow"), byteStep("aCol"), byteStep("bRow"), asm.GP64()
	asm.LEAQ(operand.Mem{Base: t.aRow, Index: t.aRow, Scale: 2}, t.aRow3)
	for _, variant := range []int{4, 1, 2, 3, 5, 6, 7, 8} {
		next, done := label(), label()
		asm.CMPQ(argument("variant"), operand.U32(variant))
		asm.JNE(next)
		t.rows, t.abs = (variant-1)%4+1, variant > 4
		for _, vectors := range tileWidths[t.rows] {
			consume(t.cols, 4*vectors, func() { t.tile(vectors, nil) }, t.b, t.c)
		}
		asm.TESTQ(t.cols, t.cols)
		asm.JZ(done)
		t.tile(1, t.tailMask())
		asm.Label(string(done))
		leave()
		asm.Label(string(next))
	}
	leave()
}

// tailMask selects the one to three columns that are left.
func (t tiler) tailMask() reg.Register {
	table, mask := asm.GP64(), asm.YMM()
	asm.LEAQ(t.laneMasks, table)
	asm.NEGQ(t.cols)
	asm.VMOVUPD(operand.Mem{Base: table, Index: t.cols, Scale: 8, Disp: 32}, mask)
	return mask
}

func (t tiler) tile(vectors int, mask reg.Register) {
	sums := make([]reg.VecVirtual, t.rows*vectors)
	for i := range sums {
		sums[i] = zero()
	}
	a, pick, depth := argument("a"), argument("pick"), argument("depth")
	again := label()
	asm.Label(string(again))
	row := asm.GP64()
	asm.MOVLQSX(at(pick, 0), row)
	asm.IMULQ(t.bRow, row)
	right := make([]reg.VecVirtual, vectors)
	for r := range t.rows {
		left := asm.YMM()
		asm.VBROADCASTSD(t.leftElement(a, r), left)
		for v := range vectors {
			if r == 0 {
				right[v] = load(operand.Mem{Base: t.b, Index: row, Scale: 1, Disp: 32 * v}, mask)
				if t.abs {
					asm.VANDPD(t.magnitude, right[v], right[v])
				}
			}
			asm.VFMADD231PD(left, right[v], sums[r*vectors+v])
		}
	}
	asm.ADDQ(t.aCol, a)
	asm.ADDQ(operand.U8(4), pick)
	asm.DECQ(depth)
	asm.JNZ(again)
	t.addToResult(sums, vectors, mask)
}

func (t tiler) leftElement(a reg.Register, row int) operand.Mem {
	return []operand.Mem{
		{Base: a},
		{Base: a, Index: t.aRow, Scale: 1},
		{Base: a, Index: t.aRow, Scale: 2},
		{Base: a, Index: t.aRow3, Scale: 1},
	}[row]
}

func (t tiler) addToResult(sums []reg.VecVirtual, vectors int, mask reg.Register) {
	c, step := asm.GP64(), byteStep("cRow")
	asm.MOVQ(t.c, c)
	for r := range t.rows {
		for v, sum := range sums[r*vectors:][:vectors] {
			asm.VADDPD(load(at(c, 32*v), mask), sum, sum)
			if mask == nil {
				asm.VMOVUPD(sum, at(c, 32*v))
			} else {
				asm.VMASKMOVPD(sum, mask, at(c, 32*v))
			}
		}
		asm.ADDQ(step, c)
	}
}

func load(from operand.Mem, mask reg.Register) reg.VecVirtual {
	v := asm.YMM()
	if mask == nil {
		asm.VMOVUPD(from, v)
	} else {
		asm.VMASKMOVPD(from, mask, v)
	}
	return v
}
