package tworun

import (
	"context"
	"slices"

	"github.com/uintlab/uintlab/internal/engine"
	"github.com/uintlab/uintlab/internal/engine/replay"
)

// Curve is the watched number on the way from one input to another.
type Curve struct {
	Input         int // that X gives; -1 if several change, and X is the share of the way
	X, Y          []float64
	First, Second float64 // the two inputs' places on X
	Pieces        int     // linear ones; zero if the curve was only sampled
	Falling       [][2]float64
}

// Between returns the curve through the two inputs of a witness. If they differ
// in one place it goes on to the ends of the region.
func (m *Monotone) Between(ctx context.Context, w *engine.Witness) Curve {
	first, second := m.Pair.Split(w.X)
	move, single := m.onlyMove(first, second)
	if !single {
		c, x := Curve{Input: -1, Second: 1}, slices.Clone(first)
		for i := 0; i <= samples && ctx.Err() == nil; i++ {
			share := float64(i) / samples
			for _, move := range m.Moves {
				x[move.Input] = (1-share)*first[move.Input] + share*second[move.Input]
			}
			c.X, c.Y = append(c.X, share), append(c.Y, m.watched(replay.Eval(m.Graph, x)))
		}
		return c
	}
	l := m.lineThrough(ctx, first, move)
	c := Curve{Input: move.Input, First: first[move.Input], Second: second[move.Input]}
	way := []float64{c.Second}
	for i := range samples / 4 {
		way = append(way, c.First+(c.Second-c.First)*float64(i)/(samples/4))
	}
	c.X = l.stops(ctx, way...)
	c.Y = l.values(ctx, c.X)
	c.X = c.X[:len(c.Y)]
	if l.swept != nil && m.Output != Class {
		values, knots := l.column(), l.swept.Knots
		c.Pieces = len(knots) - 1
		for k := range c.Pieces {
			if move.Direction*(values[k]-values[k+1]) > 2*l.swept.Err[m.Output] {
				c.Falling = append(c.Falling, [2]float64{knots[k], knots[k+1]})
			}
		}
	}
	return c
}
