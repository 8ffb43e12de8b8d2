package strictjson

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Marshal returns v as JSON. A list of numbers or strings stands on one line, and so does an object that holds nothing deeper.
func Marshal(v any, words Words) ([]byte, error) {
	w := &writer{words: words}
	w.value(reflect.ValueOf(v), 0)
	return w.text, w.err
}

// A writer keeps its first error, and then writes nothing more.
type writer struct {
	words Words
	text  []byte
	err   error
}

// deepest stops a value that holds itself.
const deepest = 1000

func (w *writer) value(v reflect.Value, depth int) {
	switch kind := v.Kind(); {
	case w.err != nil:
	case depth > deepest:
		w.err = fmt.Errorf("it is nested over %d deep", deepest)
	case isNil(v):
		w.text = append(w.text, "null"...)
	case w.words[v.Type()] != nil:
		if names := w.words[v.Type()]; v.Uint() < uint64(len(names)) {
			w.string(names[v.Uint()])
		} else {
			w.err = fmt.Errorf("%d is no %s", v.Uint(), v.Type().Name())
		}
	case isDuration(v.Type()):
		w.number(time.Duration(v.Int()).Seconds())
	case kind == reflect.Pointer || kind == reflect.Interface:
		w.value(v.Elem(), depth)
	case kind == reflect.Bool:
		w.text = strconv.AppendBool(w.text, v.Bool())
	case kind == reflect.String:
		w.string(v.String())
	case v.CanInt():
		w.text = strconv.AppendInt(w.text, v.Int(), 10)
	case v.CanUint():
		w.text = strconv.AppendUint(w.text, v.Uint(), 10)
	case v.CanFloat():
		w.number(v.Float())
	case kind == reflect.Slice || kind == reflect.Array:
		w.members("[]", v.Len(), depth, isFlat(v), func(i int) { w.value(v.Index(i), depth+1) })
	case kind == reflect.Map && v.Type().Key() == reflect.TypeFor[string]():
		keys := v.MapKeys()
		slices.SortFunc(keys, func(a, b reflect.Value) int { return strings.Compare(a.String(), b.String()) })
		w.members("{}", len(keys), depth, false, func(i int) { w.pair(keys[i].String(), v.MapIndex(keys[i]), depth) })
	case kind == reflect.Struct:
		w.object(v, depth)
	default:
		w.err = fmt.Errorf("a %s cannot be stored", v.Type())
	}
}

func isNil(v reflect.Value) bool {
	switch v.Kind() {
	case reflect.Pointer, reflect.Interface, reflect.Slice, reflect.Map:
		return v.IsNil()
	}
	return !v.IsValid()
}

func isScalar(of reflect.Type) bool {
	return of.Kind() <= reflect.Float64 || of.Kind() == reflect.String
}

// isFlat reports whether v is a scalar, or holds only scalars.
func isFlat(v reflect.Value) bool {
	switch {
	case isNil(v):
		return true
	case v.Kind() == reflect.Slice || v.Kind() == reflect.Array:
		return isScalar(v.Type().Elem())
	case v.Kind() == reflect.Struct:
		fields, _ := Fields(v.Type()) // writing it meets the error
		return !slices.ContainsFunc(fields, func(f Field) bool { return !isScalar(f.Type) })
	}
	return isScalar(v.Type())
}

func (w *writer) object(v reflect.Value, depth int) {
	var fields []Field
	fields, w.err = Fields(v.Type())
	fields = slices.DeleteFunc(slices.Clone(fields), func(f Field) bool { return isLine(f.Type) || f.Optional && v.FieldByIndex(f.index).IsZero() })
	oneLine := !slices.ContainsFunc(fields, func(f Field) bool { return !isFlat(v.FieldByIndex(f.index)) })
	w.members("{}", len(fields), depth, oneLine, func(i int) { w.pair(fields[i].Key, v.FieldByIndex(fields[i].index), depth) })
}

func (w *writer) pair(key string, v reflect.Value, depth int) {
	w.string(key)
	w.text = append(w.text, ": "...)
	w.value(v, depth+1)
}

func (w *writer) members(brackets string, n, depth int, oneLine bool, member func(i int)) {
	w.text = append(w.text, brackets[0])
	for i := range n {
		if i > 0 {
			w.text = append(w.text, ',')
		}
		if !oneLine {
			w.newLine(depth + 1)
		} else if i > 0 {
			w.text = append(w.text, ' ')
		}
		member(i)
	}
	if !oneLine && n > 0 {
		w.newLine(depth)
	}
	w.text = append(w.text, brackets[1])
}

func (w *writer) newLine(depth int) {
	w.text = append(append(w.text, '\n'), strings.Repeat("  ", depth)...)
}

func (w *writer) number(v float64) {
	switch {
	case math.IsNaN(v):
		w.string(notANumber)
	case math.IsInf(v, 1):
		w.string(infinity)
	case math.IsInf(v, -1):
		w.string(negativeInfinity)
	default:
		w.text = strconv.AppendFloat(w.text, v, 'g', -1, 64)
	}
}

func (w *writer) string(s string) {
	text := bytes.NewBuffer(w.text)
	encoder := json.NewEncoder(text)
	encoder.SetEscapeHTML(false) // formulas are full of < and &
	_ = encoder.Encode(s)        // a string always can be
	w.text = bytes.TrimSuffix(text.Bytes(), []byte("\n"))
}
