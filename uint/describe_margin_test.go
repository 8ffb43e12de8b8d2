package uint_test

import (
	"math"
	"strings"
	"testing"

	"github.com/uintlab/uintlab/models"
	"github.com/uintlab/uintlab/uint"
)

func TestAMarginIsSaidInWords(t *testing.T) {
	between := func(lower, upper float64) *uint.Bracket { return &uint.Bracket{Lower: lower, Upper: upper} }
	for want, c := range map[string]struct {
		margin, atWitness *uint.Bracket
		witness           *uint.Point
	}{
		"the worst input has at most 1.68 to spare, and perhaps nothing":                          {between(0, 1.68), nil, nil},
		"the worst input has at least 2 to spare":                                                 {between(2, math.Inf(1)), nil, nil},
		"the worst input may miss by up to 1, or have up to 2 to spare":                           {between(-1, 2), nil, nil},
		"no input misses by more than 1":                                                          {between(-1, math.Inf(1)), nil, nil},
		"the worst input misses by at least 3, and may not be the one shown":                      {between(math.Inf(-1), -3), nil, &uint.Point{}},
		"the input shown misses by 0.03, and is not the worst, which misses by 3.5 to 13.8":       {between(-13.8, -3.5), between(-0.03, -0.03), &uint.Point{}},
		"the input shown misses by 3.5, and may not be the worst, which misses by 3.5 to 14":      {between(-14, -3.5), between(-3.5, -3.5), &uint.Point{}},
		"the input shown is the worst to within 0.016, and misses by 2":                           {between(-2.015625, -2), between(-2, -2), &uint.Point{}},
		"the input shown misses by at least 1, and the worst, which may be another, by at most 2": {between(-2, -1), between(-2, -1), &uint.Point{}},
		"the input shown is the worst, and misses by 2":                                           {between(-2, -2), between(-2, -2), &uint.Point{}},
	} {
		r := &uint.Result{Outcome: uint.Outcome{Margin: *c.margin, WitnessMargin: c.atWitness, Witness: c.witness}}
		if !strings.Contains(r.String(), "\nmargin: "+want+"\n") {
			t.Errorf("%q is not in:\n%s", want, r)
		}
	}
}

func TestTheWitnessMarginIsThatOfItsOutput(t *testing.T) {
	aurora, pensieve := must(models.Aurora())(t), must(models.Pensieve())(t)
	backsOff := uint.Formula("send_ratio >= 2 && latency_ratio <= 1.01", "rate < 0")
	lead := func(y []float64) float64 { return y[0] - max(y[1], y[2], y[3], y[4], y[5]) }
	for says, c := range map[string]struct {
		m        *uint.Model
		p        uint.Property
		option   uint.Option
		marginAt func(y []float64) float64
	}{
		"is not the worst":       {aurora, backsOff, uint.Threads(1), func(y []float64) float64 { return -y[0] }},
		"is the worst to within": {aurora, uint.Implies(uint.Near(aurora.Sample(0), 0.05), uint.Where("rate > 0")), uint.ExactMargin(), func(y []float64) float64 { return y[0] }},
		"the input shown":        {pensieve, uint.Formula("true", "argmax == 0"), uint.Threads(1), lead},
	} {
		r := must(uint.Verify(c.m, c.p, c.option))(t)
		at, want := r.WitnessMargin, c.marginAt(r.Witness.Output)
		if at == nil || want < at.Lower || want > at.Upper || at.Upper-at.Lower > 0.01 || !strings.Contains(r.String(), says) {
			t.Errorf("the witness has the margin %v, want %v and %q in:\n%s", at, want, says, r)
		}
	}
	if r := must(uint.Verify(aurora, uint.Formula("true", "send_ratio < 2")))(t); r.Verdict != uint.Violated || strings.Contains(r.String(), "misses by") {
		t.Errorf("a claim about no output has a margin:\n%s", r)
	}
}
