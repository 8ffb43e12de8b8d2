package translate

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"
)

const (
	cellrunPath  = module + "/kernel/internal/cellrun"
	snapshotPath = module + "/kernel/internal/snapshot"
	vizPath      = module + "/viz"
)

// translate turns the checked cell into items.
func (d *draft) translate() {
	for name, object := range d.first.Uses {
		if pkg, ok := object.(*types.PkgName); ok && !d.meansVariable(name) {
			d.replace(name, d.Packages.alias(pkg.Imported().Path()))
		}
	}
	d.linkLibrary()
	for _, decl := range d.file.Decls {
		if decl != d.body {
			d.useVariables(decl)
			d.haltWithin(decl)
			d.declare(decl)
		}
	}
	for i, stmt := range d.statements {
		d.useVariables(stmt)
		d.haltWithin(stmt)
		if expr, ok := stmt.(*ast.ExprStmt); ok {
			silenced := strings.HasPrefix(strings.TrimSpace(d.text[d.offset(expr.End()):]), ";")
			d.evaluate(expr.X, i == len(d.statements)-1 && !silenced)
		}
	}
	d.takeFlags()
	d.noteErrors()
	lifted := d.liftVariables()
	d.noteAssignments(lifted)
	d.hoistLiterals(lifted)
	body := "func " + bodyName + "() {\n"
	for i, stmt := range d.statements {
		if showsValue := i == len(d.statements)-1 && d.shows != nil && !types.Identical(d.shows, errorType); !showsValue {
			body += d.halt(stmt)
		}
		if varSpecs(stmt) != nil {
			body += "var "
		}
		body += d.render(stmt.Pos(), stmt.End()) + "\n"
	}
	d.define(item{kind: entry, names: []string{bodyName}, text: body + "}", fresh: true})
}

func (d *draft) declare(decl ast.Decl) {
	switch decl := decl.(type) {
	case *ast.FuncDecl:
		d.declareFunc(decl)
	case *ast.GenDecl:
		if decl.Tok == token.CONST && len(decl.Specs) > 0 {
			d.markNames(decl.Specs)
			d.define(item{kind: constant, names: namesOf(decl), text: d.render(decl.Pos(), decl.End()), fresh: true})
		}
		for _, spec := range decl.Specs {
			if spec, ok := spec.(*ast.TypeSpec); ok {
				it := item{kind: typeDecl, names: namesOf(spec), fresh: true}
				it.text = comment(decl.Doc) + "type " + d.render(spec.Pos(), spec.End())
				if object := d.first.Defs[spec.Name]; spec.TypeParams == nil && object != nil && spec.Name.Name != "_" && !types.IsInterface(object.Type()) {
					it.link = "(*" + spec.Name.Name + ")(nil)"
				}
				d.define(it)
			}
		}
	}
}

// markNames lets a later cell take one name out of a declaration.
func (d *draft) markNames(specs []ast.Spec) {
	for _, spec := range specs {
		for _, name := range spec.(*ast.ValueSpec).Names {
			d.replace(name, definedMark+name.Name+" ")
		}
	}
}

// comment returns a doc comment, for the help and for directives such as go:noinline.
func comment(doc *ast.CommentGroup) (text string) {
	if doc != nil {
		for _, line := range doc.List {
			text += line.Text + "\n"
		}
	}
	return directive.ReplaceAllString(text, "")
}

func (d *draft) declareFunc(decl *ast.FuncDecl) {
	it := item{kind: function, names: namesOf(decl), fresh: true}
	switch name := decl.Name.Name; {
	case decl.Recv != nil:
		it.kind = method
	case name == "main":
		it.kind, it.names = entry, []string{mainName}
		d.replace(decl.Name, mainName)
	case name == "init":
		it.kind, it.names = initializer, []string{"init__0"}
		d.replace(decl.Name, it.names[0])
	case strings.HasPrefix(name, "init_"):
		it.kind = initializer
	case decl.Type.TypeParams == nil && name != "_":
		it.link = name
	}
	it.text = comment(decl.Doc) + d.render(decl.Pos(), decl.End())
	d.define(it)
}

// evaluate makes a statement of any expression. An error that it returns fails
// the cell, and the last one shows its values.
func (d *draft) evaluate(expr ast.Expr, last bool) {
	results := resultsOf(d.first.TypeOf(expr))
	n, fails := results.Len(), endsInError(results)
	if n == 0 {
		return
	}
	_, isCall := ast.Unparen(expr).(*ast.CallExpr)
	wrap := func(function string) {
		d.insert(expr.Pos(), d.Packages.alias(cellrunPath)+"."+function+"(")
		d.insert(expr.End(), ")")
	}
	switch countsBytes := n == 2 && fails && results.At(0).Name() == "n"; { // as fmt.Println does
	case last && !countsBytes && fails:
		d.shows = results.At(0).Type()
		wrap("ShowChecked")
	case last && !countsBytes:
		d.shows = results.At(0).Type()
		if name, ok := expr.(*ast.Ident); ok {
			d.shown = name.Name
		}
		wrap("Show")
	case fails && isCall:
		wrap("Check")
	case n == 1:
		d.insert(expr.Pos(), "_ = ")
	}
}

// hoistLiterals makes a named function of each literal that uses no local
// variable, since only a function with a name can be kept.
func (d *draft) hoistLiterals(lifted map[types.Object]bool) {
	for _, stmt := range d.statements {
		ast.Inspect(stmt, func(node ast.Node) bool {
			lit, ok := node.(*ast.FuncLit)
			if !ok || d.captures(lit, lifted) {
				return true
			}
			name := d.freshName("func")
			text := "func " + name + d.render(lit.Type.Params.Pos(), lit.End()-1) + "}"
			d.define(item{kind: literal, names: []string{name}, text: text, link: name, fresh: true})
			d.edits = slices.DeleteFunc(d.edits, func(e edit) bool { return lit.Pos() < e.from && e.from < lit.End() })
			d.replace(lit, name)
			return false
		})
	}
}

// captures reports whether a function literal uses something that stays local to the cell's statements.
func (d *draft) captures(lit *ast.FuncLit, lifted map[types.Object]bool) bool {
	for node := range ast.Preorder(lit) {
		if name, ok := node.(*ast.Ident); ok {
			object := d.first.Uses[name]
			local := object != nil && object.Pkg() == d.first.pkg && within(d.body, object.Pos())
			if local && !within(lit, object.Pos()) && !lifted[object] {
				return true
			}
		}
	}
	return false
}
