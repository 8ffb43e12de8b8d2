package logic

import (
	"slices"

	"github.com/uintlab/uintlab/internal/query"
)

// union collects alternatives, and merges neighbours that have the same box.
type union struct {
	boxes []unionBox
	cases []query.Case
}

type unionBox struct {
	query.Box
	end int // where its cases end; they start where those of the box before it end
}

func (u *union) add(box query.Box, cases ...query.Case) {
	if len(cases) == 0 {
		return
	}
	u.cases = append(u.cases, cases...)
	if n := len(u.boxes); n > 0 && slices.Equal(u.boxes[n-1].Lo, box.Lo) && slices.Equal(u.boxes[n-1].Hi, box.Hi) {
		u.boxes[n-1].end = len(u.cases)
		return
	}
	if len(u.boxes) == cap(u.boxes) {
		u.boxes = slices.Grow(u.boxes, len(u.boxes)) // append alone would grow by a quarter
	}
	u.boxes = append(u.boxes, unionBox{box, len(u.cases)})
}

// finish returns the regions. Without alternatives that is one region with no cases.
func (u *union) finish() []query.Region {
	regions := make([]query.Region, max(len(u.boxes), 1))
	start := 0
	for i, box := range u.boxes {
		regions[i] = query.Region{Lo: box.Lo, Hi: box.Hi, Cases: u.cases[start:box.end:box.end]}
		start = box.end
	}
	return regions
}
