package viz

import (
	"strings"
	"testing"

	"github.com/uintlab/uintlab/uint"
)

func TestACurveShowsBothInputsAndACloseUp(t *testing.T) {
	info := uint.Info{Features: []uint.Feature{{Name: "key"}}, Outputs: []uint.Output{{Name: "<place>"}}, Rule: uint.WithinTolerance}
	r := &uint.Result{Run: uint.Run{Model: info}, Outcome: uint.Outcome{
		Verdict:   uint.Violated,
		Reference: &uint.Point{Input: []float64{0.5}, Output: []float64{0.75}},
		Witness:   &uint.Point{Input: []float64{0.51}, Output: []float64{0.5}},
		Curve: &uint.Curve{
			Feature: "key", Output: "<place>", X: []float64{0, 0.5, 0.51, 1}, Y: []float64{0, 0.75, 0.5, 1},
			First: 0.5, Second: 0.51, Pieces: 3, Falling: []uint.Interval{{Min: 0.5, Max: 0.51}},
		},
	}}
	wantParts(t, saved(t, r, ".csv"), "<place>,0.75,0.5,", "key,0.5,0.51,")
	wantParts(t, saved(t, r, ".svg"), "close-up: a fall of 0.25", "slopes the wrong way", "&lt;place&gt;")
	wantParts(t, saved(t, r, ".html"), "1 of 3")
}

func TestATraceShowsOnlyTheNewestOfAHistory(t *testing.T) {
	info := uint.Info{
		Features: []uint.Feature{{Name: "older", Group: "h"}, {Name: "newer", Group: "h", Step: 1}, {Name: "steady"}},
		Outputs:  []uint.Output{{Name: "slow"}, {Name: "fast"}}, Rule: uint.Argmax,
	}
	trace := &uint.Trace{Steps: 2, Tight: true, Meets: []bool{true, true, false}}
	for i, decision := range []string{"fast", "fast", "slow"} {
		trace.Points = append(trace.Points, uint.Point{Input: []float64{float64(i), float64(i + 1), 7}, Output: []float64{0, 0}, Decision: decision})
	}
	r := &uint.Result{Run: uint.Run{Model: info}, Outcome: uint.Outcome{Verdict: uint.Violated, Witness: &trace.Points[2], Trace: trace}}
	wantParts(t, saved(t, r, ".csv"), "step,decision,condition,newer,verdict", "3,slow,not met,3")
	picture := saved(t, r, ".svg")
	if wantParts(t, picture, "newer", "fast", "slow"); strings.Contains(picture, "older") || strings.Contains(picture, "steady") {
		t.Error("the picture has a lane that tells nothing")
	}
}
