package z3

// The solver's model is rational and usually lies on the edge of a case, so
// rounding it to float64 may push it out. A hunt asks for better points. These
// requests only ever yield candidates for replay, never proofs.

import (
	"fmt"
	"math"
	"strings"

	"github.com/uintlab/uintlab/internal/engine"
	"github.com/uintlab/uintlab/internal/engine/replay"
	"github.com/uintlab/uintlab/internal/support/resource"
)

// leastPatience is the work that each request for a better point may always take.
const leastPatience = 2 * resource.Second

// Amounts by which a case is asked to hold, so that it survives rounding.
var (
	hair = number(0x1p-40).String()
	gap  = number(0x1p-28).String()
)

// hunt turns the solver's model of a target into a witness. It keeps its first error.
type hunt struct {
	*region
	target
	patience resource.Work
	best     *engine.Witness
	err      error
}

func (h *hunt) run() {
	piece := h.piece()
	h.take()
	if h.objective != nil && len(h.level) > 0 {
		h.descend(piece)
	} else if h.objective == nil && (h.best == nil || !h.best.Float32) {
		h.deepest(piece, h.condition("room", "")+" (<= room 1.0)")
	}
	for _, room := range []string{gap, hair} {
		if h.best == nil {
			h.try(question{text: h.asserted(h.condition(room, ""))})
		}
	}
	for _, bits := range []int{4, 20, 40} {
		if h.best == nil {
			h.try(question{text: h.asserted(h.condition("", "")) + h.onGrid(bits), integers: true})
		}
	}
}

// descend takes the point with the least objective in a piece, a little inside the constraints if it can.
func (h *hunt) descend(piece string) {
	rooms := []string{hair, gap, ""}
	if len(h.constraints) == 0 {
		rooms = rooms[2:]
	}
	for _, room := range rooms {
		if h.deepest(piece, h.condition(room, "room")+" (<= room 1000000000.0)") {
			return
		}
	}
}

// deepest tries the point of a piece where conditions hold with the most room. That is a linear program.
func (h *hunt) deepest(piece, conditions string) bool {
	return piece != "" && h.try(question{
		text: "(declare-const room Real)\n" + h.asserted("(and "+piece+" (>= room 0.0) "+conditions+")") + "(maximize room)",
	})
}

// piece states that each choice goes as in the model. It is empty if the network is not linear even then.
func (h *hunt) piece() string {
	if h.nonlinear || h.integers {
		return ""
	}
	choices := h.choices()
	var taken []bool
	if taken, h.err = h.z3.pattern(choices); h.err != nil {
		return ""
	}
	parts := make([]string, len(choices))
	for i, c := range choices {
		side := comparison{c.test, c.jumps}
		if taken[i] {
			side = comparison{form: c.test.negated()}
		}
		if parts[i] = side.String(); c.jumps {
			parts[i] = side.withRoom(hair)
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
	tests := make([]string, len(choices))
	for i, c := range choices {
		tests[i] = c.condition()
	}
	values, err := p.values(tests)
	taken := make([]bool, len(values))
	for i, v := range values {
		taken[i] = v.Sign() != 0
	}
	return taken, err
}

// onGrid states that each free, continuous input is a whole multiple of 2^-bits.
func (h *hunt) onGrid(bits int) string {
	var text strings.Builder
	for i := range h.lo {
		if h.lo[i] < h.hi[i] && h.legal[i] == nil {
			fmt.Fprintf(&text, "(assert (is_int (* %v X_%d)))\n", number(math.Ldexp(1, bits)), i)
		}
	}
	return text.String()
}

// try reports whether q leads to a witness.
func (h *hunt) try(q question) bool {
	if h.err != nil {
		return false
	}
	q.patience = h.patience
	var answer verdict
	answer, h.err = h.ask(q)
	return answer == sat && h.take()
}

// take replays the model, and keeps it unless it has a better witness. It reports whether it was one.
func (h *hunt) take() bool {
	x := h.point()
	if h.err != nil {
		return false
	}
	replayer := replay.Until(h.z3.ctx)
	check := replayer.Prefer32
	if h.objective != nil {
		check = replayer.Check // rounding to float32 would cost more than the usual gap
	}
	w := check(h.g, h.q, h.region.index, h.target.index, x)
	if w != nil && (h.best == nil || h.objective == nil || h.upper(w) < h.upper(h.best)) {
		h.best = w
	}
	return w != nil
}

// point returns the model's input, rounded to the nearest float64. That stays within the box.
func (h *hunt) point() []float64 {
	var free []string
	for i := range h.lo {
		if h.lo[i] < h.hi[i] {
			free = append(free, fmt.Sprintf("X_%d", i))
		}
	}
	values, err := h.z3.values(free)
	if err != nil {
		h.err = err
		return nil
	}
	x := make([]float64, len(h.lo))
	for i := range x {
		if x[i] = h.lo[i]; h.lo[i] < h.hi[i] {
			x[i], values = nearest(values[0]), values[1:]
		}
	}
	return x
}
