package main

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/uintlab/uintlab/internal/formats/onnx"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/uint"
)

// The file has an answer of each kind as format 1 gave it, under its command line.
func TestEveryAnswerStillHasTheFieldsOfFormat1(t *testing.T) {
	var stored map[string]any
	uint.Must(0, json.Unmarshal(uint.Must(os.ReadFile("testdata/answers-1.json")), &stored))
	b := graph.NewBuilder(2)
	first := uint.Must(b.Finish(b.Dense(b.Input(), []float64{1, 0}, []float64{0})))
	files := rampSpecs()
	files["sat.vnnlib"] += "(assert (>= X_0 1))"
	files["half.vnnlib"] = strings.Replace(files["unsat.vnnlib"], "(< Y_0 0)", "(> Y_0 0)", 1)
	files["first.onnx"] = string(uint.Must(onnx.Encode(first, onnx.Meta{})))
	files["first.json"] = `{"uintlab": 1, "features": [{"min": 0, "max": 4}, {"min": 0, "max": 1}], "tolerance": 1, "samples": [[0.5, 0.5]]}`
	inRampFolder(t, files)
	for line, want := range stored {
		if strings.HasPrefix(line, "explain") {
			line += " --real-arithmetic --unlimited" // as all answers were then
		}
		keeps(t, line, jsonOf[any](t, line+" --json"), want)
	}
	for kind := range kindFlags {
		if !strings.Contains(fmt.Sprint(stored), "explain "+kind) {
			t.Errorf("no answer of explain %s is stored", kind)
		}
	}
}

// keeps checks that got has all that was stored. It may have more fields, and other times and checksums.
func keeps(t *testing.T, place string, got, stored any) {
	same := reflect.TypeOf(got) == reflect.TypeOf(stored)
	if !same || strings.HasSuffix(place, ": seconds") || strings.HasSuffix(place, ": sha256") {
		stored = nil
	}
	switch stored := stored.(type) {
	case map[string]any:
		for field, want := range stored {
			value, ok := got.(map[string]any)[field]
			same = same && ok
			keeps(t, place+": "+field, value, want)
		}
	case []any:
		same = len(got.([]any)) == len(stored)
		for i := 0; same && i < len(stored); i++ {
			keeps(t, fmt.Sprint(place, ": ", i), got.([]any)[i], stored[i])
		}
	case float64:
		same = math.Abs(got.(float64)-stored) <= 1e-4
	case string, bool:
		same = got == stored
	}
	if !same {
		t.Errorf("%s has changed, to %v", place, got)
	}
}
