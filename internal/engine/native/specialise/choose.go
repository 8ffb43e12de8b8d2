package specialise

import (
	"github.com/uintlab/uintlab/internal/engine/native/relax"
	"github.com/uintlab/uintlab/internal/graph"
)

// step is 1 where a node is at least zero, and 0 elsewhere. Tests that were
// copied from one element share one neuron, so that one branch decides them all.
func (c *Compiler) step(test graph.ID, values []value) value {
	if node := c.graph.Nodes[test]; node.Picks() {
		return c.gather(c.step(node.Args[0], values), node.Index)
	}
	if _, ok := c.steps[test]; !ok {
		c.steps[test] = c.applyTo(relax.Step, test, values)
	}
	return c.steps[test]
}

// choose returns then where step is 1, and otherwise where it is 0.
func (c *Compiler) choose(step, then, otherwise value) value {
	v := c.newValue(step.len(), true)
	for i := range v.bias {
		if step.isZero(i) {
			v.set(i, &otherwise, i)
		} else {
			v.set(i, &then, i)
		}
	}
	open := c.elements(v.len(), step.varies)
	if len(open) == 0 {
		return v
	}
	base := c.gather(otherwise, open)
	chosen := c.add(base, c.gate(c.gather(step, open), c.sub(c.gather(then, open), base)))
	for j, i := range open {
		v.set(int(i), &chosen, j)
	}
	return v
}

// gate multiplies a by a step that is 0 or 1, as
//
//	relu(a - low - span*(1-step)) + low*step,   where low < a < low+span.
//
// That is exact, and once the step is decided the ReLU is linear.
func (c *Compiler) gate(step, a value) value {
	if len(c.elements(a.len(), a.varies)) == 0 {
		return c.mul(step, a)
	}
	b := c.bounds(a)
	low, span := b.Lo, b.Hi
	for i := range low {
		room := 0x1p-20*(b.Hi[i]-b.Lo[i]) + 64*b.Slack[i]
		low[i], span[i] = low[i]-room, b.Hi[i]-low[i]+3*room
	}
	shut := c.scale(c.sub(c.exact(c.repeat(1, a.len())), step), span)
	return c.add(c.apply(relax.Relu, c.sub(c.sub(a, c.exact(low)), shut)), c.scale(step, low))
}
