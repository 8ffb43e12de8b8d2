package native

import (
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

// A tie is the smallest box around the subproblems of one job that only rounding keeps open.
type tie struct {
	region *region
	job    *job
	query.Box
}

// mostMisses is how many candidates of a job may fail their replay before
// splitting is taken to be no help.
const mostMisses = 64

// tied reports whether only rounding keeps a subproblem open, so that splitting it would not help.
func (w *worker) tied(v *view) bool {
	times := 64.0
	if w.rounded {
		times = 1 // a runtime's errors are large enough as they are
	}
	noise, missing := times*v.noise(), v.job.misses.Load() > mostMisses
	if w.goal == nil && (v.seen <= noise && (v.bound >= -noise || missing) || v.nearlyInfeasible && missing) {
		return true
	}
	if !v.nearlyInfeasible {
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
	if s.tieOf == nil {
		s.tieOf = map[*job]int{}
	}
	if at, known := s.tieOf[n.job]; known {
		s.ties[at].Box = s.ties[at].Including(n.lo).Including(n.hi)
		return
	}
	s.tieOf[n.job] = len(s.ties)
	s.ties = append(s.ties, tie{n.region, n.job, query.Box{Lo: n.lo, Hi: n.hi}.Clone()})
}

// judged hands the ties to the exact engine, when nothing else is open. If that engine cannot take the question, they stay
// ties.
func (r *run) judged(answer engine.Answer) engine.Answer {
	answer.Reason = engine.Tie
	tied := *r.query
	tied.Regions = nil
	for _, t := range r.stuck.ties {
		atoms := r.query.Regions[t.region.index].Cases[t.job.index]
		tied.Regions = append(tied.Regions, query.Region{Lo: t.region.full(t.Lo), Hi: t.region.full(t.Hi), Cases: []query.Case{atoms}})
	}
	ruling, err := r.Judge.Decide(r.asked, r.loaded, &tied)
	switch {
	case err != nil:
	case ruling.Status == engine.Unsat:
		answer.Status, answer.Reason, answer.Proved = engine.Unsat, engine.Settled, len(r.query.Regions)
	case ruling.Status == engine.Sat:
		t := r.stuck.ties[ruling.Witness.Region]
		answer.Witness = r.replayer.Prefer32(r.loaded, r.query, t.region.index, t.job.index, ruling.Witness.X)
		if answer.Witness != nil {
			answer.Status, answer.Reason = engine.Sat, engine.Settled
		}
	case ruling.Reason == engine.Memory || r.asked.Err() != nil:
		answer.Reason = ruling.Reason
	}
	return answer
}
