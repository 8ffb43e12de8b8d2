package lesson

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strings"

	"github.com/uintlab/uintlab/internal/support/decimal"
	"github.com/uintlab/uintlab/models"
	"github.com/uintlab/uintlab/uint"
)

// Check says whether the answer to one of the workshop's exercises, such as "2.1",
// is right, and gives a hint if it is not. A nil answer is one that is still open.
// It never fails, so a notebook runs to its end whatever the answers are.
func Check(exercise string, answer any) string {
	judge, ok := exercises[exercise]
	if !ok {
		return fmt.Sprintf("There is no exercise %q, only %s.", exercise, strings.Join(slices.Sorted(maps.Keys(exercises)), ", "))
	}
	if answer == nil {
		return fmt.Sprintf("○ Exercise %s is open: put your answer in place of nil.", exercise)
	}
	if hint := judge(answer); hint != nil {
		return fmt.Sprintf("✗ Exercise %s is not right yet. Hint: %v.", exercise, hint)
	}
	return fmt.Sprintf("✓ Exercise %s is right.", exercise)
}

// Each exercise returns a hint, or nil for a right answer.
var exercises = map[string]func(any) error{
	"1.1": takes("a number", testsNeeded),
	"1.2": takes("an input, such as result.Witness.Input", onAurora(milderLoss)),
	"2.1": takes("a uint.Interval{Min: …, Max: …}", leftHalf),
	"2.2": takes("a number", chordSlope),
	"2.3": takes("a number", goodCut),
	"3.1": takes("a number", unstable),
	"3.2": takes("a number, such as result.Witness.Input[0]", preimage),
	"4.1": takes("a property, such as uint.Formula(…, …)", onAurora(steadyLoss)),
	"4.2": takes("a number", onAurora(nearRadius)),
	"4.3": takes("a model, such as repaired.Model", bothRepaired),
}

func takes[T any](kind string, judge func(T) error) func(any) error {
	return func(answer any) error {
		if v := reflect.ValueOf(answer); v.CanInt() || v.CanUint() || v.CanFloat() {
			answer = v.Convert(reflect.TypeFor[float64]()).Float()
		}
		if typed, ok := answer.(T); ok {
			return judge(typed)
		}
		return fmt.Errorf("the answer is %s, and not a %T", kind, answer)
	}
}

func onAurora[T any](judge func(*uint.Model, T) error) func(T) error {
	return func(answer T) error {
		m, err := models.Aurora()
		if err != nil {
			return err
		}
		return judge(m, answer)
	}
}

func unless(right bool, hint string, values ...any) error {
	if right {
		return nil
	}
	return fmt.Errorf(hint, values...)
}

func near(a, b, tolerance float64) bool { return math.Abs(a-b) <= tolerance }

func testsNeeded(n float64) error {
	need := math.Log(0.05) / math.Log1p(-1e-6)
	return unless(near(n, need, 0.02*need), "n tests all miss with chance (1 − p)ⁿ, and that must come down to 0.05")
}

func milderLoss(m *uint.Model, x []float64) error {
	y, err := m.Eval(x)
	if err != nil {
		return err
	}
	for i, f := range m.Features {
		switch v := x[i]; {
		case v < f.Min || v > f.Max:
			return fmt.Errorf("%s is %v, outside its range", f.Name, v)
		case f.Group == "send_ratio" && (v <= 2 || v > 3), f.Group == "latency_ratio" && v >= 1.01:
			return fmt.Errorf("%s is %.4g: put every limit into the formula's first part, joined by &&", f.Name, v)
		}
	}
	return unless(y[0] >= 0, "the rate there is %.3g, so the controller does slow down: let uint.Verify do the searching", y[0])
}

func leftHalf(answer uint.Interval) error {
	want := span(relaxation(flat).enclose(0, 2))
	return unless(near(answer.Min, want.Min, 1e-9) && near(answer.Max, want.Max, 1e-9),
		"bound a, b and c each alone; y is greatest where b is least, since its weight is negative")
}

func chordSlope(slope float64) error {
	_, above := sloped(-3, 1)
	return unless(near(slope, above.slope, 1e-9), "the line joins the ReLU's two ends, at z = −3 and z = 1; in Go, 1/2 is 0 and 1.0/2 is 0.5")
}

func goodCut(cut float64) error {
	pieces, err := relaxation(sloped).split([]float64{cut})
	if err != nil {
		return err
	}
	top := span(pieces...).Max
	return unless(top <= limit, "that cut proves only y ≤ %s; a ReLU is exact on a piece in which it does not bend", decimal.Up(top, 3))
}

func unstable(count float64) error {
	for _, n := range neurons {
		if 1.5 < n.bend && n.bend < last {
			count--
		}
	}
	return unless(count == 0, "a ReLU needs a case split only if it bends inside the region")
}

func preimage(x float64) error {
	if !(3 < x && x <= last) {
		return errors.New("x must be above 3 and at most 4: say so in the formula's first part")
	}
	return unless(near(output(x), 0.625, 1e-9), "y is %.4g there; claim that y is never 0.625, and let Z3 refute it", output(x))
}

// steadyLoss compares what the properties mean, by their regions and margins, and not how they are written.
func steadyLoss(m *uint.Model, answer uint.Property) error {
	meant := uint.Formula("send_ratio >= 2 && send_ratio <= 4 && latency_ratio <= 1.01 && latency_inflation >= -0.01 && latency_inflation <= 0.01", "rate < 0")
	want, err := uint.Verify(m, meant, uint.ExactMargin())
	if err != nil {
		return err
	}
	got, err := uint.Verify(m, answer, uint.NoMargin())
	if err != nil {
		return err
	}
	if len(got.Region) != len(want.Region) {
		return errors.New("the region should be one box: join its limits by &&")
	}
	for i, side := range got.Region {
		if !near(side.Min, want.Region[i].Min, 1e-9) || !near(side.Max, want.Region[i].Max, 1e-9) {
			return fmt.Errorf("your region lets %s be anywhere in %v", m.Features[i].Name, side)
		}
	}
	if got, err = uint.Verify(m, answer, uint.ExactMargin()); err != nil {
		return err
	}
	return unless(got.Verdict == want.Verdict && near(got.Margin.Lower, want.Margin.Lower, 1e-4), "the region is right; to slow down is to give a negative rate")
}

func nearRadius(m *uint.Model, epsilon float64) error {
	r, err := uint.Radius(m, m.Sample(0), uint.Features("latency_ratio"))
	if err != nil {
		return err
	}
	if epsilon > r.Epsilon.Upper {
		return errors.New("so much noise can change the decision; uint.Radius finds where that starts")
	}
	return unless(epsilon >= 0.9*r.Epsilon.Lower, "the decision survives much more; uint.Radius with uint.Features finds how much")
}

func bothRepaired(m *uint.Model) error {
	for _, p := range []uint.Property{
		uint.Formula("send_ratio > 2 && latency_ratio < 1.01", "rate < 0"),
		uint.Formula("send_ratio <= 1.05 && latency_ratio <= 1.1 && latency_inflation <= 0", "rate > 0"),
	} {
		r, err := uint.Verify(m, p, uint.NoMargin())
		if err != nil {
			return err
		}
		if r.Verdict != uint.Holds {
			return fmt.Errorf("%q is %v; repair uint.All of both, with a label that suits each region", p, r.Verdict)
		}
	}
	return nil
}
