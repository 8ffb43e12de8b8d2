package main

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/uintlab/uintlab/internal/bench"
	"github.com/uintlab/uintlab/internal/engine/z3"
	"github.com/uintlab/uintlab/viz"
)

// perSource is how many of the peers' sample come from ACAS Xu, and how many from the paper.
const perSource = 12

// peers runs us, Marabou and plain Z3 on one sample, with one thread each.
func (s *session) peers(ctx context.Context) ([]row, error) {
	entries := s.sample()
	list, err := instances(ctx, entries)
	if err != nil {
		return nil, err
	}
	var tools [3][]run
	if tools[0], err = s.verifyAll(ctx, list, effort{threads: 1, limit: s.peerLimit}); err != nil {
		return nil, err
	}
	if tools[1], err = s.marabou(ctx, entries, list); err != nil {
		return nil, err
	}
	if _, missing := z3.Find(); missing != nil {
		fmt.Fprintf(os.Stderr, "plain Z3 is left out, since %v\n", missing)
	} else if tools[2], err = s.verifyAll(ctx, list, effort{threads: 1, limit: s.peerLimit, plainZ3: true}); err != nil {
		return nil, err
	}
	s.peerTable += s.sideBySide(tools[:])
	return []row{agreement(slices.Concat(tools[:]...), len(list))}, s.cactus(tools[:])
}

// sample draws from the instances that all three can read. Marabou's command
// lacks operators that the paper's other networks use, or fails on them.
func (s *session) sample() (entries []entry) {
	paper := slices.DeleteFunc(where(s.cases, "marabou_verdict", bench.Sat, bench.Unsat), func(e entry) bool {
		return e["app"] != "lindex" && (e["app"] != "aurora" || !strings.HasSuffix(e["onnx"], "_simple.onnx"))
	})
	chance := rand.New(rand.NewPCG(s.seed, 0))
	for _, source := range [][]entry{where(s.competition, "benchmark", "acasxu"), paper} {
		chance.Shuffle(len(source), func(i, j int) { source[i], source[j] = source[j], source[i] })
		entries = append(entries, source[:min(perSource, len(source))]...)
	}
	return thinned(entries, s.every)
}

func agreement(runs []run, instances int) row {
	var others []string
	for _, run := range runs {
		if run.decided() && !run.right() || run.verdict == bench.Error && run.tool == ours {
			others = append(others, fmt.Sprintf("%s says %s on %v, which is %s", run.tool, run.verdict, run.instance, run.expected))
		}
	}
	return row{
		work:     fmt.Sprintf("the verdicts of %d instances beside Marabou and plain Z3", instances),
		measured: cmp.Or(strings.Join(others, "; "), "they agree"),
	}
}

// solved returns the times of the right answers that came within the limit, rising.
func (s *session) solved(runs []run) (times []float64) {
	for _, r := range runs {
		if r.right() && r.wall <= s.peerLimit.Seconds() {
			times = append(times, r.wall)
		}
	}
	slices.Sort(times)
	return times
}

func (s *session) sideBySide(tools [][]run) string {
	lines := [][]string{{"verifier", "right within " + seconds(s.peerLimit.Seconds()), "wrong", "errors", "time, with the limit for each miss"}}
	for _, runs := range tools {
		if len(runs) == 0 {
			continue
		}
		solved, wrong, failed := s.solved(runs), 0, 0
		sum := float64(len(runs)-len(solved)) * s.peerLimit.Seconds()
		for _, t := range solved {
			sum += t
		}
		for _, r := range runs {
			if r.verdict == bench.Error {
				failed++
			} else if r.decided() && !r.right() {
				wrong++
			}
		}
		lines = append(lines, []string{runs[0].tool, fmt.Sprint(len(solved), " of ", len(runs)), fmt.Sprint(wrong), fmt.Sprint(failed), seconds(sum)})
	}
	return markdown(lines)
}

func (s *session) cactus(tools [][]run) error {
	var curves []viz.Series
	for _, runs := range tools {
		if times := s.solved(runs); times != nil {
			curve := viz.Series{Name: runs[0].tool, Y: times}
			for i := range times {
				curve.X = append(curve.X, float64(i+1))
			}
			curves = append(curves, curve)
		}
	}
	if curves == nil {
		fmt.Fprintln(os.Stderr, "nothing was solved, so there is no cactus plot")
		return nil
	}
	figure, err := viz.Lines(viz.Chart{
		Title: fmt.Sprintf("%d instances, one thread, at most %s each", len(tools[0]), seconds(s.peerLimit.Seconds())),
		X:     "instances solved, fastest first", Y: "seconds, whole process", LogY: true,
	}, curves...)
	for _, name := range []string{"cactus.svg", "cactus.png"} {
		if err == nil {
			err = viz.Save(figure, filepath.Join(s.out, name))
		}
	}
	return err
}
