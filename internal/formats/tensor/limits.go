package tensor

import (
	"github.com/uintlab/uintlab/internal/formats/refuse"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/support/resource"
)

// Limits, which keep a small file from asking for much memory.
const (
	// MaxSize is the most elements in one tensor, and in all stored weights together.
	MaxSize = 1 << 29
	// maxRank is the most axes of one tensor.
	maxRank = 32
	// MaxInputs is the most inputs of a network.
	MaxInputs = 1 << 21
	// The computed tensors may take allowance bytes, and perWeight more for each stored weight.
	allowance = 256 << 20
	perWeight = 64
)

// The bytes that the graph takes for an element of a computed tensor.
const (
	indexBytes  = 4 // the least that an element is charged
	valueBytes  = 8
	foldBytes   = 16 // over all the levels of a pairwise reduction
	choiceBytes = 64 // in a pairwise reduction that also carries positions or tests
)

// budget is the memory that a network may still take.
type budget struct {
	left    int
	unasked int // bytes reserved since the process's memory was last checked
}

// Reserve refuses, with resource.ErrOutOfMemory, unless the process has room for that many more bytes.
func (b *budget) Reserve(bytes int) {
	const worthAsking = 4 << 20
	b.unasked += bytes
	if b.unasked >= worthAsking {
		refuse.Unless(resource.MemoryFits(b.unasked), "%w", resource.ErrOutOfMemory)
		b.unasked = 0
	}
}

// Unroll charges the nodes of that many steps of a loop, such as a recurrent layer.
func (b *budget) Unroll(steps int) {
	const stepBytes = 8 << 10
	refuse.Unless(steps <= b.left/stepBytes, "the network is too large: a sequence of %d steps is unrolled, and at most %d fit", steps, b.left/stepBytes)
	b.spendEach(stepBytes, []int{steps})
}

// spend charges a tensor to the allowance, before it is made, and returns its size.
func (b *budget) spend(shape ...int) int { return b.spendEach(indexBytes, shape) }

func (b *budget) spendEach(bytes int, shape []int) int {
	size := Count(shape)
	b.left -= bytes * size
	if b.left < 0 {
		refuse.Now("the network is too large: with a tensor of shape %v, those that it computes take over %d MiB, and %d bytes for each weight",
			shape, allowance>>20, perWeight)
	}
	b.Reserve(bytes * size)
	return size
}

// spendOnMove charges the values of a tensor that is gathered from constants, and so is stored as well.
func (b *Builder) spendOnMove(shape []int, from ...graph.ID) {
	for _, id := range from {
		if _, known := b.g.Constant(id); !known {
			return
		}
	}
	b.spendEach(valueBytes, shape)
}
