package onnx

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/uintlab/uintlab/internal/engine/replay"
	"github.com/uintlab/uintlab/internal/formats/protowalk"
)

func local(result, op string, inputs []string, attributes ...protowalk.Message) protowalk.Message {
	return written{op, result, inputs, attributes}.encode().Text(nodeDomain, "my")
}

func inGraph(n protowalk.Message) []byte { return protowalk.Message{}.Bytes(graphNode, n) }

// definition is a field of a model: the function my.NAME from a to b.
func definition(name string, more protowalk.Message, nodes ...[]byte) []byte {
	f := more.Text(functionName, name).Text(functionDomain, "my").Text(functionInput, "a").Text(functionOutput, "b").
		Bytes(functionOpset, protowalk.Message{}.Int(opsetVersion, 18))
	for _, n := range nodes {
		f = f.Bytes(functionNode, n)
	}
	return protowalk.Message{}.Bytes(modelFunction, f)
}

func wantOutputs(t *testing.T, model []byte, x []float64, want ...float64) {
	t.Helper()
	if n, err := Decode("net", model); err != nil {
		t.Error(err)
	} else if got := replay.Eval(n.Given(), x); !near(got, want, 1e-6) {
		t.Errorf("at %v: got %v, want %v", x, got, want)
	}
}

func wantRefusal(t *testing.T, model []byte, parts ...string) {
	t.Helper()
	_, err := Decode("net", model)
	if err == nil || slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(err.Error(), part) }) {
		t.Errorf("want %q, got %v", parts, err)
	}
}

func TestFunctionsAreWrittenOut(t *testing.T) {
	number := func(name string, v float32) protowalk.Message {
		return protowalk.Message{}.Text(attrName, name).Float(attrFloat, v)
	}
	refer := func(name, to string) protowalk.Message {
		return protowalk.Message{}.Text(attrName, name).Text(attrRefers, to)
	}
	// The value that the functions call x is not the graph's.
	leaky := definition("Leaky", protowalk.Message{}.Bytes(functionDefault, number("leak", 0.5)),
		written{"LeakyRelu", "x", of("a"), []protowalk.Message{refer("alpha", "leak")}}.encode(), written{"Add", "b", of("x", "x"), nil}.encode())
	twice := definition("Twice", nil, local("x", "Leaky", of("a"), refer("leak", "first")), local("b", "Leaky", of("x")))
	for want, call := range map[float64]protowalk.Message{
		-8: local("y", "Leaky", of("x")), -4: local("y", "Leaky", of("x"), number("leak", 0.25)),
		-2: local("y", "Twice", of("x"), number("first", 0.125)),
	} {
		wantOutputs(t, slices.Concat(modelOf(0, input("x", 1), inGraph(call), output("y")), leaky, twice), []float64{-8}, want)
	}
	calling := func(name string) []byte { return on([]int{1}, inGraph(local("y", name, of("x")))) }
	wantOutputs(t, slices.Concat(calling("Twice"), leaky, twice), []float64{-8}, -8)
	wantRefusal(t, slices.Concat(calling("Twice"), twice), "node 0 (my.Leaky) within node 0 (my.Twice) and 1 more like it")
	wantRefusal(t, slices.Concat(calling("F"), definition("F", nil, local("b", "F", of("a")))), "in a circle")
	bomb := calling("F0")
	for i := range 60 {
		next := fmt.Sprint("F", i+1)
		bomb = append(bomb, definition(fmt.Sprint("F", i), nil, local("x", next, of("a")), local("b", next, of("x")))...)
	}
	wantRefusal(t, bomb, "too large once its functions and loops are written out")
}

func TestNodesMayComeInAnyOrder(t *testing.T) {
	a, b, c := step("a", "Neg", of("x")), step("b", "Relu", of("a")), step("y", "Add", of("a", "b"))
	for _, nodes := range [][][]byte{{a, c, b}, {b, a, c}, {b, c, a}, {c, a, b}, {c, b, a}} {
		wantOutputs(t, on([]int{2}, nodes...), []float64{-1, 2}, 2, -2)
	}
	wantRefusal(t, on([]int{2}, step("a", "Neg", of("b")), b, c), "depends on its own result")
}

func TestAllUnsupportedOperatorsAreListed(t *testing.T) {
	wantRefusal(t, on([]int{2}, step("a", "Det", of("x")), step("b", "Multinomial", of("a")), step("c", "Det", of("b")),
		step("unused", "STFT", of("x")), step("y", "Scan", of("c"))),
		"3 operators that are not supported", "node 0 (Det) and 1 more like it\n    Write the step",
		"node 1 (Multinomial)\n    The model draws random numbers", "deterministic=True", "node 4 (Scan)\n    Write the loop out")
}

func TestOpenAxesTakeTheSizesThatAreGiven(t *testing.T) {
	path := filepath.Join(t.TempDir(), "net.onnx")
	model := modelOf(13, input("x", 0, 0, 2), input("w", 2), step("y", "Add", of("x", "w")), output("y"))
	if err := os.WriteFile(path, model, 0o600); err != nil {
		t.Fatal(err)
	}
	for want, given := range map[string]Inputs{
		"[1 3 2]": {Count: 8}, "[4 5 2]": {Shapes: [][]int{{4, 5, 2}, {2}}},
		`"input_shapes": [[1, 8, 2], [2]]`:     {Count: 7},
		"cannot be given the shape [1 3 3]":    {Shapes: [][]int{{1, 3, 3}, {2}}},
		"2 input tensors, but the shapes of 1": {Shapes: [][]int{{1, 3, 2}}},
	} {
		n, err := ReadWith(path, given)
		if err == nil && fmt.Sprint(n.Outputs[0].Shape) != want || err != nil && !strings.Contains(err.Error(), want) ||
			errors.Is(err, ErrOpenAxis) != (given.Count == 7) {
			t.Errorf("%+v: want %s, got %v and %v", given, want, n, err)
		}
	}
}

func graphAttribute(name string, fields ...[]byte) protowalk.Message {
	return protowalk.Message{}.Text(attrName, name).Bytes(attrGraph, slices.Concat(fields...))
}

func TestLoopsAndBranchesAreWrittenOut(t *testing.T) {
	// The loop comes before the node whose result its body reads.
	power := func(turns float64, condition []byte) []byte {
		body := graphAttribute("body", input("turn"), input("on"), input("a"), integers("last", 2), step("b", "Mul", of("a", "factor")),
			condition, output("more"), output("b"))
		return on([]int{1}, integers("turns", turns), integers("true", 1), step("y", "Loop", of("turns", "true", "x"), body), step("factor", "Neg", of("x")))
	}
	always := step("more", "Identity", of("on"))
	wantOutputs(t, power(0, always), []float64{2}, 2)
	wantOutputs(t, power(4, always), []float64{2}, 32)
	wantOutputs(t, power(9, step("more", "Less", of("turn", "last"))), []float64{2}, -16)
	wantRefusal(t, power(9, step("more", "Less", of("a", "x"))), "node 0 (Loop): the condition of a loop must be constant")
	wantRefusal(t, power(9, step("more", "Det", of("a"))), "node 0 (Loop): body: it has 1 operator", "node 1 (Det)")
	wantRefusal(t, power(1<<40, always), "too large")

	either := on([]int{1}, reals("zero", nil, 0), step("up", "Greater", of("x", "zero")), step("y", "If", of("up"),
		graphAttribute("then_branch", step("t", "Mul", of("x", "x")), output("t")), graphAttribute("else_branch", step("t", "Neg", of("x")), output("t"))))
	wantOutputs(t, either, []float64{3}, 9)
	wantOutputs(t, either, []float64{-3}, 3)
}
