package entries

import (
	"math"
	"slices"
	"testing"

	"github.com/uintlab/uintlab/internal/engine"
	"github.com/uintlab/uintlab/internal/engine/native"
	"github.com/uintlab/uintlab/internal/engine/replay"
	"github.com/uintlab/uintlab/internal/query/logic"
	"github.com/uintlab/uintlab/internal/testkit/random"
)

var quietly = engine.Pool{Threads: 2, Bounder: native.Bounder{}, Engine: func(int) engine.Engine { return nil }, Progress: func(int, int) {}}

func TestExcessesEncloseTheTruthOnEveryOperation(t *testing.T) {
	settled, all := 0, 0
	for seed := range 90 {
		s, inputs := random.New(seed), 1+seed%3
		g := s.Graph(random.All, inputs, 2)
		entries := make([]Entry, 60)
		for i := range entries {
			e := Entry{Lo: s.Normal(inputs, 1), Output: i % 2}
			for _, lo := range e.Lo {
				e.Hi = append(e.Hi, lo+[]float64{0, 0.01, 0.3}[i%3]*s.Float64())
			}
			y := replay.Eval(g, e.Lo)[e.Output] + s.NormFloat64()/4
			e.Min, e.Max = y-0.25, []float64{y + 0.25, math.Inf(1)}[i/2%2]
			entries[i] = e
		}
		excesses, err := Bound(t.Context(), g, entries, quietly)
		if err != nil {
			t.Fatal(err)
		}
		worst, _ := Contenders(excesses)
		for i, e := range entries {
			// excessAt encloses the excess at one input.
			excessAt := func(x []float64) (least, most float64) {
				lo, hi, _ := replay.Enclose(g, x)
				return max(lo[e.Output]-e.Max, e.Min-hi[e.Output]), max(hi[e.Output]-e.Max, e.Min-lo[e.Output])
			}
			got := excesses[i]
			for range 4 {
				if least, _ := excessAt(s.Point(e.Lo, e.Hi)); least > got.Upper {
					t.Fatalf("seed %d, entry %d: %v is above %+v", seed, i, least, got)
				}
			}
			if got.Lower > 0 || i == worst {
				if _, most := excessAt(got.At); most < got.Lower {
					t.Fatalf("seed %d, entry %d: %+v reaches only %v", seed, i, got, most)
				}
			}
			if all++; got.Lower > 0 || got.Upper <= 0 {
				settled++
			}
		}
	}
	if settled < all*9/10 {
		t.Errorf("only %d of %d entries are settled", settled, all)
	}
}

func TestMeetsAgreesWithEvaluation(t *testing.T) {
	for seed := range 60 {
		s, inputs := random.New(seed), []int{1, 2, 6}[seed%3]
		g := s.Graph(random.All, inputs, 2)
		points := slices.Collect(slices.Chunk(s.Normal(300*inputs, 1), inputs))
		limit := replay.Eval(g, points[0])[0] + 1e-6
		first, y0, y1 := logic.Var(0), logic.Var(inputs), logic.Var(inputs+1)
		f := logic.Or(
			logic.And(logic.Compare(y0, logic.Less, logic.Const(limit)), logic.Compare(first, logic.AtMost, logic.Const(0.5))),
			logic.Compare(y1, logic.Greater, logic.Sum(y0, logic.Const(0.7))))
		answers, err := Meets(t.Context(), g, f, points, quietly)
		if err != nil {
			t.Fatal(err)
		}
		for i, x := range points {
			y, want := replay.Eval(g, x), engine.Unsat
			if y[0] < limit && x[0] <= 0.5 || y[1] > y[0]+0.7 {
				want = engine.Sat
			}
			if answers[i] != want {
				t.Fatalf("seed %d: at %v the outputs are %v and the answer %d, want %d", seed, x, y, answers[i], want)
			}
		}
	}
}
