package strictjson

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/uintlab/uintlab/internal/support/slice"
	"github.com/uintlab/uintlab/internal/support/words"
)

// Keys returns the keys of the object that text holds, each with its value unread. It says where text is not JSON.
func Keys(text []byte) (keys map[string]json.RawMessage, err error) {
	err = json.Unmarshal(text, &keys)
	if wrong, ok := errors.AsType[*json.SyntaxError](err); ok {
		return nil, notJSON(text, wrong)
	} else if err != nil {
		return nil, errors.New("it must be one JSON object, in braces")
	}
	return keys, nil
}

func notJSON(text []byte, wrong *json.SyntaxError) error {
	line := 1 + bytes.Count(text[:max(wrong.Offset-1, 0)], []byte("\n"))
	if strings.HasPrefix(wrong.Error(), "unexpected end") {
		return fmt.Errorf("line %d: the JSON is cut short", line)
	}
	return fmt.Errorf("line %d: this is not JSON: %w", line, wrong)
}

// Unmarshal reads text into the zero value that a pointer points to. An interface there that holds
// a pointer is read into that; an empty one takes a string or a number.
func Unmarshal(text []byte, into any, names Words) error {
	if wrong, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(text, new(json.RawMessage))); ok {
		return notJSON(text, wrong)
	}
	r := &reader{Decoder: json.NewDecoder(bytes.NewReader(text)), text: text, names: names}
	r.UseNumber()
	err := r.value(reflect.ValueOf(into).Elem())
	if err == nil {
		return nil
	}
	place := fmt.Sprint("line ", r.line())
	if len(r.path) > 0 {
		slices.Reverse(r.path)
		place += ", " + words.Clip(strings.TrimPrefix(strings.Join(r.path, ""), "."), 200)
	}
	return fmt.Errorf("%s: %w", place, err)
}

type reader struct {
	*json.Decoder
	text  []byte
	names Words
	path  []string // of an error, the innermost first
	// So many lines end before the offset counted.
	lines   int
	counted int64
}

func (r *reader) line() int {
	r.lines, r.counted = r.lines+bytes.Count(r.text[r.counted:r.InputOffset()], []byte("\n")), r.InputOffset()
	return r.lines + 1
}

func (r *reader) token() json.Token {
	token, _ := r.Token() // the text is known to be JSON
	return token
}

func (r *reader) value(v reflect.Value) error { return r.starting(r.token(), v) }

// starting reads a value whose first token has been read.
func (r *reader) starting(token json.Token, v reflect.Value) error {
	switch kind := v.Kind(); {
	case kind == reflect.Interface && !v.IsNil():
		return r.starting(token, v.Elem().Elem())
	case token == nil && (kind == reflect.Pointer || kind == reflect.Slice || kind == reflect.Map):
		return nil
	case kind == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		return r.starting(token, v.Elem())
	case token == json.Delim('[') && (kind == reflect.Slice || kind == reflect.Array):
		return r.list(v)
	case token == json.Delim('{') && kind == reflect.Map:
		return r.table(v)
	case token == json.Delim('{') && kind == reflect.Struct:
		return r.object(v)
	case r.scalar(token, v):
		return nil
	}
	return fmt.Errorf("expected %s, and found %s", r.expected(v.Type()), found(token))
}

// scalar sets v, and reports whether the token is one of its values.
func (r *reader) scalar(token json.Token, v reflect.Value) bool {
	text, isText := token.(string)
	digits, _ := token.(json.Number)
	number, err := digits.Float64()
	digits = json.Number(strings.TrimSuffix(string(digits), ".0")) // as Python writes a whole number that was a float
	switch names, kind := r.names[v.Type()], v.Kind(); {
	case names != nil:
		v.SetUint(uint64(max(slices.Index(names, text), 0)))
		return slices.Contains(names, text)
	case isDuration(v.Type()):
		v.SetInt(int64(math.Round(number * float64(time.Second))))
		return err == nil && math.Abs(number) <= time.Duration(math.MaxInt64).Seconds()
	case kind == reflect.Bool:
		v.SetBool(token == true)
		return token == true || token == false
	case isText && (kind == reflect.String || kind == reflect.Interface):
		v.Set(reflect.ValueOf(text).Convert(v.Type()))
		return true
	case kind == reflect.Interface:
		v.Set(reflect.ValueOf(number))
	case v.CanInt():
		whole, err := digits.Int64()
		v.SetInt(whole)
		return err == nil && !v.OverflowInt(whole)
	case v.CanUint():
		whole, err := strconv.ParseUint(string(digits), 10, 64)
		v.SetUint(whole)
		return err == nil && !v.OverflowUint(whole)
	case v.CanFloat():
		if text == infinity || text == negativeInfinity || text == notANumber {
			number, err = strconv.ParseFloat(text, 64)
		}
		v.SetFloat(number)
	default:
		return false
	}
	return err == nil
}

func (r *reader) expected(of reflect.Type) string {
	switch zero, kind := reflect.Zero(of), of.Kind(); {
	case r.names[of] != nil:
		return "one of " + strings.Join(r.names[of], ", ")
	case zero.CanFloat() || isDuration(of):
		return "a number"
	case zero.CanInt() || zero.CanUint():
		return "a whole number"
	case kind == reflect.Bool:
		return "true or false"
	case kind == reflect.String:
		return "a string"
	case kind == reflect.Interface:
		return "a number or a string"
	case kind == reflect.Slice || kind == reflect.Array:
		return "a list"
	}
	return "an object"
}

func found(token json.Token) string {
	switch token {
	case nil:
		return "null"
	case json.Delim('['):
		return "a list"
	case json.Delim('{'):
		return "an object"
	}
	if text, ok := token.(string); ok {
		return fmt.Sprintf("%.40q", text)
	}
	return fmt.Sprintf("%.40s", fmt.Sprint(token))
}

func (r *reader) list(v reflect.Value) error {
	read := reflect.New(reflect.SliceOf(v.Type().Elem())).Elem()
	read.Set(reflect.MakeSlice(read.Type(), 0, 0))
	for i := 0; r.More(); i++ {
		read.Grow(1)
		read.SetLen(i + 1)
		if err := r.value(read.Index(i)); err != nil {
			r.path = append(r.path, fmt.Sprintf("[%d]", i))
			return err
		}
	}
	if r.token(); v.Kind() == reflect.Array && read.Len() != v.Len() {
		return fmt.Errorf("expected a list of %d, and found one of %d", v.Len(), read.Len())
	}
	v.Set(read.Slice3(0, read.Len(), read.Len()).Convert(v.Type()))
	return nil
}

// pairs reads the rest of an object, of which member reads each value. It returns the keys.
func (r *reader) pairs(member func(key string) error) (map[string]bool, error) {
	seen := map[string]bool{}
	for r.More() {
		key := r.token().(string)
		if seen[key] {
			return nil, fmt.Errorf("the key %.40q is given twice", key)
		}
		seen[key] = true
		if err := member(key); err != nil {
			return nil, err
		}
	}
	r.token()
	return seen, nil
}

func (r *reader) under(key string, v reflect.Value) error {
	err := r.value(v)
	if err != nil {
		r.path = append(r.path, "."+key)
	}
	return err
}

func (r *reader) table(v reflect.Value) error {
	v.Set(reflect.MakeMap(v.Type()))
	_, err := r.pairs(func(key string) error {
		entry := reflect.New(v.Type().Elem()).Elem()
		err := r.under(key, entry)
		v.SetMapIndex(reflect.ValueOf(key), entry)
		return err
	})
	return err
}

// ErrUnknownKey is wrapped by the error for a key that no field has.
var ErrUnknownKey = errors.New("there is no key")

func (r *reader) object(v reflect.Value) error {
	fields, err := Fields(v.Type())
	if err != nil {
		return err
	}
	if at := slices.IndexFunc(fields, func(f Field) bool { return isLine(f.Type) }); at >= 0 {
		v.FieldByIndex(fields[at].index).SetInt(int64(r.line()))
		fields = slices.Concat(fields[:at], fields[at+1:])
	}
	seen, err := r.pairs(func(key string) error {
		if at := slices.IndexFunc(fields, func(f Field) bool { return f.Key == key }); at >= 0 {
			return r.under(key, v.FieldByIndex(fields[at].index))
		}
		return fmt.Errorf("%w %.40q; %s", ErrUnknownKey, key, words.Suggest(key, slice.Map(fields, func(f Field) string { return f.Key })))
	})
	for _, f := range fields {
		if err == nil && !f.Optional && !seen[f.Key] {
			err = fmt.Errorf("the key %q is missing", f.Key)
		}
	}
	return err
}
