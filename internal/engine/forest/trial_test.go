package forest_test

import (
	"fmt"
	"math"
	"slices"

	"github.com/uintlab/uintlab/internal/engine/replay"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/plan/tworun"
	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/testkit/random"
)

// A trial is a query on a small ensemble whose thresholds are all multiples of 1/4 on the inputs, so that
// the multiples of 1/8 fall into every cell.
type trial struct {
	name  string
	graph *graph.Graph
	query *query.Query
	// stepped says that the query depends only on the cell, so that the points answer it. Z3 can decide a linear one.
	stepped, linear bool
	bisected        bool // an encoder reads a continuous input
	points          [][]float64
}

const inputs = 3

func newTrial(seed int) trial {
	s, t := random.New(seed), trial{stepped: true, linear: true}
	if s.IntN(3) == 0 {
		s = s.Coarse()
	}
	b, legal := graph.NewBuilder(inputs), make([][]float64, inputs)
	x, front := b.Input(), []string{"plain", "plain", "scaler", "odd scaler", "encoder", "mixed"}[s.IntN(6)]
	switch front {
	case "scaler":
		x = b.Binary(graph.Mul, b.Binary(graph.Sub, b.Const(0.25, -0.5, 0), x), b.Const(1, -1, 0.5))
	case "odd scaler":
		x, t.stepped = b.Binary(graph.Div, b.Binary(graph.Add, x, b.Const(s.Normal(inputs, 0.2)...)), b.Const(0.75, -1.25, 3)), false
	case "encoder":
		if t.bisected = s.IntN(2) != 0; !t.bisected {
			legal[0] = []float64{-0.5, 0, 0.125, 0.5}
		}
		first := b.Slice(x, 0, 1)
		x = b.Concat(b.Select(b.Binary(graph.Mul, b.Apply(graph.Func{Param: -1}, b.Binary(graph.Sub, first, b.Const(0, 0.5))), b.Const(-1)), b.Const(0.625), b.Const(-0.375)), x)
	case "mixed":
		x, t.stepped = s.Dense(b, x, 2), false
	}
	trees, depth := 1+s.IntN(10), 2+s.IntN(3)
	if front == "mixed" {
		trees, depth = 1+s.IntN(3), 2
	}
	y, back := s.Ensemble(b, x, trees, depth, 2), []string{"sum", "sum", "sigmoid", "softmax", "network", "two models", "two runs"}[s.IntN(7)]
	switch back {
	case "sigmoid":
		y, t.linear = b.Apply(graph.Func{Kind: graph.Sigmoid}, y), false
	case "softmax":
		y, t.linear = b.Softmax(b.Concat(y, b.Const(0)), 3), false
	case "network":
		y, t.stepped = b.Concat(y, s.Dense(b, b.Apply(graph.Func{}, s.Dense(b, b.Input(), 4)), 1)), false
	case "two models":
		y = b.Concat(y, s.Ensemble(b, b.Binary(graph.Add, b.Input(), b.Const(0.25)), 3, 3, 1))
	}
	if t.graph = random.Finish(b, y); s.IntN(2) == 0 {
		t.graph = t.graph.In(graph.Float32)
	}
	var constraints query.Case
	if back == "two runs" {
		pair, _ := tworun.NewPair(t.graph, []int{1})
		move := query.Linear{Terms: []query.Term{{Var: 1, Coef: 1}, {Var: inputs, Coef: -1}}}
		t.graph, legal, constraints = pair.Graph, append(legal, nil), query.Case{{Linear: move}}
		if move = move.Negated(); s.IntN(2) == 0 {
			move.Const, t.stepped = -0.25, false
			constraints = append(constraints, query.Atom{Linear: move})
		}
	}
	t.name = fmt.Sprintf("%d/%s/%s", seed, front, back)
	t.pose(s, legal, constraints)
	return t
}

// pose draws a box, and cases that its best points only just meet, or only just miss.
func (t *trial) pose(s random.Source, legal [][]float64, constraints query.Case) {
	n := t.graph.Inputs()
	region := query.Region{Lo: make([]float64, n), Hi: make([]float64, n)}
	t.query, t.points = &query.Query{Inputs: n, Outputs: t.graph.Outputs(), Legal: legal}, [][]float64{nil}
	for i := range n {
		steps := []int{0, 2, 4, 6, 6, 8}[s.IntN(9-n)]
		region.Lo[i] = float64(s.IntN(3)-2*min(steps, 1)-steps/4) / 4
		region.Hi[i] = region.Lo[i] + float64(steps)/8
		var longer [][]float64
		for v := region.Lo[i]; v <= region.Hi[i]; v += 0.125 {
			for k := 0; k < len(t.points) && (legal[i] == nil || slices.Contains(legal[i], v)); k++ {
				longer = append(longer, append(slices.Clone(t.points[k]), v))
			}
		}
		t.points = longer
	}
	t.points = slices.DeleteFunc(t.points, func(x []float64) bool { return !constraints.SeemsMet(x) })
	values := make([][]float64, len(t.points))
	for k, x := range t.points {
		values[k] = append(slices.Clone(x), replay.Eval(t.graph, x)...)
	}
	for range 1 + s.IntN(2) {
		atoms, met := slices.Clone(constraints), values
		for k := 1 + s.IntN(2); k > 0; k-- {
			atom := query.Atom{Linear: t.function(s), Strict: s.IntN(2) == 0}
			if len(met) > 0 {
				met = slices.SortedFunc(slices.Values(met), func(a, b []float64) int { return int(math.Copysign(1, atom.At(a)-atom.At(b))) })
				met = met[:1+(k-1)*len(met)/3]
				atom.Const = -atom.At(met[len(met)-1]) + []float64{0, 0.01, 0.01, -0.01}[s.IntN(4)]
			}
			atoms = append(atoms, atom)
		}
		region.Cases = append(region.Cases, atoms)
	}
	t.query.Regions = []query.Region{region}
}

// function draws an output, or the difference of two.
func (t *trial) function(s random.Source) query.Linear {
	order := s.Perm(t.query.Outputs)
	f := query.Scaled(t.query.Inputs+order[0], float64(1-2*s.IntN(2)), 0)
	if s.IntN(2) == 0 {
		f.Terms = append(f.Terms, query.Term{Var: t.query.Inputs + order[1], Coef: -f.Terms[0].Coef})
	}
	return f
}
