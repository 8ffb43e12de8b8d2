package uint

import (
	"fmt"
	"slices"
	"strings"

	"github.com/uintlab/uintlab/internal/query"
)

// An extent records the bounds of a region that the user did not state, so that a statement can name them.
type extent struct {
	info Info
	// For each feature, the ends that came from data, and those at which a limit cut what was stated. The others are infinite.
	observed, limited []Interval
	ranged            bool // a declared range stood in for an open end
}

func newExtent(info Info) extent {
	none := func() []Interval { return slices.Repeat([]Interval{anything}, len(info.Features)) }
	return extent{info: info, observed: none(), limited: none()}
}

// cut narrows q's boxes to the limits. If q is about several runs, their inputs lie end to end.
func (e *extent) cut(q *query.Query, limits query.Box) {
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
				e.limited[i].Min = lo
			}
			if stated && (r.Hi[v] > hi && !notFinite(r.Hi[v]) || r.Lo[v] > hi) {
				e.limited[i].Max = hi
			}
			e.ranged = e.ranged || notFinite(r.Lo[v]) && !notFinite(lo) || notFinite(r.Hi[v]) && !notFinite(hi)
			r.Lo[v], r.Hi[v] = max(r.Lo[v], lo), min(r.Hi[v], hi)
		}
	}
}

// fill closes the open ends of q's boxes by the ranges. It fails where that would cut off what the user stated.
func (e *extent) fill(q *query.Query, ranges query.Box) error {
	q.Regions = slices.Clone(q.Regions)
	for k := range q.Regions {
		r := &q.Regions[k]
		if r.Empty() {
			continue
		}
		stated := (*r).Box()
		r.Lo, r.Hi = slices.Clone(r.Lo), slices.Clone(r.Hi)
		for _, alternative := range append(slices.Concat(q.Also...), *r) {
			if err := e.checkReach(stated, alternative, ranges); err != nil {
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
		for i, f := range e.info.Features {
			if notFinite(r.Lo[i]) {
				r.Lo[i] = ranges.Lo[i]
				e.note(&e.observed[i].Min, r.Lo[i], f.observedEnd(r.Lo[i], -1))
			}
			if notFinite(r.Hi[i]) {
				r.Hi[i] = ranges.Hi[i]
				e.note(&e.observed[i].Max, r.Hi[i], f.observedEnd(r.Hi[i], 1))
			}
		}
	}
	return nil
}

// observedEnd reports whether v, which stands in for the lower or the upper end of f, is there for f's data.
// A distribution's end is not.
func (f Feature) observedEnd(v, side float64) bool {
	if side < 0 {
		return notFinite(f.limits().Min) && v == f.Min
	}
	return notFinite(f.limits().Max) && v == f.Max
}

func (e *extent) note(end *float64, v float64, observed bool) {
	if observed {
		*end = v
	} else {
		e.ranged = true
	}
}

// checkReach refuses an alternative that has a bound past a range, if that range would stand in for its other end.
func (e *extent) checkReach(box query.Box, r query.Region, ranges query.Box) error {
	// A strict bound is also an atom of every case.
	strict := func(i int, sign, at float64) bool {
		return slices.ContainsFunc(slices.Concat(r.Cases...), func(a query.Atom) bool {
			return a.Strict && len(a.Terms) == 1 && a.Terms[0].Var == i && a.Terms[0].Coef*sign > 0 && a.Terms[0].Coef*at+a.Const >= 0
		})
	}
	for i, f := range e.info.Features {
		lo, hi := max(box.Lo[i], r.Lo[i]), min(box.Hi[i], r.Hi[i])
		above := notFinite(hi) && (lo > ranges.Hi[i] || lo == ranges.Hi[i] && strict(i, -1, lo))
		if below := notFinite(lo) && (hi < ranges.Lo[i] || hi == ranges.Lo[i] && strict(i, 1, hi)); above || below {
			return fmt.Errorf("%s: the condition puts %s past its range, %s, and says nothing of how far: bound it on both sides",
				e.info.Name, f.Name, Interval{ranges.Lo[i], ranges.Hi[i]})
		}
	}
	return nil
}

// noteRanges records that the given features are anywhere in a box of their ranges.
func (e *extent) noteRanges(features []int, box query.Box) {
	for _, i := range features {
		f := e.info.Features[i]
		e.note(&e.observed[i].Min, box.Lo[i], f.observedEnd(box.Lo[i], -1))
		e.note(&e.observed[i].Max, box.Hi[i], f.observedEnd(box.Hi[i], 1))
	}
}

// String says, in clauses that each start with a comma, which bounds came from data or from a limit.
func (e extent) String() string {
	var text strings.Builder
	if cut := e.bounds(e.limited); cut != "" {
		text.WriteString(", cut by limits to " + cut)
	}
	if observed := e.bounds(e.observed); observed != "" {
		text.WriteString(", with bounds from data: " + observed)
	} else if e.ranged {
		text.WriteString(", within the features' ranges")
	}
	return text.String()
}

func (e extent) bounds(ends []Interval) string {
	const most = 8
	var words []string
	for i, end := range ends {
		switch name := e.info.Features[i].Name; {
		case end == anything:
		case end.Min == end.Max:
			words = append(words, name+" = "+stated(end.Min))
		case notFinite(end.Min):
			words = append(words, name+" <= "+stated(end.Max))
		case notFinite(end.Max):
			words = append(words, name+" >= "+stated(end.Min))
		default:
			words = append(words, name+" in "+end.String())
		}
	}
	if len(words) > most {
		return fmt.Sprintf("%s and %d more", joined(words[:most/2]), len(words)-most/2)
	}
	return joined(words)
}
