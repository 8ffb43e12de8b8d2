package rounding

import (
	"math"
	"slices"
	"testing"

	"github.com/uintlab/uintlab/internal/engine/replay"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/testkit/random"
)

// Two runs stand for all: one rounds after every step of a sum, and one only at its end.
func TestRunsStayWithinTheirBounds(t *testing.T) {
	checked := 0
	for seed := range 600 {
		s := random.New(seed)
		exact := s.Graph(random.All, 3, 2)
		if seed%3 == 0 {
			exact = s.Stack(graph.Func{}, 3, 200, 2)
		}
		for _, node := range exact.Nodes {
			for i, w := range node.Data {
				node.Data[i] = graph.Float32.Nearest(w)
			}
		}
		g, lo := exact.In(graph.Float32), s.Normal(3, []float64{1e-3, 1, 1e4}[seed/3%3])
		hi := slices.Clone(lo)
		hi[seed%3] += math.Abs(lo[seed%3]) * []float64{0, 1e-7, 0.5}[seed/9%3]
		errors, err := Bound(t.Context(), g, query.Region{Lo: lo, Hi: hi, Cases: []query.Case{nil}})
		for k := 0; k < 8 && err == nil; k++ {
			x := s.Point(lo, hi)
			least, greatest, defined := replay.Enclose(g, x)
			truth := replay.Until(t.Context()).Outputs(exact, x)
			for _, run := range [][]float64{replay.Eval(g, x), replay.Eval32(exact, x)} {
				for j, y := range run {
					if checked++; !(errors.Lo[j] <= y && y <= errors.Hi[j] && math.Abs(y-truth[j]) <= errors.Most[j]) {
						t.Fatalf("seed %d: output %d is %v for %v, outside %+v", seed, j, y, truth[j], errors)
					} else if defined && !(least[j] <= y && y <= greatest[j]) {
						t.Fatalf("seed %d: output %d is %v, outside [%v, %v]", seed, j, y, least[j], greatest[j])
					}
				}
			}
		}
	}
	if checked < 10_000 {
		t.Errorf("only %d outputs had bounds", checked)
	}
}
