package temporal

import (
	"errors"
	"go/ast"
	"go/token"

	"github.com/uintlab/uintlab/internal/graph"
)

// either returns then where a condition holds, and otherwise elsewhere.
func (c *compiler) either(condition ast.Expr, then, otherwise graph.ID, next bool) graph.ID {
	switch e := ast.Unparen(condition).(type) {
	case *ast.UnaryExpr:
		if e.Op == token.NOT {
			return c.either(e.X, otherwise, then, next)
		}
	case *ast.BinaryExpr:
		switch e.Op {
		case token.LAND:
			return c.either(e.X, c.either(e.Y, then, otherwise, next), otherwise, next)
		case token.LOR:
			return c.either(e.X, then, c.either(e.Y, then, otherwise, next), next)
		case token.GEQ, token.LEQ, token.EQL:
			return c.compare(e, e.Op, then, otherwise, next)
		case token.LSS, token.GTR, token.NEQ:
			return c.compare(e, negations[e.Op], otherwise, then, next)
		}
	}
	return c.fail(condition, errors.New("expected a condition: &&, || and ! may join comparisons"))
}

var negations = map[token.Token]token.Token{token.LSS: token.GEQ, token.GTR: token.LEQ, token.NEQ: token.EQL}

// compare is either for the two sides of e, joined by >=, <= or ==.
func (c *compiler) compare(e *ast.BinaryExpr, op token.Token, then, otherwise graph.ID, next bool) graph.ID {
	left, right, named := c.byName(e, next)
	if named && op != token.EQL {
		return c.fail(e, errors.New("classes and categories have no order: compare with == or !="))
	} else if !named {
		left, right = c.number(e.X, next), c.number(e.Y, next)
	}
	atLeast := func(a, b, then graph.ID) graph.ID {
		test := c.Binary(graph.Sub, a, b)
		if c.IsWhole(test) {
			test = c.Binary(graph.Add, test, c.Const(0.5))
		}
		return c.Select(test, then, otherwise)
	}
	if op != token.LEQ {
		then = atLeast(left, right, then)
	}
	if op != token.GEQ {
		then = atLeast(right, left, then)
	}
	return then
}

// byName reads a comparison of the decision, or of a feature that has categories, with the name of one of its values.
func (c *compiler) byName(e *ast.BinaryExpr, next bool) (value, code graph.ID, ok bool) {
	for _, sides := range [][2]ast.Expr{{e.X, e.Y}, {e.Y, e.X}} {
		subject, inNext := sides[0], next
		if call, ok := ast.Unparen(subject).(*ast.CallExpr); ok && len(call.Args) == 1 && nameOf(call.Fun) == "next" {
			subject, inNext = call.Args[0], true
		}
		if name, label := nameOf(subject), nameOf(sides[1]); name != "" && label != "" {
			value, position, err := c.Named(name, label, inNext)
			if err != nil {
				return c.fail(sides[1], err), c.Const(0), true
			} else if position >= 0 {
				return value, c.Const(float64(position)), true
			}
		}
	}
	return 0, 0, false
}
