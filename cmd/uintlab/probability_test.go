package main

import (
	"bytes"
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/uintlab/uintlab/internal/formats/onnx"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/uint"
)

func TestProbabilityGivesTheShareThatMeetsTheSpec(t *testing.T) {
	t.Chdir(t.TempDir())
	b := graph.NewBuilder(2)
	g := uint.Must(b.Finish(b.Apply(graph.Func{Kind: graph.Sigmoid}, b.Dense(b.Input(), []float64{1, 1}, []float64{-1.5}))))
	const head = "(declare-const X_0 Real) (declare-const X_1 Real) (declare-const Y_0 Real) (assert (>= Y_0 0.5)) (assert (>= X_0 0)) (assert (<= X_0 1)) (assert (>= X_1 0))"
	for name, content := range map[string][]byte{
		"m.onnx": uint.Must(onnx.Encode(g, onnx.Meta{})), "corner.vnnlib": []byte(head + "(assert (<= X_1 1))"),
		"empty.vnnlib": []byte(head + "(assert (<= X_1 -1))"), "open.vnnlib": []byte(head),
	} {
		uint.Must(0, os.WriteFile(name, content, 0o600))
	}
	var out bytes.Buffer
	var share struct{ Lower, Upper float64 }
	status := run(t.Context(), strings.Fields("probability m.onnx corner.vnnlib --timeout 30 --json"), &out, &out)
	if err := json.Unmarshal(out.Bytes(), &share); err != nil || status != 0 || share.Lower > 0.125 || share.Upper < 0.125 || share.Upper-share.Lower > 1e-4 {
		t.Errorf("status %d, error %v: %s", status, err, &out)
	}
	wantCommand(t, "probability m.onnx corner.vnnlib", 0, "[0.12499")
	wantCommand(t, "probability m.onnx empty.vnnlib --json", 0, "Warning", `"vacuous":true`)
	wantCommand(t, "probability m.onnx open.vnnlib", 1, "x1 unbounded")
	wantCommand(t, "probability m.onnx corner.vnnlib --precision 0", 2, "--precision is 0")
}
