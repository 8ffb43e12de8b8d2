// Package vnnlib reads and writes specifications in VNN-LIB, the verification
// competition's subset of SMT-LIB. A specification describes the bad case.
package vnnlib

import (
	"context"
	"fmt"
	"io"

	"github.com/uintlab/uintlab/internal/logic"
	"github.com/uintlab/uintlab/internal/query"
)

// Parse reads a specification for a model with the given numbers of inputs and
// outputs. Its errors start with name, line and column; if ctx ends, the error is ctx's.
func Parse(ctx context.Context, name string, r io.Reader, inputs, outputs int) (*query.Query, error) {
	p := &parser{
		scanner: newScanner(ctx, name, r),
		inputs:  inputs, outputs: outputs,
		declared: make([]bool, inputs+outputs),
		defined:  map[string][]value{},
		packer:   logic.NewPacker(inputs),
	}
	all := p.packer.Open()
	p.script()
	if p.err != nil {
		return nil, p.err
	}
	q, err := logic.Expand(ctx, p.packer.Close(all), inputs, outputs)
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if err != nil {
		return nil, fmt.Errorf("%s:%d:%d: in the assertions up to here, %w", name, p.lastAssert.line, p.lastAssert.column, err)
	}
	return q, nil
}

type parser struct {
	scanner
	inputs, outputs int
	declared        []bool             // by variable
	defined         map[string][]value // by let and define-fun; the innermost is last
	shadows         int                // definitions in force that are named like a variable
	depth           int
	packer          *logic.Packer
	lastAssert      place
	checked         bool // there was a check-sat
}

func (p *parser) script() {
	for p.peek() >= 0 {
		start := p.expect(opening, "a command such as (assert ...)").at
		if !p.command(start) {
			break
		}
	}
	p.checkFit()
	if p.lastAssert == (place{}) {
		p.fail(p.here(), "the specification asserts nothing")
	}
}

// command reads the rest of one command, and reports whether the script goes on.
func (p *parser) command(start place) bool {
	head := p.expect(word, "the name of a command")
	switch string(head.text) {
	case "assert":
		if p.checked {
			p.fail(start, "an assertion follows check-sat, but a specification is one question")
		}
		p.lastAssert = start
		p.conjunct()
	case "declare-const":
		p.declare(false)
	case "declare-fun":
		p.declare(true)
	case "define-const":
		p.define(false)
	case "define-fun":
		p.define(true)
	case "check-sat":
		p.checked = true
	case "set-logic", "set-info", "set-option", "get-model", "get-value", "get-info", "echo":
		p.skipList(start)
		return true
	case "exit":
		p.end(start)
		return false
	default:
		p.fail(head.at, "the command %v is not supported", head)
	}
	p.end(start)
	return true
}

// end reads the closing bracket of the list that opened at start.
func (p *parser) end(start place) {
	if p.more(start) {
		t := p.next()
		p.fail(t.at, "expected ) to close the ( at %d:%d, found %v", start.line, start.column, t)
	}
}
