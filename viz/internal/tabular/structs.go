package tabular

import (
	"fmt"
	"reflect"
	"regexp"
	"slices"

	"github.com/uintlab/uintlab/internal/support/card"
	"github.com/uintlab/uintlab/uint"
)

// OfStructs tabulates a slice of structs. A field that is a plain struct gives
// a column for each of its own fields, and one that is a slice is left out.
func OfStructs(v any) (*card.Table, bool) {
	list := reflect.ValueOf(v)
	if list.Kind() != reflect.Slice || list.Type().Elem().Kind() != reflect.Struct {
		return nil, false
	}
	t := &card.Table{Rows: make([][]any, list.Len())}
	addColumn := func(name string, index []int) {
		t.Columns = append(t.Columns, name)
		for r := range t.Rows {
			t.Rows[r] = append(t.Rows[r], list.Index(r).FieldByIndex(index).Interface())
		}
	}
	var addColumns func(of reflect.Type, prefix string, index []int)
	addColumns = func(of reflect.Type, prefix string, index []int) {
		for field := range of.Fields() {
			name, at := prefix+spaced(field.Name), append(slices.Clone(index), field.Index...)
			switch kind := field.Type.Kind(); {
			case !field.IsExported() || kind == reflect.Slice || kind == reflect.Pointer:
			case kind == reflect.Struct && field.Anonymous && !hasEnds(field.Type):
				addColumns(field.Type, prefix, at)
			case kind == reflect.Struct && !field.Type.Implements(reflect.TypeFor[fmt.Stringer]()):
				addColumns(field.Type, name+" ", at)
			default:
				addColumn(name, at)
			}
		}
	}
	if of := list.Type().Elem(); hasEnds(of) {
		addColumn(of.Name(), nil)
	} else {
		addColumns(of, "", nil)
	}
	return t, true
}

// hasEnds reports whether a type is a bracket or an interval. Those stay in one cell, which rounds each end in its own direction.
func hasEnds(of reflect.Type) bool {
	return of == reflect.TypeFor[uint.Bracket]() || of == reflect.TypeFor[uint.Interval]()
}

// spaced turns "ModelBytes" into "Model Bytes", which can wrap.
func spaced(name string) string {
	return regexp.MustCompile(`(\p{Ll})(\p{Lu})`).ReplaceAllString(name, "$1 $2")
}
