package specialise

import (
	"github.com/uintlab/uintlab/internal/engine/native/relax"
	"github.com/uintlab/uintlab/internal/graph"
)

// A test asks on which side of a cut a feature lies.
type test struct {
	feature int
	cut     graph.Cut
}

// A place is one of the choices of a level. The leaves are level 0.
type place struct{ level, index int }

// A choice is the value at one place below a cut, and at another above it.
type choice struct {
	test         int
	below, above place
}

// choices lists what the trees of a forest can still do on a box, so that each level reads only those before it.
type choices struct {
	leaves  []float64
	levels  [][]choice // from level 1 on
	tests   []test
	numbers map[test]int
}

// forest makes a choice of each test that the box leaves open. Equal tests share one neuron, so that one branch decides them all.
func (c *Compiler) forest(features value, trees []*graph.Tree) value {
	b, all := c.bounds(features), choices{numbers: map[test]int{}}
	var results []place
	for _, t := range trees {
		t = t.Within(b.Lo, b.Hi)
		for k := range t.Width() {
			results = append(results, all.add(t, k))
		}
	}
	steps, levels := c.stepsOf(features, all.tests), []value{c.exact(all.leaves)}
	for _, level := range all.levels {
		if c.err != nil || c.scratch.Stopped() {
			return c.newValue(len(results), false)
		}
		tests, then, otherwise := make([]int32, len(level)), make([]place, len(level)), make([]place, len(level))
		for i, ch := range level {
			tests[i], then[i], otherwise[i] = int32(ch.test), ch.above, ch.below
			if !all.tests[ch.test].cut.Above {
				then[i], otherwise[i] = ch.below, ch.above
			}
		}
		levels = append(levels, c.choose(c.gather(steps, tests), c.placed(levels, then), c.placed(levels, otherwise)))
	}
	return c.placed(levels, results)
}

// add lists the choices behind value k of a tree, and returns the last.
func (all *choices) add(t *graph.Tree, k int) place {
	if t.IsLeaf() {
		all.leaves = append(all.leaves, t.Values[k])
		return place{0, len(all.leaves) - 1}
	}
	sides := [2]place{all.add(t.Sides[0], k), all.add(t.Sides[1], k)}
	last := sides[0]
	for i, cut := range t.Cuts {
		asked := test{t.Feature, cut}
		if _, known := all.numbers[asked]; !known {
			all.numbers[asked], all.tests = len(all.tests), append(all.tests, asked)
		}
		above := sides[(i+1)%2]
		level := max(last.level, above.level)
		if level == len(all.levels) {
			all.levels = append(all.levels, nil)
		}
		all.levels[level] = append(all.levels[level], choice{all.numbers[asked], last, above})
		last = place{level + 1, len(all.levels[level]) - 1}
	}
	return last
}

// stepsOf is 1 where a feature lies on the side of its cut that holds the cut's own value.
func (c *Compiler) stepsOf(features value, tests []test) value {
	index, at, signs := make([]int32, len(tests)), make([]float64, len(tests)), make([]float64, len(tests))
	for i, t := range tests {
		index[i], at[i], signs[i] = int32(t.feature), t.cut.At, -1
		if t.cut.Above {
			signs[i] = 1
		}
	}
	return c.apply(relax.Step, c.scale(c.sub(c.gather(features, index), c.exact(at)), signs))
}

func (c *Compiler) placed(levels []value, places []place) value {
	v, varies := c.newValue(len(places), true), false
	for i, p := range places {
		v.set(i, &levels[p.level], p.index)
		varies = varies || v.varies(i)
	}
	if !varies {
		v.terms = nil
	}
	return v
}

// forestNeurons bounds the neurons of a forest: a step for each cut, and a gate for each of its values.
func forestNeurons(trees []*graph.Tree) (neurons int) {
	for _, t := range trees {
		each := 1 + t.Width()
		t.Visit(func(fork *graph.Tree) { neurons += each * len(fork.Cuts) })
	}
	return neurons
}
