// Package index is a learned index over sorted keys (Kraska et al., 2018): one
// network, or a network that picks one of several others.
package index

import (
	"math"
	"slices"
	"sync"

	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/train"
	"github.com/uintlab/uintlab/models/internal/system"
	"github.com/uintlab/uintlab/uint"
)

const (
	keyCount = 150_000
	lastRank = keyCount - 1
	maxError = 200 // positions: the bound of NN4SysBench's index
)

// Single returns the index that is one network.
func Single() system.System {
	return common("learned index: predicts where a key lies among 150,000 sorted lognormal keys",
		"least squares on the keys", learnSingle, 64, 16)
}

// Recursive returns the index of two levels.
func Recursive() system.System {
	return common("recursive model index: one network picks which of 16 others places a key",
		"least squares, first for the root and then for each leaf on the keys that reach it", learnRecursive, 16)
}

func common(task, method string, learn func(*system.Run) (*graph.Graph, error), hidden ...int) system.System {
	return system.System{
		Task: task, Method: method,
		Baseline: "B-tree page", Trivial: "middle position",
		Hidden:   hidden,
		Describe: describe, Train: learn, Measure: measure,
		Examples: func() train.Examples { return examples(0, keyCount, train.Scale{Spread: 1}) },
	}
}

// keys are sorted, distinct, scaled to end at 1, and fit float32.
var keys = sync.OnceValue(func() []float64 {
	rng := system.World.Rand(0)
	all := []float64{1}
	for len(all) < keyCount {
		for range keyCount - len(all) {
			// The scale ends 4.5 deviations up.
			all = append(all, float64(float32(math.Exp(1.83*min(rng.NormFloat64()-4.5, 0)))))
		}
		slices.Sort(all)
		all = slices.Compact(all)
	}
	return all
})

func position(rank int) float64 { return float64(rank) / lastRank }

// examples pairs a run of the keys with their scaled positions.
func examples(from, to int, scale train.Scale) (data train.Examples) {
	for rank := from; rank < to; rank++ {
		data.Add([]float64{keys()[rank]}, (position(rank)-scale.Centre)/scale.Spread)
	}
	return data
}

func describe() uint.Description {
	d := uint.Description{
		Features:  []uint.Feature{{Name: "key", Max: 1}},
		Outputs:   []uint.Output{{Name: "position", Unit: "149,999 keys"}},
		Tolerance: position(maxError),
	}
	for run := range slices.Chunk(keys(), keyCount/system.Samples+1) {
		d.Samples = append(d.Samples, []float64{run[len(run)/2]})
	}
	return d
}

// fitRun fits a network to the keys from one rank up to, but without, another.
func fitRun(r *system.Run, from, to, steps int) (train.Stack, error) {
	s := r.Stack(1, 1)
	// Keys span six orders of magnitude, so random first weights would put no kink among
	// most of them. Each first neuron starts as a ramp that ends at one of the keys.
	for j := range s[0].Bias {
		u := float64(j+1) / float64(len(s[0].Bias))
		end := keys()[from+max(int(float64(to-from-1)*u*u/(u*u+(1-u)*(1-u))), 1)]
		s[0].Weights[j], s[0].Bias[j] = -1/(end-keys()[from]), end/(end-keys()[from])
	}
	scale := train.Scale{Centre: position(from+to) / 2, Spread: position(to-from) / 2}
	g, err := s.Graph()
	if err == nil {
		data := examples(from, to, scale)
		// The greatest keys are few and far apart, and would be fitted worst.
		data.X, data.Y = append(data.X, repeatTail(data.X)...), append(data.Y, repeatTail(data.Y)...)
		g, err = r.Fit(g, data, train.Plan{Loss: train.Squared, Steps: steps, Batch: 128, Rate: 0.003})
	}
	if err != nil {
		return nil, err
	}
	s = train.StackOf(g)
	s[len(s)-1].Emit(scale)
	return s, nil
}

func repeatTail(rows [][]float64) [][]float64 {
	return slices.Repeat(rows[len(rows)-20:], len(rows)/400)
}

func learnSingle(r *system.Run) (*graph.Graph, error) {
	s, err := fitRun(r, 0, keyCount, 40_000)
	if err != nil {
		return nil, err
	}
	return s.Graph()
}

// measure gives the B-tree as many fence keys as the network has parameters,
// and reads the middle of the page that it finds as its prediction.
func measure(g *graph.Graph) []system.Score {
	net, page := train.Predictor(g), float64(keyCount)/float64(max(train.Count(g), 1))
	worst, mean := system.Score{Measure: "worst error, positions"}, system.Score{Measure: "mean error, positions"}
	add := func(miss float64, worst, mean *float64) {
		*worst, *mean = max(*worst, math.Abs(miss)), *mean+math.Abs(miss)/keyCount
	}
	for rank := range keys() {
		at := float64(rank)
		add(net(keys()[rank : rank+1])[0]*lastRank-at, &worst.Learned, &mean.Learned)
		add(math.Mod(at, page)-page/2, &worst.Baseline, &mean.Baseline)
		add(lastRank/2.0-at, &worst.Trivial, &mean.Trivial)
	}
	return []system.Score{worst, mean}
}
