package forest

import (
	"math"
	"slices"

	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/graph/rewrite"
	"github.com/uintlab/uintlab/internal/query"
)

// An encoding cuts one input into stretches, on each of which its encoded features are constant. Those are the features
// that depend on it alone, and are no chains.
type encoding struct {
	lo, hi   float64          // the range that it covers
	borders  []rewrite.Border // between the stretches
	features []query.Box      // the enclosure of all features on each; nil if the input has no encoding
}

// listedEncoding gives each of some values a stretch. The other inputs lie in a box.
func (m *model) listedEncoding(input int, values []float64, box query.Box) *encoding {
	e, box := &encoding{}, box.Clone()
	for k, value := range values {
		box.Lo[input], box.Hi[input] = value, value
		if cut := (graph.Cut{At: value, Above: true}); k > 0 {
			e.borders = append(e.borders, rewrite.Border{Low: cut, High: cut})
		}
		e.features = append(e.features, m.featuresOn(box))
	}
	return e
}

// encodingOn finds by bisection where an input's encoded features jump in a box, as those of a float that is cast to a category do.
func (m *model) encodingOn(input int, box query.Box) *encoding {
	lo, hi := box.Lo[input], box.Hi[input]
	if known := m.encodings[input]; known != nil && (known.lo == lo && known.hi == hi || known.features != nil && known.lo <= lo && hi <= known.hi) {
		return known
	}
	b := bisection{model: m, encoding: &encoding{lo: lo, hi: hi}, input: input, box: box.Clone()}
	for f, feature := range m.features {
		if feature.input == input && feature.chain == nil {
			b.encoded = append(b.encoded, f)
		}
	}
	// A runtime takes a subnormal number for itself or for zero, so those count as a border that is in doubt.
	least := graph.Float32.Least()
	for _, part := range [][2]float64{{-inf, -least}, {0, 0}, {least, inf}} {
		if from, to := max(lo, part[0]), min(hi, part[1]); from <= to && !b.cover(from, to) {
			b.features = nil
			break
		}
	}
	if subnormal := func(v float64) bool { return v != 0 && math.Abs(v) < least }; subnormal(lo) || subnormal(hi) {
		b.features = nil // such a border would have only one side
	}
	m.encodings[input] = b.encoding
	return b.encoding
}

type bisection struct {
	*encoding
	model      *model
	input      int
	box        query.Box
	encoded    []int
	start, end float64 // of the last stretch
	thin       int     // how many of the last stretches hold hardly any input
}

// These tell an encoder from a function that is not constant anywhere.
const (
	mostStretches = 1 << 10
	mostThin      = 4
)

// cover adds the stretches from lo to hi, and reports false if the features are not constant on few.
func (b *bisection) cover(lo, hi float64) bool {
	b.box.Lo[b.input], b.box.Hi[b.input] = lo, hi
	found := b.model.featuresOn(b.box)
	if slices.ContainsFunc(b.encoded, func(f int) bool { return found.Lo[f] != found.Hi[f] }) {
		middle := min(max(lo/2+hi/2, lo), math.Nextafter(hi, -inf))
		return lo < hi && b.cover(lo, middle) && b.cover(math.Nextafter(middle, inf), hi)
	}
	if last := len(b.features) - 1; last < 0 || slices.ContainsFunc(b.encoded, func(f int) bool { return found.Lo[f] != b.features[last].Lo[f] }) {
		if last >= 0 {
			b.borders = append(b.borders, rewrite.Border{Low: graph.Cut{At: b.end}, High: graph.Cut{At: lo, Above: true}})
			if b.thin++; b.end-b.start > 0x1p-16*(b.hi-b.lo) {
				b.thin = 0
			}
		}
		b.features, b.start = append(b.features, found), lo
	}
	b.end = hi
	return b.thin <= mostThin && len(b.features) <= mostStretches
}

// defineEncoded bounds the encoded features that intervals leave undefined on a box, stretch by stretch. An encoder
// that refuses an unknown category looks undefined on any box that holds two.
func (m *model) defineEncoded(features, box query.Box) {
	for f, feature := range m.features {
		if i := feature.input; math.IsNaN(features.Lo[f]) && feature.chain == nil && i >= 0 {
			e, lo, hi := m.encodingOn(i, box), inf, -inf
			for k, own := range e.features {
				if (k == 0 || e.borders[k-1].Low.Under(box.Hi[i])) && (k == len(e.borders) || !e.borders[k].High.Under(box.Lo[i])) {
					lo, hi = min(lo, own.Lo[f]), max(hi, own.Hi[f])
				}
			}
			if lo <= hi {
				features.Lo[f], features.Hi[f] = lo, hi
			}
		}
	}
}
