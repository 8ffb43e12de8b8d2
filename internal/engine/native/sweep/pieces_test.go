package sweep

import (
	"errors"
	"math"
	"slices"
	"testing"

	"github.com/uintlab/uintlab/internal/engine"
	"github.com/uintlab/uintlab/internal/engine/replay"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/testkit/random"
)

// below is the case that the first output, which is variable 2, is at most a limit.
func below(limit float64) query.Case {
	return query.Case{{Linear: query.Linear{Terms: []query.Term{{Var: 2, Coef: 1}}, Const: -limit}}}
}

func TestALineClearsJustWhatTheNetworkStaysAbove(t *testing.T) {
	for seed := range 200 {
		s := random.New(seed)
		g := s.Graph(random.Continuous, 2, 1)
		if seed%4 == 0 {
			g = s.Stack(graph.Func{}, 2, 20, 20, 20, 1)
		}
		curve, err := Line(t.Context(), g, []float64{0.3, -3}, []float64{0.3, 3})
		if err != nil {
			t.Fatal(err)
		}
		from := -3 + 3*s.Float64()
		to, least := from+3*s.Float64(), math.Inf(1)
		for _, x := range slices.Concat(curve.Knots, []float64{from, to}, s.Normal(50, 1)) {
			if from <= x && x <= to {
				_, above, _ := replay.Enclose(g, []float64{0.3, x})
				least = min(least, above[0])
			}
		}
		if curve.Clears(from, to, below(least)) || !curve.Clears(from, to, below(least-1e-8)) {
			t.Errorf("seed %d: the least output on [%v, %v] is %v, which the sweep does not find", seed, from, to, least)
		}
	}
}

func TestPiecesTileThePlaneAndMatchTheNetwork(t *testing.T) {
	for seed := range 200 {
		s := random.New(seed)
		g := s.Graph(random.Piecewise, 3, 1)
		pieces, err := Plane(t.Context(), g, []float64{-1, 0.3, 0}, []float64{1, 0.3, 3})
		if err != nil {
			t.Fatal(err)
		}
		total := 0.0
		for _, piece := range pieces {
			var area float64
			var middle [2]float64
			for i, p := range piece.Polygon {
				q, corners := piece.Polygon[(i+1)%len(piece.Polygon)], float64(len(piece.Polygon))
				area += (p[0]*q[1] - q[0]*p[1]) / 2
				middle[0], middle[1] = middle[0]+p[0]/corners, middle[1]+p[1]/corners
			}
			want := replay.Eval(g, []float64{middle[0], 0.3, middle[1]})[0]
			if got := engine.ValueAt(piece.Outputs[0], middle); area > 1e-9 && math.Abs(got-want) > 1e-9 {
				t.Fatalf("seed %d: a piece gives %v at %v, and the network %v", seed, got, middle, want)
			}
			total += area
		}
		if math.Abs(total-6) > 1e-9 {
			t.Errorf("seed %d: the pieces cover an area of %v, not 6", seed, total)
		}
	}
}

func TestASmoothNetworkIsRefused(t *testing.T) {
	g := random.New(1).Stack(graph.Func{Kind: graph.Tanh}, 2, 3, 1)
	_, onLine := Line(t.Context(), g, []float64{0, 0}, []float64{0, 1})
	_, onPlane := Plane(t.Context(), g, []float64{0, 0}, []float64{1, 1})
	if !errors.Is(onLine, engine.ErrNotLinear) || !errors.Is(onPlane, engine.ErrNotLinear) {
		t.Errorf("got %v and %v", onLine, onPlane)
	}
}
