package graphdef

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/uintlab/uintlab/internal/engine/replay"
	"github.com/uintlab/uintlab/internal/formats/protowalk"
	"github.com/uintlab/uintlab/internal/formats/refuse"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/testkit/testenv"
)

func published(t *testing.T, model string) string {
	return testenv.Published(t, "sngroup-xmu/UINT/model_file", strings.TrimRight(model, "0123"), model+".pb")
}

func agree(t *testing.T, what string, g *graph.Graph, x, want []float64) {
	t.Helper()
	got := replay.Eval(g, x)
	if !slices.EqualFunc(got, want, func(a, b float64) bool { return math.Abs(a-b) <= 1e-10 }) {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func TestPublishedGraphsMatchTheReference(t *testing.T) {
	rows := testenv.ForwardPasses(t)
	if len(rows) != 74 {
		t.Fatalf("%d rows", len(rows))
	}
	read := func(model, input, output string) *graph.Graph {
		g, err := Read(published(t, model), input, output)
		if err != nil {
			t.Fatal(err)
		}
		return g.Graph.Real()
	}
	for _, row := range rows {
		switch row.Model {
		case "aurora0":
			agree(t, row.Model, read(row.Model, "input/Ob", "model/pi/add"), row.X, row.Y)
		case "deeprm":
			agree(t, row.Model, read(row.Model, "", ""), row.X, row.Y)
		case "pensieve":
			zeros := make([]float64, 8) // the 25 features lie in a state of 6 by 8
			state := slices.Concat(zeros[:7], row.X[:1], zeros[:7], row.X[1:24], zeros[:1], row.X[24:], zeros)
			agree(t, "logits", read(row.Model, "", "actor/FullyConnected_4/BiasAdd:0"), state, row.Y)
			agree(t, "softmax", read(row.Model, "", ""), state, row.Softmax)
		default:
			agree(t, row.Model, fromWeights(t, published(t, row.Model)), row.X, row.Y)
		}
	}
}

func fromWeights(t *testing.T, path string) *graph.Graph {
	constants, err := Constants(path)
	if err != nil || len(constants) != 6 {
		t.Fatalf("%d constants, error %v", len(constants), err)
	}
	b := graph.NewBuilder(len(constants["model/pi_fc0/w"]) / len(constants["model/pi_fc0/b"]))
	x := b.Input()
	for _, layer := range []string{"model/pi_fc0", "model/pi_fc1"} {
		x = b.Apply(graph.Func{}, b.Dense(x, constants[layer+"/w"], constants[layer+"/b"]))
	}
	g, err := b.Finish(b.Dense(x, constants["model/pi/w"], constants["model/pi/b"]))
	if err != nil {
		t.Fatal(err)
	}
	return g
}

func TestUnclearNamesAreExplained(t *testing.T) {
	for _, c := range []struct{ model, input, output, want string }{
		{"aurora0", "", "", "name the output node; the graph ends in \""},
		{"aurora0", "", "model/pi/sum", `there is no node "model/pi/sum"`},
		{"aurora0", "Ob", "model/pi/add", `depends on the placeholder "input/Ob", not on "Ob"`},
		{"aurora1", "", "", "it holds weights, but no network"},
		{"decima", "", "actor_agent_30/Softmax", "exactly one placeholder"},
	} {
		_, err := Read(published(t, c.model), c.input, c.output)
		if err == nil || !strings.Contains(err.Error(), c.want) || !strings.Contains(err.Error(), c.model+".pb") {
			t.Errorf("%+v: got %v", c, err)
		}
	}
}

type attributes map[string]protowalk.Message

func def(name, op string, attrs attributes, inputs ...string) []byte {
	m := protowalk.Message{}.Text(nodeName, name).Text(nodeOp, op)
	for _, input := range inputs {
		m = m.Text(nodeInput, input)
	}
	for key, value := range attrs {
		m = m.Bytes(nodeAttribute, protowalk.Message{}.Text(entryKey, key).Bytes(entryValue, value))
	}
	return protowalk.Message{}.Bytes(graphNode, m)
}

func number(v int) protowalk.Message { return protowalk.Message{}.Int(attrInt, v) }

func shapeOf(sizes ...int) (m protowalk.Message) {
	for _, size := range sizes {
		m = m.Bytes(shapeDim, protowalk.Message{}.Int(dimSize, size))
	}
	return m
}

func input(shape ...int) []byte {
	return def("x", "Placeholder", attributes{"dtype": number(1), "shape": protowalk.Message{}.Bytes(attrShape, shapeOf(shape...))})
}

func ints(name string, values ...int) []byte {
	m := protowalk.Message{}.Int(tensorType, 3).Bytes(tensorShape, shapeOf(len(values)))
	for _, v := range values {
		m = m.Int(tensorInts, v)
	}
	return def(name, "Const", attributes{"value": protowalk.Message{}.Bytes(attrTensor, m)})
}

func floats(name string, shape []int, values ...float32) []byte {
	m := protowalk.Message{}.Int(tensorType, 1).Bytes(tensorShape, shapeOf(shape...))
	for _, v := range values {
		m = m.Float(tensorFloats, v)
	}
	return def(name, "Const", attributes{"value": protowalk.Message{}.Bytes(attrTensor, m)})
}

func subscript(masks attributes, starts, ends, steps []int) []byte {
	return slices.Concat(input(-1, 2, 3), ints("a", starts...), ints("b", ends...), ints("c", steps...),
		def("y", "StridedSlice", masks, "x", "a", "b", "c"))
}

// examples are all evaluated at 1, 2, ..., 6.
var examples = map[string]struct {
	file []byte
	want []float64
}{
	"x[..., ::-2]": {subscript(attributes{"ellipsis_mask": number(1), "begin_mask": number(2), "end_mask": number(2)},
		[]int{0, 0}, []int{0, 0}, []int{1, -2}), []float64{3, 1, 6, 4}},
	"x[0, None, -1, 1:]": {subscript(attributes{"shrink_axis_mask": number(5), "new_axis_mask": number(2), "end_mask": number(8)},
		[]int{0, 0, -1, 1}, []int{1, 0, 0, 0}, []int{1, 1, 1, 1}), []float64{5, 6}},
	"x[..., -9::-1] beside x": {slices.Concat(input(1, 6), ints("a", 0, -9), ints("b", 0, 0), ints("c", 1, -1), ints("axis", 1),
		def("s", "StridedSlice", attributes{"ellipsis_mask": number(1), "end_mask": number(2)}, "x", "a", "b", "c"),
		def("y", "ConcatV2", nil, "s", "x", "axis")), []float64{1, 2, 3, 4, 5, 6}},
	"a convolution padded after": {slices.Concat(input(1, 2, 3, 1), floats("k", []int{1, 2, 1, 2}, 1, 0, 10, 1),
		def("y", "Conv2D", attributes{"padding": protowalk.Message{}.Text(attrText, "SAME")}, "x", "k")),
		[]float64{21, 2, 32, 3, 3, 0, 54, 5, 65, 6, 6, 0}},
	"one value for all, readers first": {slices.Concat(def("y", "MatMul", attributes{"transpose_a": number(1)}, "x", "w", "^w"),
		floats("w", []int{2, 1}, 2), input(2, 3)), []float64{10, 14, 18}},
	"a mean of squares": {slices.Concat(input(3, 2), ints("axes", -1), def("s", "Square", nil, "x"), def("y", "Mean", nil, "s", "axes")),
		[]float64{2.5, 12.5, 30.5}},
	"a leaky stack": {slices.Concat(input(6), def("n", "Neg", nil, "x"), def("p", "Pack", attributes{"axis": number(1)}, "x", "n"),
		def("y", "LeakyRelu", attributes{"alpha": protowalk.Message{}.Float(attrFloat, 0.5)}, "p")),
		[]float64{1, -0.5, 2, -1, 3, -1.5, 4, -2, 5, -2.5, 6, -3}},
}

func TestOperators(t *testing.T) {
	for name, example := range examples {
		g, err := decode(name, example.file, "", "")
		if err != nil {
			t.Fatal(err)
		}
		agree(t, name, g.Graph, []float64{1, 2, 3, 4, 5, 6}, example.want)
	}
}

func TestBadGraphsAreRefused(t *testing.T) {
	add := def("y", "Add", nil, "x", "w")
	for want, file := range map[string][]byte{
		`graph: "Erf" (node "a"), "Elu" (node "y"). More`: slices.Concat(input(2), def("a", "Erf", nil, "x"), def("b", "Erf", nil, "a"), def("y", "Elu", nil, "b")),
		"lies on a cycle":                  slices.Concat(input(2), add, def("w", "Neg", nil, "y")),
		"is not frozen":                    slices.Concat(input(2), add, def("w", "VariableV2", nil)),
		`node "w" ("Const"): it holds NaN`: slices.Concat(input(2), add, floats("w", nil, float32(math.Inf(1)))),
		"it holds NaN or an infinity":      slices.Concat(input(2), add, floats("w", []int{2}, 1, float32(math.NaN()))),
		"the network is too large":         slices.Concat(input(2), add, floats("w", []int{1 << 27, 1}, 1)),
		"more than the batch size open":    slices.Concat(input(1, -1), def("y", "Neg", nil, "x")),
		"cut short":                        slices.Concat(input(2), add[:len(add)-1]),
	} {
		if _, err := decode("net.pb", file, "", "y"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}

func TestTheShapeOfAnInput(t *testing.T) {
	version := func(v int) []byte {
		return protowalk.Message{}.Bytes(graphVersions, protowalk.Message{}.Int(versionProducer, v))
	}
	unknown := protowalk.Message{}.Bytes(attrShape, protowalk.Message{}.Int(shapeUnknown, 1))
	inferred := protowalk.Message{}.Bytes(attrList, protowalk.Message{}.Bytes(listShapes, shapeOf(-1, 4)))
	for _, c := range []struct {
		file  []byte
		given []int
		want  string
	}{
		{slices.Concat(input(), version(22)), nil, "shape []"},
		{slices.Concat(input(), version(22)), []int{1, 6}, "does not fit"},
		{slices.Concat(input(), version(21)), nil, `not stored; give it in the description`},
		{slices.Concat(input(), version(21)), []int{1, 6, 8}, "shape [1 6 8]"},
		{def("x", "Placeholder", attributes{"dtype": number(1), "shape": unknown}), []int{2}, "shape [2]"},
		{def("x", "Placeholder", attributes{"dtype": number(1), "shape": unknown, "_output_shapes": inferred}), nil, "shape [1 4]"},
		{input(-1, -1, 3), []int{1, 5, 3}, "shape [1 5 3]"},
		{input(-1, -1, 3), []int{1, 5, 4}, "does not fit"},
		{input(-1, -1, 3), []int{1, -1, 3}, "sizes start at 1"},
	} {
		n, err := decode("net.pb", slices.Concat(c.file, def("y", "Neg", nil, "x")), "", "", c.given...)
		got := fmt.Sprint(err)
		if err == nil {
			got = fmt.Sprint("shape ", n.Inputs[0].Shape)
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("given %v: got %s, want %s", c.given, got, c.want)
		}
	}
}

// oneOfEach returns a small graph for each operator.
func oneOfEach() map[string][]byte {
	axis := def("axis", "Reshape", nil, "one", "none")
	constants := slices.Concat(input(1, 2, 2, 1), floats("k", []int{1, 1, 1, 2}, 1, 2), ints("one", 1), ints("none"), axis, ints("order", 3, 1, 2, 0))
	inputs := map[string][]string{
		"ExpandDims": {"x", "axis"}, "Transpose": {"x", "order"}, "ConcatV2": {"x", "x", "axis"},
		"StridedSlice": {"x", "one", "one", "one"}, "Pack": {"x", "x"},
	}
	for _, op := range strings.Fields("Sum Prod Max Min Mean") {
		inputs[op] = []string{"x", "one"}
	}
	files := map[string][]byte{}
	for op := range operators {
		if inputs[op] == nil {
			inputs[op] = []string{"x", "k"}
		}
		attrs := map[string]attributes{
			"Conv2D": {"padding": protowalk.Message{}.Text(attrText, "VALID")}, "Cast": {"DstT": number(3)}, "StridedSlice": {"begin_mask": number(1)},
		}[op]
		files[op] = slices.Concat(constants, def("y", op, attrs, inputs[op]...))
	}
	files["Reshape"] = slices.Concat(input(2, 3), ints("shape", 3, -1), def("y", "Reshape", nil, "x", "shape"))
	delete(files, "Const") // each has some
	return files
}

func TestEveryOperatorIsRead(t *testing.T) {
	for op, file := range oneOfEach() {
		if _, err := decode(op, file, "", "y"); err != nil {
			t.Error(err)
		}
	}
}

// FuzzDecode checks that whatever is read has finite weights, and can be evaluated.
func FuzzDecode(f *testing.F) {
	for _, example := range examples {
		f.Add(example.file, "")
	}
	for _, file := range oneOfEach() {
		f.Add(file, "y")
	}
	f.Fuzz(func(t *testing.T, file []byte, output string) {
		if err := refuse.Catch("net.meta", func() { parse(file).networks() }); errors.Is(err, refuse.ErrUnforeseen) {
			t.Fatal(err)
		}
		g, err := decode("net.pb", file, "", output)
		if errors.Is(err, refuse.ErrUnforeseen) {
			t.Fatal(err)
		}
		if err != nil || slices.ContainsFunc(g.Graph.Nodes, func(n graph.Node) bool { return n.Size > 2000 }) {
			return
		}
		for _, n := range g.Graph.Nodes {
			if slices.ContainsFunc(n.Data, func(v float64) bool { return v-v != 0 }) {
				t.Fatalf("the graph holds %v", n.Data)
			}
		}
		if y := replay.Eval(g.Graph, make([]float64, g.Graph.Inputs())); len(y) != g.Graph.Outputs() {
			t.Errorf("%d of %d outputs", len(y), g.Graph.Outputs())
		}
	})
}
