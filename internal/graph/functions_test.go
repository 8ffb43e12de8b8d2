package graph_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/uintlab/uintlab/internal/engine"
	"github.com/uintlab/uintlab/internal/engine/native"
	"github.com/uintlab/uintlab/internal/engine/replay"
	"github.com/uintlab/uintlab/internal/engine/rounding"
	"github.com/uintlab/uintlab/internal/engine/z3"
	"github.com/uintlab/uintlab/internal/formats/onnx"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/graph/rewrite"
	"github.com/uintlab/uintlab/internal/testkit/random"
	"github.com/uintlab/uintlab/internal/train"
)

// single returns the graph of one node on one input.
func single(n graph.Node) *graph.Graph {
	n.Args, n.Size = []graph.ID{0}, 1
	return &graph.Graph{Nodes: []graph.Node{{Op: graph.Input, Size: 1}, n}, Output: 1}
}

// eachFunction runs a check for every row of the table, with points of its domain in rising order.
func eachFunction(t *testing.T, check func(t *testing.T, f graph.Func, xs []float64)) {
	for kind := graph.Relu; kind.Known() || (kind + 1).Known(); kind++ {
		f, domain := graph.Func{Kind: kind}, kind.Traits().Domain
		if kind == graph.Pow {
			f.Param = 3
		}
		var xs []float64
		for x := -8.03; x < 8; x += 1.0 / 16 {
			if domain.Lo < x && x < domain.Hi {
				xs = append(xs, x)
			}
		}
		if len(xs) == 0 {
			t.Fatalf("kind %d has no row in graph/functions.go, or an empty domain", kind)
		}
		t.Run(kind.Traits().Name, func(t *testing.T) { check(t, f, xs) })
	}
}

func TestEveryFunctionHasAReplay(t *testing.T) {
	eachFunction(t, func(t *testing.T, f graph.Func, xs []float64) {
		traits := f.Kind.Traits()
		for _, x := range xs {
			lo, hi, ok := replay.Enclose(single(graph.Node{Op: graph.Apply, Func: f}), []float64{x})
			if !ok {
				t.Fatalf("%s has no replay at %v: add it to smoothOf in internal/engine/replay/functions.go", traits.Name, x)
			}
			y := traits.Value(x, f.Param)
			if room := 0x1p-42 * (math.Abs(y) + traits.Scale); !(lo[0]-room <= y && y <= hi[0]+room) {
				t.Fatalf("at %v the row gives %v, and the replay [%v, %v]", x, y, lo[0], hi[0])
			}
		}
	})
}

func TestTraitsAreTrueOfTheirFunctions(t *testing.T) {
	eachFunction(t, func(t *testing.T, f graph.Func, xs []float64) {
		const h = 1e-6
		traits, g := f.Kind.Traits(), single(graph.Node{Op: graph.Apply, Func: f})
		value := func(x float64) float64 { return replay.Eval(g, []float64{x})[0] }
		near := func(a, b float64) bool { return math.Abs(a-b) <= 1e-5*(1+math.Abs(b)) }
		tangent, err := rewrite.Tangent(g, 0, 1)
		if (err != nil) != f.Kind.Stairs() {
			t.Fatalf("the tangent: %v", err)
		}
		for i, x := range xs {
			y, slope := value(x), traits.Slope(x, f.Param)
			holds := map[string]bool{
				"Range":        traits.Range.Lo <= y && y <= traits.Range.Hi,
				"Slope":        near(slope, (value(x+h)-value(x-h))/(2*h)),
				"SlopeByValue": traits.SlopeByValue == nil || near(traits.SlopeByValue(y), slope),
				"Chain":        err != nil || near(replay.Eval(tangent, []float64{x})[1], slope),
				"Lipschitz":    traits.Lipschitz == 0 && traits.Period == 0 || math.Abs(slope) <= traits.Lipschitz,
				"Inverse":      !traits.Increasing() || slope > 0 && (near(traits.Inverse(y), x) || slope < 1e-10),
				"X0 and Y0":    !traits.Increasing() || value(traits.X0) == traits.Y0,
				"Saturation":   traits.Saturation == 0 || near(value(traits.Saturation), 1),
				"errors":       traits.RelativeError+traits.AbsoluteError > 0,
			}
			if f.Kind != graph.Relu && !f.Kind.Stairs() {
				convex := traits.Convex(x, f.Param)
				holds["Convex"] = convex == (traits.Slope(x+h, f.Param) > slope)
				holds["Inflection"] = i+1 == len(xs) || traits.Inflection(x) <= xs[i+1] || traits.Convex(xs[i+1], f.Param) == convex
			}
			for trait, ok := range holds {
				if !ok {
					t.Fatalf("the row is wrong about %s at %v", trait, x)
				}
			}
		}
	})
}

func TestUnknownKindsProveNothing(t *testing.T) {
	past := graph.Floor
	for past.Known() {
		past++
	}
	nodes := []graph.Node{{Op: graph.Forest + 1}, {Op: graph.Round, Format: graph.Int64 + 1}}
	for _, kind := range []graph.Kind{past, 254, 255} { // the native engine uses the last two for neurons of its own
		nodes = append(nodes, graph.Node{Op: graph.Apply, Func: graph.Func{Kind: kind}})
	}
	for _, n := range nodes {
		t.Run(fmt.Sprint(n.Op, n.Func.Kind, n.Format), func(t *testing.T) {
			g, lo, hi := single(n), []float64{1.5}, []float64{2.5}
			_, _, enclosed := replay.Enclose(g, lo)
			_, tangentErr := rewrite.Tangent(g, 0, 1)
			refused := map[string]bool{
				"Eval": math.IsNaN(replay.Eval(g, lo)[0]), "Eval32": math.IsNaN(replay.Eval32(g, lo)[0]), "Enclose": !enclosed,
				"Tangent": tangentErr != nil, "NeverNegative": !rewrite.NeverNegative(t.Context(), g, lo, hi, 0),
			}
			if !g.Rounded() { // these leave the format out
				_, encodeErr := onnx.Encode(g, onnx.Meta{})
				_, _, enclosed = replay.Enclose(g.In(graph.Float32), lo)
				refused["Encode"], refused["Predictor"], refused["Enclose in float32"] = encodeErr != nil, math.IsNaN(train.Predictor(g)(lo)[0]), !enclosed
			}
			for _, bad := range []string{"x[0] == 1.5 && y[0] > 100", "x[0] >= 1.5 && x[0] <= 2.5 && y[0] > 100", "x[0] == 1.5 && y[0] < 100"} {
				q := random.BadWhen(g, bad)
				answer, err := native.Engine{}.Decide(t.Context(), g, q)
				_, scriptErr := z3.Script(t.Context(), g, q, false)
				_, boundErr := rounding.Bound(t.Context(), g, q.Regions...)
				refused["native: "+bad] = err == nil && answer.Status == engine.Unknown && answer.Reason == engine.Undefined
				refused["z3: "+bad], refused["Bound: "+bad] = scriptErr != nil, boundErr != nil
			}
			for what, ok := range refused {
				if !ok {
					t.Errorf("%s gave an answer", what)
				}
			}
		})
	}
}
