package replay

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/uintlab/uintlab/internal/graph"
)

// wild returns numbers of every size, with the awkward ones often.
func wild(random *rand.Rand) float64 {
	sign := float64(1 - 2*random.IntN(2))
	switch random.IntN(5) {
	case 0:
		awkward := []float64{0, 1, 0.5, 3, 5e-324, 1e-310, math.MaxFloat64, math.Pi, 709.7, 745, 1 + ulp, 1 - ulp, 1 << 29}
		return sign * awkward[random.IntN(len(awkward))]
	case 1:
		return sign * math.Ldexp(random.Float64(), random.IntN(2098)-1074)
	}
	return sign * math.Ldexp(random.Float64(), random.IntN(16)-6)
}

// contains fails if the quick interval claims what the exact bracket contradicts.
func contains(t *testing.T, quick interval, exact bracket, what ...any) {
	t.Helper()
	if !quick.defined() {
		return
	}
	// The bracket's own width is allowed for, and is under 2^-200 of it or of 1.
	if lo, hi := (rationals{}).Number(quick.lo), (rationals{}).Number(quick.hi); !exact.defined() || exact.hi.Cmp(lo.lo) < 0 || exact.lo.Cmp(hi.hi) > 0 {
		t.Fatalf("%v: %v does not contain %v", what, quick, exact.interval())
	}
}

func TestIntervalsContainTheExactResults(t *testing.T) {
	functions := []graph.Func{{}, {Param: 0.01}, {Param: -1}, {Kind: graph.Tanh}, {Kind: graph.Sigmoid}, {Kind: graph.Exp},
		{Kind: graph.Log}, {Kind: graph.Sin}, {Kind: graph.Cos}, {Kind: graph.Floor}}
	for _, p := range []float64{0, 2, 3, -2, 0.5, -1.5, 0.1} {
		functions = append(functions, graph.Func{Kind: graph.Pow, Param: p})
	}
	for kind := graph.Floor + 1; kind.Known(); kind++ {
		functions = append(functions, graph.Func{Kind: kind})
	}
	random, quick, exact := rand.New(rand.NewPCG(1, 1)), intervals{}, rationals{}
	for trial := range 600 {
		a, b := wild(random), wild(random)
		around := func(v float64) interval {
			if trial%2 == 0 {
				return quick.Number(v)
			}
			return quick.Number(v).hull(quick.Number(v + wild(random)))
		}
		for op := graph.Add; op <= graph.Min; op++ {
			contains(t, quick.Binary(op, around(a), around(b)), exact.Binary(op, exact.Number(a), exact.Number(b)), op, a, b)
		}
		for _, f := range functions {
			contains(t, quick.Apply(f, around(a)), exact.Apply(f, exact.Number(a)), f, a)
		}
	}
}

func TestExactArithmeticIsUndefinedOnUnknownKinds(t *testing.T) {
	exact := rationals{}
	if x := exact.Number(2); exact.Apply(graph.Func{Kind: 200}, x).defined() || exact.Binary(graph.Forest+1, x, x).defined() {
		t.Error("an unknown function or operation has a value")
	}
}

func TestFractionsEqualThoseOfTheLibrary(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	draw := func() *big.Rat { return big.NewRat(random.Int64N(33)-16, 1+random.Int64N(8)) }
	for range 2000 {
		x, y := draw(), draw()
		pairs := [][2]*big.Rat{{plus(x, y), new(big.Rat).Add(x, y)}, {minus(x, y), new(big.Rat).Sub(x, y)}, {times(x, y), new(big.Rat).Mul(x, y)}}
		if y.Sign() != 0 {
			pairs = append(pairs, [2]*big.Rat{over(x, y), new(big.Rat).Quo(x, y)})
		}
		for _, p := range pairs {
			if p[0].String() != p[1].String() {
				t.Fatalf("%v and %v: got %v, want %v", x, y, p[0], p[1])
			}
		}
	}
}

func TestWeighEqualsTheSumOfProducts(t *testing.T) {
	random, exact := rand.New(rand.NewPCG(2, 2)), rationals{}
	add := func(x, y *big.Rat) *big.Rat { return new(big.Rat).Add(x, y) }
	multiply := func(x, y *big.Rat) *big.Rat { return new(big.Rat).Mul(x, y) }
	for trial := range 1000 {
		terms := 1 + trial%6
		weights, row, quickRow, want := make([]float64, terms), make([]bracket, terms), make([]interval, terms), whole(0)
		for k := range terms {
			weights[k], row[k] = wild(random), exact.Binary(graph.Div, exact.Number(wild(random)), whole(int64(1+k)))
			if trial%3 == 0 {
				row[k] = row[k].hull(exact.Number(wild(random)))
			}
			quickRow[k] = row[k].interval()
			want = want.corners(add, row[k].corners(multiply, exact.Number(weights[k])))
		}
		got, quick := make([]bracket, 1), make([]interval, 1)
		exact.Weigh(got, row, weights)
		intervals{}.Weigh(quick, quickRow, weights)
		if tidied := want.tidy(); got[0].defined() != tidied.defined() || tidied.defined() && (got[0].lo.Cmp(tidied.lo) != 0 || got[0].hi.Cmp(tidied.hi) != 0) {
			t.Fatalf("%v times %v: got %v, want %v", quickRow, weights, got[0].interval(), want.interval())
		}
		contains(t, quick[0], exactly(want.lo), quickRow, weights)
		contains(t, quick[0], exactly(want.hi), quickRow, weights)
	}
}

// The digits are from mpmath, and go beyond the width of the brackets.
func TestSeriesEncloseKnownDigits(t *testing.T) {
	for _, c := range []struct {
		kind   graph.Kind
		x      float64
		digits string
	}{
		{graph.Exp, 1, "2.718281828459045235360287471352662497757247093699959574966967627724076630353547594571"},
		{graph.Exp, -700.5, "5.980196118639791206412107330495100047980772892641430289910143068312918726162882772884e-305"},
		{graph.Log, 3, "1.098612288668109691395245236922525704647490557822749451734694333637494293218608966874"},
		{graph.Log, 5e-324, "-744.4400719213812623141072984460816341130871443029141429256103301959047499954521245607"},
		{graph.Tanh, -0.25, "-0.2449186624037091292778011314910169575065587306178203261188743253170899912800493590052"},
		{graph.Sigmoid, 2, "0.8807970779778824440597291413023967952063842986289682757984052500609766222883192417295"},
		{graph.Sin, 1e300, "-0.81788191211590859704588528275542621201142830389038404646373958610166598587599083718"},
		{graph.Cos, -2, "-0.4161468365471423869975682295007621897660007710755448907551499737819649361240791690745"},
	} {
		want, _ := new(big.Rat).SetString(c.digits)
		got := rationals{}.Apply(graph.Func{Kind: c.kind}, rationals{}.Number(c.x))
		width, _ := new(big.Rat).Quo(new(big.Rat).Sub(got.hi, got.lo), want).Float64()
		if got.lo.Cmp(want) > 0 || got.hi.Cmp(want) < 0 || math.Abs(width) > 1e-70 {
			t.Errorf("function %d at %v: got %v to %v", c.kind, c.x, got.lo.FloatString(90), got.hi.FloatString(90))
		}
	}
}
