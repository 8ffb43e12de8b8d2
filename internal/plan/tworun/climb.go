package tworun

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/uintlab/uintlab/internal/engine"
	"github.com/uintlab/uintlab/internal/support/resource"
)

// restartAfter is how many lines in a row may be no better before a climb starts afresh.
const restartAfter = 40

// A climber looks for a line with a fall, by changing a few inputs at a time.
// A slope is constant on each linear piece, so it has no gradient to follow.
type climber struct {
	*Monotone
	rng *rand.Rand

	hull  int
	move  Move
	x     []float64
	score float64 // of the line through x
	idle  int
}

func newClimber(m *Monotone) *climber {
	return &climber{Monotone: m, rng: rand.New(rand.NewPCG(1, 2)), idle: restartAfter}
}

// search goes on for a limited number of lines, and limited work.
func (c *climber) search(ctx context.Context, lines int, limit resource.Work) *engine.Witness {
	ctx, cancel := resource.LimitWork(ctx, limit)
	defer cancel()
	for n := 0; n < lines && ctx.Err() == nil; n++ {
		x := c.propose()
		l := c.lineThrough(ctx, x, c.move)
		score := l.score(ctx)
		if score > c.Tolerance {
			if w := l.refute(ctx); w != nil {
				return w
			}
		}
		c.idle++
		if score > c.score {
			c.idle = 0
		}
		if score >= c.score {
			c.x, c.score = x, score
		}
	}
	return nil
}

// propose redraws a few inputs, or all of them at a fresh start. Half of the draws are at an end of the range.
func (c *climber) propose() []float64 {
	share := 0.3 * c.rng.Float64()
	if c.idle >= restartAfter {
		c.hull, c.move = c.rng.IntN(len(c.hulls)), c.Moves[c.rng.IntN(len(c.Moves))]
		c.x, c.score, c.idle, share = c.hulls[c.hull].Lo, math.Inf(-1), 0, 1
	}
	x, hull := slices.Clone(c.x), c.hulls[c.hull]
	for i := range x {
		if c.rng.Float64() >= share && i != c.move.Input {
			continue
		}
		x[i] = min(max(hull.Lo[i]+(2*c.rng.Float64()-0.5)*(hull.Hi[i]-hull.Lo[i]), hull.Lo[i]), hull.Hi[i])
		if legal := c.Within.Legal; legal != nil && legal[i] != nil {
			at, _ := slices.BinarySearch(legal[i], x[i])
			x[i] = legal[i][min(at, len(legal[i])-1)]
		}
	}
	return x
}

// score says how near the line is to a counterexample. It is the greatest fall, or if there is none, minus the least slope.
func (l line) score(ctx context.Context) float64 {
	stops := l.stops(ctx)
	if l.move.Direction < 0 {
		slices.Reverse(stops)
	}
	values := l.values(ctx, stops)
	if _, _, fall := greatestFall(values); fall > 0 {
		return fall
	}
	if l.Output == Class {
		return l.borderScore(stops, values)
	}
	least := math.Inf(1)
	for k := 1; k < len(values); k++ {
		least = min(least, (values[k]-values[k-1])/math.Abs(stops[k]-stops[k-1]))
	}
	return -least
}

// borderScore is minus the least slope with which a higher class overtakes a lower one.
func (l line) borderScore(stops, classes []float64) float64 {
	least := math.Inf(1)
	for k := 1; k < len(classes); k++ {
		if low, high := int(classes[k-1]), int(classes[k]); low != high {
			before, after := l.outputs(stops[k-1]), l.outputs(stops[k])
			least = min(least, (after[high]-after[low]-before[high]+before[low])/math.Abs(stops[k]-stops[k-1]))
		}
	}
	return -least
}
