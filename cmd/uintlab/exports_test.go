package main

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/uintlab/uintlab/internal/support/card"
	"github.com/uintlab/uintlab/internal/testkit/testenv"
	"github.com/uintlab/uintlab/uint"
)

// flagsOf has what the exports that have no label, or other inputs than the log's, must be told.
var flagsOf = map[string]string{
	"actor_critic":       "--output logits",
	"boosted_regressor":  "--tolerance 20",
	"lightgbm_regressor": "--tolerance 20",
	"named_columns":      "--tolerance 20",
	"sb3_ppo":            "--output 56 --columns load,op_read,op_write,op_flush",
}

// movedIn has the features of a radius where three would take seconds, or are not the model's.
var movedIn = map[string]string{"gru": "queue_depth", "lstm": "queue_depth", "sb3_ppo": "load,op_read,op_write,op_flush"}

func nameOf(path string) string { return strings.TrimSuffix(filepath.Base(path), ".onnx") }

type runtimeOutput struct {
	Y     []float64
	Label string
}

func inOnnxruntime(t *testing.T, rows map[string][][]float64) (outputs map[string][]runtimeOutput) {
	python := os.Getenv("UINTLAB_TEST_PYTHON")
	if python == "" {
		testenv.Skip(t, "needs a Python with onnxruntime: set UINTLAB_TEST_PYTHON")
	}
	script := exec.CommandContext(t.Context(), python, "testdata/outputs.py")
	script.Stdin, script.Stderr = bytes.NewReader(uint.Must(json.Marshal(rows))), os.Stderr
	uint.Must(0, json.Unmarshal(uint.Must(script.Output()), &outputs))
	return outputs
}

func TestEveryExportAgreesWithOnnxruntimeAndGetsARadius(t *testing.T) {
	const data, rows = cases + "exports/log.csv", 200
	paths := append(uint.Must(filepath.Glob(cases+"exports/*.onnx")), cases+"odd/sb3_ppo.onnx")
	if len(paths) != 23 {
		t.Fatalf("there are %d exports", len(paths))
	}
	inputs, printed, radii := map[string][][]float64{}, map[string][][]string{}, map[string]card.Answer{}
	for _, path := range paths {
		flags := flagsOf[nameOf(path)]
		status, stdout, stderr := streams(t, fmt.Sprintf("eval %s --data %s %s", path, data, flags))
		if status != 0 {
			t.Fatalf("%s: %s", path, stderr)
		}
		printed[path] = uint.Must(csv.NewReader(strings.NewReader(stdout)).ReadAll())[1 : 1+rows]
		features := cmp.Or(movedIn[nameOf(path)], "size_bytes,queue_depth,load")
		radii[path] = jsonOf[card.Answer](t, fmt.Sprintf("explain radius --json --threads 1 --timeout 120 --features %s --model %s --data %s %s", features, path, data, flags))
		_, columns, _ := strings.Cut(flags, "--columns ")
		samples := uint.Must(uint.Must(uint.Load(path)).WithData(data, commaList(columns)...)).Samples
		if r := radii[path]; r.Reason != "" || r.Upper == nil || *r.Upper-*r.Lower > 0.02**r.Upper+1e-6 {
			t.Errorf("%s has no proved radius: %s", path, uint.Must(json.Marshal(r)))
			continue
		}
		inputs[path] = append(samples[:rows:rows], radii[path].Input)
	}
	for path, outputs := range inOnnxruntime(t, inputs) {
		for k, cells := range printed[path] {
			got, want := make([]float64, len(cells)-1), outputs[k]
			for j := range got {
				got[j] = uint.Must(strconv.ParseFloat(cells[j], 64))
			}
			if !slices.EqualFunc(got, want.Y, func(a, b float64) bool { return a == b || math.Abs(a-b) <= 1e-5*max(1, math.Abs(b)) }) ||
				want.Label != "" && want.Label != cells[len(got)] {
				t.Errorf("%s, row %d: got %v, and onnxruntime gives %v", path, k, cells, want)
				break
			}
		}
		if given, attacked := outputs[0], outputs[rows]; !decidesOtherwise(path, given, attacked) {
			t.Errorf("%s: onnxruntime gives %v, and for the attack %v", path, given, attacked)
		}
	}
}

func decidesOtherwise(path string, a, b runtimeOutput) bool {
	argmax := func(y []float64) int { return slices.Index(y, slices.Max(y)) }
	switch flags := flagsOf[nameOf(path)]; {
	case a.Label != "":
		return a.Label != b.Label
	case strings.Contains(flags, "--tolerance"):
		return math.Abs(a.Y[0]-b.Y[0]) > 20
	case strings.Contains(flags, "logits"):
		return argmax(a.Y[:3]) != argmax(b.Y[:3])
	case strings.Contains(flags, "--output"):
		return a.Y[0] != b.Y[0]
	}
	return argmax(a.Y) != argmax(b.Y)
}

func TestASpecificationGivesTheOpenSizes(t *testing.T) {
	spec := filepath.Join(t.TempDir(), "spec.vnnlib")
	network := func(input, output, assertions string) string {
		return fmt.Sprintf(`(vnnlib-version <2.0>) (declare-network f (declare-input X real %s) (declare-output Y real %s)) %s`, input, output, assertions)
	}
	box := func(indices ...string) (text string) {
		for _, at := range indices {
			text += fmt.Sprintf("(assert (and (>= X%s -1) (<= X%[1]s 2)))", at)
		}
		return text
	}
	// The model is a ReLU.
	for text, want := range map[string]string{
		network("[2,2]", "[2,2]", box("[0,0]", "[0,1]", "[1,0]", "[1,1]")+"(assert (>= Y[1,1] 1.5))"):                                                   "sat",
		"(declare-const X_0 Real) (declare-const X_1 Real) (declare-const Y_0 Real) (declare-const Y_1 Real)" + box("_0", "_1") + "(assert (>= Y_1 3))": "unsat",
	} {
		uint.Must(0, os.WriteFile(spec, []byte(text), 0o600))
		if got := jsonOf[card.Answer](t, "verify --json "+cases+"odd/open_axes.onnx "+spec); got.Verdict != want {
			t.Errorf("%s: got %+v", text, got)
		}
	}
	wantCommand(t, "eval "+cases+"odd/open_axes.onnx --data "+cases+"exports/log.csv", 1, `"x" has shape [batch, n]`, `"input_shape": [1, 8]`)
	var rows []string // of a batch of two
	for i := range 14 {
		rows = append(rows, fmt.Sprintf("[%d,%d]", i/7, i%7))
	}
	uint.Must(0, os.WriteFile(spec, []byte(network("[2,7]", "[2,1]", box(rows...)+"(assert (>= Y[1,0] 1e9))")), 0o600))
	wantCommand(t, "verify "+cases+"exports/boosted_regressor.onnx "+spec, 0, "unsat")
}
