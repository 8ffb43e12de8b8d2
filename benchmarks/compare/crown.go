package main

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/uintlab/uintlab/internal/bench"
)

// crown compares one thread of ours with α,β-CROWN's recorded clock on one thread.
func (s *session) crown(ctx context.Context) ([]row, error) {
	recorded, err := s.readEntries("abcrown.csv")
	if err != nil {
		return nil, err
	}
	entries := thinned(fastest(recorded), s.every)
	list, err := instances(ctx, entries)
	if err != nil {
		return nil, err
	}
	runs := make([]run, len(list))
	for i, in := range list {
		if runs[i], err = s.median(ctx, in, effort{threads: 1}); err != nil {
			return nil, err
		}
		runs[i].peer = bestSeconds(entries[i])
		s.runs[len(s.runs)-1] = runs[i]
	}
	return crownRows(runs), nil
}

// bestSeconds gives the peer the lesser of its clock and its processor time.
func bestSeconds(e entry) float64 { return min(e.number("tool_seconds"), e.number("cpu_seconds")) }

// fastest keeps the best record of each instance that was decided, and expects its verdict.
func fastest(recorded []entry) []entry {
	entries := where(recorded, "verdict", bench.Sat, bench.Unsat)
	for _, e := range entries {
		e["expected"] = e["verdict"]
	}
	files := func(a, b entry) int {
		return cmp.Or(cmp.Compare(a["onnx"], b["onnx"]), cmp.Compare(a["vnnlib"], b["vnnlib"]))
	}
	slices.SortFunc(entries, func(a, b entry) int { return cmp.Or(files(a, b), cmp.Compare(bestSeconds(a), bestSeconds(b))) })
	return slices.CompactFunc(entries, func(a, b entry) bool { return files(a, b) == 0 })
}

// speedUp is zero for a run without the right answer.
func speedUp(r run) float64 {
	if !r.right() {
		return 0
	}
	return r.peer / r.own
}

func crownRows(runs []run) []row {
	logs := 0.0
	for _, r := range runs {
		logs += math.Log(speedUp(r))
	}
	worst := slices.MinFunc(runs, func(a, b run) int { return cmp.Compare(speedUp(a), speedUp(b)) })
	return []row{{
		work:     fmt.Sprintf("%d instances on one thread: geometric mean of the speed-up", len(runs)),
		measured: times(math.Exp(logs / float64(len(runs)))),
		recorded: "α,β-CROWN at its best settings for each‡",
	}, {
		work:     "the least speed-up among them",
		measured: fmt.Sprintf("%s (%s)", times(speedUp(worst)), seconds(worst.own)),
		recorded: fmt.Sprintf("α,β-CROWN, %s on %v‡", seconds(worst.peer), worst.instance),
	}}
}
