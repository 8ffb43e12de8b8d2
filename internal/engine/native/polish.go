package native

import (
	"math"
	"slices"

	"github.com/uintlab/uintlab/internal/engine/native/reduced"
)

// polishIfDue improves a job's new incumbent by a local search. A good incumbent found early prunes far more subproblems than
// the search costs.
//
// It is a trust-region method. In a small box around the input few neurons are unstable, so the LP's optimum is nearly right.
// The box follows the best input, and shrinks when that stalls.
func (w *worker) polishIfDue(v *view) {
	j := v.job
	if v.improved == nil || j.root == nil || v.bound > w.cutoff() || j.polished.Load() > 16+j.nodes.Load()/4 {
		return
	}
	x, root := v.improved, j.root
	v.improved = nil
	columns := everyColumn(root)
	for reach, rounds := 1.0/8, 0; reach > 1e-4 && rounds < 30 && !w.stopped(); rounds++ {
		j.polished.Add(1)
		lo, hi := around(x, root, reach, v.region.legal)
		near, err := root.Restrict(&w.scratch, lo, hi, columns)
		if err != nil {
			return
		}
		if tableauWork(near) > preciseTableau/10 {
			reach /= 2
			continue
		}
		target := w.polisher.Solve(&w.scratch, near, v.objectives, math.Inf(1), false).Vars[:near.Inputs]
		snapPoint(nil, target, lo, hi)
		better, least, share := w.bestBetween(near, v.objectives, x, target)
		improved := share > 0 && w.improve(v.node, better, least)
		if improved {
			x = better
		} else if len(near.Neurons) == 0 {
			return
		}
		if !improved || share < 0.5 {
			reach /= 3
		}
	}
}

// around returns a box about x that reaches a share of the net's own. Discrete inputs stay put.
func around(x []float64, n *reduced.Net, share float64, legal []grid) (lo, hi []float64) {
	lo, hi = slices.Clone(x), slices.Clone(x)
	for i := range x {
		if reach := share * (n.Hi[i] - n.Lo[i]); !discrete(legal, i) {
			lo[i], hi[i] = max(x[i]-reach, n.Lo[i]), min(x[i]+reach, n.Hi[i])
		}
	}
	return lo, hi
}

// bestBetween is a line search from a feasible input towards a target. It returns the best input, its objective, and its share
// of the way, which is zero if nothing beats the incumbent.
func (w *worker) bestBetween(n *reduced.Net, objectives int, from, to []float64) (best []float64, least, share float64) {
	const points = 8
	t, least := n.NewTrace(&w.scratch, points), w.wanted()
	for start, step, round := 0.0, 1.0/points, 0; round < 3 && share < 1; start, step, round = share, step/points, round+1 {
		for p := range points {
			for i := range from {
				t.Vars.Row(p)[i] = from[i] + min(start+float64(p+1)*step, 1)*(to[i]-from[i])
			}
		}
		n.Eval(t)
		for p := range points {
			out := t.Out.Row(p)
			if objective := slices.Max(out[:objectives]); objective < least && !slices.ContainsFunc(out[objectives:], positive) {
				best, least, share = slices.Clone(t.Vars.Row(p)[:len(from)]), objective, start+float64(p+1)*step
			}
		}
	}
	return best, least, share
}

func positive(x float64) bool { return x > 0 }
