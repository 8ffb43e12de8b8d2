package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/uintlab/uintlab/internal/support/about"
	"github.com/uintlab/uintlab/uint"
)

// standardSpecs are in VNN-LIB 2.0, and about the ramp.
func standardSpecs() map[string]string {
	const one = `(vnnlib-version <2.0>)
		(declare-network p (declare-input A real [1,1]) (declare-output U real []))`
	const three = one + `
		(declare-network q (equal-to p) (declare-input B real [1]) (declare-output V real [1]))
		(declare-network r (equal-to p) (declare-input C real [1]) (declare-output W real [1]))
		(assert (and (>= A[0,0] 0.0) (<= A[0,0] 1.0) (>= B[0] 0.0) (<= B[0] 2.0) (>= C[0] 0.0) (<= C[0] 3.0)))`
	files := rampSpecs()
	files["one.vnnlib"] = one + "(assert (and (>= A[0,0] 0.0) (<= A[0,0] 1.0) (>= U 1.0)))"
	files["float.vnnlib"] = strings.ReplaceAll(files["one.vnnlib"], "real", "float32")
	files["three.vnnlib"] = three + "(assert (>= (+ U V[0] W[0]) 9.0))"
	files["rises.vnnlib"] = three + "(assert (<= A[0,0] B[0])) (assert (> (- U V[0]) 0.1))"
	files["same.vnnlib"] = one + `(declare-network q (equal-to p) (declare-input B real []) (declare-output V real []))
		(assert (and (>= A[0,0] 0.0) (<= A[0,0] 1.0) (== B A[0,0]) (>= V 1.0)))`
	return files
}

func TestVerifyTakesTheStandardsCommandLine(t *testing.T) {
	inRampFolder(t, standardSpecs())
	const one = "sat\nA real [1,1]\n1.0\nU real []\n1.0\n"
	for line, want := range map[string]string{
		"verify one.vnnlib --network p=ramp.onnx --timeout 10":   one,
		"verify ramp.onnx one.vnnlib":                            one,
		"verify float.vnnlib --network p=ramp.onnx":              strings.ReplaceAll(one, "real", "float32"),
		"verify three.vnnlib --network p=ramp.onnx":              one + "B real [1]\n2.0\nV real [1]\n3.0\nC real [1]\n3.0\nW real [1]\n5.0\n",
		"verify same.vnnlib --network p=ramp.onnx":               one + "B real []\n1.0\nV real []\n1.0\n",
		"verify rises.vnnlib --network p=ramp.onnx":              "unsat\n",
		"verify one.vnnlib --network p=ramp.onnx --timeout 1e-9": "timed-out\n",
		"verify sat.vnnlib --network any=ramp.onnx":              "sat\n((X_0 1.0)\n (Y_0 1.0))\n",
		"--name":                               "UINT Lab\n",
		"--version":                            about.Version() + "\n",
		"supports --onnx-element-types":        "real\nfloat16\nbfloat16\nfloat32\nfloat64\nint8\nint16\nint32\nint64\nuint8\nuint16\nuint32\nuint64\n",
		"supports --multiple-network-theories": "SNET\nMENET\nMINET\n",
	} {
		status, stdout, stderr := streams(t, line)
		if status != 0 || stdout != want || strings.Contains(stderr, "in the declared types") != strings.Contains(line, "float") {
			t.Errorf("%s: status %d, output %q, explanation %q", line, status, stdout, stderr)
		}
	}
	if _, stdout, _ := streams(t, "supports --onnx-operators"); !strings.Contains(stdout, "\nGemm\n") {
		t.Errorf("the operators are %q", stdout)
	}
	wantRefusals(t, 1, map[string]string{
		"verify one.vnnlib --network q=ramp.onnx":              `for the network "p"`,
		"verify [('p','ramp.onnx'),('q','b.onnx')] one.vnnlib": "different networks",
	})
	wantRefusals(t, 2, map[string]string{
		"verify three.vnnlib --network p=ramp.onnx --network p=ramp.onnx": "only one",
		"verify one.vnnlib --network ramp.onnx":                           "not NAME=MODEL",
		"verify ramp.onnx one.vnnlib --network p=ramp.onnx":               "either",
		"supports":             "name one",
		"supports --telepathy": "telepathy",
	})
}

func TestEqualNetworksWorkInTheLibraryAndInLists(t *testing.T) {
	files := standardSpecs()
	files["list.csv"] = `"[('p', 'ramp.onnx'), ('q', 'ramp.onnx')]",rises.vnnlib,10` + "\nramp.onnx,three.vnnlib,10\n"
	inRampFolder(t, files)
	r, err := uint.Verify(uint.Must(uint.Load("ramp.onnx")), uint.Spec("three.vnnlib"))
	if err != nil || r.Verdict != uint.Violated || r.Reference.Output[0] != 1 || r.Witness.Output[0] != 5 {
		t.Errorf("got %v, %v", r, err)
	}
	r, err = uint.Verify(uint.Must(uint.Load("ramp.onnx")), uint.Spec("same.vnnlib"))
	if err != nil || r.Verdict != uint.Violated || r.Witness.Input[0] != 1 {
		t.Errorf("got %v, %v", r, err)
	}
	_, _, stderr := streams(t, "bench list.csv --out results.csv")
	results := string(uint.Must(os.ReadFile("results.csv")))
	if !strings.Contains(results, "rises.vnnlib,unsat") || !strings.Contains(results, "three.vnnlib,sat") {
		t.Errorf("got %s%s", results, stderr)
	}
}

func TestVerifyTakesMarabousFiles(t *testing.T) {
	inRampFolder(t, map[string]string{
		"ramp.nnet": "2,1,1,1,\n1,1,1,\n0,\n0,\n1,\n0,0,\n1,1,\n2,\n-1,\n1,\n0,\n",
		"sat.txt":   "x0 >= 0\nx0 <= 1\ny0 >= 1\n",
		"unsat.txt": "x0 >= 0\nx0 <= 1\n+y0 -x0 >= 0.5\n",
	})
	for spec, want := range map[string]string{"sat.txt": "sat\n((X_0 1.0)\n (Y_0 1.0))\n", "unsat.txt": "unsat\n"} {
		if _, stdout, stderr := streams(t, "verify ramp.nnet "+spec); stdout != want {
			t.Errorf("%s: output %q, explanation %q", spec, stdout, stderr)
		}
	}
}

func TestTheCompetitionsScripts(t *testing.T) {
	scripts := uint.Must(filepath.Abs("../../vnncomp"))
	script := func(name string, args ...string) {
		t.Helper()
		if out, err := exec.CommandContext(t.Context(), filepath.Join(scripts, name), args...).CombinedOutput(); err != nil {
			t.Fatalf("%s %q: %v\n%s", name, args, err, out)
		}
	}
	inRampFolder(t, standardSpecs())
	script("install_tool.sh", "v1")
	for _, c := range []struct{ model, spec, limit, want string }{
		{"ramp.onnx", "sat.vnnlib", "10", "sat\n((X_0 1.0)\n (Y_0 1.0))\n"},
		{"ramp.onnx", "one.vnnlib", "10.0", "sat\nA real [1,1]\n1.0\nU real []\n1.0\n"},
		{"[('p', 'ramp.onnx'), ('q', 'ramp.onnx')]", "rises.vnnlib", "10", "unsat\n"},
		{"ramp.onnx", "sat.vnnlib", "1e-9", "timeout\n"},
		{"ramp.onnx", "broken.vnnlib", "10", "error\n"},
	} {
		script("prepare_instance.sh", "v1", "ramps", c.model, c.spec)
		script("run_instance.sh", "v1", "ramps", c.model, c.spec, "the results", c.limit)
		if got := string(uint.Must(os.ReadFile("the results"))); got != c.want {
			t.Errorf("%s: got %q, want %q", c.spec, got, c.want)
		}
	}
}
