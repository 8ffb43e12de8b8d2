package uint

import (
	"maps"
	"slices"

	"github.com/uintlab/uintlab/internal/plan/temporal"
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
	//
	// It has + - * /, min, max and abs. The position of the greatest output is argmax;
	// of equals, the first wins. next(a) reads the input that is being made. A value that would
	// leave its feature's limits becomes the nearest legal one; clip keeps it inside an observed range too.
	Set map[string]string
}

func (s Step) clone() Step {
	return Step{slices.Clone(s.Shift), slices.Clone(s.Keep), maps.Clone(s.Carry), maps.Clone(s.Choose), maps.Clone(s.Set)}
}

// compile checks the step against the call's model, and returns the loop that it makes.
func (s Step) compile(c *call) (*temporal.Compiled, error) {
	step := temporal.Step{Shift: s.Shift, Keep: s.Keep, Carry: s.Carry, Set: s.Set, Choose: map[string][2]float64{}}
	for name, within := range s.Choose {
		step.Choose[name] = [2]float64{within.Min, within.Max}
	}
	return step.Compile(&c.domain, temporal.Names{Features: c.model.Select, Variables: c.model.variables, Classes: c.rule.choice})
}

// choices describes what the environment picks as features.
func (m *Model) choices(loop *temporal.Compiled) []Feature {
	features := make([]Feature, len(loop.Picks))
	for k, pick := range loop.Picks {
		f := &features[k]
		if pick.Feature >= 0 {
			*f = m.Features[pick.Feature]
		}
		f.Name, f.Min, f.Max, f.MinObserved, f.MaxObserved = pick.Name, loop.Choices.Lo[k], loop.Choices.Hi[k], false, false
	}
	return features
}
