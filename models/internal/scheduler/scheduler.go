// Package scheduler is a graph network that schedules the stages of jobs in the
// manner of Decima (Mao et al., 2019), with the cluster that it runs in.
package scheduler

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/train"
	"github.com/uintlab/uintlab/models/internal/system"
	"github.com/uintlab/uintlab/uint"
)

// System returns the scheduler.
func System() system.System {
	return system.System{
		Task:     "cluster scheduling: picks the stage that idle executors run next",
		Method:   "imitation, by dataset aggregation, of a rule that favours the job with least work left, and in it the longest path",
		Baseline: "FIFO", Trivial: "random stage",
		Hidden:   []int{16},
		Describe: describe, Train: learn, Measure: measure,
		Examples: func() train.Examples { return examples(200) },
	}
}

func describe() uint.Description {
	// A sample has 4,300 numbers, so there are few.
	d := uint.Description{Features: features(), Rule: uint.Argmax, Samples: examples(system.Samples / 4).X}
	for slot := range slots {
		d.Outputs = append(d.Outputs, uint.Output{Name: fmt.Sprint("stage_", slot)})
	}
	return d
}

// examples are states in which the runnable stages belong to several jobs, and the best one has a child.
func examples(n int) (data train.Examples) {
	for rng := system.Shown.Rand(0); len(data.X) < n; {
		simulate(rng, func(ch *choice) int {
			best := system.Argmax(ch.priorities())
			rivals := ch.stages[ch.runnable[0]].job != ch.stages[ch.runnable[len(ch.runnable)-1]].job
			if rivals && len(ch.stages[best].children) > 0 && len(data.X) < n && rng.IntN(20) == 0 {
				data.Add(ch.encode(), system.OneHot(best, slots)...)
			}
			return best
		})
	}
	return data
}

// pick returns the runnable stage with the greatest score.
func (ch *choice) pick(scores []float64) int {
	return slices.MaxFunc(ch.runnable, func(a, b int) int { return cmp.Compare(scores[a], scores[b]) })
}

// episode keeps one state in ten, since those that follow each other are much alike.
func episode(rng *rand.Rand, learner system.Network, data *train.Examples) {
	simulate(rng, func(ch *choice) int {
		scores := ch.priorities()
		if rng.IntN(10) == 0 {
			data.Add(ch.encode(), scores...)
		}
		if learner != nil {
			scores = learner(ch.encode())
		}
		return ch.pick(scores)
	})
}

func learn(r *system.Run) (*graph.Graph, error) {
	g, err := network(r)
	if err != nil {
		return nil, err
	}
	return r.Imitate(g, episode, 25, train.Plan{Loss: train.CrossEntropy, Steps: 2000, Batch: 8, Rate: 0.005})
}

func measure(g *graph.Graph) []system.Score {
	net, rng := train.Predictor(g), system.Testing.Rand(-1)
	mean, slow := system.Score{Measure: "mean job time, s"}, system.Score{Measure: "95th percentile job time, s"}
	mean.Learned, slow.Learned = jobTimes(func(ch *choice) int { return ch.pick(net(ch.encode())) })
	mean.Baseline, slow.Baseline = jobTimes(func(ch *choice) int { return ch.runnable[0] })
	mean.Trivial, slow.Trivial = jobTimes(func(ch *choice) int { return ch.runnable[rng.IntN(len(ch.runnable))] })
	return []system.Score{mean, slow}
}

func jobTimes(policy func(*choice) int) (mean, percentile95 float64) {
	var times []float64
	for n := range 30 {
		times = append(times, simulate(system.Testing.Rand(n), policy)...)
	}
	slices.Sort(times)
	for _, t := range times {
		mean += t / float64(len(times))
	}
	return mean, times[len(times)*95/100]
}
