// Package formula reads a one-line condition over named inputs and outputs,
// written in Go's expression syntax.
package formula

import (
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/uintlab/uintlab/internal/query/logic"
	"github.com/uintlab/uintlab/internal/support/slice"
)

const maxLength = 64 << 10

// Scope says what a formula's names stand for.
type Scope struct {
	Inputs, Outputs int
	// Resolve returns the variables of a name, numbered as in package query:
	// one, or several for a group. Where it fails for x or y, those stand for
	// all the inputs and all the outputs.
	Resolve func(name string) ([]int, error)
	// Choice returns the classes that a name such as argmax chooses among, or nil if it is no such name.
	// If it is not set, argmax chooses among all the outputs.
	Choice func(name string) (*Classes, error)
	// Categories returns the names of a variable's values, or nil. It need not be set.
	Categories func(variable int) *Categories
}

// Error is a mistake in a formula.
type Error struct {
	Column int // in characters, from 1
	Err    error
}

func (e *Error) Error() string { return fmt.Sprintf("column %d: %v", e.Column, e.Err) }

// Unwrap returns the cause, which may be the error of Scope.Resolve.
func (e *Error) Unwrap() error { return e.Err }

// Parse returns the condition that text states. Its error is an *Error.
func Parse(text string, scope Scope) (*logic.Formula, error) {
	r := &reader{Scope: scope, text: text}
	if len(text) > maxLength {
		return nil, r.errorAt(maxLength, fmt.Errorf("a formula may have at most %d bytes", maxLength))
	}
	if strings.TrimSpace(text) == "" {
		return nil, r.errorAt(0, errors.New("the formula is empty"))
	}
	source, err := r.prepare()
	if err != nil {
		return nil, err
	}
	tree, err := parser.ParseExprFrom(token.NewFileSet(), "", source, parser.SkipObjectResolution)
	if list, ok := errors.AsType[scanner.ErrorList](err); ok {
		cause := strings.NewReplacer("'EOF'", "the end", "newline", "the end").Replace(list[0].Msg)
		return nil, r.errorAt(list[0].Pos.Offset, errors.New(cause))
	} else if err != nil {
		return nil, r.errorAt(0, err)
	}
	f, err := r.condition(tree)
	if err != nil {
		return nil, err
	}
	return f, nil
}

type reader struct {
	Scope
	text     string
	inserted []int // offsets of the spaces that prepare added
	leaves   int   // linear terms made so far by writing out abs
}

// misspellings are tokens from other languages, with what to write instead.
var misspellings = map[string]string{"=": "==", "and": "&&", "or": "||", "not": "!", "&": "&&", "|": "||"}

// prepare returns the text as Go's parser should see it: on one line, and with
// x<-1 as a comparison instead of a channel's arrow.
func (r *reader) prepare() (string, error) {
	line := strings.NewReplacer("\n", " ", "\r", " ").Replace(r.text)
	file := token.NewFileSet().AddFile("", -1, len(line))
	var s scanner.Scanner
	s.Init(file, []byte(line), nil, scanner.ScanComments)
	var source strings.Builder
	copied := 0
	for {
		pos, kind, spelling := s.Scan()
		at := file.Offset(pos)
		if kind.IsOperator() {
			spelling = kind.String()
		}
		switch better := misspellings[spelling]; {
		case kind == token.EOF:
			return source.String() + line[copied:], nil
		case kind == token.COMMENT:
			return "", r.errorAt(at+len(r.inserted), errors.New("a formula cannot hold a comment"))
		case kind == token.ASSIGN && strings.HasPrefix(line[at:], "=>"):
			return "", r.errorAt(at+len(r.inserted), errors.New("write >= to compare, or !(p) || q for an implication, instead of =>"))
		case better != "":
			return "", r.errorAt(at+len(r.inserted), fmt.Errorf("write %s instead of %s", better, spelling))
		case kind == token.ARROW:
			source.WriteString(line[copied : at+1])
			r.inserted = append(r.inserted, source.Len())
			source.WriteByte(' ')
			copied = at + 1
		}
	}
}

// errorAt places an error at an offset in the prepared text.
func (r *reader) errorAt(offset int, err error) error {
	before, _ := slices.BinarySearch(r.inserted, offset)
	return &Error{Column: 1 + utf8.RuneCountInString(r.text[:min(offset-before, len(r.text))]), Err: err}
}

func (r *reader) errorf(at token.Pos, format string, args ...any) error {
	return r.errorAt(int(at)-1, fmt.Errorf(format, args...))
}

var relations = map[token.Token]logic.Relation{
	token.LSS: logic.Less, token.LEQ: logic.AtMost, token.EQL: logic.Equal,
	token.NEQ: logic.Unequal, token.GEQ: logic.AtLeast, token.GTR: logic.Greater,
}

func (r *reader) condition(e ast.Expr) (*logic.Formula, error) {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		switch e.Name {
		case "true":
			return logic.And(), nil
		case "false":
			return logic.Or(), nil
		}
	case *ast.UnaryExpr:
		if e.Op == token.NOT {
			f, err := r.condition(e.X)
			return logic.Not(f), err
		}
	case *ast.BinaryExpr:
		if e.Op == token.LAND || e.Op == token.LOR {
			return r.junction(e)
		}
		if _, ok := relations[e.Op]; ok {
			return r.chain(e)
		}
	}
	if chosen := r.bareClass(e); chosen != nil {
		return chosen, nil
	}
	return nil, r.errorf(e.Pos(), "expected a condition: compare this with <, <=, ==, !=, >= or >")
}

func (r *reader) junction(e *ast.BinaryExpr) (*logic.Formula, error) {
	left, err := r.condition(e.X)
	if err != nil {
		return nil, err
	}
	right, err := r.condition(e.Y)
	if e.Op == token.LAND {
		return logic.And(left, right), err
	}
	return logic.Or(left, right), err
}

// chain reads a comparison, and a <= b < c as mathematics does.
func (r *reader) chain(e *ast.BinaryExpr) (*logic.Formula, error) {
	first, ok := e.X.(*ast.BinaryExpr)
	if !ok || !isOrdering(first.Op) || !isOrdering(e.Op) {
		return r.comparison(e)
	}
	left, err := r.chain(first)
	if err != nil {
		return nil, err
	}
	right, err := r.comparison(&ast.BinaryExpr{X: first.Y, Op: e.Op, OpPos: e.OpPos, Y: e.Y})
	return logic.And(left, right), err
}

func isOrdering(op token.Token) bool {
	return op == token.LSS || op == token.LEQ || op == token.GEQ || op == token.GTR
}

// comparison holds when it does for each member of the groups in it.
func (r *reader) comparison(e *ast.BinaryExpr) (*logic.Formula, error) {
	if named, err := r.compareCategory(e); named != nil || err != nil {
		return named, err
	}
	if chosen, err := r.compareChoice(e); chosen != nil || err != nil {
		return chosen, err
	}
	differences, err := r.arithmetic(&ast.BinaryExpr{X: e.X, Op: token.SUB, OpPos: e.OpPos, Y: e.Y})
	return logic.And(slice.Map(differences, func(d *value) *logic.Formula { return d.compare(relations[e.Op]) })...), err
}
