package vnnlib

import (
	"math"

	"github.com/uintlab/uintlab/internal/logic"
	"github.com/uintlab/uintlab/internal/query"
)

// value is a condition or, if that is nil, a linear term.
type value struct {
	condition *logic.Formula
	term      query.Linear
}

var relations = map[string]logic.Relation{
	"<": logic.Less, "<=": logic.AtMost, ">=": logic.AtLeast, ">": logic.Greater,
	"=": logic.Equal, "==": logic.Equal, "!=": logic.Unequal, "distinct": logic.Unequal,
}

// conjunct reads one condition into the open conjunction.
func (p *parser) conjunct() {
	if p.peek(); p.plainBounds(1) == 0 {
		p.packer.Add(p.condition())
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

func (p *parser) term() query.Linear {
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
		if p.depth++; p.depth >= logic.MaxDepth {
			p.fail(t.at, "brackets nest more than %d deep", logic.MaxDepth)
		}
		v := p.application(t.at)
		p.depth--
		return v
	}
	p.fail(t.at, "expected an expression, found %v", t)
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
	return value{term: logic.Const(number)}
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
		f := p.condition()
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
		if p.plainBounds(math.MaxInt) == 0 {
			p.packer.Add(p.condition())
		}
	}
	return p.packer.Close(mark)
}

func (p *parser) conditions(start place) (parts []*logic.Formula) {
	for p.more(start) {
		parts = append(parts, p.condition())
	}
	return parts
}

func (p *parser) terms(start place, least int) (terms []query.Linear) {
	for p.more(start) {
		terms = append(terms, p.term())
	}
	if len(terms) < least {
		p.fail(start, "this needs at least %s, but has %d", counted(least, "argument"), len(terms))
	}
	if p.err != nil {
		return make([]query.Linear, least)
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
	terms := p.terms(start, 2)
	if relation == logic.Unequal && len(terms) > 2 {
		p.fail(start, "only two terms at a time can be said to differ")
	}
	var links []*logic.Formula
	for i, term := range terms[1:] {
		difference := logic.Sum(terms[i], logic.Scale(term, -1))
		if !logic.Finite(difference) {
			p.fail(start, "the difference of the two sides is too large for float64")
		}
		links = append(links, logic.Compare(difference, relation, logic.Const(0)))
	}
	if len(links) == 1 {
		return links[0]
	}
	return logic.And(links...)
}

func (p *parser) arithmetic(start place, operator byte) query.Linear {
	least := 1
	if operator == '/' {
		least = 2
	}
	terms := p.terms(start, least)
	result, rest := terms[0], terms[1:]
	switch {
	case operator == '+':
		result = logic.Sum(terms...)
	case operator == '-' && len(rest) == 0:
		result = logic.Scale(result, -1)
	case operator == '-':
		result = logic.Sum(result, logic.Scale(logic.Sum(rest...), -1))
	default:
		for _, term := range rest {
			result = p.scaled(start, result, operator, term)
		}
	}
	if !logic.Finite(result) {
		p.fail(start, "the result is too large for float64")
	}
	return result
}

// scaled multiplies or divides a by b.
func (p *parser) scaled(at place, a query.Linear, operator byte, b query.Linear) query.Linear {
	if operator == '*' {
		product, linear := logic.Product(a, b)
		if !linear {
			p.fail(at, "a product of variables is not linear")
		}
		return product
	}
	if len(b.Terms) > 0 {
		p.fail(at, "a division by a variable is not linear")
	} else if b.Const == 0 {
		p.fail(at, "this divides by zero")
	}
	return logic.Divide(a, b.Const)
}
