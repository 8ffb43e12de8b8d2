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
	layer := Layer{Forms: Forms{W: w, Bias: make([]float64, w.Cols)}, Sparse: compressed(w)}
	if layer.Sparse == nil || compressed(draw(130, 100, 2)) != nil {
		t.Fatal("the wrong matrix counts as sparse")
	}
	for _, size := range [][2]int{{100, 1}, {100, 3}, {100, 37}, {90, 1}, {90, 8}} {
		b := draw(size[0], size[1], 2)
		got, plain, want := simd.Zeros(130, b.Cols), simd.Zeros(130, b.Cols), simd.Zeros(130, b.Cols)
		layer.MulAdd(got, b)
		simd.WithoutAssembly(func() { layer.MulAdd(plain, b) })
		simd.MulAdd(want, w.ColRange(0, b.Rows), b)
		if !slices.Equal(got.Data, want.Data) || !slices.Equal(plain.Data, want.Data) {
			t.Errorf("a layer's product with a matrix of %v differs", size)
		}
	}
	points := draw(5, 130, 2)
	got, want := simd.Zeros(5, 100), simd.Zeros(5, 100)
	layer.apply(got, points)
	layer.Apply(want, points)
	if !slices.Equal(got.Data, want.Data) {
		t.Error("a layer's values differ")
	}
	got, want, b := simd.Zeros(100, 8), simd.Zeros(100, 8), draw(130, 8, 6)
	layer.Sparse.T().MulAdd(got, b)
	simd.MulAdd(want, w.T(), b)
	if !slices.Equal(got.Data, want.Data) {
		t.Error("the transpose's product differs")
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
