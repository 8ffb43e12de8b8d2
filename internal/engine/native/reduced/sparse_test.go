package reduced

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/uintlab/uintlab/internal/engine/simd"
)

// Small whole numbers make every order of summation exact.
func TestProductsThatSkipZerosAreTheSame(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	draw := func(rows, cols, oneIn int) simd.Matrix {
		m := simd.Zeros(rows, cols)
		for i := range m.Data {
			if rng.IntN(oneIn) == 0 {
				m.Data[i] = float64(rng.IntN(19) - 9)
			}
		}
		return m
	}
	w := draw(130, 100, 20)
	layer := Layer{Forms: Forms{W: w, Bias: make([]float64, w.Cols)}, entries: entriesOf(w)}
	if layer.entries == nil || entriesOf(draw(130, 100, 2)) != nil {
		t.Fatal("the wrong matrix counts as sparse")
	}
	got, want, b := simd.Zeros(130, 8), simd.Zeros(130, 8), draw(90, 8, 6)
	layer.mulAdd(got, b)
	simd.MulAdd(want, w.ColRange(0, 90), b)
	if !slices.Equal(got.Data, want.Data) {
		t.Error("a layer's product differs")
	}
	pick := make([]int32, w.Rows)
	for k := range pick {
		pick[k] = rng.Int32N(90)
	}
	got, want = simd.Zeros(100, 8), simd.Zeros(100, 8)
	new(Scratch).mulAddTransposed(got, w, b, pick)
	simd.MulAddRows(want, w.T(), b, pick)
	if !slices.Equal(got.Data, want.Data) {
		t.Error("a transposed product differs")
	}
}
