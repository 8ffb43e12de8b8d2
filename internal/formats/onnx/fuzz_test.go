package onnx

import (
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/uintlab/uintlab/internal/engine/replay"
	"github.com/uintlab/uintlab/internal/formats/protowalk"
	"github.com/uintlab/uintlab/internal/formats/refuse"
	"github.com/uintlab/uintlab/internal/graph"
)

// operands are the constants that the models of oneOfEach draw on.
var operands = map[string][]byte{
	"s": reals("s", nil, 2), "c": reals("c", []int{2}, 1, 2), "m": reals("m", []int{2, 2}, 1, -2, 3, 4), "k": reals("k", []int{1, 2, 2}, 1, 2, 3, 4),
	"0": integers("0", 0), "1": integers("1", 1), "2": integers("2", 2), "sizes": integers("sizes", 2, 2), "pads": integers("pads", 0, 1, 1, 0),
	"at": arrayOf([]int{2, 1}, true, 1, 0).weight("at"), "u": reals("u", []int{2, 1}, 5, 6),
	"i": step("i", "Cast", of("x"), castTo(typeInt64)),
	"g": reals("g", []int{1, 3, 2}, 1, 2, 3, 4, 5, 6), "h": reals("h", []int{1, 3, 1}, 1, 2, 3), "t": reals("t", []int{4}, 1, 1, 2, 2),
	"l": reals("l", []int{1, 4, 2}, 1, 2, 3, 4, 5, 6, 7, 8), "r": reals("r", []int{1, 4, 1}, 1, 2, 3, 4), "f": reals("f", nil, 0.5), "e": integers("e"),
	"o": reals("o", []int{1, 1, 2}, 1, 2), "p": reals("p", []int{1, 1, 1}, 1), "u3": reals("u3", []int{2, 1, 2}, 1, 2, 3, 4),
	"q": step("q", "Cast", of("x"), castTo(typeUint8)), "b": slices.Concat(integers("n", 3), step("b", "Cast", of("n"), castTo(typeUint8))),
	"v": step("v", "Unsqueeze", of("x"), listAttribute("axes", 0, 1)),
	"w": slices.Concat(step("x3", "Unsqueeze", of("x"), listAttribute("axes", 0)), step("w", "Cast", of("x3"), castTo(typeUint8))),
}

type use struct {
	inputs     string
	attributes []protowalk.Message
}

func with(inputs string, attributes ...protowalk.Message) use { return use{inputs, attributes} }

// uses has the operators that need more than the input x, a matrix; z stands for it with a further axis.
var uses = map[string]use{
	"Add Sub Mul Div Max Min Sum Mean Pow PRelu MatMul Equal Less LessOrEqual Greater GreaterOrEqual And Or Xor": with("x m"),

	"Gemm":                            with("x m c", intAttribute("transA", 1), intAttribute("transB", 1), floatAttribute("alpha", 2), floatAttribute("beta", 3)),
	"Conv":                            with("z k s", listAttribute("pads", 1, 0), listAttribute("strides", 1), listAttribute("dilations", 2), intAttribute("group", 1)),
	"MaxPool AveragePool":             with("z", listAttribute("kernel_shape", 2), listAttribute("pads", 1, 1), listAttribute("strides", 2), intAttribute("ceil_mode", 1)),
	"GlobalMaxPool GlobalAveragePool": with("z"),
	"BatchNormalization":              with("x c c c c", floatAttribute("epsilon", 1)),
	"LayerNormalization":              with("x c c", intAttribute("axis", 1)),
	"Softmax LogSoftmax Flatten":      with("x", intAttribute("axis", 1)),
	"LeakyRelu Elu HardSigmoid":       with("x", floatAttribute("alpha", 2)),
	"ArgMax ArgMin":                   with("x", intAttribute("select_last_index", 1), intAttribute("keepdims", 0)),
	"Where":                           with("i x m"),
	"Clip":                            with("x 0 s"),
	"Gather GatherElements":           with("m i", intAttribute("axis", 1)),
	"Scatter ScatterElements":         with("x i m", intAttribute("axis", 1)),
	"ScatterND":                       with("x at m", protowalk.Message{}.Text(attrName, "reduction").Text(attrText, "add")),
	"Constant":                        with("", listAttribute("value_ints", 1, 2)),
	"ConstantOfShape":                 with("sizes"),
	"Range":                           with("0 2 1"),
	"Cast":                            with("x", castTo(typeBool)),
	"Reshape Expand Tile":             with("x sizes"),
	"Transpose":                       with("z", listAttribute("perm", 2, 0, 1)),
	"Concat":                          with("x u", intAttribute("axis", 1)),
	"Split":                           with("x 2"),
	"Slice":                           with("x 0 2 1 2"),
	"Pad":                             with("x pads s", protowalk.Message{}.Text(attrName, "mode").Text(attrText, "reflect")),

	"Mod CastLike":  with("x x"),
	"Einsum":        with("x m", protowalk.Message{}.Text(attrName, "equation").Text(attrText, "ij,jk")),
	"RNN":           with("z o p"),
	"GRU":           with("z g h"),
	"LSTM":          with("z l r"),
	"ConvTranspose": with("z u3"),
	"Resize":        with("v e t", protowalk.Message{}.Text(attrName, "mode").Text(attrText, "linear")),
	"Upsample":      with("v e t"),
	"InstanceNormalization GroupNormalization": with("z c c"),
	"RMSNormalization":                         with("x c"),
	"CumSum Compress":                          with("x 1"),
	"GatherND":                                 with("x at"),
	"OneHot":                                   with("i 2 c"),
	"DepthToSpace SpaceToDepth":                with("v", intAttribute("blocksize", 1)),
	"QuantizeLinear":                           with("x s"),
	"DequantizeLinear":                         with("q s"),
	"MatMulInteger":                            with("q q"),
	"ConvInteger":                              with("w w"),
	"QLinearMatMul QLinearConv":                with("w s b w s b s b"),
	"TopK":                                     with("m 1"),
	"NonZero Tan Atan Sinh Cosh Asinh Acosh":   with("c"),
	"Asin Acos Atanh":                          with("f"),
	"BitwiseAnd BitwiseOr BitwiseXor":          with("1 2"),

	"ReduceSum ReduceProd ReduceMax ReduceMin ReduceMean Squeeze Unsqueeze": with("z 0"),

	"If":   with("1", graphAttribute("then_branch", step("t", "Neg", of("x")), output("t")), graphAttribute("else_branch", output("x"))),
	"Loop": with("2 1 m", graphAttribute("body", input("turn"), input("on"), input("a"), step("b", "Mul", of("a", "x")), output("on"), output("b"))),

	classical + "LinearRegressor":  with("x", floatList("coefficients", 1, 2), floatList("intercepts", 3)),
	classical + "LinearClassifier": with("x", floatList("coefficients", 1, 2), floatList("intercepts", 3), listAttribute("classlabels_ints", 0, 1)),
	classical + "SVMRegressor":     with("x", floatList("coefficients", 1), floatList("support_vectors", 1, 2), floatList("rho", 3), intAttribute("n_supports", 1)),
	classical + "SVMClassifier": with("x", floatList("coefficients", 1, -1), floatList("support_vectors", 1, 2, 3, 4), floatList("rho", 3),
		listAttribute("vectors_per_class", 1, 1), listAttribute("classlabels_ints", 0, 1), floatList("kernel_params", 1, 0, 3),
		protowalk.Message{}.Text(attrName, "kernel_type").Text(attrText, "RBF")),
	classical + "TreeEnsembleRegressor":  with("x", stump("target", listAttribute("n_targets", 1))...),
	classical + "TreeEnsembleClassifier": with("x", stump("class", listAttribute("classlabels_int64s", 0, 1))...),
	classical + "TreeEnsemble":           with("x", linkedStump...),
	classical + "OneHotEncoder":          with("x", listAttribute("cats_int64s", 0, 2), intAttribute("zeros", 0)),
	classical + "LabelEncoder":           with("i", listAttribute("keys_int64s", 0, 2), floatList("values_floats", 3, 4)),
	classical + "Imputer":                with("x", floatList("imputed_value_floats", 3, 4)),
	classical + "ArrayFeatureExtractor":  with("x 1"),
}

// oneOfEach returns a small model for each operator.
func oneOfEach() map[string][]byte {
	models := map[string][]byte{}
	for op := range operators {
		u := with("x")
		for names, special := range uses {
			if slices.Contains(strings.Fields(names), op) {
				u = special
			}
		}
		inputs := strings.Fields(u.inputs)
		var fields []byte
		for _, name := range slices.Compact(slices.Sorted(slices.Values(inputs))) {
			fields = append(fields, operands[name]...)
		}
		if slices.Contains(inputs, "z") {
			fields = append(fields, step("z", "Unsqueeze", of("x"), listAttribute("axes", 0))...)
		}
		models[op] = on([]int{2, 2}, fields, step("y", op, inputs, u.attributes...))
	}
	return models
}

// No operator lets NaN or an infinity into the graph, whichever constant holds it.
func TestEveryOperatorRefusesWeightsThatAreNotFinite(t *testing.T) {
	tried := 0
	for op, model := range oneOfEach() {
		if _, err := Decode(op, model); err != nil {
			t.Fatal(err)
		}
		for name, s := range parseModel(model).weights {
			for _, bad := range []float64{math.NaN(), math.Inf(-1)} {
				if elementOf(s.code).Integer {
					continue
				}
				tried++
				spoilt := reals(name, s.shape, append(array{Raw: s.raw}.values()[1:], bad)...)
				if _, err := Decode(op, protowalk.Message(slices.Clip(model)).Bytes(modelGraph, spoilt)); err == nil || !strings.Contains(err.Error(), "NaN or an infinity") {
					t.Errorf("%s with %v in %s: got %v", op, bad, name, err)
				}
			}
		}
	}
	if tried < 50 {
		t.Errorf("only %d weights were spoilt", tried)
	}
}

// FuzzDecode checks that whatever is read has finite weights, and computes the same once written and read again.
func FuzzDecode(f *testing.F) {
	for _, c := range handMade {
		f.Add(c.model)
	}
	for _, model := range oneOfEach() {
		f.Add(model)
	}
	f.Fuzz(func(t *testing.T, model []byte) {
		g, err := Decode("net.onnx", model)
		if errors.Is(err, refuse.ErrUnforeseen) {
			t.Fatal(err)
		}
		if err == nil && !slices.ContainsFunc(g.Graph.Nodes, func(n graph.Node) bool { return n.Size > 2000 }) {
			checkRewritten(t, g.Given().Real())
		}
	})
}

func checkRewritten(t *testing.T, g *graph.Graph) {
	for _, n := range g.Nodes {
		if slices.ContainsFunc(append(n.Data[:len(n.Data):len(n.Data)], n.Func.Param), func(v float64) bool { return v-v != 0 }) {
			t.Fatalf("the graph holds %+v", n)
		}
	}
	x := make([]float64, g.Inputs())
	for i := range x {
		x[i] = float64(i%5)/2 - 0.5
	}
	want := replay.Eval32(g, x)
	written, err := Encode(g, Meta{})
	if err != nil && (strings.Contains(err.Error(), "float32 cannot hold") || g.HasForest()) {
		return
	} else if err != nil {
		t.Fatal(err)
	}
	// An exponent or a slope is stored in float32 too, and may round.
	if slices.ContainsFunc(g.Nodes, func(n graph.Node) bool { return float64(float32(n.Func.Param)) != n.Func.Param }) {
		return
	}
	got := replay.Eval32(decoded(t, written), x)
	if !slices.EqualFunc(got, want, func(a, b float64) bool { return a == b || math.IsNaN(a-a+b-b) }) {
		t.Errorf("got %v, but %v once written", want, got)
	}
}
