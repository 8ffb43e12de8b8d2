package onnx

import (
	"slices"
	"testing"

	"github.com/uintlab/uintlab/internal/engine/replay"
	"github.com/uintlab/uintlab/internal/formats/protowalk"
	"github.com/uintlab/uintlab/internal/graph"
)

func lookUp(t *testing.T, steps ...[]byte) *graph.Graph {
	t.Helper()
	shape := protowalk.Message{}.Bytes(shapeDim, protowalk.Message{}.Int(dimValue, 1))
	kind := protowalk.Message{}.Bytes(typeTensor, protowalk.Message{}.Int(typeElement, typeInt64).Bytes(typeShape, shape))
	index := protowalk.Message{}.Bytes(graphInput, protowalk.Message{}.Text(valueName, "i").Bytes(valueType, kind))
	g, err := Decode("look-up", modelOf(13, input("x", 3), index, slices.Concat(steps...), output("y")))
	if err != nil {
		t.Fatal(err)
	}
	return g.Given()
}

func TestAnIndexOutOfRangeIsUndefined(t *testing.T) {
	g := lookUp(t, step("y", "Gather", of("x", "i")))
	if !slices.Equal(g.Integers(), []int32{3}) {
		t.Errorf("the integer inputs are %v", g.Integers())
	}
	for i := -5; i <= 4; i++ {
		lo, _, defined := replay.Enclose(g, []float64{0, 1, 2, float64(i)})
		if defined != (-3 <= i && i < 3) || defined && lo[0] != float64((i+3)%3) {
			t.Errorf("index %d gives %v", i, lo)
		}
	}
}

func TestAClippedIndexNeedsNoGuard(t *testing.T) {
	g := lookUp(t, integers("lo", 0), integers("hi", 2), step("j", "Clip", of("i", "lo", "hi")), step("y", "Gather", of("x", "j")))
	if slices.ContainsFunc(g.Nodes, func(n graph.Node) bool { return n.Op == graph.Div }) {
		t.Error("the graph divides")
	}
}

func TestACastToANarrowTypeWraps(t *testing.T) {
	const unsigned8, signed16 = 2, 5
	for code, ends := range map[int][2]float64{unsigned8: {0, 255}, signed16: {-32768, 32767}} {
		g := lookUp(t, step("y", "Cast", of("i"), castTo(code)))
		for i, want := range map[float64]float64{ends[0] - 1: ends[1], ends[0]: ends[0], ends[1]: ends[1], ends[1] + 1: ends[0]} {
			if lo, hi, defined := replay.Enclose(g, []float64{0, 0, 0, i}); !defined || lo[0] != want || hi[0] != want {
				t.Errorf("%v as type %d gives %v", i, code, lo)
			}
		}
	}
}
