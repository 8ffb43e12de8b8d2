package explain

import (
	"math/bits"
	"math/rand/v2"
	"slices"
	"testing"
)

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
