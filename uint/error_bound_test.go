package uint_test

import (
	"math"
	"strings"
	"testing"

	"github.com/uintlab/uintlab/internal/formats/tensor"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/uint"
)

// distanceFromHalf is |n - 1/2| + r, for an integer n from 0 to most and a real r from 0 to 1.
func distanceFromHalf(t *testing.T, most float64) *uint.Model {
	d := uint.Description{Features: []uint.Feature{{Name: "n", Max: most}, {Name: "r", Max: 1}}, Tolerance: 1}
	return build(t, 2, d, func(b *graph.Builder) graph.ID {
		b.MarkInteger(b.Input(), 0)
		offset := b.Binary(graph.Sub, b.Slice(b.Input(), 0, 1), b.Const(0.5))
		return b.Binary(graph.Add, b.Apply(graph.Func{Kind: graph.Relu, Param: -1}, offset), b.Slice(b.Input(), 1, 2))
	})
}

func TestAnIntegerInputTakesOnlyWholeValues(t *testing.T) {
	m := distanceFromHalf(t, 9)
	settled(t, m, uint.Formula("true", "y0 > 0.4"), uint.Holds)
	settled(t, m, uint.Formula("n >= 0.2 && n <= 0.8", "y0 > 5"), uint.Vacuous)
	settled(t, m, uint.Entries([]uint.Entry{{Lo: []float64{0, 0}, Hi: []float64{1.5, 0}, Range: uint.Interval{Min: 0.4, Max: 0.6}}}), uint.Holds)
	settled(t, m, uint.TwoRuns{Vary: "n", Given: "abs(second_n - first_n) <= 0.9", Then: "second_y0 - first_y0 <= 0.1"}, uint.Holds)
	for _, most := range []float64{9, 1e9} {
		r := settled(t, distanceFromHalf(t, most), uint.Formula("n <= 7.3", "y0 < 6.2"), uint.Violated)
		if n := r.Witness.Input[0]; n != math.Floor(n) {
			t.Errorf("up to %v, the witness has n = %v", most, n)
		}
	}
	if r := must(uint.Verify(distanceFromHalf(t, 1e9), uint.Formula("true", "y0 > 0.4")))(t); r.Verdict == uint.Violated {
		t.Errorf("violated at %v", r.Witness.Input)
	}
	refuses(t, "whole numbers")(uint.Radius(m, []float64{0.5, 0}))
	// Of ten values of n, 0 and 1 break the claim for half of r.
	if share := must(uint.Probability(m, uint.Formula("true", "y0 > 1")))(t).Holds; share.Lower > 0.9 || share.Upper < 0.9 || share.Upper-share.Lower > 2e-3 {
		t.Errorf("the probability is %v, want 0.9", share)
	}
	// The output is within 1 of 0.5 for n = 0 and 1, and for n = 2 only at r = 0.
	matches(t, "the share", must(uint.Boundary(m, []float64{0, 0}, "n", "r"))(t).Share, 0.2)
}

func TestTheReferenceClassIsThatOfRealArithmetic(t *testing.T) {
	for name, network := range map[string]func(b *graph.Builder) graph.ID{
		"saturated": func(b *graph.Builder) graph.ID {
			return b.Apply(graph.Func{Kind: graph.Sigmoid}, b.Dense(b.Input(), []float64{1, 1, 0, 0}, []float64{800, 900}))
		},
		"absorbed": func(b *graph.Builder) graph.ID {
			return b.Dense(b.Input(), []float64{0, 0, 0, 0x1p-80}, []float64{1, 1})
		},
	} {
		m, x := squareOf(t, uint.Description{}, network), []float64{0.5, 0.5}
		r := must(uint.Verify(m, uint.Perturbation(x, 0), ideal()))(t)
		if r.Reference.Decision != "y1" || r.Verdict == uint.Violated {
			t.Errorf("%s: the decision is %s, and without any change it is %s", name, r.Reference.Decision, r.Verdict)
		}
	}
}

func TestTheReferenceOutputSurvivesCancellation(t *testing.T) {
	m := squareOf(t, uint.Description{Tolerance: 0.1}, func(b *graph.Builder) graph.ID {
		return b.Binary(graph.Sub, b.Dense(b.Input(), []float64{1, 0}, []float64{0x1p60}), b.Const(0x1p60))
	})
	if r := must(uint.Verify(m, uint.Perturbation([]float64{0.5, 0}, 0), ideal()))(t); r.Reference.Output[0] != 0.5 || r.Verdict == uint.Violated {
		t.Errorf("the output is %v, and without any change the property is %s", r.Reference.Output, r.Verdict)
	}
}

func TestARegionThatMayBeEmptyIsNoPlainHolds(t *testing.T) {
	t.Setenv("UINTLAB_Z3", "no-such-program")
	r := must(uint.Verify(ramp(t), uint.Formula("a + load_1 > 1 && a + load_1 < 1", "out < 100")))(t)
	if r.Verdict != uint.Vacuous && !strings.Contains(r.String(), "perhaps vacuously") {
		t.Errorf("got %s", r)
	}
}

func TestLegalValuesMayBeSetInAnyOrder(t *testing.T) {
	m := ramp(t)
	m.Features[0].Values = []float64{4, 2, 1, 0}
	settled(t, m, uint.Formula("true", "out < 4"), uint.Violated, uint.Discrete())
}

// Adding and taking away a large number changes nothing, but shifts the planes of a sweep.
func TestABoundaryEnclosesItsShareDespiteCancellation(t *testing.T) {
	for _, large := range []float64{1, 1e9, 1e13, 1e16} {
		m := squareOf(t, uint.Description{Tolerance: 0.3}, func(b *graph.Builder) graph.ID {
			raised := b.Apply(graph.Func{Kind: graph.Relu}, b.Dense(b.Input(), []float64{1, 0}, []float64{0.1}))
			return b.Binary(graph.Sub, b.Binary(graph.Add, b.Binary(graph.Add, raised, b.Const(0.3)), b.Const(large)), b.Const(large))
		})
		// relu(u + 0.1) + 0.3 is within 0.3 of 0.9 for u from 0.2 to 0.8.
		share := must(uint.Boundary(m, []float64{0.5, 0}, "u", "v", ideal(uint.Decision(0.9))))(t).Share
		if share.Lower > 0.3+1e-15 || share.Upper < 0.3-1e-15 || large == 1 && share.Upper-share.Lower > 1e-8 {
			t.Errorf("around %v, the share is %v to %v", large, share.Lower, share.Upper)
		}
	}
}

func TestUnitsOfAnEmptyRegionAreNotCounted(t *testing.T) {
	refuses(t, "no input is in the region")(uint.CountUnits(ramp(t), uint.Formula("a + load_1 > 7", "out < 0"), 4))
}

func TestAToleranceBelowTheRoundingIsRefused(t *testing.T) {
	m := squareOf(t, uint.Description{Tolerance: 1e-30}, func(b *graph.Builder) graph.ID {
		return b.Dense(b.Input(), []float64{0.1, 0.1}, []float64{0})
	})
	refuses(t, "give a wider one")(uint.Anchor(m, []float64{0.1, 0.7}, ideal()))
	settled(t, m, uint.Perturbation([]float64{0.5, 0.5}, 0.1), uint.Violated, ideal())
}

func TestATableOverIntegersListsWholeFailures(t *testing.T) {
	keys := [][]float64{{0, 0}, {3, 0}, {7, 0}}
	r := settled(t, distanceFromHalf(t, 9), uint.ErrorBound(keys, [][]float64{{0.5}, {0.5}, {6.5}}, 0.1), uint.Violated)
	if failures := r.Table.Failures; len(failures) != 1 || failures[0].Input[0] != 3 {
		t.Errorf("got %v", failures)
	}
}

func TestNoProofCoversAnIndexOutOfRange(t *testing.T) {
	b, inputs := tensor.NewBuilder([]int{1})
	table := b.Store([]float64{10, 20, 30}, []int{3}, false)
	g := b.Finish(b.Take(table, b.Convert(inputs[0], tensor.Float32, tensor.Int64), 0))
	m := must(uint.ModelOfGraph(g, uint.Description{Features: []uint.Feature{{Name: "at", Min: 0.5, Max: 5}}}, uint.UserFile, ""))(t)
	settled(t, m, uint.Formula("at <= 2.5", "y0 <= 31"), uint.Holds)
	settled(t, m, uint.Formula("true", "y0 <= 25"), uint.Violated)
	for _, p := range []uint.Property{uint.Formula("true", "y0 <= 31"), uint.Formula("at >= 3.5", "y0 <= 25")} {
		if r := must(uint.Verify(m, p))(t); r.Verdict != uint.Unknown || r.Reason != uint.Undefined {
			t.Errorf("got %s", r)
		}
	}
}

func TestADivisionByAWholeNumberIsExact(t *testing.T) {
	m := squareOf(t, uint.Description{Tolerance: 1}, func(b *graph.Builder) graph.ID { return b.Dense(b.Input(), []float64{3, 0}, []float64{0}) })
	settled(t, m, uint.Formula("u <= 1 && u >= 0", "y0/3 < 1"), uint.Violated)
	settled(t, m, uint.Formula("u <= 1 && u >= 0 && v <= 1 && v >= 0", "(5*u + 5*v)/10 <= 1"), uint.Holds)
}
