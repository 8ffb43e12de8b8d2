package z3

// SMT-LIB has no tanh, sigmoid, exp, log or softmax. Each of them keeps order,
// so where its result is only compared, the comparison can be made before it.

import (
	"fmt"
	"math"
	"math/big"

	"github.com/uintlab/uintlab/internal/engine/replay"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/query"
)

// head is a function of argument that the solver is not told about.
type head struct {
	name     string
	argument form
	// family is the same for heads that are ordered as their arguments are.
	family any
	curve  *curve // nil for softmax
}

// curve is a strictly rising function.
type curve struct {
	kind    graph.Kind
	limits  interval // which it never reaches
	x, y    float64  // its one point with both coordinates rational
	inverse func(float64) float64
}

var curves = map[graph.Kind]*curve{
	graph.Tanh:    {graph.Tanh, interval{-1, 1}, 0, 0, math.Atanh},
	graph.Sigmoid: {graph.Sigmoid, interval{0, 1}, 0, 0.5, func(y float64) float64 { return math.Log(y / (1 - y)) }},
	graph.Exp:     {graph.Exp, interval{0, math.Inf(1)}, 0, 1, math.Log},
	graph.Log:     {graph.Log, everything, 1, 0, math.Exp},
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
			out[i].form = e.newHead(head{"softmax", e.named(v.form), &out[0], nil}, interval{0, 1})
		}
	}
}

func (e *encoder) transcendental(f graph.Func, a value) value {
	name, c := functionNames[f.Kind], curves[f.Kind]
	if x, ok := a.fixed(); ok {
		if result, ok := e.enclosedConstant(f, x); ok {
			return value{result, a.undefined}
		}
	}
	if c == nil {
		e.fail(refusal(name, "SMT-LIB has no such function"))
		return a
	}
	argument := e.named(a.form)
	if f.Kind == graph.Log && e.sign(argument.negated()) != -1 {
		a.undefined = e.either(a.undefined, fmt.Sprintf("(<= %v 0.0)", argument))
	}
	return value{e.newHead(head{name, argument, c, c}, c.limits), a.undefined}
}

// enclosedConstant stands in for f(x) by an unknown between close bounds. That
// only adds solutions, and each solution is replayed.
func (e *encoder) enclosedConstant(f graph.Func, x *big.Rat) (form, bool) {
	c, near := curves[f.Kind], around(x)
	if c != nil && near == (interval{c.x, c.x}) {
		return number(c.y), true
	}
	left, right := evaluate(f, near.lo), evaluate(f, near.hi)
	y := interval{min(left.lo, right.lo), max(left.hi, right.hi)}
	if f.Kind == graph.Sin || f.Kind == graph.Cos { // not monotone, but no steeper than 1
		y = y.plus(widened(near.lo-near.hi, near.hi-near.lo))
	}
	if notFinite(y.lo) || notFinite(y.hi) || near.holdsZero() && x.Sign() != 0 {
		return nil, false
	}
	e.approximate = true
	// The comment keeps different constants with the same bounds apart.
	definition := fmt.Sprintf("(<= %v @ %v ; %s %v at %v\n)", number(y.lo), number(y.hi), functionNames[f.Kind], f.Param, x)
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
	curve := t.head.curve
	if curve == nil {
		return c, refusal(t.head.name, "a probability is compared with a number instead of another one")
	}
	x := curve.x
	if y.Cmp(rational(curve.y)) != 0 {
		if x = curve.beyond(y, float64(side)); notFinite(x) {
			return truth(true), nil
		}
	}
	return comparison{t.head.argument.minus(number(x)).times(big.NewRat(int64(side), 1)), c.strict}, nil
}

// beyond returns a point where the curve is proved to be above y if side is 1,
// or below it if side is -1. It returns NaN if it finds none.
func (c *curve) beyond(y *big.Rat, side float64) float64 {
	target := around(y).hi
	if side < 0 {
		target = around(y).lo
	}
	g := alone(graph.Func{Kind: c.kind})
	passed := &query.Query{Inputs: 1, Outputs: 1, Regions: []query.Region{{
		Lo: []float64{everything.lo}, Hi: []float64{everything.hi},
		Cases: []query.Case{{{Linear: query.Linear{Terms: []query.Term{{Var: 1, Coef: -side}}, Const: side * target}, Strict: true}}},
	}}}
	guess := c.inverse(min(max(nearest(y), math.Nextafter(c.limits.lo, 1)), math.Nextafter(c.limits.hi, 0)))
	for step := 0x1p-52; step < 0x1p8 && !notFinite(target); step *= 2 {
		x := guess + side*step*max(math.Abs(guess), 1)
		if replay.Check(g, passed, 0, 0, []float64{x}) != nil {
			return x
		}
	}
	return math.NaN()
}
