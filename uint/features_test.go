package uint_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/uintlab/uintlab/models"
	"github.com/uintlab/uintlab/uint"
)

func TestAGroupAndAStepNameAFeature(t *testing.T) {
	m := must(models.Pensieve())(t)
	for name, want := range map[string][]int{"download_time_7": {17}, "x_latency_7": {17}, "buffer_0+throughput_0": {1, 2}} {
		if got := must(m.Select(name))(t); !slices.Equal(got, want) {
			t.Errorf("%s is %v, want %v", name, got, want)
		}
	}
	r := must(uint.Verify(m, uint.Formula("download_time_7 >= 1.5", "x_latency_7 >= 1.5")))(t)
	if r.Verdict != uint.Holds || r.Region[17].Min != 1.5 {
		t.Errorf("in a formula: %v", r)
	}
	if got := must(must(uint.Dual(m))(t).Select("second_download_time_7"))(t); got[0] != len(m.Features)+17 {
		t.Errorf("in the dual it is %v", got)
	}
	if _, err := m.Select("downlod_time_7"); err == nil || !strings.Contains(err.Error(), "names are download_time_7,") {
		t.Errorf("error %v", err)
	}
}

func TestAStepThatCouldMeanTwoFeaturesNamesNone(t *testing.T) {
	for name, features := range map[string][]uint.Feature{
		"g_0": {{Name: "g_1", Group: "g"}, {Name: "g_2", Group: "g", Step: 1}},
		"h_0": {{Name: "old", Group: "h"}, {Name: "new", Group: "h"}},
		"_0":  {{Name: "alone"}},
	} {
		if got, err := (uint.Info{Features: features}).Select(name); err == nil {
			t.Errorf("%s is taken for %v", name, got)
		}
	}
}

func TestVaryingHoldsTheOtherFeaturesStill(t *testing.T) {
	m := ramp(t)
	x := m.Sample(0)
	for want, c := range map[uint.Interval]uint.Condition{
		{Min: 0.5, Max: 1.5}: uint.Varying(x, "load_1", 0.25, 0.75),
		{Min: 1.5, Max: 2}:   uint.Varying(x, "load", 0.75, math.Inf(1)),
		{Min: 1, Max: 1}:     uint.Varying(x, "load_2", 0, 1),
		{Min: 0, Max: 1}:     uint.And(uint.Varying(x, "a+load_1", 0, 1), uint.Where("load_1 <= 0.5")),
	} {
		e := must(uint.OutputRange(m, c, uint.RealArithmetic()))(t).Outputs[0]
		if math.Abs(e.Least.Lower-want.Min) > 1e-6 || math.Abs(e.Greatest.Upper-want.Max) > 1e-6 {
			t.Errorf("where %v the output is from %v to %v, want %v", c, e.Least, e.Greatest, want)
		}
	}
	r := must(uint.Verify(m, uint.Implies(uint.Varying(x, "load_1", 0, 0.5), uint.Where("out < 1.5"))))(t)
	if want := "out < 1.5 whenever load_1 is in [0, 0.5] and the other features are as given"; r.Verdict != uint.Holds || r.Statement != want {
		t.Errorf("got %v", r)
	}
	for cause, c := range map[string]uint.Condition{`no feature or group "out"`: uint.Varying(x, "out", 0, 1), "2 values": uint.Varying(x[:2], "a", 0, 1)} {
		if _, err := uint.OutputRange(m, c); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("error %v, want %q", err, cause)
		}
	}
}
