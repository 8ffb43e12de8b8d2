package onnx

import (
	"github.com/uintlab/uintlab/internal/formats/tensor"
	"github.com/uintlab/uintlab/internal/graph"
)

// standings returns scores whose first greatest is the first class with the most votes.
//
// Counted votes are flat, so they would give a search no slope and a witness no margin. These scores are continuous in the duels'
// margins: the first class has zero, and any other a score that is positive just if it wins.
func (c *call) standings(margins tensor.Tensor, n int) tensor.Tensor {
	defer c.computeIn(c.code)
	c.ComputeIn(tensor.Element{})
	// A class has lost at most k duels just if worst[k] is positive. Any but the first can win only if it loses under half.
	worst := c.ascending(c.ownMargins(margins, n), n/2)
	scores := c.Slice(worst[0], 1, 1, n, 1)
	// With k losses, a class wins if each earlier one has more, and each later one at least as many.
	rivals := c.Generate([]int{n - 1, n - 1}, true, func(i int) float64 {
		if class, rival := 1+i/(n-1), i%(n-1); rival >= class {
			return float64(n + rival + 1)
		}
		return float64(i % (n - 1))
	})
	for k := 1; k < len(worst); k++ {
		best := c.Reduce(graph.Max, c.Take(c.Concat(1, worst[k], worst[k-1]), rivals, 1), []int{2}).Squeeze(2)
		scores = c.Binary(graph.Max, scores, c.Binary(graph.Min, c.Slice(worst[k], 1, 1, n, 1), c.Neg(best)))
	}
	return c.Concat(1, c.zeros(margins.Shape[0], 1), scores)
}

// ownMargins returns, for each class and each of its rivals, a number that is positive if the class gets their vote, and otherwise negative.
func (c *call) ownMargins(margins tensor.Tensor, n int) tensor.Tensor {
	// A margin of zero is a vote for the second class. No float32 lies between that and this shift.
	margins = c.Binary(graph.Sub, margins, c.Scalar(0x1p-150))
	duels, places := duelsOf(n), make([]int, n*(n-1))
	for k, d := range duels {
		places[d.first*(n-1)+d.second-1], places[d.second*(n-1)+d.first] = k, len(duels)+k
	}
	return c.Take(c.Concat(1, margins, c.Neg(margins)), c.Vector(places...), 1).Reshape(-1, n, n-1)
}

// ascending returns the least so many elements along the last of three axes, in order.
func (c *call) ascending(t tensor.Tensor, count int) (least []tensor.Tensor) {
	for i := range t.Shape[2] {
		next := c.Slice(t, 2, i, i+1, 1).Squeeze(2)
		for k := range least {
			least[k], next = c.Binary(graph.Min, least[k], next), c.Binary(graph.Max, least[k], next)
		}
		if len(least) < count {
			least = append(least, next)
		}
	}
	return least
}
