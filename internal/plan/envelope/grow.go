package envelope

import (
	"slices"

	"github.com/uintlab/uintlab/internal/engine"
	"github.com/uintlab/uintlab/internal/support/resource"
)

// push moves a face of a proved box out to a depth, if the slab that this adds is proved too.
func (s *search) push(f faces, face, depth int) (moved bool, err error) {
	slab := s.box(f)
	*s.end(slab, face), *s.end(slab, face^1) = s.cuts[face][depth], s.cuts[face][f[face]]
	answer, err := s.decide(s.Bad, slab)
	if moved = err == nil && answer.Status == engine.Unsat; moved {
		f[face] = depth
	}
	return moved, err
}

// grow drops the conditions that a proved box does not need, widens it where that gains rows, and then as far as it goes.
func (s *search) grow(f faces) error {
	for face := range f {
		if f[face] > 0 {
			if _, err := s.push(f, face, 0); err != nil {
				return err
			}
		}
	}
	if err := s.gather(f, -1); err != nil {
		return err
	}
	return s.widen(f)
}

// gather pushes the face that gains the most weight for each step, until none can. It leaves the held face alone.
func (s *search) gather(f faces, held int) error {
	const firstStep, longestStep = 2, 16
	steps := slices.Repeat([]int{firstStep}, len(f))
	for s.ctx.Err() == nil {
		best, bestRate := -1, 0.0
		for face, weights := range s.justOutside(f) {
			gain := 0.0
			for depth := f[face] - 1; depth >= 0 && face != held && steps[face] > 0; depth-- {
				if gain += weights[depth]; gain/float64(f[face]-depth) > bestRate {
					best, bestRate = face, gain/float64(f[face]-depth)
				}
			}
		}
		if best < 0 {
			break
		}
		step := min(steps[best], f[best])
		moved, err := s.push(f, best, f[best]-step)
		if steps[best] = step / 2; err != nil {
			return err
		} else if moved {
			steps[best] = min(2*step, longestStep)
		}
	}
	return nil
}

// justOutside returns, by face and depth, the weight of the rows that only that face keeps out.
func (s *search) justOutside(f faces) [][]float64 {
	weights := s.histogram()
	resource.BudgetOf(s.ctx).Spend(resource.Work(1 + len(s.rows)*len(f)/500))
	for _, row := range s.rows {
		only, count := 0, 0
		for face, depth := range s.stays[row] {
			if int(depth) < f[face] {
				only, count = face, count+1
			}
		}
		if count == 1 {
			weights[only][s.stays[row][only]] += s.Weights[row]
		}
	}
	return weights
}

// widen bisects each face to the last depth that is proved.
func (s *search) widen(f faces) error {
	for face := range f {
		for open, depth := 0, f[face]-1; open < f[face] && s.ctx.Err() == nil; depth = (open + f[face]) / 2 {
			moved, err := s.push(f, face, depth)
			if err != nil {
				return err
			} else if !moved {
				open = depth + 1
			}
		}
	}
	return nil
}

// trade takes one face in to let the others out, for as long as that gains.
func (s *search) trade(f faces) error {
	limited := *s
	ctx, cancel := resource.LimitWork(s.ctx, tradeWork)
	defer cancel()
	limited.ctx = ctx
	for _, retreat := range []int{32, 16, 8, 4, 2} {
		for face := 0; face < len(f) && ctx.Err() == nil; face++ {
			other := slices.Clone(f)
			if other[face] = min(f[face]+retreat, len(s.cuts[face])-1-f[face^1]); other[face] == f[face] || f[face] == 0 && retreat > 8 {
				continue
			}
			if err := limited.gather(other, face); err != nil {
				return err
			} else if s.worth(other) > s.worth(f) {
				copy(f, other)
				face = -1
			}
		}
	}
	return s.grow(f)
}
