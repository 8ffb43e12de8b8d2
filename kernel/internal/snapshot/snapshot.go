// Package snapshot carries variables from one process to the next, as each cell is
// a program of its own.
//
// It copies the memory itself: unexported fields, cycles, slices that overlap
// and pointers into the middle of other values all come back as they were.
// Variables that share memory go into one file, so that a cell reads only the
// files of the variables that it uses. The files last as long as one kernel, whose
// cells are all built from the same sources, so they need no format version.
package snapshot

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/gob"
	"fmt"
	"hash/crc32"
	"io"
	"maps"
	"os"
	"reflect"
	"slices"
)

// Variables holds a pointer to each variable, by name.
type Variables map[string]any

// Linked names the things that belong to the program and not to a variable.
// A function, or a pointer such as io.EOF, is kept by its name here. A nil
// pointer only makes the linker keep its type.
type Linked map[string]any

// A Group is a file of variables that share memory.
type Group struct {
	File      string
	Variables []string
	Linked    []string // the names that a program must link to read it
	Dynamic   bool     // it has types that do not follow from those of its variables
}

// An image is the head of a group's file. The blocks' data follow in their
// order, as gob would copy large arrays several times. A checksum ends the file:
// the decoder writes through raw pointers, and must see only what Save wrote.
type image struct {
	Types  []typeID
	Blocks map[int]block
	Roots  map[string]root
}

// A root is a variable. One of no size has a negative block.
type root struct{ Type, Block int }

// A block is one allocation: Count values of a type, or a map with Count entries.
type block struct {
	Type  int
	Count int
	IsMap bool
	Size  int // of data
	data  []byte
}

// Save writes the variables to new files in dir. It leaves out those that hold
// something which cannot outlive the process, and says what that is. If it fails
// it leaves no file, so that a full disk has room to report that.
func Save(dir string, variables Variables, linked Linked) (groups []Group, refused map[string]string, err error) {
	heap := scan(variables, linked)
	refused = map[string]string{}
	var parts []*part
	owner := make([]*part, len(heap.spans))
	for _, name := range slices.Sorted(maps.Keys(variables)) {
		r := heap.root(reflect.ValueOf(variables[name]))
		reached := reach(r.Block, func(i int) []int { return heap.spans[i].edges })
		if bad := slices.IndexFunc(reached, func(i int) bool { return heap.spans[i].refusal != "" }); bad >= 0 {
			refused[name] = heap.spans[reached[bad]].refusal
			continue
		}
		p := &part{roots: map[string]root{name: r}}
		for _, i := range reached {
			p.claim(i, owner)
		}
		parts = append(parts, p)
	}
	for _, p := range parts {
		if len(p.roots) > 0 {
			group, err := p.write(dir, heap)
			groups = append(groups, group)
			if err != nil {
				for _, g := range groups {
					_ = os.Remove(g.File)
				}
				return nil, nil, err
			}
		}
	}
	return groups, refused, nil
}

// A part is a group that is still being collected.
type part struct {
	roots map[string]root
	spans []int
}

// claim adds span i to p, along with all of the part that had it before.
func (p *part) claim(i int, owner []*part) {
	switch other := owner[i]; other {
	case p:
	case nil:
		owner[i], p.spans = p, append(p.spans, i)
	default:
		for _, j := range other.spans {
			owner[j] = p
		}
		maps.Copy(p.roots, other.roots)
		p.spans, *other = append(p.spans, other.spans...), part{}
	}
}

func (p *part) write(dir string, h *heap) (Group, error) {
	img := image{Types: h.types, Blocks: map[int]block{}, Roots: p.roots}
	var linked []string
	dynamic := false
	for _, i := range p.spans {
		img.Blocks[i] = h.spans[i].block
		linked, dynamic = append(linked, h.spans[i].linked...), dynamic || h.spans[i].dynamic
	}
	slices.Sort(linked)
	file, err := os.CreateTemp(dir, "values-")
	if err != nil {
		return Group{}, err
	}
	err = cmp.Or(img.write(file), file.Close())
	return Group{File: file.Name(), Variables: slices.Sorted(maps.Keys(p.roots)), Linked: slices.Compact(linked), Dynamic: dynamic}, err
}

func (img image) write(file *os.File) error {
	sum := crc32.NewIEEE()
	w := bufio.NewWriter(io.MultiWriter(file, sum))
	err := gob.NewEncoder(w).Encode(img)
	for _, i := range slices.Sorted(maps.Keys(img.Blocks)) {
		_, _ = w.Write(img.Blocks[i].data) // Flush reports the first error
	}
	if err := cmp.Or(err, w.Flush()); err != nil {
		return err
	}
	_, err = file.Write(sum.Sum(nil))
	return err
}

// reach lists the blocks that can be reached from first, if that is one.
func reach(first int, edges func(int) []int) []int {
	if first < 0 {
		return nil
	}
	reached, seen := []int{first}, map[int]bool{first: true}
	for next := 0; next < len(reached); next++ {
		for _, i := range edges(reached[next]) {
			if !seen[i] {
				seen[i], reached = true, append(reached, i)
			}
		}
	}
	return reached
}

// Load sets the variables from their group's file. One that needs a type or a
// function which has since changed is left zero, and stale says which.
func Load(path string, variables Variables, linked Linked) (stale map[string]string, err error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	content, err := checked(file)
	if err != nil {
		return nil, err
	}
	var img image
	if err = gob.NewDecoder(content).Decode(&img); err == nil {
		stale, err = restore(img, content, variables, linked)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return stale, nil
}

// checked returns what comes before a file's checksum, if that fits it.
func checked(file *os.File) (*bufio.Reader, error) {
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	sum, end := crc32.NewIEEE(), info.Size()-crc32.Size
	_, err = io.CopyBuffer(sum, io.LimitReader(file, end), make([]byte, min(1<<18, info.Size()+1)))
	if stored, _ := io.ReadAll(file); err == nil && !bytes.Equal(stored, sum.Sum(nil)) {
		err = fmt.Errorf("%s is not as it was written", file.Name())
	}
	return bufio.NewReader(io.NewSectionReader(file, 0, end)), err
}
