package rewrite

import (
	"errors"
	"math"
	"slices"
	"testing"

	"github.com/uintlab/uintlab/internal/engine/replay"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/testkit/random"
)

func TestSlopesMatchDifferences(t *testing.T) {
	const h = 1e-7
	compared := 0
	for seed := range 600 {
		s := random.New(seed)
		g, input := s.Graph(random.All, 3, 2), seed%3
		derived, err := Tangent(g, input, -1)
		if errors.Is(err, ErrJumps) {
			continue
		} else if err != nil {
			t.Fatal(err)
		}
		x := s.Normal(3, 1)
		moved := slices.Clone(x)
		moved[input] -= h
		y, after, got := replay.Eval(g, x), replay.Eval(g, moved), replay.Eval(derived, x)
		for j := range y {
			want := (after[j] - y[j]) / h
			if got[j] != y[j] || !(math.Abs(got[2+j]-want) <= 1e-3*(1+math.Abs(want))+1e-7*math.Abs(y[j])) {
				t.Errorf("seed %d, output %d: value %v and slope %v, want %v and %v", seed, j, got[j], got[2+j], y[j], want)
			}
			compared++
		}
	}
	if compared < 600 {
		t.Errorf("only %d slopes were compared", compared)
	}
}

func TestOnlyJumpsAlongTheInputAreRefused(t *testing.T) {
	b := graph.NewBuilder(2)
	test, x := b.Slice(b.Input(), 0, 1), b.Slice(b.Input(), 1, 2)
	g := random.Finish(b, b.Binary(graph.Add, b.Select(test, x, b.Const(1)), b.Apply(graph.Func{Kind: graph.Floor}, test)))
	if _, err := Tangent(g, 0, 1); !errors.Is(err, ErrJumps) {
		t.Errorf("along the test: error %v", err)
	}
	if _, err := Tangent(g, 1, 1); err != nil {
		t.Errorf("along the other input: %v", err)
	}
}

func TestSignsNeverContradictAValue(t *testing.T) {
	proved := 0
	for seed := range 1500 {
		s := random.New(seed)
		b := graph.NewBuilder(4)
		x, y := b.Input(), b.Gather([]int32{3, 2, 1, 0}, b.Input())
		for range 3 {
			if next := random.All[s.IntN(len(random.All))].Build(b, x, y); b.Size(next) == 4 {
				x, y = next, x
			}
		}
		g := random.Finish(b, x)
		lo, hi := s.Box(4)
		for j := range 4 {
			if !NeverNegative(t.Context(), g, lo, hi, j) {
				continue
			}
			proved++
			for range 10 {
				if v := replay.Eval(g, s.Point(lo, hi))[j]; v < 0 {
					t.Fatalf("seed %d: output %d is %v", seed, j, v)
				}
			}
		}
	}
	if proved < 500 {
		t.Errorf("signs proved only %d outputs", proved)
	}
}

func TestSignsProveNothingThatMayBeUndefined(t *testing.T) {
	b := graph.NewBuilder(1)
	g := random.Finish(b, b.Binary(graph.Div, b.Const(1), b.Input()))
	if NeverNegative(t.Context(), g, []float64{0}, []float64{1}, 0) || !NeverNegative(t.Context(), g, []float64{0.5}, []float64{1}, 0) {
		t.Error("1/x is to be proved on [0.5, 1], and not on [0, 1]")
	}
}
