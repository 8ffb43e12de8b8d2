package uint_test

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/uintlab/uintlab/internal/formats/onnx"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/testkit/testenv"
	"github.com/uintlab/uintlab/uint"
)

// saved writes ramp's network as ramp.onnx, with the given files beside it.
func saved(t *testing.T, beside map[string]string) string {
	folder := t.TempDir()
	for name, content := range beside {
		write(t, filepath.Join(folder, name), content)
	}
	return write(t, filepath.Join(folder, "ramp.onnx"), string(must(onnx.Encode(uint.GraphOf(ramp(t)), onnx.Meta{}))(t)))
}

func TestLoadWithoutADescription(t *testing.T) {
	path := saved(t, map[string]string{"ramp.json": `{"modelTopology": "another program's file"}`})
	m := must(uint.Load(path))(t)
	sum := fmt.Sprintf("%x", sha256.Sum256(must(os.ReadFile(path))(t)))
	if m.Name != "ramp" || m.Origin != uint.UserFile || m.SHA256 != sum || m.Features[2].Name != "x2" || !math.IsInf(m.Features[2].Max, 1) {
		t.Errorf("got %+v", m.Info)
	}
	if y := must(m.Eval([]float64{3, 7, 1}))(t); !slices.Equal(y, []float64{4}) {
		t.Errorf("got the output %v, want 4", y)
	}
}

func TestFormat1StillOpensAndIsSavedAlike(t *testing.T) {
	path := saved(t, map[string]string{"ramp.json": "\ufeff" + string(must(os.ReadFile("testdata/description-1.json"))(t))})
	want := uint.Description{
		Name: "ramp",
		Features: []uint.Feature{
			{Name: "level", Unit: "Mbit/s", Max: 4, Values: []float64{0, 1, 2, 4}, Observed: uint.Interval{Min: 1, Max: 4}},
			{Name: "load_2", Group: "load", Step: 2, Max: 1, Observed: uint.Interval{Min: 0.5, Max: 1}},
			{Name: "load_1", Group: "load", Step: 1, Min: math.Inf(-1), Max: math.Inf(1), Observed: uint.Interval{Min: 0.25, Max: 0.5}},
		},
		Outputs: []uint.Output{{Name: "rate", Unit: "%"}}, Rule: uint.WithinTolerance, Tolerance: 0.25,
		Samples: [][]float64{{1, 0.5, 0.5}, {4, 1, 0.25}},
	}
	for range 2 {
		m := must(uint.Load(path))(t)
		if got := m.Description(); !reflect.DeepEqual(got, want) || m.Features[2].Min != 0.25 || m.Features[2].Max != 0.5 {
			t.Fatalf("got %+v", got)
		}
		must(0, m.SaveDescription(filepath.Join(filepath.Dir(path), "ramp.json")))(t)
	}
}

func TestFormat2Opens(t *testing.T) {
	m := must(uint.Load(saved(t, map[string]string{"ramp.json": string(must(os.ReadFile("testdata/description-2.json"))(t))})))(t)
	want := uint.Description{
		Name: "ramp", Decider: "output", Rule: uint.AboveThreshold, Threshold: 1.5, Outputs: []uint.Output{{Name: "score"}},
		Features: []uint.Feature{
			{Name: "depth", Max: math.Inf(1), Whole: true, Observed: uint.Interval{Min: 1, Max: 32}},
			{Name: "read", OneHot: "op", Max: 1, Values: []float64{0, 1}},
			{Name: "write", OneHot: "op", Max: 1, Values: []float64{0, 1}},
		},
	}
	if got := m.Description(); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v", got)
	}
}

// Format 1 saved the samples' range as a feature's own, and that must not become a limit.
func TestFormat1SavedNoLimitsFromData(t *testing.T) {
	const stored = `{"uintlab": 1, "name": "ramp", "rule": "tolerance", "tolerance": 1, "samples": [[1, 0, 0], [2, 0, 1]],
		"features": [{"name": "a", "min": 1, "max": 2}, {"name": "b", "min": 0, "max": 0, "values": [0]}, {"name": "c", "min": 0, "max": 5}]}`
	m := must(uint.Load(saved(t, map[string]string{"ramp.json": stored})))(t)
	settled(t, m, uint.Formula("a >= 1 && a <= 50 && b == 3", "y0 < 20"), uint.Violated)
	settled(t, m, uint.Formula("c >= 1 && c <= 50", "y0 < 20"), uint.Holds)
}

func TestDataGivesNamesRangesAndSamples(t *testing.T) {
	const data = "p,q,r,label\n1,5,0.5,7\n3,5,-1,8\n"
	path := saved(t, map[string]string{"data.csv": data})
	csv, bare := filepath.Join(filepath.Dir(path), "data.csv"), must(uint.Load(path))(t)
	refuses(t, "4 columns of numbers")(bare.WithData(csv))
	m := must(bare.WithData(csv, "r", "q", "p"))(t)
	if f := m.Features[0]; f.Name != "r" || f.Min != -1 || f.Max != 0.5 || !slices.Equal(m.Sample(1), []float64{-1, 5, 3}) {
		t.Errorf("got %+v and the samples %v", f, m.Samples)
	}
	described := `{"uintlab": 1, "data": "data.csv", "features": [{"name": "q"}, {"name": "p", "min": 0, "max": 9}, {"name": "r"}]}`
	m = must(uint.Load(saved(t, map[string]string{"data.csv": data, "ramp.json": described})))(t)
	if m.Features[1].Max != 9 || m.Features[2].Max != 0.5 || !slices.Equal(m.Sample(0), []float64{5, 1, 0.5}) {
		t.Errorf("got %+v and the samples %v", m.Features, m.Samples)
	}
}

func TestBadDescriptionsAreRefusedWithTheCause(t *testing.T) {
	for content, cause := range map[string]string{
		"{\n\"uintlab\": 1,\n}":                    "ramp.json: line 3: this is not JSON",
		`[]`:                                       "one JSON object",
		`{"tolerance": 1}`:                         `add "uintlab": 2`,
		`{"uintlab": 3, "colour": 1}`:              "its format is 3",
		`{"uintlab": 1, "allowance": 1}`:           `unknown field "allowance"`,
		`{"uintlab": 1, "tolerance": "1"}`:         `line 1: "tolerance" cannot hold this string`,
		`{"uintlab": 1, "rule": "max"}`:            "must be argmax, argmin, tolerance or threshold",
		`{"uintlab": 1, "rule": "argmax"}`:         "needs several outputs",
		`{"uintlab": 1, "features": [{}]}`:         "has 1 feature, but the network has 3 inputs",
		`{"uintlab": 1, "samples": [[1, 2]]}`:      "sample 0 has 2 values",
		`{"uintlab": 1, "samples": [[1,2,null]]}`:  "value 2 of sample 0",
		`{"uintlab": 1, "data": "absent.csv"}`:     "absent.csv",
		`{"uintlab":1, "outputs":[{"name":"x1"}]}`: `"x1" is used twice`,

		`{"uintlab": 1, "features": [{"min": 2, "max": 1}, {}, {}]}`: "range [2, 1] is empty",
		`{"uintlab": 1, "features": [{"group": "x1"}, {}, {}]}`:      "used for a group",
	} {
		refuses(t, cause)(uint.Load(saved(t, map[string]string{"ramp.json": content})))
	}
}

func TestANNetModelHasOneSystemOfUnits(t *testing.T) {
	const network = "1,1,1,1,\n1,1,\n0,\n0.0,\n10.0,\n5.0,100.0,\n10.0,2.0,\n3.0,\n1.0,\n"
	// Format 1 was in normalised units wherever a description had numbers that fit them.
	for description, want := range map[string]struct{ x, y, least float64 }{
		`{"uintlab": 2}`:                        {10, 105, 0},
		`{"uintlab": 2, "units": "normalised"}`: {0.5, 2.5, -0.5},
		`{"uintlab": 1, "tolerance": 1}`:        {0.5, 2.5, -0.5},
		`{"uintlab": 1, "samples": [[-0.25]]}`:  {0.5, 2.5, -0.5},
		`{"uintlab": 1, "data": "small.csv"}`:   {0.5, 2.5, -0.5},
		`{"uintlab": 1, "data": "large.csv"}`:   {10, 105, 0},
		`{"uintlab": 1, "samples": [[7]]}`:      {10, 105, 0},
	} {
		folder := t.TempDir()
		path, beside := write(t, filepath.Join(folder, "line.NNET"), network), write(t, filepath.Join(folder, "line.json"), description)
		write(t, filepath.Join(folder, "small.csv"), "-0.25\n")
		write(t, filepath.Join(folder, "large.csv"), "7\n")
		for range 2 {
			m := must(uint.Load(path))(t)
			if y := must(m.Eval([]float64{want.x}))(t); y[0] != want.y || m.Features[0].Min != want.least || m.Features[0].Max != want.x {
				t.Errorf("%s: got %v and %+v", description, y, m.Features)
			}
			must(0, m.SaveDescription(beside))(t)
		}
	}
}

func TestLoadReadsTheNodesThatADescriptionNames(t *testing.T) {
	frozen := must(os.ReadFile(testenv.Published(t, "sngroup-xmu/UINT/model_file/aurora/aurora0.pb")))(t)
	folder := t.TempDir()
	write(t, filepath.Join(folder, "a.json"), `{"uintlab": 1, "input_node": "input/Ob", "output_node": "model/pi/add"}`)
	m, reference := must(uint.Load(write(t, filepath.Join(folder, "a.pb"), string(frozen))))(t), published(t, "aurora0")
	if got := exactly(t, m, reference.Sample(0)); math.Abs(got[0]-3.56857822) > 1e-8 || m.SHA256 != reference.SHA256 {
		t.Errorf("got %v with the checksum %s", got, m.SHA256)
	}
}

func TestFeaturesAreNamedInSeveralWays(t *testing.T) {
	m := ramp(t)
	for name, want := range map[string][]int{
		"a": {0}, "1": {1}, "load": {2, 1}, "load[0]": {2}, "load[-1:]": {1}, "load[:]": {2, 1}, "load_2 + a+load": {1, 0, 2},
	} {
		if got, err := m.Select(name); err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: got %v, %v, want %v", name, got, err, want)
		}
	}
	for _, name := range []string{"", "3", "-1", "load[]", "load[2]", "load[1:1]", "load[x]", "a+", "out"} {
		if got, err := m.Select(name); err == nil {
			t.Errorf("%q: got %v, want an error", name, got)
		}
	}
}

func TestAVeryWideNetworkIsRefused(t *testing.T) {
	b := graph.NewBuilder(1 << 25)
	refuses(t, "the limit is")(uint.ModelOfGraph(must(b.Finish(b.Slice(b.Input(), 0, 1)))(t), uint.Description{}, uint.UserFile, ""))
}

func TestANullIsNoLegalValue(t *testing.T) {
	path := filepath.Join(t.TempDir(), "n")
	write(t, path+".json", `{"uintlab": 1, "features": [{"values": [1, null]}]}`)
	refuses(t, "not a finite number")(uint.Load(write(t, path+".nnet", "1,1,1,1\r1,1\r0\r0\r1\r0,0\r1,1\r2\r0\r")))
}

func TestFilesThatAreNoModelAreNamed(t *testing.T) {
	for content, cause := range map[string]string{
		"version https://git-lfs.github.com/spec/v1\n": "a Git LFS pointer",
		"<!DOCTYPE html>\n<title>Not found</title>":    "an HTML page",
		"PK\x03\x04\x00\x00\x08\x08":                   "a PyTorch or Keras checkpoint",
		"\x80\x02\x8a\x0a":                             "a PyTorch checkpoint",
		"(declare-const X_0 Real)":                     "swapped",
	} {
		for _, name := range []string{"n.onnx", "n.pb", "n.nnet", "n.pt"} {
			refuses(t, cause)(uint.Load(write(t, filepath.Join(t.TempDir(), name), content)))
		}
		if cause != "swapped" {
			path := write(t, filepath.Join(t.TempDir(), "file"), content)
			refuses(t, cause)(uint.Verify(ramp(t), uint.Spec(path)))
			refuses(t, cause)(ramp(t).WithData(path))
		}
	}
	refuses(t, "swapped")(uint.Verify(ramp(t), uint.Spec(saved(t, nil))))
}

func TestAModelMayComeThroughAPipe(t *testing.T) {
	pipe := filepath.Join(t.TempDir(), "pipe")
	must(0, syscall.Mkfifo(pipe, 0o600))(t)
	network := must(os.ReadFile(saved(t, nil)))(t)
	go func() { _ = os.WriteFile(pipe, network, 0o600) }()
	if m := must(uint.Load(pipe))(t); len(m.Features) != 3 || m.SHA256 != "" {
		t.Errorf("got %+v", m.Info)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
	defer cancel()
	if _, err := uint.Load(pipe, uint.Context(ctx)); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("with nothing in the pipe, got %v", err)
	}
	refuses(t, "no use")(uint.Load(pipe, uint.Threads(1)))
}

// FuzzDescription checks that a description is refused by its file's name, or else is the same once saved.
func FuzzDescription(f *testing.F) {
	f.Add(`{"uintlab": 1, "features": [{"name": "a", "group": "g", "min": 0, "max": 1, "values": [1]}], "tolerance": 1, "samples": [[1]]}`)
	f.Add(`{"uintlab": 1, "rule": "argmax", "outputs": [{"name": "x0"}]}`)
	f.Add(`{"uintlab": 1.0, "name": "n", "rule": "Tolerance", "features": [{"step": 2, "unit": "s", "min": -1e3}], "outputs": [{"unit": "%"}], "samples": [[0], [2]]}`)
	path := filepath.Join(f.TempDir(), "n")
	write(f, path+".nnet", "1,1,1,1\n1,1\n0\n0\n1\n0,0\n1,1\n2\n0\n")
	f.Fuzz(func(t *testing.T, text string) {
		if strings.Contains(strings.ToLower(text), `"data`) {
			return // it names another file
		}
		write(t, path+".json", text)
		m, err := uint.Load(path + ".nnet")
		if err != nil {
			if !strings.Contains(err.Error(), "n.json: ") || strings.Contains(err.Error(), "internal error") {
				t.Errorf("the error names no file, or no cause: %v", err)
			}
			return
		}
		must(0, m.SaveDescription(path+".json"))(t)
		if again := must(uint.Load(path + ".nnet"))(t); !reflect.DeepEqual(again.Description(), m.Description()) {
			t.Errorf("got %+v, but %+v once saved", m.Description(), again.Description())
		}
	})
}
