package main

import (
	"bytes"
	"encoding/json"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/uintlab/uintlab/internal/testkit/testenv"
	"github.com/uintlab/uintlab/models"
	"github.com/uintlab/uintlab/uint"
)

func runTraining(t *testing.T, args ...string) (status int, stdout, stderr string) {
	t.Helper()
	var out, messages strings.Builder
	status = run(t.Context(), append([]string{"train"}, args...), &out, &messages)
	return status, out.String(), messages.String()
}

func TestOnnxruntimeAgreesOnWhatTrainWrites(t *testing.T) {
	python := os.Getenv("UINTLAB_TEST_PYTHON")
	if python == "" {
		testenv.Skip(t, "needs a Python with onnx and onnxruntime: set UINTLAB_TEST_PYTHON")
	}
	inputs, want := map[string][]float64{}, map[string][]float64{}
	for _, name := range []string{"aurora", "pensieve", "index", "rmi", "bloom", "cardinality", "scheduler"} {
		path := filepath.Join(t.TempDir(), name+".onnx")
		status, card, progress := runTraining(t, name, "--out", path, "--seed", "3", "--hidden", "6,4", "--effort", "0.01", "--describe")
		if status != 0 || !strings.HasPrefix(card, name+" (seed 3), trained by UINT Lab") || !strings.Contains(progress, "100%") {
			t.Fatalf("%s: status %d\n%s%s", name, status, card, progress)
		}
		m := uint.Must(uint.Load(path))
		inputs[path], want[path] = m.Sample(9), uint.Must(m.Eval(m.Sample(9)))
		if first := uint.Must(models.Load(name)).Features[0]; m.Features[0].Name != first.Name {
			t.Errorf("%s: the description names the first feature %q", name, m.Features[0].Name)
		}
	}
	script := exec.CommandContext(t.Context(), python, filepath.Join("testdata", "run_onnx.py"))
	script.Stdin, script.Stderr = bytes.NewReader(uint.Must(json.Marshal(inputs))), t.Output()
	var got map[string][]float64
	if err := json.Unmarshal(uint.Must(script.Output()), &got); err != nil {
		t.Fatal(err)
	}
	for path, outputs := range want {
		for k, y := range outputs {
			if !(math.Abs(got[path][k]-y) <= 1e-5*max(1, math.Abs(y))) {
				t.Errorf("%s: output %d is %v in onnxruntime and %v here", filepath.Base(path), k, got[path][k], y)
			}
		}
	}
}

func TestTrainRefusesMistakesAndKeepsTheOldFile(t *testing.T) {
	out := filepath.Join(t.TempDir(), "m.onnx")
	if err := os.WriteFile(out, []byte("old"), 0o600); err != nil {
		t.Fatal(err)
	}
	for words, args := range map[string][]string{
		"--out is missing":    {"bloom"},
		"must end in .onnx":   {"bloom", "--out", out + ".json"},
		"no shipped model":    {"blom", "--out", out},
		"whole numbers":       {"bloom", "--out", out, "--hidden", "8x8"},
		"each of 1 to 2048":   {"bloom", "--out", out, "--hidden", "100000"},
		"absent.txt: no such": {"pensieve", "--out", out, "--trace", "absent.txt"},
	} {
		if status, _, message := runTraining(t, args...); status == 0 || !strings.Contains(message, words) {
			t.Errorf("%v: status %d, and %q lacks %q", args, status, message, words)
		}
	}
	if string(uint.Must(os.ReadFile(out))) != "old" {
		t.Error("the old file was overwritten")
	}
}
