package uint

import (
	"fmt"
	"go/token"
	"maps"
	"math"
	"slices"

	"github.com/uintlab/uintlab/internal/formats/formula"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/plan/temporal"
	"github.com/uintlab/uintlab/internal/query/domain"
	"github.com/uintlab/uintlab/internal/query/logic"
	"github.com/uintlab/uintlab/internal/support/slice"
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
	// Carry passes on the state of a recurrent model. Each key names features, such as an input tensor,
	// and they take the values of the outputs that it maps to, member by member: "h": "h_next".
	Carry map[string]string
	// Choose gives the intervals from which the environment picks. A name that the
	// model does not have is a new variable for Set, such as noise.
	Choose map[string]Interval
	// Set computes features, each by a Go expression over the features and outputs
	// of the step just taken, in which a group stands for its newest member:
	//
	//	"send_ratio":    "load + 0.025*rate"
	//	"prev_bitrate":  "pick(argmax, 300, 750, 1200) / 4300"
	//	"download_time": "clip(next_size[argmax] / next(throughput))"
	//	"tokens":        "ifelse(decision == `send` && tokens >= 2, tokens - 2, min(tokens + 1, 4))"
	//
	// It has + - * /, min, max, abs and ifelse(condition, a, b). The position of the greatest output is argmax;
	// of equals, the first wins. next(a) reads the input that is being made. A value that would
	// leave its feature's limits becomes the nearest legal one; clip keeps it inside an observed range too.
	Set map[string]string
	// State declares variables that the model does not see, such as the tokens in a bucket, each with the interval
	// in which it starts. Set gives its next value, or else it stays. Expressions and the property's conditions may read it.
	State map[string]Interval
	// Whole names those of State, and of the new variables in Choose, that take only whole numbers.
	Whole []string
}

func (s Step) clone() Step {
	return Step{slices.Clone(s.Shift), slices.Clone(s.Keep), maps.Clone(s.Carry), maps.Clone(s.Choose), maps.Clone(s.Set), maps.Clone(s.State), slices.Clone(s.Whole)}
}

// A loop is a model with a step. Its state is the model's input, and then the step's hidden variables.
type loop struct {
	*temporal.Compiled
	call   *call
	wide   *call     // on a model that also takes the hidden variables, and does not read them
	hidden []Feature // each has the interval of its start for its range
}

// compile checks the step against the call's model. The centre is an input that runs start near, or nil.
func (s Step) compile(c *call, centre []float64) (l *loop, err error) {
	l = &loop{call: c, wide: c}
	if l.hidden, err = s.hidden(c.model); err == nil && l.hidden != nil {
		err = l.widen()
	}
	if err != nil {
		return l, fmt.Errorf("the step: %w", err)
	}
	step := temporal.Step{Shift: s.Shift, Keep: s.Keep, Carry: s.Carry, Set: s.Set, Whole: s.Whole, Centre: centre, Choose: map[string][2]float64{}}
	for name, within := range s.Choose {
		step.Choose[name] = [2]float64{within.Min, within.Max}
	}
	for _, f := range l.hidden {
		step.Hidden.Lo, step.Hidden.Hi = append(step.Hidden.Lo, f.Min), append(step.Hidden.Hi, f.Max)
	}
	m := l.wide.model
	l.Compiled, err = step.Compile(&l.wide.domain, temporal.Names{Features: m.Select, Variables: m.variables, Classes: l.wide.rule.choice, Categories: m.categories})
	return l, err
}

func (s Step) hidden(m *Model) (features []Feature, err error) {
	for _, name := range slices.Sorted(maps.Keys(s.State)) {
		f := Feature{Name: name, Min: s.State[name].Min, Max: s.State[name].Max, Whole: slices.Contains(s.Whole, name)}
		if f.Whole {
			f.Min, f.Max = math.Ceil(f.Min), math.Floor(f.Max)
		}
		switch _, unknown := m.variables(name); {
		case !token.IsIdentifier(name):
			return nil, fmt.Errorf("the state %.40q needs a name of letters, digits and _", name)
		case unknown == nil || slices.Contains(m.Classes, name) || slices.Contains([]string{"argmax", formula.Decision, "label", "true", "false"}, name):
			return nil, fmt.Errorf("the state %s needs another name, as that one has a meaning for %s", name, m.Name)
		case !(f.Min <= f.Max) || notFinite(f.Max-f.Min):
			return nil, fmt.Errorf("the state %s cannot start in %s", name, s.State[name])
		}
		features = append(features, f)
	}
	return features, nil
}

// widen makes the hidden variables further features, with no limits, so that every name and condition can read them.
func (l *loop) widen() (err error) {
	m, network, n := *l.call.model, *l.call.model.file.Network, len(l.call.model.Features)
	if _, unknown := m.variables("x"); unknown != nil { // which goes on meaning the model's own inputs
		m.InputTensors = slices.Concat([]Tensor{{Name: "x", Indices: slice.Span(0, n)}}, m.InputTensors)
	}
	b := graph.NewBuilder(n + len(l.hidden))
	for k, f := range l.hidden {
		if m.Features = append(slices.Clip(m.Features), Feature{Name: f.Name, Min: anything.Min, Max: anything.Max}); f.Whole {
			b.MarkInteger(b.Input(), n+k)
		}
	}
	network.Inputs = append(slices.Clip(network.Inputs), graph.Tensor{Size: len(l.hidden)})
	if network.Graph, err = b.Finish(b.Inline(network.Graph, b.Slice(b.Input(), 0, n))); err != nil {
		return err
	}
	m.file.Network, l.wide = &network, new(*l.call)
	return l.wide.use(&m, l.call.exact)
}

// widened returns a user's input with a first value of each hidden variable. It leaves alone one of a wrong length.
func (l *loop) widened(x []float64) []float64 {
	if len(x) != len(l.call.model.Features) {
		return x
	}
	return slices.Concat(x, slice.Map(l.hidden, func(f Feature) float64 { return f.Min }))
}

// formula is [Condition.formula] over the loop's state.
func (l *loop) formula(c Condition) (*logic.Formula, error) {
	if l.hidden == nil {
		return c.formula(l.call)
	} else if c.kind == condSameDecision {
		if err := l.call.model.checkInput(c.x); err != nil {
			return nil, err
		}
		return SameDecision(l.widened(c.x)).formula(l.wide)
	} else if c.x != nil || c.kind == condNear {
		return l.aboutFeatures(c)
	} else if c.parts == nil {
		return c.formula(l.wide)
	}
	return c.join(l.formula)
}

// aboutFeatures is formula for a condition that holds the features near an input, and so must not hold the hidden variables.
func (l *loop) aboutFeatures(c Condition) (*logic.Formula, error) {
	f, err := c.formula(l.call)
	if err != nil {
		return nil, err
	}
	n, outputs := l.call.graph.Inputs(), l.call.graph.Outputs()
	q, err := logic.Expand(l.call.ctx, f, n, outputs)
	if err != nil {
		return nil, err
	}
	return logic.RestateQuery(q, slices.Concat(slice.Span(0, n), slice.Span(n+len(l.hidden), outputs))), nil
}

// starts returns the first states: those that meet a condition, with the hidden variables in their intervals.
func (l *loop) starts(from Condition) (domain.Region, error) {
	if l.hidden != nil {
		from = And(append(slice.Map(l.hidden, func(f Feature) Condition { return Between(f.Name, f.Min, f.Max) }), from)...)
	}
	f, err := l.formula(from)
	if err != nil {
		return domain.Region{}, err
	}
	return l.wide.domain.Region(l.call.ctx, f, l.widened(from.centre()))
}

// choices describes what the environment picks as features.
func (l *loop) choices() []Feature {
	features := make([]Feature, len(l.Picks))
	for k, pick := range l.Picks {
		f := &features[k]
		if f.Whole = pick.Whole; pick.Feature >= 0 {
			*f = l.wide.model.Features[pick.Feature]
		}
		f.Name, f.Min, f.Max, f.MinObserved, f.MaxObserved = pick.Name, l.Choices.Lo[k], l.Choices.Hi[k], false, false
	}
	return features
}
