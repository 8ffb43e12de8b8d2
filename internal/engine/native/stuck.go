package native

import (
	"slices"

	"github.com/uintlab/uintlab/internal/engine"
	"github.com/uintlab/uintlab/internal/query"
)

// stuck records the subproblems that could be neither closed nor usefully split.
type stuck struct {
	reason engine.Reason
	bound  float64
	ties   []tie
	tieOf  map[*job]int
}

// A tie is the smallest box around all that one job left tied.
type tie struct {
	region *region
	job    *job
	lo, hi []float64
}

// mostMisses is how many candidates of a job may fail their replay before
// splitting is taken to be no help.
const mostMisses = 64

// tied reports whether only rounding keeps a subproblem open, so that splitting it would not help.
func (w *worker) tied(v *view) bool {
	times := 64.0
	if w.rounded {
		times = 1 // the errors are then far too large to be generous with
	}
	noise, missing := times*v.noise(), v.job.misses.Load() > mostMisses
	if w.goal == nil && (v.seen <= noise && (v.bound >= -noise || missing) || v.sliver && missing) {
		return true
	}
	if !v.sliver {
		return false
	}
	// On the edge of a jump, the net can take a value that the network only takes beyond it.
	out := v.net.At(&w.scratch, v.point).Out.Data
	for j, y := range out {
		if y > w.limit(v, j)+times*v.intervals.Slack[j] {
			return false
		}
	}
	return true
}

func (r *run) giveUp(n *node, reason engine.Reason) {
	n.region.pending.Add(1)
	r.mu.Lock()
	defer r.mu.Unlock()
	s := &r.stuck
	s.bound = min(s.bound, n.bound)
	if s.reason == engine.Settled || s.reason == engine.Tie {
		s.reason = reason
	}
	if reason != engine.Tie {
		return
	}
	at, known := s.tieOf[n.job]
	if !known {
		if at = len(s.ties); at == 0 {
			s.tieOf = map[*job]int{}
		}
		s.tieOf[n.job], s.ties = at, append(s.ties, tie{n.region, n.job, slices.Clone(n.lo), slices.Clone(n.hi)})
	}
	for i, t := 0, s.ties[at]; i < len(t.lo); i++ {
		t.lo[i], t.hi[i] = min(t.lo[i], n.lo[i]), max(t.hi[i], n.hi[i])
	}
}

// judged puts the ties, which are all that is open, to an exact engine.
// If that cannot take the question, they stay ties.
func (r *run) judged(answer engine.Answer) engine.Answer {
	tied := *r.query
	tied.Regions = nil
	for _, t := range r.stuck.ties {
		atoms := r.query.Regions[t.region.index].Cases[t.job.index]
		tied.Regions = append(tied.Regions, query.Region{Lo: t.region.full(t.lo), Hi: t.region.full(t.hi), Cases: []query.Case{atoms}})
	}
	ruling, err := r.Judge.Decide(r.asked, r.loaded, &tied)
	switch {
	case err != nil:
	case ruling.Status == engine.Unsat:
		answer.Status, answer.Reason, answer.Proved = engine.Unsat, engine.Settled, len(r.query.Regions)
	case ruling.Status == engine.Sat:
		t := r.stuck.ties[ruling.Witness.Region]
		if answer.Witness = r.replayer.Prefer32(r.loaded, r.query, t.region.index, t.job.index, ruling.Witness.X); answer.Witness != nil {
			answer.Status, answer.Reason = engine.Sat, engine.Settled
		}
	case ruling.Reason == engine.Memory || r.asked.Err() != nil:
		answer.Reason = ruling.Reason
	}
	return answer
}
