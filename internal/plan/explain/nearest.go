package explain

import (
	"context"
	"math"
	"slices"

	"github.com/uintlab/uintlab/internal/engine"
	"github.com/uintlab/uintlab/internal/engine/replay"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/support/round"
)

// Nearest looks for the input closest to a centre that meets a target.
//
// Bounds are tight in small boxes, so it searches balls of growing radius. What
// lies outside a ball is farther than its radius, so each search bounds the
// distance over the whole target.
type Nearest struct {
	Graph  *graph.Graph
	Target *query.Query
	Centre []float64
	// Scale has the change of each input that counts as distance 1. An input
	// whose scale is zero is not measured, and keeps the target's bounds.
	Scale    []float64
	Sum      bool    // the distance is the sum of the changes, not the greatest
	Limit    float64 // look no farther
	Gap      float64
	Progress func(lower, upper float64) // may be nil

	Best // of the distance, once Solve has been called

	searched *graph.Graph
	distance query.Objective // on searched
}

const (
	firstRadius = 1.0 / 64
	growth      = 2
	// slowGrowth applies once a small budget has failed to prove a ball empty, since each larger ball is then exponentially harder.
	slowGrowth  = 1.25
	smallBudget = 200 // subproblems
)

// Solve narrows the bracket as far as it can. Each radius first gets a small budget,
// so that a hard proof at one does not hide an easy witness at the next.
func (n *Nearest) Solve(ctx context.Context, e engine.Engine) error {
	err := n.start(ctx, e)
	if err == nil {
		err = n.narrow(ctx, e, 0)
	}
	if ctx.Err() != nil {
		n.Reason = engine.Stopped // whatever the engine says, the search might have gone on
	}
	return err
}

// start begins the search, with an effort that settles easy questions and gets a first bracket on hard ones.
func (n *Nearest) start(ctx context.Context, e engine.Engine) (err error) {
	n.Best = Best{Bracket: engine.Bracket{Upper: math.Inf(1)}, Reason: engine.Stopped}
	if ctx.Err() != nil {
		return nil
	}
	if n.searched, n.distance, err = n.measured(); err != nil {
		return err
	}
	if n.Graph.HasForest() { // whose search has its own way to find near witnesses
		return n.narrow(ctx, e, smallBudget)
	} else if n.summed() {
		if err := n.seed(ctx, e); err != nil {
			return err
		}
	}
	seeded := n.Upper
	if err := n.narrow(ctx, e, smallBudget); err != nil || n.Upper == seeded {
		return err
	}
	return n.descend(ctx, e)
}

// narrow goes through the radii that are still open, with the given effort for each, or no limit if it is zero.
func (n *Nearest) narrow(ctx context.Context, e engine.Engine, effort int) error {
	if ctx.Err() != nil {
		return nil
	}
	reach := n.reach()
	factor := float64(growth)
	if effort == 0 && n.summed() && n.Upper > growth*n.Lower {
		factor = slowGrowth
	}
	for radius := max(firstRadius, factor*n.Lower); n.Reason != engine.Settled && ctx.Err() == nil; radius *= factor {
		// The witness stays well inside the last ball, where it is easy to find again.
		last := min(n.Limit, reach, n.Upper*1.01+n.Gap)
		radius = min(radius, last)
		goal := n.goal(radius, effort)
		goal.Progress = func(lower, upper float64) { n.tell(max(n.Lower, min(lower, radius)), min(n.Upper, upper)) }
		found, err := e.Minimize(ctx, n.searched, n.within(radius, n.ball(n.Centre, radius)), goal)
		if err != nil {
			return err
		}
		n.learn(ctx, found, radius, reach)
		if effort > 0 && radius <= firstRadius {
			if err := n.retreat(ctx, e, radius); err != nil {
				return err
			}
		}
		if radius == last || found.Witness != nil {
			break
		}
	}
	return nil
}

// retreat tries smaller balls while nothing at all is proved, as where bounds are loose even in the first.
func (n *Nearest) retreat(ctx context.Context, e engine.Engine, radius float64) error {
	const shrinkage, tries, effort = 4, 4, 16
	for try := 0; try < tries && n.Lower <= 0 && n.Upper > n.Gap && ctx.Err() == nil; try++ {
		radius = min(radius, n.Upper) / shrinkage
		found, err := e.Minimize(ctx, n.searched, n.within(radius, n.ball(n.Centre, radius)), n.goal(radius, effort))
		if err != nil {
			return err
		} else if math.IsInf(found.Lower, 1) {
			n.Lower = radius
		}
		n.keep(ctx, found)
	}
	return nil
}

// goal is that of minimising the distance in a query made by within.
func (n *Nearest) goal(radius float64, effort int) engine.Goal {
	goal := engine.Goal{Objective: n.distance, Gap: n.Gap, Effort: effort}
	if n.summed() {
		goal.Distance = &engine.Distance{Centre: n.Centre, Weights: make([]float64, len(n.Scale)), Limit: radius + n.slack(radius)}
		for i, s := range n.Scale {
			if s > 0 {
				goal.Distance.Weights[i] = 1 / s
			}
		}
	}
	return goal
}

func (n *Nearest) tell(lower, upper float64) {
	if n.Progress != nil {
		n.Progress(lower, upper)
	}
}

// learn adds what a search of one ball found.
func (n *Nearest) learn(ctx context.Context, found engine.Optimum, radius, reach float64) {
	n.Reason = found.Reason
	if math.IsInf(found.Lower, 1) {
		n.Lower = max(n.Lower, radius)
		if radius >= reach {
			n.Lower = math.Inf(1)
		} else if radius < n.Limit {
			n.Reason = engine.Stopped
		}
	} else {
		n.Lower = max(n.Lower, min(found.Lower-n.slack(found.Lower), radius))
	}
	n.keep(ctx, found)
}

// keep takes a search's witness, if it is the nearest yet.
func (n *Nearest) keep(ctx context.Context, found engine.Optimum) {
	if upper := found.Upper + n.slack(found.Upper); found.Witness != nil && upper < n.Upper {
		n.Upper, n.Witness = upper, n.tidied(ctx, found.Witness)
	}
	n.tell(n.Lower, n.Upper)
}

// slack bounds the difference between a distance and the engine's objective,
// whose weights and offsets are rounded.
func (n *Nearest) slack(distance float64) float64 {
	offset := 0.0
	for i, s := range n.Scale {
		if s > 0 && !n.Sum {
			offset = max(offset, math.Abs(n.Centre[i])/s)
		}
	}
	return 4 * round.Unit * (math.Abs(distance) + offset)
}

// reach bounds the distance of every input in the target's boxes.
func (n *Nearest) reach() float64 {
	farthest := 0.0
	for _, r := range n.Target.Regions {
		sum := 0.0
		for i, s := range n.Scale {
			if s > 0 {
				change := max(r.Hi[i]-n.Centre[i], n.Centre[i]-r.Lo[i], 0) / s
				sum, farthest = sum+change, max(farthest, change)
			}
		}
		if n.Sum {
			farthest = max(farthest, sum)
		}
	}
	return farthest * (1 + 4*round.Unit*float64(len(n.Scale)+1))
}

// measured returns the graph to search and the distance as an objective on it.
// A sum of changes is not a greatest of few linear functions, so it becomes a last output.
func (n *Nearest) measured() (*graph.Graph, query.Objective, error) {
	var (
		moved           []int32
		centre, weights []float64
	)
	greatest := query.Objective{{}}
	for i, s := range n.Scale {
		if s > 0 {
			moved, centre, weights = append(moved, int32(i)), append(centre, n.Centre[i]), append(weights, 1/s)
			change := query.Scaled(i, 1/s, -n.Centre[i]/s)
			greatest = append(greatest, change, change.Negated())
		}
	}
	if !n.summed() {
		return n.Graph, greatest, nil
	}
	b := graph.NewBuilder(n.Graph.Inputs())
	changes := b.Binary(graph.Sub, b.Gather(moved, b.Input()), b.Const(centre...))
	sum := b.Dense(b.Apply(graph.Func{Kind: graph.Relu, Param: -1}, changes), weights, []float64{0})
	g, err := b.Finish(b.Concat(b.Inline(n.Graph, b.Input()), sum))
	return g, query.Objective{query.Scaled(n.Target.Inputs+n.Target.Outputs, 1, 0)}, err
}

func (n *Nearest) summed() bool { return n.Sum && slices.Max(n.Scale) > 0 }

// ball is Ball, with no bounds on the inputs that are not measured.
func (n *Nearest) ball(centre []float64, radius float64) query.Box {
	ball := query.Ball(centre, n.Scale, radius)
	for i, s := range n.Scale {
		if s == 0 {
			ball.Lo[i], ball.Hi[i] = math.Inf(-1), math.Inf(1)
		}
	}
	return ball
}

// within returns a part of the target that holds all its inputs in a box up to the radius.
func (n *Nearest) within(radius float64, ball query.Box) *query.Query {
	q := *n.Target
	q.Regions = slices.Clone(q.Regions)
	for i := range q.Regions {
		r := &q.Regions[i]
		box := ball.Meet(r.Box())
		r.Lo, r.Hi = box.Lo, box.Hi
		if n.summed() {
			near := query.Atom{Linear: query.Scaled(q.Inputs+q.Outputs, 1, -(radius + n.slack(radius)))}
			r.Cases = slices.Clone(r.Cases)
			for c := range r.Cases {
				r.Cases[c] = append(slices.Clip(r.Cases[c]), near)
			}
		}
	}
	if n.summed() {
		q.Outputs++
	}
	return &q
}

// tidied takes back the changes that are only numerical noise, as far as the target is still met.
func (n *Nearest) tidied(ctx context.Context, w *engine.Witness) []float64 {
	x := w.X
	for i, s := range n.Scale {
		if x[i] == n.Centre[i] || math.Abs(x[i]-n.Centre[i]) > 1e-6*s || ctx.Err() != nil {
			continue
		}
		tidy := slices.Clone(x)
		tidy[i] = n.Centre[i]
		if replay.Until(ctx).Check(n.Graph, n.Target, w.Region, w.Case, tidy) != nil {
			x = tidy
		}
	}
	return x
}
