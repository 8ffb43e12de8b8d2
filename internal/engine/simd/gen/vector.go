package main

import (
	asm "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func axpy() {
	function("axpy", "func(y *float64, a float64, x *float64, n int)", "axpy equals plainAxpy.")
	y, x, n := argument("y"), argument("x"), argument("n")
	a := asm.YMM()
	asm.VBROADCASTSD(asm.Load(asm.Param("a"), asm.XMM()), a)
	for _, vectors := range []int{4, 1} {
		consume(n, 4*vectors, func() {
			for v := range vectors {
				sum := asm.YMM()
				asm.VMOVUPD(at(y, 32*v), sum)
				asm.VFMADD231PD(at(x, 32*v), a, sum)
				asm.VMOVUPD(sum, at(y, 32*v))
			}
		}, x, y)
	}
	consume(n, 1, func() {
		sum := asm.XMM()
		asm.VMOVSD(at(y, 0), sum)
		asm.VFMADD231SD(at(x, 0), a.AsX(), sum)
		asm.VMOVSD(sum, at(y, 0))
	}, x, y)
	leave()
}

func dot() {
	function("dot", "func(x, y *float64, n int) float64", "dot equals plainDot.")
	x, y, n := argument("x"), argument("y"), argument("n")
	sums := []reg.VecVirtual{zero(), zero(), zero(), zero()}
	for _, vectors := range []int{4, 1} {
		consume(n, 4*vectors, func() {
			for v := range vectors {
				factor := asm.YMM()
				asm.VMOVUPD(at(x, 32*v), factor)
				asm.VFMADD231PD(at(y, 32*v), factor, sums[v])
			}
		}, x, y)
	}
	asm.VADDPD(sums[1], sums[0], sums[0])
	asm.VADDPD(sums[3], sums[2], sums[2])
	asm.VADDPD(sums[2], sums[0], sums[0])
	total, spare := sums[0].AsX(), asm.XMM()
	asm.VEXTRACTF128(operand.U8(1), sums[0], spare)
	asm.VADDPD(spare, total, total)
	asm.VHADDPD(total, total, total)
	consume(n, 1, func() {
		asm.VMOVSD(at(x, 0), spare)
		asm.VFMADD231SD(at(y, 0), spare, total)
	}, x, y)
	asm.VZEROUPPER()
	asm.Store(total, asm.ReturnIndex(0))
	asm.RET()
}

func relax() {
	function("relax", "func(a *float64, step int, lines *float64, rows int, sums *float64, cols int)",
		"relax equals plainRelax for a multiple of four columns.")
	row, step, lines, rows := argument("a"), byteStep("step"), argument("lines"), argument("rows")
	consume(rows, 1, func() {
		var line [4]reg.VecVirtual
		for i := range line {
			line[i] = asm.YMM()
			asm.VBROADCASTSD(at(lines, 8*i), line[i])
		}
		a, sums, cols := asm.GP64(), argument("sums"), argument("cols")
		asm.MOVQ(row, a)
		consume(cols, 4, func() {
			weight, slope, intercept := asm.YMM(), asm.YMM(), asm.YMM()
			asm.VMOVUPD(at(a, 0), weight)
			asm.VBLENDVPD(weight, line[2], line[0], slope)
			asm.VBLENDVPD(weight, line[3], line[1], intercept)
			asm.VMULPD(weight, slope, slope)
			asm.VFMADD213PD(at(sums, 0), weight, intercept)
			asm.VMOVUPD(slope, at(a, 0))
			asm.VMOVUPD(intercept, at(sums, 0))
		}, a, sums)
		asm.ADDQ(step, row)
		asm.ADDQ(operand.U8(32), lines)
	})
	leave()
}
