package z3

import (
	"fmt"
	"math"
	"math/big"

	"github.com/uintlab/uintlab/internal/engine/replay"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/query"
)

// A head is a function that SMT-LIB cannot express, such as tanh or softmax, and that the solver is not told about. Each one
// preserves order, so a comparison of its result can be made on its argument instead.
type head struct {
	name     string
	argument form
	// family is the same for heads that are ordered as their arguments are: a graph.Kind, or one run of a softmax.
	family any
}

func refusal(function, why string) error {
	return fmt.Errorf("the Z3 engine cannot express this network's %s exactly, because %s; use the native engine", function, why)
}

func (f form) firstHead() *head {
	for _, t := range f {
		if t.head != nil {
			return t.head
		}
	}
	return nil
}

func (e *encoder) newHead(h head, limits interval) form {
	s := e.newSymbol(h.name, limits)
	s.head, e.approximate = &h, true
	return s.form()
}

func (e *encoder) softmax(out, run []value) {
	undefined := e.anyUndefined(run...)
	for i, v := range run {
		out[i] = value{number(1), undefined}
		if len(run) > 1 {
			out[i].form = e.newHead(head{"softmax", e.named(v.form), &out[0]}, interval{0, 1})
		}
	}
}

func (e *encoder) transcendental(f graph.Func, a value) value {
	t := f.Kind.Traits()
	if x, ok := a.fixed(); ok {
		if result, ok := e.enclosedConstant(f, x); ok {
			return value{result, a.undefined}
		}
	}
	if !t.Increasing() {
		e.fail(refusal(t.Name, "SMT-LIB has no such function"))
		return a
	}
	argument := e.named(a.form)
	if lo := t.Domain.Lo; !notFinite(lo) && e.sign(number(lo).minus(argument)) != -1 {
		a.undefined = e.either(a.undefined, fmt.Sprintf("(<= %v %v)", argument, number(lo)))
	}
	if hi := t.Domain.Hi; !notFinite(hi) && e.sign(argument.minus(number(hi))) != -1 {
		a.undefined = e.either(a.undefined, fmt.Sprintf("(>= %v %v)", argument, number(hi)))
	}
	return value{e.newHead(head{t.Name, argument, f.Kind}, interval{t.Range.Lo, t.Range.Hi}), a.undefined}
}

// enclosedConstant stands in for f(x) by an unknown between close bounds. That
// only adds solutions, and each solution is replayed.
func (e *encoder) enclosedConstant(f graph.Func, x *big.Rat) (form, bool) {
	t, near := f.Kind.Traits(), around(x)
	if t.Increasing() && near == (interval{t.X0, t.X0}) {
		return number(t.Y0), true
	}
	left, right := evaluate(f, near.lo), evaluate(f, near.hi)
	y := interval{min(left.lo, right.lo), max(left.hi, right.hi)}
	if t.Lipschitz > 0 {
		reach := t.Lipschitz * (near.hi - near.lo)
		y = y.plus(widened(-reach, reach))
	} else if !t.Increasing() && f.Kind != graph.Pow && near.lo != near.hi {
		return nil, false // an extreme may lie between the two ends
	}
	if notFinite(y.lo) || notFinite(y.hi) || near.holdsZero() && x.Sign() != 0 {
		return nil, false
	}
	e.approximate = true
	// The comment keeps different constants with the same bounds apart.
	definition := fmt.Sprintf("(<= %v @ %v ; %s %v at %v\n)", number(y.lo), number(y.hi), t.Name, f.Param, x)
	return e.define("c", definition, y).form(), true
}

// evaluate encloses f(x).
func evaluate(f graph.Func, x float64) interval {
	if lo, hi, ok := replay.Enclose(alone(f), []float64{x}); ok {
		return interval{lo[0], hi[0]}
	}
	return everything
}

// alone returns the graph of f on one number.
func alone(f graph.Func) *graph.Graph {
	return &graph.Graph{Output: 1, Nodes: []graph.Node{
		{Op: graph.Input, Size: 1}, {Op: graph.Apply, Args: []graph.ID{0}, Size: 1, Func: f},
	}}
}

// withoutHeads returns a comparison free of heads that holds wherever c does.
// It is equivalent, except that an irrational threshold is moved a few roundings outward.
func (c comparison) withoutHeads() (comparison, error) {
	h := c.firstHead()
	if h == nil {
		return c, nil
	}
	offset, rest := c.split()
	if len(rest) == 1 {
		return c.threshold(rest[0], new(big.Rat).Quo(new(big.Rat).Neg(offset), rest[0].coef))
	}
	if a, b := rest[0], rest[1]; len(c.form) == 2 && a.head != nil && b.head != nil &&
		a.head.family == b.head.family && new(big.Rat).Add(a.coef, b.coef).Sign() == 0 {
		return comparison{a.head.argument.minus(b.head.argument).times(a.coef), c.strict}, nil
	}
	if bounds := c.enclosure(); bounds.lo > 0 || bounds.hi < 0 {
		return truth(bounds.hi < 0), nil
	}
	return c, refusal(h.name, "its result is neither compared with a number nor, with no offset, with another such result")
}

// threshold restates c, which compares the head of t with y.
func (c comparison) threshold(t term, y *big.Rat) (comparison, error) {
	side := t.coef.Sign() // c keeps the head below y if this is 1, and above it if -1
	if !notFinite(t.bounds.lo) && y.Cmp(rational(t.bounds.lo)) <= 0 {
		return truth(side < 0), nil
	}
	if !notFinite(t.bounds.hi) && y.Cmp(rational(t.bounds.hi)) >= 0 {
		return truth(side > 0), nil
	}
	kind, ok := t.head.family.(graph.Kind)
	if !ok {
		return c, refusal(t.head.name, "a probability is compared with a number instead of another one")
	}
	x := kind.Traits().X0
	if y.Cmp(rational(kind.Traits().Y0)) != 0 {
		x = beyond(kind, y, float64(side))
		if notFinite(x) {
			return truth(true), nil
		}
	}
	return comparison{t.head.argument.minus(number(x)).times(big.NewRat(int64(side), 1)), c.strict}, nil
}

// beyond returns a point where an increasing function is proved to be above y if side is 1, or below it if side is -1. It
// returns NaN if it finds none.
func beyond(kind graph.Kind, y *big.Rat, side float64) float64 {
	target := around(y).hi
	if side < 0 {
		target = around(y).lo
	}
	g, t := alone(graph.Func{Kind: kind}), kind.Traits()
	anywhere := query.Unbounded(1).Region()
	anywhere.Cases[0] = query.Case{{Linear: query.Scaled(1, -side, side*target), Strict: true}}
	passed := &query.Query{Inputs: 1, Outputs: 1, Regions: []query.Region{anywhere}}
	guess := t.Inverse(min(max(nearest(y), math.Nextafter(t.Range.Lo, math.Inf(1))), math.Nextafter(t.Range.Hi, math.Inf(-1))))
	for step := 0x1p-52; step < 0x1p8 && !notFinite(target); step *= 2 {
		x := guess + side*step*max(math.Abs(guess), 1)
		if replay.Check(g, passed, 0, 0, []float64{x}) != nil {
			return x
		}
	}
	return math.NaN()
}
