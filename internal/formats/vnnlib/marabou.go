package vnnlib

// A Marabou property file has one linear constraint a line, such as "+y0 -2.5y1 <= 0".

import (
	"bytes"
	"math"
	"regexp"

	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/query/logic"
)

var marabouStart = regexp.MustCompile(`^(//|h_\d|[-+.\deE]*[xy]\d)`)

func (p *parser) looksLikeMarabou() bool {
	return p.peek() != '(' && marabouStart.Match(p.buf[p.pos:])
}

func (p *parser) marabou() {
	for p.peek() >= 0 {
		if bytes.HasPrefix(p.buf[p.pos:], []byte("//")) {
			p.skipBlanks(true)
			continue
		}
		p.lastAssert = p.here()
		p.add(p.constraint())
		p.hold(0)
	}
}

// constraint reads one line.
func (p *parser) constraint() *logic.Formula {
	line := p.line
	next := func(what string) token {
		end := p.here()
		t := p.next()
		if t.kind == endOfFile || t.at.line != line {
			p.fail(end, "the line ends without %s", what)
		}
		return t
	}
	terms := []query.Linear{p.marabouTerm(p.next())}
	t := next("<=, >= or =")
	for p.err == nil && string(t.text) != "<=" && string(t.text) != ">=" && string(t.text) != "=" {
		terms = append(terms, p.marabouTerm(t))
		if len(terms) > maxOperands {
			p.fail(t.at, "the line has more than %d terms", maxOperands)
		}
		t = next("<=, >= or =")
	}
	relation := relations[string(t.text)]
	t = next("a number")
	number, length := leadingNumber(t.text)
	if length == 0 || length != len(t.text) || math.IsInf(number, 0) {
		p.fail(t.at, "expected a number that float64 can hold, found %v", t)
	}
	if p.peek() >= 0 && p.line == line {
		t = p.next()
		p.fail(t.at, "expected the end of the line, found %v", t)
	}
	return logic.Compare(logic.Sum(terms...), relation, logic.Const(number))
}

// marabouTerm reads a term such as x3, -y1 or 0.5x2.
func (p *parser) marabouTerm(t token) query.Linear {
	coef, length := leadingNumber(t.text)
	name := t.text[length:]
	if length == 0 {
		coef, name = 1, bytes.TrimPrefix(name, []byte("+"))
		if bytes.HasPrefix(t.text, []byte("-")) {
			coef, name = -1, t.text[1:]
		}
	}
	if bytes.HasPrefix(name, []byte("h_")) {
		p.fail(t.at, "constraints on hidden neurons are not supported")
	}
	index, end := leadingDigits(name, 1, 0)
	if len(name) < 2 || name[0] != 'x' && name[0] != 'y' || end < len(name) || end > 1+longestIndex || math.IsInf(coef, 0) {
		p.fail(t.at, "expected a term such as x0, -y1 or 0.5x2, or one of <=, >= and =, found %v", t)
		return query.Linear{}
	}
	return logic.Scale(logic.Var(p.variable(string(name), name[0] == 'y', int(index), t.at)), coef)
}
