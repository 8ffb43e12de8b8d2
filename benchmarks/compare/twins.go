package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"

	"github.com/uintlab/uintlab/internal/bench"
	"github.com/uintlab/uintlab/internal/engine/replay"
	"github.com/uintlab/uintlab/internal/formats/onnx"
	"github.com/uintlab/uintlab/internal/formats/vnnlib"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/support/files"
)

const (
	twinSamples = 32
	twinSlack   = 1e-6 // how far a threshold passes the sampled value, relative to it if that is over 1
)

// twins verifies a violated twin of each of the competition's NN4Sys specifications, which all hold.
func (s *session) twins(ctx context.Context) ([]row, error) {
	list, err := instances(ctx, thinned(where(s.competition, "benchmark", "nn4sys"), s.every))
	if err != nil {
		return nil, err
	}
	runs := make([]run, len(list))
	for i, in := range list {
		twin := instance{in.model, filepath.Join(s.scratch, filepath.Base(in.spec)+".twin"), bench.Sat}
		if err := writeTwin(ctx, in, twin.spec, rand.New(rand.NewPCG(s.seed, uint64(i*s.every)))); err != nil {
			return nil, fmt.Errorf("%v: %w", in, err)
		}
		if runs[i], err = s.verify(ctx, twin, effort{}); err != nil {
			return nil, err
		}
		_ = os.Remove(twin.spec) // together they would take much room
	}
	return []row{totalRow("violated twins of nn4sys", "", runs)}, nil
}

func (in instance) read(ctx context.Context) (*graph.Graph, *query.Query, error) {
	network, err := onnx.Read(in.model)
	if err != nil {
		return nil, nil, err
	}
	g := network.Given().Real()
	q, err := vnnlib.Read(ctx, in.spec, g.Inputs(), g.Outputs())
	return g, q, err
}

// confirm checks that x is a counterexample to the files as they are.
func confirm(ctx context.Context, in instance, x []float64) error {
	g, q, err := in.read(ctx)
	if err != nil {
		return err
	}
	if replay.Until(ctx).Any(g, q, x) == nil {
		return errors.New("the counterexample does not replay")
	}
	return nil
}

func writeTwin(ctx context.Context, in instance, path string, chance *rand.Rand) error {
	g, q, err := in.read(ctx)
	if err != nil {
		return err
	}
	if err := plant(g, q, chance); err != nil {
		return err
	}
	return files.Write(path, func(w io.Writer) error { return vnnlib.Write(w, q) })
}

// plant makes q satisfiable. In one case of one region it takes the sample that
// comes nearest, and moves each threshold that this misses just past it.
func plant(g *graph.Graph, q *query.Query, chance *rand.Rand) error {
	r := chance.IntN(len(q.Regions))
	region := &q.Regions[r]
	if len(region.Cases) == 0 {
		return errors.New("a region has no threshold to move")
	}
	c := chance.IntN(len(region.Cases))
	x := nearest(g, *region, c, chance)
	moved := slices.Clone(region.Cases[c])
	for i, atom := range moved {
		value := replay.Upper(g, x, query.Objective{{Terms: atom.Terms}})
		moved[i].Const = min(atom.Const, -value-twinSlack*max(1, math.Abs(value)))
	}
	region.Cases = slices.Clone(region.Cases)
	region.Cases[c] = moved
	if replay.Check(g, q, r, c, x) == nil {
		return errors.New("the sampled input does not meet the twin")
	}
	return nil
}

func nearest(g *graph.Graph, region query.Region, c int, chance *rand.Rand) (best []float64) {
	least := math.Inf(1)
	for range twinSamples {
		x := make([]float64, len(region.Lo))
		for i, lo := range region.Lo {
			x[i] = min(lo+chance.Float64()*(region.Hi[i]-lo), region.Hi[i])
		}
		if miss := worstAtom(region.Cases[c], slices.Concat(x, replay.Eval(g, x))); best == nil || miss < least {
			best, least = x, miss
		}
	}
	return best
}

func worstAtom(atoms query.Case, variables []float64) float64 {
	worst := math.Inf(-1)
	for _, atom := range atoms {
		worst = max(worst, atom.At(variables))
	}
	return worst
}
