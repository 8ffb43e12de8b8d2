package native

import (
	"cmp"
	"math"
	"slices"

	"github.com/uintlab/uintlab/internal/engine/native/reduced"
	"github.com/uintlab/uintlab/internal/engine/simd"
	"github.com/uintlab/uintlab/internal/support/slice"
)

const (
	// twinSamples is at how many random inputs the neurons' arguments are compared.
	twinSamples = 12
	// twinDistance is how far two twins' arguments may differ there, as a share of how far either moves.
	twinDistance = 0.25
	// A net is paired if one neuron in fewestTwins has an earlier twin. Fewer are chance likenesses.
	fewestTwins = 5
	// halvingsFirst is how many subproblems a job of one or two inputs gets unpaired, since a few halvings settle most.
	halvingsFirst = 16
)

// paired restates n's net in differences of twin neurons, if it has many. It reports whether it did.
func (w *worker) paired(n *node) bool {
	if !n.unpaired || n.job.twinless.Load() || w.without == pairTwins {
		return false
	} else if n.net.Inputs <= 2 && n.job.nodes.Load() < halvingsFirst {
		return false
	}
	n.unpaired = false
	s := w.sampled(n.net)
	// Training often leaves near copies within a layer, so those count only if no layer is like another.
	for _, sameLayer := range [...]bool{false, true} {
		twins := s.twins(sameLayer)
		if found := slice.Count(twins, func(twin int32) bool { return twin >= 0 }); found > 0 && fewestTwins*found >= len(twins) && !likelyChance(n, twins) {
			paired, err := n.net.Paired(&w.scratch, twins)
			if err == nil {
				n.net = paired
			}
			return err == nil
		}
	}
	n.job.twinless.Store(true)
	return false
}

// likelyChance reports whether the twins of a net that batches would serve start only after its first layer. A deep
// network's later layers often collapse to a few directions, while two runs are alike from the start.
func likelyChance(n *node, twins []int32) bool {
	first := n.net.Layers[0].Len()
	return suitsBatches(n) && fewestTwins*slice.Count(twins, func(twin int32) bool { return 0 <= twin && int(twin) < first }) < first
}

// A sampling has each neuron's argument at some random inputs. Twins are only guessed
// from it: any pairing is sound, and a bad one is undone when the net is restricted.
type sampling struct {
	net     *reduced.Net
	args    simd.Matrix // a row for each neuron
	order   []int       // the neurons, by their arguments at the first input
	stopped func() bool
}

func (w *worker) sampled(n *reduced.Net) *sampling {
	t := n.NewTrace(&w.scratch, twinSamples)
	for p := range twinSamples {
		for i := range n.Inputs {
			t.Vars.Row(p)[i] = n.Lo[i] + w.rng.Float64()*(n.Hi[i]-n.Lo[i])
		}
	}
	n.Eval(t)
	s := &sampling{n, t.Args.ColRange(n.Inputs, n.Vars()).T(), slice.Span(0, len(n.Neurons)), w.stopped}
	slices.SortFunc(s.order, func(a, b int) int { return cmp.Compare(s.args.At(a, 0), s.args.At(b, 0)) })
	return s
}

// A likeness is a neuron's nearest earlier one. The distance is a share of how far its own argument moves.
type likeness struct {
	neuron, earlier int32
	distance        float64
}

// twins gives each neuron its twin, or -1. The closest likenesses go first.
func (s *sampling) twins(sameLayer bool) []int32 {
	var alike []likeness
	for _, layer := range s.net.Layers {
		first := layer.First - s.net.Inputs
		for k, half := first, first+layer.Len()/2; k < first+layer.Len() && !s.stopped(); k++ {
			// Two runs that share a layer are its two halves. Any other twins there would cut it into many.
			before := first
			if sameLayer && k >= half {
				before = half
			}
			if l := s.nearest(k, before); l.earlier >= 0 && s.net.Neurons[k].Fn.HasCone() {
				alike = append(alike, l)
			}
		}
	}
	slices.SortStableFunc(alike, func(a, b likeness) int { return cmp.Compare(a.distance, b.distance) })
	twins, isTwin := slices.Repeat([]int32{-1}, len(s.order)), make([]bool, len(s.order))
	for _, l := range alike {
		if twins[l.earlier] >= 0 {
			l.earlier = twins[l.earlier] // a third run
		}
		if !isTwin[l.neuron] {
			twins[l.neuron], isTwin[l.earlier] = l.earlier, true
		}
	}
	return twins
}

// nearest looks among the neurons before the given one. One at the same place in its own layer
// goes before a nearer one, since only a true twin's outgoing weights cancel.
func (s *sampling) nearest(k, before int) likeness {
	own, width, z := &s.net.Neurons[k], spread(s.args, k), s.args.At(k, 0)
	best, inPlace, reach := likeness{int32(k), -1, twinDistance}, false, twinDistance*width
	from, _ := slices.BinarySearchFunc(s.order, z-reach, func(a int, z float64) int { return cmp.Compare(s.args.At(a, 0), z) })
	for _, other := range s.order[from:] {
		if !(s.args.At(other, 0) <= z+reach) {
			break
		}
		neuron := &s.net.Neurons[other]
		placed := neuron.Origin.Element == own.Origin.Element
		if other >= before || neuron.Fn != own.Fn || inPlace && !placed {
			continue
		}
		limit := best.distance
		if placed && !inPlace {
			limit = twinDistance
		}
		if d := distance(s.args, k, other, limit*width); d < limit*width {
			best.earlier, best.distance, inPlace = int32(other), d/width, placed
		}
	}
	return best
}

// spread returns the width of the values in a row.
func spread(m simd.Matrix, row int) float64 {
	lo, hi := math.Inf(1), math.Inf(-1)
	for p := range m.Cols {
		lo, hi = min(lo, m.At(row, p)), max(hi, m.At(row, p))
	}
	return hi - lo
}

// distance returns the greatest difference between two rows, or one that reaches the limit.
func distance(m simd.Matrix, a, b int, limit float64) (d float64) {
	for p := 0; p < m.Cols && d < limit; p++ {
		d = max(d, math.Abs(m.At(a, p)-m.At(b, p)))
	}
	return d
}
