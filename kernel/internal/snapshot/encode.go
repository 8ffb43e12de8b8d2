package snapshot

import (
	"encoding/binary"
	"reflect"
	"time"
	"unsafe"
)

// A reference starts with one of these.
const (
	isNil   = iota
	isEmpty // to memory of no size
	isNamed // a linked name follows
	inBlock // a block and an offset follow
)

// An encoder writes one span.
type encoder struct {
	*heap
	span    *span
	finding bool // only add the spans that this one points to
	data    []byte
}

// A span of rows may be several allocations that happen to lie end to end.
//
//go:nocheckptr
func (e *encoder) encodeSpan() {
	s := e.span
	switch {
	case s.table.IsValid():
		key, value := reflect.New(s.elem.Key()).Elem(), reflect.New(s.elem.Elem()).Elem()
		for entry := s.table.MapRange(); entry.Next(); {
			key.SetIterKey(entry)
			value.SetIterValue(entry)
			e.value(key.Type(), key.Addr().UnsafePointer())
			e.value(value.Type(), value.Addr().UnsafePointer())
		}
	case shapeOf(s.elem).flat:
		e.data = unsafe.Slice((*byte)(s.start), s.size())
	case isRow(s.elem):
		e.rows(s.elem.Elem(), unsafe.Slice((*row)(s.start), s.count))
	default:
		e.values(s.elem, s.start, s.count)
	}
	if !e.finding {
		s.block = block{Type: e.typeIndex(s.elem), Count: s.count, IsMap: s.table.IsValid(), Size: len(e.data), data: e.data}
	}
}

func (e *encoder) number(n int) { e.data = binary.AppendUvarint(e.data, uint64(n)) }

func (e *encoder) text(s string) {
	if !e.finding {
		e.number(len(s))
		e.data = append(e.data, s...)
	}
}

func (e *encoder) values(t reflect.Type, p unsafe.Pointer, count int) {
	for i := range count {
		e.value(t, unsafe.Add(p, uintptr(i)*t.Size()))
	}
}

func (e *encoder) value(t reflect.Type, p unsafe.Pointer) {
	if t == reflect.TypeFor[time.Time]() {
		// Its monotonic reading counts from the start of this process, and would mislead the next.
		wall := (*time.Time)(p).Round(0)
		p = unsafe.Pointer(&wall)
	}
	switch shape := shapeOf(t); {
	case shape.refusal != "":
		e.span.refusal = shape.refusal
	case shape.flat:
		e.data = append(e.data, unsafe.Slice((*byte)(p), t.Size())...)
	case t.Kind() == reflect.Struct:
		for _, f := range shape.fields {
			e.value(f.typ, unsafe.Add(p, f.offset))
		}
	case t.Kind() == reflect.Array:
		e.values(t.Elem(), p, t.Len())
	case t.Kind() == reflect.String:
		e.text(*(*string)(p))
	case *(*unsafe.Pointer)(p) == nil: // every other kind is nil when its first word is
		e.number(isNil)
	default:
		e.reference(reflect.NewAt(t, p).Elem())
	}
}

func (e *encoder) reference(v reflect.Value) {
	switch t := v.Type(); t.Kind() {
	case reflect.Pointer:
		if !e.name(nameKey{v.Pointer(), t}) {
			e.link(&span{start: v.UnsafePointer(), elem: t.Elem(), count: 1})
		}
	case reflect.Slice:
		e.link(&span{start: v.UnsafePointer(), elem: t.Elem(), count: v.Cap()})
		e.number(v.Len())
		e.number(v.Cap())
	case reflect.Map:
		e.link(&span{start: v.UnsafePointer(), elem: t, count: v.Len(), table: v})
	case reflect.Interface:
		e.span.dynamic = true
		held := reflect.New(v.Elem().Type())
		held.Elem().Set(v.Elem())
		e.number(1 + e.typeIndex(v.Elem().Type()))
		e.value(v.Elem().Type(), held.UnsafePointer())
	case reflect.Func:
		if !e.name(nameKey{address: v.Pointer()}) {
			e.span.refusal = "a closure or a bound method"
		}
	case reflect.Chan:
		e.span.refusal = "a channel"
	default:
		e.span.refusal = "an unsafe pointer"
	}
}

func (e *encoder) name(key nameKey) bool {
	name, ok := e.names[key]
	if ok {
		e.number(isNamed)
		e.text(name)
		e.span.linked = append(e.span.linked, name)
	}
	return ok
}

func (e *encoder) link(to *span) {
	switch {
	case e.finding:
		e.add(to)
	case to.size() == 0:
		e.number(isEmpty)
	case e.find(to.start) < 0:
		e.span.refusal = "something that a goroutine is still changing"
	default:
		i := e.find(to.start)
		e.span.edges = append(e.span.edges, i)
		e.span.dynamic = e.span.dynamic || to.elem != e.spans[i].elem
		e.number(inBlock)
		e.number(i)
		e.number(int(uintptr(to.start) - uintptr(e.spans[i].start)))
	}
}
