package vnnlib

import (
	"math"

	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/query/logic"
	"github.com/uintlab/uintlab/internal/support/words"
)

// value is a condition or, if that is nil, a linear term.
type value struct {
	condition *logic.Formula
	term      logic.Term
}

var relations = map[string]logic.Relation{
	"<": logic.Less, "<=": logic.AtMost, ">=": logic.AtLeast, ">": logic.Greater,
	"=": logic.Equal, "==": logic.Equal, "!=": logic.Unequal, "distinct": logic.Unequal,
}

// conjunct reads one condition, or up to most plain bounds, into the open conjunction.
func (p *parser) conjunct(most int) {
	p.peek()
	if p.plainBounds(most) == 0 {
		p.add(p.condition())
	}
	p.hold(0)
}

func (p *parser) add(f *logic.Formula) {
	if p.err == nil && p.packer.Add(f) {
		p.keep(f)
	}
}

func (p *parser) condition() *logic.Formula {
	p.peek()
	at := p.here()
	v := p.expression()
	if v.condition == nil {
		p.fail(at, "expected a condition, found a number or a sum")
	}
	return v.condition
}

func (p *parser) term() logic.Term {
	p.peek()
	at := p.here()
	v := p.expression()
	if v.condition != nil {
		p.fail(at, "expected a number, a variable or a sum, found a condition")
	}
	return v.term
}

func (p *parser) expression() value {
	t := p.next()
	if err := p.ctx.Err(); err != nil {
		p.stop(err)
	}
	switch t.kind {
	case word:
		return p.leaf(t)
	case opening:
		p.depth++
		if p.depth >= logic.MaxDepth {
			p.fail(t.at, "brackets nest more than %d deep", logic.MaxDepth)
		}
		v := p.application(t.at)
		p.depth--
		return v
	case endOfFile, closing, quoted:
		p.fail(t.at, "expected an expression, found %v", t)
	}
	return value{}
}

func (p *parser) leaf(t token) value {
	number, length := leadingNumber(t.text)
	if length == 0 || length < len(t.text) {
		return p.lookUp(t)
	}
	if math.IsInf(number, 0) {
		p.fail(t.at, "the number %v is too large for float64", t)
	}
	return value{term: logic.TermOf(logic.Const(number))}
}

// application reads the rest of the list that opened at start.
func (p *parser) application(start place) value {
	head := p.expect(word, "an operator such as and, or, <= or +")
	switch string(head.text) {
	case "and":
		return value{condition: p.and(start)}
	case "or":
		return value{condition: logic.Or(p.conditions(start)...)}
	case "not":
		f := p.keep(p.condition())
		p.end(start)
		return value{condition: logic.Not(f)}
	case "=>":
		return value{condition: p.implication(start)}
	case "let":
		return p.let(start)
	case "!":
		v := p.expression()
		p.skipList(start) // attributes, such as a name
		return v
	case "+", "-", "*", "/":
		return value{term: p.arithmetic(start, head.text[0])}
	}
	relation, ok := relations[string(head.text)]
	if !ok {
		p.fail(head.at, "the operator %v is not supported", head)
	}
	return value{condition: p.comparison(start, relation)}
}

func (p *parser) and(start place) *logic.Formula {
	mark := p.packer.Open()
	for p.more(start) {
		p.conjunct(math.MaxInt)
	}
	return p.packer.Close(mark)
}

func (p *parser) conditions(start place) (parts []*logic.Formula) {
	for p.more(start) {
		parts = append(parts, p.keep(p.condition()))
	}
	return parts
}

// terms appends the rest of a list to terms. The caller passes the slice so that it can stay on the stack.
func (p *parser) terms(terms []logic.Term, start place, least int) []logic.Term {
	for p.more(start) {
		terms = append(terms, p.term())
		if len(terms) > maxOperands {
			p.fail(start, "this has more than %d arguments", maxOperands)
		}
	}
	if len(terms) < least {
		p.fail(start, "this needs at least %s, but has %d", words.Count(least, "argument"), len(terms))
	}
	if p.err != nil {
		return make([]logic.Term, least)
	}
	return terms
}

// implication reads (=> a b c), which means that a and b together imply c.
func (p *parser) implication(start place) *logic.Formula {
	parts := p.conditions(start)
	last := len(parts) - 1
	if last < 1 {
		p.fail(start, "=> needs at least 2 arguments, but has %d", len(parts))
		return nil
	}
	return logic.Implies(logic.And(parts[:last]...), parts[last])
}

// comparison reads a chain such as (<= 0 X_0 1).
func (p *parser) comparison(start place, relation logic.Relation) *logic.Formula {
	terms := p.terms(make([]logic.Term, 0, 2), start, 2)
	if len(terms) == 2 {
		return p.link(start, terms[0], relation, terms[1])
	}
	if relation == logic.Unequal {
		p.fail(start, "only two terms at a time can be said to differ")
	}
	mark := p.packer.Open()
	for i := 1; i < len(terms) && p.err == nil; i++ {
		p.add(p.link(start, terms[i-1], relation, terms[i]))
	}
	return p.packer.Close(mark)
}

func (p *parser) link(at place, a logic.Term, relation logic.Relation, b logic.Term) *logic.Formula {
	if relation == logic.AtLeast || relation == logic.Greater {
		a, b = b, a
	}
	difference := logic.Total(a, b.Times(-1)).Multiple()
	if !logic.Finite(difference) {
		p.fail(at, "the difference of the two sides is too large for float64")
	}
	atMost := logic.Atoms(query.Atom{Linear: difference, Strict: relation == logic.Less || relation == logic.Greater})
	if relation != logic.Equal && relation != logic.Unequal {
		return atMost
	}
	p.hold(2 * atMost.Bytes()) // for the two parts that follow
	return logic.Compare(difference, relation, logic.Const(0))
}

func (p *parser) arithmetic(start place, operator byte) logic.Term {
	least := 1
	if operator == '/' {
		least = 2
	}
	terms := p.terms(make([]logic.Term, 0, 2), start, least)
	result, rest := terms[0], terms[1:]
	switch {
	case operator == '+':
		result = logic.Total(terms...)
	case operator == '-' && len(rest) == 0:
		result = result.Times(-1)
	case operator == '-':
		result = logic.Total(result, logic.Total(rest...).Times(-1))
	default:
		for _, term := range rest {
			result = p.scaled(start, result, operator, term)
		}
	}
	if !logic.Finite(result.Multiple()) {
		p.fail(start, "the result is too large for float64")
	}
	return result
}

// scaled multiplies or divides a by b.
func (p *parser) scaled(at place, a logic.Term, operator byte, b logic.Term) logic.Term {
	if factor, constant := a.Constant(); constant && operator == '*' {
		return b.Times(factor)
	}
	switch number, constant := b.Constant(); {
	case operator == '*' && constant:
		return a.Times(number)
	case operator == '*':
		p.fail(at, "a product of variables is not linear")
	case !constant:
		p.fail(at, "a division by a variable is not linear")
	case number == 0:
		p.fail(at, "this divides by zero")
	default:
		return a.Over(number)
	}
	return logic.Term{}
}
