package translate

import (
	"go/ast"
	"go/types"
)

// An interrupted call returns an unfinished result. The code after it must not run, as it may overwrite a finished one.

// halt returns the check that goes before a statement. One that calls nothing needs none.
func (d *draft) halt(stmt ast.Stmt) (check string) {
	ast.Inspect(stmt, func(node ast.Node) bool {
		if call, ok := node.(*ast.CallExpr); ok {
			if _, isFunction := types.Unalias(d.first.TypeOf(call.Fun)).(*types.Signature); isFunction && !d.first.Types[call.Fun].IsBuiltin() {
				check = d.Packages.alias(runtimePath) + ".HaltIfInterrupted();"
			}
		}
		return check == ""
	})
	return check
}

// haltWithin puts those checks into the blocks under root, but for deferred code, which cleans up.
func (d *draft) haltWithin(root ast.Node) {
	beforeEach := func(list []ast.Stmt) {
		for _, stmt := range list {
			switch stmt.(type) {
			case *ast.CaseClause, *ast.CommClause, *ast.DeferStmt:
			default:
				if check := d.halt(stmt); check != "" {
					d.insert(stmt.Pos(), check)
				}
			}
		}
	}
	ast.Inspect(root, func(node ast.Node) bool {
		switch n := node.(type) {
		case *ast.BlockStmt:
			beforeEach(n.List)
		case *ast.CaseClause:
			beforeEach(n.Body)
		case *ast.CommClause:
			beforeEach(n.Body)
		case *ast.DeferStmt:
			return false
		}
		return true
	})
}
