package explain

import (
	"errors"
	"math"
	"math/big"
	"math/bits"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/uintlab/uintlab/internal/engine"
)

func TestBallIsRoundedOutwardsAndNoFurtherThanNeeded(t *testing.T) {
	rng, exact := rand.New(rand.NewPCG(1, 1)), func(v float64) *big.Rat { return new(big.Rat).SetFloat64(v) }
	for range 2000 {
		draw := func() float64 { return math.Ldexp(rng.Float64(), rng.IntN(80)-40) }
		centre, scale, radius := draw()-draw(), draw(), draw()
		b, reach := Ball([]float64{centre}, []float64{scale}, radius), new(big.Rat).Mul(exact(scale), exact(radius))
		if exact(b.Lo[0]).Cmp(new(big.Rat).Sub(exact(centre), reach)) > 0 || exact(b.Hi[0]).Cmp(new(big.Rat).Add(exact(centre), reach)) < 0 {
			t.Fatalf("%v ± %v*%v is not inside %v", centre, radius, scale, b)
		}
	}
	if b := Ball([]float64{1, 0.1}, []float64{4, 0}, 0.125); !slices.Equal(b.Lo, []float64{0.5, 0.1}) || !slices.Equal(b.Hi, []float64{1.5, 0.1}) {
		t.Errorf("exact ends were moved: %v", b)
	}
}

func TestHittingSetsAgreeWithBruteForce(t *testing.T) {
	const n = 9
	rng := rand.New(rand.NewPCG(2, 2))
	for range 300 {
		sets := make([][]int, rng.IntN(25))
		for i := range sets {
			sets[i] = rng.Perm(n)[:1+rng.IntN(4)]
		}
		meetsAll := func(chosen func(int) bool) bool {
			return !slices.ContainsFunc(sets, func(set []int) bool { return !slices.ContainsFunc(set, chosen) })
		}
		least := n
		for mask := range uint(1 << n) {
			if meetsAll(func(e int) bool { return mask>>e&1 == 1 }) {
				least = min(least, bits.OnesCount(mask))
			}
		}
		chosen, ok := hittingSet(t.Context(), sets, n, least)
		if !ok || size(chosen) != least || !meetsAll(func(e int) bool { return chosen[e] }) {
			t.Fatalf("%v: got %v, %v, want a set of %d", sets, chosen, ok, least)
		}
		if _, ok := hittingSet(t.Context(), sets, n, least-1); ok && least > 0 {
			t.Fatalf("%v: found a set of fewer than %d", sets, least)
		}
	}
}

func TestPoolSharesItsCoresAndReturnsFailures(t *testing.T) {
	var asked []int
	pool := Pool{Threads: 4, Engine: func(threads int) engine.Engine {
		asked = append(asked, threads)
		return nil
	}}
	done := make([]bool, 9)
	for _, n := range []int{2, len(done)} {
		if err := pool.Each(n, func(i int, _ engine.Engine) error { done[i] = true; return nil }); err != nil {
			t.Fatal(err)
		}
	}
	if !slices.Equal(asked, []int{2, 2, 1, 1, 1, 1}) || slices.Contains(done, false) {
		t.Errorf("the engines had %v threads, and the jobs done are %v", asked, done)
	}
	failure := errors.New("failure")
	if err := pool.Each(9, func(int, engine.Engine) error { return failure }); !errors.Is(err, failure) {
		t.Errorf("got %v", err)
	}
	if err := pool.Each(9, func(int, engine.Engine) error { panic("fault") }); err == nil || !strings.Contains(err.Error(), "fault") {
		t.Errorf("got %v", err)
	}
}
