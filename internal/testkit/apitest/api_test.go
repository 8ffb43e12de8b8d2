package apitest

import (
	"flag"
	"fmt"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/uintlab/uintlab/uint"
)

const (
	module  = "github.com/uintlab/uintlab"
	listing = "internal/testkit/apitest/testdata/api.txt"
)

var update = flag.Bool("update", false, "write the API to "+listing)

// The listing makes a change to the API, or to a JSON field, show in review.
func TestTheListingShowsThePublicAPI(t *testing.T) {
	offered := slices.Compact(slices.Sorted(slices.Values(slices.Concat(publicAPI(), jsonFields("internal/support/card"), jsonFields("internal/formats/description"), jsonFields("cmd/uintlab")))))
	if *update {
		uint.Must(0, os.WriteFile(listing, []byte(strings.Join(offered, "\n")+"\n"), 0o644))
	}
	listed := strings.Split(strings.TrimSpace(string(uint.Must(os.ReadFile(listing)))), "\n")
	for _, line := range listed {
		if !slices.Contains(offered, line) {
			t.Errorf("removed: %s", line)
		}
	}
	for _, line := range offered {
		if !slices.Contains(listed, line) {
			t.Errorf("added: %s", line)
		}
	}
	if t.Failed() {
		t.Log("if the change is meant, run: go test ./internal/testkit/apitest -run Listing -update")
	}
}

// A build is the compiled module.
type build struct {
	public   []string // the import paths of the packages that another module can use
	importer types.Importer
}

var compiled = sync.OnceValue(func() (b build) {
	list := exec.Command("go", "list", "-export", "-deps", "-f", "{{.ImportPath}}\t{{.Name}}\t{{.Export}}", "./...")
	list.Stderr = os.Stderr
	files := map[string]string{}
	for line := range strings.Lines(string(uint.Must(list.Output()))) {
		fields := strings.Split(strings.TrimSuffix(line, "\n"), "\t")
		if files[fields[0]] = fields[2]; strings.HasPrefix(fields[0], module) && fields[1] != "main" && fields[1] != "kernel" && !isInternal(fields[0]) {
			b.public = append(b.public, fields[0])
		}
	}
	b.importer = importer.ForCompiler(token.NewFileSet(), "gc", func(name string) (io.ReadCloser, error) { return os.Open(files[name]) })
	return b
})

// publicAPI has a line for each public name, field and method. Those that need an internal type are the module's own.
func publicAPI() (lines []string) {
	for _, name := range compiled().public {
		scope := uint.Must(compiled().importer.Import(name)).Scope()
		for _, member := range scope.Names() {
			if token.IsExported(member) {
				lines = append(lines, declare(path.Base(name)+"."+member, scope.Lookup(member))...)
			}
		}
	}
	return slices.DeleteFunc(lines, func(line string) bool { return strings.Contains(line, hidden) })
}

func isInternal(importPath string) bool {
	return slices.Contains(strings.Split(importPath, "/"), "internal")
}

func declare(name string, object types.Object) []string {
	switch object := object.(type) {
	case *types.Const:
		return []string{fmt.Sprintf("%s const %s = %s", name, spell(object.Type()), object.Val().ExactString())}
	case *types.Var:
		return []string{name + " var " + spell(object.Type())}
	case *types.TypeName:
		return append(declareParts(name, object.Type().Underlying()), declareMethods(name, object.Type())...)
	}
	return []string{name + " " + spell(object.Type())}
}

func declareParts(name string, of types.Type) (lines []string) {
	switch of := of.(type) {
	case *types.Struct:
		for i := range of.NumFields() {
			if f := of.Field(i); f.Exported() {
				kind := map[bool]string{false: "field", true: "embedded"}[f.Embedded()]
				lines = append(lines, strings.TrimSpace(fmt.Sprintf("%s.%s %s %s %s", name, f.Name(), kind, spell(f.Type()), of.Tag(i))))
			}
		}
		return append(lines, name+" type struct")
	case *types.Interface:
		return []string{name + " type interface"}
	}
	return []string{name + " type " + spell(of)}
}

// declareMethods leaves out those that come from an embedded field, which has its own line.
func declareMethods(name string, of types.Type) (lines []string) {
	ofValue := types.NewMethodSet(of)
	for kind, set := range map[string]*types.MethodSet{"method": ofValue, "pointer method": types.NewMethodSet(types.NewPointer(of))} {
		for selected := range set.Methods() {
			m := selected.Obj()
			if m.Exported() && len(selected.Index()) == 1 && (set == ofValue || ofValue.Lookup(nil, m.Name()) == nil) {
				lines = append(lines, fmt.Sprintf("%s.%s %s %s", name, m.Name(), kind, strings.TrimPrefix(spell(m.Type()), "func")))
			}
		}
	}
	return lines
}

// hidden marks a type that a user could not name.
const hidden = "HIDDEN "

// spell writes a type without the names of parameters, which may change.
func spell(of types.Type) string {
	if alias, ok := of.(*types.Alias); ok && alias.Obj().Pkg() != nil && alias.Obj().Exported() && !isInternal(alias.Obj().Pkg().Path()) {
		return alias.Obj().Pkg().Name() + "." + alias.Obj().Name()
	}
	switch of := types.Unalias(of).(type) {
	case *types.Named:
		if o := of.Obj(); o.Pkg() != nil && (!o.Exported() || isInternal(o.Pkg().Path())) {
			return hidden + of.String()
		}
	case *types.Pointer:
		return "*" + spell(of.Elem())
	case *types.Slice:
		return "[]" + spell(of.Elem())
	case *types.Array:
		return fmt.Sprintf("[%d]%s", of.Len(), spell(of.Elem()))
	case *types.Map:
		return fmt.Sprintf("map[%s]%s", spell(of.Key()), spell(of.Elem()))
	case *types.Signature:
		text := "func"
		for p := range of.TypeParams().TypeParams() {
			text += fmt.Sprintf("[%s %s]", p, p.Constraint())
		}
		return strings.TrimSuffix(text+spellAll(of.Params(), of.Variadic())+" "+spellAll(of.Results(), false), " ()")
	}
	return types.TypeString(of, (*types.Package).Name)
}

func spellAll(list *types.Tuple, variadic bool) string {
	var spelt []string
	for v := range list.Variables() {
		spelt = append(spelt, spell(v.Type()))
	}
	if last := len(spelt) - 1; variadic {
		spelt[last] = "..." + strings.TrimPrefix(spelt[last], "[]")
	}
	return "(" + strings.Join(spelt, ", ") + ")"
}

// jsonFields has a line for each JSON tag in a folder. The stored examples pin where the fields stand.
func jsonFields(folder string) (lines []string) {
	for _, file := range uint.Must(filepath.Glob(folder + "/*.go")) {
		if strings.HasSuffix(file, "_test.go") {
			continue
		}
		for node := range ast.Preorder(uint.Must(parser.ParseFile(token.NewFileSet(), file, nil, 0))) {
			if f, ok := node.(*ast.Field); ok && f.Tag != nil {
				if tag := reflect.StructTag(strings.Trim(f.Tag.Value, "`")).Get("json"); tag != "" {
					lines = append(lines, fmt.Sprintf("JSON of %s: %s %s", folder, tag, jsonType(f.Type)))
				}
			}
		}
	}
	return lines
}

func jsonType(of ast.Expr) string {
	switch of := of.(type) {
	case *ast.StarExpr:
		return jsonType(of.X)
	case *ast.ArrayType:
		return "[]" + jsonType(of.Elt)
	case *ast.Ident:
		if types.Universe.Lookup(of.Name) != nil {
			return of.Name
		}
	}
	return "object"
}
