package tworun

import (
	"cmp"
	"context"
	"math"

	"github.com/uintlab/uintlab/internal/engine"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/query/logic"
)

// Change is how far two runs in one graph are apart: the greatest difference of some outputs, or the distance between their classes.
type Change struct {
	Graph *graph.Graph
	// Meeting returns the query for the pairs of runs that are of interest, and meet f.
	Meeting func(f *logic.Formula) (*query.Query, error)
	// First and Second are the variables of each run's outputs, or of its scores.
	First, Second []int
	// Classes, if set, gives the second run's position of each of the first run's classes.
	Classes []int
	// Symmetric says that the two runs may change places, so that only rises need to be looked for.
	Symmetric bool
}

// rises lists the differences of which the greatest is the change.
func (c *Change) rises() (rises []query.Linear) {
	for j := range c.First {
		if rises = append(rises, difference(c.Second[j], c.First[j])); !c.Symmetric {
			rises = append(rises, difference(c.First[j], c.Second[j]))
		}
	}
	return rises
}

// classesApart holds where the classes are a number of places apart that passes the test.
func (c *Change) classesApart(test func(places float64) bool) *logic.Formula {
	var pairs []*logic.Formula
	for a := range c.Classes {
		first := logic.Atoms(logic.Wins(c.First, a)...)
		for b, own := range c.Classes {
			if (b > a || !c.Symmetric) && test(math.Abs(float64(b-a))) {
				pairs = append(pairs, logic.And(first, logic.Atoms(logic.Wins(c.Second, own)...)))
			}
		}
	}
	return logic.Or(pairs...)
}

// Beyond returns the query for a change of more than the limit, which is not negative.
func (c *Change) Beyond(limit float64) (*query.Query, error) {
	if c.Classes != nil {
		return c.Meeting(c.classesApart(func(places float64) bool { return places > limit }))
	}
	var beyond []*logic.Formula
	for _, rise := range c.rises() {
		beyond = append(beyond, logic.Compare(rise, logic.Greater, logic.Const(limit)))
	}
	return c.Meeting(logic.Or(beyond...))
}

// Greatest is what is known of the greatest change.
type Greatest struct {
	engine.Bracket
	At     []float64 // an input of the graph that reaches Lower; nil if none is known
	Reason engine.Reason
}

// Greatest brackets the greatest change, to within the goal's gap. There must be some pair of runs.
func (c *Change) Greatest(ctx context.Context, e engine.Engine, goal engine.Goal) (Greatest, error) {
	if c.Classes != nil {
		return c.greatestJump(ctx, e)
	}
	q, err := c.Meeting(logic.And())
	if err != nil {
		return Greatest{Bracket: engine.Bracket{Upper: math.Inf(1)}}, err
	}
	var found Greatest
	rises := c.rises()
	for k, rise := range rises {
		turn, cancel := engine.Share(ctx, len(rises)-k)
		goal.Objective = query.Objective{rise.Negated()}
		least, err := e.Minimize(turn, c.Graph, q, goal)
		cancel()
		if err != nil {
			return found, err
		}
		if w := least.Witness; w != nil && (-least.Upper > found.Lower || found.At == nil) {
			found.Lower, found.At = max(found.Lower, -least.Upper), w.X
		}
		if -least.Lower > found.Upper {
			found.Upper, found.Reason = -least.Lower, least.Reason
		}
	}
	return found, nil
}

// greatestJump tries each distance between classes, from the greatest down to the first that is reached.
func (c *Change) greatestJump(ctx context.Context, e engine.Engine) (Greatest, error) {
	found := Greatest{Bracket: engine.Bracket{Upper: float64(len(c.Classes) - 1)}}
	for places := found.Upper; places > 0 && found.At == nil; places-- {
		q, err := c.Meeting(c.classesApart(func(apart float64) bool { return apart == places }))
		if err != nil {
			return found, err
		}
		turn, cancel := engine.Share(ctx, min(int(places), 2))
		answer, err := e.Decide(turn, c.Graph, q)
		cancel()
		switch found.Reason = cmp.Or(found.Reason, answer.Reason); {
		case err != nil:
			return found, err
		case answer.Status == engine.Sat:
			found.Lower, found.At = places, answer.Witness.X
		case answer.Status == engine.Unsat && found.Upper == places:
			found.Upper--
		}
	}
	return found, nil
}
