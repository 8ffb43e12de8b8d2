package onnx

import (
	"math"
	"slices"
	"testing"

	"github.com/uintlab/uintlab/internal/engine/replay"
	"github.com/uintlab/uintlab/internal/formats/protowalk"
	"github.com/uintlab/uintlab/internal/graph"
)

// on returns a model from x, of the given shape, to y.
func on(shape []int, fields ...[]byte) []byte {
	return modelOf(13, input("x", shape...), slices.Concat(fields...), output("y"))
}

func castTo(code int) protowalk.Message { return intAttribute("to", code) }

func floatList(name string, values ...float32) protowalk.Message {
	m := protowalk.Message{}.Text(attrName, name)
	for _, v := range values {
		m = m.Float(attrFloats, v)
	}
	return m
}

func classicalStep(result, op string, inputs []string, attributes ...protowalk.Message) []byte {
	return protowalk.Message{}.Bytes(graphNode, written{op, result, inputs, attributes}.encode().Text(nodeDomain, "ai.onnx.ml"))
}

// handMade has what the conformance cases lack: chains of operators, and corners.
var handMade = map[string]struct {
	model   []byte
	x, want []float64
}{
	"cast to integer": {on([]int{4}, step("y", "Cast", of("x"), castTo(typeInt64))),
		[]float64{-1.5, -0.2, 0.7, 2}, []float64{-1, 0, 0, 2}},
	"cast to Boolean": {on([]int{3}, step("y", "Cast", of("x"), castTo(typeBool))),
		[]float64{-1e-300, 0, 3}, []float64{1, 0, 1}},
	"cast to float before a division": {on([]int{1}, integers("n", 7), integers("d", 2), step("q", "Div", of("n", "d")),
		step("f", "Cast", of("n"), castTo(typeFloat)), step("g", "Cast", of("d"), castTo(typeFloat)), step("r", "Div", of("f", "g")),
		step("y", "Concat", of("x", "q", "r"), intAttribute("axis", 0))),
		[]float64{1}, []float64{1, 3, 3.5}},
	"open clip": {on([]int{2}, reals("lo", nil, math.Inf(-1)), reals("hi", nil, 1), step("l", "Identity", of("lo")), step("y", "Clip", of("x", "l", "hi"))),
		[]float64{-5, 5}, []float64{-5, 1}},
	"a computed view": {on([]int{0, 2, 3}, step("s", "Shape", of("x")), integers("at", 1, 2), step("d", "Gather", of("s", "at")),
		step("n", "ReduceProd", of("d")), integers("one", 1), step("to", "Concat", of("n", "one"), intAttribute("axis", 0)),
		step("v", "Reshape", of("x", "to")), step("y", "ReduceSum", of("v", "one"))),
		[]float64{1, 2, 3, 4, 5, 6}, []float64{1, 2, 3, 4, 5, 6}},
	"one model picks the next": {on([]int{1}, step("f", "Floor", of("x")), step("i", "Cast", of("f"), castTo(typeInt64)),
		reals("lines", []int{3, 2}, 1, 2, 3, 4, 5, 6), step("w", "Gather", of("lines", "i")), step("y", "MatMul", of("x", "w"))),
		[]float64{2.5}, []float64{12.5, 15}},
	"where on a strict comparison": {on([]int{3}, reals("c", nil, 1), step("m", "Greater", of("x", "c")), step("n", "Neg", of("x")),
		step("y", "Where", of("m", "x", "n"))),
		[]float64{0.5, 1, 2}, []float64{-0.5, -1, 2}},
	"grouped convolution": {on([]int{1, 2, 3}, reals("w", []int{4, 1, 2}, 1, 0, 0, 1, 1, 1, 1, -1), reals("b", []int{4}, 0, 10, 20, 30),
		step("y", "Conv", of("x", "w", "b"), intAttribute("group", 2))),
		[]float64{1, 2, 3, 4, 6, 9}, []float64{1, 2, 12, 13, 30, 35, 28, 27}},
	"one matrix before a stack": {on([]int{2, 2, 2}, reals("w", []int{1, 2}, 1, 10), step("y", "MatMul", of("w", "x"))),
		[]float64{1, 2, 3, 4, 5, 6, 7, 8}, []float64{31, 42, 75, 86}},
	"softmax before opset 13": {modelOf(11, input("x", 1, 2, 2), step("y", "Softmax", of("x")), output("y")),
		[]float64{1, 1, 1, 1}, []float64{0.25, 0.25, 0.25, 0.25}},
	"two inputs and two outputs": {modelOf(13, input("a", 2), input("b", 1), step("d", "Sub", of("a", "b")), output("d"), output("b")),
		[]float64{5, 7, 1}, []float64{4, 6, 1}},
	"an unsupported node that nothing needs": {on([]int{1}, step("z", "Erf", of("x")), step("y", "Relu", of("x"))),
		[]float64{2}, []float64{2}},
	"a scaled regression": {on([]int{1, 2}, classicalStep("s", "Scaler", of("x"), floatList("offset", 1, 2), floatList("scale", 2, 4)),
		classicalStep("y", "LinearRegressor", of("s"), floatList("coefficients", 1, 0, 1, 1), floatList("intercepts", 0, 5), intAttribute("targets", 2))),
		[]float64{2, 4}, []float64{2, 15}},
	"a class label": {on([]int{1, 3}, step("i", "ArgMax", of("x"), intAttribute("axis", 1)), integers("labels", 10, 20, 30),
		classicalStep("y", "ArrayFeatureExtractor", of("labels", "i"))),
		[]float64{1, 4, 4}, []float64{20}},
}

func decoded(t *testing.T, model []byte) *graph.Graph {
	t.Helper()
	g, err := Decode("net.onnx", model)
	if err != nil {
		t.Fatal(err)
	}
	return g.Given().Real()
}

func TestOperators(t *testing.T) {
	for name, c := range handMade {
		t.Run(name, func(t *testing.T) {
			if got := replay.Eval(decoded(t, c.model), c.x); !slices.Equal(got, c.want) {
				t.Errorf("got %v, want %v", got, c.want)
			}
		})
	}
}

func TestASpelledOutVarianceCoversAFusedOne(t *testing.T) {
	last := listAttribute("axes", -1)
	n, err := Decode("net.onnx", on([]int{1, 2}, reals("two", nil, 2), step("m", "ReduceMean", of("x"), last),
		step("d", "Sub", of("x", "m")), step("p", "Pow", of("d", "two")), step("y", "ReduceMean", of("p"), last)))
	if err != nil {
		t.Fatal(err)
	}
	// The variance is 1/4. The mean of the squares less the square of the mean gives 0 in float32.
	if lo, hi, ok := replay.Enclose(n.Given(), []float64{4096, 4097}); !ok || lo[0] > 0 || hi[0] < 0.25 {
		t.Errorf("got %v to %v", lo, hi)
	}
}

func TestWeightsAreNotRounded(t *testing.T) {
	const third = 1.0 / 3
	g := decoded(t, on([]int{1, 1}, reals("w", []int{1, 1}, third), step("y", "Gemm", of("x", "w"), floatAttribute("alpha", 3))))
	// In float64 the product is 1; in real numbers it is just below.
	if lo, _, ok := replay.Enclose(g, []float64{1}); !ok || lo[0] >= 1 {
		t.Errorf("got %v", lo)
	}
	if !slices.ContainsFunc(g.Nodes, func(n graph.Node) bool { return slices.Contains(n.Data, third) }) {
		t.Error("alpha was folded into the weight")
	}
}

func TestASharedMatrixIsOneProductOnTheRight(t *testing.T) {
	for _, model := range [][]byte{
		handMade["one matrix before a stack"].model,
		on([]int{3, 2, 2}, reals("w", []int{2, 1}, 1, 10), step("y", "MatMul", of("x", "w"))),
		on([]int{2, 1, 5}, reals("w", []int{1, 1, 2}, 1, 10), step("y", "Conv", of("x", "w"))),
	} {
		g := decoded(t, model)
		n := g.Nodes[slices.IndexFunc(g.Nodes, func(n graph.Node) bool { return n.Op == graph.MatMul })]
		if n.Dims.Batch != 1 || g.Nodes[n.Args[1]].Op != graph.Const || n.Dims.K*n.Dims.N != 2 {
			t.Errorf("got a product of sizes %+v", n.Dims)
		}
	}
}
