package translate

import (
	"context"
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/uintlab/uintlab/internal/support/slice"
)

var lastWord = regexp.MustCompile(`[\pL\pN_]*$`)

// Complete returns the start of a name that ends at the cursor, a byte offset, and the names that it may become.
func (n *Notebook) Complete(ctx context.Context, code string, cursor int) (typed string, matches []string) {
	const mark = "typed__0" // there may be no letter yet
	typed = lastWord.FindString(code[:cursor])
	start := cursor - len(typed)
	s := n.sight(ctx, code[:start]+mark+code[cursor:], start, start+len(mark))
	if s == nil {
		return typed, nil
	}
	for _, name := range s.choices() {
		if !generated.MatchString(name) && strings.HasPrefix(strings.ToLower(Tidy(name)), strings.ToLower(typed)) {
			matches = append(matches, Tidy(name))
		}
	}
	slices.Sort(matches)
	return typed, slices.Compact(matches)
}

// choices lists the names that may stand where the name does.
func (s *sighting) choices() (names []string) {
	switch parent := s.parents[len(s.parents)-1].(type) {
	case *ast.SelectorExpr:
		if parent.Sel == s.name {
			return s.members(parent.X)
		}
	case *ast.CompositeLit:
		names = s.visible(s.first.TypeOf(parent), fieldsOf(s.first.TypeOf(parent), map[types.Type]bool{}))
	}
	innermost := s.first.pkg.Scope().Innermost(s.name.Pos())
	for scope := innermost; scope != nil; scope = scope.Parent() {
		for _, name := range scope.Names() {
			if _, object := innermost.LookupParent(name, s.name.Pos()); object != nil {
				names = append(names, name)
			}
		}
	}
	s.Packages.candidates("")
	return slices.Concat(names, slices.Collect(maps.Keys(s.next.imports)), slices.Collect(maps.Keys(s.Packages.byName)))
}

// members lists what may follow an expression and a dot.
func (s *sighting) members(x ast.Expr) []string {
	if name, ok := x.(*ast.Ident); ok {
		if pkg, ok := s.first.Uses[name].(*types.PkgName); ok {
			return slices.DeleteFunc(pkg.Imported().Scope().Names(), func(name string) bool { return !token.IsExported(name) })
		}
	}
	t := s.first.TypeOf(x)
	if t == nil {
		return nil
	}
	methods := slices.Concat(slices.Collect(types.NewMethodSet(t).Methods()), slices.Collect(types.NewMethodSet(types.NewPointer(t)).Methods()))
	names := slice.Map(methods, func(method *types.Selection) string { return method.Obj().Name() })
	return s.visible(t, append(names, fieldsOf(t, map[types.Type]bool{})...))
}

// visible keeps the members of a type that a cell can use.
func (s *sighting) visible(t types.Type, names []string) []string {
	return slices.DeleteFunc(names, func(name string) bool {
		member, _, _ := types.LookupFieldOrMethod(t, true, s.first.pkg, name)
		return member == nil
	})
}

// fieldsOf includes the fields of embedded structs.
func fieldsOf(t types.Type, seen map[types.Type]bool) (names []string) {
	if t == nil || seen[t] {
		return nil
	}
	seen[t] = true
	switch t := t.Underlying().(type) {
	case *types.Pointer:
		return fieldsOf(t.Elem(), seen)
	case *types.Struct:
		for field := range t.Fields() {
			if names = append(names, field.Name()); field.Embedded() {
				names = append(names, fieldsOf(field.Type(), seen)...)
			}
		}
	}
	return names
}
