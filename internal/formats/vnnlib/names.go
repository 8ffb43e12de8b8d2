package vnnlib

import (
	"fmt"
	"slices"
	"strings"

	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/query/logic"
	"github.com/uintlab/uintlab/internal/support/words"
)

// longestIndex is the most digits that an index may have. Any int holds that many.
const longestIndex = 9

// numbered reads a name such as X_3 or Y_0.
func numbered(name string) (output bool, index int, ok bool) {
	if len(name) < 3 || len(name) > 2+longestIndex || name[0] != 'X' && name[0] != 'Y' || name[1] != '_' {
		return false, 0, false
	}
	n, end := leadingDigits([]byte(name), 2, 0)
	return name[0] == 'Y', int(n), end == len(name)
}

// variable returns the variable of the input or output with the given name and index.
func (p *parser) variable(name string, output bool, index int, at place) int {
	first, count, noun := 0, p.inputs, "input"
	if output {
		first, count, noun = p.inputs, p.outputs, "output"
	}
	if index >= count {
		p.fail(at, "%s does not fit the model, which has %s", name, words.Count(count, noun))
	}
	return first + index
}

func variableName(v, inputs int) string {
	if v < inputs {
		return fmt.Sprintf("X_%d", v)
	}
	return fmt.Sprintf("Y_%d", v-inputs)
}

// declare reads the rest of a declare-const or a declare-fun.
func (p *parser) declare(function bool) {
	t := p.expect(word, "a name")
	output, index, ok := numbered(string(t.text))
	if len(p.networks) > 0 {
		p.fail(t.at, "a variable cannot be declared beside a network")
	} else if !ok {
		p.fail(t.at, "cannot declare %v: inputs are named X_0, X_1, ... and outputs Y_0, Y_1, ...; use define-fun for other names", t)
	}
	v := p.variable(string(t.text), output, index, t.at)
	if function {
		p.noParameters()
	}
	if sort := p.next(); string(sort.text) != "Real" {
		p.fail(sort.at, "expected the sort Real, found %v", sort)
	}
	if p.err == nil {
		p.declared[v] = true
	}
}

func (p *parser) noParameters() {
	p.expect(opening, "()")
	if t := p.next(); t.kind != closing {
		p.fail(t.at, "functions with parameters are not supported")
	}
}

// checkFit refuses a specification that was written for a smaller model.
func (p *parser) checkFit() {
	if v := slices.Index(p.declared, false); v >= 0 && len(p.networks) == 0 {
		p.fail(p.here(), "%s is never declared, but the model has %s and %s",
			variableName(v, p.inputs), words.Count(p.inputs, "input"), words.Count(p.outputs, "output"))
	}
}

// define reads the rest of a define-const or a define-fun.
func (p *parser) define(function bool) {
	t := p.expect(word, "a name")
	name := string(t.text)
	if p.isVariable(name) || len(p.defined[name]) > 0 {
		p.fail(t.at, "the name %v is taken", t)
	}
	if function {
		p.noParameters()
	}
	switch sort := p.next(); string(sort.text) {
	case "Bool":
		p.bind(name, p.named(value{condition: p.condition()}))
	case "Real", "Int":
		p.bind(name, p.named(value{term: p.term()}))
	default:
		p.fail(sort.at, "expected the sort Real or Bool, found %v", sort)
	}
}

// let reads the rest of a let. Its bindings do not see each other.
func (p *parser) let(start place) value {
	var names []string
	var values []value
	for list := p.expect(opening, "a list of bindings").at; p.more(list); {
		binding := p.expect(opening, "a binding such as (name value)").at
		names = append(names, string(p.expect(word, "a name").text))
		values = append(values, p.named(p.expression()))
		p.end(binding)
	}
	shadows := p.shadows
	for i, name := range names {
		p.bind(name, values[i])
	}
	body := p.expression()
	for _, name := range names {
		p.defined[name] = p.defined[name][:len(p.defined[name])-1]
	}
	p.shadows = shadows
	p.end(start)
	return body
}

// named charges the memory of a value that is given a name, and returns it.
func (p *parser) named(v value) value {
	p.hold(bindingBytes + logic.Atoms(query.Atom{Linear: v.term.Multiple()}).Bytes())
	if v.condition != nil {
		p.keep(v.condition)
	}
	return v
}

func (p *parser) isVariable(name string) bool {
	whole, _, _ := strings.Cut(name, "[")
	_, _, ok := numbered(name)
	return ok || p.tensorNamed(whole) != nil
}

func (p *parser) bind(name string, v value) {
	if p.isVariable(name) {
		p.shadows++
	}
	p.defined[name] = append(p.defined[name], v)
}

// lookUp returns what a name stands for.
func (p *parser) lookUp(t token) value {
	name := string(t.text)
	if values := p.defined[name]; len(values) > 0 {
		v := values[len(values)-1]
		p.substituted += len(v.term.Multiple().Terms)
		if p.substituted > maxSubstituted {
			p.fail(t.at, "writing out the defined names gives more than %d terms", maxSubstituted)
		}
		return v
	}
	switch name {
	case "true":
		return value{condition: logic.And()}
	case "false":
		return value{condition: logic.Or()}
	}
	if v, ok := p.element(t); ok {
		return value{term: logic.TermOf(logic.Var(v))}
	}
	if output, index, ok := numbered(name); ok && len(p.networks) == 0 {
		if v := p.variable(name, output, index, t.at); p.err == nil && p.declared[v] {
			return value{term: logic.TermOf(logic.Var(v))}
		}
	}
	if _, length := leadingNumber(t.text); length > 0 && strings.Contains(name, ",") {
		p.fail(t.at, "%v is not a number: write a decimal point, and no mark between thousands", t)
	}
	p.fail(t.at, "%v is neither a number nor a declared name", t)
	return value{}
}
