package z3

import (
	"errors"
	"math"
	"testing"

	"github.com/uintlab/uintlab/internal/engine"
	"github.com/uintlab/uintlab/internal/engine/replay"
	"github.com/uintlab/uintlab/internal/graph"
)

func area(polygon [][2]float64) (sum float64) {
	for i, p := range polygon {
		q := polygon[(i+1)%len(polygon)]
		sum += (p[0]*q[1] - p[1]*q[0]) / 2
	}
	return sum
}

func TestPiecesTileThePlaneAndMatchTheNetwork(t *testing.T) {
	needZ3(t)
	lo, hi := []float64{-1, 0.5, -2}, []float64{2, 0.5, 2}
	// The last network has patterns that occur only along a line.
	both := model(func(b *graph.Builder, x graph.ID) graph.ID { return b.Concat(x, b.Binary(graph.Mul, x, b.Const(-1))) })
	for _, g := range []*graph.Graph{randomNetwork(1, 3, 5, 3, 2), identity.graph(t, 3), step.graph(t, 3), both.then(relu).graph(t, 3)} {
		for _, engine := range encodings {
			pieces, err := engine.Plane(t.Context(), g, lo, hi)
			if err != nil {
				t.Fatal(err)
			}
			covered := 0.0
			for _, piece := range pieces {
				covered += area(piece.Polygon)
				var u, v float64
				for _, c := range piece.Polygon {
					u, v = u+c[0]/float64(len(piece.Polygon)), v+c[1]/float64(len(piece.Polygon))
				}
				for j, want := range replay.Eval(g, []float64{u, 0.5, v}) {
					if f := piece.Outputs[j]; math.Abs(f[0]*u+f[1]*v+f[2]-want) > 1e-12 || area(piece.Polygon) <= 0 {
						t.Errorf("%+v: the piece %v does not give %v", engine, piece, want)
					}
				}
			}
			if math.Abs(covered-12) > 1e-12 {
				t.Errorf("%+v: %d pieces cover %v of 12", engine, len(pieces), covered)
			}
		}
	}
	if _, err := (Engine{}).Plane(t.Context(), tanh.graph(t, 3), lo, hi); !errors.Is(err, engine.ErrNotLinear) {
		t.Errorf("tanh gives %v", err)
	}
	if _, err := (Engine{}).Plane(t.Context(), relu.graph(t, 3), lo, lo); err == nil {
		t.Error("a point was taken for a plane")
	}
}

func TestTheReferenceRegionIsMatched(t *testing.T) {
	needZ3(t)
	p := loadPublished(t, "aurora0")
	r := p.query(t, map[string]string{"indices": "0 1"}).Regions[0]
	pieces, err := Engine{}.Plane(t.Context(), p.g, r.Lo, r.Hi)
	if err != nil {
		t.Fatal(err)
	}
	const y, wantShare, wantPieces = 3.56857822, 0.2223479615, 11
	var kept float64
	for _, piece := range pieces {
		f := piece.Outputs[0]
		below := engine.Clip(piece.Polygon, [3]float64{f[0], f[1], f[2] - y - 0.5})
		kept += area(engine.Clip(below, [3]float64{-f[0], -f[1], y - 0.5 - f[2]}))
	}
	if share := kept / (r.Hi[0] - r.Lo[0]) / (r.Hi[1] - r.Lo[1]); len(pieces) != wantPieces || math.Abs(share-wantShare) > 1e-8 {
		t.Errorf("%d pieces, of which a share of %v keeps the decision", len(pieces), share)
	}
}
