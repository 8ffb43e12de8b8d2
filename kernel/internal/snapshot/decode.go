package snapshot

import (
	"encoding/binary"
	"io"
	"maps"
	"reflect"
	"slices"
	"unsafe"

	"github.com/uintlab/uintlab/internal/support/slice"
)

// A place is the memory that a block is restored into.
type place struct {
	start unsafe.Pointer // for a map, what a map value points to
	elem  reflect.Type
	table reflect.Value
	edges []int
	stale string // the type or function that it needs and the program lacks
}

// A decoder fills one place.
type decoder struct {
	ids    []typeID
	types  []reflect.Type // nil where the program lacks the type
	places map[int]*place
	linked Linked

	place *place
	data  []byte
}

// restore makes every block first and then fills them, so order does not matter.
func restore(img image, data io.Reader, variables Variables, linked Linked) (stale map[string]string, _ error) {
	d := &decoder{ids: img.Types, places: map[int]*place{}, linked: linked}
	d.types = slice.Map(img.Types, typeID.lookUp)
	stale = map[string]string{}
	homes := map[int]unsafe.Pointer{}
	for name, pointer := range variables {
		v, id := reflect.ValueOf(pointer), img.Roots[name]
		if identify(v.Type().Elem()) != img.Types[id.Type] {
			stale[name] = img.Types[id.Type].Name
		} else if id.Block >= 0 {
			homes[id.Block] = v.UnsafePointer()
		}
	}
	for i, b := range img.Blocks {
		d.places[i] = d.allocate(b, homes[i])
	}
	for _, i := range slices.Sorted(maps.Keys(img.Blocks)) {
		if err := d.fill(d.places[i], img.Blocks[i], data); err != nil {
			return nil, err
		}
	}
	for name, pointer := range variables {
		reached := reach(img.Roots[name].Block, func(i int) []int { return d.places[i].edges })
		if bad := slices.IndexFunc(reached, func(i int) bool { return d.places[i].stale != "" }); bad >= 0 {
			stale[name] = d.places[reached[bad]].stale
			reflect.ValueOf(pointer).Elem().SetZero()
		}
	}
	return stale, nil
}

func (d *decoder) allocate(b block, home unsafe.Pointer) *place {
	p := &place{start: home, elem: d.types[b.Type]}
	switch {
	case p.elem == nil:
		p.stale = d.ids[b.Type].Name
	case b.IsMap:
		p.table = reflect.MakeMapWithSize(p.elem, b.Count)
		p.start = p.table.UnsafePointer()
	case home == nil:
		p.start = reflect.MakeSlice(reflect.SliceOf(p.elem), b.Count, b.Count).UnsafePointer()
	}
	return p
}

// fill reads a block. One with no pointers goes straight into its place.
func (d *decoder) fill(p *place, b block, from io.Reader) error {
	if p.stale == "" && !b.IsMap && shapeOf(p.elem).flat {
		_, err := io.ReadFull(from, unsafe.Slice((*byte)(p.start), b.Size))
		return err
	}
	d.place, d.data = p, make([]byte, b.Size)
	if _, err := io.ReadFull(from, d.data); err != nil {
		return err
	}
	switch {
	case p.stale != "":
	case b.IsMap:
		for i := 0; i < b.Count && p.stale == ""; i++ {
			p.table.SetMapIndex(d.fresh(p.elem.Key()), d.fresh(p.elem.Elem()))
		}
	case isRow(p.elem):
		d.rows(p.elem.Elem(), unsafe.Slice((*row)(p.start), b.Count))
	default:
		d.values(p.elem, p.start, b.Count)
	}
	return nil
}

func (d *decoder) number() int {
	n, size := binary.Uvarint(d.data)
	d.data = d.data[size:]
	return int(n)
}

func (d *decoder) bytes(n int) (b []byte) {
	b, d.data = d.data[:n], d.data[n:]
	return b
}

func (d *decoder) fresh(t reflect.Type) reflect.Value {
	v := reflect.New(t)
	d.value(t, v.UnsafePointer())
	return v.Elem()
}

func (d *decoder) values(t reflect.Type, p unsafe.Pointer, count int) {
	for i := range count {
		d.value(t, unsafe.Add(p, uintptr(i)*t.Size()))
	}
}

func (d *decoder) value(t reflect.Type, p unsafe.Pointer) {
	switch shape := shapeOf(t); {
	case d.place.stale != "": // the rest of the block cannot be read
	case shape.flat:
		copy(unsafe.Slice((*byte)(p), t.Size()), d.bytes(int(t.Size())))
	case t.Kind() == reflect.Struct:
		for _, f := range shape.fields {
			d.value(f.typ, unsafe.Add(p, f.offset))
		}
	case t.Kind() == reflect.Array:
		d.values(t.Elem(), p, t.Len())
	case t.Kind() == reflect.String:
		*(*string)(p) = string(d.bytes(d.number()))
	default:
		if tag := d.number(); tag != isNil {
			d.reference(reflect.NewAt(t, p).Elem(), tag)
		}
	}
}

func (d *decoder) reference(v reflect.Value, tag int) {
	switch {
	case v.Kind() == reflect.Interface:
		if held := d.types[tag-1]; held != nil {
			d.set(v, d.fresh(held), held.String())
		} else {
			d.place.stale = d.ids[tag-1].Name
		}
	case tag == isNamed:
		name := string(d.bytes(d.number()))
		d.set(v, reflect.ValueOf(d.linked[name]), name)
	case v.Kind() == reflect.Slice:
		start := d.address(tag)
		length, capacity := d.number(), d.number()
		if start != nil {
			v.Set(reflect.SliceAt(v.Type().Elem(), start, capacity).Slice(0, length))
		}
	default: // a pointer or a map: one word
		*(*unsafe.Pointer)(v.Addr().UnsafePointer()) = d.address(tag)
	}
}

func (d *decoder) set(v, to reflect.Value, name string) {
	if to.IsValid() && to.Type().AssignableTo(v.Type()) {
		v.Set(to)
	} else {
		d.place.stale = name
	}
}

// address returns nil for a block that could not be made.
func (d *decoder) address(tag int) unsafe.Pointer {
	if tag == isEmpty {
		return unsafe.Pointer(new([0]uint64))
	}
	i, offset := d.number(), d.number()
	d.place.edges = append(d.place.edges, i)
	if d.places[i].start == nil {
		return nil
	}
	return unsafe.Add(d.places[i].start, offset)
}
