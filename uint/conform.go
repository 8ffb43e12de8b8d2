package uint

import (
	"fmt"
	"math"
	"slices"

	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/plan/temporal"
	"github.com/uintlab/uintlab/internal/query"
)

// Every state of a run is an input that the model can meet. So the environment picks within
// the limits, and a value that a step computes or shifts is brought into them.

// fits reports whether every value that feature from may have is one that feature to may have too.
func (t *stepper) fits(from, to int) bool {
	if t.limits.Lo[from] < t.limits.Lo[to] || t.limits.Hi[from] > t.limits.Hi[to] {
		return false
	} else if values := t.legalOf(to); values != nil {
		return t.legalOf(from) != nil && !slices.ContainsFunc(t.legalOf(from), func(v float64) bool { return !slices.Contains(values, v) })
	}
	return !t.call.whole(to) || t.call.whole(from)
}

func (t *stepper) legalOf(feature int) []float64 {
	if t.legal == nil {
		return nil
	}
	return t.legal[feature]
}

// conform returns the value of feature i that is nearest to a.
func (t *stepper) conform(i int, a graph.ID) graph.ID {
	b, given := t.b, a
	if values := t.legalOf(i); values != nil {
		values = slices.DeleteFunc(slices.Clone(values), func(v float64) bool { return v < t.limits.Lo[i] || v > t.limits.Hi[i] })
		if !t.amongValues(a, values) {
			a = nearestOf(b, a, values)
		}
	} else {
		lo, hi := t.limits.Lo[i], t.limits.Hi[i]
		least, most := b.Hull(a)
		if t.call.whole(i) && !b.Whole(a) {
			a = b.Apply(graph.Func{Kind: graph.Floor}, b.Binary(graph.Add, a, b.Const(0.5)))
		}
		if t.call.whole(i) {
			lo, hi = math.Ceil(lo), math.Floor(hi)
		}
		if least < lo {
			a = b.Binary(graph.Max, b.Const(lo), a)
		}
		if most > hi {
			a = b.Binary(graph.Min, b.Const(hi), a)
		}
	}
	if a != given {
		t.conformed = append(t.conformed, t.model.Features[i].Name)
	}
	return a
}

// amongValues reports whether a plainly takes only the given values, as a pick among them does.
func (t *stepper) amongValues(a graph.ID, values []float64) bool {
	g, err := t.b.Finish(a)
	if err != nil {
		return true // the error is met again
	}
	taken := temporal.Values(g, func(input int) []float64 {
		if input < len(t.model.Features) {
			return t.legalOf(input)
		} else if input >= t.firstChoice() {
			return t.Legal[input-t.firstChoice()]
		}
		return nil
	})
	return taken != nil && !slices.ContainsFunc(taken, func(v float64) bool { return !slices.Contains(values, snapped(v, values)) })
}

// snapped returns the legal value that v is but for a rounding, or else v.
func snapped(v float64, values []float64) float64 {
	for _, legal := range values {
		if math.Abs(v-legal) <= 1e-12*max(math.Abs(values[0]), math.Abs(values[len(values)-1])) {
			return legal
		}
	}
	return v
}

func nearestOf(b *graph.Builder, a graph.ID, values []float64) graph.ID {
	half := len(values) / 2
	if half == 0 {
		return b.Const(values[0])
	}
	return b.Select(b.Binary(graph.Sub, a, b.Const(values[half-1]/2+values[half]/2)), nearestOf(b, a, values[half:]), nearestOf(b, a, values[:half]))
}

// chooseOneHot makes the environment turn on one member of each one-hot set that it picks.
func (t *stepper) chooseOneHot(Step) error {
	n := len(t.Source)
	for _, set := range t.call.oneHotSets() {
		chosen := slices.DeleteFunc(slices.Clone(set.Indices), func(i int) bool { return t.Source[i] < n })
		if len(chosen) == len(set.Indices) {
			t.Also = append(t.Also, t.model.categories(set, nil, len(t.choices), func(i int) int { return t.Source[i] - n }))
		} else if len(chosen) > 0 {
			return fmt.Errorf("%s is left to the environment, but not all of its one-hot set %s", t.model.Features[chosen[0]].Name, set.Name)
		}
	}
	return nil
}

// checkRun refuses a run in which the step has computed a one-hot set with several members on, or none.
func (c *call) checkRun(points []Point) error {
	for step := 1; step < len(points); step++ {
		for _, set := range c.oneHotSets() {
			categories := c.model.categories(set, points[0].Input, len(c.model.Features), func(i int) int { return i })
			if !slices.ContainsFunc(categories, func(r query.Region) bool { return r.Contains(points[step].Input) }) {
				return fmt.Errorf("the step does not keep %s one-hot: it breaks that at step %d", set.Name, step+1)
			}
		}
	}
	return nil
}
