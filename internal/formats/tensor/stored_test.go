package tensor

import (
	"math"
	"slices"
	"testing"

	"github.com/uintlab/uintlab/internal/support/slice"
)

// The operations are tested through the readers, against the ONNX conformance cases.

func TestElements(t *testing.T) {
	for _, c := range []struct {
		element Element
		bits    []int
		want    []float64
	}{
		{Float16, []int{0x3c00, 0xc100, 1, 0x7bff, 0xfc00}, []float64{1, -2.5, 0x1p-24, 65504, math.Inf(-1)}},
		{BFloat16, []int{0x3f80, 0xc020}, []float64{1, -2.5}},
		{Float32, []int{0x3fc00000, 1}, []float64{1.5, 0x1p-149}},
		{Float64, []int{0x3ff8 << 48}, []float64{1.5}},
		{Int8, []int{-1, 127}, []float64{-1, 127}},
		{Int16, []int{-300}, []float64{-300}},
		{Int32, []int{-70000}, []float64{-70000}},
		{Int64, []int{-1 << 40}, []float64{-1 << 40}},
		{Uint8, []int{255}, []float64{255}},
		{Uint16, []int{65535}, []float64{65535}},
		{Uint32, []int{1<<32 - 1}, []float64{1<<32 - 1}},
		{Uint64, []int{-1 << 63}, []float64{1 << 63}},
	} {
		if got := c.element.Decode(c.element.Pack(c.bits), 1, len(c.bits)); !slices.Equal(got, c.want) {
			t.Errorf("%x: got %v, want %v", c.bits, got, c.want)
		}
	}
}

func TestDecodeTransposes(t *testing.T) {
	const rows, cols = 70, 3
	for i, got := range Int32.Decode(Int32.Pack(slice.Span(0, rows*cols)), rows, cols) {
		if want := i%rows*cols + i/rows; got != float64(want) {
			t.Fatalf("element %d: got %v, want %d", i, got, want)
		}
	}
}

func TestALargeMatrixOfNearlyAllZerosIsReadWhole(t *testing.T) {
	const rows, cols = 700, 400
	bits, want := make([]int, rows*cols), make([]float64, rows*cols)
	for _, at := range [][2]int{{0, 0}, {0, 399}, {350, 7}, {699, 399}} {
		value := float32(at[0] - at[1] + 1)
		bits[at[0]*cols+at[1]], want[at[1]*rows+at[0]] = int(math.Float32bits(value)), float64(value)
	}
	raw := Float32.Pack(bits)
	if !Float32.NearlyAllZeros(raw) || !slices.Equal(Float32.DecodeSparse(raw, rows, cols), want) {
		t.Error("the matrix is not read as sparse, or not as its transpose")
	}
}

func TestALargeTensorKeepsTheSignOfItsZeros(t *testing.T) {
	bits := slices.Repeat([]int{1 << 31}, 1<<18)
	if data := Float32.Decode(Float32.Pack(bits), 1, len(bits)); !math.Signbit(data[0]) {
		t.Error("-0 is read as 0, by which a division has the other sign")
	}
}
