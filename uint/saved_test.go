package uint_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/uint"
)

const storedResults = "testdata/results-1"

// examples has a result of every kind, and a verdict of every shape, by the name of its file.
func examples(t *testing.T) map[string]uint.AnyResult {
	m, x := ramp(t), []float64{1, 0.5, 0.5}
	verify := func(p uint.Property) *uint.Result { return must(uint.Verify(m, p))(t) }
	violated := verify(uint.Perturbation(x, 0.5, "load"))
	bucket := uint.Step{
		Shift: []string{"load"}, Keep: []string{"a"}, State: map[string]uint.Interval{"tokens": {Min: 1, Max: 1}},
		Choose: map[string]uint.Interval{"refill": {Max: 0.25}}, Set: map[string]string{"tokens": "tokens + refill - out/2"},
	}
	listed := write(t, filepath.Join(t.TempDir(), "ramp.properties.json"), `{"uintlab": 1, "properties": [
		{"name": "bounded", "note": "by inspection", "formula": {"then": "out <= 6"}}, {"name": "small", "formula": {"when": "a >= 2", "then": "out <= 2"}}]}`)
	index := build(t, 1, uint.Description{Features: []uint.Feature{{Name: "key", Max: 1}}}, (*graph.Builder).Input)
	rows := must(uint.NewData([]string{"a", "load_1", "load_2", "out"}, [][]float64{{1, 0.5, 0, 1.125}, {0, 0, 0, 0}, {4, 0.25, 0, 3}}, uint.Label("out")))(t)
	return map[string]uint.AnyResult{
		"verify":            violated,
		"verify-holds":      must(uint.Verify(m, uint.Formula("a <= 1", "out <= 3"), uint.NoMargin()))(t),
		"verify-parts":      verify(uint.All(uint.Formula("a > 5 && a < 4", "out < 0"), uint.Agrees(m), uint.Monotone{Lower: "load_1"})),
		"verify-entries":    verify(uint.ErrorBound(m.Samples, [][]float64{{1}, {1}, {1}}, 0.25)),
		"verify-trace":      verify(uint.Always(uint.Near(x, 0), bucket, uint.Where("tokens > 0.125"), 4)),
		"sweep":             must(uint.SweepEpsilon(m, x, []float64{0.01, 0.5}, uint.ByGroup()))(t),
		"check":             must(uint.Check(m, listed))(t),
		"replay":            must(uint.Replay(m, violated))(t),
		"range":             must(uint.OutputRange(m, uint.Where("a <= 2")))(t),
		"change":            must(uint.GreatestChange(m, uint.Robust{Vary: "load", Epsilon: 0.125}))(t),
		"radius":            must(uint.Radius(m, x))(t),
		"importance":        must(uint.Importance(m, x))(t),
		"sensitivity":       must(uint.Sensitivity(m, x, 0.125))(t),
		"anchor":            must(uint.Anchor(m, x))(t),
		"anchor_ranges":     must(uint.AnchorRanges(m, x))(t),
		"counterfactual":    must(uint.Counterfactual(m, x, uint.Decides(1.75), uint.Distance(uint.LInf)))(t),
		"boundary":          must(uint.Boundary(m, x, "load_1", "load_2"))(t),
		"probability":       must(uint.Probability(index, uint.Formula("true", "y0 < 0.25")))(t),
		"units":             must(uint.CountUnits(index, uint.Formula("true", "y0 < 0.3"), 4))(t),
		"rates":             must(uint.FilterRates(m, uint.Where("out > 1.03"), m.Samples, m.Samples[:2]))(t),
		"share":             must(uint.CertifiedAccuracy(m, rows, []float64{0, 0.125}))(t),
		"global_importance": must(uint.GlobalImportance(m, rows))(t),
		"envelope":          must(uint.Envelope(m, rows, uint.Formula("true", "out < 3")))(t),
		"worst_error":       must(uint.WorstError(index, []float64{0.25, 0.5}, []float64{0, 1}))(t),
	}
}

func TestEveryResultIsStoredAndComesBackWhole(t *testing.T) {
	seen := map[reflect.Type]bool{}
	for name, r := range examples(t) {
		path, example := filepath.Join(t.TempDir(), "r.json"), filepath.Join(storedResults, name+".json")
		must(0, uint.SaveResult(r, path))(t)
		if loaded := must(uint.LoadResult(path))(t); !reflect.DeepEqual(loaded, r) {
			t.Errorf("%s was\n%#v\nand is\n%#v", name, r, loaded)
		}
		// As a value, too, and inside something else.
		text := must(json.Marshal([]any{reflect.ValueOf(r).Elem().Interface()}))(t)
		again := reflect.New(reflect.SliceOf(reflect.TypeOf(r)))
		if err := json.Unmarshal(text, again.Interface()); err != nil || !bytes.HasPrefix(text, []byte(`[{"uintlab":1,`)) || !reflect.DeepEqual(again.Elem().Index(0).Interface(), r) {
			t.Errorf("%s needs its own MarshalJSON and UnmarshalJSON: %v", name, err)
		}
		if _, err := os.Stat(example); errors.Is(err, fs.ErrNotExist) && *uint.Store {
			must(0, uint.SaveResult(r, example))(t)
		} else if err != nil {
			t.Errorf("%v: run go test ./uint -run Stored -store", err)
		}
		seen[reflect.TypeOf(r)] = true
	}
	for kind, r := range uint.ResultKinds() {
		if !seen[reflect.TypeOf(r)] {
			t.Errorf("examples has no result of the kind %s", kind)
		}
	}
}

// The files are as a release wrote them, and never change.
func TestEveryStoredResultStillLoads(t *testing.T) {
	paths := must(filepath.Glob(storedResults + "/*.json"))(t)
	for _, path := range paths {
		r, err := uint.LoadResult(path)
		if err != nil {
			t.Errorf("%v; a field that earlier files lack needs the tag `json:\",omitzero\"`", err)
			continue
		}
		var stored, kept any
		must(0, json.Unmarshal(must(os.ReadFile(path))(t), &stored))(t)
		if must(0, json.Unmarshal(must(json.Marshal(r))(t), &kept))(t); !reflect.DeepEqual(stored, kept) || !strings.Contains(r.String(), "model toy") {
			t.Errorf("%s has become %v, and prints as\n%s", path, kept, r)
		}
	}
	if len(paths) < len(uint.ResultKinds()) {
		t.Errorf("only %d examples are stored", len(paths))
	}
	holds := must(uint.LoadResult(storedResults + "/verify-holds.json"))(t).(*uint.Result)
	if holds.Verdict != uint.Holds || holds.Margin != (uint.Bracket{Upper: math.Inf(1)}) || holds.Region[0] != (uint.Interval{Max: 1}) || holds.Model.Rule != uint.WithinTolerance {
		t.Errorf("the proof has become %#v", holds)
	}
}

func TestThePartsOfAResultMarshalWithTheirInfinities(t *testing.T) {
	r := must(uint.Importance(ramp(t), []float64{1, 0.5, 0.5}))(t)
	text := must(json.Marshal(r.Ranking))(t)
	var ranking []uint.Attack
	if must(0, json.Unmarshal(text, &ranking))(t); !reflect.DeepEqual(ranking, r.Ranking) || !bytes.Contains(text, []byte(`"upper":"Infinity"`)) {
		t.Errorf("%s came back as %v", text, ranking)
	}
}

func TestABadResultFileGetsOneMessage(t *testing.T) {
	good, path := string(must(os.ReadFile(storedResults+"/verify.json"))(t)), filepath.Join(t.TempDir(), "r.json")
	with := func(old, text string) string { return strings.Replace(good, old, text, 1) }
	for text, cause := range map[string]string{
		with(`"uintlab": 1`, `"uintlab": 2`): "a newer release saved this result, in format 2",

		with(`"uintlab": 1`, `"uintlab": "1"`):      "damaged",
		with(`"verify"`, `"envelope_of_time"`):      `no result of the kind "envelope_of_time": if a newer one saved it, upgrade`,
		with(`"nearest"`, `"farthest"`):             `there is no key "farthest"`,
		with(`"violated"`, `"violate"`):             "result.verdict: expected one of unknown, holds",
		with(`"verdict": "violated",`, ``):          `the key "verdict" is missing`,
		with(`{"input": [1, `, `{"input": [`):       "do not fit together",
		good[:len(good)/2]:                          "cut short",
		good + good:                                 "this is not JSON",
		`{"uintlab":1,"kind":"verify","result":[]}`: "expected an object",
		`{"uintlab": 2, "features": []}`:            "no saved result",
		`{"uintlab":1,"kind":"radius","sha256":""}`: "no saved result",
		"[]": "one JSON object",
		"":   "empty",
	} {
		_, err := uint.LoadResult(write(t, path, text))
		if refuses(t, cause)(nil, err); err != nil && (!strings.HasPrefix(err.Error(), path+": ") || strings.Contains(err.Error(), "\n")) {
			t.Errorf("the message is %q", err)
		}
	}
	onWindows := must(uint.LoadResult(write(t, path, "\ufeff"+strings.ReplaceAll(good, "\n", "\r\n"))))(t)
	if want := must(uint.LoadResult(storedResults + "/verify.json"))(t); !reflect.DeepEqual(onWindows, want) {
		t.Errorf("with a byte-order mark it is %v", onWindows)
	}
	refuses(t, "holds a *uint.Result, and not a *uint.Sweep")(nil, json.Unmarshal([]byte(good), new(uint.Sweep)))
}

func TestSavingAResultLosesNothing(t *testing.T) {
	r, description := must(uint.Radius(ramp(t), []float64{1, 0.5, 0.5}))(t), `{"uintlab": 2, "tolerance": 1}`
	path := write(t, filepath.Join(t.TempDir(), "ramp.json"), description)
	if refuses(t, "another of UINT Lab's files")(nil, uint.SaveResult(r, path)); string(must(os.ReadFile(path))(t)) != description {
		t.Error("the description was replaced")
	}
	path = filepath.Join(t.TempDir(), "r.json")
	must(0, errors.Join(uint.SaveResult(r, path), uint.SaveResult(r, path)))(t)
	r.Reason = 99
	refuses(t, "99 is no Reason")(nil, uint.SaveResult(r, path))
	refuses(t, "is nil")(nil, uint.SaveResult((*uint.Result)(nil), path))
	refuses(t, "none of UINT Lab's results")(nil, uint.SaveResult(&uint.SlopeResult{}, path))
	must(uint.LoadResult(path))(t)
}

func ExampleSaveResult() {
	folder := uint.Must(os.MkdirTemp("", "example"))
	defer func() { _ = os.RemoveAll(folder) }()
	path := filepath.Join(folder, "range.json")
	uint.Must(0, uint.SaveResult(uint.Must(uint.Verify(echo(), uint.Formula("x0 >= 0.5", "y0 > 0"), uint.NoMargin())), path))
	r := uint.Must(uint.LoadResult(path)).(*uint.Result)
	fmt.Println(r.Verdict, r.Margin.Upper)
	// Output: holds +Inf
}
