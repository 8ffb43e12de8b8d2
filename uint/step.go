package uint

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/plan/temporal"
	"github.com/uintlab/uintlab/internal/query"
)

// Step says how a model's next input comes from its last input and output, for
// [Always], [Eventually] and [Chain]. The environment picks any feature that the
// step leaves open anywhere in its range, afresh each time.
type Step struct {
	// Shift names the groups that are histories, one to a string. Each value moves one place
	// towards the oldest. Only the newest member is left open, and in Choose and
	// Set the group's name stands for that one.
	Shift []string
	// Keep names the features that do not change.
	Keep []string
	// Choose gives the intervals from which the environment picks. A name that the
	// model does not have is a new variable for Set, such as noise.
	Choose map[string]Interval
	// Set computes features, each by a Go expression over the features and outputs
	// of the step just taken, in which a group stands for its newest member:
	//
	//	"send_ratio":    "load + 0.025*rate"
	//	"prev_bitrate":  "pick(argmax, 300, 750, 1200) / 4300"
	//	"download_time": "clip(next_size[argmax] / next(throughput))"
	//
	// It has + - * /, min, max and abs. The position of the greatest output is argmax;
	// of equals, the first wins. next(a) reads the input that is being made. A value that would
	// leave its feature's limits becomes the nearest legal one; clip keeps it inside an observed range too.
	Set map[string]string
}

func (s Step) clone() Step {
	return Step{slices.Clone(s.Shift), slices.Clone(s.Keep), maps.Clone(s.Choose), maps.Clone(s.Set)}
}

// A stepper turns a step into a loop.
type stepper struct {
	temporal.Loop
	call      *call
	model     *Model
	limits    query.Box
	extent    extent         // of the choices
	conformed []string       // the features whose computed values are brought into their limits
	legal     [][]float64    // of the features; may be nil
	choices   []Feature      // what the environment picks
	invented  map[string]int // the choices that are no features
	// computed lists the features that Set gives, and formulas has their expressions.
	computed []int
	formulas map[int]string

	b      *graph.Builder
	values map[int]graph.ID // of computed features; underway while one is being compiled
	class  graph.ID
}

const (
	open     = -1 // a source that is not known yet
	fromSet  = -2 // a source among the computed values, which come last
	underway = graph.ID(-1)
)

// compile checks the step against the call's model. A choice has infinite bounds if its feature has no range.
func (s Step) compile(c *call) (*stepper, error) {
	t := &stepper{call: c, model: c.model, legal: c.legal(nil), limits: c.limits(nil), extent: newExtent(c.model.Info)}
	t.invented, t.formulas, t.values = map[string]int{}, map[int]string{}, map[int]graph.ID{}
	t.Net, t.Source = c.graph, slices.Repeat([]int{open}, len(c.model.Features))
	for _, part := range []func(Step) error{t.shift, t.keep, t.set, t.choose, t.chooseOneHot, t.update} {
		if err := part(s); err != nil {
			return nil, fmt.Errorf("the step: %w", err)
		}
	}
	return t, nil
}

func (t *stepper) give(feature, source int) error {
	if t.Source[feature] != open {
		return fmt.Errorf("%s gets its next value in two ways", t.model.Features[feature].Name)
	}
	t.Source[feature] = source
	return nil
}

func (t *stepper) shift(s Step) error {
	for _, name := range s.Shift {
		history, err := t.model.Select(name)
		for k := 1; k < len(history) && err == nil; k++ {
			if slices.Contains(t.Source, history[k]) {
				return fmt.Errorf("%s is shifted twice", t.model.Features[history[k]].Name)
			}
			source := history[k]
			if !t.fits(source, history[k-1]) {
				source = t.compute(history[k-1], fmt.Sprintf("%q", t.model.Features[source].Name))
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
	features, err := t.model.Select(name)
	if err == nil && slices.Contains(s.Shift, name) {
		features = features[len(features)-1:]
	}
	for k := 0; k < len(features) && err == nil; k++ {
		err = t.give(features[k], source(features[k]))
	}
	return err
}

// keep computes a feature from itself if it also moves into a history, as no two sources may be the same.
func (t *stepper) keep(s Step) error {
	for _, name := range s.Keep {
		err := t.renew(s, name, func(i int) int {
			if slices.Contains(t.Source, i) {
				return t.compute(i, fmt.Sprintf("%q", t.model.Features[i].Name))
			}
			return i
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (t *stepper) compute(feature int, formula string) int {
	t.computed, t.formulas[feature] = append(t.computed, feature), formula
	return fromSet
}

func (t *stepper) set(s Step) error {
	for _, name := range slices.Sorted(maps.Keys(s.Set)) {
		if err := t.renew(s, name, func(i int) int { return t.compute(i, s.Set[name]) }); err != nil {
			return err
		}
	}
	return nil
}

func (t *stepper) choose(s Step) error {
	for _, name := range slices.Sorted(maps.Keys(s.Choose)) {
		within := s.Choose[name]
		if notFinite(within.Max-within.Min) || within.Min > within.Max {
			return fmt.Errorf("%s is no interval to choose %s from", within, name)
		}
		if _, err := t.model.variables(name); err != nil && s.reads(name) {
			t.invented[name] = len(t.choices)
			t.addChoice(Feature{Name: name, Min: within.Min, Max: within.Max}, nil)
		} else if err := t.renew(s, name, func(i int) int { return t.chooseFeature(i, within) }); err != nil {
			return err
		}
	}
	for i, f := range t.model.Features {
		if t.Source[i] == open {
			t.Source[i] = t.chooseFeature(i, Interval{f.Min, f.Max})
			t.extent.noteRanges([]int{i}, t.model.ranges(nil))
		}
	}
	for k, f := range t.choices {
		if (query.Box{Lo: []float64{f.Min}, Hi: []float64{f.Max}}).Empty(t.Legal[k : k+1]) {
			return fmt.Errorf("%w for %s within its limits", errNoChoice, f.Name)
		}
	}
	return nil
}

// reads reports whether an expression uses the name. One that none uses is a misspelt feature.
func (s Step) reads(name string) bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(s.Set)), func(text string) bool { return temporal.Mentions(text, name) })
}

var errNoChoice = errors.New("the environment has nothing to pick")

func (t *stepper) chooseFeature(i int, within Interval) int {
	f := t.model.Features[i]
	if f.Min, f.Max = max(within.Min, t.limits.Lo[i]), min(within.Max, t.limits.Hi[i]); f.Min > within.Min {
		t.extent.limited[i].Min = f.Min
	}
	if f.Max < within.Max {
		t.extent.limited[i].Max = f.Max
	}
	if f.MinObserved, f.MaxObserved = false, false; t.call.whole(i) {
		f.Min, f.Max = math.Ceil(f.Min), math.Floor(f.Max)
	}
	return t.addChoice(f, t.legalOf(i))
}

// addChoice returns the new choice's position as a source.
func (t *stepper) addChoice(f Feature, legal []float64) int {
	t.choices, t.Legal = append(t.choices, f), append(t.Legal, legal)
	t.Choices.Lo, t.Choices.Hi = append(t.Choices.Lo, f.Min), append(t.Choices.Hi, f.Max)
	return len(t.Source) + len(t.choices) - 1
}

// update builds the graph of the computed features.
func (t *stepper) update(Step) error {
	if len(t.computed) == 0 {
		return nil
	}
	t.b = graph.NewBuilder(t.firstChoice() + len(t.choices))
	values, err := t.next(t.computed)
	if err != nil {
		return err
	}
	for k, i := range t.computed {
		t.Source[i] = len(t.Source) + len(t.choices) + k
	}
	t.Update, err = t.b.Finish(values)
	return err
}

func (t *stepper) firstChoice() int { return t.Net.Inputs() + t.Net.Outputs() }

func (t *stepper) read(variables ...int) graph.ID {
	index := make([]int32, len(variables))
	for k, v := range variables {
		index[k] = int32(v)
	}
	return t.b.Gather(index, t.b.Input())
}

// next returns the next values of features.
func (t *stepper) next(features []int) (graph.ID, error) {
	values := make([]graph.ID, len(features))
	for k, i := range features {
		switch from := t.Source[i]; {
		case from >= len(t.Source):
			values[k] = t.read(from + t.Net.Outputs())
		case from != fromSet:
			values[k] = t.read(from)
		default:
			var err error
			if values[k], err = t.evaluate(i); err != nil {
				return 0, err
			}
		}
	}
	return t.b.Concat(values...), nil
}

func (t *stepper) evaluate(i int) (graph.ID, error) {
	f := t.model.Features[i]
	if value, known := t.values[i]; value == underway {
		return 0, fmt.Errorf("the next value of %s depends on itself", f.Name)
	} else if known {
		return value, nil
	}
	t.values[i] = underway
	value, err := temporal.Compile(t.b, t.formulas[i], temporal.Scope{Value: t.value, Clip: func(a graph.ID) graph.ID {
		if !math.IsInf(f.Min, 0) {
			a = t.b.Binary(graph.Max, t.b.Const(f.Min), a)
		}
		if !math.IsInf(f.Max, 0) {
			a = t.b.Binary(graph.Min, t.b.Const(f.Max), a)
		}
		return a
	}})
	if err != nil {
		return 0, fmt.Errorf("%s = %.200q: %w", f.Name, t.formulas[i], err)
	}
	t.values[i] = t.conform(i, value)
	return t.values[i], nil
}

// value resolves a name in an expression.
func (t *stepper) value(name string, next bool) (graph.ID, error) {
	if k, ok := t.invented[name]; ok {
		return t.read(t.firstChoice() + k), nil
	}
	variables, err := t.model.variables(name)
	switch isClass := err != nil && name == "argmax"; {
	case err != nil && !isClass:
		return 0, err
	case next && (isClass || variables[0] >= len(t.Source)):
		return 0, errors.New("next reads only features: the next output is not known yet")
	case next:
		return t.next(variables)
	case !isClass:
		return t.read(variables...), nil
	case t.class == 0:
		classes, err := t.call.choice(name)
		if err != nil {
			return 0, err
		}
		t.class = t.b.ArgMax(t.read(classes.Scores...), len(classes.Scores))
	}
	return t.class, nil
}
