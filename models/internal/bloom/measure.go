package bloom

import (
	"math"
	"math/rand/v2"

	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/train"
	"github.com/uintlab/uintlab/models/internal/system"
)

// backupBits is the size of the filter for the keys that the network misses, per such key.
const backupBits = 10

// measure compares like with like. The network with its backup filter misses no
// key, and the plain filter has as many bits as the two together.
func measure(g *graph.Graph) []system.Score {
	net := train.Predictor(g)
	var missed []cell
	for _, c := range keys().list {
		if net(c.point())[0] < threshold {
			missed = append(missed, c)
		}
	}
	backup := newFilter(missed, backupBits*len(missed))
	plain := newFilter(keys().list, 32*train.Count(g)+len(backup.bits))
	const trials = 100_000
	positives := system.Score{Measure: "false positives with the backup filter, %", Trivial: 100}
	rng := system.Testing.Rand(0)
	for range trials {
		c := nonKey(rng)
		if net(c.point())[0] >= threshold || backup.has(c) {
			positives.Learned += 100.0 / trials
		}
		if plain.has(c) {
			positives.Baseline += 100.0 / trials
		}
	}
	return []system.Score{positives, {Measure: "false negatives without it, %", Learned: 100 * float64(len(missed)) / keyCount}}
}

// A filter is a plain bloom filter with the best number of hashes for its size.
type filter struct {
	bits   []bool
	hashes uint64
}

func newFilter(members []cell, bits int) filter {
	f := filter{make([]bool, max(bits, 1)), uint64(max(math.Round(math.Ln2*float64(bits)/float64(len(members)+1)), 1))}
	for _, c := range members {
		for k := range f.hashes {
			f.bits[f.hash(c, k)] = true
		}
	}
	return f
}

func (f filter) hash(c cell, k uint64) uint64 {
	return rand.NewPCG(k, uint64(c)).Uint64() % uint64(len(f.bits))
}

func (f filter) has(c cell) bool {
	for k := range f.hashes {
		if !f.bits[f.hash(c, k)] {
			return false
		}
	}
	return true
}
