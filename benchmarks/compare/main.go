// Command compare measures UINT Lab beside other verifiers, and prints the
// tables of docs/performance.md. It fails if an answer is wrong.
//
// Run it from the top of a checkout. It reads the lists in testdata/reference,
// and fetches the networks and specifications through package datasets.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"
	"time"

	"github.com/uintlab/uintlab/internal/support/slice"
)

// A part measures some rows of the table.
type part struct {
	name    string
	measure func(*session, context.Context) ([]row, error)
}

// A child's peak memory is never reported below its parent's, so the parts that
// report it come before this process has read anything large.
var parts = []part{
	{"large", (*session).largeSpec},
	{"stand-in", (*session).standIn},
	{"larger", (*session).larger},
	{"crown", (*session).crown},
	{"paper", (*session).paper},
	{"nn4sys", (*session).nn4sys},
	{"acasxu", (*session).acasxu},
	{"cores", (*session).cores},
	{"disjuncts", (*session).disjuncts},
	{"twins", (*session).twins},
	{"diffrl", (*session).diffRL},
	{"peers", (*session).peers},
	{"hard-peers", (*session).hardPeers},
}

type settings struct {
	parts     string
	data      string // the folder of the lists
	out       string
	program   string
	every     int
	seed      uint64
	limit     time.Duration
	peerLimit time.Duration
}

func partNames() []string { return slice.Map(parts, func(p part) string { return p.name }) }

func main() {
	s := settings{data: "testdata/reference"}
	flag.StringVar(&s.parts, "parts", strings.Join(partNames(), ","), "what to measure")
	flag.StringVar(&s.out, "out", "dist/compare", "the `folder` for tables.md, runs.csv and cactus.svg")
	flag.StringVar(&s.program, "uintlab", "", "the `program` to measure (default: built from this checkout)")
	flag.IntVar(&s.every, "every", 1, "for a quick trial, take only every `N`th instance of each list")
	flag.Uint64Var(&s.seed, "seed", 1, "the seed of the twins and of the peers' sample")
	flag.DurationVar(&s.limit, "limit", time.Minute, "our time limit for an instance")
	flag.DurationVar(&s.peerLimit, "peer-limit", 3*time.Second, "everyone's time limit in the peers' sample")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := compare(ctx, s)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "compare:", err)
		os.Exit(1)
	}
}

func compare(ctx context.Context, given settings) error {
	chosen := strings.Split(given.parts, ",")
	for _, name := range chosen {
		if !slices.Contains(partNames(), name) {
			return fmt.Errorf("there is no part %q; the parts are %s", name, strings.Join(partNames(), ", "))
		}
	}
	if given.every < 1 || given.limit <= 0 || given.peerLimit <= 0 {
		return errors.New("-every, -limit and -peer-limit must be positive")
	}
	scratch, err := os.MkdirTemp("", "uintlab-compare-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	s := &session{settings: given, scratch: scratch}
	if err := s.open(ctx); err != nil {
		return err
	}
	for _, p := range parts {
		if slices.Contains(chosen, p.name) && ctx.Err() == nil {
			s.measure(ctx, p)
		}
	}
	return errors.Join(s.report(), errors.Join(s.faults...))
}
