package temporal

import (
	"testing"

	"github.com/uintlab/uintlab/internal/engine/replay"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/testkit/random"
)

// The share is an input here, so it also leaves 0 to 1. Half precision makes the rounding show.
func TestABlendStaysInItsEnclosure(t *testing.T) {
	b := graph.NewBuilder(3)
	from, to, share := b.Slice(b.Input(), 0, 1), b.Slice(b.Input(), 1, 2), b.Slice(b.Input(), 2, 3)
	sum := b.Binary(graph.Add, b.Binary(graph.Mul, b.Binary(graph.Sub, to, from), share), from)
	b.RoundFrom(1, graph.Float16, 0)
	g, tighter := random.Finish(b, sum), 0
	for seed := range 10 * *seeds {
		s := random.New(seed)
		var box query.Box
		box.Lo, box.Hi = s.Box(3)
		found := enclosed(g, box)
		if lo, hi := ends(replay.Over(g, box.Lo, box.Hi), g); found.Hi[0]-found.Lo[0] < 0.9*(hi[0]-lo[0]) {
			tighter++
		}
		for corner := range 16 {
			x := s.Point(box.Lo, box.Hi)
			for i := 0; corner < 8 && i < 3; i++ {
				x[i] = [][]float64{box.Lo, box.Hi}[corner>>i&1][i]
			}
			if y := replay.Eval(g, x); !found.Contains(y) {
				t.Fatalf("seed %d: %v gives %v, outside %v", seed, x, y, found)
			}
		}
	}
	if tighter < *seeds {
		t.Errorf("only %d enclosures were tighter than plain intervals", tighter)
	}
}
