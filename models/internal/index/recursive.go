package index

import (
	"math"

	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/train"
	"github.com/uintlab/uintlab/models/internal/system"
)

const (
	leaves  = 16
	overlap = 50 // keys that a leaf learns beyond its own, for lookups between two leaves' keys
)

// learnRecursive returns one graph, in which the floor of the root's output picks a leaf.
func learnRecursive(r *system.Run) (*graph.Graph, error) {
	const rootShare = 0.2
	root, err := fitRun(r.Part(0, rootShare), 0, keyCount, 20_000)
	if err != nil {
		return nil, err
	}
	root[len(root)-1].Emit(train.Scale{Spread: leaves})
	g, err := root.Graph()
	if err != nil {
		return nil, err
	}
	b := graph.NewBuilder(1)
	var answers []graph.ID
	for leaf, run := range runs(train.Predictor(g)) {
		const share = (1 - rootShare) / leaves
		s, err := fitRun(r.Part(rootShare+share*float64(leaf), rootShare+share*float64(leaf+1)), run[0], run[1], 5000)
		if err != nil {
			return nil, err
		}
		answers = append(answers, s.Build(b, b.Input(), graph.Func{}))
	}
	chosen := b.Apply(graph.Func{Kind: graph.Floor}, root.Build(b, b.Input(), graph.Func{}))
	return b.Finish(b.Pick(chosen, b.Concat(answers...), leaves))
}

// runs returns, for each leaf, a run of ranks that holds every key that the root sends there.
func runs(root system.Network) (ranks [leaves][2]int) {
	for leaf := range ranks {
		middle := (2*leaf + 1) * keyCount / (2 * leaves)
		ranks[leaf] = [2]int{middle, middle + overlap} // never empty, however poor the root
	}
	for rank := range keys() {
		run := &ranks[int(min(max(math.Floor(root(keys()[rank : rank+1])[0]), 0), leaves-1))]
		*run = [2]int{min(run[0], max(rank-overlap, 0)), max(run[1], min(rank+overlap, keyCount))}
	}
	return ranks
}
