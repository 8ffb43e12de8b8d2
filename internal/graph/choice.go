package graph

import (
	"slices"

	"github.com/uintlab/uintlab/internal/support/slice"
)

// Fold combines each run of width elements by Add, Mul, Max or Min.
func (b *Builder) Fold(op Op, a ID, width int) ID {
	if op == Add {
		return b.Sum(a, width)
	}
	if !b.divides(a, width) {
		return b.Input()
	}
	for r := (round{b.Size(a) / width, width, 1}); r.candidates > 1; r = r.next() {
		a = b.advance(r, a, b.Binary(op, b.side(r, a, 0), b.side(r, a, 1)))
	}
	return a
}

// ArgMax returns the position of the greatest element within each run of width
// elements. Of equals, the first wins.
func (b *Builder) ArgMax(a ID, width int) ID {
	if !b.divides(a, width) {
		return b.Input()
	}
	positions := make([]float64, b.Size(a))
	for i := range positions {
		positions[i] = float64(i % width)
	}
	best := b.Const(positions...)
	for r := (round{b.Size(a) / width, width, 1}); r.candidates > 1; r = r.next() {
		left, right := b.side(r, a, 0), b.side(r, a, 1)
		best = b.advance(r, best, b.Select(b.Binary(Sub, left, right), b.side(r, best, 0), b.side(r, best, 1)))
		a = b.advance(r, a, b.Binary(Max, left, right))
	}
	return best
}

// Pick chooses by a computed index. For each element of index, options holds a
// run of count candidates of equal length, and the result holds the chosen one.
// The tests lie at half-integers, so a whole index never sits on a tie; any other
// index picks the nearest candidate.
func (b *Builder) Pick(index, options ID, count int) ID {
	runs := b.Size(index)
	if !b.divides(options, runs*count) {
		return b.Input()
	}
	r := round{runs, count, b.Size(options) / (runs * count)}
	for covered := 1; r.candidates > 1; r, covered = r.next(), 2*covered {
		pairs := r.candidates / 2
		borders := make([]float64, pairs)
		for p := range borders {
			borders[p] = float64((2*p+1)*covered) - 0.5
		}
		test := b.Binary(Sub, b.repeatEach(index, pairs), b.Const(slices.Repeat(borders, runs)...))
		chosen := b.Select(b.repeatEach(test, r.length), b.side(r, options, 1), b.side(r, options, 0))
		options = b.advance(r, options, chosen)
	}
	return options
}

func (b *Builder) divides(a ID, width int) bool {
	if width < 1 || b.Size(a)%width != 0 {
		b.fail("%d elements do not divide into runs of %d", b.Size(a), width)
		return false
	}
	return true
}

// repeatEach repeats each element of a.
func (b *Builder) repeatEach(a ID, times int) ID {
	index := make([]int32, b.Size(a)*times)
	for i := range index {
		index[i] = int32(i / times)
	}
	return b.Gather(index, a)
}

// A round is one stage of a knock-out tournament on runs of candidates, each of length elements. It pairs neighbours within
// every run, so Fold, ArgMax and Pick take log n rounds of a few nodes for n candidates.
type round struct{ runs, candidates, length int }

func (r round) next() round { return round{r.runs, (r.candidates + 1) / 2, r.length} }

// side returns the first (0) or second (1) candidate of every pair.
func (b *Builder) side(r round, a ID, which int) ID {
	var index []int32
	for run := range r.runs {
		for pair := range r.candidates / 2 {
			index = append(index, slice.Span(int32((run*r.candidates+2*pair+which)*r.length), r.length)...)
		}
	}
	return b.Gather(index, a)
}

// advance returns the winners, followed in each run by the candidate of a that had no rival.
func (b *Builder) advance(r round, a, winners ID) ID {
	if r.candidates%2 == 0 {
		return winners
	}
	var index []int32
	won := r.candidates / 2 * r.length
	for run := range r.runs {
		index = append(index, slice.Span(int32(run*won), won)...)
		index = append(index, slice.Span(int32(r.runs*won+((run+1)*r.candidates-1)*r.length), r.length)...)
	}
	return b.Gather(index, winners, a)
}
