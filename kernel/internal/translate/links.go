package translate

import (
	"go/ast"
	"go/types"
	"iter"
	"slices"
	"strings"
)

// linkLibrary remembers the library's functions and types that the cell uses.
// A value may hold any type that those can make, and the linker would drop such
// a type, or its methods, from a later program that does not use them too.
func (d *draft) linkLibrary() {
	for node := range ast.Preorder(d.file) {
		switch node := node.(type) {
		case *ast.Ident:
			d.linkObject(node)
		case *ast.SelectorExpr:
			d.linkMethod(d.first.Selections[node])
		}
		if expr, ok := node.(ast.Expr); ok && d.first.Types[expr].IsValue() {
			d.linkType(d.first.TypeOf(expr))
		}
	}
}

func (d *draft) link(expr string) {
	if !slices.Contains(d.links, expr) {
		d.links = append(d.links, expr)
	}
	if name := "link " + expr; d.next.find(name) < 0 {
		d.define(item{kind: link, names: []string{name}, text: "var _ = " + expr, link: expr})
	}
}

func (d *draft) linkObject(name *ast.Ident) {
	object := d.first.Uses[name]
	if pkg, ok := object.(*types.PkgName); ok {
		d.linkVariables(pkg.Imported().Path())
	}
	if object == nil || object.Pkg() == nil || object.Parent() != object.Pkg().Scope() || object.Pkg().Path() == cellrunPath {
		return
	}
	expr, ours := name.Name, object.Pkg() == d.first.pkg
	if !ours {
		expr = d.qualify(object.Pkg()) + "." + expr
	}
	_, isFunc := object.(*types.Func)
	_, isVar := object.(*types.Var)
	switch instance, generic := d.first.Instances[name]; {
	case isFunc && generic:
		var args []string
		for arg := range instance.TypeArgs.Types() {
			text, ok := d.typeText(arg)
			if !ok {
				return
			}
			args = append(args, text)
		}
		d.link(expr + "[" + strings.Join(args, ", ") + "]")
	case isFunc && !ours:
		d.link(expr)
	case isVar && !ours:
		d.link("&" + expr)
	}
}

func (d *draft) linkMethod(selection *types.Selection) {
	if selection == nil || selection.Kind() == types.FieldVal || selection.Obj().Pkg() == d.first.pkg {
		return
	}
	if pkg := selection.Obj().Pkg(); pkg != nil && !isPrivate(pkg.Path()) {
		d.linkVariables(pkg.Path()) // the method may return one of them
	}
	receiver := selection.Recv()
	if _, ok := receiver.Underlying().(*types.Pointer); !ok && !types.IsInterface(receiver) {
		receiver = types.NewPointer(receiver)
	}
	if text, ok := d.typeText(receiver); ok {
		d.link("(" + text + ")." + selection.Obj().Name())
	}
}

func (d *draft) linkType(t types.Type) {
	switch t.(type) {
	case *types.Basic, *types.Tuple, *types.Signature:
	default:
		if text, ok := d.typeText(t); ok && !types.IsInterface(t) {
			d.link("(*" + text + ")(nil)")
		}
	}
}

// linkVariables names a package's errors and other shared pointers, so that a
// kept value has the very same ones and not copies.
func (d *draft) linkVariables(path string) {
	const fonts = "gonum.org/v1/plot/font" // every plot points to their cache
	if path == "gonum.org/v1/plot" || path == vizPath {
		d.linkVariables(fonts)
	}
	pkg, err := d.Packages.Import(path)
	if err != nil {
		return
	}
	for _, name := range pkg.Scope().Names() {
		if v, ok := pkg.Scope().Lookup(name).(*types.Var); ok && v.Exported() {
			if _, isPointer := v.Type().(*types.Pointer); isPointer || types.Identical(v.Type(), errorType) {
				d.link(d.qualify(pkg) + "." + name)
			}
		}
	}
}

func (d *draft) qualify(pkg *types.Package) string {
	if pkg == d.first.pkg {
		return ""
	}
	return d.Packages.alias(pkg.Path())
}

// typeText writes a type, and reports whether that is valid at package level.
func (d *draft) typeText(t types.Type) (text string, ok bool) {
	if !d.canName(t) {
		t = types.Unalias(t)
	}
	return types.TypeString(t, d.qualify), d.canName(t)
}

// canName reports whether a type, and every type in it, can be written at package level.
func (d *draft) canName(t types.Type) bool {
	switch t := t.(type) {
	case *types.Basic:
		return t.Kind() != types.Invalid && t.Kind() != types.UnsafePointer && t.Info()&types.IsUntyped == 0
	case interface {
		Obj() *types.TypeName
		TypeArgs() *types.TypeList
	}:
		return d.isVisible(t.Obj()) && all(t.TypeArgs().Types(), d.canName)
	case *types.Map:
		return d.canName(t.Key()) && d.canName(t.Elem())
	case interface{ Elem() types.Type }:
		return d.canName(t.Elem())
	case *types.Signature:
		canNameType := func(v *types.Var) bool { return d.canName(v.Type()) }
		return all(t.Params().Variables(), canNameType) && all(t.Results().Variables(), canNameType)
	case *types.Struct:
		return all(t.Fields(), func(field *types.Var) bool { return d.canNameMember(field) })
	case *types.Interface:
		return all(t.Methods(), func(method *types.Func) bool { return d.canNameMember(method) })
	}
	return false
}

func (d *draft) canNameMember(member types.Object) bool {
	return (member.Exported() || member.Pkg() == d.first.pkg) && d.canName(member.Type())
}

func all[T any](items iter.Seq[T], holds func(T) bool) bool {
	return !slices.ContainsFunc(slices.Collect(items), func(item T) bool { return !holds(item) })
}

// isVisible reports whether a cell may use a type's name. That includes the library's internal
// packages, since the path of the cells' module lies inside the library's.
func (d *draft) isVisible(name *types.TypeName) bool {
	switch pkg := name.Pkg(); pkg {
	case nil:
		return true
	case d.first.pkg:
		return name.Parent() == pkg.Scope()
	default:
		return name.Exported() && (!isPrivate(pkg.Path()) || strings.HasPrefix(pkg.Path(), module+"/internal/") ||
			strings.HasPrefix(pkg.Path(), module+"/kernel/internal/"))
	}
}
