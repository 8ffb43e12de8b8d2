// Package strictjson writes Go values as JSON and reads them back whole, for files that must outlast a release.
//
// It differs from encoding/json in what it keeps and in what it refuses. A number that is not finite is one of
// the strings "Infinity", "-Infinity" and "NaN", an enumeration is a word, and a time.Duration is in seconds.
// A key that is unknown, repeated or missing is an error, which has its line.
//
// A field's key is its name in snake case, unless its json tag gives another. Only a field that is
// tagged omitzero may be missing. The fields of an embedded struct stand among those of the outer one.
package strictjson

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode"
)

// Words has the name of each value of some enumerations, from zero on.
type Words map[reflect.Type][]string

// Line is the type of a field that is not stored. Reading sets it to the line on which its object starts.
type Line int

// A Field is a field of a struct, as it is stored.
type Field struct {
	Key      string
	Type     reflect.Type
	Optional bool
	index    []int
}

var knownFields sync.Map // from a reflect.Type to its []Field

// Fields lists the fields of a struct. It refuses one that would lose any.
func Fields(of reflect.Type) ([]Field, error) {
	if known, ok := knownFields.Load(of); ok {
		return known.([]Field), nil
	}
	var fields []Field
	for i := range of.NumField() {
		f := of.Field(i)
		key, option, _ := strings.Cut(f.Tag.Get("json"), ",")
		own := []Field{{Key: cmp.Or(key, snakeCase(f.Name)), Type: f.Type, Optional: option == "omitzero"}}
		if !f.IsExported() {
			return nil, fmt.Errorf("the field %s of %s cannot be stored, as it is not exported", f.Name, of)
		} else if f.Anonymous && f.Tag == "" && f.Type.Kind() == reflect.Struct {
			var err error
			if own, err = Fields(f.Type); err != nil {
				return nil, err
			}
		}
		for _, field := range own {
			if slices.ContainsFunc(fields, func(other Field) bool { return other.Key == field.Key }) {
				return nil, fmt.Errorf("%s has two fields with the key %q", of, field.Key)
			}
			field.index = append([]int{i}, field.index...)
			fields = append(fields, field)
		}
	}
	knownFields.Store(of, fields)
	return fields, nil
}

func snakeCase(name string) string {
	var key strings.Builder
	for i, letter := range name {
		if i > 0 && unicode.IsUpper(letter) && !unicode.IsUpper(rune(name[i-1])) {
			key.WriteByte('_')
		}
		key.WriteRune(unicode.ToLower(letter))
	}
	return key.String()
}

func isLine(of reflect.Type) bool { return of == reflect.TypeFor[Line]() }

func isDuration(of reflect.Type) bool { return of == reflect.TypeFor[time.Duration]() }

// The numbers that JSON lacks, as Python's float and JavaScript's Number read them.
const (
	infinity         = "Infinity"
	negativeInfinity = "-Infinity"
	notANumber       = "NaN"
)
