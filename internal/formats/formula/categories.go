package formula

import (
	"go/ast"
	"slices"

	"github.com/uintlab/uintlab/internal/query/logic"
	"github.com/uintlab/uintlab/internal/support/words"
)

// Categories names the values 0, 1, 2, … of a variable.
type Categories struct {
	Names      []string
	OnlyByName bool // the numbers mean nothing to the user
}

// compareCategory reads a comparison of which one side is a variable that has categories. It returns nil for any other.
func (r *reader) compareCategory(e *ast.BinaryExpr) (*logic.Formula, error) {
	for _, operands := range [][2]ast.Expr{{e.X, e.Y}, {e.Y, e.X}} {
		variables, err := r.variables(operands[0])
		if err != nil || len(variables) != 1 || r.Categories == nil || r.Categories(variables[0]) == nil {
			continue
		}
		known := r.Categories(variables[0])
		name, named := nameOf(operands[1])
		_, unresolved := r.variables(operands[1])
		switch code := slices.Index(known.Names, name); {
		case named && code >= 0 && isOrdering(e.Op):
			return nil, r.errorf(e.OpPos, "categories have no order: compare with == or !=")
		case named && code >= 0:
			return logic.Compare(logic.Var(variables[0]), relations[e.Op], logic.Const(float64(code))), nil
		case named && unresolved != nil:
			return nil, r.errorf(operands[1].Pos(), "%q is none of the categories; %s", name, words.Suggest(name, known.Names))
		case known.OnlyByName:
			return nil, r.errorf(operands[1].Pos(), "a string is compared with the name of a category, in double quotes, such as %q", known.Names[0])
		}
	}
	return nil, nil
}
