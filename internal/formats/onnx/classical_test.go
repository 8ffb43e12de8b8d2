package onnx

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/uintlab/uintlab/internal/engine/replay"
	"github.com/uintlab/uintlab/internal/formats/protowalk"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/support/slice"
)

// A classicalCase has numbers or strings for its inputs and outputs.
type classicalCase struct {
	Title           string
	Model           []byte
	Inputs, Outputs []any
}

func (c classicalCase) input(n *graph.Network) (x []float64) {
	for i, given := range c.Inputs {
		v, _ := given.(float64)
		if name, ok := given.(string); ok {
			if v = float64(slices.Index(n.Choices[i].Names, name)); v < 0 && n.Choices[i].Other {
				v = float64(len(n.Choices[i].Names) - 1)
			}
		}
		x = append(x, v)
	}
	return x
}

// check compares the values and the label, and makes sure that the rounding which proofs allow for covers the runtime's.
func (c classicalCase) check(t *testing.T, n *graph.Network) (enclosed bool) {
	x, want := c.input(n), c.Outputs
	y := replay.Eval(n.Graph, x)
	if label := n.Label; label != nil {
		scores := slice.Pick(y, label.Scores)
		if got := label.Classes[slices.Index(scores, slices.Max(scores))]; got != fmt.Sprint(want[0]) {
			t.Errorf("%s at %v: the label is %s, and not %v", c.Title, x, got, want[0])
		}
		if label.Values == nil {
			want = want[1:]
		}
	}
	lo, hi, enclosed := replay.Enclose(n.Graph, x)
	if len(want) != graph.Count(n.Outputs) {
		t.Fatalf("%s: got %v, want %v", c.Title, y, want)
	}
	for j := range want {
		v := want[j].(float64)
		if !(math.Abs(y[j]-v) <= 1e-4*max(1, math.Abs(v))) || enclosed && !(lo[j] <= v && v <= hi[j]) {
			t.Errorf("%s at %v: output %d is %v within %v and %v, and not %v", c.Title, x, j, y[j], lo, hi, v)
			break
		}
	}
	return enclosed
}

func TestClassicalOperatorsAgreeWithOnnxruntime(t *testing.T) {
	var cases []classicalCase
	python(t, nil, &cases, "testdata/classical_cases.py", strconv.Itoa(*draws))
	standard, enclosed := 0, 0
	for _, c := range cases {
		n, err := Decode(c.Title, c.Model)
		if err != nil {
			t.Error(err)
			continue
		}
		if c.check(t, n) {
			enclosed++
		}
		if strings.HasPrefix(c.Title, "test_") {
			standard++
		}
	}
	if standard < 6 || enclosed < len(cases)*95/100 {
		t.Errorf("%d cases were the standard's, and %d of %d were enclosed", standard, enclosed, len(cases))
	}
}

func textList(name string, values ...string) protowalk.Message {
	m := protowalk.Message{}.Text(attrName, name)
	for _, v := range values {
		m = m.Text(attrTexts, v)
	}
	return m
}

func ofStrings(fields ...[]byte) []byte {
	shape := protowalk.Message{}.Bytes(shapeDim, protowalk.Message{}.Int(dimValue, 1))
	strings := protowalk.Message{}.Bytes(typeTensor, protowalk.Message{}.Int(typeElement, typeString).Bytes(typeShape, shape))
	x := protowalk.Message{}.Bytes(graphInput, protowalk.Message{}.Text(valueName, "x").Bytes(valueType, strings))
	return modelOf(18, x, slices.Concat(fields...), output("y"))
}

func TestAStringHasTheCategoriesThatAllItsEncodersTake(t *testing.T) {
	oneHot := func(result, from string, zeros int, names ...string) []byte {
		return classicalStep(result, "OneHotEncoder", of(from), textList("cats_strings", names...), intAttribute("zeros", zeros))
	}
	both := step("y", "Concat", of("p", "q"), intAttribute("axis", 1))
	rename := classicalStep("r", "LabelEncoder", of("x"), textList("keys_strings", "put"), textList("values_strings", "b"),
		protowalk.Message{}.Text(attrName, "default_string").Text(attrText, "a"))
	for want, model := range map[string][]byte{
		"a [1 0 0 0] b [0 1 0 1] c [0 0 1 0] (other) [0 0 0 0]":     ofStrings(oneHot("p", "x", 1, "a", "b"), oneHot("q", "x", 1, "c", "b"), both),
		"b [0 1 0 1] c [0 0 1 0]":                                   ofStrings(oneHot("p", "x", 1, "a", "b"), oneHot("q", "x", 0, "c", "b"), both),
		"(other) [1] ((other)) [0]":                                 ofStrings(oneHot("y", "x", 1, "(other)")),
		"put [0 1 0] a [1 0 0] b [1 0 0] c [1 0 1] (other) [1 0 0]": ofStrings(rename, oneHot("p", "r", 0, "a", "b"), oneHot("q", "x", 1, "c"), both),
	} {
		n, err := Decode("net", model)
		if err != nil {
			t.Fatal(err)
		}
		got := slice.Map(n.Choices[0].Values, func(v float64) string {
			return fmt.Sprint(n.Choices[0].Names[int(v)], " ", replay.Eval(n.Graph, []float64{v}))
		})
		if strings.Join(got, " ") != want {
			t.Errorf("got %v, want %s", got, want)
		}
	}
	wantRefusal(t, ofStrings(oneHot("p", "x", 0, "a"), oneHot("q", "x", 0, "b"), both), "no category that all its encoders know")
	wantRefusal(t, ofStrings(oneHot("y", "x", 1, "a", "a")), "lists a category twice")
	wantRefusal(t, ofStrings(step("y", "Equal", of("x", "x"))), `node 0 (Equal): its input "x" holds strings`)
	wantRefusal(t, ofStrings(step("y", "Cast", of("x"), castTo(typeFloat))), "strings")
	wantRefusal(t, ofStrings(step("y", "Identity", of("x"))), `the output "y" holds strings`)
}

func TestAnImputerThatMendsAPowerIsRefused(t *testing.T) {
	imputer := classicalStep("y", "Imputer", of("l"), floatList("imputed_value_floats", 0), floatList("replaced_value_float", float32(math.NaN())))
	wantRefusal(t, on([]int{2}, step("l", "Log", of("x")), imputer), "node 1 (ai.onnx.ml.Imputer)", "NaN that node 0 (Log) may give")
}

func TestOnlyScoresAreRanked(t *testing.T) {
	regressor := func(transform string) []byte {
		return classicalStep("r", "LinearRegressor", of("x"), floatList("coefficients", 1, 2), intAttribute("targets", 2),
			protowalk.Message{}.Text(attrName, "post_transform").Text(attrText, transform))
	}
	const typeInt8 = 3
	for k, c := range []struct {
		transform  string
		code       int
		quantities bool
	}{{"NONE", typeFloat, true}, {"SOFTMAX", typeFloat, false}, {"SOFTMAX", typeInt64, true}, {"SOFTMAX", typeInt8, false}} {
		n, err := Decode("net", on([]int{1, 1}, regressor(c.transform), step("y", "Cast", of("r"), castTo(c.code))))
		if err != nil || n.Outputs[0].Quantities != c.quantities {
			t.Errorf("case %d: got %+v and %v", k, n, err)
		}
	}
}
