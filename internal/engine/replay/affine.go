package replay

import (
	"math"
	"slices"

	"github.com/uintlab/uintlab/internal/graph"
)

// An affine value is a zonotope: some number in base, plus a weighted sum of error symbols, each from -1 to 1. Intervals pass
// an error through a layer by the magnitudes of the weights. Affine values keep the signs, so on a deep network errors cancel
// as they really do.
type affine struct {
	base    interval
	weights []float64 // of the first errors
	reach   float64   // bounds the sum of their magnitudes
}

func (a affine) interval() interval { return a.base.widened(a.reach) }

// affines is the arithmetic of those values, over every run of a rounded graph.
type affines struct {
	rationals // counts the work
	errors    *int
}

// mostAffineWork limits the products of one evaluation, and with them its memory.
const mostAffineWork = 1 << 30

// affordsAffine reports whether g is small enough to be evaluated in affine values.
func affordsAffine(g *graph.Graph) bool {
	errors, work := 0.0, 0.0
	for _, n := range g.Nodes {
		if n.Op == graph.MatMul {
			errors += float64(g.Nodes[n.Args[0]].Size)
		}
		if n.Op != graph.Const {
			work += errors * float64(n.Size) * float64(32+n.Dims.K/4)
		}
	}
	return work <= mostAffineWork
}

func (affines) Number(v float64) affine { return affine{base: between(v, v)} }

// plusScaled returns a with the errors of b, times some number in slope, added.
func (a affine) plusScaled(b affine, slope interval) affine {
	if b.reach == 0 || slope == (interval{}) {
		return a
	}
	mid := slope.lo/2 + slope.hi/2
	weights := make([]float64, max(len(a.weights), len(b.weights)))
	copy(weights, a.weights)
	for s, w := range b.weights {
		weights[s] += mid * w
	}
	lost := (slope.hi-slope.lo)/2*b.reach + 4*ulp*(a.reach+slope.size()*b.reach) + tiny
	return affine{a.base.widened(lost), weights, reachOf(weights)}
}

func reachOf(weights []float64) (reach float64) {
	for _, w := range weights {
		reach += math.Abs(w)
	}
	return reach * (1 + float64(len(weights))*ulp)
}

func (affines) Binary(op graph.Op, a, b affine) affine {
	plain, one := intervals{}, interval{1, 1}
	result := affine{base: plain.Binary(op, a.base, b.base)}
	switch x, y := a.interval(), b.interval(); {
	case op == graph.Add:
		return affine{result.base, a.weights, a.reach}.plusScaled(b, one)
	case op == graph.Sub:
		return affine{result.base, a.weights, a.reach}.plusScaled(b, interval{-1, -1})
	case op == graph.Mul:
		return result.plusScaled(a, y).plusScaled(b, a.base)
	case op == graph.Div:
		return affine{base: plain.Binary(op, a.base, y)}.plusScaled(a, plain.Binary(op, one, y))
	case op == graph.Max && x.lo >= y.hi, op == graph.Min && x.hi <= y.lo:
		return a
	case op == graph.Max && y.lo >= x.hi, op == graph.Min && y.hi <= x.lo:
		return b
	default:
		return affine{base: plain.Binary(op, x, y)}
	}
}

func (affines) Choose(test, then, otherwise affine) affine {
	switch t := test.interval(); {
	case t.lo >= 0:
		return then
	case t.hi < 0:
		return otherwise
	default:
		return affine{base: intervals{}.Choose(t, then.interval(), otherwise.interval())}
	}
}

// Apply carries the errors by the function's slopes, where those are simple to enclose.
func (affines) Apply(f graph.Func, a affine) affine {
	plain, x := intervals{}, a.interval()
	y := plain.Apply(f, x)
	var slope interval
	switch {
	case f.Kind == graph.Relu && x.lo >= 0:
		return a
	case f.Kind == graph.Relu && x.hi <= 0:
		slope = interval{f.Param, f.Param}
	case f.Kind == graph.Tanh:
		slope = plain.Binary(graph.Sub, interval{1, 1}, plain.Binary(graph.Mul, y, y))
	case f.Kind == graph.Sigmoid:
		slope = plain.Binary(graph.Mul, y, plain.Binary(graph.Sub, interval{1, 1}, y))
	case f.Kind == graph.Exp:
		slope = y
	case f.Kind == graph.Erf:
		bell := plain.Apply(graph.Func{Kind: graph.Exp}, plain.Binary(graph.Sub, interval{}, plain.Binary(graph.Mul, x, x)))
		slope = plain.Binary(graph.Mul, bell, around(2/math.SqrtPi, 0))
	default:
		return affine{base: y}
	}
	return affine{base: plain.Apply(f, a.base)}.plusScaled(a, slope)
}

// Weigh first turns the width of each base into a new error symbol.
func (ar affines) Weigh(out, row []affine, weights []float64) {
	centres, radii, own := make([]interval, len(row)), make([]float64, len(row)), make([]int, len(row))
	for k, a := range row {
		mid := a.base.lo/2 + a.base.hi/2
		centres[k], radii[k] = between(mid, mid), max(a.base.hi-mid, mid-a.base.lo)*(1+ulp)
		if radii[k] > 0 {
			own[k] = *ar.errors
			*ar.errors++
		}
	}
	bases := make([]interval, len(out))
	intervals{}.Weigh(bases, centres, weights)
	for j := range out {
		if !ar.affords(len(row) * (1 + *ar.errors/4)) {
			out[j] = affine{base: undefined}
			continue
		}
		sum, size := make([]float64, *ar.errors), 0.0
		for k, a := range row {
			w := weights[k*len(out)+j]
			for s, v := range a.weights {
				sum[s] += w * v
			}
			size += math.Abs(w) * (a.reach + radii[k])
			if radii[k] > 0 {
				sum[own[k]] += w * radii[k]
			}
		}
		out[j] = affine{bases[j], sum, reachOf(sum)}
		if size != 0 {
			out[j].base = bases[j].widened(float64(len(row)+4)*ulp*size + tiny)
		}
	}
}

// Round adds a node's rounding to each base.
func (affines) Round(in *interpreter[affine], n *graph.Node, out []affine) {
	known := map[graph.ID][]interval{}
	value := func(id graph.ID) []interval {
		if known[id] == nil {
			known[id] = intervalsOf(in.value(id))
		}
		return known[id]
	}
	exact := intervalsOf(out)
	errs, rounded := errorsOf(in.graph, n, value, exact), slices.Clone(exact)
	roundIntervals(in.graph, n, value, rounded)
	for i, a := range out {
		out[i].base = a.base.widened(errs[i])
		if a.reach == 0 || !(rounded[i].hi-rounded[i].lo > errs[i]) {
			out[i] = affine{base: rounded[i]}
		}
	}
}

func intervalsOf(values []affine) []interval {
	enclosures := make([]interval, len(values))
	for i, a := range values {
		enclosures[i] = a.interval()
	}
	return enclosures
}
