package native

import (
	"encoding/json"
	"iter"
	"math"
	"slices"

	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/support/slice"
	"github.com/uintlab/uintlab/internal/testkit/random"
)

// shrink returns a simpler trial that still fails: one with fewer conditions, nodes and digits.
func shrink(t random.Trial, fails func(random.Trial) bool) random.Trial {
	for shrunk := true; shrunk; {
		shrunk = false
		for skip := 0; ; skip++ {
			simpler := clone(t)
			if !shrinking(simpler).simplify(skip) {
				break
			}
			simpler.Graph = pruned(simpler.Graph)
			if fails(simpler) {
				t, shrunk, skip = simpler, true, skip-1
			}
		}
	}
	return t
}

func clone(t random.Trial) (copied random.Trial) {
	if err := json.Unmarshal([]byte(t.String()), &copied); err != nil {
		panic(err)
	}
	return copied
}

func pruned(g *graph.Graph) *graph.Graph {
	b := graph.NewBuilder(g.Inputs())
	return random.Finish(b, b.Inline(g, b.Input()))
}

// shrinking is a trial whose graph and query are changed in place.
type shrinking random.Trial

// simplify skips the given number of possible changes, makes the next one, and reports whether there was one.
func (t shrinking) simplify(skip int) bool {
	for _, changes := range []iter.Seq[func()]{t.fewerConditions, t.fewerNodes, t.fewerDigits} {
		for change := range changes {
			skip--
			if skip < 0 {
				change()
				return true
			}
		}
	}
	return false
}

// dropEach offers to drop each element of a list that has more than one.
func dropEach[S ~[]E, E any](list *S, offer func(func()) bool) bool {
	for i := 0; len(*list) > 1 && i < len(*list); i++ {
		if !offer(func() { *list = slices.Delete(*list, i, i+1) }) {
			return false
		}
	}
	return true
}

func (t shrinking) fewerConditions(offer func(func()) bool) {
	q := t.Query
	more := dropEach(&q.Regions, offer) && (q.Legal == nil || offer(func() { q.Legal = nil }))
	for r, region := range q.Regions {
		more = more && dropEach(&q.Regions[r].Cases, offer)
		for c, atoms := range region.Cases {
			more = more && dropEach(&region.Cases[c], offer)
			for a := range atoms {
				more = more && dropEach(&atoms[a].Terms, offer)
			}
		}
		for i, lo := range region.Lo {
			more = more && (lo == region.Hi[i] || offer(func() { region.Hi[i] = lo }))
		}
	}
}

// fewerNodes offers to put in each node's place an argument of the same size.
func (t shrinking) fewerNodes(offer func(func()) bool) {
	g := t.Graph
	for id, node := range slices.Backward(g.Nodes) {
		for _, arg := range node.Args {
			if g.Nodes[arg].Size == node.Size && !offer(func() { bypass(g, graph.ID(id), arg) }) {
				return
			}
		}
	}
}

func bypass(g *graph.Graph, node, with graph.ID) {
	for _, reader := range g.Nodes {
		for i, arg := range reader.Args {
			if arg == node {
				reader.Args[i] = with
			}
		}
	}
	if g.Output == node {
		g.Output = with
	}
}

func (t shrinking) fewerDigits(offer func(func()) bool) {
	lists := slice.Map(t.Graph.Nodes, func(node graph.Node) []float64 { return node.Data })
	for _, region := range t.Query.Regions {
		lists = append(lists, region.Lo, region.Hi)
	}
	for _, list := range lists {
		for i, v := range list {
			for _, rounder := range []float64{0, math.Round(v), math.Round(16*v) / 16} {
				if rounder != v && !offer(func() { list[i] = rounder }) {
					return
				}
			}
		}
	}
}
