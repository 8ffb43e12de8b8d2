package z3

import (
	"fmt"
	"math"
	"math/big"

	"github.com/uintlab/uintlab/internal/graph"
)

// maxPower is the greatest exponent that is written out as products.
const maxPower = 64

// choice is then where test >= 0, and otherwise elsewhere.
type choice struct {
	test, then, otherwise form
	jumps                 bool // the two may differ where the test is 0
}

var operationNames = map[graph.Op]string{
	graph.MatMul: "matrix product", graph.Softmax: "softmax", graph.Mul: "product", graph.Div: "quotient",
	graph.Max: "maximum", graph.Min: "minimum", graph.Select: "selection", graph.Forest: "decision trees",
}

func describe(n *graph.Node) string {
	if n.Op == graph.Apply {
		return fmt.Sprintf("%s, %d wide", n.Func.Kind.Traits().Name, n.Size)
	}
	return fmt.Sprintf("%s, %d wide", operationNames[n.Op], n.Size)
}

// sign returns 1 if f >= 0 is known throughout, -1 if f < 0 is, and otherwise 0.
func (e *encoder) sign(f form) int {
	if c, ok := f.fixed(); ok {
		return 2*min(c.Sign(), 0) + 1
	}
	switch bounds := f.enclosure(); {
	case e.plain:
	case bounds.lo >= 0:
		return 1
	case bounds.hi < 0:
		return -1
	}
	return 0
}

func (e *encoder) choose(c choice, bounds interval) form {
	s := e.define("h", fmt.Sprintf("(= @ (ite (>= %v 0.0) %v %v))", c.test, c.then, c.otherwise), bounds)
	s.choice = &c
	return s.form()
}

// rectify returns the greater of a and 0.
func (e *encoder) rectify(a form) form {
	switch e.sign(a) {
	case 1:
		return a
	case -1:
		return nil
	}
	a = e.named(a)
	c, in := choice{test: a, then: a}, a.enclosure()
	out := interval{max(in.lo, 0), max(in.hi, 0)}
	if e.plain {
		return e.choose(c, out)
	}
	// Unlike an ite, these inequalities give the solver the ReLU's triangle relaxation before it splits the cases.
	s := e.define("h", fmt.Sprintf("(and (>= @ 0.0) (>= @ %[1]v) (or (<= @ 0.0) (<= @ %[1]v))%s)", a, upperChord(a, in)), out)
	s.choice = &c
	return s.form()
}

// upperChord states that @, the greater of a and 0, lies below a line just above its chord. The line's numbers have few
// digits, which keeps the solver's arithmetic cheap.
func upperChord(a form, in interval) string {
	slope := math.Round(16*in.hi/(in.hi-in.lo)) / 16
	height := max(in.times(interval{-slope, -slope}).hi, in.times(interval{1 - slope, 1 - slope}).hi)
	fraction, exponent := math.Frexp(height)
	height = math.Ldexp(math.Ceil(32*fraction)/32, exponent)
	if notFinite(slope) || notFinite(height) || height < 0x1p-100 {
		return ""
	}
	return fmt.Sprintf(" (<= @ %v)", a.times(rational(slope)).plus(number(height)))
}

func (e *encoder) selection(test, then, otherwise value) value {
	switch e.sign(test.form) {
	case 1:
		return value{then.form, e.anyUndefined(test, then)}
	case -1:
		return value{otherwise.form, e.anyUndefined(test, otherwise)}
	}
	c := choice{e.named(test.form), e.named(then.form), e.named(otherwise.form), true}
	undefined := []string{test.undefined}
	if then.undefined != "" {
		undefined = append(undefined, fmt.Sprintf("(and (>= %v 0.0) %s)", c.test, then.undefined))
	}
	if otherwise.undefined != "" {
		undefined = append(undefined, fmt.Sprintf("(and (< %v 0.0) %s)", c.test, otherwise.undefined))
	}
	a, b := c.then.enclosure(), c.otherwise.enclosure()
	return value{e.choose(c, interval{min(a.lo, b.lo), max(a.hi, b.hi)}), e.either(undefined...)}
}

// element encodes element i of any node but a gather, a forest, a matrix product or a softmax.
func (e *encoder) element(n *graph.Node, i int) value {
	var a, b value
	var undefined string
	if graph.Add <= n.Op && n.Op <= graph.Min {
		a, b = e.of(n.Args[0])[i], e.of(n.Args[1])[i]
		undefined = e.anyUndefined(a, b)
	}
	switch n.Op {
	case graph.Add:
		return value{a.plus(b.form), undefined}
	case graph.Sub:
		return value{a.minus(b.form), undefined}
	case graph.Mul:
		return value{e.product(a.form, b.form), undefined}
	case graph.Div:
		return e.quotient(value{a.form, undefined}, b.form)
	case graph.Max:
		return value{b.plus(e.rectify(a.minus(b.form))), undefined}
	case graph.Min:
		return value{a.minus(e.rectify(a.minus(b.form))), undefined}
	case graph.Sum:
		return e.sum(e.of(n.Args[0])[i*n.Width:][:n.Width])
	case graph.Select:
		return e.selection(e.of(n.Args[0])[i], e.of(n.Args[1])[i], e.of(n.Args[2])[i])
	case graph.Apply:
		return e.apply(n.Func, e.of(n.Args[0])[i])
	case graph.Input, graph.Const, graph.Gather, graph.MatMul, graph.Softmax, graph.Round, graph.Noise, graph.Logits, graph.Forest:
	}
	e.fail(fmt.Errorf("the Z3 engine does not know operation %d", n.Op))
	return value{}
}

func (e *encoder) product(a, b form) form {
	if c, ok := a.fixed(); ok {
		return b.times(c)
	}
	if c, ok := b.fixed(); ok {
		return a.times(c)
	}
	a, b = e.named(a), e.named(b)
	e.nonlinear = true
	return e.define("p", fmt.Sprintf("(= @ (* %v %v))", a, b), a.enclosure().times(b.enclosure())).form()
}

// quotient divides by b. Where b is 0 the result is free, and marked as undefined.
func (e *encoder) quotient(a value, b form) value {
	switch c, fixed := b.fixed(); {
	case fixed && c.Sign() == 0:
		return value{undefined: "true"}
	case fixed:
		return value{a.times(new(big.Rat).Inv(c)), a.undefined}
	}
	above, below := e.named(a.form), e.named(b)
	e.nonlinear = true
	definition := fmt.Sprintf("(= (* @ %v) %v)", below, above)
	if e.plain || below.enclosure().holdsZero() {
		zero := fmt.Sprintf("(= %v 0.0)", below)
		definition, a.undefined = "(or "+zero+" "+definition+")", e.either(a.undefined, zero)
	}
	return value{e.define("q", definition, above.enclosure().times(below.enclosure().inverse())).form(), a.undefined}
}

func (e *encoder) apply(f graph.Func, a value) value {
	switch {
	case f == graph.Func{}:
		return value{e.rectify(a.form), a.undefined}
	case f.Kind == graph.Relu:
		positive := e.rectify(a.form)
		return value{positive.plus(a.minus(positive).times(rational(f.Param))), a.undefined}
	case f.Kind == graph.Floor:
		return value{e.floor(a.form), a.undefined}
	case f.Kind == graph.Nearest:
		// One floor jumps at the ties that round up, and the other just past those that round down.
		half, quarter := a.times(rational(0.5)), number(0.25)
		return value{e.floor(quarter.plus(half)).minus(e.floor(quarter.minus(half))), a.undefined}
	case f.Kind == graph.Pow:
		return e.power(a, f.Param)
	}
	return e.transcendental(f, a)
}

func (e *encoder) floor(a form) form {
	if c, ok := a.fixed(); ok {
		return constant(new(big.Rat).SetInt(new(big.Int).Div(c.Num(), c.Denom())))
	}
	bounds := a.enclosure()
	bounds = interval{math.Floor(bounds.lo), math.Floor(bounds.hi)}
	if !e.plain && bounds.lo == bounds.hi {
		return number(bounds.lo)
	}
	e.integers = true
	return e.define("k", fmt.Sprintf("(= @ (to_real (to_int %v)))", e.named(a)), bounds).form()
}

// power handles whole exponents, and halves by way of a square root.
func (e *encoder) power(a value, p float64) value {
	if math.Abs(p) > maxPower || 2*p != math.Floor(2*p) {
		return e.transcendental(graph.Func{Kind: graph.Pow, Param: p}, a)
	}
	if p != math.Floor(p) {
		a, p = e.root(a), 2*p
	}
	result := number(1)
	for n, square := int(math.Abs(p)), a.form; n > 0; n /= 2 {
		if n%2 == 1 {
			result = e.product(result, square)
		}
		if n > 1 {
			square = e.product(square, square)
		}
	}
	const mostBits = 1 << 20
	if c, _ := result.split(); c.Num().BitLen()+c.Denom().BitLen() > mostBits {
		e.fail(refusal("power", "its exact value has too many digits"))
	}
	if p < 0 {
		return e.quotient(value{number(1), a.undefined}, result)
	}
	return value{result, a.undefined}
}

func (e *encoder) root(a value) value {
	square := e.named(a.form)
	negative := fmt.Sprintf("(< %v 0.0)", square)
	if e.sign(square) != 1 {
		a.undefined = e.either(a.undefined, negative)
	}
	e.nonlinear = true
	bounds := square.enclosure()
	bounds = widened(math.Sqrt(max(bounds.lo, 0)), math.Sqrt(max(bounds.hi, 0)))
	definition := fmt.Sprintf("(or %s (and (>= @ 0.0) (= (* @ @) %v)))", negative, square)
	return value{e.define("r", definition, bounds).form(), a.undefined}
}
