package z3

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/uintlab/uintlab/internal/engine/replay"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/support/resource"
)

// randomGraph chains operations that are exact in real arithmetic, on vectors of two elements.
func randomGraph(t *testing.T, random *rand.Rand) *graph.Graph {
	small := func() float64 { return float64(random.IntN(9)-4) / 2 }
	return model(func(b *graph.Builder, x graph.ID) graph.ID {
		nodes := []graph.ID{x}
		earlier := func() graph.ID { return nodes[random.IntN(len(nodes))] }
		for range 6 {
			switch random.IntN(7) {
			case 0, 1:
				x = b.Dense(x, []float64{small(), small(), small(), small()}, []float64{small(), small()})
			case 2, 3:
				x = b.Apply(graph.Func{Kind: graph.Relu, Param: small()}, x)
			case 4:
				x = b.Binary(graph.Add+graph.Op(random.IntN(6)), earlier(), x)
			case 5:
				x = b.Select(earlier(), x, earlier())
			default:
				x = b.Apply([]graph.Func{{Kind: graph.Floor}, {Kind: graph.Pow, Param: 2}}[random.IntN(2)], x)
			}
			nodes = append(nodes, x)
		}
		return x
	}).graph(t, 2)
}

// The encoding is made for a box, and then asked about one point in it. Whatever
// the box let it fold away, it must allow the replayed outputs there, and no others.
func TestRandomGraphsAreEncodedFaithfully(t *testing.T) {
	needZ3(t)
	z3, err := start(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer z3.close()
	random := rand.New(rand.NewPCG(3, 3))
	for round := range 400 {
		g := randomGraph(t, random)
		box, x := query.Region{Lo: make([]float64, 2), Hi: make([]float64, 2)}, make([]float64, 2)
		for i := range x {
			x[i] = float64(random.IntN(17)-8) / 4
			box.Lo[i], box.Hi[i] = x[i]-float64(random.IntN(4))/2, x[i]+float64(random.IntN(4))/2
		}
		d, _ := domainOf(box, nil)
		n, err := encode(t.Context(), g, d, round%4 == 0)
		if err != nil {
			t.Fatal(err)
		}
		expected := cmp.Or(n.undefined, "false")
		if lo, hi, defined := replay.Enclose(g, x); defined {
			expected = fmt.Sprintf("(and (not %s) (<= %v Y_0 %v) (<= %v Y_1 %v))", expected, number(lo[0]), number(hi[0]), number(lo[1]), number(hi[1]))
		}
		at := fmt.Sprintf("(reset)%s%s(assert (and (= X_0 %v) (= X_1 %v)))", n.logic(), &n.text, number(x[0]), number(x[1]))
		for condition, want := range map[string]verdict{expected: sat, "(not " + expected + ")": unsat} {
			if got, err := z3.check(resource.Endless, at, "(assert "+condition+")"); got != want || err != nil {
				t.Fatalf("round %d: got verdict %d, %v for %s in\n%s", round, got, err, condition, at)
			}
		}
	}
}
