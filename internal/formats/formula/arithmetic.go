package formula

import (
	"errors"
	"fmt"
	"go/ast"
	"go/token"
	"strconv"
	"strings"

	"github.com/uintlab/uintlab/internal/query/logic"
	"github.com/uintlab/uintlab/internal/support/slice"
)

// maxLeaves limits the linear terms that abs may be written out into. Each abs in a sum doubles them.
const maxLeaves = 1 << 18

var errTooManyLeaves = fmt.Errorf("%w: writing out abs gives more than %d terms", logic.ErrTooLarge, maxLeaves)

// values reads a number-valued expression. It has one value, or one for each member of a group.
func (r *reader) values(e ast.Expr) ([]*value, error) {
	switch e := ast.Unparen(e).(type) {
	case *ast.BasicLit:
		if e.Kind != token.STRING {
			return r.number(e)
		}
	case *ast.UnaryExpr:
		if e.Op == token.NOT {
			return nil, r.errorf(e.Pos(), "! applies to a condition in brackets, as in !(a < b)")
		}
		if e.Op != token.ADD && e.Op != token.SUB {
			return nil, r.errorf(e.Pos(), "the operator %s is not supported", e.Op)
		}
		return r.arithmetic(&ast.BinaryExpr{X: &ast.BasicLit{Kind: token.INT, Value: "0"}, Op: e.Op, OpPos: e.OpPos, Y: e.X})
	case *ast.BinaryExpr:
		return r.arithmetic(e)
	case *ast.CallExpr:
		return r.call(e)
	}
	if isArgmax(e) {
		return nil, r.errorf(e.Pos(), "argmax stands alone on one side of a comparison")
	}
	variables, err := r.variables(e)
	return slice.Map(variables, func(v int) *value { return leaf(logic.Var(v)) }), err
}

func (r *reader) number(e *ast.BasicLit) ([]*value, error) {
	v, err := strconv.ParseFloat(strings.ReplaceAll(e.Value, "_", ""), 64)
	if errors.Is(err, strconv.ErrRange) {
		return nil, r.errorf(e.Pos(), "the number is too large for float64")
	} else if err != nil {
		return nil, r.errorf(e.Pos(), "expected a decimal number, or a name in double quotes")
	}
	return []*value{leaf(logic.Const(v))}, nil
}

func (r *reader) call(e *ast.CallExpr) ([]*value, error) {
	if isArgmax(e.Fun) {
		return nil, r.errorf(e.Lparen, "write argmax without brackets, as in argmax == 2")
	}
	if name, ok := e.Fun.(*ast.Ident); !ok || name.Name != "abs" {
		return nil, r.errorf(e.Pos(), "the only function is abs")
	}
	if len(e.Args) != 1 || e.Ellipsis.IsValid() {
		return nil, r.errorf(e.Lparen, "abs takes one argument")
	}
	values, err := r.values(e.Args[0])
	for i, v := range values {
		if v.a != nil {
			r.leaves += v.size()
		}
		if r.leaves > maxLeaves {
			return nil, r.errorf(e.Pos(), "%w", errTooManyLeaves)
		}
		values[i] = v.abs()
	}
	return values, err
}

// arithmetic pairs the members of two groups, or each member with a single value.
func (r *reader) arithmetic(e *ast.BinaryExpr) ([]*value, error) {
	if _, compares := relations[e.Op]; compares || e.Op == token.LAND || e.Op == token.LOR {
		return nil, r.errorf(e.OpPos, "expected a number here, but %s gives a condition", e.Op)
	}
	left, err := r.values(e.X)
	if err != nil {
		return nil, err
	}
	right, err := r.values(e.Y)
	if err != nil {
		return nil, err
	}
	if len(left) != len(right) && len(left) != 1 && len(right) != 1 {
		return nil, r.errorf(e.OpPos, "groups of %d and %d members cannot be paired", len(left), len(right))
	}
	results := make([]*value, max(len(left), len(right)))
	for i := range results {
		if results[i], err = r.apply(e.Op, left[i%len(left)], right[i%len(right)]); err != nil {
			return nil, r.errorf(e.OpPos, "%w", err)
		}
		if !results[i].finite() {
			return nil, r.errorf(e.OpPos, "the result is too large for float64")
		}
	}
	return results, nil
}

func (r *reader) apply(op token.Token, a, b *value) (*value, error) {
	if n := a.size() * b.size(); n > 1 {
		r.leaves += n
		if r.leaves > maxLeaves {
			return nil, errTooManyLeaves
		}
	}
	switch op {
	case token.ADD:
		return a.plus(b), nil
	case token.SUB:
		return a.plus(b.scaled(logic.Term.Times, -1)), nil
	case token.MUL:
		if factor, ok := a.constant(); ok {
			return b.scaled(logic.Term.Times, factor), nil
		}
		if factor, ok := b.constant(); ok {
			return a.scaled(logic.Term.Times, factor), nil
		}
		return nil, errors.New("a product of variables is not linear")
	case token.QUO:
		divisor, ok := b.constant()
		if !ok {
			return nil, errors.New("a division by a variable is not linear")
		}
		if divisor == 0 {
			return nil, errors.New("this divides by zero")
		}
		return a.scaled(logic.Term.Over, divisor), nil
	}
	return nil, fmt.Errorf("the operator %s is not supported", op)
}
