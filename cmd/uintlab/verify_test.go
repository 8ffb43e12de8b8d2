package main

import (
	"bytes"
	"encoding/json"
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/uintlab/uintlab/internal/engine/z3"
	"github.com/uintlab/uintlab/internal/formats/onnx"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/testkit/testenv"
)

// inRampFolder moves to a new folder with ramp.onnx, which is relu(2x - 1), and the given files.
func inRampFolder(t *testing.T, files map[string]string) {
	t.Helper()
	t.Chdir(t.TempDir())
	b := graph.NewBuilder(1)
	g, err := b.Finish(b.Apply(graph.Func{Kind: graph.Relu}, b.Dense(b.Input(), []float64{2}, []float64{-1})))
	if err != nil {
		t.Fatal(err)
	}
	network, err := onnx.Encode(g, onnx.Meta{})
	files["ramp.onnx"] = string(network)
	for name, content := range files {
		if err == nil {
			err = os.WriteFile(name, []byte(content), 0o600)
		}
	}
	if err != nil {
		t.Fatal(err)
	}
}

func rampSpecs() map[string]string {
	const box = "(declare-const X_0 Real)\n(declare-const Y_0 Real)\n(assert (>= X_0 0))\n(assert (<= X_0 1))\n"
	return map[string]string{
		"sat.vnnlib":    box + "(assert (>= Y_0 1))",
		"unsat.vnnlib":  box + "(assert (< Y_0 0))",
		"empty.vnnlib":  box + "(assert (>= X_0 2))(assert (>= Y_0 0))",
		"broken.vnnlib": box + "(assert (>= Y_0",
		"wide.vnnlib":   box + "(declare-const X_1 Real)(assert (>= X_1 0))",
	}
}

func streams(t *testing.T, line string) (status int, stdout, stderr string) {
	var out, errs bytes.Buffer
	status = run(t.Context(), strings.Fields(line), &out, &errs)
	return status, out.String(), errs.String()
}

func jsonOf[T any](t *testing.T, line string) (report T) {
	t.Helper()
	status, stdout, stderr := streams(t, line)
	if err := json.Unmarshal([]byte(stdout), &report); status != 0 || err != nil {
		t.Fatalf("%s: status %d, %v:\n%s%s", line, status, err, stdout, stderr)
	}
	return report
}

func TestVerifyPrintsTheCompetitionsAnswer(t *testing.T) {
	if _, err := z3.Find(); err != nil {
		testenv.Skip(t, "%v", err)
	}
	inRampFolder(t, rampSpecs())
	for arguments, want := range map[string]struct{ stdout, stderr string }{
		"sat.vnnlib":                {"sat\n((X_0 1.0)\n (Y_0 1.0))\n", "violated"},
		"unsat.vnnlib --threads 1":  {"unsat\n", "holds"},
		"empty.vnnlib":              {"unsat\n", "Warning: the property is vacuous"},
		"sat.vnnlib --timeout 1e-9": {"timeout\n", "time limit"},
	} {
		for _, engine := range []string{"native", "z3", "plain-z3"} {
			status, stdout, stderr := streams(t, "verify --engine "+engine+" ramp.onnx "+arguments)
			if status != 0 || stdout != want.stdout || !strings.Contains(stderr, want.stderr) {
				t.Errorf("%s on %s: status %d, output %q, explanation %q", arguments, engine, status, stdout, stderr)
			}
		}
	}
	report := jsonOf[map[string]any](t, "verify ramp.onnx sat.vnnlib --json")
	if report["verdict"] != "sat" || report["float32"] != true || report["origin"] != "file" || len(report["input"].([]any)) != 1 {
		t.Errorf("got %v", report)
	}
}

// wantRefusals checks that each line gets one message with its cause, and no answer.
func wantRefusals(t *testing.T, status int, causes map[string]string) {
	t.Helper()
	for line, cause := range causes {
		got, stdout, stderr := streams(t, line)
		if got != status || stdout != "" || !strings.Contains(stderr, cause) || strings.Count(stderr, "\n") != 1 {
			t.Errorf("%s: status %d, output %q, message %q; want status %d and %q", line, got, stdout, stderr, status, cause)
		}
	}
}

func TestVerifyRefusesBadInput(t *testing.T) {
	files := rampSpecs()
	files["cut.onnx"] = "\x08\x07\x3a\x7f\x0a"
	files["pointer"], files["page"] = "version https://git-lfs.github.com/spec/v1\n", "<!DOCTYPE html>"
	files["zip.pt"], files["pickle.pt"] = "PK\x03\x04\x00", "\x80\x02\x8a\x0a"
	inRampFolder(t, files)
	wantRefusals(t, 1, map[string]string{
		"verify absent.onnx sat.vnnlib":  "absent.onnx",
		"verify cut.onnx sat.vnnlib":     "cut.onnx",
		"verify ramp.onnx absent.vnnlib": "absent.vnnlib",
		"verify ramp.onnx broken.vnnlib": "broken.vnnlib:5",
		"verify ramp.onnx wide.vnnlib":   "wide.vnnlib:5",
		"verify sat.vnnlib ramp.onnx":    "swapped",
		"verify pointer sat.vnnlib":      "Git LFS pointer",
		"verify ramp.onnx pointer":       "Git LFS pointer",
		"verify page sat.vnnlib":         "HTML page",
		"probability ramp.onnx page":     "HTML page",
		"verify zip.pt sat.vnnlib":       "PyTorch",
		"verify pickle.pt sat.vnnlib":    "PyTorch",
	})
	wantRefusals(t, 2, map[string]string{
		"verify ramp.onnx":                           "too few",
		"verify ramp.onnx sat.vnnlib --engine cvc5":  "must be native",
		"verify ramp.onnx sat.vnnlib --timeout NaN":  "--timeout",
		"verify ramp.onnx sat.vnnlib --threads -2":   "--threads",
		"verify ramp.onnx sat.vnnlib --timeout soon": "soon",
	})
}

func TestVerifySaysHowToGetZ3(t *testing.T) {
	inRampFolder(t, rampSpecs())
	t.Setenv("PATH", t.TempDir())
	t.Setenv("UINTLAB_Z3", "")
	t.Setenv("UINTLAB_HOME", t.TempDir())
	wantRefusals(t, 1, map[string]string{"verify ramp.onnx sat.vnnlib --engine z3": "uintlab install"})
}

func TestTheTimeLimitEndsTheWaitForEitherFile(t *testing.T) {
	inRampFolder(t, rampSpecs())
	if err := syscall.Mkfifo("stalled", 0o600); err != nil {
		t.Fatal(err)
	}
	for line, want := range map[string]string{
		"verify stalled sat.vnnlib": "timeout\n", "verify ramp.onnx stalled": "timeout\n",
		"probability stalled sat.vnnlib": "[0, 1]\n", "probability ramp.onnx stalled": "[0, 1]\n",
	} {
		if status, stdout, stderr := streams(t, line+" --timeout 0.05"); status != 0 || stdout != want || !strings.Contains(stderr, "time limit") {
			t.Errorf("%s: status %d, output %q, explanation %q", line, status, stdout, stderr)
		}
	}
}

func TestFilesThatDoNotFitInMemoryGiveUnknown(t *testing.T) {
	files := rampSpecs()
	files["large.onnx"] = "\x08"
	files["many.vnnlib"] = files["sat.vnnlib"] + "(assert (or (<= Y_0 -1) (and" + strings.Repeat("(or (<= Y_0 0) (<= Y_0 1))", 19) + ")))"
	inRampFolder(t, files)
	if err := os.Truncate("large.onnx", 1<<30); err != nil {
		t.Fatal(err)
	}
	testenv.LimitMemory(t, 256<<20)
	for line, want := range map[string]string{
		"verify large.onnx sat.vnnlib": "unknown\n", "verify ramp.onnx many.vnnlib": "unknown\n", "probability ramp.onnx many.vnnlib": "[0, 1]\n",
	} {
		if status, stdout, stderr := streams(t, line); status != 0 || stdout != want || !strings.Contains(stderr, "memory") {
			t.Errorf("%s: status %d, output %q, explanation %q", line, status, stdout, stderr)
		}
	}
}
