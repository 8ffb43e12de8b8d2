package temporal

import (
	"context"
	"math/rand/v2"
	"slices"

	"github.com/uintlab/uintlab/internal/engine/replay"
	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/query/logic"
	"github.com/uintlab/uintlab/internal/support/slice"
)

// trials is how many runs are simulated before any is searched for.
const trials = 16

// next returns the state that follows a step, whose state and outputs are laid end to end.
func (l *Loop) next(step, choices []float64) []float64 {
	all := slices.Concat(step[:len(l.Source)], choices)
	if l.Update != nil {
		all = append(all, replay.Eval(l.Update, slices.Concat(step, choices))...)
	}
	return slice.Pick(all, l.Source)
}

func (l *Loop) decide(state []float64) []float64 {
	return slices.Concat(state, replay.Eval(l.Net, state))
}

// seemsMet evaluates cases in floating point, which only guides the search.
func seemsMet(cases []query.Case, step []float64) bool {
	return slices.ContainsFunc(cases, func(c query.Case) bool { return c.SeemsMet(step) })
}

// A rollout is an input of a chain, with the number of steps of that chain.
type rollout struct {
	x     []float64
	steps int
}

// prolong repeats the same choices after a rollout's last step, for as long as the steps meet the cases.
func (l *Loop) prolong(ctx context.Context, r rollout, last, choices []float64, cases []query.Case, most int) rollout {
	for r.x = slices.Clone(r.x); r.steps < most && ctx.Err() == nil; r.steps++ {
		last = l.decide(l.next(last, choices))
		if !seemsMet(cases, last) {
			break
		}
		r.x = append(r.x, choices...)
	}
	return r
}

// simulate returns runs from corners of the start under steady choices, each cut
// before the first step that meets none of the cases. It also returns those choices.
func (c *Claim) simulate(ctx context.Context, cases []query.Case, most int) (runs []rollout, choices [][]float64) {
	rng, from := rand.New(rand.NewPCG(1, 2)), logic.CasesOf(c.From)
	for trial := 0; trial < trials && ctx.Err() == nil; trial++ {
		region := c.From.Regions[rng.IntN(len(c.From.Regions))]
		start := corner(rng, region.Box(), c.From.Legal, c.From.Also)
		steady, first := corner(rng, c.Choices, c.Legal, c.Also), c.decide(start)
		if seemsMet(from, first) && seemsMet(cases, first) {
			runs, choices = append(runs, c.prolong(ctx, rollout{start, 1}, first, steady, cases, most)), append(choices, steady)
		}
	}
	return runs, choices
}

// corner draws a corner of a box, or of the legal values in it, within some box of each disjunction.
func corner(rng *rand.Rand, box query.Box, legal [][]float64, also []query.Either) []float64 {
	for _, either := range also {
		for _, k := range rng.Perm(len(either)) {
			if part := box.Meet(either[k].Box()); !part.Empty(legal) {
				box = part
				break
			}
		}
	}
	x := make([]float64, len(box.Lo))
	for i := range x {
		ends := []float64{box.Lo[i], box.Hi[i]}
		if legal != nil {
			if inside := slices.DeleteFunc(slices.Clone(legal[i]), func(v float64) bool { return v < ends[0] || v > ends[1] }); len(inside) > 0 {
				ends = []float64{inside[0], inside[len(inside)-1]}
			}
		}
		x[i] = ends[rng.IntN(2)]
	}
	return x
}

// Meets says for each step of a run whether it is good, in floating point.
func (c *Claim) Meets(run [][]float64) []bool {
	return slice.Map(run, func(step []float64) bool { return seemsMet(c.Good, step) })
}

func (l *Loop) anyChoices() []float64 {
	return corner(rand.New(rand.NewPCG(1, 2)), l.Choices, l.Legal, l.Also)
}

// Extend adds to the run of a finding a step that may follow its last.
func (l *Loop) Extend(f *Finding) {
	choices := l.anyChoices()
	f.Run, f.Chosen = append(f.Run, l.decide(l.next(f.Run[len(f.Run)-1], choices))), append(f.Chosen, choices...)
}
