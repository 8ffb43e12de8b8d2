package lesson

import (
	"math"
	"path/filepath"
	"strings"
	"testing"

	"github.com/uintlab/uintlab/models"
	"github.com/uintlab/uintlab/uint"
	"github.com/uintlab/uintlab/viz"
)

func TestBoundsEncloseTheModel(t *testing.T) {
	tiny := uint.Must(Tiny())
	for name, r := range map[string]relaxation{"flat": flat, "sloped": sloped} {
		for _, cuts := range [][]float64{nil, {1}, {2}, {0.3, 1.7, 2.9, 3.5}} {
			for _, p := range uint.Must(r.split(cuts)) {
				for x := p.lo; x <= p.hi; x += 1.0 / 64 {
					y := uint.Must(tiny.EvalAll([][]float64{{x}}, uint.RealArithmetic()))[0].Output[0]
					if y < p.below.at(x)-1e-12 || y > p.above.at(x)+1e-12 || !near(y, output(x), 1e-12) {
						t.Fatalf("%s with cuts %v: at %v the model gives %v, outside %+v", name, cuts, x, y, p)
					}
				}
			}
		}
	}
}

func TestTinyDoesNotClaimToBeTrained(t *testing.T) {
	if text := uint.Must(Tiny()).String(); !strings.Contains(text, "built by UINT Lab, not trained") {
		t.Error(text)
	}
}

func TestPicturesSayWhatTheyShow(t *testing.T) {
	scheduler := uint.Must(models.Scheduler())
	for title, f := range map[string]*viz.Figure{
		"from -9 to 10, so y ≤ 2.5 is not proved":           uint.Must(Intervals()),
		"bounds: y is from -1 to 3, so y ≤ 2.5 is not":      uint.Must(Linear()),
		"2 pieces: y is from -1 to 2, so y ≤ 2.5 is proved": uint.Must(Linear(1)),
		"for z from -1 to 3":                                uint.Must(Relu(-1, 3)),
		"The tiny network":                                  uint.Must(Network()),
		"picks stage 7":                                     uint.Must(Jobs(scheduler, scheduler.Sample(0))),
	} {
		if err := viz.Save(f, filepath.Join(t.TempDir(), "f.svg")); err != nil || !strings.Contains(f.Title.Text, title) {
			t.Errorf("%q should say %q, and be drawn: %v", f.Title.Text, title, err)
		}
	}
}

func TestPicturesRefuseBadInput(t *testing.T) {
	errorOf := func(_ *viz.Figure, err error) error { return err }
	for words, err := range map[string]error{
		"1 does not":            errorOf(Linear(2, 1)),
		"NaN does not":          errorOf(Intervals(math.NaN())),
		"of some width":         errorOf(Relu(1, 1)),
		"the shipped scheduler": errorOf(Jobs(uint.Must(Tiny()), []float64{1})),
	} {
		if err == nil || !strings.Contains(err.Error(), words) {
			t.Errorf("got %v, want %q", err, words)
		}
	}
}

func TestCheck(t *testing.T) {
	const right = "is right."
	const steady = "send_ratio >= 2 && send_ratio <= 4 && latency_ratio <= 1.01 && abs(latency_inflation) <= 0.01"
	m := uint.Must(models.Aurora())
	witness := func(region, claim string) []float64 {
		return uint.Must(uint.Verify(m, uint.Formula(region+" && latency_ratio < 1.01", claim))).Witness.Input
	}
	for _, c := range []struct {
		exercise string
		answer   any
		want     string
	}{
		{"1.1", 3_000_000, right}, {"1.1", 1e6, "0.05"}, {"1.1", math.NaN(), "Hint"}, {"1.1", "many", "a number, and not a string"},
		{"1.1", int64(3_000_000), right}, {"1.1", uint32(3_000_000), right}, {"2.2", float32(0.25), right}, {"3.1", uint8(1), right},
		{"1.2", witness("send_ratio > 2 && send_ratio <= 3", "rate < 0"), right},
		{"1.2", witness("send_ratio > 2 && send_ratio <= 3", "rate > -1"), "does slow down"},
		{"1.2", witness("send_ratio > 4", "rate > 0"), "send_ratio_1 is"}, {"1.2", []float64{1}, "Hint"},
		{"2.1", uint.Interval{Min: -3, Max: 4}, right}, {"2.1", uint.Interval{Max: 1}, "negative"},
		{"2.2", 0.25, right}, {"2.2", 0, "1.0/2"},
		{"2.3", 1, right}, {"2.3", 0.6, right}, {"2.3", 3, "only y ≤ 3"}, {"2.3", 9, "between 0 and 4"},
		{"3.1", 1, right}, {"3.1", 3, "bends"},
		{"3.2", 3.625, right}, {"3.2", 2.375, "above 3"}, {"3.2", 4, "y is 1 there"},
		{"4.1", uint.Formula(steady, "0 > rate"), right}, {"4.1", uint.Formula(steady, "rate < 100"), "negative rate"},
		{"4.1", uint.Formula(steady, "rate >= 0"), "negative rate"}, {"4.1", uint.Formula("send_ratio >= 2", "rate < 0"), "anywhere in"},
		{"4.1", uint.Formula("sendratio > 2", "rate < 0"), "send_ratio"},
		{"4.2", 0.06, right}, {"4.2", 0.07, "can change"}, {"4.2", 0.005, "much more"},
		{"4.3", m, "is violated"}, {"4.3", (*uint.Model)(nil), "Hint"},
		{"4.3", nil, "is open"}, {"5.1", 1, "no exercise"},
	} {
		got := Check(c.exercise, c.answer)
		if !strings.Contains(got, c.want) || (c.want == right) != strings.HasPrefix(got, "✓") {
			t.Errorf("%v: got %q, want %q", c.answer, got, c.want)
		}
	}
}
