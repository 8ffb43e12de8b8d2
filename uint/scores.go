package uint

import (
	"slices"

	"github.com/uintlab/uintlab/internal/graph"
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
