package rewrite

import (
	"context"
	"math"
	"slices"

	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/support/slice"
)

// signs is the set of signs that a number may have. It is empty if the number may be undefined.
type signs uint8

const (
	negative signs = 1 << iota
	zero
	positive
	anySign = negative | zero | positive
)

// NeverNegative reports whether signs alone show that g is defined on the box
// [lo, hi], and that the given output is never negative there. Nothing is rounded, so this
// settles a network that is monotone by construction even where it is flat. It gives up when ctx ends.
func NeverNegative(ctx context.Context, g *graph.Graph, lo, hi []float64, output int) bool {
	values := make([][]signs, len(g.Nodes))
	for i := range g.Inputs() {
		values[0] = append(values[0], between(lo[i], hi[i]))
	}
	for id := 1; id < len(g.Nodes); id++ {
		node := &g.Nodes[id]
		args := slice.Pick(values, node.Args)
		if node.Op == graph.Gather {
			args = [][]signs{slices.Concat(args...)}
		}
		values[id] = make([]signs, node.Size)
		for i := range values[id] {
			values[id][i] = signsOf(node, args, i)
			if values[id][i] == 0 || i%256 == 0 && ctx.Err() != nil {
				return false
			}
		}
	}
	return values[g.Output][output]&negative == 0
}

func when(condition bool, s signs) signs {
	if condition {
		return s
	}
	return 0
}

func between(lo, hi float64) signs {
	return when(lo < 0, negative) | when(lo <= 0 && hi >= 0, zero) | when(hi > 0, positive)
}

func (a signs) plus(b signs) signs {
	if (a|b)&^zero == negative|positive {
		return anySign
	}
	return (a|b)&^zero | a&b&zero
}

func (a signs) negated() signs {
	return a&zero | when(a&negative != 0, positive) | when(a&positive != 0, negative)
}

func (a signs) times(b signs) signs {
	return a&zero | when(a&positive != 0, b) | when(a&negative != 0, b.negated())
}

func signsOf(node *graph.Node, args [][]signs, i int) signs {
	switch node.Op {
	case graph.Const:
		return between(node.Data[i], node.Data[i])
	case graph.Gather:
		return args[0][node.Index[i]]
	case graph.MatMul:
		d, total := node.Dims, zero
		row, column := i/d.N*d.K, i/(d.M*d.N)*d.K*d.N+i%d.N
		for k := 0; k < d.K && total != anySign; k++ {
			total = total.plus(args[0][row+k].times(args[1][column+k*d.N]))
		}
		return total
	case graph.Sum:
		total := zero
		for _, s := range args[0][i*node.Width : (i+1)*node.Width] {
			total = total.plus(s)
		}
		return total
	case graph.Softmax:
		return positive
	case graph.Add:
		return args[0][i].plus(args[1][i])
	case graph.Sub:
		return args[0][i].plus(args[1][i].negated())
	case graph.Mul:
		return args[0][i].times(args[1][i])
	case graph.Div:
		return when(args[1][i]&zero == 0, args[0][i].times(args[1][i]))
	case graph.Max, graph.Min:
		return args[0][i] | args[1][i]
	case graph.Select:
		return when(args[0][i] != negative, args[1][i]) | when(args[0][i]&negative != 0, args[2][i])
	case graph.Apply:
		return args[0][i].through(node.Func)
	case graph.Round:
		return when(node.Format <= graph.Int64, args[0][i]|zero)
	case graph.Forest:
		return anySign
	case graph.Input, graph.Noise, graph.Logits:
	}
	return 0
}

func (a signs) through(f graph.Func) signs {
	t := f.Kind.Traits()
	lo, hi := t.Domain.Lo, t.Domain.Hi
	inDomain := when(math.IsInf(lo, -1) && hi >= 0, negative) | when(lo < 0 && hi > 0, zero) | when(lo <= 0 && math.IsInf(hi, 1), positive)
	switch {
	case a&^inDomain != 0:
		return 0
	case f.Kind == graph.Relu:
		return a&^negative | when(a&negative != 0, between(-f.Param, -f.Param))
	case f.Kind == graph.Pow:
		defined := (f.Param > 0 || a&zero == 0) && (f.Param == math.Floor(f.Param) || a&negative == 0)
		if math.Mod(f.Param, 2) == 0 {
			a = a&zero | positive
		}
		return when(defined, a)
	case t.Increasing() && t.X0 == 0 && t.Y0 == 0:
		return a
	case t.Increasing() && t.Range.Lo >= 0:
		return positive // it never reaches the end of its range
	}
	return between(t.Range.Lo, t.Range.Hi)
}
