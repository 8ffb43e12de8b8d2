package uint_test

import (
	"fmt"
	"strings"

	"github.com/uintlab/uintlab/lesson"
	"github.com/uintlab/uintlab/models"
	"github.com/uintlab/uintlab/uint"
)

func ExampleVerify() {
	m := uint.Must(models.Aurora())
	x := m.Sample(0)
	r, err := uint.Verify(m, uint.Perturbation(x, 0.005, "send_ratio"))
	if err != nil {
		fmt.Println(err)
		return
	}
	fmt.Println(r)
	// Output:
	// holds: rate stays within 0.5 of -4.38362 when send_ratio moves by up to 0.005 of its range
	// margin: the worst input has 0.309515 to 0.309776 to spare
	// model aurora (trained by UINT Lab), native engine
}

func ExampleFormula() {
	m := uint.Must(models.Aurora())
	r := uint.Must(uint.Verify(m, uint.Formula("send_ratio > 2 && latency_ratio < 1.01", "rate < 0")))
	fmt.Println(r.Verdict, r.Witness.Output[0] >= 0)
	// Output:
	// violated true
}

func ExampleImplies() {
	m := uint.Must(models.Aurora())
	p := uint.Implies(uint.Near(m.Sample(0), 0.01, "latency_ratio[-3:]"), uint.AtMost(map[string]float64{"rate": 1}, 0))
	fmt.Println(uint.Must(uint.Verify(m, p)))
	// Output:
	// holds: rate <= 0 whenever latency_ratio[-3:] moves by up to 0.01 of its range, around the given input
	// margin: the worst input has 4.34329 to 4.34343 to spare
	// model aurora (trained by UINT Lab), native engine
}

func ExampleSweepEpsilon() {
	m := uint.Must(models.Aurora())
	fmt.Println(uint.Must(uint.SweepEpsilon(m, m.Sample(0), []float64{0.001, 0.01, 0.1}, uint.ByGroup())))
	// Output:
	// Adversarial perturbation: 6 holds (+), 3 violated (x)
	// columns: ε 0.001, 0.01, 0.1
	//   + + x  latency_inflation
	//   + + x  latency_ratio
	//   + + x  send_ratio
	// model aurora (trained by UINT Lab), native engine
}

func ExampleRadius() {
	m := uint.Must(models.Aurora())
	r := uint.Must(uint.Radius(m, m.Sample(0), uint.Features("send_ratio[-2:]")))
	fmt.Printf("from %.4f to %.4f\n", r.Epsilon.Lower, r.Epsilon.Upper)
	// Output:
	// from 0.0171 to 0.0171
}

func ExampleImportance() {
	m := uint.Must(models.Aurora())
	for _, attack := range uint.Must(uint.Importance(m, m.Sample(0), uint.ByGroup())).Ranking {
		fmt.Printf("%s %.4f\n", attack.Name, attack.Epsilon.Upper)
	}
	// Output:
	// send_ratio 0.0131
	// latency_inflation 0.0247
	// latency_ratio 0.0619
}

func ExampleSensitivity() {
	m := uint.Must(models.Aurora())
	for _, change := range uint.Must(uint.Sensitivity(m, m.Sample(0), 0.001, uint.ByGroup())).Changes {
		fmt.Printf("%s %+.4f %+.4f\n", change.Name, change.Least.Lower, change.Greatest.Upper)
	}
	// Output:
	// send_ratio -0.0382 +0.0382
	// latency_inflation -0.0204 +0.0204
	// latency_ratio -0.0082 +0.0082
}

func ExampleOutputRange() {
	m := uint.Must(models.Aurora())
	rate := uint.Must(uint.OutputRange(m, uint.Near(m.Sample(0), 0.01))).Outputs[0]
	fmt.Printf("from %.3f to %.3f\n", rate.Least.Lower, rate.Greatest.Upper)
	// Output:
	// from -5.048 to -3.719
}

func ExampleAnchor() {
	m := uint.Must(models.Aurora())
	r := uint.Must(uint.Anchor(m, m.Sample(0), uint.ByGroup()))
	for _, pin := range r.Pins {
		fmt.Println(pin.Name)
	}
	// Output:
	// latency_inflation
	// latency_ratio
	// send_ratio
}

func ExampleAnchorRanges() {
	m := uint.Must(models.Aurora())
	x := m.Sample(0)
	r := uint.Must(uint.AnchorRanges(m, x, uint.ByGroup()))
	newest := r.Spans[len(r.Spans)-1]
	fmt.Printf("%s = %.2f may be from %.2f to %.2f\n", m.Features[newest.Feature].Name, x[newest.Feature], newest.Min, newest.Max)
	// Output:
	// send_ratio_10 = 1.44 may be from 1.40 to 1.49
}

func ExampleCounterfactual() {
	m := uint.Must(models.Aurora())
	x := m.Sample(0)
	r := uint.Must(uint.Counterfactual(m, x, uint.Where("rate >= -3"), uint.Features("latency_ratio[-2:]")))
	for _, i := range r.Changed {
		fmt.Printf("%s from %.2f to %.2f\n", m.Features[i].Name, x[i], r.Witness.Input[i])
	}
	// Output:
	// latency_ratio_10 from 3.93 to 1.17
}

func ExampleBoundary() {
	m := uint.Must(models.Aurora())
	fmt.Println(uint.Must(uint.Boundary(m, m.Sample(0), "latency_inflation_1", "latency_ratio_1")))
	// Output:
	// decisions for latency_inflation_1 in [-0.5, 1.5] and latency_ratio_1 in [1, 12]:
	//   rate = -4.38362 ± 0.5  66.06% to 66.1%
	//   rate < -4.88362        33.9% to 33.94%
	// model aurora (trained by UINT Lab), native engine
}

func ExampleInfo_Select() {
	m := uint.Must(models.Aurora())
	fmt.Println(m.Select("send_ratio[-2:]", "latency_ratio_1"))
	fmt.Println(m.Select("sendratio"))
	// Output:
	// [26 29 1] <nil>
	// [] aurora has no feature or group "sendratio"; the nearest names are send_ratio, send_ratio_1, send_ratio_2
}

func ExampleMissing() {
	m := uint.Must(models.Pensieve())
	for _, feature := range []string{"remaining_chunks", "throughput"} {
		fmt.Println(feature, uint.Must(uint.Verify(m, uint.Missing(m.Sample(0), feature))).Verdict)
	}
	// Output:
	// remaining_chunks holds
	// throughput violated
}

func ExampleExtreme() {
	m := uint.Must(models.Aurora())
	jammed := map[string]uint.Interval{"latency_inflation": {Min: 1, Max: 2}, "latency_ratio": {Min: 12, Max: 20}, "send_ratio": {Min: 2, Max: 8}}
	fmt.Println(uint.Must(uint.Verify(m, uint.Extreme(jammed, "rate < 0"))).Verdict)
	// Output: holds
}

func ExampleVerifyAll() {
	m := uint.Must(models.Index())
	fmt.Println(uint.Must(uint.VerifyAll(m, []uint.Property{
		uint.Formula("key > 0.5", "position > 0.9"),
		uint.Formula("key < 0.5", "position < 0.5"),
		uint.Formula("key > 2", "position > 0.9"),
	})))
	// Output:
	// Properties: 1 holds (+), 1 violated (x), 1 vacuous (o)
	//   +  position > 0.9 whenever key > 0.5, within the features' ranges
	//   x  position < 0.5 whenever key < 0.5, within the features' ranges
	//   o  position > 0.9 whenever key > 2, cut by limits to key <= 1, within the features' ranges
	// model index (trained by UINT Lab), native engine
}

func ExampleSweepPairs() {
	m := uint.Must(models.Pensieve())
	fmt.Println(uint.Must(uint.SweepPairs(m, m.Sample(0), uint.Features("buffer", "next_size[0]", "remaining_chunks"))))
	// Output:
	// Missing features: 3 holds (+), 3 violated (x)
	// columns: also missing buffer, x_next_size_0, remaining_chunks
	//   x x x  buffer
	//     + +  x_next_size_0
	//       +  remaining_chunks
	// model pensieve (trained by UINT Lab), native engine
}

func ExampleSMTLIB() {
	formula := uint.Must(uint.SMTLIB(uint.Must(lesson.Tiny()), uint.Formula("x >= 2", "y <= 2.5"), uint.RealArithmetic()))
	fmt.Println(strings.Contains(formula, "(assert (> Y_0 2.5))"))
	// Output: true
}

func ExampleBracket_String() {
	fmt.Println(uint.Bracket{Lower: 0.25, Upper: 0.25})
	fmt.Println(uint.Bracket{Lower: 0.24999999, Upper: 0.25000001})
	fmt.Println(uint.Bracket{Lower: 1.0 / 3, Upper: 2.0 / 3})
	// Output:
	// 0.25
	// ≈0.25
	// [0.333333, 0.666667]
}
