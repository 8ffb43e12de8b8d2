package bloom

import (
	"math"
	"testing"

	"github.com/uintlab/uintlab/models/internal/system"
)

func TestThePlainFilterMeetsItsTheory(t *testing.T) {
	f := newFilter(keys().list, 8*keyCount)
	for _, c := range keys().list {
		if !f.has(c) {
			t.Fatalf("key %d is missed", c)
		}
	}
	const trials = 50_000
	rng, rate := system.Testing.Rand(1), 0.0
	for range trials {
		if f.has(nonKey(rng)) {
			rate += 1.0 / trials
		}
	}
	if want := math.Pow(1-math.Exp(-6.0/8), 6); math.Abs(rate-want) > 0.003 {
		t.Errorf("8 bits a key give %v false positives, want %v", rate, want)
	}
}
