package snapshot

import (
	"reflect"
	"unsafe"
)

// A row is a slice whose elements hold no pointers. A table may have millions, so like rows that
// lie end to end are written as one run, and their memory as one block.
type row struct {
	start            unsafe.Pointer
	length, capacity int
}

func isRow(t reflect.Type) bool {
	return t.Kind() == reflect.Slice && shapeOf(t).refusal == "" && shapeOf(t.Elem()).flat && t.Elem().Size() > 0
}

func (e *encoder) rows(elem reflect.Type, rows []row) {
	for len(rows) > 0 {
		first, n := rows[0], 1
		stride := uintptr(first.capacity) * elem.Size()
		for n < len(rows) && rows[n].length == first.length && rows[n].capacity == first.capacity && uintptr(rows[n].start) == uintptr(first.start)+uintptr(n)*stride {
			n++
		}
		if e.number(n); first.start == nil {
			e.number(isNil)
		} else {
			e.link(&span{start: first.start, elem: elem, count: n * first.capacity})
			e.number(first.length)
			e.number(first.capacity)
		}
		rows = rows[n:]
	}
}

func (d *decoder) rows(elem reflect.Type, rows []row) {
	for len(rows) > 0 {
		n, tag := d.number(), d.number()
		if tag != isNil {
			start, length, capacity := d.address(tag), d.number(), d.number()
			for k := 0; k < n && start != nil; k++ {
				rows[k] = row{unsafe.Add(start, uintptr(k*capacity)*elem.Size()), length, capacity}
			}
		}
		rows = rows[n:]
	}
}
