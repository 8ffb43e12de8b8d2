package translate

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"
	"strings"
)

// An earlier is a kept variable whose name the cell declares again.
type earlier struct {
	item
	as   string // its name in this program
	read bool   // a statement reads it first
}

// liftVariables makes package-level variables of those at the top of the cell,
// and returns them. `x := f()` becomes `x__7 := f(); x = x__7`. Where one name
// has several types in turn, only the last is lifted.
func (d *draft) liftVariables() (lifted map[types.Object]bool) {
	lifted, d.earlier = map[types.Object]bool{}, map[string]earlier{}
	last := map[string]types.Object{}
	for _, stmt := range d.statements {
		for _, name := range declaredBy(stmt) {
			last[name.Name] = d.first.Defs[name]
		}
	}
	for _, stmt := range d.statements {
		for _, name := range declaredBy(stmt) {
			if object := d.first.Defs[name]; object == last[name.Name] {
				d.declareVariable(object)
			}
		}
	}
	for _, stmt := range d.statements {
		for _, name := range declaredBy(stmt) {
			object, local := d.first.Defs[name], d.freshName(name.Name)
			d.replace(name, local)
			if d.next.gone[name.Name] == "" && types.Identical(object.Type(), last[name.Name].Type()) {
				lifted[object] = true
				d.insert(stmt.End(), "; "+name.Name+" = "+local)
			} else {
				d.rename(object, local)
				d.insert(stmt.End(), "; _ = "+local)
			}
		}
	}
	return lifted
}

func (d *draft) declareVariable(object types.Object) {
	name := object.Name()
	typ, ok := d.typeText(object.Type())
	if i := d.next.find(name); i >= 0 && d.dormant[name] == "" {
		old := d.first.pkg.Scope().Lookup(name)
		e := earlier{item: d.next.items[i], as: name}
		if !types.Identical(old.Type(), object.Type()) {
			e.as = d.freshName(name)
		}
		e.read = d.rename(old, e.as)
		d.earlier[name] = e
		if e.read && e.as != name {
			d.define(item{kind: entry, names: []string{e.as}, text: strings.Replace(e.text, "var "+name, "var "+e.as, 1)})
		}
	}
	if ok {
		d.define(item{kind: variable, names: []string{name}, text: "var " + name + " " + typ, fresh: true})
		return
	}
	d.next.forget(name)
	d.next.gone[name] = "its type is private to a package, so it cannot be kept"
	d.notes = append(d.notes, Tidy(fmt.Sprintf("%s cannot be kept for later cells: its type, %s, is private", name, typ)))
}

// valueAndError returns the two sides of a statement such as `v, err := f()`, and nil for any other.
func (d *draft) valueAndError(stmt ast.Stmt) (name *ast.Ident, call ast.Expr) {
	if assign, ok := stmt.(*ast.AssignStmt); ok && len(assign.Lhs) == 2 {
		name, _ = assign.Lhs[0].(*ast.Ident)
		call = assign.Rhs[0]
	} else if specs := varSpecs(stmt); specs != nil && len(specs[0].Names) == 2 && len(specs[0].Values) > 0 {
		name, call = specs[0].Names[0], specs[0].Values[0]
	}
	if results := resultsOf(d.first.TypeOf(call)); name == nil || results.Len() != 2 || !endsInError(results) {
		return nil, nil
	}
	return name, call
}

// noteErrors lets the program say why a variable is nil.
func (d *draft) noteErrors() {
	for _, stmt := range d.statements {
		if _, call := d.valueAndError(stmt); call != nil {
			d.insert(call.Pos(), d.Packages.alias(cellrunPath)+".Noted(")
			d.insert(call.End(), ")")
		}
	}
}

// noteAssignments lets the program tell which variables it has got to, and from which call.
func (d *draft) noteAssignments(lifted map[types.Object]bool) {
	for _, stmt := range d.statements {
		first, _ := d.valueAndError(stmt)
		names := slices.DeleteFunc(declaredBy(stmt), func(name *ast.Ident) bool { return name == first || !lifted[d.first.Defs[name]] })
		if object := d.first.Defs[first]; object != nil && !lifted[object] { // the name's last declaration is still to come
			first = ast.NewIdent("_")
		}
		if first != nil {
			names = slices.Insert(names, 0, first)
		}
		for _, name := range names {
			d.insert(stmt.End(), fmt.Sprintf("; %s.Assigned(%q)", d.Packages.alias(cellrunPath), name.Name))
		}
	}
}

// rename changes a variable's name in the statements, and reports whether they use it.
func (d *draft) rename(variable types.Object, to string) (used bool) {
	for name, object := range d.first.Uses {
		if object == variable && within(d.body, name.Pos()) {
			used = true
			d.replace(name, to)
		}
	}
	return used
}

// takeFlags makes package-level declarations of the statements that declare flags.
func (d *draft) takeFlags() {
	d.statements = slices.DeleteFunc(d.statements, func(stmt ast.Stmt) bool {
		specs := varSpecs(stmt)
		if specs == nil || !d.isFlag(specs[0]) {
			return false
		}
		delete(d.declared, specs[0].Names[0].Name)
		d.define(item{kind: flagVariable, names: namesOf(specs[0]), text: "var " + d.render(stmt.Pos(), stmt.End()), fresh: true})
		return true
	})
}

// isFlag recognises `var n = flag.Int(...)`. Cells for plain GoNB count on it
// being declared anew in every program, for %args to set.
func (d *draft) isFlag(spec *ast.ValueSpec) bool {
	if len(spec.Values) != 1 {
		return false
	}
	call, ok := spec.Values[0].(*ast.CallExpr)
	if !ok {
		return false
	}
	selector, ok := call.Fun.(*ast.SelectorExpr)
	if !ok {
		return false
	}
	f, ok := d.first.Uses[selector.Sel].(*types.Func)
	return ok && f.Pkg() != nil && f.Pkg().Path() == "flag" && f.Signature().Recv() == nil && f.Signature().Params().Len() == 3
}
