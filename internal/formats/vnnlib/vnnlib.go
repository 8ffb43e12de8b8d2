// Package vnnlib reads and writes specifications in VNN-LIB, the verification
// competition's subset of SMT-LIB. It also reads Marabou's property files.
// A specification describes the bad case.
package vnnlib

import (
	"context"
	"io"

	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/query/logic"
)

// Spec is a specification that may speak of several runs of the model.
type Spec struct {
	// Query is over the inputs of all copies, laid end to end, and their outputs likewise.
	Query *query.Query
	// Runs says which model each network of VNN-LIB 2.0 is. Models count from 0 in the order of
	// their first networks, and one that is equal-to another has its model. The other formats have one run.
	Runs []int
	// FloatTypes is set if a floating-point type was declared. The query's numbers are not rounded to it.
	FloatTypes bool
	// Network is the name that VNN-LIB 2.0 gives the model. It is empty in the other formats.
	Network string

	tensors []tensor
}

// Declared is a tensor as VNN-LIB 2.0 declares it. Its type is "real", or that of a model's tensor.
type Declared struct {
	Name, Type string
	Shape      []int
}

// A Fit checks the tensors of a declared network against its model. If it returns nil for the first, they stand for the model's sizes.
type Fit func(network string, model int, inputs, outputs []Declared) error

func newParser(ctx context.Context, name string, r io.Reader, inputs, outputs int) *parser {
	return &parser{
		scanner: newScanner(ctx, name, r),
		inputs:  inputs, outputs: outputs, modelInputs: inputs, modelOutputs: outputs,
		declared: make([]bool, inputs+outputs),
		defined:  map[string][]value{},
		packer:   logic.NewPacker(inputs),
		granted:  stride,
	}
}

func (p *parser) parse() (Spec, error) {
	all := p.packer.Open()
	if p.looksLikeMarabou() {
		p.marabou()
	} else {
		p.script()
	}
	if p.lastAssert == (place{}) {
		p.fail(p.here(), "the specification asserts nothing")
	}
	if p.err != nil {
		return Spec{}, p.err
	}
	q, err := logic.ExpandLazily(p.ctx, p.packer.Close(all), p.inputs, p.outputs)
	if p.ctx.Err() != nil {
		return Spec{}, p.ctx.Err()
	}
	if err != nil {
		p.fail(p.lastAssert, "in the assertions up to here, %w", err)
		return Spec{}, p.err
	}
	spec := Spec{Query: q, Runs: []int{0}, FloatTypes: p.floatTypes, tensors: p.tensors}
	if len(p.networks) > 0 {
		spec.Network, spec.Runs = p.networks[0], p.runs
	}
	return spec, nil
}

type parser struct {
	scanner
	inputs, outputs int
	declared        []bool             // by variable
	defined         map[string][]value // by let and define-fun; the innermost is last
	shadows         int                // definitions in force that are named like a variable
	substituted     int
	depth           int
	held, granted   int // bytes that the formula takes, and may take before memory is checked again
	packer          *logic.Packer
	lastAssert      place
	checked         bool // there was a check-sat

	// VNN-LIB 2.0 multiplies the model's inputs and outputs by its number of networks.
	modelInputs, modelOutputs int
	runs                      []int // the model of each network
	models                    int
	allowCopies               bool
	fit                       Fit // may be nil
	networks                  []string
	tensors                   []tensor
	floatTypes                bool
}

func (p *parser) script() {
	for p.peek() >= 0 {
		start := p.expect(opening, "a command such as (assert ...)").at
		if !p.command(start) {
			break
		}
	}
	p.checkFit()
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
		p.conjunct(1)
	case "declare-const", "declare-fun":
		p.declare(string(head.text) == "declare-fun")
	case "vnnlib-version":
		p.version()
	case "declare-network":
		p.network(start)
		return true
	case "define-const", "define-fun":
		p.define(string(head.text) == "define-fun")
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
