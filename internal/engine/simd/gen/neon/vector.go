package main

import "math"

func axpy() {
	const y, x, a = 0, 8, 16
	function("axpy", 0, "y:R0", "a:F16", "x:R1", "n:R2")
	emit("VDUP V%d.D[0], V%[1]d.D2", a)
	for _, width := range []int{8, 2, 1} {
		consume("R2", width, func() {
			load(y, "R0", width)
			load(x, "R1", width)
			for v := range vectors(width) {
				addProduct(y+v, x+v, a)
			}
			store(y, "R0", width)
		}, "R0", "R1")
	}
	emit("RET")
}

func dot() {
	const sums, x, y, ones = 8, 8, 16, 24
	function("dot", 1, "x:R0", "y:R1", "n:R2")
	for v := range sums {
		emit("VEOR V%d.B16, V%[1]d.B16, V%[1]d.B16", v)
	}
	for _, width := range []int{2 * sums, 4, 1} {
		consume("R2", width, func() {
			load(x, "R0", width)
			load(y, "R1", width)
			for v := range vectors(width) {
				addProduct(v, x+v, y+v)
			}
		}, "R0", "R1")
	}
	fill(ones, math.Float64bits(1))
	for half := sums / 2; half > 0; half /= 2 {
		for v := range half {
			addProduct(v, v+half, ones)
		}
	}
	emit("VDUP V0.D[1], V1.D2")
	emit("FADDD F1, F0")
	emit("FMOVD F0, ret+24(FP)")
	emit("RET")
}

func relax() {
	const width, weights, sums, products, slope, intercept, sign = 4, 0, 2, 4, 6, 7, 31
	const lowSlope, low, highSlope, high = 16, 17, 18, 19
	function("relax", 0, "a:R0", "step:R1", "lines:R2", "rows:R3", "sums:R4", "cols:R5")
	toBytes("R1")
	fill(sign, 1<<63)
	consume("R3", 1, func() {
		emit("VLD4R.P 32(R2), [V%d.D2, V%d.D2, V%d.D2, V%d.D2]", lowSlope, low, highSlope, high)
		emit("MOVD R0, R6")
		emit("MOVD R4, R7")
		emit("MOVD R5, R8")
		consume("R8", width, func() {
			load(weights, "R6", width)
			load(sums, "R7", width)
			for v := range vectors(width) {
				for _, choice := range [][3]int{{slope, lowSlope, highSlope}, {intercept, low, high}} {
					emit("VCMTST V%d.D2, V%d.D2, V%d.D2", sign, weights+v, choice[0])
					emit("VBSL V%d.B16, V%d.B16, V%d.B16", choice[1], choice[2], choice[0])
				}
				emit("VMOV V%d.B16, V%d.B16", sign, products+v) // adding to -0 changes no product
				addProduct(products+v, weights+v, slope)
				addProduct(sums+v, weights+v, intercept)
			}
			store(products, "R6", width)
			store(sums, "R7", width)
		}, "R6", "R7")
		emit("ADD R1, R0")
	})
	emit("RET")
}
