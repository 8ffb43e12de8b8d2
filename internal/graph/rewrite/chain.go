package rewrite

import (
	"math"
	"slices"

	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/support/round"
)

// Chain is an element that is computed from one input by shifting, scaling and rounding it, as a scaler does.
// So a cut of the element is a cut of the input.
type Chain struct {
	Input int
	Falls bool // as the input rises

	steps []chainStep // from the element back to the input
}

type chainStep struct {
	op      graph.Op // Round, Add, Mul or Div
	operand float64
	format  graph.Format
	// A runtime may skip a Round that has a node, or else err by the operand as a share of the result.
	node graph.ID
}

// Border says where a cut of an element lies on its input: no lower than Low and no higher than High, in any run.
type Border struct{ Low, High graph.Cut }

// ChainOf returns the chain that computes element k of a node, or nil if it is none.
func ChainOf(g *graph.Graph, id graph.ID, k int) *Chain {
	c := &Chain{}
	for {
		id, k = g.Source(id, k)
		n := &g.Nodes[id]
		if n.Op == graph.Input {
			c.Input = k
			return c
		} else if len(n.Args) == 0 || !c.addRounding(id, n) {
			return nil
		}
		id = n.Args[0]
		if n.Op == graph.Round {
			continue
		} else if n.Op < graph.Add || n.Op > graph.Div {
			return nil
		}
		other, at := g.Source(n.Args[1], k)
		swapped := g.Nodes[other].Op != graph.Const
		if swapped {
			other, at = g.Source(id, k)
			id = n.Args[1]
		}
		if g.Nodes[other].Op != graph.Const || !c.addStep(n.Op, g.Nodes[other].Data[at], swapped) {
			return nil
		}
	}
}

func (c *Chain) addRounding(id graph.ID, n *graph.Node) bool {
	switch relative, _ := n.Error(); {
	case n.Format == graph.Real, n.Format == graph.Int64:
	case n.Format != graph.Float32 && n.Format != graph.Float64, n.Extra > 0 && (n.Op == graph.Add || n.Op == graph.Sub):
		return false
	case n.Op == graph.Round && n.Format == graph.Float64 && n.Args[0] == 0: // the inputs are float64s already
	case n.Op == graph.Round && n.Extra == 0:
		c.steps = append(c.steps, chainStep{op: graph.Round, format: n.Format})
	case n.Op == graph.Round || n.Extra == 0:
		c.steps = append(c.steps, chainStep{op: graph.Round, format: n.Format, node: id})
	default:
		c.steps = append(c.steps, chainStep{op: graph.Round, format: n.Format, node: id, operand: 2 * relative})
	}
	return true
}

// addStep adds an operation with a constant, which is on its left if swapped is set.
func (c *Chain) addStep(op graph.Op, operand float64, swapped bool) bool {
	switch {
	case op == graph.Sub && swapped:
		return c.addStep(graph.Add, operand, false) && c.addStep(graph.Mul, -1, false)
	case op == graph.Sub:
		return c.addStep(graph.Add, -operand, false)
	case op != graph.Add && operand == 0, op == graph.Div && swapped:
		return false
	}
	c.steps, c.Falls = append(c.steps, chainStep{op: op, operand: operand}), c.Falls != (op != graph.Add && operand < 0)
	return true
}

// Alike reports whether two chains are the same function of their inputs in every run.
func (c *Chain) Alike(other *Chain) bool { return slices.Equal(c.steps, other.steps) }

// Border returns where a cut of the chain's element lies on its input.
func (c *Chain) Border(cut graph.Cut) Border {
	b := Border{cut, cut}
	for _, s := range c.steps {
		if s.op != graph.Round && s.op != graph.Add && s.operand < 0 {
			b, s.operand = Border{mirrored(b.High), mirrored(b.Low)}, -s.operand
		}
		b = Border{s.before(b.Low).Low, s.before(b.High).High}
	}
	return b
}

func mirrored(c graph.Cut) graph.Cut { return graph.Cut{At: -c.At, Above: !c.Above} }

// around returns the border that is somewhere from lo to hi.
func around(lo, hi float64) Border { return Border{graph.Cut{At: lo, Above: true}, graph.Cut{At: hi}} }

func beside(v float64) Border {
	return around(math.Nextafter(v, math.Inf(-1)), math.Nextafter(v, math.Inf(1)))
}

func (b Border) hull(other Border) Border {
	if other.Low.Compare(b.Low) < 0 {
		b.Low = other.Low
	}
	if other.High.Compare(b.High) > 0 {
		b.High = other.High
	}
	return b
}

// before returns where a cut of the result of a rising step lies on its argument.
func (s chainStep) before(cut graph.Cut) Border {
	var at float64
	var exact bool
	switch {
	case s.op == graph.Round:
		return s.beforeRounding(cut)
	case s.op == graph.Add:
		at, exact = cut.At-s.operand, round.AddDown(cut.At, -s.operand) == round.AddUp(cut.At, -s.operand)
	case s.op == graph.Mul:
		at = cut.At / s.operand
		exact = math.FMA(at, s.operand, -cut.At) == 0
	default:
		at = float64(cut.At * s.operand)
		exact = math.FMA(cut.At, s.operand, -at) == 0
	}
	if !exact || cut.At != 0 && s.op != graph.Add && min(math.Abs(at), math.Abs(cut.At)) < round.Tiny {
		return beside(at)
	}
	cut.At = at
	return Border{cut, cut}
}

func (s chainStep) beforeRounding(cut graph.Cut) Border {
	b, least := beside(cut.At), s.format.Least()
	if s.operand != 0 {
		reach := s.operand*math.Abs(cut.At) + 4*least
		return b.hull(around(round.AddDown(cut.At, -reach), round.AddUp(cut.At, reach)))
	}
	if s.format == graph.Float32 {
		above := float32(cut.At)
		if !cut.Under(float64(above)) {
			above = math.Nextafter32(above, float32(math.Inf(1)))
		}
		halfway := float64(math.Nextafter32(above, float32(math.Inf(-1))))/2 + float64(above)/2
		b.Low = graph.Cut{At: halfway, Above: float32(halfway) == above}
		b.High = b.Low
	}
	if s.node != 0 {
		b = b.hull(Border{cut, cut})
	}
	// A runtime may flush a subnormal number to zero.
	switch {
	case math.Abs(cut.At) > least:
	case cut.Under(0):
		b = b.hull(around(-least, -least))
	default:
		b = b.hull(around(least, least))
	}
	return b
}
