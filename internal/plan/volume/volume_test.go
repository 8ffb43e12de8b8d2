package volume

import (
	"math"
	"math/big"
	"math/bits"
	"testing"

	"github.com/uintlab/uintlab/internal/engine"
	"github.com/uintlab/uintlab/internal/engine/native"
	"github.com/uintlab/uintlab/internal/engine/replay"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/testkit/random"
)

// exactShare sums the simplices at the box's corners with alternating signs, in rationals.
func exactShare(least float64, rises []float64) *big.Rat {
	exact := func(v float64) *big.Rat { return new(big.Rat).SetFloat64(v) }
	below := new(big.Rat)
	for corner := range uint(1) << len(rises) {
		depth := exact(-least)
		for i, rise := range rises {
			depth.Sub(depth, exact(rise*float64(corner>>i&1)))
		}
		simplex := big.NewRat(int64(1-bits.OnesCount(corner)%2*2), 1)
		for i, rise := range rises {
			simplex.Mul(simplex, depth).Quo(simplex, exact(rise)).Quo(simplex, exact(float64(i+1)))
		}
		if depth.Sign() > 0 {
			below.Add(below, simplex)
		}
	}
	return below.Sub(exact(1), below)
}

func TestShareAboveAPlaneIsSoundAndClose(t *testing.T) {
	for seed := range 600 {
		s := random.New(seed)
		rises, total := make([]float64, 1+seed%6), 0.0
		for i := range rises {
			rises[i] = math.Exp(s.NormFloat64() * []float64{0.3, 2, 15}[seed/6%3])
			total += rises[i]
		}
		least := -total * []float64{s.Float64(), 1e-17, 1 - 1e-15, 1.5, 0.5}[seed%5]
		want := exactShare(least, rises)
		got := shareAbove(least, rises)
		if near, _ := want.Float64(); new(big.Rat).SetFloat64(got).Cmp(want) > 0 || got < near-2e-3 {
			t.Errorf("from %v by %v: %v, want just under %v", least, rises, got, near)
		}
	}
}

// square poses "the first output is over its value at one point" on [-1, 1]², and returns that value.
func square(t *testing.T, g *graph.Graph) (*Space, float64) {
	limit := replay.Eval(g, []float64{0.3, -0.2})[0] + 1e-3
	region := func(atoms ...query.Atom) *query.Query {
		return &query.Query{Inputs: 2, Outputs: g.Outputs(), Regions: []query.Region{{Lo: []float64{-1, -1}, Hi: []float64{1, 1}, Cases: []query.Case{atoms}}}}
	}
	space, err := NewSpace(g, region(), region(query.Atom{Linear: query.Scaled(2, -1, limit)}), native.Engine{Threads: 1}, native.Bounder{})
	if err != nil {
		t.Fatal(err)
	}
	return space, limit
}

func measure(t *testing.T, space *Space, bytes int, enough func(Estimate) bool) Measurement {
	last := Estimate{}
	m, err := space.Measure(t.Context(), Goal{
		Law: space.Product(nil), Axes: []int{0, 1}, Threads: 2, Bytes: bytes, Enough: enough,
		Progress: func(e Estimate) {
			if e.Safe < last.Safe || e.Unsafe < last.Unsafe {
				t.Errorf("%v is wider than %v", e, last)
			}
			last = e
		},
	})
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func TestMeasureAgreesWithBruteForceOnEveryOperation(t *testing.T) {
	narrow := 0
	for seed := range 40 {
		g := random.New(seed).Graph(random.All, 2, 1)
		space, limit := square(t, g)
		m := measure(t, space, 1<<30, func(e Estimate) bool { return e.Safe+e.Unsafe > 0.995 || e.Parts > 3000 })
		bad, points := 0.0, 0.0
		for i := 0; i < pictureSize; i++ {
			for j := i % 5; j < pictureSize; j += 5 {
				isBad := replay.Eval(g, []float64{m.Picture.centres[0][i], m.Picture.centres[1][j]})[0] >= limit
				if kind := m.Picture.Kinds[i][j]; kind != Undecided && (kind == Unsafe) != isBad {
					t.Fatalf("seed %d: point %d, %d is drawn as %d", seed, i, j, kind)
				}
				if points++; isBad {
					bad++
				}
			}
		}
		const gridError = 0.006
		if share := bad / points; m.Unsafe > share+gridError || m.Safe > 1-share+gridError || m.Safe+m.Unsafe > 1 {
			t.Errorf("seed %d: %+v, but %v of a grid is bad", seed, m.Estimate, share)
		}
		if m.Safe+m.Unsafe > 0.99 {
			narrow++
		}
	}
	if narrow < 35 {
		t.Errorf("only %d brackets are narrow", narrow)
	}
}

func TestMeasureKeepsToItsMemory(t *testing.T) {
	space, _ := square(t, random.New(1).Stack(graph.Func{Kind: graph.Tanh}, 2, 16, 16, 1))
	tight := measure(t, space, 1<<20, func(e Estimate) bool { return e.Parts > 1e6 })
	hasRoom := measure(t, space, 1<<30, func(e Estimate) bool { return e.Safe+e.Unsafe > 0.9999 })
	if tight.Reason != engine.Memory || tight.Safe+tight.Unsafe < 0.9 || tight.Safe+hasRoom.Unsafe > 1 || tight.Unsafe+hasRoom.Safe > 1 {
		t.Errorf("in 1 MB: %+v, reason %d; with room: %+v", tight.Estimate, tight.Reason, hasRoom.Estimate)
	}
}
