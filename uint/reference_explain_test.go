package uint_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/uintlab/uintlab/uint"
)

func TestRadiiMatchTheReference(t *testing.T) {
	eachRow(t, func(t *testing.T, r row) {
		for suffix, clip := range map[string]uint.Option{"": {}, "_clipped": uint.Clip()} {
			status := r.cells["status"+suffix]
			if status == "unknown" {
				continue
			}
			got := must(uint.Radius(r.m, r.x, ideal(uint.Features(r.features()...), clip)))(t)
			if status == "optimal" {
				matches(t, "epsilon"+suffix, got.Epsilon, r.number(t, "epsilon"+suffix))
				decidesOtherwise(t, r.m, &got.Reference, got.Witness, nil)
			} else if got.Epsilon.Lower < 64 || got.Witness != nil || got.Reason != uint.Settled {
				t.Errorf("want no attack%s, but got %v", suffix, got)
			}
		}
	}, "min_attack.csv")
}

func TestSensitivitiesMatchTheReference(t *testing.T) {
	eachRow(t, func(t *testing.T, r row) {
		if strings.HasPrefix(r.cells["output"], "softmax") {
			return // the reference only sampled these
		}
		got := must(uint.Sensitivity(r.m, r.x, r.number(t, "epsilon"), ideal(uint.Features(strings.Join(r.features(), "+")), uint.Precision(1e-9))))(t)
		// The changes are small, so compare them in thousandths.
		inThousandths := func(b uint.Bracket) uint.Bracket {
			return uint.Bracket{Lower: 1000 * b.Lower, Upper: 1000 * b.Upper}
		}
		matches(t, "the least change", inThousandths(got.Changes[0].Least), 1000*r.number(t, "dev_min"))
		matches(t, "the greatest change", inThousandths(got.Changes[0].Greatest), 1000*r.number(t, "dev_max"))
	}, "sensitivity.csv")
}

// decision reads "argmax = 3", or "|y-2.5| <= 0.5" with its tolerance.
func decision(t testing.TB, text string) (classOrValue float64, tolerance uint.Option) {
	if _, err := fmt.Sscanf(text, "argmax = %g", &classOrValue); err == nil {
		return classOrValue, uint.Option{}
	}
	var width float64
	must(fmt.Sscanf(text, "|y%g| <= %g", &classOrValue, &width))(t)
	return -classOrValue, uint.Tolerance(width)
}

func TestDecisionRegionsMatchTheReference(t *testing.T) {
	eachRow(t, func(t *testing.T, r row) {
		a, b := r.features()[0], r.features()[1]
		asked, tolerance := decision(t, r.cells["region"])
		got := must(uint.Boundary(r.m, r.x, a, b, ideal(uint.Decision(asked), tolerance,
			uint.Window(a, r.number(t, "a_min"), r.number(t, "a_max")), uint.Window(b, r.number(t, "b_min"), r.number(t, "b_max")))))(t)
		matches(t, "the share", got.Share, r.number(t, "area_share"))
	}, "decision_regions.csv")
}

// A search that is cut short must still enclose the reference, whose own open rows are brackets too.
func TestCounterfactualBracketsAreSoundAtAnyTime(t *testing.T) {
	eachRow(t, func(t *testing.T, r row) {
		target, tolerance := decision(t, r.cells["target"])
		options := []uint.Option{tolerance, uint.TimeLimit(200 * time.Millisecond)}
		if r.cells["inputs"] == "discrete" {
			options = append(options, uint.Discrete())
		}
		got := must(uint.Counterfactual(r.m, r.x, uint.Decides(target), ideal(options...)))(t)
		if got.Distance.Lower > r.number(t, "distance")+agreement || got.Distance.Upper < r.number(t, "lower_bound")-agreement {
			t.Errorf("the distance is from %s to %s, but got %v", r.cells["lower_bound"], r.cells["distance"], got)
		}
	}, "counterfactual_aurora.csv", "counterfactual_pensieve.csv")
}

// unpinned names the features of m that are not among the pinned ones.
func unpinned(m *uint.Model, pinned []int) []string {
	var free []string
	for i, f := range m.Features {
		if !slices.Contains(pinned, i) {
			free = append(free, f.Name)
		}
	}
	return free
}

// eachPinIsNeeded checks the witnesses of an anchor, and returns its features.
func eachPinIsNeeded(t *testing.T, m *uint.Model, got *uint.AnchorResult) []int {
	t.Helper()
	var pinned []int
	for _, pin := range got.Pins {
		pinned = append(pinned, pin.Indices...)
	}
	for _, pin := range got.Pins {
		box := make([]uint.Interval, len(m.Features))
		for i, f := range m.Features {
			v := got.Reference.Input[i]
			if box[i] = (uint.Interval{Min: min(f.Min, v), Max: max(f.Max, v)}); slices.Contains(pinned, i) && !slices.Contains(pin.Indices, i) {
				box[i] = uint.Interval{Min: v, Max: v}
			}
		}
		decidesOtherwise(t, m, &got.Reference, pin.Witness, box)
	}
	return pinned
}

func TestAuroraAnchorsMatchTheReference(t *testing.T) {
	eachRow(t, func(t *testing.T, r row) {
		got := must(uint.Anchor(r.m, r.x, ideal()))(t)
		matches(t, "the size", got.Size, r.number(t, "size"))
		if free := unpinned(r.m, eachPinIsNeeded(t, r.m, got)); free != nil {
			if proof := must(uint.Verify(r.m, uint.Missing(r.x, free...), ideal()))(t); proof.Verdict != uint.Holds {
				t.Errorf("it is no anchor: %v", proof)
			}
		}
		var alone []string
		for _, cell := range must(uint.VerifyAll(r.m, eachMissing(r.m, r.x), ideal(uint.NoMargin())))(t).Cells {
			if cell.Verdict == uint.Holds {
				alone = append(alone, fmt.Sprint(cell.Row))
			}
		}
		if want := r.cells["free_alone"]; strings.Join(alone, " ") != want {
			t.Errorf("the features %v can be missing alone, want %s", alone, want)
		}
	}, "anchors_aurora.csv")
}

func eachMissing(m *uint.Model, x []float64) []uint.Property {
	var properties []uint.Property
	for _, f := range m.Features {
		properties = append(properties, uint.Missing(x, f.Name))
	}
	return properties
}

func TestPensieveAnchorsMatchTheReference(t *testing.T) {
	eachRow(t, func(t *testing.T, r row) {
		pinned := must(r.m.Select(strings.Fields(r.cells["pinned"])...))(t)
		switch r.cells["status"] {
		case "minimum":
			got := must(uint.Anchor(r.m, r.x, ideal(uint.ByGroup(), uint.TimeLimit(5*time.Minute))))(t)
			matches(t, "the size", got.Size, r.number(t, "size_lower_bound"))
			if found := eachPinIsNeeded(t, r.m, got); !slices.Equal(found, pinned) {
				t.Errorf("the anchor is %v, want %v", found, pinned)
			}
		case "sufficient":
			proof := must(uint.Verify(r.m, uint.Missing(r.x, unpinned(r.m, pinned)...), ideal(uint.NoMargin(), uint.TimeLimit(5*time.Minute))))(t)
			if proof.Verdict != uint.Holds {
				t.Errorf("it is no anchor: %v", proof)
			}
		}
	}, "anchors_pensieve.csv")
}
