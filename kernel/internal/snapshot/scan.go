package snapshot

import (
	"cmp"
	"reflect"
	"slices"
	"sort"
	"unsafe"
)

// A span is memory that a pointer, a slice or a map leads to.
type span struct {
	start unsafe.Pointer
	elem  reflect.Type // for a map, the map's type
	count int
	table reflect.Value // the map, if it is one

	block   block
	edges   []int    // the spans that this one points to
	linked  []string // the linked names that it holds
	dynamic bool     // it holds an interface, or points into a value of another type
	refusal string   // what it holds that cannot be kept
}

func (s *span) size() uintptr {
	if s.table.IsValid() {
		return 1
	}
	return s.elem.Size() * uintptr(s.count)
}

func (s *span) end() uintptr { return uintptr(s.start) + s.size() }

// A heap is all the memory that some variables can reach, in address order.
type heap struct {
	spans []*span
	seen  map[spanKey]bool
	names map[nameKey]string // of the linked functions and pointers
	types []typeID
	index map[reflect.Type]int // into types
}

type spanKey struct {
	start unsafe.Pointer
	elem  reflect.Type
	count int
}

type nameKey struct {
	address uintptr
	typ     reflect.Type // nil for a function, which may be held under any func type
}

// scan encodes the memory twice. The first pass only finds the spans, since a
// pointer cannot be written before the spans that overlap have been merged.
func scan(variables Variables, linked Linked) *heap {
	h := &heap{seen: map[spanKey]bool{}, names: map[nameKey]string{}, index: map[reflect.Type]int{}}
	for name, value := range linked {
		if v := reflect.ValueOf(value); v.Kind() == reflect.Func {
			h.names[nameKey{address: v.Pointer()}] = name
		} else if v.Kind() == reflect.Pointer && !v.IsNil() {
			h.names[nameKey{v.Pointer(), v.Type()}] = name
		}
	}
	for _, pointer := range variables {
		v := reflect.ValueOf(pointer)
		h.add(&span{start: v.UnsafePointer(), elem: v.Type().Elem(), count: 1})
	}
	for next := 0; next < len(h.spans); next++ {
		(&encoder{heap: h, span: h.spans[next], finding: true}).encodeSpan()
	}
	h.merge()
	for _, s := range h.spans {
		(&encoder{heap: h, span: s}).encodeSpan()
	}
	return h
}

func (h *heap) add(s *span) {
	if key := (spanKey{s.start, s.elem, s.count}); s.size() > 0 && !h.seen[key] {
		h.seen[key], h.spans = true, append(h.spans, s)
	}
}

// merge makes one span of those that overlap. Either one holds the others, or
// they are slices of one array.
func (h *heap) merge() {
	slices.SortFunc(h.spans, func(a, b *span) int {
		return cmp.Or(cmp.Compare(uintptr(a.start), uintptr(b.start)), cmp.Compare(b.size(), a.size()))
	})
	var merged []*span
	for _, s := range h.spans {
		if len(merged) == 0 || merged[len(merged)-1].end() <= uintptr(s.start) {
			merged = append(merged, s)
		} else if last := merged[len(merged)-1]; s.end() > last.end() {
			last.extend(s)
		}
	}
	h.spans = merged
}

func (s *span) extend(by *span) {
	for s.elem.Kind() == reflect.Array {
		s.elem = s.elem.Elem()
	}
	size := by.end() - uintptr(s.start)
	if size%s.elem.Size() != 0 {
		s.refusal = "memory that is used as two types"
	}
	s.count = int(size / s.elem.Size())
}

// find returns the span that holds p, or -1.
func (h *heap) find(p unsafe.Pointer) int {
	i := sort.Search(len(h.spans), func(i int) bool { return h.spans[i].end() > uintptr(p) })
	if i == len(h.spans) || uintptr(h.spans[i].start) > uintptr(p) {
		return -1
	}
	return i
}

func (h *heap) typeIndex(t reflect.Type) int {
	i, ok := h.index[t]
	if !ok {
		i = len(h.types)
		h.index[t], h.types = i, append(h.types, identify(t))
	}
	return i
}

func (h *heap) root(pointer reflect.Value) root {
	r := root{Type: h.typeIndex(pointer.Type().Elem()), Block: -1}
	if pointer.Type().Elem().Size() > 0 {
		r.Block = h.find(pointer.UnsafePointer())
	}
	return r
}
