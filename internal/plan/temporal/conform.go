package temporal

import (
	"fmt"
	"math"
	"slices"

	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/query/domain"
)

// Every state of a run is an input that the model can meet. So the environment picks within
// the limits, and a value that a step computes or shifts is brought into them.

// fits reports whether every value that feature from may have is one that feature to may have too.
func (t *stepper) fits(from, to int) bool {
	if t.limits.Lo[from] < t.limits.Lo[to] || t.limits.Hi[from] > t.limits.Hi[to] {
		return false
	} else if values := t.domain.ValuesOf(to); values != nil {
		return t.domain.ValuesOf(from) != nil && !slices.ContainsFunc(t.domain.ValuesOf(from), func(v float64) bool { return !slices.Contains(values, v) })
	}
	return !t.domain.Whole(to) || t.domain.Whole(from)
}

// conform returns the value of feature i that is nearest to a.
func (t *stepper) conform(i int, a graph.ID) graph.ID {
	b, given := t.b, a
	if values := t.domain.ValuesOf(i); values != nil {
		values = slices.DeleteFunc(slices.Clone(values), func(v float64) bool { return v < t.limits.Lo[i] || v > t.limits.Hi[i] })
		if !t.amongValues(a, values) {
			a = nearestOf(b, a, values)
		}
	} else {
		lo, hi := t.limits.Lo[i], t.limits.Hi[i]
		least, most := b.Hull(a)
		if t.domain.Whole(i) && !b.Whole(a) && !t.isWhole(a) {
			a = b.Apply(graph.Func{Kind: graph.Floor}, b.Binary(graph.Add, a, b.Const(0.5)))
		}
		if t.domain.Whole(i) {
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
		t.Conformed = append(t.Conformed, t.domain.Names[i])
	}
	return a
}

// amongValues reports whether a plainly takes only the given values, as a pick among them does.
func (t *stepper) amongValues(a graph.ID, values []float64) bool {
	g, err := t.b.Finish(a)
	if err != nil {
		return true // the error is met again
	}
	taken := possibleValues(g, func(input int) []float64 {
		if input < len(t.Source) {
			return t.domain.ValuesOf(input)
		} else if input >= t.firstChoice() {
			return t.Legal[input-t.firstChoice()]
		}
		return nil
	})
	return taken != nil && !slices.ContainsFunc(taken, func(v float64) bool { return !slices.Contains(values, Snapped(v, values)) })
}

// Snapped returns the legal value that v is but for a rounding, or else v.
func Snapped(v float64, values []float64) float64 {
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
	for _, set := range t.domain.OneHot {
		chosen := slices.DeleteFunc(slices.Clone(set.Indices), func(i int) bool { return t.Source[i] < n })
		if len(chosen) == len(set.Indices) {
			t.Also = append(t.Also, t.domain.Categories(set, nil, len(t.Picks), func(i int) int { return t.Source[i] - n }))
		} else if len(chosen) > 0 {
			return fmt.Errorf("%s is left to the environment, but not all of its one-hot set %s", t.domain.Names[chosen[0]], set.Name)
		}
	}
	return nil
}

// CheckOneHot refuses a run in which the step has computed a one-hot set with several members on, or none.
func CheckOneHot(d *domain.Domain, states [][]float64) error {
	for step := 1; step < len(states); step++ {
		for k, categories := range d.OneHotChoices(states[0]) {
			if !slices.ContainsFunc(categories, func(r query.Region) bool { return r.Contains(states[step]) }) {
				return fmt.Errorf("the step does not keep %s one-hot: it breaks that at step %d", d.OneHot[k].Name, step+1)
			}
		}
	}
	return nil
}
