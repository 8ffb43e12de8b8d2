package translate

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"slices"
	"strconv"
	"strings"

	"github.com/uintlab/uintlab/internal/support/slice"
)

// A draft is one cell on its way to a program.
type draft struct {
	*Notebook
	cell    *Cell
	number  int
	next    memory            // what the notebook will remember if the cell succeeds
	guards  guards            // shared by all drafts of the cell
	dormant map[string]string // earlier declarations that do not compile now, and why

	fset *token.FileSet
	*source
	first      *checked        // the cell as it stands
	statements []ast.Stmt      // at its top level
	moves      []move          // that put those in order
	declared   map[string]bool // the variables that those declare

	earlier map[string]earlier // the variables that the cell declares again
	shows   types.Type         // of the last expression, if it has one value to show
	shown   string             // that expression, if it is a name
	links   []string           // what the cell uses of the library
	notes   []string
}

// infer checks the cell as it stands, and finds the packages that it means.
func (d *draft) infer() []CompileError {
	d.fset = token.NewFileSet()
	if errs := d.readImports(); errs != nil {
		return errs
	}
	var header strings.Builder
	fmt.Fprintf(&header, "import %s %q\n", d.Packages.alias(cellrunPath), cellrunPath)
	for _, it := range ofKind(d.next.items, bareImport) {
		header.WriteString(it.text + "\n")
	}
	for imported := map[string]bool{}; ; {
		var err error
		if d.source, err = d.cell.parse(d.fset, d.number, header.String()); err != nil {
			return syntaxError(err)
		}
		if err := d.wrapCalls(); err != nil {
			return syntaxError(err)
		}
		d.makeRoom()
		if d.first, err = d.check(d.next.items, d.countsAtFirst, d.file); err != nil {
			return syntaxError(err)
		}
		before := len(imported) + len(d.guards)
		d.findGuards(d.first, d.body)
		for name, members := range d.unresolved() {
			if path := d.resolve(name, members); path != "" && !imported[name] {
				imported[name] = true
				fmt.Fprintf(&header, "import %s %q\n", name, path)
			}
		}
		if len(imported)+len(d.guards) == before && !d.moveVarUp() {
			return d.explain(d.first.errors)
		}
	}
}

// readImports remembers the cell's imports.
func (d *draft) readImports() []CompileError {
	file, err := parser.ParseFile(d.fset, "imports.go", "package main;"+start(d.number)+d.cell.imports, parser.SkipObjectResolution)
	if err != nil {
		return syntaxError(err)
	}
	for _, spec := range file.Imports {
		path, _ := strconv.Unquote(spec.Path.Value) // the parser has checked it
		pkg, err := d.Packages.Import(path)
		if err != nil {
			return []CompileError{newCompileError(d.fset.Position(spec.Path.Pos()), err.Error())}
		}
		name := pkg.Name()
		if spec.Name != nil {
			name = spec.Name.Name
		}
		switch name {
		case "_", ".":
			d.define(item{kind: bareImport, names: []string{name + "~" + path}, text: "import " + name + " " + spec.Path.Value})
		case "uint":
			d.next.imports[uintName] = path
		default:
			d.next.forget(name)
			d.next.imports[name] = path
		}
	}
	return nil
}

// define adds an item in place of whatever had its names.
func (d *draft) define(it item) {
	for _, name := range it.names {
		d.next.forget(name)
		delete(d.dormant, name)
	}
	if it.kind != link && it.kind != variable {
		it.needs = d.links
	}
	d.next.items = append(d.next.items, it)
}

// makeRoom lets the cell declare names again. Earlier declarations go. Earlier
// variables stay, as `x := x + 1` reads one, and each declaring statement opens
// a block in which it hides them.
func (d *draft) makeRoom() {
	for _, decl := range d.file.Decls {
		for _, name := range namesOf(decl) {
			d.next.forget(name)
		}
	}
	d.statements, d.declared = ungroup(d.body.Body.List), map[string]bool{}
	for _, move := range d.moves {
		stmt := d.statements[move.from]
		d.statements = slices.Insert(slices.Delete(d.statements, move.from, move.from+1), move.to, stmt)
	}
	block := d.body.Body
	block.List = nil
	for _, stmt := range d.statements {
		for _, name := range declaredBy(stmt) {
			d.declared[name.Name] = true
			if i := d.next.find(name.Name); i >= 0 && d.next.items[i].kind != variable {
				d.next.forget(name.Name)
			}
		}
		if len(declaredBy(stmt)) > 0 {
			inner := &ast.BlockStmt{Lbrace: stmt.Pos(), Rbrace: block.Rbrace}
			block.List, block = append(block.List, inner), inner
		}
		block.List = append(block.List, stmt)
	}
}

// ungroup makes a statement of each line of `var ( ... )`, so that each sees
// the ones before. The text of such a statement starts after the keyword.
func ungroup(statements []ast.Stmt) (list []ast.Stmt) {
	for _, stmt := range statements {
		if len(varSpecs(stmt)) == 0 {
			list = append(list, stmt)
		}
		for _, spec := range varSpecs(stmt) {
			list = append(list, &ast.DeclStmt{Decl: &ast.GenDecl{TokPos: spec.Pos(), Tok: token.VAR, Specs: []ast.Spec{spec}}})
		}
	}
	return list
}

type move struct{ from, to int }

// moveVarUp mends a var that uses a later one, which Go allows at package
// level, and so does plain GoNB. It gives up on a cycle.
func (d *draft) moveVarUp() bool {
	for _, err := range d.first.errors {
		user := slices.IndexFunc(d.statements, func(stmt ast.Stmt) bool { return within(stmt, err.Pos) && varSpecs(stmt) != nil })
		used := slices.IndexFunc(d.statements, func(stmt ast.Stmt) bool {
			return varSpecs(stmt) != nil && slices.Contains(namesOf(varSpecs(stmt)[0]), strings.TrimPrefix(err.Msg, "undefined: "))
		})
		if user >= 0 && used > user && len(d.moves) < 2*len(d.statements) {
			d.moves = append(d.moves, move{used, user})
			return true
		}
	}
	return false
}

// countsAtFirst reports whether an error of the first check fails the cell. It does not if the rewriting
// will mend it, or if it is in the body of a function, which cannot yet see the cell's variables.
func (d *draft) countsAtFirst(c *checked, err types.Error) bool {
	if err.Soft && strings.Contains(err.Msg, "not used") {
		return false
	}
	for _, decl := range slices.Concat(c.file.Decls, d.file.Decls) {
		if f, ok := decl.(*ast.FuncDecl); ok && f != d.body && f.Body != nil && within(f.Body, err.Pos) {
			return false
		}
	}
	if c.itemAt(err.Pos) == nil && !within(d.file, err.Pos) {
		return false
	}
	return !strings.HasSuffix(err.Msg, "is not used") || !slices.ContainsFunc(d.statements, func(stmt ast.Stmt) bool {
		expr, ok := stmt.(*ast.ExprStmt)
		return ok && within(expr, err.Pos) && !strings.Contains(d.text[d.offset(expr.Pos()):d.offset(err.Pos)], "{")
	})
}

// unresolved returns the undefined names that are used like packages, with their members.
func (d *draft) unresolved() map[string][]string {
	members := map[string][]string{}
	for node := range ast.Preorder(d.file) {
		if selector, ok := node.(*ast.SelectorExpr); ok {
			name, ok := selector.X.(*ast.Ident)
			if ok && d.first.Uses[name] == nil && !d.meansVariable(name) && d.first.pkg.Scope().Lookup(name.Name) == nil {
				members[name.Name] = append(members[name.Name], selector.Sel.Name)
			}
		}
	}
	return members
}

// meansVariable reports whether a name in one of the cell's functions is one of its variables.
func (d *draft) meansVariable(name *ast.Ident) bool {
	return d.declared[name.Name] && !within(d.body, name.Pos())
}

// resolve prefers the package that the name has meant before.
func (d *draft) resolve(name string, members []string) string {
	if d.next.imports[name] == "" {
		if path := d.Packages.guess(name, members); path != "" {
			d.next.imports[name] = path
		}
	}
	return d.next.imports[name]
}

// namesOf returns the names under which a declaration is remembered.
func namesOf(decl ast.Node) (names []string) {
	switch decl := decl.(type) {
	case *ast.FuncDecl:
		if decl.Recv == nil || len(decl.Recv.List) == 0 {
			return []string{decl.Name.Name}
		}
		receiver, _, _ := strings.Cut(strings.Trim(types.ExprString(decl.Recv.List[0].Type), "*()"), "[")
		return []string{receiver + "~" + decl.Name.Name}
	case *ast.GenDecl:
		for _, spec := range decl.Specs {
			names = append(names, namesOf(spec)...)
		}
	case *ast.TypeSpec:
		names = []string{decl.Name.Name}
	case *ast.ValueSpec:
		names = slice.Map(decl.Names, (*ast.Ident).String)
	}
	return names
}
