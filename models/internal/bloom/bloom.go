// Package bloom is a learned bloom filter (Kraska et al., 2018) over places in
// the unit square that cluster like addresses in towns.
package bloom

import (
	"math"
	"math/rand/v2"
	"sync"

	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/train"
	"github.com/uintlab/uintlab/models/internal/system"
	"github.com/uintlab/uintlab/uint"
)

const (
	keyCount  = 20_000
	clusters  = 12
	gridSide  = 3000 // a place is the centre of a cell of this grid
	threshold = 0.5  // an output from here up says "member"
)

// System returns the filter.
func System() system.System {
	return system.System{
		Task:     "learned bloom filter: says whether a place may be one of 20,000 clustered keys",
		Method:   "cross-entropy on the keys and on uniform non-keys",
		Baseline: "bloom filter", Trivial: "always yes",
		Hidden:   []int{32, 32},
		Describe: describe, Train: learn, Measure: measure,
		Examples: func() train.Examples { return examples(system.Shown.Rand(0), keyCount) },
	}
}

// A cell numbers a place, row by row.
type cell uint64

func (c cell) point() []float64 {
	return []float64{(float64(c/gridSide) + 0.5) / gridSide, (float64(c%gridSide) + 0.5) / gridSide}
}

type keySet struct {
	list []cell
	has  map[cell]bool
}

// keys fall in tilted Gaussian clusters of different sizes.
var keys = sync.OnceValue(func() keySet {
	rng := system.World.Rand(1)
	set := keySet{has: make(map[cell]bool, keyCount)}
	for cluster := 1; cluster <= clusters; cluster++ {
		x, y := system.Between(rng, 0.1, 0.9), system.Between(rng, 0.1, 0.9)
		long, short := system.Between(rng, 0.02, 0.05), system.Between(rng, 0.008, 0.02)
		sin, cos := math.Sincos(math.Pi * rng.Float64())
		for len(set.list) < cluster*keyCount/clusters {
			along, across := long*rng.NormFloat64(), short*rng.NormFloat64()
			row, column := gridSide*(x+along*cos-across*sin), gridSide*(y+along*sin+across*cos)
			if min(row, column) < 0 || max(row, column) >= gridSide {
				continue
			}
			if c := cell(row)*gridSide + cell(column); !set.has[c] {
				set.list, set.has[c] = append(set.list, c), true
			}
		}
	}
	return set
})

func nonKey(rng *rand.Rand) cell {
	for {
		if c := cell(rng.IntN(gridSide * gridSide)); !keys().has[c] {
			return c
		}
	}
}

// examples are all the keys, and then some non-keys.
func examples(rng *rand.Rand, nonKeys int) (data train.Examples) {
	for _, c := range keys().list {
		data.Add(c.point(), 1)
	}
	for range nonKeys {
		data.Add(nonKey(rng).point(), 0)
	}
	return data
}

func describe() uint.Description {
	d := uint.Description{
		Features:  []uint.Feature{{Name: "latitude", Max: 1}, {Name: "longitude", Max: 1}},
		Outputs:   []uint.Output{{Name: "member"}},
		Tolerance: 0.25,
	}
	rng := system.Shown.Rand(1)
	for range system.Samples / 2 {
		d.Samples = append(d.Samples, keys().list[rng.IntN(keyCount)].point(), nonKey(rng).point())
	}
	return d
}

func learn(r *system.Run) (*graph.Graph, error) {
	scales := []train.Scale{{Centre: 0.5, Spread: 0.2}, {Centre: 0.5, Spread: 0.2}}
	s := r.Stack(2, 1)
	for j := range s[0].Bias {
		s[0].Bias[j] = r.Rand.NormFloat64() // or every ReLU's kink would pass through the centre
	}
	g, err := s.Graph(scales...)
	if err == nil {
		g, err = r.Fit(g, examples(r.Rand, keyCount), train.Plan{Loss: train.Logistic, Steps: 40_000, Batch: 128, Rate: 0.01, Decay: 0.003})
	}
	if err != nil {
		return nil, err
	}
	s = train.StackOf(g)
	s[0].Absorb(scales)
	b := graph.NewBuilder(2)
	return b.Finish(b.Apply(graph.Func{Kind: graph.Sigmoid}, s.Build(b, b.Input(), graph.Func{})))
}
