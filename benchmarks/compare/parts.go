package main

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/uintlab/uintlab/internal/bench"
)

func slowest(runs []run) run { return slices.MaxFunc(runs, byOwnClock) }

// totalRow sums up the runs of a list.
func totalRow(work, recorded string, runs []run) row {
	right, own, wall := 0, 0.0, 0.0
	for _, r := range runs {
		own += r.own
		wall += r.wall
		if r.right() {
			right++
		}
	}
	return row{
		work: fmt.Sprintf("%s, %d instances", work, len(runs)),
		measured: fmt.Sprintf("%d in %s (%s with start-up); slowest %s, %v",
			right, seconds(own), seconds(wall), seconds(slowest(runs).own), slowest(runs).instance),
		recorded: recorded,
	}
}

// total verifies a list on all cores.
func (s *session) total(ctx context.Context, work, recorded string, entries []entry) ([]row, error) {
	list, err := instances(ctx, thinned(entries, s.every))
	if err != nil {
		return nil, err
	}
	runs, err := s.verifyAll(ctx, list, effort{})
	if err != nil {
		return nil, err
	}
	return []row{totalRow(work, recorded, runs)}, nil
}

func (s *session) paper(ctx context.Context) ([]row, error) {
	return s.total(ctx, "NN4SysBench's published cases", "α,β-CROWN, 1,546 s in the paper†", where(s.cases, "availability", "present"))
}

func (s *session) nn4sys(ctx context.Context) ([]row, error) {
	return s.total(ctx, "VNN-COMP nn4sys", "α,β-CROWN, 2,734 s in 2023 and 2024†", where(s.competition, "benchmark", "nn4sys"))
}

func (s *session) acasxu(ctx context.Context) ([]row, error) {
	return s.total(ctx, "VNN-COMP acasxu", "the best tool on each, 278 s in 2024†", where(s.competition, "benchmark", "acasxu"))
}

func withMemory(r run) string {
	return fmt.Sprintf("%s in %s and %.0f MB", r.verdict, seconds(r.wall), r.megabytes)
}

func (s *session) largeSpec(ctx context.Context) ([]row, error) {
	in, err := s.named(ctx, "mscn_128d_dual", "cardinality_1_11080_128_dual")
	if err != nil {
		return nil, err
	}
	r, err := s.verify(ctx, in, effort{})
	return []row{{
		work:     "cardinality_1_11080_128_dual (101 MB)",
		recorded: "α,β-CROWN, 44 s in 2024† and 23 s in 2025†; over 60 s on one thread‡",
		measured: withMemory(r),
	}}, err
}

func (s *session) standIn(ctx context.Context) ([]row, error) {
	dir, entries := filepath.Join(s.scratch, "stand-in"), max(1, 500/s.every)
	err := execute(ctx, s.program, "generate", "cardinality", "--size", "stand-in", "--count", "1", "--entries", fmt.Sprint(entries), "--out", dir)
	if err != nil {
		return nil, err
	}
	list, err := bench.ReadList(filepath.Join(dir, "instances.csv"))
	if err != nil {
		return nil, err
	}
	in := instance{filepath.Join(dir, list[0].ONNX), filepath.Join(dir, list[0].VNNLIB), bench.Unsat}
	r, err := s.verify(ctx, in, effort{limit: 2 * s.limit})
	return []row{{
		work:     fmt.Sprintf("the stand-in for mscn_2048d, %d entries", entries),
		recorded: "α,β-CROWN, 94 s on a GPU in the paper†, on the real weights",
		measured: withMemory(r),
	}}, err
}

// cores takes a proof, since the time to find a counterexample is partly luck:
// our slowest among the four of ACAS Xu that took the competition longest.
func (s *session) cores(ctx context.Context) ([]row, error) {
	entries := where(where(s.competition, "benchmark", "acasxu"), "expected", bench.Unsat)
	slices.SortFunc(entries, func(a, b entry) int { return cmp.Compare(b.number("best_seconds"), a.number("best_seconds")) })
	list, err := instances(ctx, thinned(entries[:min(4, len(entries))], s.every))
	if err != nil {
		return nil, err
	}
	runs, err := s.verifyAll(ctx, list, effort{threads: 1})
	if err != nil {
		return nil, err
	}
	hardest := slowest(runs).instance
	one, two, err := s.pair(ctx, hardest, hardest, effort{threads: 1}, effort{threads: 2})
	return []row{{
		work:     "a long proof, two cores against one",
		measured: fmt.Sprintf("%s (%s against %s), %v", times(one.own/two.own), seconds(two.own), seconds(one.own), hardest),
	}}, err
}

func (s *session) pair(ctx context.Context, a, b instance, forA, forB effort) (first, second run, err error) {
	if first, err = s.median(ctx, a, forA); err == nil {
		second, err = s.median(ctx, b, forB)
	}
	return first, second, err
}

func (s *session) disjuncts(ctx context.Context) (rows []row, err error) {
	for _, p := range thinned([]struct {
		model, spec string
		few, many   int
	}{
		{"lindex_deep", "lindex_%d", 1000, 10000},
		{"mscn_128d_dual", "cardinality_1_%d_128_dual", 480, 4780},
	}, s.every) {
		few, err := s.named(ctx, p.model, fmt.Sprintf(p.spec, p.few))
		if err != nil {
			return nil, err
		}
		many, err := s.named(ctx, p.model, fmt.Sprintf(p.spec, p.many))
		if err != nil {
			return nil, err
		}
		short, long, err := s.pair(ctx, few, many, effort{}, effort{})
		if err != nil {
			return nil, err
		}
		rows = append(rows, row{
			work:     fmt.Sprintf("ten times the disjuncts: %s, %d entries against %d", p.model, p.many, p.few),
			measured: fmt.Sprintf("%s (%s against %s)", times(long.own/short.own), seconds(long.own), seconds(short.own)),
		})
	}
	return rows, nil
}
