package main

import (
	"math"
	"testing"

	"github.com/uintlab/uintlab/internal/testkit/testenv"
)

// A bracketJSON is read by the names that the command promises.
type bracketJSON struct {
	Lower      *float64      `json:"lower"`
	Upper      *float64      `json:"upper"`
	Importance []bracketJSON `json:"importance"`
}

// is compares both ends with numbers, of which an infinite one stands for null.
func (b bracketJSON) is(lower, upper float64) bool {
	near := func(got *float64, want float64) bool {
		return got == nil && math.IsInf(want, 0) || got != nil && math.Abs(*got-want) <= 1e-5
	}
	return near(b.Lower, lower) && near(b.Upper, upper)
}

func TestExplainGivesTheReferenceBrackets(t *testing.T) {
	testenv.Published(t)
	t.Setenv("UINTLAB_CACHE", t.TempDir())
	none := math.Inf(1)
	for arguments, want := range map[string][2]float64{
		"radius --model uint/aurora0 --features 0,3,6,9,12":           {0.068944, 0.068944},
		"radius --model uint/pensieve --features 23":                  {64, none},
		"radius --model uint/pensieve --features 9 --clip":            {none, none},
		"anchor --model uint/aurora0":                                 {29, 29},
		"counterfactual --model uint/aurora0 --target=2.5":            {0.038260, 0.038260},
		"boundary --model uint/aurora0 --features 0,latency_ratio_1":  {0.222348, 0.222348},
		"boundary --model uint/pensieve --features 1,9 --target 5":    {0.036640, 0.036640},
		"sensitivity --model uint/aurora0 --features send_ratio":      {-0.002668, 0.002668},
		"sensitivity --model uint/aurora0 --features 2,5 --epsilon 0": {0, 0},
	} {
		if got := jsonOf[bracketJSON](t, "explain "+arguments+" --sample 0 --json --real-arithmetic --unlimited"); !got.is(want[0], want[1]) {
			_, stdout, _ := streams(t, "explain "+arguments)
			t.Errorf("%s: want %v, but got %s", arguments, want, stdout)
		}
	}
	rows := jsonOf[bracketJSON](t, "explain importance --model uint/pensieve --sample 0 --features 0,1,24 --json --real-arithmetic --unlimited").Importance
	if len(rows) != 3 || !rows[0].is(0.318213, 0.318213) || !rows[1].is(0.334111, 0.334111) || !rows[2].is(64, none) {
		t.Errorf("got %+v", rows)
	}
}

func TestExplainCountsReadingAgainstItsTimeLimit(t *testing.T) {
	inRampFolder(t, map[string]string{})
	for _, model := range []string{"ramp.onnx", "aurora"} {
		asked := "explain radius --timeout 1e-9 --model " + model
		wantCommand(t, asked, 0, "the time limit was reached, before the model was read")
		if got := jsonOf[bracketJSON](t, asked+" --json"); got.Lower != nil || got.Upper != nil {
			t.Errorf("%s: got %+v", model, got)
		}
	}
}

func TestExplainReadsAFileAndRefusesBadInput(t *testing.T) {
	inRampFolder(t, map[string]string{
		"ramp.json": `{"uintlab": 1, "features": [{"name": "load", "min": 0, "max": 2}], "tolerance": 1, "samples": [[1.5]]}`,
	})
	wantCommand(t, "explain radius --model ramp.onnx", 0, "load can change the decision (y0 = 2): ", "≈0.25\n", "your own file")
	wantRefusals(t, 1, map[string]string{
		"explain radius --model aurorra":                     "nearest names are aurora",
		"explain radius --model ramp.onnx --sample 1":        "no sample 1",
		"explain radius --model ramp.onnx --features laod":   "nearest names are load",
		"explain radius --model ramp.onnx --features 0,":     `no feature or group ""`,
		"explain sensitivity --model ramp.onnx --epsilon -1": "epsilon is -1",
		"explain counterfactual --model pensieve --target=9": "no class 9",
	})
	wantRefusals(t, 2, map[string]string{
		"explain":                       "too few",
		"explain why --model ramp.onnx": "must be radius",
		"explain radius":                "--model is missing",
		"explain counterfactual --model ramp.onnx":        "needs --target",
		"explain anchor --model ramp.onnx --epsilon 1":    "no use for --epsilon",
		"explain boundary --model ramp.onnx --features 0": "two --features",
	})
}
