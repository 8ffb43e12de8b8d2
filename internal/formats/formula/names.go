package formula

import (
	"fmt"
	"go/ast"
	"go/token"
	"strconv"

	"github.com/uintlab/uintlab/internal/support/slice"
)

// nameOf returns the name that e spells, bare or in quotes.
func nameOf(e ast.Expr) (string, bool) {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		return e.Name, true
	case *ast.BasicLit:
		if e.Kind == token.STRING {
			name, err := strconv.Unquote(e.Value)
			return name, err == nil
		}
	}
	return "", false
}

func (r *reader) resolve(name string, at token.Pos) ([]int, error) {
	variables, err := []int(nil), fmt.Errorf("the name %q is not known", name)
	if r.Resolve != nil {
		variables, err = r.Resolve(name)
	}
	switch {
	case err != nil && name == "x":
		variables = slice.Span(0, r.Inputs)
	case err != nil && name == "y":
		variables = slice.Span(r.Inputs, r.Outputs)
	case err != nil:
		return nil, r.errorf(at, "%w", err)
	}
	if len(variables) == 0 {
		return nil, r.errorf(at, "the group %q has no members", name)
	}
	return variables, nil
}

// variables reads a name, or a name with an index.
func (r *reader) variables(e ast.Expr) ([]int, error) {
	indexed, hasIndex := ast.Unparen(e).(*ast.IndexExpr)
	if hasIndex {
		e = indexed.X
	}
	name, ok := nameOf(e)
	if !ok {
		return nil, r.errorf(e.Pos(), "expected a name or a number")
	}
	members, err := r.resolve(name, e.Pos())
	if err != nil || !hasIndex {
		return members, err
	}
	if literal, ok := ast.Unparen(indexed.Index).(*ast.BasicLit); ok {
		if i, err := strconv.Atoi(literal.Value); err == nil && i < len(members) {
			return members[i : i+1], nil
		}
	}
	return nil, r.errorf(indexed.Index.Pos(), "an index of %q is a whole number from 0 to %d", name, len(members)-1)
}
