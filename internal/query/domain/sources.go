package domain

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/support/decimal"
	"github.com/uintlab/uintlab/internal/support/words"
)

// Sources records the bounds of a region that the user did not state, so that a statement can name them.
type Sources struct {
	domain *Domain
	// observed has the ends that came from data, and limited those at which a limit cut a stated bound. The others are infinite.
	observed, limited query.Box
	ranged            bool // a declared range stood in for an open end
}

// Sources returns an empty record.
func (d *Domain) Sources() Sources {
	return Sources{domain: d, observed: query.Unbounded(len(d.Names)), limited: query.Unbounded(len(d.Names))}
}

// cut narrows q's boxes to the limits. If q is about several runs, their inputs lie end to end.
func (s *Sources) cut(q *query.Query, limits query.Box) {
	if !slices.ContainsFunc(slices.Concat(limits.Lo, limits.Hi), func(v float64) bool { return !notFinite(v) }) {
		return
	}
	q.Regions = slices.Clone(q.Regions)
	for k := range q.Regions {
		r := &q.Regions[k]
		stated := !r.Empty()
		r.Lo, r.Hi = slices.Clone(r.Lo), slices.Clone(r.Hi)
		for v := range r.Lo {
			i := v % len(limits.Lo)
			lo, hi := limits.Lo[i], limits.Hi[i]
			if stated && (r.Lo[v] < lo && !notFinite(r.Lo[v]) || r.Hi[v] < lo) {
				s.limited.Lo[i] = lo
			}
			if stated && (r.Hi[v] > hi && !notFinite(r.Hi[v]) || r.Lo[v] > hi) {
				s.limited.Hi[i] = hi
			}
			s.ranged = s.ranged || notFinite(r.Lo[v]) && !notFinite(lo) || notFinite(r.Hi[v]) && !notFinite(hi)
			r.Lo[v], r.Hi[v] = max(r.Lo[v], lo), min(r.Hi[v], hi)
		}
	}
}

// fill closes the open ends of q's boxes by the ranges. It fails where that would cut off what the user stated.
func (s *Sources) fill(q *query.Query, ranges query.Box) error {
	q.Regions = slices.Clone(q.Regions)
	for k := range q.Regions {
		r := &q.Regions[k]
		if r.Empty() {
			continue
		}
		stated := r.Box()
		r.Lo, r.Hi = slices.Clone(r.Lo), slices.Clone(r.Hi)
		for _, alternative := range append(slices.Concat(q.Also...), *r) {
			if err := s.checkReach(stated, alternative, ranges); err != nil {
				return err
			}
			for i := range alternative.Lo {
				for _, end := range []float64{alternative.Lo[i], alternative.Hi[i]} {
					if !notFinite(end) && len(q.Also) > 0 {
						ranges.Lo[i], ranges.Hi[i] = min(ranges.Lo[i], end), max(ranges.Hi[i], end)
					}
				}
			}
		}
		for i := range s.domain.Names {
			if notFinite(r.Lo[i]) {
				r.Lo[i] = ranges.Lo[i]
				s.noteLower(i, r.Lo[i])
			}
			if notFinite(r.Hi[i]) {
				r.Hi[i] = ranges.Hi[i]
				s.noteUpper(i, r.Hi[i])
			}
		}
	}
	return nil
}

// checkReach refuses an alternative that has a bound past a range, if that range would stand in for its other end.
func (s *Sources) checkReach(box query.Box, r query.Region, ranges query.Box) error {
	// A strict bound is also an atom of every case.
	strict := func(i int, sign, at float64) bool {
		return slices.ContainsFunc(slices.Concat(r.Cases...), func(a query.Atom) bool {
			return a.Strict && len(a.Terms) == 1 && a.Terms[0].Var == i && a.Terms[0].Coef*sign > 0 && a.Terms[0].Coef*at+a.Const >= 0
		})
	}
	for i, name := range s.domain.Names {
		lo, hi := max(box.Lo[i], r.Lo[i]), min(box.Hi[i], r.Hi[i])
		above := notFinite(hi) && (lo > ranges.Hi[i] || lo == ranges.Hi[i] && strict(i, -1, lo))
		below := notFinite(lo) && (hi < ranges.Lo[i] || hi == ranges.Lo[i] && strict(i, 1, hi))
		if above || below {
			return fmt.Errorf("%s: the condition puts %s past its range, %s, and says nothing of how far: bound it on both sides",
				s.domain.Model, name, Interval(ranges.Lo[i], ranges.Hi[i]))
		}
	}
	return nil
}

// NoteRange records that input i is anywhere in its side of the box that stands in for open bounds.
func (s *Sources) NoteRange(i int, standIns query.Box) {
	s.noteLower(i, standIns.Lo[i])
	s.noteUpper(i, standIns.Hi[i])
}

// noteLower records that v stands in for the lower end of input i. It came from data if it is the
// undeclared end of the range, and otherwise from a declaration or a distribution.
func (s *Sources) noteLower(i int, v float64) {
	if notFinite(s.domain.Declared.Lo[i]) && v == s.domain.Ranges.Lo[i] {
		s.observed.Lo[i] = v
	} else {
		s.ranged = true
	}
}

func (s *Sources) noteUpper(i int, v float64) {
	if notFinite(s.domain.Declared.Hi[i]) && v == s.domain.Ranges.Hi[i] {
		s.observed.Hi[i] = v
	} else {
		s.ranged = true
	}
}

// Within returns the part of the interval from lo to hi that is within the limits on input i, and records any cut.
func (s *Sources) Within(i int, lo, hi float64, limits query.Box) (float64, float64) {
	if lo < limits.Lo[i] {
		lo, s.limited.Lo[i] = limits.Lo[i], limits.Lo[i]
	}
	if hi > limits.Hi[i] {
		hi, s.limited.Hi[i] = limits.Hi[i], limits.Hi[i]
	}
	return lo, hi
}

// Cut returns the part of a box that is within the limits, and records any cut.
func (s *Sources) Cut(box, limits query.Box) query.Box {
	q := &query.Query{Regions: []query.Region{box.Region()}}
	s.cut(q, limits)
	return q.Regions[0].Box()
}

// Brief is String without the remark on declared ranges, for a statement that already implies it.
func (s Sources) Brief() string {
	s.ranged = false
	return s.String()
}

// String says, in clauses that each start with a comma, which bounds came from data or from a limit.
func (s Sources) String() string {
	var text strings.Builder
	if cut := s.bounds(s.limited); cut != "" {
		text.WriteString(", cut by limits to " + cut)
	}
	if observed := s.bounds(s.observed); observed != "" {
		text.WriteString(", with bounds from data: " + observed)
	} else if s.ranged {
		text.WriteString(", within the features' ranges")
	}
	return text.String()
}

func (s Sources) bounds(ends query.Box) string {
	const most = 8
	var clauses []string
	for i, lo := range ends.Lo {
		switch name, hi := s.domain.Names[i], ends.Hi[i]; {
		case math.IsInf(lo, -1) && math.IsInf(hi, 1):
		case lo == hi:
			clauses = append(clauses, name+" = "+decimal.Stated(lo))
		case notFinite(lo):
			clauses = append(clauses, name+" <= "+decimal.Stated(hi))
		case notFinite(hi):
			clauses = append(clauses, name+" >= "+decimal.Stated(lo))
		default:
			clauses = append(clauses, name+" in "+Interval(lo, hi))
		}
	}
	if len(clauses) > most {
		return words.List(clauses, most/2)
	}
	return words.List(clauses, most)
}
