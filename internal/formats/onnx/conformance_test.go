package onnx

import (
	"flag"
	"maps"
	"math"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/owulveryck/onnx-go/backend/testbackend"
	_ "github.com/owulveryck/onnx-go/backend/testbackend/onnx"

	"github.com/uintlab/uintlab/internal/engine/replay"
	"github.com/uintlab/uintlab/internal/formats/protowalk"
	"github.com/uintlab/uintlab/internal/formats/refuse"
	"github.com/uintlab/uintlab/internal/graph"
)

// example is a model with its inputs and the outputs that they must give.
type example struct {
	Title           string
	Model           []byte
	Inputs, Outputs []array
	// ByRuntime says that onnxruntime computed the outputs, and Narrow that floats of 16 bits took part.
	ByRuntime, Narrow bool
}

// documented matches the refusals of what docs/models-formats.md leaves out.
var documented = regexp.MustCompile(`element type \d+ is not supported|supported result of an earlier node|evaluation mode|` +
	`are not both matrices|an empty axis|constant whole power|reduction "mean"|must be whole|runtimes differ|antialiasing and cropping|integers are not supported|\b0\b.* as matrices`)

// jumps matches the operators at whose jumps real arithmetic may take the other side than floats.
var jumps = regexp.MustCompile(`(?i)^(test_)?(dynamic)?quantizelinear`)

// bind keeps the first inputs free, and binds the others as constants. It returns a graph of the outputs followed by their
// shapes, its input, and what it should give.
func (e example) bind(m *model, free int) (g *graph.Graph, x, want []float64, err error) {
	extra := input("spare", 1) // since no input of the example's own may be left
	for i, a := range e.Inputs {
		if name := string(protowalk.Find(m.inputs[i], valueName)); i >= free || len(a.Raw) == 0 {
			extra = append(extra, a.weight(name)...)
		} else {
			x = append(x, a.values()...)
		}
	}
	var shapes []float64
	for i, a := range e.Outputs {
		want = append(want, a.values()...)
		for _, size := range a.Shape {
			shapes = append(shapes, float64(size))
		}
		extra = slices.Concat(extra, step("shape of "+m.outputs[i], "Shape", m.outputs[i:i+1]), output("shape of "+m.outputs[i]))
	}
	n, err := Decode(e.Title, protowalk.Message(slices.Clip(e.Model)).Bytes(modelGraph, extra))
	if err != nil {
		return nil, nil, nil, err
	}
	return n.Given(), append(x, 0), append(want, shapes...), nil
}

// covers reports whether y is among the results that a proof allows for at x. Where those may be undefined, it proves nothing.
func covers(g *graph.Graph, x, y []float64) (covered, defined bool) {
	lo, hi, defined := replay.Enclose(g, x)
	for j := range lo {
		if defined && !(lo[j] <= y[j] && y[j] <= hi[j]) {
			return false, true
		}
	}
	return defined && len(lo) == len(y), defined
}

// agrees checks the value in real arithmetic, and the allowance for a runtime's rounding.
func (e example) agrees(t *testing.T, g *graph.Graph, x, want []float64, free int) {
	got := replay.Eval(g.Real(), x)
	covered, defined := covers(g, x, want)
	switch {
	case e.ByRuntime && defined && !covered:
		t.Errorf("%s with %d free inputs: the allowance around %v misses %v", e.Title, free, got, want)
	case e.Narrow && near(got, want, graph.BFloat16.Unit()) && (covered || !defined), jumps.MatchString(e.Title) && covered:
	case !near(got, want, 1e-5):
		t.Errorf("%s with %d free inputs: got %.6v, want %.6v", e.Title, free, got, want)
	}
}

// check tries every number of free inputs, so that both the constant and the
// variable lowering of an operand are tested. It reports whether any was read.
func (e example) check(t *testing.T, m *model) (read bool) {
	var refusal error
	for free := range len(e.Inputs) + 1 {
		if free > 0 && !e.Inputs[free-1].finite() {
			break
		}
		g, x, want, err := e.bind(m, free)
		switch {
		case err == nil:
			read = true
			e.agrees(t, g, x, want, free)
		case !strings.Contains(err.Error(), "must be constant"):
			refusal = err
		}
	}
	if refusal != nil && !documented.MatchString(refusal.Error()) || refusal == nil && !read {
		t.Errorf("%s: refused: %v", e.Title, refusal)
	}
	return read
}

// conform checks the examples of supported operators on real numbers, and returns how many were read for each.
func conform(t *testing.T, examples []example) (total int, byOperator map[string]int) {
	byOperator = map[string]int{}
	for _, e := range examples {
		var m *model
		if err := refuse.Catch(e.Title, func() { m = parseModel(e.Model) }); err != nil {
			t.Fatal(err)
		}
		unsupported := slices.ContainsFunc(m.nodes, func(n *node) bool { return operators[n.op] == nil })
		infinite := slices.ContainsFunc(e.Inputs, func(a array) bool { return !a.finite() }) && !strings.HasPrefix(m.nodes[0].op, "Is")
		if !unsupported && !infinite && e.check(t, m) {
			byOperator[m.nodes[0].op]++
			total++
		}
	}
	t.Logf("%d of %d cases, for %d operators", total, len(examples), len(byOperator))
	return total, byOperator
}

func (a array) finite() bool {
	return !slices.ContainsFunc(a.values(), func(v float64) bool { return math.IsNaN(v) || math.IsInf(v, 0) })
}

func flattened(shape []int, data any) array {
	list := reflect.ValueOf(data)
	if list.Kind() != reflect.Slice {
		list = reflect.Append(reflect.Zero(reflect.SliceOf(list.Type())), list)
	}
	values, integer := make([]float64, list.Len()), true
	for i := range values {
		switch v := list.Index(i); {
		case v.CanFloat():
			values[i], integer = v.Float(), false
		case v.CanInt():
			values[i] = float64(v.Int())
		case v.CanUint():
			values[i] = float64(v.Uint())
		case v.Kind() != reflect.Bool:
			values[i] = math.NaN()
		case v.Bool():
			values[i] = 1
		}
	}
	return arrayOf(shape, integer, values...)
}

func TestCasesOfOnnxGo(t *testing.T) {
	var examples []example
	for _, build := range testbackend.GetAllRegisteredTests() {
		c := build()
		e := example{Title: c.Title, Model: c.ModelB}
		for _, in := range c.Input {
			e.Inputs = append(e.Inputs, flattened(in.Shape(), in.Data()))
		}
		for _, out := range c.ExpectedOutput {
			e.Outputs = append(e.Outputs, flattened(out.Shape(), out.Data()))
		}
		if c.OpType == "Size" {
			e.Outputs[0].Shape = nil // onnx-go writes this scalar with one axis
		}
		examples = append(examples, e)
	}
	if total, _ := conform(t, examples); total < 227 {
		t.Errorf("only %d cases were read", total)
	}
}

func TestCasesOfTheStandard(t *testing.T) {
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(operators)), func(op string) bool { return !isStandard(op) })
	var examples []example
	python(t, nil, &examples, append([]string{"testdata/standard_cases.py"}, names...)...)
	_, byOperator := conform(t, examples)
	for _, op := range names {
		// All the standard's casts hold infinities; TestOperators and TestRandomLayers have others.
		if byOperator[op] == 0 && op != "Cast" && op != "CastLike" {
			t.Errorf("no case of %s was read", op)
		}
	}
}

var draws = flag.Int("draws", 1500, "how many random operators to compare with onnxruntime")

// TestRandomAttributes covers what the standard's cases leave out, in every opset:
// each spelling of Split, Gemm's transposes, alpha and beta, windows that overhang, and so on.
func TestRandomAttributes(t *testing.T) {
	var examples []example
	python(t, nil, &examples, "testdata/random_cases.py", "1", strconv.Itoa(*draws))
	total, byOperator := conform(t, examples)
	if total < *draws/2 || byOperator["Split"] < *draws/30 || byOperator["Gemm"] < *draws/30 {
		t.Errorf("only these were read: %v", byOperator)
	}
}

func TestRandomLayers(t *testing.T) {
	var examples []example
	python(t, nil, &examples, "-B", "testdata/random_layers.py", "1", strconv.Itoa(*draws))
	_, byOperator := conform(t, examples)
	for _, op := range strings.Fields("RNN GRU LSTM ConvTranspose Resize Einsum Gelu Mod CumSum OneHot CastLike QuantizeLinear") {
		if byOperator[op] <= *draws/500 {
			t.Errorf("only %d cases of %s were read", byOperator[op], op)
		}
	}
}
