package datasets_test

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/uintlab/uintlab/datasets"
	"github.com/uintlab/uintlab/internal/testkit/testenv"
	"github.com/uintlab/uintlab/models"
	"github.com/uintlab/uintlab/uint"
)

const repository = "Khoury-srg/NN4SysBench"

var expected = map[string]uint.Verdict{"sat": uint.Violated, "unsat": uint.Holds}

// referenceCases returns the reference's rows of one availability, and gives the test a cache of its own.
func referenceCases(t testing.TB, availability string) []map[string]string {
	rows := testenv.Rows(t, testenv.Reference("nn4sysbench/instances.csv"))
	t.Setenv("UINTLAB_CACHE", t.TempDir())
	return slices.DeleteFunc(rows, func(row map[string]string) bool { return row["availability"] != availability })
}

type counterexample struct {
	ONNX, VNNLIB string
	Input        []float64
}

// verifyPresent decides the cases from their files, and returns the counterexamples.
func verifyPresent(t testing.TB, rows []map[string]string) (found []counterexample) {
	root := testenv.Published(t, repository)
	for _, row := range rows {
		model, spec := filepath.Join(root, row["onnx"]), filepath.Join(root, row["vnnlib"])
		r, err := uint.Verify(uint.Must(uint.Load(model)), uint.Spec(spec), uint.NoMargin(), uint.TimeLimit(0))
		if err != nil || r.Verdict != expected[row["expected"]] {
			t.Errorf("%s with %s: error %v, result %v; want %s", row["onnx"], row["vnnlib"], err, r, row["expected"])
		} else if r.Witness != nil {
			found = append(found, counterexample{model, spec, r.Witness.Input})
		}
	}
	return found
}

func TestPresentCasesGetTheirVerdicts(t *testing.T) {
	rows := referenceCases(t, "present")
	found := verifyPresent(t, rows)
	if len(rows) != 322 || len(found) != 115 {
		t.Fatalf("%d cases, %d counterexamples", len(rows), len(found))
	}
	t.Run("counterexamples replay in onnxruntime", func(t *testing.T) {
		python := os.Getenv("UINTLAB_TEST_PYTHON")
		if python == "" {
			testenv.Skip(t, "needs onnxruntime: set UINTLAB_TEST_PYTHON to a Python that has it")
		}
		// One more, on a case that holds, shows that the replay can fail.
		safe := counterexample{filepath.Join(filepath.Dir(found[0].ONNX), "aurora_big_simple.onnx"), found[0].VNNLIB, found[0].Input}
		replay := exec.CommandContext(t.Context(), python, "testdata/replay.py")
		replay.Stdin, replay.Stderr = bytes.NewReader(uint.Must(json.Marshal(append(found, safe)))), os.Stderr
		out, err := replay.Output()
		if want := strings.Repeat("ok\n", len(found)) + "Y_0 >= 0\n"; err != nil || string(out) != want {
			t.Errorf("error %v, output:\n%s", err, out)
		}
	})
}

func BenchmarkPresentCases(b *testing.B) {
	rows := referenceCases(b, "present")
	for b.Loop() {
		verifyPresent(b, rows)
	}
}

func TestRebuiltCasesAreProved(t *testing.T) {
	want, proved := len(referenceCases(t, "rebuild")), 0
	for _, b := range datasets.Suite() {
		for _, c := range b.Cases {
			if c.Availability != datasets.Rebuild {
				continue
			}
			m, p, err := c.Load()
			if err != nil {
				t.Fatal(err)
			}
			if r, err := uint.Verify(m, p, uint.NoMargin(), uint.TimeLimit(0)); err != nil || r.Verdict != uint.Holds {
				t.Errorf("%s: error %v, result %v", c.VNNLIB, err, r)
			}
			proved++
		}
	}
	if proved != want || want != 23 {
		t.Errorf("%d of %d cases were run", proved, want)
	}
}

func TestTemplatesFitTheShippedModels(t *testing.T) {
	t.Setenv("UINTLAB_CACHE", t.TempDir())
	t.Setenv("UINTLAB_MIRROR", t.TempDir()) // nothing published is needed
	data := map[string]models.Data{}
	for _, template := range datasets.Templates() {
		name, _, _ := strings.Cut(strings.Replace(template.Name, "decima", "scheduler", 1), "-")
		if data[name].X == nil {
			data[name] = uint.Must(models.Examples(name))
		}
		g, err := datasets.Generate(datasets.Recipe{
			Template: template.Name, Model: uint.Must(models.Load(name)), Inputs: data[name].X, Targets: data[name].Y, Count: 3, Free: 4,
		})
		if err != nil {
			t.Error(err)
			continue
		}
		for _, c := range uint.Must(uint.VerifyAll(g.Model, g.Properties, uint.NoMargin(), uint.TimeLimit(0))).Cells {
			if c.Verdict != uint.Holds && c.Verdict != uint.Violated || g.Model.Origin != uint.Shipped {
				t.Errorf("%v: %s is %s (%s)", g, c.Statement, c.Verdict, c.Reason)
			}
		}
	}
}

// BenchmarkStandIn reports the memory that the process took from the system, so run it alone.
func BenchmarkStandIn(b *testing.B) {
	testenv.Published(b)
	b.Setenv("UINTLAB_CACHE", b.TempDir())
	for b.Loop() {
		g := uint.Must(datasets.Generate(datasets.Recipe{Template: "cardinality", Size: "stand-in", Count: 1, Entries: 500}))
		r := uint.Must(uint.Verify(g.Model, g.Properties[0], uint.NoMargin(), uint.TimeLimit(0)))
		if r.Verdict != uint.Holds {
			b.Fatal(r)
		}
	}
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	b.ReportMetric(float64(memory.Sys)/1e6, "MB")
}
