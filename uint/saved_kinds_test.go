package uint

import (
	"flag"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/uintlab/uintlab/internal/support/strictjson"
)

// These are for the tests in package uint_test.
var (
	Store       = flag.Bool("store", false, "add the keys and the examples that testdata/results-1 lacks")
	ResultKinds = resultKinds
)

func TestEveryTypeThatEmbedsRunCanBeStored(t *testing.T) {
	embeds := map[string][]string{}
	for _, file := range Must(filepath.Glob("*.go")) {
		if strings.HasSuffix(file, "_test.go") {
			continue
		}
		for node := range ast.Preorder(Must(parser.ParseFile(token.NewFileSet(), file, nil, parser.SkipObjectResolution))) {
			if spec, ok := node.(*ast.TypeSpec); ok && spec.Name.IsExported() {
				embeds[spec.Name.Name] = embeddedIn(spec.Type)
			}
		}
	}
	var isResult func(name string) bool
	isResult = func(name string) bool {
		return slices.Contains(embeds[name], "Run") || slices.ContainsFunc(embeds[name], isResult)
	}
	results := slices.DeleteFunc(slices.Collect(maps.Keys(embeds)), func(name string) bool { return !isResult(name) })
	for _, r := range resultKinds() {
		results = slices.DeleteFunc(results, func(name string) bool { return name == reflect.TypeOf(r).Elem().Name() })
	}
	if len(results) > 0 || !isResult("Sweep") {
		t.Errorf("saved_kinds.go lacks a row and two methods for each of %v", results)
	}
}

func embeddedIn(of ast.Expr) (names []string) {
	if s, ok := of.(*ast.StructType); ok {
		for _, f := range s.Fields.List {
			if name, ok := f.Type.(*ast.Ident); ok && f.Names == nil {
				names = append(names, name.Name)
			}
		}
	}
	return names
}

// The examples have only the keys that their questions gave a value, so this list has every one.
func TestStoredKeysStay(t *testing.T) {
	const path = "testdata/results-1/keys.txt"
	offered := keysOf(t, "(model)", reflect.TypeFor[Info](), nil)
	for kind, r := range resultKinds() {
		offered = append(offered, keysOf(t, kind, reflect.TypeOf(r), nil)...)
	}
	for of, words := range storedWords() {
		for _, word := range words {
			if offered = append(offered, fmt.Sprintf("(%s) %s", words[0], word)); word == "" {
				t.Errorf("a %s has no word", of)
			}
		}
		if next := fmt.Sprint(reflect.ValueOf(len(words)).Convert(of)); !strings.HasPrefix(next, "invalid") {
			t.Errorf("the %s %q has no word in storedWords", of, next)
		}
	}
	listed := strings.FieldsFunc(string(Must(os.ReadFile(path))), func(r rune) bool { return r == '\n' })
	for _, line := range listed {
		if !slices.Contains(offered, line) {
			t.Errorf("users' files have %q, which would no longer load; give a field that you rename a json tag with its old key", line)
		}
	}
	added := slices.DeleteFunc(offered, func(line string) bool { return slices.Contains(listed, line) })
	if *Store {
		Must(0, os.WriteFile(path, []byte(strings.Join(slices.Sorted(slices.Values(slices.Concat(listed, added))), "\n")+"\n"), 0o644))
	} else if len(added) > 0 {
		t.Errorf("these keys are new: %q. Tag a field that earlier files lack with `json:\",omitzero\"`, and run: go test ./uint -run Stored -store", added)
	}
}

// keysOf has a line for each place in the JSON of a type that holds a number, a word or a string.
func keysOf(t *testing.T, place string, of reflect.Type, outer []reflect.Type) (lines []string) {
	switch kind, words := of.Kind(), storedWords()[of]; {
	case words != nil:
		return []string{fmt.Sprintf("%s (%s)", place, words[0])}
	case of == reflect.TypeFor[time.Duration]():
		return []string{place + " seconds"}
	case of == reflect.TypeFor[Info]() && outer != nil:
		return []string{place + " (model)"}
	case slices.Contains(outer, of):
		return []string{place + " (again)"}
	case kind == reflect.Pointer:
		return keysOf(t, place, of.Elem(), outer)
	case kind == reflect.Slice || kind == reflect.Array:
		return keysOf(t, place+"[]", of.Elem(), outer)
	case kind == reflect.Map && of.Key() == reflect.TypeFor[string]():
		return keysOf(t, place+"{}", of.Elem(), outer)
	case kind == reflect.Struct:
		fields, err := strictjson.Fields(of)
		if err != nil {
			t.Error(err)
		}
		for _, f := range fields {
			lines = append(lines, keysOf(t, place+"."+f.Key, f.Type, append(slices.Clip(outer), of))...)
		}
		return lines
	case of.PkgPath() != "" || kind > reflect.Float64 && kind != reflect.String:
		t.Errorf("%s is a %s, which cannot be stored; an enumeration needs its words in storedWords", place, of)
	}
	return []string{place + " " + of.Kind().String()}
}
