package uint

import (
	"math"
	"slices"

	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/support/slice"
)

// The functions in this file find scores that pick the same class as some outputs, and are easier to bound.

// masked is the place of an output that a mask has left out of its softmax, and is zero.
const masked = -1

// softmaxOf returns the softmax of which the outputs are one whole run, and their places in it. It returns 0 if there is none.
func softmaxOf(g *graph.Graph, outputs []int) (softmax graph.ID, places []int) {
	first, open := 0, 0
	for _, j := range outputs {
		from, at := g.Source(g.Output, j)
		n := g.Nodes[from]
		if n.Op == graph.Const && n.Data[at] == 0 {
			places = append(places, masked)
			continue
		} else if open == 0 {
			softmax, first = from, at
		}
		if n.Op != graph.Softmax || from != softmax || first%n.Width != 0 || at != first+open {
			return 0, nil
		}
		places, open = append(places, at), open+1
	}
	if softmax == 0 || open != g.Nodes[softmax].Width {
		return 0, nil
	}
	return softmax, places
}

// logitsOf returns the logits at some places of a softmax. A masked one lies far below another, so it never wins.
func logitsOf(b *graph.Builder, softmax graph.ID, places []int) graph.ID {
	const farBelow = 1024
	if !slices.Contains(places, masked) {
		return b.Elements(b.Logits(softmax), places)
	}
	open, drops := slices.Clone(places), make([]float64, len(places))
	for k, at := range places {
		if at == masked {
			open[k], drops[k] = slices.Max(places), farBelow
		}
	}
	return b.Binary(graph.Sub, b.Elements(b.Logits(softmax), open), b.Const(drops...))
}

// untied returns scores for elements of a that are whole multiples of one step, as a quantised network's are, or else 0.
// Those often tie, which no bound with a rounding error can show. So each score is exact, and a little less than the one before
// at the same level. A step is too large for any rounding, even a softmax's, to change the order.
func untied(b *graph.Builder, g *graph.Graph, a graph.ID, elements []int) graph.ID {
	const mostLevels, leastStep, apart = 1 << 17, 0x1p-12, 0x1p-24
	product, _ := g.Source(a, elements[0])
	n := g.Nodes[product]
	if n.Op != graph.Mul || n.Format != graph.Float32 || len(elements) >= 1/apart || !b.Whole(n.Args[0]) {
		return 0
	}
	steps, places := g.Nodes[n.Args[1]].Data, make([]int, len(elements))
	for k, j := range elements {
		var from graph.ID
		if from, places[k] = g.Source(a, j); from != product {
			return 0
		}
	}
	if lo, hi := b.Hull(n.Args[0]); n.Extra > 0 || len(steps) == 0 || slices.Min(steps) != slices.Max(steps) ||
		!(leastStep <= steps[0] && math.Max(-lo, hi) <= mostLevels && steps[0] <= 1/leastStep) {
		return 0
	}
	handicaps := slice.Map(slice.Span(0, len(places)), func(k int) float64 { return float64(k) * apart })
	return b.Binary(graph.Mul, b.Binary(graph.Sub, b.Elements(n.Args[0], places), b.Const(handicaps...)), b.Const(steps[0]))
}
