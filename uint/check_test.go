package uint_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/uintlab/uintlab/uint"
)

// The file is as format 1 has it, and never changes.
func TestAFileOfPropertiesSaysWhatTheSameCallsDo(t *testing.T) {
	m, x := ramp(t), []float64{1, 0.5, 0.5}
	network := saved(t, map[string]string{
		"all.json":    string(must(os.ReadFile("testdata/properties-1.json"))(t)),
		"ramp.vnnlib": "(declare-const X_0 Real)(declare-const X_1 Real)(declare-const X_2 Real)(declare-const Y_0 Real)(assert (>= Y_0 7))",
	})
	path := filepath.Join(filepath.Dir(network), "all.json")
	spend := uint.Step{
		Shift: []string{"load"}, Keep: []string{"a"}, Choose: map[string]uint.Interval{"load": {Max: 1}, "cost": {Max: 2}}, Whole: []string{"cost"},
		State: map[string]uint.Interval{"spent": {}}, Set: map[string]string{"spent": "ifelse(out > 0.5, cost, 0)"},
	}
	want := []*uint.Result{
		settled(t, m, uint.Formula("a <= 1", "out <= 2.5"), uint.Holds),
		settled(t, m, uint.Implies(uint.And(uint.Near(x, 0.25, "load"), uint.Where("load_1 > 0.6")), uint.Where("out <= 1.25")), uint.Violated),
		settled(t, m, uint.Perturbation(x, 0.25, "load_1"), uint.Holds, uint.Tolerance(0.75)),
		settled(t, m, uint.Perturbation(x, 0.25, "load_1"), uint.Violated),
		settled(t, m, uint.Missing(m.Sample(2), "load_2"), uint.Holds, uint.Tolerance(0.125)),
		settled(t, m, uint.Monotone{Raise: "a", Lower: "load_1", Output: "out", Tolerance: 2.5, Within: uint.Where("a >= 1")}, uint.Holds),
		settled(t, m, uint.Robust{Vary: "load", Epsilon: 0.125, Output: "out", Change: 0.2, Within: uint.Where("a == 2")}, uint.Violated),
		settled(t, m, uint.TwoRuns{Vary: "load_1", Within: uint.Where("a <= 1"), Given: "second_load_1 <= first_load_1", Then: "second_out <= first_out + 0.1"}, uint.Holds),
		settled(t, m, uint.Agrees(must(uint.Load(network))(t), uint.Where("a <= 2")), uint.Holds, uint.Tolerance(0.001)),
		settled(t, m, uint.Always(uint.Where("a == 0"), spend, uint.Where("spent <= 2"), uint.Forever), uint.Holds),
		settled(t, m, uint.Eventually(uint.Near(x, 0), uint.Step{Keep: []string{"a"}, Carry: map[string]string{"load_1": "out"}}, uint.Where("out < 0.5"), 3), uint.Violated),
		settled(t, m, uint.Spec(filepath.Join(filepath.Dir(network), "ramp.vnnlib")), uint.Holds),
	}
	r, named := must(uint.Check(m, path))(t), must(uint.ReadProperties(m, path))(t)
	if r.Verdict != uint.Violated || len(r.Checks) != len(want) || len(named) != len(want) || r.Checks[0].Note == "" || r.RealArithmetic || r.Model.Tolerance != 0.25 {
		t.Fatal(r)
	}
	for i, p := range r.Checks {
		for _, got := range []*uint.Result{p.Result, must(uint.Verify(m, named[p.Name]))(t)} {
			if got.Verdict != want[i].Verdict || got.Statement != want[i].Statement || got.RealArithmetic != want[i].RealArithmetic {
				t.Errorf("%s: got %v\nwant %v", p.Name, got, want[i])
			}
		}
	}
}

func listing(t *testing.T, entries ...string) string {
	return write(t, filepath.Join(t.TempDir(), "p.json"), "{\"uintlab\": 1, \"properties\": [\n"+strings.Join(entries, ",\n")+"\n]}")
}

func TestAFileHoldsOnlyIfEveryPropertyDoes(t *testing.T) {
	var many []string
	for i := range 40 {
		many = append(many, fmt.Sprintf(`{"name": "bound %d", "formula": {"then": "out <= %d"}}`, i, 6+i))
	}
	vacuous, violated := `{"name": "v", "formula": {"when": "a > 2 && a < 1", "then": "out < 0"}}`, `{"name": "x", "formula": {"then": "out < 1"}}`
	for want, entries := range map[uint.Verdict][]string{uint.Holds: many, uint.Vacuous: {many[0], vacuous}, uint.Violated: {violated, vacuous}} {
		r := must(uint.Check(ramp(t), listing(t, entries...)))(t)
		if r.Verdict != want || !strings.Contains(r.String(), r.Checks[len(entries)-1].Name) {
			t.Errorf("want %v, and every name, in %v", want, r)
		}
	}
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	if r := must(uint.Check(ramp(t), listing(t, many...), uint.Context(ended)))(t); r.Verdict != uint.Unknown || r.Checks[39].Result.Reason != uint.Interrupted {
		t.Error(r)
	}
}

func TestAMistakeInAFileOfPropertiesHasItsPlace(t *testing.T) {
	const good = `{"name": "first", "formula": {"then": "out <= 6"}}`
	for entry, cause := range map[string]string{
		good: `line 3, "first": the property on line 2 has the same name`,
		`{"name": "b", "formula": {"whenn": "a < 1", "then": "out < 1"}}`: `line 3, properties[1].formula: there is no key "whenn"; the nearest names are when`,
		`{"name": "b", "formula": {"when": "", "then": "out < 1"}}`:       `line 3, "b": the formula "": column 1: the formula is empty`,
		`{"name": "b", "formula": {"then": "out < 1", "then": "true"}}`:   `the key "then" is given twice`,
		`{"name": "b", "formula": {"when": "a < 1"}}`:                     `line 3, properties[1].formula: the key "then" is missing`,
		`{"name": "b", "formula": {"then": "ot < 1"}}`:                    `line 3, "b": the formula "ot < 1": column 1: toy has no feature, group or output "ot"`,
		`{"name": "b", "monotonic": {"raise": "a"}}`:                      `the nearest names are monotone`,
		`{"name": "b"}`: `line 3, "b": it claims nothing: give it one of the keys formula, perturbation`,
		`{"name": " ", "monotone": {"raise": "a"}}`:                                             `line 3: the name is empty`,
		`{"monotone": {"raise": "a"}}`:                                                          `the key "name" is missing`,
		`{"name": "b", "monotone": {"raise": "a"}, "formula": {"then": "true"}}`:                `it has both "formula" and "monotone"`,
		`{"name": "b", "perturbation": {"sample": 0}}`:                                          `the key "epsilon" is missing`,
		`{"name": "b", "perturbation": {"sample": 0, "epsilon": "0.1"}}`:                        `properties[1].perturbation.epsilon: expected a number, and found "0.1"`,
		`{"name": "b", "missing": {"sample": 3}}`:                                               `there is no sample 3: toy has 3 samples`,
		`{"name": "b", "missing": {}}`:                                                          `give either "sample" or "input"`,
		`{"name": "b", "missing": {"sample": 0, "features": []}}`:                               `"features" is empty`,
		`{"name": "b", "missing": {"input": [1, 2]}}`:                                           `the input has 2 values`,
		`{"name": "b", "missing": {"sample": 0, "tolerance": 0}}`:                               `"tolerance" is 0`,
		`{"name": "b", "agrees": {"model": "absent.onnx"}}`:                                     `absent.onnx: no such file`,
		`{"name": "b", "always": {"then": "true", "step": {}, "steps": 2.5}}`:                   `"steps" is 2.5`,
		`{"name": "b", "eventually": {"then": "true", "step": {}, "steps": "forever"}}`:         `only Always can go on`,
		`{"name": "b", "always": {"then": "true", "step": {"choose": {"a": [1]}}, "steps": 2}}`: `step.choose.a: expected a list of 2`,
		good + ",": `line 4: this is not JSON`,
	} {
		path := listing(t, good, entry)
		_, err := uint.Check(ramp(t), path)
		refuses(t, cause)(nil, err)
		refuses(t, path+": line ")(nil, err)
	}
	for text, cause := range map[string]string{
		`{"uintlab": 2, "properties": [{"new": 1}]}`: "needs a newer release",
		`{"properties": []}`:                         `add "uintlab": 1`,
		`{"uintlab": 1, "properties": []}`:           "it would check nothing",
		`{"uintlab": 2, "features": []}`:             "no file of properties",
	} {
		refuses(t, cause)(uint.ReadProperties(ramp(t), write(t, filepath.Join(t.TempDir(), "p.json"), text)))
	}
}
