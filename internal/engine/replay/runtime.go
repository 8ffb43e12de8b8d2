package replay

import (
	"math"

	"github.com/uintlab/uintlab/internal/graph"
)

// runs encloses the values of every run that a runtime may make of a rounded graph.
type runs struct{ intervals }

// Round widens the exact results of a node by its rounding.
func (runs) Round(in *interpreter[interval], n *graph.Node, out []interval) {
	roundIntervals(in.graph, n, in.value, out)
}

// operands returns the enclosure of a node that has been computed.
type operands func(graph.ID) []interval

func (a interval) size() float64 { return max(-a.lo, a.hi) }

func (a interval) widened(by float64) interval {
	if by == 0 {
		return a
	}
	return between(around(a.lo, by).lo, around(a.hi, by).hi)
}

func (a interval) meet(b interval) interval { return interval{max(a.lo, b.lo), min(a.hi, b.hi)} }

// nearest rounds both ends, which keeps their order. What is under the least normal number may be flushed to zero.
func (a interval) nearest(f graph.Format) interval {
	near := between(f.Nearest(a.lo), f.Nearest(a.hi))
	if min(math.Abs(a.lo), math.Abs(a.hi)) < f.Least() {
		return near.hull(interval{})
	}
	return near
}

// perhapsRounded covers a runtime that rounds a, one that fuses it into the next step, and one that computes in float32.
func (a interval) perhapsRounded(f graph.Format) interval {
	switch f {
	case graph.Float16, graph.BFloat16:
		a = a.hull(a.nearest(graph.Float32))
	case graph.Real, graph.Float32, graph.Float64, graph.Int64:
	}
	return a.hull(a.nearest(f))
}

// roundsOnce reports whether a runtime's result is the exact one, rounded to the nearest at most once.
func roundsOnce(n *graph.Node) bool {
	return n.Op == graph.Round || n.Extra == 0 && graph.Add <= n.Op && n.Op <= graph.Div
}

func roundIntervals(g *graph.Graph, n *graph.Node, value operands, out []interval) {
	var errs []float64
	if !roundsOnce(n) {
		errs = errorsOf(g, n, value, out)
	}
	for i, exact := range out {
		switch {
		case errs != nil:
			out[i] = exact.widened(errs[i])
		case n.Op == graph.Round && n.Extra == 0:
			out[i] = exact.nearest(n.Format)
		default:
			out[i] = exact.perhapsRounded(n.Format)
		}
	}
	narrowFunctions(n, value(n.Args[0]), out)
	narrowSums(g, n, value, out)
	for i, a := range out {
		if !(a.size() <= n.Format.Greatest()) {
			out[i] = undefined
		}
	}
}

// errorsOf bounds how far a runtime's results are from the exact ones of the same operands.
func errorsOf(g *graph.Graph, n *graph.Node, value operands, exact []interval) []float64 {
	errs := make([]float64, len(exact))
	switch n.Op {
	case graph.MatMul:
		productErrors(g, n, value, errs)
	case graph.Sum:
		gamma := n.Format.Gamma(n.Width)
		for k, a := range value(n.Args[0]) {
			errs[k/n.Width] += gamma * a.size()
		}
	case graph.Noise:
		for i, scale := range value(n.Args[1]) {
			errs[i] = n.Func.Param * scale.size()
		}
	case graph.Add, graph.Sub:
		for _, addend := range g.Addends(n) {
			gamma := n.Format.Gamma(n.Extra)
			for i, a := range value(addend) {
				errs[i] += gamma * a.size()
			}
		}
	case graph.Input, graph.Const, graph.Gather, graph.Softmax, graph.Mul, graph.Div, graph.Max, graph.Min,
		graph.Select, graph.Apply, graph.Round, graph.Logits, graph.Forest:
	}
	relative, absolute := n.Error()
	for i, a := range exact {
		errs[i] += relative*a.size() + absolute
		if errs[i] != 0 {
			errs[i] = errs[i]*(1+0x1p-20) + float64(1+2*n.Dims.K+n.Width)*n.Format.Least()
		}
	}
	return errs
}

// productErrors charges each product that is not zero one rounding for every such product in its row.
func productErrors(g *graph.Graph, n *graph.Node, value operands, errs []float64) {
	d, left, right := n.Dims, value(n.Args[0]), g.Nodes[n.Args[1]].Data
	if g.Nodes[n.Args[1]].Op != graph.Const {
		for _, b := range value(n.Args[1]) {
			right = append(right, b.size())
		}
	}
	for r := range d.Batch * d.M {
		sizes, matrix, terms := errs[r*d.N:][:d.N], right[r/d.M*d.K*d.N:], 0
		for k, a := range left[r*d.K:][:d.K] {
			if size := a.size(); size != 0 {
				terms++
				for j, w := range matrix[k*d.N:][:d.N] {
					sizes[j] += size * math.Abs(w)
				}
			}
		}
		gamma := n.Format.Gamma(terms + n.Extra)
		for j, size := range sizes {
			sizes[j] *= gamma
			if !(size <= n.Format.Greatest()) {
				sizes[j] = math.NaN() // a partial sum may overflow
			}
		}
	}
}

// narrowFunctions tightens results by what holds of every runtime's functions: their signs, and where they saturate.
func narrowFunctions(n *graph.Node, args, out []interval) {
	positive := n.Op == graph.Softmax || n.Op == graph.Apply && (n.Func.Kind == graph.Sigmoid || n.Func.Kind == graph.Exp ||
		n.Func.Kind == graph.Pow && (n.Func.Param == 0.5 || n.Func.Param == 2))
	if n.Op == graph.Logits {
		keepOrder(n, args, out)
	} else if !positive && n.Op != graph.Apply {
		return
	}
	saturation := n.Saturation()
	for i, a := range args {
		switch {
		case a.lo >= saturation:
			out[i] = interval{1, 1}
		case n.Func.Kind == graph.Tanh && a.hi <= -saturation:
			out[i] = interval{-1, -1}
		case n.Op == graph.Softmax:
			out[i] = out[i].meet(interval{0, 1})
		case positive, n.Op == graph.Apply && n.Func.Kind == graph.Relu && a.lo >= 0:
			out[i].lo = max(out[i].lo, 0)
		}
	}
}

// keepOrder removes the error from the greatest logits if they are exactly equal and the rest lie well below. A runtime's
// softmax then gives them equal results too.
func keepOrder(n *graph.Node, logits, out []interval) {
	for from := 0; from < len(out); from += n.Width {
		top, floor := interval{math.Inf(-1), math.Inf(-1)}, math.Inf(-1)
		for i := from; i < from+n.Width; i++ {
			if logits[i].hi > top.hi {
				top, floor = logits[i], out[i].lo
			}
		}
		apart := top.lo == top.hi
		for i := from; i < from+n.Width; i++ {
			apart = apart && (logits[i] == top || out[i].hi < floor)
		}
		for i := from; apart && i < from+n.Width; i++ {
			if logits[i] == top {
				out[i] = top
			}
		}
	}
}
