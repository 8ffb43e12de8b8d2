package translate

import (
	"go/ast"
	"go/token"
	"go/types"
	"regexp"
	"slices"

	"github.com/uintlab/uintlab/kernel/internal/cellrun"
)

// An error that the cell does not take fails it. A call that stands for its value alone is wrapped in
// cellrun.Value, and one that is a statement in cellrun.Check. The type of one call may show only once
// another is wrapped, so the cell is drafted again until no more are found.

// guards names the function of cellrun that wraps each call, by the place of the call's opening bracket.
type guards map[cellrun.Place]string

var errorType = types.Universe.Lookup("error").Type()

func (s *source) place(pos token.Pos) cellrun.Place {
	at := s.fset.Position(pos)
	place, _ := cellrun.PlaceOf(at.Filename, at.Line, at.Column) // generated code is in no cell
	return place
}

// wrapCalls parses the source again with its guards.
func (d *draft) wrapCalls() (err error) {
	for node := range ast.Preorder(d.file) {
		if call, ok := node.(*ast.CallExpr); ok && d.guards[d.place(call.Lparen)] != "" {
			d.insert(call.Pos(), d.Packages.alias(cellrunPath)+"."+d.guards[d.place(call.Lparen)]+"(")
			d.insert(call.Rparen, ")")
		}
	}
	if d.edits != nil {
		d.source, err = parseSource(d.fset, d.render(d.file.FileStart, d.file.FileEnd))
	}
	return err
}

// findGuards notes the calls under root that lack a guard.
func (d *draft) findGuards(c *checked, root ast.Node) {
	ast.PreorderStack(root, nil, func(node ast.Node, parents []ast.Node) bool {
		if call, ok := node.(*ast.CallExpr); ok {
			if guard := d.guardFor(c, call, parents); guard != "" {
				d.guards[d.place(call.Lparen)] = guard
			}
		}
		return true
	})
}

// guardFor returns "" wherever the call is valid Go that takes its error.
func (d *draft) guardFor(c *checked, call *ast.CallExpr, parents []ast.Node) string {
	results := resultsOf(c.TypeOf(call))
	if !endsInError(results) {
		return ""
	}
	parents = slices.DeleteFunc(slices.Clone(parents), func(node ast.Node) bool {
		_, ok := node.(*ast.ParenExpr)
		return ok
	})
	takesBoth := false
	switch parent := parents[len(parents)-1].(type) {
	case *ast.ExprStmt:
		if slices.Contains(d.statements, ast.Stmt(parent)) { // see evaluate
			return ""
		}
		return "Check"
	case *ast.GoStmt, *ast.DeferStmt:
		return ""
	case *ast.AssignStmt:
		takesBoth = len(parent.Lhs) > len(parent.Rhs)
	case *ast.ValueSpec:
		takesBoth = len(parent.Names) > len(parent.Values)
	case *ast.ReturnStmt:
		takesBoth = len(parent.Results) == 1 && resultCount(parents) != 1
	case *ast.CallExpr:
		takesBoth = len(parent.Args) == 1 && ast.Unparen(parent.Args[0]) == call && !parent.Ellipsis.IsValid() && c.takesError(parent.Fun)
	}
	if takesBoth || results.Len() != 2 {
		return ""
	}
	return "Value"
}

// resultsOf gives the type of an expression as a tuple, which is empty if the type is not known.
func resultsOf(t types.Type) *types.Tuple {
	if tuple, ok := t.(*types.Tuple); ok || t == nil {
		return tuple
	}
	return types.NewTuple(types.NewVar(0, nil, "", t))
}

func endsInError(results *types.Tuple) bool {
	return results.Len() > 0 && types.Identical(results.At(results.Len()-1).Type(), errorType)
}

// resultCount is that of the innermost function.
func resultCount(parents []ast.Node) int {
	for _, node := range slices.Backward(parents) {
		switch f := node.(type) {
		case *ast.FuncLit:
			return f.Type.Results.NumFields()
		case *ast.FuncDecl:
			return f.Type.Results.NumFields()
		}
	}
	return 0
}

// takesError reports whether a function may take a value and an error as its two arguments.
// One whose type is not known yet may.
func (c *checked) takesError(function ast.Expr) bool {
	if name, ok := ast.Unparen(function).(*ast.Ident); ok {
		if builtin, ok := c.Uses[name].(*types.Builtin); ok {
			return slices.Contains([]string{"print", "println", "append", "delete"}, builtin.Name())
		}
	}
	t := c.TypeOf(function)
	if t == nil || t == types.Typ[types.Invalid] {
		return true
	}
	signature, ok := t.Underlying().(*types.Signature)
	if !ok || c.Types[function].IsType() {
		return false
	}
	var second types.Type
	switch params := signature.Params(); {
	case signature.Variadic() && params.Len() <= 2:
		second = params.At(params.Len() - 1).Type().(*types.Slice).Elem()
	case params.Len() == 2 || signature.Variadic() && params.Len() == 3:
		second = params.At(1).Type()
	default:
		return false
	}
	constraint, ok := second.Underlying().(*types.Interface) // that of a type parameter too
	return ok && types.Satisfies(errorType, constraint)
}

var valueGuard = regexp.MustCompile(`\bcellrun(__\d+)?\.Value\(`)

// unguard takes the guards out of the code that a message quotes.
func unguard(message string) string {
	at := valueGuard.FindStringIndex(message)
	if at == nil {
		return message
	}
	rest := message[at[1]:]
	lexemes, _ := lex(rest)
	if end := slices.IndexFunc(lexemes, func(l lexeme) bool { return l.depth < 0 }); end >= 0 {
		rest = rest[:lexemes[end].offset] + rest[lexemes[end].offset+1:]
	}
	return message[:at[0]] + unguard(rest)
}
