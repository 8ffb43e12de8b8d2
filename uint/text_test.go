package uint_test

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/uintlab/uintlab/uint"
)

func TestPrintedNumbersStayTrue(t *testing.T) {
	m := ramp(t)
	run, x := uint.Run{Model: m.Info}, m.Sample(0)
	wide, nearlyAll := uint.Bracket{Lower: 0.1234569, Upper: 0.7654321}, uint.Bracket{Lower: 1 - 2e-9, Upper: 1 - 1e-9}
	table := &uint.TableOutcome{Excess: []uint.Bracket{wide}, Failures: []uint.Failure{{}}}
	none := uint.Attack{Epsilon: uint.Bracket{Lower: 0.9999999, Upper: math.Inf(1)}}
	for want, printed := range map[string]fmt.Stringer{
		"has 0.123456 to 0.765433 to": &uint.Result{Outcome: uint.Outcome{Margin: wide}},
		"has 0.25 to spare\n":         &uint.Result{Outcome: uint.Outcome{Margin: uint.Bracket{Lower: 0.25, Upper: 0.25}}},
		"by at least 0.123456\n":      &uint.Result{Outcome: uint.Outcome{Table: table}},
		"none up to 0.999999\n":       &uint.RadiusResult{Attack: none},
		"is in [0.123457, 0.765432]":  &uint.AnchorRangesResult{Run: run, Spans: []uint.Span{{Interval: uint.Interval{Min: 0.1234561, Max: 0.7654329}}}},
		"probability 99.9999998% to":  &uint.ProbabilityResult{Holds: nearlyAll},
		"at least 0.9999999:":         &uint.ProbabilityResult{Threshold: 0.9999999},
		"12.34% to 76.55%":            &uint.UnitsResult{Share: wide},
		"  1e-7%\n":                   &uint.BoundaryResult{Run: run, Areas: []uint.Area{{Same: true, Share: uint.Bracket{Lower: 1e-9, Upper: 1e-9}}}},
		"out <= 0.1234567":            uint.AtMost(map[string]float64{"out": 1}, 0.1234567),
		"up to ≈0.333333 of":          uint.Perturbation(x, 1.0/3),
	} {
		if got := printed.String(); !strings.Contains(got, want) {
			t.Errorf("%q is not in:\n%s", want, got)
		}
	}
}

func TestAPrintedWitnessReplays(t *testing.T) {
	m := ramp(t)
	printed := func(r fmt.Stringer, pattern string) []float64 {
		found := regexp.MustCompile(pattern).FindStringSubmatch(r.String())
		if found == nil {
			t.Fatalf("no witness in:\n%s", r)
		}
		return []float64{must(strconv.ParseFloat(found[1], 64))(t), 0.5, 0.5}
	}
	// With load_1 at 0.5 the output is a, and only the seventh digit breaks these.
	r := must(uint.Verify(m, uint.Formula("load == 0.5 && a <= 1.0000004", "out <= 1.0000001"), ideal()))(t)
	if y := exactly(t, m, printed(r, `\n +a +(\S+)`))[0]; y <= 1.0000001 || y > 1.0000004 {
		t.Errorf("the output is %v at the input printed in:\n%s", y, r)
	}
	attack := must(uint.Radius(m, m.Sample(0), ideal(uint.Features("a"))))(t)
	if y := exactly(t, m, printed(attack, `→ (\S+)`))[0]; math.Abs(y-1) <= m.Tolerance {
		t.Errorf("the output is %v at the input printed in:\n%s", y, attack)
	}
	attack = must(uint.Radius(m, m.Sample(0), uint.Features("a"), uint.Unlimited()))(t)
	if y := must(m.Eval(printed(attack, `→ (\S+)`)))(t)[0]; math.Abs(y-1) <= m.Tolerance {
		t.Errorf("in float32 the output is %v at the input printed in:\n%s", y, attack)
	}
}
