package translate

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/uintlab/uintlab/kernel/internal/cellrun"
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

// newVariables lists those of the cell that replace nothing.
func (d *draft) newVariables(items []item) (names []string) {
	for _, it := range ofKind(items, variable) {
		if it.fresh && d.find(it.names[0]) < 0 {
			names = append(names, it.names[0])
		}
	}
	return names
}

// unfinishedType is that of the variable for the value that the cell shows, unless the user has taken its name.
func (d *draft) unfinishedType() (text string, ok bool) {
	if i := d.next.find(cellrun.Unfinished); d.shows == nil || isPlain(d.shows) || i >= 0 && !d.next.items[i].leftover {
		return "", false
	}
	return d.typeText(d.shows)
}

// CommitNew remembers what an interrupted program added without replacing anything, and returns the variables among that.
func (n *Notebook) CommitNew(p *Program, outcome cellrun.Outcome) (kept []string) {
	for _, group := range outcome.Groups {
		kept = append(kept, group.Variables...)
	}
	if kept == nil {
		return nil
	}
	added := p.next.items
	if p.unfinished != nil && slices.Contains(kept, cellrun.Unfinished) {
		n.forget(cellrun.Unfinished)
		added = append([]item{*p.unfinished}, added...)
	}
	for _, it := range added {
		known := slices.ContainsFunc(it.names, func(name string) bool { return n.find(name) >= 0 })
		if !known && (it.kind != variable || slices.Contains(kept, it.names[0])) {
			n.items = append(n.items, it)
			delete(n.gone, it.names[0])
		}
	}
	n.imports = p.next.imports
	n.settle(p, outcome)
	slices.Sort(kept)
	return kept
}
