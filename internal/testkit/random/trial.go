package random

import (
	"encoding/json"
	"math"
	"slices"

	"github.com/uintlab/uintlab/internal/engine/replay"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/query"
)

// Trial is a question to put to an engine.
type Trial struct {
	Graph *graph.Graph
	Query *query.Query
}

// NewTrial draws a graph and a query. Its thresholds are near what sampling
// reaches, so that both answers are common and neither is easy.
func NewTrial(seed int) Trial {
	s := New(seed)
	s.grain = pick(s, fine, fine, fine, coarse, wild)
	g := s.Graph(pick(s, All, All, All, Partial, Piecewise, Piecewise, Continuous), 1+s.IntN(4), 2)
	if s.IntN(40) == 0 {
		g = s.Stack(pick(s, graph.Func{}, graph.Func{}, graph.Func{Kind: graph.Tanh}), pick(s, 2, 6, 70), 36, 36, 2)
	}
	g = s.withHead(g)
	q := &query.Query{Inputs: g.Inputs(), Outputs: g.Outputs(), Regions: s.regions(g.Inputs())}
	for i, region := range q.Regions {
		for range 1 + s.IntN(2) {
			q.Regions[i].Cases = append(q.Regions[i].Cases, s.badCase(g, region, len(q.Regions) > 2))
		}
	}
	if s.IntN(6) == 0 {
		q.Legal = make([][]float64, q.Inputs)
		q.Legal[0] = slices.Compact(slices.Sorted(slices.Values(append(s.Normal(9, 2), q.Regions[0].Lo[0]))))
	}
	return Trial{g, q}
}

func pick[T any](s Source, choices ...T) T { return choices[s.IntN(len(choices))] }

// withHead now and then ends g in a function that the engines rewrite away.
func (s Source) withHead(g *graph.Graph) *graph.Graph {
	b := graph.NewBuilder(g.Inputs())
	switch y := b.Inline(g, b.Input()); s.IntN(12) {
	case 0:
		return Finish(b, b.Softmax(y, b.Size(y)))
	case 1, 2:
		return Finish(b, b.Apply(graph.Func{Kind: pick(s, graph.Sigmoid, graph.Tanh)}, y))
	}
	return g
}

// regions returns a box or two, or enough along one line to be swept together.
func (s Source) regions(inputs int) []query.Region {
	regions := make([]query.Region, pick(s, 1, 2))
	for i := range regions {
		regions[i].Lo, regions[i].Hi = s.Box(inputs)
		for k := 0; inputs > 4 && k < inputs; k++ {
			regions[i].Hi[k] = regions[i].Lo[k] + (regions[i].Hi[k]-regions[i].Lo[k])/float64(inputs)
		}
	}
	if s.IntN(16) > 0 {
		return regions
	}
	point := regions[0].Lo
	regions = make([]query.Region, 16)
	for i := range regions {
		regions[i].Lo, regions[i].Hi = slices.Clone(point), slices.Clone(point)
		regions[i].Lo[0], regions[i].Hi[0] = point[0]+float64(i)/4, point[0]+float64(i+1)/4
	}
	return regions
}

// badCase draws a case whose first atom is hard to meet, and perhaps more atoms that are easy. If rare is set, the case is met
// far less often.
func (s Source) badCase(g *graph.Graph, region query.Region, rare bool) (atoms query.Case) {
	if g.Nodes[g.Output].Op == graph.Softmax && s.IntN(4) > 0 {
		first := s.IntN(2)
		order := []query.Term{{Var: g.Inputs() + first, Coef: 1}, {Var: g.Inputs() + 1 - first, Coef: -1}}
		return query.Case{{Linear: query.Linear{Terms: order}, Strict: s.IntN(2) == 0}}
	}
	for k := range 1 + s.IntN(3) {
		atom := query.Atom{Linear: s.linear(g, k == 0), Strict: s.IntN(2) == 0}
		room := pick(s, 0.1, 0.01, 1e-4, 1e-4, -1e-4)
		if s.grain == coarse {
			room = pick(s, 0.25, 0)
		}
		if rare && s.IntN(16) > 0 {
			room = 0.125
		}
		if k == 0 {
			atom.Const = room - s.least(g, region, atom.Linear, 20)
		} else {
			atom.Const = -room - s.least(g, region, atom.Linear, 1)
		}
		atoms = append(atoms, atom)
	}
	return atoms
}

func (s Source) linear(g *graph.Graph, ofAnOutput bool) (f query.Linear) {
	for t := range 1 + s.IntN(2) {
		variable := s.IntN(g.Inputs() + g.Outputs())
		if ofAnOutput && t == 0 {
			variable = g.Inputs() + s.IntN(g.Outputs())
		}
		f.Terms = append(f.Terms, query.Term{Var: variable, Coef: s.Normal(1, 1)[0]})
	}
	return f
}

// least returns f's least value at a few points, or zero if it has none of a usable size.
func (s Source) least(g *graph.Graph, region query.Region, f query.Linear, points int) float64 {
	least := math.Inf(1)
	for range points {
		x := s.Point(region.Lo, region.Hi)
		if y := f.At(append(x, replay.Eval(g, x)...)); y < least {
			least = y
		}
	}
	if math.Abs(least) > 1e60 {
		return 0
	}
	return least
}

// String writes the trial as JSON, which json.Unmarshal reads back exactly.
func (t Trial) String() string {
	text, err := json.Marshal(t)
	if err != nil {
		panic(err)
	}
	return string(text)
}
