package snapshot

import (
	"fmt"
	"hash/fnv"
	"io"
	"reflect"
	"strings"
	"sync"
	"unsafe"
)

// A typeID means the same type in every program that has it.
type typeID struct {
	Name   string
	Layout uint64 // changes when the type, or one inside it, is declared differently
}

func identify(t reflect.Type) typeID {
	hash := fnv.New64a()
	describe(hash, t, map[reflect.Type]bool{})
	return typeID{t.String(), hash.Sum64()}
}

func describe(w io.Writer, t reflect.Type, seen map[reflect.Type]bool) {
	fmt.Fprintln(w, t.PkgPath(), t.String(), t.Kind(), t.Size())
	if seen[t] {
		return
	}
	seen[t] = true
	if t.Kind() == reflect.Struct {
		for i := range t.NumField() {
			fmt.Fprintln(w, t.Field(i).Name)
			describe(w, t.Field(i).Type, seen)
		}
	}
	if t.Kind() == reflect.Map {
		describe(w, t.Key(), seen)
	}
	if hasElem(t) {
		describe(w, t.Elem(), seen)
	}
}

func hasElem(t reflect.Type) bool {
	k := t.Kind()
	return k == reflect.Pointer || k == reflect.Slice || k == reflect.Array || k == reflect.Map
}

// lookUp returns the type in this program, or nil.
func (id typeID) lookUp() reflect.Type {
	for _, t := range linkedTypes()[id.Name] {
		if identify(t) == id {
			return t
		}
	}
	return nil
}

// The runtime keeps this entry point for packages outside it (go.dev/issue/67401).
//
//go:linkname typelinks reflect.typelinks
func typelinks() (sections []unsafe.Pointer, offsets [][]int32)

// linkedTypes lists the program's types by name. The linker's table has the
// unnamed ones, among which is a pointer to each named one.
var linkedTypes = sync.OnceValue(func() map[string][]reflect.Type {
	byName, seen := map[string][]reflect.Type{}, map[reflect.Type]bool{}
	sections, offsets := typelinks()
	for i, section := range sections {
		for _, offset := range offsets[i] {
			var holder any // its first word is its type
			*(*unsafe.Pointer)(unsafe.Pointer(&holder)) = unsafe.Add(section, offset)
			for t := reflect.TypeOf(holder); !seen[t]; t = t.Elem() {
				seen[t], byName[t.String()] = true, append(byName[t.String()], t)
				if !hasElem(t) {
					break
				}
			}
		}
	}
	return byName
})

// A shape is how the values of a type are copied.
type shape struct {
	flat    bool    // they are copied byte by byte
	fields  []field // of a struct
	refusal string  // if they cannot be copied, what they are in words
}

type field struct {
	typ    reflect.Type
	offset uintptr
}

// These look like data, but stand for something that the process owns.
var owned = map[string]string{
	"os.file":          "an open file",
	"internal/poll.FD": "an open file or connection",
	"unique.Handle":    "a unique.Handle, as a netip.Addr does",
	"os.Process":       "a process",
	"sync.Map":         "a sync.Map", // its keys are placed by a hash that differs in each process
	"time.Timer":       "a timer",
	"time.Ticker":      "a timer",
	"reflect.rtype":    "a reflect.Type",
}

var shapes sync.Map

func shapeOf(t reflect.Type) *shape {
	if s, ok := shapes.Load(t); ok {
		return s.(*shape)
	}
	name, _, _ := strings.Cut(t.Name(), "[")
	s := &shape{refusal: owned[t.PkgPath()+"."+name]}
	switch k := t.Kind(); {
	case s.refusal != "":
	case k == reflect.Struct:
		s.fields, s.flat = fieldsOf(t)
	case k == reflect.Array:
		s.flat = t.Len() == 0 || shapeOf(t.Elem()).flat
	default:
		s.flat = k <= reflect.Complex128
	}
	shapes.Store(t, s)
	return s
}

func fieldsOf(t reflect.Type) (fields []field, flat bool) {
	switch last := t.NumField() - 1; {
	case t == reflect.TypeFor[sync.Pool](): // a pool may always come back empty
		maker, _ := t.FieldByName("New")
		return []field{{maker.Type, maker.Offset}}, false
	case t.PkgPath() == "sync/atomic" && strings.HasPrefix(t.Name(), "Pointer["):
		return []field{{t.Field(0).Type.Elem(), t.Field(last).Offset}}, false // the first field has the real type
	}
	flat = true
	for i := range t.NumField() {
		f := t.Field(i)
		fields, flat = append(fields, field{f.Type, f.Offset}), flat && shapeOf(f.Type).flat
	}
	return fields, flat
}
