// Package congestion is a learned congestion controller in the manner of Aurora
// (Jay et al., 2019), with the link that it is trained and measured on.
package congestion

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/train"
	"github.com/uintlab/uintlab/models/internal/system"
	"github.com/uintlab/uintlab/uint"
)

const historySteps = 10

// signals are what the sender observes in each interval.
var signals = []uint.Feature{
	{Group: "latency_inflation", Min: -0.5, Max: 1.5},
	{Group: "latency_ratio", Min: 1, Max: 12},
	{Group: "send_ratio", Min: 0.2, Max: 6},
}

// System returns the controller with the given hidden layers.
func System(hidden ...int) system.System {
	return system.System{
		Task:     "congestion control: raises or lowers the sending rate",
		Method:   "imitation, by dataset aggregation, of an oracle that sees the link's bandwidth and queue",
		Baseline: "AIMD", Trivial: "constant rate",
		Hidden:   hidden,
		Describe: describe, Train: learn, Measure: measure,
		Examples: func() train.Examples { return system.Demonstrate(episode, 20) },
	}
}

// Description returns the features and outputs, without samples.
func Description() uint.Description {
	d := uint.Description{Outputs: []uint.Output{{Name: "rate"}}, Tolerance: 0.5}
	for step := 1; step <= historySteps; step++ {
		for _, f := range signals {
			f.Name, f.Step = fmt.Sprintf("%s_%d", f.Group, step), step
			d.Features = append(d.Features, f)
		}
	}
	return d
}

func describe() uint.Description {
	d := Description()
	// A sender that wanders shows idle, full and congested links; the oracle would show only full ones.
	const firstLink = 7 // a congested one, which makes the better first example
	for n := range system.Samples {
		f := newFlow(system.Shown.Rand(firstLink + n))
		for range 2 * historySteps {
			f.adjust(3*f.rng.NormFloat64() + 0.5)
			f.send()
		}
		d.Samples = append(d.Samples, f.history)
	}
	return d
}

// episode is short and jolts the rate now and then, to see more than a settled link.
func episode(rng *rand.Rand, learner system.Network, data *train.Examples) {
	f := newFlow(rng)
	drift := 0.0
	for range episodeSteps / 4 {
		f.send()
		action := f.oracle()
		data.Add(slices.Clone(f.history), action)
		if learner != nil {
			action = learner(f.history)[0]
		}
		drift *= 0.9
		if rng.Float64() < 0.02 {
			drift = 12 * rng.NormFloat64()
		}
		f.adjust(action + drift)
	}
}

func learn(r *system.Run) (*graph.Graph, error) {
	scales := slices.Repeat([]train.Scale{{Centre: 0, Spread: 0.2}, {Centre: 1, Spread: 1}, {Centre: 1, Spread: 0.4}}, historySteps)
	return r.ImitateDense(scales, 1, episode, 300, train.Plan{Loss: train.Squared, Steps: 5000, Batch: 64, Rate: 0.004, Decay: 0.5})
}

func measure(g *graph.Graph) []system.Score {
	net := train.Predictor(g)
	learned := simulate(func(f *flow) func() { return func() { f.adjust(net(f.history)[0]) } })
	baseline, trivial := simulate(aimd), simulate(func(*flow) func() { return func() {} })
	return []system.Score{
		{Measure: "reward per interval", HigherIsBetter: true, Learned: learned.reward, Baseline: baseline.reward, Trivial: trivial.reward},
		{Measure: "link used, %", HigherIsBetter: true, Learned: 100 * learned.used, Baseline: 100 * baseline.used, Trivial: 100 * trivial.used},
		{Measure: "queueing delay, ms", Learned: 1000 * learned.delay, Baseline: 1000 * baseline.delay, Trivial: 1000 * trivial.delay},
		{Measure: "packets lost, %", Learned: 100 * learned.loss, Baseline: 100 * baseline.loss, Trivial: 100 * trivial.loss},
	}
}

// simulate returns a sender's means over the test links.
func simulate(sender func(*flow) func()) totals {
	const links = 200
	var sum totals
	for n := range links {
		f := newFlow(system.Testing.Rand(n))
		f.totals = sum
		decide := sender(f)
		for range episodeSteps {
			f.send()
			decide()
		}
		sum = f.totals
	}
	const steps = links * episodeSteps
	return totals{sum.reward / steps, sum.used / steps, sum.delay / steps, sum.loss / steps}
}
