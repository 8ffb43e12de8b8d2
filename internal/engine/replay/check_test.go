package replay

import (
	"math"
	"slices"
	"testing"

	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/query"
)

type recipe func(b *graph.Builder, x graph.ID) graph.ID

func built(t *testing.T, inputs int, build recipe) *graph.Graph {
	t.Helper()
	b := graph.NewBuilder(inputs)
	g, err := b.Finish(build(b, b.Input()))
	if err != nil {
		t.Fatal(err)
	}
	return g
}

func applied(kind graph.Kind, param float64) recipe {
	return func(b *graph.Builder, x graph.ID) graph.ID { return b.Apply(graph.Func{Kind: kind, Param: param}, x) }
}

func identity(_ *graph.Builder, x graph.ID) graph.ID { return x }

// cancelled is (x + 1e30) - 1e30, in which float64 loses x.
func cancelled(b *graph.Builder, x graph.ID) graph.ID {
	return b.Binary(graph.Sub, b.Dense(x, []float64{1}, []float64{1e30}), b.Const(1e30))
}

func reciprocal(b *graph.Builder, x graph.ID) graph.ID { return b.Binary(graph.Div, b.Const(1), x) }

// against has the cases y < v, y <= v, y >= v and y > v, on one input in [lo, hi].
func against(v, lo, hi float64) *query.Query {
	compare := func(sign float64, strict bool) query.Case {
		return query.Case{{Linear: query.Linear{Terms: []query.Term{{Var: 1, Coef: sign}}, Const: -sign * v}, Strict: strict}}
	}
	cases := []query.Case{compare(1, true), compare(1, false), compare(-1, false), compare(-1, true)}
	return &query.Query{Inputs: 1, Outputs: 1, Regions: []query.Region{{Lo: []float64{lo}, Hi: []float64{hi}, Cases: cases}}}
}

func TestCheckDecidesInRealArithmetic(t *testing.T) {
	below, equal, above, none := []int{0, 1}, []int{1, 2}, []int{2, 3}, []int(nil)
	for name, c := range map[string]struct {
		build recipe
		x, v  float64
		met   []int
	}{
		"relu":             {applied(graph.Relu, 0), -1, 0, equal},
		"tanh":             {applied(graph.Tanh, 0), 0, 0, equal},
		"sigmoid":          {applied(graph.Sigmoid, 0), 0, 0.5, equal},
		"exp":              {applied(graph.Exp, 0), 0, 1, equal},
		"log":              {applied(graph.Log, 0), 1, 0, equal},
		"sin":              {applied(graph.Sin, 0), 0, 0, equal},
		"cos":              {applied(graph.Cos, 0), 0, 1, equal},
		"root":             {applied(graph.Pow, 0.5), 6.25, 2.5, equal},
		"irrational root":  {applied(graph.Pow, 0.5), 2, math.Sqrt2, below},
		"saturated tanh":   {applied(graph.Tanh, 0), 30, 1, below},
		"underflowing exp": {applied(graph.Exp, 0), -800, 0, above},
		"overflowing exp":  {applied(graph.Exp, 0), 710, 0, none},
		"negative root":    {applied(graph.Pow, 0.5), -1, 0, none},
		"division by zero": {reciprocal, 0, 0, none},
		"a third":          {reciprocal, 3, 1.0 / 3, above},
		"cancellation":     {cancelled, 0.1, 0.1, equal},
		"a third, restored": {func(b *graph.Builder, x graph.ID) graph.ID {
			return b.Dense(reciprocal(b, x), []float64{3}, []float64{0})
		}, 3, 1, equal},
		"floor": {func(b *graph.Builder, x graph.ID) graph.ID {
			return applied(graph.Floor, 0)(b, cancelled(b, x))
		}, -1e-9, -1, equal},
		"select": {func(b *graph.Builder, x graph.ID) graph.ID {
			return b.Select(cancelled(b, x), b.Const(5), b.Const(7))
		}, -1e-9, 7, equal},
		"a guarded division": {func(b *graph.Builder, x graph.ID) graph.ID { return b.Select(x, x, reciprocal(b, x)) }, 0, 0, equal},
		"zero times undefined": {func(b *graph.Builder, x graph.ID) graph.ID {
			return b.MatMul(x, reciprocal(b, x), graph.Dims{Batch: 1, M: 1, K: 1, N: 1})
		}, 0, 0, none},
		"softmax of equals": {func(b *graph.Builder, x graph.ID) graph.ID {
			return b.Slice(b.Softmax(b.Concat(x, x), 2), 0, 1)
		}, 1e6, 0.5, equal},
		"a tie that cannot be proved": {func(b *graph.Builder, x graph.ID) graph.ID {
			return applied(graph.Log, 0)(b, applied(graph.Exp, 0)(b, x))
		}, 2, 2, none},
	} {
		g, q := built(t, 1, c.build), against(c.v, c.x, c.x)
		var met []int
		for i := range q.Regions[0].Cases {
			if w := Check(g, q, 0, i, []float64{c.x}); w != nil {
				met = append(met, w.Case)
				if math.Abs(w.Y[0]-c.v) > 1e-15 {
					t.Errorf("%s: the witness has output %v", name, w.Y)
				}
			}
		}
		if !slices.Equal(met, c.met) {
			t.Errorf("%s: of <, <=, >= and >, met %v; want %v", name, met, c.met)
		}
	}
}

func TestCheckKeepsToTheRegion(t *testing.T) {
	g, q := built(t, 1, identity), against(10, 0, 2)
	for _, x := range [][]float64{{-5e-324}, {math.Nextafter(2, 3)}, {math.NaN()}, {}, {1, 1}} {
		if w := Check(g, q, 0, 0, x); w != nil {
			t.Errorf("%v was accepted", x)
		}
	}
	q.Legal = [][]float64{{0.1, 2}}
	x := []float64{0.1}
	w := Replayer{}.Prefer32(g, q, 0, 0, x)
	if x[0] = 1; w == nil || w.X[0] != 0.1 || !w.Float32 || Check(g, q, 0, 0, x) != nil {
		t.Errorf("want a copy of the legal value, and no other; got %+v", w)
	}
}

func TestPrefer32(t *testing.T) {
	tenth := float64(float32(0.1)) // just above 0.1
	for name, c := range map[string]struct {
		build   recipe
		q       *query.Query
		want    float64
		float32 bool
	}{
		"rounded to nearest":      {identity, against(0, 0, 1), tenth, true},
		"rounded into the box":    {identity, against(0, 0, 0.1), float64(math.Nextafter32(0.1, 0)), true},
		"no float32 in the box":   {identity, against(0, 0.1, 0.1), 0.1, true}, // a runtime rounds it, and still meets the case
		"rounding loses the case": {identity, against(0.1, 0, 0.1), 0.1, true},
		"float32 loses the case":  {cancelled, against(0.05, 0, 1), tenth, false},
	} {
		if w := (Replayer{}).Prefer32(built(t, 1, c.build), c.q, 0, 2, []float64{0.1}); w == nil || w.X[0] != c.want || w.Float32 != c.float32 {
			t.Errorf("%s: got %+v", name, w)
		}
	}
}

func TestEncloseAndUpper(t *testing.T) {
	if lo, hi, ok := Enclose(built(t, 1, cancelled), []float64{0.1}); !ok || lo[0] != 0.1 || hi[0] != 0.1 {
		t.Errorf("cancellation: got %v to %v", lo, hi)
	}
	g := built(t, 1, reciprocal)
	objective := query.Objective{{Const: -4}, {Terms: []query.Term{{Var: 1, Coef: 1}}}, {Terms: []query.Term{{Var: 0, Coef: -1}}}}
	if upper := Upper(g, []float64{3}, objective); upper <= 1.0/3 || upper > 1.0/3+1e-15 {
		t.Errorf("a third: got %v", upper)
	}
	for _, x := range []float64{0, 5e-324, math.NaN(), math.Inf(1)} {
		if _, _, ok := Enclose(g, []float64{x}); ok || !math.IsInf(Upper(g, []float64{x}, objective), 1) {
			t.Errorf("1/%v is taken to be defined", x)
		}
	}
}

func TestFloatsRoundButDoNotOverflow(t *testing.T) {
	g := built(t, 3, func(b *graph.Builder, x graph.ID) graph.ID {
		return b.Concat(b.Softmax(x, 3), applied(graph.Sigmoid, 0)(b, x), b.Sum(b.Slice(x, 0, 2), 2))
	})
	x := []float64{1 << 30, 1, -1e4}
	if got := Eval(g, x); !slices.Equal(got, []float64{1, 0, 0, 1, 1 / (1 + math.Exp(-1)), 0, 1<<30 + 1}) {
		t.Errorf("float64: got %v", got)
	}
	if got := Eval32(g, x); !slices.Equal(got, []float64{1, 0, 0, 1, float64(float32(1 / (1 + math.Exp(-1)))), 0, 1 << 30}) {
		t.Errorf("float32: got %v", got)
	}
}
