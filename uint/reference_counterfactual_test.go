package uint_test

import (
	"math"
	"testing"

	"github.com/uintlab/uintlab/uint"
)

func TestCounterfactualsMatchTheReference(t *testing.T) {
	eachRow(t, func(t *testing.T, r row) {
		if r.cells["status"] == "unknown" {
			return
		}
		target, tolerance := decision(t, r.cells["target"])
		options := []uint.Option{tolerance}
		if r.cells["inputs"] == "discrete" {
			options = append(options, uint.Discrete())
		}
		got := must(uint.Counterfactual(r.m, r.x, uint.Decides(target), ideal(options...)))(t)
		matches(t, "the distance", got.Distance, r.number(t, "distance"))
		if got.Witness == nil {
			t.Fatal("there is no witness")
		}
		distance := 0.0
		for _, i := range got.Changed {
			distance += math.Abs(got.Witness.Input[i]-r.x[i]) / (r.m.Features[i].Max - r.m.Features[i].Min)
		}
		matches(t, "the witness's distance", uint.Bracket{Lower: distance, Upper: distance}, r.number(t, "distance"))
	}, "counterfactual_aurora.csv", "counterfactual_pensieve.csv")
}
