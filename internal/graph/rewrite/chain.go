package rewrite

import (
	"math"
	"slices"

	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/support/round"
)

// Chain is an element that is computed from one input by shifting, scaling, clipping and rounding it, as a scaler does.
// So a cut of the element is a cut of the input.
type Chain struct {
	Input int
	Falls bool // as the input rises

	steps []chainStep // from the element back to the input
}

type chainStep struct {
	op            graph.Op // Round, Add, Mul, Div, Max or Min
	operand, most float64  // the least and the greatest that the constant may be
	format        graph.Format
	// A step that has a node may differ from run to run. Such a Round may be skipped, or if it has a doubt, err by that share of its result.
	node  graph.ID
	doubt float64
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
		if n.Op == graph.Round {
			id = n.Args[0]
			continue
		} else if n.Op < graph.Add || n.Op > graph.Min {
			return nil
		}
		other := 1
		lo, hi := fixed(g, n.Args[other], k)
		if !(lo <= hi) {
			other = 0
			lo, hi = fixed(g, n.Args[other], k)
		}
		step := chainStep{op: n.Op, operand: lo, most: hi}
		if lo != hi {
			step.node = id
		}
		if id = n.Args[1-other]; !(lo <= hi) || !c.addStep(step, other == 0) {
			return nil
		}
	}
}

// fixed encloses element k of a node, or returns NaN if it depends on the input.
func fixed(g *graph.Graph, id graph.ID, k int) (lo, hi float64) {
	if id, k = g.Source(id, k); g.Nodes[id].Op == graph.Const {
		return g.Nodes[id].Data[k], g.Nodes[id].Data[k]
	}
	part := g.Of(id)
	if id == 0 || slices.ContainsFunc(part.Nodes, func(n graph.Node) bool { return slices.Contains(n.Args, 0) }) {
		return math.NaN(), math.NaN()
	}
	values := Enclose(part, query.PointBox(make([]float64, g.Inputs())))
	return values.Lo[k], values.Hi[k]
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
		c.steps = append(c.steps, chainStep{op: graph.Round, format: n.Format, node: id, doubt: 2 * relative})
	}
	return true
}

// addStep adds an operation with a constant, which is on its left if swapped is set.
func (c *Chain) addStep(s chainStep, swapped bool) bool {
	switch {
	case s.op == graph.Sub && swapped:
		s.op = graph.Add
		return c.addStep(s, false) && c.addStep(chainStep{op: graph.Mul, operand: -1, most: -1}, false)
	case s.op == graph.Sub:
		s.op, s.operand, s.most = graph.Add, -s.most, -s.operand
	case s.op != graph.Add && s.most != s.operand, s.scales() && s.operand == 0, s.op == graph.Div && swapped:
		return false
	}
	c.steps, c.Falls = append(c.steps, s), c.Falls != (s.scales() && s.operand < 0)
	return true
}

func (s chainStep) scales() bool { return s.op == graph.Mul || s.op == graph.Div }

// Alike reports whether two chains are the same function of their inputs in every run.
func (c *Chain) Alike(other *Chain) bool { return slices.Equal(c.steps, other.steps) }

// Border returns where a cut of the chain's element lies on its input.
func (c *Chain) Border(cut graph.Cut) Border {
	b := Border{cut, cut}
	for _, s := range c.steps {
		if s.scales() && s.operand < 0 {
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
	case math.IsInf(cut.At, 0):
		return Border{cut, cut}
	case s.op == graph.Round:
		return s.beforeRounding(cut)
	case s.op == graph.Max && cut.Under(s.operand):
		return around(math.Inf(-1), math.Inf(-1))
	case s.op == graph.Min && !cut.Under(s.operand):
		return around(math.Inf(1), math.Inf(1))
	case s.op == graph.Max || s.op == graph.Min:
		return Border{cut, cut}
	case s.op == graph.Add:
		at = round.AddUp(cut.At, -s.operand)
		if lowest := round.AddDown(cut.At, -s.most); lowest != at {
			return around(lowest, at)
		}
		exact = true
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
	if s.doubt != 0 {
		reach := s.doubt*math.Abs(cut.At) + 4*least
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
