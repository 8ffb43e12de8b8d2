package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/uintlab/uintlab/internal/bench"
	"github.com/uintlab/uintlab/internal/support/slice"
)

// These parts have instances that we cannot decide, so they count what is done within a limit.

const (
	twoRunsLimit, knownLimit = 10 * time.Second, 2 * time.Second
	largerLimit              = 30 * time.Second
	// hardSample is how many of the peers' second sample come from each of the two lists.
	hardSample = 6
)

func (s *session) listed(ctx context.Context, name string) ([]instance, error) {
	entries, err := s.readEntries(name)
	if err != nil {
		return nil, err
	}
	return instances(ctx, thinned(entries, s.every))
}

// rightWithin counts the runs that were answered right in the time.
func rightWithin(runs []run, limit time.Duration) int {
	return slice.Count(runs, func(r run) bool { return r.right() && r.own <= limit.Seconds() })
}

func (s *session) diffRL(ctx context.Context) ([]row, error) {
	list, err := s.listed(ctx, "diffrl.csv")
	if err != nil {
		return nil, err
	}
	runs, err := s.verifyAll(ctx, list, effort{threads: 1, limit: min(s.limit, twoRunsLimit)})
	known := slices.DeleteFunc(slices.Clone(runs), func(r run) bool { return r.expected == "" })
	return []row{{
		work: fmt.Sprintf("diffRL's properties of two runs, %d instances on one thread", len(runs)),
		measured: fmt.Sprintf("%d within %s each; of the %d with a known verdict, %d within %s", rightWithin(runs, twoRunsLimit),
			seconds(twoRunsLimit.Seconds()), len(known), rightWithin(known, knownLimit), seconds(knownLimit.Seconds())),
	}}, err
}

func (s *session) larger(ctx context.Context) ([]row, error) {
	list, err := s.listed(ctx, "larger.csv")
	if err != nil {
		return nil, err
	}
	runs, err := s.verifyAll(ctx, list, effort{limit: min(s.limit, largerLimit)})
	if err != nil {
		return nil, err
	}
	return []row{{
		work: fmt.Sprintf("VNN-COMP's larger networks, %d instances", len(runs)),
		measured: fmt.Sprintf("%d within %s each, in at most %.0f MB", rightWithin(runs, largerLimit), seconds(largerLimit.Seconds()),
			slices.Max(slice.Map(runs, func(r run) float64 { return r.megabytes }))),
		recorded: "α,β-CROWN, each within 60 s on a GPU†",
	}}, nil
}

// hardPeers runs us, HiGHS and Marabou on a sample of those two lists, with one thread each.
func (s *session) hardPeers(ctx context.Context) ([]row, error) {
	var entries []entry
	chance := rand.New(rand.NewPCG(s.seed, 1))
	for _, name := range []string{"diffrl.csv", "larger.csv"} {
		source, err := s.readEntries(name)
		if err != nil {
			return nil, err
		}
		source = where(source, "expected", bench.Sat, bench.Unsat)
		chance.Shuffle(len(source), func(i, j int) { source[i], source[j] = source[j], source[i] })
		entries = append(entries, source[:hardSample]...)
	}
	entries = thinned(entries, s.every)
	list, err := instances(ctx, entries)
	if err != nil {
		return nil, err
	}
	var tools [3][]run
	if tools[0], err = s.verifyAll(ctx, list, effort{threads: 1, limit: s.peerLimit}); err != nil {
		return nil, err
	}
	if tools[1], err = s.highs(ctx, list); err != nil {
		return nil, err
	}
	if tools[2], err = s.marabou(ctx, entries, list); err != nil {
		return nil, err
	}
	s.peerTable += s.sideBySide(tools[:])
	agreed := agreement(slices.Concat(tools[:]...), len(list))
	agreed.work = fmt.Sprintf("the verdicts of %d of diffRL's and the larger instances beside HiGHS and Marabou", len(list))
	return []row{agreed}, nil
}
