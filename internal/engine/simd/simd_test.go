package simd

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// Small integers make every order of summation exact, so results must be identical.
func integers(rng *rand.Rand, n int) []float64 {
	values := make([]float64, n)
	for i := range values {
		values[i] = float64(rng.IntN(17) - 8)
	}
	return values
}

// fenced returns a misaligned view with other numbers on every side, and its whole storage.
func fenced(rng *rand.Rand, rows, cols int) (Matrix, []float64) {
	all := Dense(integers(rng, (rows+2)*(cols+3)), rows+2, cols+3)
	return all.RowRange(1, rows+1).ColRange(1, cols+1), all.Data
}

func same(a, b []float64) bool {
	return slices.EqualFunc(a, b, func(x, y float64) bool { return x == y || math.IsNaN(x) && math.IsNaN(y) })
}

func TestProductsEqualThePlainLoop(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for trial := range 1500 {
		m, k, n := 1+rng.IntN(9), 1+rng.IntN(20), 1+trial%70
		if trial%50 == 0 {
			m, k, n = 30, 300, 125
		}
		a, _ := fenced(rng, m, k)
		if trial%2 == 0 {
			a, _ = fenced(rng, k, m)
			a = a.T()
		}
		b, _ := fenced(rng, k, n)
		if trial%7 == 0 {
			b.Row(rng.IntN(k))[rng.IntN(n)] = []float64{math.Inf(1), math.NaN()}[rng.IntN(2)]
		}
		rows := make([]int32, k)
		for i, row := range rng.Perm(k) {
			rows[i] = int32(row)
		}
		pick, abs := rows, trial%3 == 0
		if trial%4 == 0 {
			slices.Sort(rows)
			pick = nil
		}
		c, storage := fenced(rng, m, n)
		before := slices.Clone(storage)
		plainBlock(c, a, b, rows, abs)
		want := slices.Clone(storage)
		copy(storage, before)
		multiply(c, a, b, pick, abs)
		if !same(storage, want) {
			t.Fatalf("trial %d: the %d×%d×%d product differs", trial, m, k, n)
		}
	}
}

func TestMulOverwrites(t *testing.T) {
	c := Dense([]float64{9, 9}, 1, 2)
	Mul(c, Dense([]float64{1, 2}, 1, 2), Dense([]float64{3, 4, 5, 6}, 2, 2))
	if !same(c.Data, []float64{13, 16}) {
		t.Errorf("got %v", c.Data)
	}
}

func TestVectorKernelsEqualThePlainLoops(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 2))
	for n := range 70 {
		x, y := integers(rng, n+2), integers(rng, n+2)
		if got, want := Dot(x[1:n+1], y[1:]), plainDot(x[1:n+1], y[1:]); got != want {
			t.Errorf("Dot of %d: got %v, want %v", n, got, want)
		}
		want := slices.Clone(y)
		plainAxpy(want[1:n+1], 3, x[1:])
		Axpy(y[1:n+1], 3, x[1:])
		if !same(y, want) {
			t.Errorf("Axpy of %d differs", n)
		}
	}
}

func TestRelaxEqualsThePlainLoop(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 3))
	for cols := 1; cols < 30; cols++ {
		a, storage := fenced(rng, 3, cols)
		a.Row(1)[0] = math.NaN()
		lines := []Lines{{1, 2, 3, 4}, {0, -1, 0.5, 2}, {-2, 0, 7, 1}}
		before, sums := slices.Clone(storage), integers(rng, cols+1)
		wantSums := slices.Clone(sums)
		plainRelax(a, lines, wantSums)
		want := slices.Clone(storage)
		copy(storage, before)
		Relax(a, lines, sums)
		if !same(storage, want) || !same(sums, wantSums) {
			t.Errorf("%d columns differ", cols)
		}
	}
}

func BenchmarkMulAdd(b *testing.B) {
	rng := rand.New(rand.NewPCG(4, 4))
	for _, n := range []int{50, 128, 256, 1024} {
		left, right, result := Dense(integers(rng, n*n), n, n), Dense(integers(rng, n*n), n, n), Zeros(n, n)
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			for b.Loop() {
				MulAdd(result, left, right)
			}
			b.ReportMetric(2*float64(n*n*n*b.N)/float64(b.Elapsed().Nanoseconds()), "GFLOP/s")
		})
	}
}
