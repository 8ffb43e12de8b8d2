// Package bitrate is a learned bitrate selector in the manner of Pensieve
// (Mao et al., 2017), with the video player that it is trained and measured in.
package bitrate

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/train"
	"github.com/uintlab/uintlab/models/internal/system"
	"github.com/uintlab/uintlab/uint"
)

// System returns the bitrate selector.
func System() system.System {
	return system.System{
		Task:     "adaptive bitrate: picks the quality of the next chunk of video",
		Method:   "imitation, by dataset aggregation, of a planner that knows the coming throughput, weighing each choice by its regret",
		Baseline: "buffer-based", Trivial: "constant 750 kbps",
		Hidden:   []int{48, 24},
		Describe: describe, Examples: examples, Train: learn, Measure: measure,
	}
}

var features = sync.OnceValue(func() []uint.Feature {
	previous := uint.Feature{Name: "x_prev_bitrate_0", Group: "prev_bitrate", Unit: "4300 kbps", Min: kbps[0] / kbps[levels-1], Max: 1}
	for _, rate := range kbps {
		previous.Values = append(previous.Values, rate/kbps[levels-1])
	}
	all := []uint.Feature{previous, {Name: "x_buffer_0", Group: "buffer", Unit: "10 s", Min: chunkSeconds / 10.0, Max: maxBuffer / 10}}
	for step := range historySteps {
		all = append(all, uint.Feature{Name: fmt.Sprint("x_throughput_", step), Group: "throughput", Step: step, Unit: "MB/s", Max: 1})
	}
	for step := range historySteps {
		all = append(all, uint.Feature{Name: fmt.Sprint("x_latency_", step), Group: "download_time", Step: step, Unit: "10 s", Max: 2})
	}
	for level := range levels {
		all = append(all, uint.Feature{
			Name: fmt.Sprint("x_next_size_", level), Group: "next_size", Step: level, Unit: "MB",
			Min: (1 - sizeSwing) * nominalSize(level), Max: (1 + sizeSwing) * nominalSize(level),
		})
	}
	remaining := uint.Feature{Name: "x_remaining_chunks_0", Group: "remaining_chunks", Unit: "48 chunks", Max: 1}
	for n := range chunks {
		remaining.Values = append(remaining.Values, float64(n)/chunks)
	}
	return append(all, remaining)
})

// Description returns the features and outputs, without samples.
func Description() uint.Description {
	d := uint.Description{Features: slices.Clone(features()), Rule: uint.Argmax}
	for _, rate := range kbps {
		d.Outputs = append(d.Outputs, uint.Output{Name: fmt.Sprintf("%.0f kbps", rate)})
	}
	return d
}

func describe() uint.Description {
	d := Description()
	for n := range system.Samples {
		rng := system.Shown.Rand(n)
		played := newSession(rng, generate(rng), 0).watch(bufferBased)
		d.Samples = append(d.Samples, played[historySteps+rng.IntN(len(played)-historySteps)].State)
	}
	return d
}

// episodes play the given traces from anywhere, or generated ones if there are none.
func episodes(traces []*Trace) system.Episode {
	return func(rng *rand.Rand, learner system.Network, data *train.Examples) {
		trace := generate(rng)
		if len(traces) > 0 {
			trace = traces[rng.IntN(len(traces))]
		}
		s := newSession(rng, trace, rng.Float64()*trace.seconds[len(trace.seconds)-1])
		s.watch(func(state []float64) int {
			regrets := s.regrets()
			data.Add(state, regrets...)
			switch {
			case rng.Float64() < 0.05:
				return rng.IntN(levels)
			case learner != nil:
				return system.Argmax(learner(state))
			}
			return best(regrets)
		})
	}
}

func best(regrets []float64) int { return slices.Index(regrets, 0) }

func examples() train.Examples {
	data := system.Demonstrate(episodes(nil), 40)
	for i, regrets := range data.Y {
		data.Y[i] = system.OneHot(best(regrets), levels)
	}
	return data
}

func learn(r *system.Run) (*graph.Graph, error) {
	traces := make([]*Trace, len(r.Traces))
	for i, path := range r.Traces {
		var err error
		if traces[i], err = ReadTrace(path); err != nil {
			return nil, err
		}
	}
	var scales []train.Scale
	for _, f := range features() {
		scales = append(scales, train.Scale{Centre: f.Min + (f.Max-f.Min)/3, Spread: (f.Max - f.Min) / 3})
	}
	return r.ImitateDense(scales, levels, episodes(traces), 800, train.Plan{Loss: train.Regret(0.5), Steps: 8000, Batch: 64, Rate: 0.004, Decay: 0.05})
}

func measure(g *graph.Graph) []system.Score {
	net := train.Predictor(g)
	traces := make([]*Trace, 300)
	for n := range traces {
		traces[n] = generate(system.Testing.Rand(n))
	}
	scores, _ := Play(net, traces...)
	return scores
}

// Play watches a video on each trace, and returns the scores and the network's chunks.
func Play(net system.Network, traces ...*Trace) ([]system.Score, []Chunk) {
	var played []Chunk
	mean := func(choose func([]float64) int) (mean Chunk) {
		played = nil
		for n, trace := range traces {
			played = append(played, newSession(system.World.Rand(n), trace, 0).watch(choose)...)
		}
		for _, c := range played {
			mean.Kbps += c.Kbps / float64(len(played))
			mean.Reward += c.Reward / float64(len(played))
			mean.Stall += c.Stall / float64(len(traces))
		}
		return mean
	}
	baseline, trivial := mean(bufferBased), mean(func([]float64) int { return 1 })
	learned := mean(func(state []float64) int { return system.Argmax(net(state)) })
	return []system.Score{
		{Measure: "reward per chunk", HigherIsBetter: true, Learned: learned.Reward, Baseline: baseline.Reward, Trivial: trivial.Reward},
		{Measure: "bitrate, kbps", HigherIsBetter: true, Learned: learned.Kbps, Baseline: baseline.Kbps, Trivial: trivial.Kbps},
		{Measure: "stall per video, s", Learned: learned.Stall, Baseline: baseline.Stall, Trivial: trivial.Stall},
	}, played
}
