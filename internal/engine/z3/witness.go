package z3

import (
	"fmt"
	"math"
	"math/big"
	"strings"

	"github.com/uintlab/uintlab/internal/engine"
	"github.com/uintlab/uintlab/internal/engine/replay"
	"github.com/uintlab/uintlab/internal/support/resource"
	"github.com/uintlab/uintlab/internal/support/slice"
)

// leastBudget is the work that each request for a better point may always take.
const leastBudget = 2 * resource.Second

// These are the margins by which a case is asked to hold, so that it survives rounding.
var (
	tinyRoom  = number(0x1p-40).String()
	smallRoom = number(0x1p-28).String()
)

// A witnessSearch turns the solver's model of a target into a witness, and keeps its first error. The model is rational and
// usually lies on the edge of a case, so rounding it to float64 may push it out. The search then asks for better points. These
// requests only yield candidates for replay, never proofs.
type witnessSearch struct {
	*region
	target
	limit resource.Work
	best  *engine.Witness
	err   error
}

func (s *witnessSearch) run() {
	piece := s.piece()
	s.take()
	if s.objective != nil && len(s.level) > 0 {
		s.descend(piece)
	} else if s.objective == nil && (s.best == nil || !s.best.Float32) {
		s.deepest(piece, s.condition("room", "")+" (<= room 1.0)")
	}
	for _, room := range []string{smallRoom, tinyRoom} {
		if s.best == nil {
			s.try(question{text: s.asserted(s.condition(room, ""))})
		}
	}
	for _, bits := range []int{4, 20, 40} {
		if s.best == nil {
			s.try(question{text: s.asserted(s.condition("", "")) + s.onGrid(bits), integers: true})
		}
	}
}

// descend takes the point with the least objective in a piece, a little inside the constraints if it can.
func (s *witnessSearch) descend(piece string) {
	rooms := []string{tinyRoom, smallRoom, ""}
	if len(s.constraints) == 0 {
		rooms = rooms[2:]
	}
	for _, room := range rooms {
		if s.deepest(piece, s.condition(room, "room")+" (<= room 1000000000.0)") {
			return
		}
	}
}

// deepest tries the point of a piece where conditions hold with the most room. That is a linear program.
func (s *witnessSearch) deepest(piece, conditions string) bool {
	return piece != "" && s.try(question{
		text: "(declare-const room Real)\n" + s.asserted("(and "+piece+" (>= room 0.0) "+conditions+")") + "(maximize room)",
	})
}

// piece states that each choice goes as in the model. It is empty if the network is not linear even then.
func (s *witnessSearch) piece() string {
	if s.nonlinear || s.integers {
		return ""
	}
	choices := s.choices()
	var taken []bool
	taken, s.err = s.z3.pattern(choices)
	if s.err != nil {
		return ""
	}
	parts := make([]string, len(choices))
	for i, c := range choices {
		side := comparison{c.test, c.jumps}
		if taken[i] {
			side = comparison{form: c.test.negated()}
		}
		parts[i] = side.String()
		if c.jumps {
			parts[i] = side.withRoom(tinyRoom)
		}
	}
	return join("and", "true", parts)
}

func (n *network) choices() (choices []*choice) {
	for _, s := range n.symbols {
		if s.choice != nil {
			choices = append(choices, s.choice)
		}
	}
	return choices
}

func (c *choice) condition() string { return fmt.Sprintf("(>= %v 0.0)", c.test) }

// pattern reports whether the test of each choice holds in the model.
func (p *process) pattern(choices []*choice) ([]bool, error) {
	tests := slice.Map(choices, func(c *choice) string { return c.condition() })
	values, err := p.values(tests)
	return slice.Map(values, func(v *big.Rat) bool { return v.Sign() != 0 }), err
}

// onGrid states that each free, continuous input is a whole multiple of 2^-bits.
func (s *witnessSearch) onGrid(bits int) string {
	var text strings.Builder
	for i := range s.lo {
		if s.lo[i] < s.hi[i] && s.legal[i] == nil {
			fmt.Fprintf(&text, "(assert (is_int (* %v X_%d)))\n", number(math.Ldexp(1, bits)), i)
		}
	}
	return text.String()
}

// try reports whether q leads to a witness.
func (s *witnessSearch) try(q question) bool {
	if s.err != nil {
		return false
	}
	q.limit = s.limit
	var answer verdict
	answer, s.err = s.ask(q)
	return answer == sat && s.take()
}

// take replays the model, and reports whether it is a witness. It keeps the best witness so far.
func (s *witnessSearch) take() bool {
	x := s.point()
	if s.err != nil {
		return false
	}
	replayer := replay.Until(s.z3.ctx)
	check := replayer.Prefer32
	if s.objective != nil {
		check = replayer.Check // rounding to float32 would cost more than the usual gap
	}
	w := check(s.g, s.q, s.region.index, s.target.index, x)
	if w != nil && (s.best == nil || s.objective == nil || s.upper(w) < s.upper(s.best)) {
		s.best = w
	}
	return w != nil
}

// point returns the model's input, rounded to the nearest float64. That stays within the box.
func (s *witnessSearch) point() []float64 {
	var free []string
	for i := range s.lo {
		if s.lo[i] < s.hi[i] {
			free = append(free, fmt.Sprintf("X_%d", i))
		}
	}
	values, err := s.z3.values(free)
	if err != nil {
		s.err = err
		return nil
	}
	x := make([]float64, len(s.lo))
	for i := range x {
		x[i] = s.lo[i]
		if s.lo[i] < s.hi[i] {
			x[i], values = nearest(values[0]), values[1:]
		}
	}
	return x
}
