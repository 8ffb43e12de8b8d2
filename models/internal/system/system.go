// Package system says what each learned system provides, and holds the steps
// of training that they share.
package system

import (
	"math/rand/v2"

	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/train"
	"github.com/uintlab/uintlab/uint"
)

// Network is a model as a function. Its result lasts until the next call.
type Network = func(x []float64) []float64

// System is one learned system with its simulator.
type System struct {
	Task, Method      string
	Baseline, Trivial string // the names of the two rivals in each Score
	Hidden            []int  // the default sizes of the hidden layers
	Describe          func() uint.Description
	Examples          func() train.Examples // inputs with the right answers
	Train             func(*Run) (*graph.Graph, error)
	Measure           func(*graph.Graph) []Score // the first score is the main one
}

// Score is one measure of a network, of the classical method, and of a policy that ignores its input.
type Score struct {
	Measure                    string
	HigherIsBetter             bool
	Learned, Baseline, Trivial float64
}

// Samples is how many inputs a description usually holds.
const Samples = 64

// Stream names a sequence of random numbers. No seed of training gives the
// numbers of another stream, so a model is never measured on its own episodes.
type Stream uint64

// The streams.
const (
	World    Stream = iota + 1 // keys and tables, which no seed changes
	Shown                      // samples and examples
	Testing                    // measurements
	Training                   // the only one that takes the user's seed
)

// Rand starts the stream's sequence number n.
func (s Stream) Rand(n int) *rand.Rand {
	return rand.New(rand.NewPCG(uint64(n), uint64(s)*0x9e3779b97f4a7c15))
}

// Between draws uniformly from lo to hi.
func Between(rng *rand.Rand, lo, hi float64) float64 { return lo + (hi-lo)*rng.Float64() }

// Spread picks n rows at even distances.
func Spread(rows [][]float64, n int) [][]float64 {
	picked := make([][]float64, n)
	for i := range picked {
		picked[i] = rows[(2*i+1)*len(rows)/(2*n)]
	}
	return picked
}

// Argmax returns the position of the first greatest value.
func Argmax(values []float64) (best int) {
	for k, v := range values {
		if v > values[best] {
			best = k
		}
	}
	return best
}

// OneHot returns n values, of which the chosen one is 1 and the others are 0.
func OneHot(chosen, n int) []float64 {
	values := make([]float64, n)
	values[chosen] = 1
	return values
}

// Clamp moves each value of x into its feature's range, so that a property
// over the ranges covers all that a simulator can show a network.
func Clamp(x []float64, features []uint.Feature) []float64 {
	for k := range features {
		x[k] = min(max(x[k], features[k].Min), features[k].Max)
	}
	return x
}
