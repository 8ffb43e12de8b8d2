package uint_test

import (
	"strconv"
	"testing"

	"github.com/uintlab/uintlab/internal/testkit/testenv"
	"github.com/uintlab/uintlab/uint"
)

// Each pair is refuted just under its greatest difference, and proved just over it or at a third of the product of its weights.
func BenchmarkVersions(b *testing.B) {
	const folder = "../testdata/cases/pairs/"
	for b.Loop() {
		for _, row := range testenv.Rows(b, folder+"cases.csv") {
			m, other := must(uint.Load(folder+row["first"]))(b), must(uint.Load(folder+row["second"]))(b)
			least, most := must(strconv.ParseFloat(row["at_least"], 64))(b), must(strconv.ParseFloat(row["at_most"], 64))(b)
			for tolerance, want := range map[float64]uint.Verdict{0.99 * least: uint.Violated, max(most/3, 1.01*least): uint.Holds} {
				if r := must(uint.Verify(m, uint.Agrees(other), uint.Tolerance(tolerance), uint.NoMargin()))(b); r.Verdict != want {
					b.Error(r)
				}
			}
		}
	}
}

func BenchmarkImage(b *testing.B) {
	for b.Loop() {
		m := must(uint.Load("../testdata/cases/odd/conv64.onnx"))(b)
		if r := must(uint.Verify(m, uint.Perturbation(m.Sample(0), 1e-6)))(b); r.Verdict != uint.Holds {
			b.Error(r)
		}
	}
}
