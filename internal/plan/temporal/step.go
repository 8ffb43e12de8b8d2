package temporal

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/uintlab/uintlab/internal/formats/formula"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/query/domain"
)

// Step says how the next input comes from the last input and output. It is uint.Step, which explains the fields.
type Step struct {
	Shift, Keep []string
	Choose      map[string][2]float64
	Carry, Set  map[string]string
	Whole       []string
	// Hidden has the first values of the domain's last inputs, which the network does not read.
	Hidden query.Box
	Centre []float64 // an input of the user's that runs start near, or nil
}

// Names resolves the names in a step.
type Names struct {
	Features   func(names ...string) ([]int, error)
	Variables  func(name string) ([]int, error) // the outputs are numbered after the features
	Classes    func(name string) (*formula.Classes, error)
	Categories func(variable int) *formula.Categories
}

// Compiled is the loop that a step makes, with what a statement must say of it.
type Compiled struct {
	Loop
	Picks     []Pick         // for each of the loop's Choices
	Sources   domain.Sources // of the choices' bounds
	Conformed []string       // the features whose computed values are brought into their limits
}

// Pick is something that the environment picks.
type Pick struct {
	Name    string
	Feature int // or -1 for a variable that only the step has
	Whole   bool
}

// A stepper turns a step into a loop.
type stepper struct {
	Compiled
	domain      *domain.Domain
	names       Names
	limits      query.Box
	invented    map[string]int // the choices that are no features
	firstHidden int
	presumed    []int // the hidden inputs that are taken to be whole numbers, though not declared so
	offValues   bool  // a run may start with a fraction that is no legal value
	// computed lists the features that Set and Carry give. Each has an expression, or the variable of an output.
	computed []int
	carried  map[int]int
	formulas map[int]string

	b       *graph.Builder
	values  map[int]graph.ID    // of computed features; underway while one is being compiled
	classes map[string]graph.ID // the winner, by its rivals' scores
}

const (
	open     = -1 // a source that is not known yet
	fromSet  = -2 // a source among the computed values, which come last
	underway = graph.ID(-1)
)

// Compile checks the step against a domain. A choice has infinite bounds if its feature has no range.
func (s Step) Compile(d *domain.Domain, names Names) (*Compiled, error) {
	var presumed []int
	for k, start := range s.Hidden.Lo {
		if i := len(d.Names) - len(s.Hidden.Lo) + k; start == s.Hidden.Hi[k] && !fractional(start) && !d.Whole(i) {
			presumed = append(presumed, i)
		}
	}
	for { // until those that are still presumed whole keep each other so
		t, err := s.compile(d, names, presumed)
		if err != nil {
			return nil, err
		}
		if presumed = slices.DeleteFunc(slices.Clone(presumed), func(i int) bool { return !t.staysWhole(i) }); len(presumed) == len(t.presumed) {
			return &t.Compiled, nil
		}
	}
}

func (s Step) compile(d *domain.Domain, names Names, presumed []int) (*stepper, error) {
	t := &stepper{domain: d, names: names, limits: d.Limits(nil), firstHidden: len(d.Names) - len(s.Hidden.Lo), presumed: presumed}
	for i, v := range s.Centre[:min(len(s.Centre), len(d.Names))] {
		t.offValues = t.offValues || fractional(v) && d.ValuesOf(i) != nil && !slices.Contains(d.ValuesOf(i), v)
	}
	t.invented, t.carried, t.formulas = map[string]int{}, map[int]int{}, map[int]string{}
	t.values, t.classes = map[int]graph.ID{}, map[string]graph.ID{}
	t.Net, t.Source, t.Sources = d.Graph, slices.Repeat([]int{open}, len(d.Names)), d.Sources()
	for _, part := range []func(Step) error{t.shift, t.keep, t.carry, t.set, t.choose, t.chooseOpen, t.chooseOneHot, t.update, t.listWhole} {
		if err := part(s); err != nil {
			return nil, fmt.Errorf("the step: %w", err)
		}
	}
	return t, nil
}

func (t *stepper) give(feature, source int) error {
	if t.Source[feature] != open {
		return fmt.Errorf("%s gets its next value in two ways", t.domain.Names[feature])
	}
	t.Source[feature] = source
	return nil
}

func (t *stepper) shift(s Step) error {
	for _, name := range s.Shift {
		history, err := t.names.Features(name)
		for k := 1; k < len(history) && err == nil; k++ {
			if slices.Contains(t.Source, history[k]) {
				return fmt.Errorf("%s is shifted twice", t.domain.Names[history[k]])
			}
			source := history[k]
			if !t.fits(source, history[k-1]) {
				source = t.compute(history[k-1], fmt.Sprintf("%q", t.domain.Names[source]))
			}
			err = t.give(history[k-1], source)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// renew gives a source to the named features, of which a history leaves only its newest open.
func (t *stepper) renew(s Step, name string, source func(feature int) int) error {
	features, err := t.names.Features(name)
	if err == nil && slices.Contains(s.Shift, name) {
		features = features[len(features)-1:]
	}
	for k := 0; k < len(features) && err == nil; k++ {
		err = t.give(features[k], source(features[k]))
	}
	return err
}

func (t *stepper) keep(s Step) error {
	for _, name := range s.Keep {
		if err := t.renew(s, name, t.kept); err != nil {
			return err
		}
	}
	return nil
}

// kept computes a feature from itself if it also moves into a history, as no two sources may be the same.
func (t *stepper) kept(i int) int {
	if slices.Contains(t.Source, i) {
		return t.compute(i, fmt.Sprintf("%q", t.domain.Names[i]))
	}
	return i
}

func (t *stepper) compute(feature int, formula string) int {
	t.computed, t.formulas[feature] = append(t.computed, feature), formula
	return fromSet
}

func (t *stepper) carry(s Step) error {
	for _, name := range slices.Sorted(maps.Keys(s.Carry)) {
		outputs, err := t.names.Variables(s.Carry[name])
		if err != nil {
			return err
		} else if slices.ContainsFunc(outputs, func(v int) bool { return v < len(t.Source) }) {
			return fmt.Errorf("%s is carried from %s, which is no output", name, s.Carry[name])
		}
		members := 0
		err = t.renew(s, name, func(i int) int {
			if members++; members <= len(outputs) {
				t.carried[i] = outputs[members-1]
			}
			return t.compute(i, "")
		})
		if err != nil {
			return err
		} else if members != len(outputs) {
			return fmt.Errorf("%s cannot be carried from %s: their sizes are %d and %d", name, s.Carry[name], members, len(outputs))
		}
	}
	return nil
}

func (t *stepper) set(s Step) error {
	for _, name := range slices.Sorted(maps.Keys(s.Set)) {
		before := len(t.computed)
		if err := t.renew(s, name, func(i int) int { return t.compute(i, s.Set[name]) }); err != nil {
			return err
		}
		if outputs, _ := t.names.Variables(s.Set[name]); len(outputs) > 1 && outputs[0] >= len(t.Source) && len(t.computed) > before+1 {
			return fmt.Errorf("every member of %s would be set to the last of %s: use Carry to pass each one on, or write %[2]s[-1]", name, s.Set[name])
		}
	}
	return nil
}

func (t *stepper) choose(s Step) error {
	for _, name := range slices.Sorted(maps.Keys(s.Choose)) {
		lo, hi := s.Choose[name][0], s.Choose[name][1]
		if !(lo <= hi && hi-lo < math.Inf(1)) {
			return fmt.Errorf("%s is no interval to choose %s from", domain.Interval(lo, hi), name)
		}
		if _, err := t.names.Variables(name); err != nil && s.reads(name) {
			t.invented[name] = len(t.Picks)
			t.addChoice(Pick{name, -1, slices.Contains(s.Whole, name)}, lo, hi, nil)
		} else if err := t.renew(s, name, func(i int) int { return t.chooseFeature(i, lo, hi) }); err != nil {
			return err
		}
	}
	for _, name := range s.Whole {
		if _, invented := t.invented[name]; !invented && !slices.Contains(t.domain.Names[t.firstHidden:], name) {
			return fmt.Errorf("%q cannot be in Whole, which is for State and for new variables in Choose; a feature is made whole in the model's description", name)
		}
	}
	return nil
}

// chooseOpen leaves to the environment each feature that the step says nothing of. A hidden one stays as it is.
func (t *stepper) chooseOpen(Step) error {
	for i, source := range t.Source {
		if ranges := t.domain.Ranges; source == open && i >= t.firstHidden {
			t.Source[i] = t.kept(i)
		} else if source == open {
			t.Source[i] = t.chooseFeature(i, ranges.Lo[i], ranges.Hi[i])
			t.Sources.NoteRange(i, ranges)
		}
	}
	for k, pick := range t.Picks {
		if (query.Box{Lo: t.Choices.Lo[k : k+1], Hi: t.Choices.Hi[k : k+1]}).Empty(t.Legal[k : k+1]) {
			return fmt.Errorf("%w for %s within its limits", ErrNoChoice, pick.Name)
		}
	}
	return nil
}

// reads reports whether an expression uses the name. One that none uses is a misspelt feature.
func (s Step) reads(name string) bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(s.Set)), func(text string) bool { return mentions(text, name) })
}

// ErrNoChoice says that no run has a second step.
var ErrNoChoice = errors.New("the environment has nothing to pick")

func (t *stepper) chooseFeature(i int, lo, hi float64) int {
	lo, hi = t.Sources.Within(i, lo, hi, t.limits)
	return t.addChoice(Pick{t.domain.Names[i], i, t.wholeFeature(i) && !slices.Contains(t.presumed, i)}, lo, hi, t.domain.ValuesOf(i))
}

// addChoice returns the new choice's position as a source.
func (t *stepper) addChoice(pick Pick, lo, hi float64, legal []float64) int {
	if pick.Whole {
		lo, hi = math.Ceil(lo), math.Floor(hi)
	}
	t.Picks, t.Legal = append(t.Picks, pick), append(t.Legal, legal)
	t.Choices.Lo, t.Choices.Hi = append(t.Choices.Lo, lo), append(t.Choices.Hi, hi)
	return len(t.Source) + len(t.Picks) - 1
}
