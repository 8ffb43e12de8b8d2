package main

import (
	"encoding/json"
	"math"
	"os"
	"strings"
	"testing"

	"github.com/uintlab/uintlab/uint"
)

const pairs = "../../testdata/cases/pairs/"

// The pruned pair differs by 0.197051 at most.
func TestCompareExitsAsCheckDoes(t *testing.T) {
	const line = "compare " + pairs + "pruned_1.onnx " + pairs + "pruned_2.onnx "
	for flags, want := range map[string]int{"--tolerance 0.2": 0, "--tolerance 0.19": 3, "--tolerance 0.2 --when x0>0&&x0<0": 4, "--tolerance 0.2 --timeout 1e-9": 4} {
		if status, stdout, stderr := streams(t, line+flags); status != want {
			t.Errorf("%s: status %d, output %q, message %q", flags, status, stdout, stderr)
		}
	}
	var answer struct {
		Verdict       string
		Input, Output []float64
		Other         []float64 `json:"other_output"`
	}
	_, stdout, _ := streams(t, line+"--tolerance 0.19 --json")
	if json.Unmarshal([]byte(stdout), &answer) != nil || answer.Verdict != "violated" || len(answer.Input) != 6 || math.Abs(answer.Output[0]-answer.Other[0]) <= 0.19 {
		t.Error(stdout)
	}
	wantRefusals(t, 1, map[string]string{line: "give it a tolerance", "compare " + pairs + "pruned_1.onnx aurora": "6 features"})
}

func TestVerifyTakesAModelForEachNetwork(t *testing.T) {
	spec := func(relation, apart string) string {
		text := "(vnnlib-version <2.0>) (declare-network p (declare-input A real [6]) (declare-output U real []))" +
			"(declare-network q " + relation + " (declare-input B real [6]) (declare-output V real []))"
		for _, i := range strings.Fields("0 1 2 3 4 5") {
			text += strings.ReplaceAll("(assert (and (>= A[#] -1.0) (<= A[#] 1.0) (== A[#] B[#])))", "#", i)
		}
		path := t.TempDir() + "/pair.vnnlib"
		uint.Must(0, os.WriteFile(path, []byte(text+"(assert (or (> (- U V) "+apart+") (> (- V U) "+apart+")))"), 0o600))
		return "verify " + path
	}
	const p, q = " --network p=" + pairs + "pruned_1.onnx", " --network q=" + pairs + "pruned_2.onnx"
	for line, want := range map[string]string{
		spec("", "0.2") + p + q:                   "unsat\n",
		spec("(isomorphic-to p)", "0.19") + q + p: "sat\n",
		spec("(equal-to p)", "0.001") + p:         "unsat\n",
	} {
		if status, stdout, stderr := streams(t, line); status != 0 || !strings.HasPrefix(stdout, want) {
			t.Errorf("%s: status %d, output %q, message %q", line, status, stdout, stderr)
		}
	}
	wantRefusals(t, 1, map[string]string{spec("", "0.2") + p: `for the network "q"`, spec("(equal-to p)", "0.2") + p + q: "needs 1 model"})
}
