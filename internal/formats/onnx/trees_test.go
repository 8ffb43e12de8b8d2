package onnx

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/uintlab/uintlab/internal/engine/replay"
	"github.com/uintlab/uintlab/internal/formats/protowalk"
	"github.com/uintlab/uintlab/internal/support/slice"
)

// stump has the attributes of one test, for the older operators.
func stump(prefix string, more ...protowalk.Message) []protowalk.Message {
	return append(more, textList("nodes_modes", "BRANCH_LEQ", "LEAF", "LEAF"), floatList("nodes_values", 1, 0, 0), listAttribute("nodes_treeids", 0, 0, 0),
		listAttribute("nodes_nodeids", 0, 1, 2), listAttribute("nodes_featureids", 1, 0, 0), listAttribute("nodes_truenodeids", 1, 0, 0),
		listAttribute("nodes_falsenodeids", 2, 0, 0), listAttribute(prefix+"_treeids", 0, 0), listAttribute(prefix+"_nodeids", 1, 2),
		listAttribute(prefix+"_ids", 0, 0), floatList(prefix+"_weights", -1, 2))
}

var linkedStump = []protowalk.Message{
	listAttribute("nodes_modes", branchMember), floatList("nodes_splits", 0), floatList("membership_values", 1, 2), listAttribute("nodes_featureids", 1),
	listAttribute("nodes_truenodeids", 0), listAttribute("nodes_trueleafs", 1), listAttribute("nodes_falsenodeids", 1), listAttribute("nodes_falseleafs", 1),
	listAttribute("leaf_targetids", 0, 0), floatList("leaf_weights", -1, 2), listAttribute("tree_roots", 0), listAttribute("n_targets", 1),
}

func TestTreesAgreeWithOnnxruntime(t *testing.T) {
	var cases []classicalCase
	python(t, nil, &cases, "testdata/tree_cases.py", strconv.Itoa(*draws/3))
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
	if standard < 2 || enclosed < len(cases)*95/100 {
		t.Errorf("%d cases were the standard's, and %d of %d were enclosed", standard, enclosed, len(cases))
	}
}

// XGBoost's thresholds are values of the scaled data. A sample is then on the right side only if the scaler rounds as the runtime's does.
func TestAScalerBeforeTreesLeavesNoDoubt(t *testing.T) {
	offset, scale := float32(0.1), float32(0.3)
	for x := float32(1); x < 50; x++ {
		tests := stump("target", listAttribute("n_targets", 1))
		tests[1], tests[2] = textList("nodes_modes", "BRANCH_LT", "LEAF", "LEAF"), floatList("nodes_values", (x-offset)*scale, 0, 0)
		n, err := Decode("scaled", modelOf(13, input("x", 1, 2), output("y"),
			step("z", classical+"Scaler", of("x"), floatList("offset", offset), floatList("scale", scale)),
			step("y", classical+"TreeEnsembleRegressor", of("z"), tests...)))
		if err != nil {
			t.Fatal(err)
		}
		if lo, hi, _ := replay.Enclose(n.Graph, []float64{0, float64(x)}); !slices.Equal(lo, []float64{2}) || !slices.Equal(hi, lo) {
			t.Errorf("at its threshold %v the tree gives %v to %v, and not 2", x, lo, hi)
		}
	}
}

func TestBadTreesAreRefused(t *testing.T) {
	// regressor has a node for each entry of yes, of which the last is the only leaf.
	regressor := func(yes, no []int, feature, target int) []byte {
		n := len(yes)
		modes := append(slices.Repeat([]string{"BRANCH_LEQ"}, n-1), "LEAF")
		attributes := []protowalk.Message{
			textList("nodes_modes", modes...), listAttribute("nodes_values", make([]int, n)...), listAttribute("nodes_treeids", make([]int, n)...),
			listAttribute("nodes_nodeids", slice.Span(0, n)...), listAttribute("nodes_featureids", slices.Repeat([]int{feature}, n)...),
			listAttribute("nodes_truenodeids", yes...), listAttribute("nodes_falsenodeids", no...), listAttribute("n_targets", 1),
			listAttribute("target_treeids", 0), listAttribute("target_nodeids", n-1), listAttribute("target_ids", target), listAttribute("target_weights", 1),
		}
		return modelOf(13, input("x", 1, 2), step("y", classical+"TreeEnsembleRegressor", of("x"), attributes...), output("y"))
	}
	if _, err := Decode("sound", regressor([]int{1, 0}, []int{1, 0}, 0, 0)); err != nil {
		t.Fatal(err)
	}
	for want, model := range map[string][]byte{
		"has a cycle":              regressor([]int{0, 0}, []int{1, 0}, 0, 0),
		"tree 0 has no node 5":     regressor([]int{5, 0}, []int{1, 0}, 0, 0),
		"tests feature 2":          regressor([]int{1, 0}, []int{1, 0}, 2, 0),
		"weight for target 1":      regressor([]int{1, 0}, []int{1, 0}, 0, 1),
		"has 1 entries":            regressor([]int{1, 0}, []int{1}, 0, 0),
		"too large once the nodes": regressor(slice.Span(1, 60), slice.Span(1, 60), 0, 0),
	} {
		if _, err := Decode("bad", model); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}
