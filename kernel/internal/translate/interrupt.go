package translate

import (
	"go/ast"
	"go/types"
)

// An interrupted call returns an unfinished result. The code after it must not run, as it may overwrite a finished one.

// halt returns the check that goes before a statement. One that calls nothing needs none.
func (d *draft) halt(stmt ast.Stmt) string {
	for node := range ast.Preorder(stmt) {
		if call, ok := node.(*ast.CallExpr); ok {
			if _, isFunction := types.Unalias(d.first.TypeOf(call.Fun)).(*types.Signature); isFunction && !d.first.Types[call.Fun].IsBuiltin() {
				return d.Packages.alias(cellrunPath) + ".HaltIfInterrupted();"
			}
		}
	}
	return ""
}

// haltWithin puts those checks into the blocks under root, but for deferred code, which cleans up.
func (d *draft) haltWithin(root ast.Node) {
	ast.Inspect(root, func(node ast.Node) bool {
		for _, stmt := range statementsOf(node) {
			switch stmt.(type) {
			case *ast.CaseClause, *ast.CommClause, *ast.DeferStmt:
			default:
				if check := d.halt(stmt); check != "" {
					d.insert(stmt.Pos(), check)
				}
			}
		}
		_, deferred := node.(*ast.DeferStmt)
		return !deferred
	})
}
