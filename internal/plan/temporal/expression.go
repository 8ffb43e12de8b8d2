package temporal

import (
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"strconv"
	"strings"

	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/support/slice"
)

// A scope says what the names in an expression stand for.
type scope struct {
	// Value returns the members of a name at this step, or in the next state.
	Value func(name string, next bool) (graph.ID, error)
	// Named returns the number of the class or category that a name has, and the position of a label among those.
	// The position is negative if the label is to be read as a number instead.
	Named func(name, label string, next bool) (graph.ID, int, error)
	// IsWhole reports whether a value is always a whole number.
	IsWhole func(graph.ID) bool
	// Clip keeps a value within the range of what is being computed. It is nil if that can have none.
	Clip func(graph.ID) graph.ID
}

// longestExpression bounds the size of the graph, and the depth of the recursion.
const longestExpression = 10_000

// compileExpression adds to b the number that text computes. The text is a Go expression with
// + - * /, min, max, abs, clip(a), next(name), name[index], pick(index, a, b, …) and ifelse(condition, a, b).
// A name with several members stands for its last.
func compileExpression(b *graph.Builder, text string, names scope) (graph.ID, error) {
	if len(text) > longestExpression {
		return 0, fmt.Errorf("it is longer than %d characters", longestExpression)
	}
	e, err := parser.ParseExpr(text)
	if err != nil && (strings.Contains(text, "?") || strings.Contains(err.Error(), "'if'")) {
		return 0, errors.New("a conditional is written ifelse(condition, a, b)")
	} else if err != nil {
		return 0, err
	}
	c := &compiler{Builder: b, scope: names}
	return c.number(e, false), c.err
}

// A compiler keeps its first error, and goes on with zeros.
type compiler struct {
	*graph.Builder
	scope
	err error
}

func (c *compiler) fail(at ast.Node, err error) graph.ID {
	if c.err == nil {
		c.err = fmt.Errorf("column %d: %w", at.Pos(), err)
	}
	return c.Const(0)
}

var operators = map[token.Token]graph.Op{token.ADD: graph.Add, token.SUB: graph.Sub, token.MUL: graph.Mul, token.QUO: graph.Div}

func (c *compiler) number(e ast.Expr, next bool) graph.ID {
	if c.err != nil {
		return c.Const(0)
	}
	if v, ok := literal(e); ok {
		return c.Const(v)
	}
	switch e := ast.Unparen(e).(type) {
	case *ast.UnaryExpr:
		if e.Op == token.SUB || e.Op == token.ADD {
			return c.Binary(operators[e.Op], c.Const(0), c.number(e.X, next))
		}
	case *ast.BinaryExpr:
		if op, ok := operators[e.Op]; ok {
			return c.Binary(op, c.number(e.X, next), c.number(e.Y, next))
		}
	case *ast.CallExpr:
		return c.call(e, next)
	case *ast.IndexExpr:
		return c.element(c.members(e.X, next), e.Index, next)
	case *ast.Ident, *ast.BasicLit:
		members := c.members(e, next)
		return c.Slice(members, c.Size(members)-1, c.Size(members))
	}
	return c.fail(e, errors.New("expected numbers and names, joined by + - * /; a comparison stands in ifelse(condition, a, b)"))
}

func literal(e ast.Expr) (float64, bool) {
	switch e := ast.Unparen(e).(type) {
	case *ast.UnaryExpr:
		v, ok := literal(e.X)
		return -v, ok && e.Op == token.SUB
	case *ast.BasicLit:
		v, err := strconv.ParseFloat(e.Value, 64)
		return v, err == nil
	}
	return 0, false
}

// nameOf returns the name that e spells, bare or in quotes, or "".
func nameOf(e ast.Expr) string {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		return e.Name
	case *ast.BasicLit:
		name, _ := strconv.Unquote(e.Value)
		return name
	}
	return ""
}

func (c *compiler) members(e ast.Expr, next bool) graph.ID {
	name := nameOf(e)
	if name == "" {
		return c.fail(e, errors.New("expected a name or a finite number"))
	}
	members, err := c.Value(name, next)
	if err != nil {
		return c.fail(e, err)
	}
	return members
}

// element picks a member. A negative number counts from the end, and a computed index takes the nearest member.
func (c *compiler) element(members graph.ID, index ast.Expr, next bool) graph.ID {
	n := c.Size(members)
	v, fixed := literal(index)
	if !fixed {
		return c.Pick(c.number(index, next), members, n)
	}
	if v < 0 {
		v += float64(n)
	}
	if v < 0 || v >= float64(n) || v != float64(int(v)) {
		return c.fail(index, fmt.Errorf("the index must be a whole number from %d to %d", -n, n-1))
	}
	return c.Slice(members, int(v), int(v)+1)
}

func (c *compiler) call(e *ast.CallExpr, next bool) graph.ID {
	each := func(args []ast.Expr) graph.ID {
		return c.Concat(slice.Map(args, func(a ast.Expr) graph.ID { return c.number(a, next) })...)
	}
	switch name, n := nameOf(e.Fun), len(e.Args); {
	case name == "next" && n == 1 && !next:
		return c.number(e.Args[0], true)
	case name == "abs" && n == 1:
		return c.Apply(graph.Func{Kind: graph.Relu, Param: -1}, each(e.Args))
	case name == "ifelse" && n == 3:
		return c.either(e.Args[0], c.number(e.Args[1], next), c.number(e.Args[2], next), next)
	case name == "clip" && c.Clip == nil:
		return c.fail(e, errors.New("a hidden state has no range to clip to: write min and max"))
	case name == "clip" && n == 1:
		return c.Clip(each(e.Args))
	case name == "min" && n > 0:
		return c.Fold(graph.Min, each(e.Args), n)
	case name == "max" && n > 0:
		return c.Fold(graph.Max, each(e.Args), n)
	case name == "pick" && n > 1:
		return c.element(each(e.Args[1:]), e.Args[0], next)
	}
	return c.fail(e, errors.New("the functions are min(a, b, …), max(a, b, …), abs(a), clip(a), next(a), pick(index, a, b, …) and ifelse(condition, a, b)"))
}

// mentions reports whether an expression may read the name. Text that does not parse counts
// as reading it, so that the syntax error is the one that is reported.
func mentions(text, name string) bool {
	e, err := parser.ParseExpr(text)
	if err != nil {
		return true
	}
	for node := range ast.Preorder(e) {
		if id, ok := node.(*ast.Ident); ok && id.Name == name {
			return true
		}
	}
	return false
}
