package main

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/uintlab/uintlab/internal/bench"
)

// A total sums runs up.
type total struct {
	right, all int
	own, wall  float64
	slowest    run
}

func totalOf(runs []run) total {
	t := total{all: len(runs), slowest: slices.MaxFunc(runs, byOwnClock)}
	for _, r := range runs {
		if t.own, t.wall = t.own+r.own, t.wall+r.wall; r.right() {
			t.right++
		}
	}
	return t
}

// row judges the whole processes' time, which is what the competition counts.
func (t total) row(work, peer string, target float64) row {
	return row{
		work:   fmt.Sprintf("%s, %d instances", work, t.all),
		peer:   peer,
		target: fmt.Sprintf("all, in %g s", target),
		measured: fmt.Sprintf("%d in %s (%s with start-up); slowest %s, %v",
			t.right, seconds(t.own), seconds(t.wall), seconds(t.slowest.own), t.slowest.instance),
		met: t.right == t.all && t.wall <= target,
	}
}

func (s *session) total(ctx context.Context, entries []entry) (total, error) {
	list, err := s.instances(thinned(entries, s.every))
	if err != nil {
		return total{}, err
	}
	runs, err := s.verifyAll(ctx, list, effort{})
	if err != nil {
		return total{}, err
	}
	return totalOf(runs), nil
}

func (s *session) paper(ctx context.Context) ([]row, error) {
	const target = 5
	t, err := s.total(ctx, where(s.cases, "availability", "present"))
	r := t.row("NN4SysBench's published cases", "α,β-CROWN, 1,546 s in the paper†", target)
	r.met = t.right == t.all && t.own <= target // the paper gives the verifier's own clock
	return []row{r}, err
}

func (s *session) nn4sysEntries() []entry {
	return where(s.competition, "benchmark", "nn4sys", "nn4sys_2023")
}

func (s *session) nn4sys(ctx context.Context) ([]row, error) {
	t, err := s.total(ctx, s.nn4sysEntries())
	return []row{t.row("VNN-COMP nn4sys", "α,β-CROWN, 2,734 s in 2023 and 2024†", 60)}, err
}

func (s *session) acasxu(ctx context.Context) ([]row, error) {
	t, err := s.total(ctx, where(s.competition, "benchmark", "acasxu"))
	return []row{t.row("VNN-COMP acasxu", "the best tool on each, 278 s in 2024†", 60)}, err
}

func withMemory(r run) string {
	return fmt.Sprintf("%s in %s and %.0f MB", r.verdict, seconds(r.wall), r.megabytes)
}

func (s *session) largeSpec(ctx context.Context) ([]row, error) {
	in, err := s.named("mscn_128d_dual", "cardinality_1_11080_128_dual")
	if err != nil {
		return nil, err
	}
	r, err := s.verify(ctx, in, effort{})
	return []row{{
		work:     "cardinality_1_11080_128_dual (101 MB)",
		peer:     "α,β-CROWN, 44 s in 2024† and 23 s in 2025†; over 60 s on one thread here",
		target:   "5 s and 500 MB",
		measured: withMemory(r),
		met:      r.right() && r.wall <= 5 && r.megabytes <= 500,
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
		peer:     "α,β-CROWN, 94 s on a GPU in the paper†, on the real weights",
		target:   "60 s",
		measured: withMemory(r),
		met:      r.right() && r.wall <= 60,
	}}, err
}

// cores takes a proof, since the time to find a counterexample is partly luck:
// our slowest among the four of ACAS Xu that took the competition longest.
func (s *session) cores(ctx context.Context) ([]row, error) {
	const target = 1.8
	entries := where(where(s.competition, "benchmark", "acasxu"), "expected", bench.Unsat)
	slices.SortFunc(entries, func(a, b entry) int { return cmp.Compare(b.number("best_seconds"), a.number("best_seconds")) })
	list, err := s.instances(thinned(entries[:min(4, len(entries))], s.every))
	if err != nil {
		return nil, err
	}
	runs, err := s.verifyAll(ctx, list, effort{threads: 1})
	if err != nil {
		return nil, err
	}
	hardest := totalOf(runs).slowest.instance
	one, two, err := s.pair(ctx, hardest, hardest, effort{threads: 1}, effort{threads: 2})
	return []row{{
		work:     "a search of over 1 s, two cores against one",
		target:   fmt.Sprint(target, "×"),
		measured: fmt.Sprintf("%s (%s against %s), %v", times(one.own/two.own), seconds(two.own), seconds(one.own), hardest),
		met:      one.right() && two.right() && one.own > 1 && one.own >= target*two.own,
	}}, err
}

func (s *session) pair(ctx context.Context, a, b instance, forA, forB effort) (first, second run, err error) {
	if first, err = s.median(ctx, a, forA); err == nil {
		second, err = s.median(ctx, b, forB)
	}
	return first, second, err
}

func (s *session) disjuncts(ctx context.Context) (rows []row, err error) {
	const target = 12
	for _, p := range thinned([]struct {
		model, spec string
		few, many   int
	}{
		{"lindex_deep", "lindex_%d", 1000, 10000},
		{"mscn_128d_dual", "cardinality_1_%d_128_dual", 480, 4780},
	}, s.every) {
		few, err := s.named(p.model, fmt.Sprintf(p.spec, p.few))
		if err != nil {
			return nil, err
		}
		many, err := s.named(p.model, fmt.Sprintf(p.spec, p.many))
		if err != nil {
			return nil, err
		}
		short, long, err := s.pair(ctx, few, many, effort{}, effort{})
		if err != nil {
			return nil, err
		}
		rows = append(rows, row{
			work:     fmt.Sprintf("ten times the disjuncts: %s, %d entries against %d", p.model, p.many, p.few),
			target:   fmt.Sprintf("at most %d× the time", target),
			measured: fmt.Sprintf("%s (%s against %s)", times(long.own/short.own), seconds(long.own), seconds(short.own)),
			met:      short.right() && long.right() && long.own <= target*short.own,
		})
	}
	return rows, nil
}
