package apitest

import (
	"fmt"
	"math"
	"reflect"
)

// spoilt returns copies of a good value that each have one thing wrong.
// In a slice it spoils the length, and the first element.
func spoilt(good reflect.Value) []badValue {
	return append(spoil(good), badValue{" = its zero value", reflect.Zero(good.Type())})
}

type badValue struct {
	how   string
	value reflect.Value
}

func spoil(good reflect.Value) []badValue {
	switch good.Kind() {
	case reflect.Float64:
		return converted(good, math.NaN(), math.Inf(1), math.Inf(-1), -1, math.MaxFloat64, math.SmallestNonzeroFloat64)
	case reflect.Int, reflect.Int64:
		return converted(good, -1, math.MaxInt, math.MinInt)
	case reflect.Uint8:
		return converted(good, 200)
	case reflect.String:
		return converted(good, "<\xff$\n[+")
	case reflect.Slice:
		return spoilSlice(good)
	case reflect.Map:
		return spoilMap(good)
	case reflect.Struct:
		return spoilFields(good)
	case reflect.Pointer:
		if !good.IsNil() {
			return inside("", good.Elem(), func(bad reflect.Value) reflect.Value { return copyOf(bad).Addr() })
		}
	}
	return nil
}

func converted[T any](like reflect.Value, values ...T) (all []badValue) {
	for _, v := range values {
		all = append(all, badValue{fmt.Sprintf(" = %#v", v), reflect.ValueOf(v).Convert(like.Type())})
	}
	return all
}

// inside spoils a part of something, which put makes whole again.
func inside(place string, part reflect.Value, put func(reflect.Value) reflect.Value) (all []badValue) {
	for _, bad := range spoilt(part) {
		all = append(all, badValue{place + bad.how, put(bad.value)})
	}
	return all
}

func copyOf(v reflect.Value) reflect.Value {
	c := reflect.New(v.Type()).Elem()
	c.Set(v)
	return c
}

func spoilSlice(good reflect.Value) []badValue {
	empty := reflect.MakeSlice(good.Type(), 0, 0)
	if good.Len() == 0 {
		return []badValue{{" with a zero element", reflect.MakeSlice(good.Type(), 1, 1)}}
	}
	return append(inside("[0]", good.Index(0), func(bad reflect.Value) reflect.Value {
		return reflect.AppendSlice(reflect.Append(empty, bad), good.Slice(1, good.Len()))
	}), badValue{" empty", empty}, badValue{" too short", good.Slice(1, good.Len())}, badValue{" too long", reflect.Append(reflect.AppendSlice(empty, good), good.Index(0))})
}

func spoilMap(good reflect.Value) (all []badValue) {
	only := func(key, value reflect.Value) reflect.Value {
		m := reflect.MakeMap(good.Type())
		m.SetMapIndex(key, value)
		return m
	}
	for key, value := range good.Seq2() {
		all = append(all, inside(" key", key, func(bad reflect.Value) reflect.Value { return only(bad, value) })...)
		all = append(all, inside(" value", value, func(bad reflect.Value) reflect.Value { return only(key, bad) })...)
	}
	return all
}

func spoilFields(good reflect.Value) (all []badValue) {
	for field, value := range good.Fields() {
		if field.IsExported() {
			all = append(all, inside("."+field.Name, value, func(bad reflect.Value) reflect.Value {
				whole := copyOf(good)
				whole.FieldByIndex(field.Index).Set(bad)
				return whole
			})...)
		}
	}
	return all
}
