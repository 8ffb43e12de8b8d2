package relax

import (
	"fmt"
	"math"
	"math/big"
	"testing"

	"github.com/uintlab/uintlab/internal/engine/replay"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/testkit/random"
)

var functions = []Fn{
	Relu, {graph.Relu, 0.01}, {graph.Relu, -1}, {graph.Relu, 1}, {graph.Relu, 2.5}, Step, Keep, {Kind: graph.Floor},
	{Kind: graph.Tanh}, {Kind: graph.Sigmoid}, Exp, {Kind: graph.Log}, {Kind: graph.Sin}, {Kind: graph.Cos},
	Square, Reciprocal, {graph.Pow, 3}, {graph.Pow, 0}, {graph.Pow, 1}, {graph.Pow, 0.5}, {graph.Pow, 2.5}, {graph.Pow, -2},
}

func init() {
	for kind := graph.Floor + 1; kind.Known(); kind++ {
		functions = append(functions, Fn{Kind: kind})
	}
}

// truth encloses f(z) by the replay's arithmetic, which shares nothing with this package.
func truth(f Fn, z float64) (lo, hi float64) {
	b := graph.NewBuilder(1)
	y := b.Input()
	if f == Step {
		y = b.Select(y, b.Const(1), b.Const(0))
	} else if f != Keep {
		y = b.Apply(graph.Func(f), y)
	}
	los, his, ok := replay.Enclose(random.Finish(b, y), []float64{z})
	if !ok {
		return math.NaN(), math.NaN()
	}
	return los[0], his[0]
}

// exceeds reports whether a*b + c > d*e, exactly.
func exceeds(a, b, c, d, e float64) bool {
	exact := func(x float64) *big.Rat { return new(big.Rat).SetFloat64(x) }
	left := new(big.Rat).Mul(exact(a), exact(b))
	return left.Add(left, exact(c)).Cmp(new(big.Rat).Mul(exact(d), exact(e))) > 0
}

func TestEnclosuresContainTheFunction(t *testing.T) {
	for _, f := range functions {
		t.Run(fmt.Sprint(f), func(t *testing.T) {
			s, checked := random.New(1), 0
			for range 300 {
				lo := s.NormFloat64() * []float64{0, 1e-9, 1, 1, 5, 100}[s.IntN(6)]
				hi := lo + s.Float64()*[]float64{0, 1e-12, 1e-3, 1, 4, 20, 1e4}[s.IntN(7)]
				if least, greatest := f.Range(lo, hi); max(-least, greatest) < 1e90 {
					checkInterval(t, s, f, lo, hi)
					checked++
				}
			}
			if checked < 80 {
				t.Errorf("only %d intervals had a finite range", checked)
			}
		})
	}
}

func checkInterval(t *testing.T, s random.Source, f Fn, lo, hi float64) {
	t.Helper()
	least, greatest := f.Range(lo, hi)
	at, weight, multiplier := s.Point([]float64{lo}, []float64{hi})[0], s.NormFloat64(), s.NormFloat64()
	for _, z := range []float64{lo, hi, at, min(max(0, lo), hi), max(math.Floor(hi), lo), max(math.Floor(hi)-0.5, lo), lo + s.Float64()*(hi-lo)} {
		below, above := truth(f, min(z, hi))
		if z = min(z, hi); !(least <= above && below <= greatest) {
			t.Fatalf("on [%v, %v] the range [%v, %v] misses f(%v) = %v", lo, hi, least, greatest, z, below)
		}
		if slope, intercept, gap, ok := f.Linear(lo, hi, 1e-8); ok {
			if exceeds(slope, z, intercept-gap, 1, above) || exceeds(-slope, z, -intercept-gap, -1, below) {
				t.Fatalf("on [%v, %v] f is not linear at %v", lo, hi, z)
			}
			continue
		}
		if l := f.Lines(lo, hi, at); exceeds(l.LowSlope, z, l.Low, 1, above) || exceeds(-l.HighSlope, z, -l.High, -1, below) {
			t.Fatalf("on [%v, %v] the lines %+v miss f(%v) = %v", lo, hi, l, z, below)
		}
		bound := f.Least(weight, multiplier, lo, hi)
		if exceeds(multiplier, z, bound, weight, below) && exceeds(multiplier, z, bound, weight, above) {
			t.Fatalf("on [%v, %v] Least(%v, %v) = %v fails at %v", lo, hi, weight, multiplier, bound, z)
		}
	}
}

func TestLinesCloseInWithTheSquareOfTheWidth(t *testing.T) {
	for _, f := range functions {
		if f.Piecewise() {
			continue
		}
		const lo, hi = 0.7, 0.701
		if gap := f.Gap(f.Lines(lo, hi, (lo+hi)/2), lo, hi); !(gap < 5e-6) {
			t.Errorf("%v: the lines are %v apart", f, gap)
		}
	}
}

func TestRangeIsNaNWhereTheFunctionIsUndefined(t *testing.T) {
	for _, f := range []Fn{Reciprocal, {Kind: graph.Log}, {graph.Pow, 0.5}} {
		if lo, hi := f.Range(-1, 1); !math.IsNaN(lo) || !math.IsNaN(hi) {
			t.Errorf("%v on [-1, 1] has the range [%v, %v]", f, lo, hi)
		}
	}
}

func TestAStaircaseIsSplitAtAJump(t *testing.T) {
	for _, f := range []Fn{{Kind: graph.Floor}, {Kind: graph.Nearest}} {
		for lo := -3.0; lo < 3; lo += 0.25 {
			for hi := lo; hi < 3; hi += 0.25 {
				below, above := f.Split(lo, hi)
				if f.Eval(lo) != f.Eval(hi) && (below < lo || above > hi || above != math.Nextafter(below, 9) || f.Eval(below)+1 != f.Eval(above)) {
					t.Errorf("%v on [%v, %v] is split at %v and %v", f, lo, hi, below, above)
				}
			}
		}
	}
}
