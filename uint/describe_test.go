package uint_test

import (
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/uintlab/uintlab/uint"
	"github.com/uintlab/uintlab/viz"
)

func TestOneDescriptionGivesTextCardTableAndJSON(t *testing.T) {
	r := &uint.SlopeResult{
		Run:      uint.Run{Model: uint.Info{Name: "toy", Outputs: []uint.Output{{Name: "a<b"}}}},
		Steepest: uint.Bracket{Lower: 2, Upper: math.Inf(1)}, Reason: uint.TimedOut,
	}
	saved := func(name string) string {
		path := filepath.Join(t.TempDir(), name)
		if err := viz.Save(r, path); err != nil {
			t.Fatal(err)
		}
		return string(must(os.ReadFile(path))(t))
	}
	for form, parts := range map[string][]string{
		r.String():      {"Steepest slope\nslope: at least 2\n", "  a<b     [2, ∞]\nnot finished: the time limit was reached\nmodel toy (your own file)"},
		saved("r.html"): {"unfinished", "Steepest slope", "at least 2", ">a&lt;b</td>", "toy, your own file"},
		saved("r.csv"):  {"output,slope lower,slope upper\na<b,2,Inf\n"},
		string(must(json.Marshal(r.Summary().Answer))(t)): {`{"lower":2,"upper":null,"uintlab":1,"reason":"the time limit was reached","model":"toy","origin":"file",`},
	} {
		for _, part := range parts {
			if !strings.Contains(form, part) {
				t.Errorf("%q is not in:\n%s", part, form)
			}
		}
	}
	if _, err := viz.PlotOf(r); err == nil || !strings.Contains(err.Error(), "nothing to plot") {
		t.Errorf("error %v", err)
	}
}

func TestTextAndPictureShowTheSameFeatures(t *testing.T) {
	model := uint.Info{Features: []uint.Feature{{Name: "idle", Max: 1}, {Name: "near", Max: 10}, {Name: "far", Max: 1}}}
	witness := &uint.Point{Input: []float64{0, 2, 0.5}}
	for want, reference := range map[string]*uint.Point{"near far": nil, "far near": {Input: []float64{0, 1, 0}}} {
		r := &uint.Result{Run: uint.Run{Model: model}, Outcome: uint.Outcome{Verdict: uint.Violated, Witness: witness, Reference: reference}}
		var listed, drawn []string
		for line := range strings.Lines(r.String()) {
			if strings.HasPrefix(line, "  ") {
				listed = append(listed, strings.Fields(line)[0])
			}
		}
		for _, tick := range must(viz.PlotOf(r))(t).Y.Tick.Marker.Ticks(0, 0) {
			drawn = append(drawn, strings.TrimSpace(tick.Label))
		}
		if strings.Join(listed, " ") != want || strings.Join(drawn, " ") != want {
			t.Errorf("the text lists %v and the picture draws %v, want %s", listed, drawn, want)
		}
	}
}
