package uint_test

import (
	"crypto/sha256"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	"github.com/uintlab/uintlab/internal/bridge"
	"github.com/uintlab/uintlab/internal/onnx"
	"github.com/uintlab/uintlab/internal/testenv"
	"github.com/uintlab/uintlab/uint"
)

// saved writes ramp's network as ramp.onnx, with the given files beside it.
func saved(t *testing.T, beside map[string]string) string {
	folder := t.TempDir()
	for name, content := range beside {
		write(t, filepath.Join(folder, name), content)
	}
	return write(t, filepath.Join(folder, "ramp.onnx"), string(must(onnx.Encode(bridge.Graph(ramp(t)), onnx.Meta{}))(t)))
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
			{Name: "level", Unit: "Mbit/s", Max: 4, Values: []float64{0, 1, 2, 4}},
			{Name: "load_2", Group: "load", Step: 2, Max: 1},
			{Name: "load_1", Group: "load", Step: 1, Min: 0.25, Max: 0.5},
		},
		Outputs: []uint.Output{{Name: "rate", Unit: "%"}}, Rule: uint.WithinTolerance, Tolerance: 0.25,
		Samples: [][]float64{{1, 0.5, 0.5}, {4, 1, 0.25}},
	}
	for range 2 {
		m := must(uint.Load(path))(t)
		if got := m.Description(); !reflect.DeepEqual(got, want) {
			t.Fatalf("got %+v", got)
		}
		must(0, m.SaveDescription(filepath.Join(filepath.Dir(path), "ramp.json")))(t)
	}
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
		`{"tolerance": 1}`:                         `add "uintlab": 1`,
		`{"uintlab": 2, "colour": 1}`:              "its format is 2",
		`{"uintlab": 1, "allowance": 1}`:           `unknown field "allowance"`,
		`{"uintlab": 1, "tolerance": "1"}`:         `line 1: "tolerance" cannot hold this string`,
		`{"uintlab": 1, "rule": "max"}`:            "must be argmax, argmin or tolerance",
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

func TestLoadReadsNNetInNormalisedUnits(t *testing.T) {
	const network = "1,1,1,1,\n1,1,\n0,\n0.0,\n10.0,\n5.0,0.0,\n10.0,1.0,\n3.0,\n1.0,\n"
	m := must(uint.Load(write(t, filepath.Join(t.TempDir(), "line.NNET"), network)))(t)
	if y := must(m.Eval([]float64{0.5}))(t); y[0] != 2.5 || m.Features[0].Min != -0.5 || m.Features[0].Max != 0.5 {
		t.Errorf("got %v and %+v", y, m.Features)
	}
}

func TestLoadReadsTheNodesThatADescriptionNames(t *testing.T) {
	frozen := must(os.ReadFile(testenv.Published(t, "sngroup-xmu/UINT/model_file/aurora/aurora0.pb")))(t)
	folder := t.TempDir()
	write(t, filepath.Join(folder, "a.json"), `{"uintlab": 1, "input_node": "input/Ob", "output_node": "model/pi/add"}`)
	m, reference := must(uint.Load(write(t, filepath.Join(folder, "a.pb"), string(frozen))))(t), published(t, "aurora0")
	if got := must(m.Eval(reference.Sample(0)))(t); math.Abs(got[0]-3.56857822) > 1e-8 || m.SHA256 != reference.SHA256 {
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
