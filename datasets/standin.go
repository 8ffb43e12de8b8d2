package datasets

import (
	"context"
	"errors"
	"math/rand/v2"

	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/train"
	"github.com/uintlab/uintlab/uint"
)

// twins is how many neurons of the stand-in take the place of one of mscn_128d.
const twins = 2048 / 128

// standIn makes a network of the shape of the unpublished mscn_2048d, by
// widening mscn_128d. It computes nearly the same function, so the same cases
// are about as hard to decide, but no two of its neurons are alike.
func standIn(ctx context.Context) (*uint.Model, error) {
	small, _, err := loadNetwork(ctx, "mscn_128d")
	if err != nil {
		return nil, err
	}
	layers := train.StackOf(uint.GraphOf(small))
	if len(layers) != 8 {
		return nil, errors.New("mscn_128d does not have the eight dense layers that the stand-in widens")
	}
	b, chance := graph.NewBuilder(queryInputs), rand.New(rand.NewPCG(paperSeed, 0))
	dense := func(x graph.ID, l train.Layer, inTwins, outTwins int, then graph.Kind) graph.ID {
		wide := widened(l, inTwins, outTwins, chance)
		return b.Apply(graph.Func{Kind: then}, b.Dense(x, wide.Weights, wide.Bias))
	}
	var sets []graph.ID
	for i, set := range [][3]int{{0, firstPredicate, inUseAt}, {firstPredicate, firstJoin, predicateUseAt}, {firstJoin, 11, inUseAt}} {
		rows, used := rowsOf(b, set[0], set[1], set[2])
		hidden := dense(dense(rows, layers[2*i], 1, twins, graph.Relu), layers[2*i+1], twins, twins, graph.Relu)
		n := b.Size(used)
		sum := b.MatMul(used, hidden, graph.Dims{Batch: 1, M: 1, K: n, N: b.Size(hidden) / n})
		sets = append(sets, b.Binary(graph.Div, sum, b.Sum(used, n)))
	}
	g, err := b.Finish(dense(dense(b.Concat(sets...), layers[6], twins, twins, graph.Relu), layers[7], twins, 1, graph.Sigmoid))
	if err != nil {
		return nil, err
	}
	d := cardinalityDescription()
	d.Name = "stand-in for mscn_2048d (mscn_128d widened; not the authors' model)"
	return uint.ModelOfGraph(g, d, uint.Built, "")
}

// rowsOf returns the first width columns of some rows of the input, and the column after them.
func rowsOf(b *graph.Builder, from, to, width int) (rows, used graph.ID) {
	var cells, marks []graph.ID
	for at := from * rowWidth; at < to*rowWidth; at += rowWidth {
		cells, marks = append(cells, b.Slice(b.Input(), at, at+width)), append(marks, b.Slice(b.Input(), at+width, at+width+1))
	}
	return b.Concat(cells...), b.Concat(marks...)
}

// widened shares each weight among twins, and moves it by up to 0.1%. Neighbouring
// twins move in opposite directions, which cancels to first order.
func widened(l train.Layer, inTwins, outTwins int, chance *rand.Rand) train.Layer {
	outputs := len(l.Bias)
	wide := train.Layer{Weights: make([]float64, 0, len(l.Weights)*inTwins*outTwins)}
	for i := range len(l.Weights) / outputs * inTwins {
		noise := 0.0
		for j := range outputs * outTwins {
			noise = -noise
			if j%2 == 0 && outTwins > 1 {
				noise = 0.002 * (chance.Float64() - 0.5)
			}
			w := l.Weights[i/inTwins*outputs+j/outTwins] / float64(inTwins)
			wide.Weights = append(wide.Weights, float64(float32(w*(1+noise))))
		}
	}
	for j := range outputs * outTwins {
		wide.Bias = append(wide.Bias, l.Bias[j/outTwins])
	}
	return wide
}
