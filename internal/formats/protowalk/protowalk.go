// Package protowalk walks and writes protocol buffers without generated code, and
// without copying. Malformed data is refused by way of package refuse.
package protowalk

import (
	"encoding/binary"
	"iter"
	"math"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/uintlab/uintlab/internal/formats/refuse"
)

// Field is one field of a message.
type Field struct {
	Number protowire.Number
	kind   protowire.Type
	value  []byte // as encoded, without its length
}

// mostParts bounds the nodes or weights of a graph, each of which takes far more memory than its bytes in the file.
const mostParts = 1 << 19

// Fields returns the fields of message in the order in which they are stored.
func Fields(message []byte) iter.Seq[Field] {
	return func(yield func(Field) bool) {
		for parts := 0; len(message) > 0; {
			number, kind, tag := protowire.ConsumeTag(message)
			intact(tag > 0 && kind != protowire.StartGroupType)
			size := protowire.ConsumeFieldValue(number, kind, message[tag:])
			intact(size > 0)
			f := Field{number, kind, message[tag:][:size]}
			if kind == protowire.BytesType {
				f.value, _ = protowire.ConsumeBytes(f.value)
				parts++
				if parts > mostParts {
					refuse.Now("a part of it lists more than %d nodes, weights or other parts", mostParts)
				}
			}
			if !yield(f) {
				return
			}
			message = message[tag+size:]
		}
	}
}

func intact(ok bool) {
	refuse.Unless(ok, "the data is cut short, damaged, or of another format")
}

// Find follows field numbers down through nested messages, and returns the last
// such field's content, or nil if there is none.
func Find(message []byte, path ...protowire.Number) []byte {
	for _, number := range path {
		var found []byte
		for f := range Fields(message) {
			if f.Number == number {
				found = f.Bytes()
			}
		}
		message = found
	}
	return message
}

// FindInt returns the last integer with the given field number, or otherwise if there is none.
func FindInt(message []byte, number protowire.Number, otherwise int) int {
	found := otherwise
	for f := range Fields(message) {
		if f.Number == number {
			found = f.Int()
		}
	}
	return found
}

// Bytes returns a string or a nested message.
func (f Field) Bytes() []byte {
	intact(f.kind == protowire.BytesType)
	return f.value
}

// Text returns a string.
func (f Field) Text() string { return string(f.Bytes()) }

// Int returns an integer.
func (f Field) Int() int {
	intact(f.kind == protowire.VarintType)
	v, _ := protowire.ConsumeVarint(f.value)
	return int(v)
}

// Ints appends the integers of a repeated field, packed or not, to list.
func (f Field) Ints(list []int) []int {
	intact(f.kind == protowire.VarintType || f.kind == protowire.BytesType)
	for rest := f.value; len(rest) > 0; {
		v, size := protowire.ConsumeVarint(rest)
		intact(size > 0)
		list, rest = append(list, int(v)), rest[size:]
	}
	return list
}

// Fixed appends the bytes of a repeated float or double, packed or not, to list.
// The first piece is shared with the message, and never written to.
func (f Field) Fixed(list []byte) []byte {
	intact(f.kind != protowire.VarintType)
	if list == nil {
		return f.value[:len(f.value):len(f.value)]
	}
	return append(list, f.value...)
}

// Floats appends the numbers of a repeated float, packed or not, to list.
func (f Field) Floats(list []float64) []float64 {
	raw := f.Fixed(nil)
	intact(len(raw)%4 == 0)
	for ; len(raw) > 0; raw = raw[4:] {
		list = append(list, float64(math.Float32frombits(binary.LittleEndian.Uint32(raw))))
	}
	return list
}

// Message is a protocol buffer being written. Its methods append a field.
type Message []byte

// Int appends an integer.
func (m Message) Int(number protowire.Number, v int) Message {
	return protowire.AppendVarint(protowire.AppendTag(m, number, protowire.VarintType), uint64(v))
}

// Float appends a float32.
func (m Message) Float(number protowire.Number, v float32) Message {
	return protowire.AppendFixed32(protowire.AppendTag(m, number, protowire.Fixed32Type), math.Float32bits(v))
}

// Bytes appends raw bytes or a nested message.
func (m Message) Bytes(number protowire.Number, v []byte) Message {
	return protowire.AppendBytes(protowire.AppendTag(m, number, protowire.BytesType), v)
}

// Text appends a string.
func (m Message) Text(number protowire.Number, v string) Message { return m.Bytes(number, []byte(v)) }

// Field appends a field of another message.
func (m Message) Field(f Field) Message {
	if f.kind == protowire.BytesType {
		return m.Bytes(f.Number, f.value)
	}
	return append(protowire.AppendTag(m, f.Number, f.kind), f.value...)
}

// Replace returns a copy of message in which renew has replaced each nested message with the given number.
func Replace(message []byte, number protowire.Number, renew func([]byte) []byte) []byte {
	var copied Message
	for f := range Fields(message) {
		if f.Number == number {
			f.value = renew(f.Bytes())
		}
		copied = copied.Field(f)
	}
	return copied
}
