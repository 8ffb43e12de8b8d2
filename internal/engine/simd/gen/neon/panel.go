package main

import "math"

// A tile keeps its sums in V0 to V15, and its factors from these on.
const right, left, magnitude = 16, 24, 31

// tileWidths gives, for each height of panel, the widths of the tiles that cover it.
var tileWidths = [][]int{1: {16, 8, 4, 2, 1}, 2: {16, 8, 4, 2, 1}, 3: {8, 4, 2, 1}, 4: {8, 4, 2, 1}}

func panel() {
	function("panel", 0, "variant:R10", "c:R0", "cRow:R1", "cols:R2",
		"a:R3", "aRow:R4", "aCol:R5", "b:R6", "bRow:R7", "pick:R8", "depth:R9")
	toBytes("R1", "R4", "R5", "R7")
	fill(magnitude, math.MaxInt64)
	for _, variant := range []int{4, 1, 2, 3, 5, 6, 7, 8} {
		next, rows := label(), (variant-1)%4+1
		emit("CMP $%d, R10", variant)
		emit("BNE %s", next)
		for _, width := range tileWidths[rows] {
			consume("R2", width, func() { tile(rows, width, variant > 4) }, "R0", "R6")
		}
		emit("RET")
		place(next)
	}
	emit("RET")
}

// tile walks a with R11 and pick with R12, and counts the depth down in R13.
func tile(rows, width int, abs bool) {
	eachResultRow(rows, width, load)
	emit("MOVD R3, R11")
	emit("MOVD R8, R12")
	emit("MOVD R9, R13")
	again := label()
	place(again)
	emit("MOVW.P 4(R12), R14")
	emit("MADD R7, R6, R14, R14") // b + pick·bRow
	load(right, "R14", width)
	for v := 0; abs && v < vectors(width); v++ {
		emit("VAND V%d.B16, V%d.B16, V%[2]d.B16", magnitude, right+v)
	}
	emit("MOVD R11, R15")
	for r := range rows {
		emit("VLD1R.P (R15)(R4), [V%d.D2]", left+r)
		for v := range vectors(width) {
			addProduct(r*vectors(width)+v, left+r, right+v)
		}
	}
	emit("ADD R5, R11")
	emit("SUBS $1, R13")
	emit("BNE %s", again)
	eachResultRow(rows, width, store)
}

func eachResultRow(rows, width int, move func(first int, at string, width int)) {
	emit("MOVD R0, R14")
	for r := range rows {
		if r > 0 {
			emit("ADD R1, R14")
		}
		move(r*vectors(width), "R14", width)
	}
}
