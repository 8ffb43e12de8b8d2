package main

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"path"
	"slices"
	"strings"

	"github.com/uintlab/uintlab/internal/bench"
)

// crown compares one thread of ours with α,β-CROWN's recorded clock on one thread.
func (s *session) crown(ctx context.Context) ([]row, error) {
	recorded, err := s.readEntries("reference/peers/abcrown.csv")
	if err != nil {
		return nil, err
	}
	entries := thinned(fastest(s.comparable(recorded)), s.every)
	list, err := s.instances(entries)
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

// comparable returns the decided records whose files are at hand, under the names that they have here.
func (s *session) comparable(recorded []entry) (entries []entry) {
	for _, e := range where(recorded, "verdict", bench.Sat, bench.Unsat) {
		e["expected"] = e["verdict"]
		if !strings.HasPrefix(e["vnnlib"], "Benchmarks/") {
			// The records are of 2023's specifications; those of the same name in nn4sys/ are 2024's.
			e["onnx"] = "nn4sys/onnx/" + path.Base(e["onnx"]) + ".gz"
			e["vnnlib"] = "nn4sys_2023/vnnlib/" + path.Base(e["vnnlib"]) + ".gz"
			if len(where(s.competition, "vnnlib", e["vnnlib"])) == 0 {
				continue
			}
		}
		entries = append(entries, e)
	}
	return entries
}

// bestSeconds gives the peer the lesser of its clock and its processor time.
func bestSeconds(e entry) float64 { return min(e.number("tool_seconds"), e.number("cpu_seconds")) }

// fastest keeps the best record of each instance.
func fastest(entries []entry) []entry {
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
	const meanTarget, eachTarget = 30, 5
	logs, short := 0.0, 0
	for _, r := range runs {
		if logs += math.Log(speedUp(r)); speedUp(r) < eachTarget {
			short++
		}
	}
	mean := math.Exp(logs / float64(len(runs)))
	worst := slices.MinFunc(runs, func(a, b run) int { return cmp.Compare(speedUp(a), speedUp(b)) })
	return []row{{
		work:     fmt.Sprintf("%d instances, one thread each side: geometric mean", len(runs)),
		peer:     "α,β-CROWN's recorded clock, at its best settings",
		target:   fmt.Sprint(meanTarget, "×"),
		measured: times(mean),
		met:      mean >= meanTarget,
	}, {
		work:     "the least speed-up among them",
		peer:     fmt.Sprintf("%s on %v", seconds(worst.peer), worst.instance),
		target:   fmt.Sprint(eachTarget, "×"),
		measured: fmt.Sprintf("%s (%s); %d are under %d×", times(speedUp(worst)), seconds(worst.own), short, eachTarget),
		met:      short == 0,
	}}
}
