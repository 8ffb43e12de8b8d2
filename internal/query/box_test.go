package query

import (
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"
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
