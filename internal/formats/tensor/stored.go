package tensor

import (
	"encoding/binary"
	"math"

	"github.com/uintlab/uintlab/internal/formats/refuse"
	"github.com/uintlab/uintlab/internal/graph"
)

// Element is a way to store one number, least significant byte first.
type Element struct {
	Type    string // as VNN-LIB and NumPy spell it
	Width   int
	Integer bool
	Format  graph.Format         // of arithmetic on it
	Read    func([]byte) float64 // of one element
}

// The element types. Only 64-bit integers beyond 2^53 are not read exactly.
var (
	Float32  = Element{"float32", 4, false, graph.Float32, readFloat32}
	Float64  = Element{"float64", 8, false, graph.Float64, func(b []byte) float64 { return math.Float64frombits(binary.LittleEndian.Uint64(b)) }}
	Float16  = Element{"float16", 2, false, graph.Float16, readFloat16}
	BFloat16 = Element{"bfloat16", 2, false, graph.BFloat16, func(b []byte) float64 { return readFloat32([]byte{0, 0, b[0], b[1]}) }}
	Int8     = Element{"int8", 1, true, graph.Real, func(b []byte) float64 { return float64(int8(b[0])) }}
	Int16    = Element{"int16", 2, true, graph.Real, func(b []byte) float64 { return float64(int16(binary.LittleEndian.Uint16(b))) }}
	Int32    = Element{"int32", 4, true, graph.Real, func(b []byte) float64 { return float64(int32(binary.LittleEndian.Uint32(b))) }}
	Int64    = Element{"int64", 8, true, graph.Int64, func(b []byte) float64 { return float64(int64(binary.LittleEndian.Uint64(b))) }}
	Uint8    = Element{"uint8", 1, true, graph.Real, func(b []byte) float64 { return float64(b[0]) }}
	Bool     = Element{"bool", 1, true, graph.Real, func(b []byte) float64 { return float64(b[0]) }}
	Uint16   = Element{"uint16", 2, true, graph.Real, func(b []byte) float64 { return float64(binary.LittleEndian.Uint16(b)) }}
	Uint32   = Element{"uint32", 4, true, graph.Real, func(b []byte) float64 { return float64(binary.LittleEndian.Uint32(b)) }}
	Uint64   = Element{"uint64", 8, true, graph.Int64, func(b []byte) float64 { return float64(binary.LittleEndian.Uint64(b)) }}
)

func readFloat32(b []byte) float64 {
	return float64(math.Float32frombits(binary.LittleEndian.Uint32(b)))
}

func readFloat16(b []byte) float64 {
	bits := binary.LittleEndian.Uint16(b)
	sign, exponent, fraction := 1-2*float64(bits>>15), int(bits>>10&31), float64(bits&1023)
	switch {
	case exponent == 0:
		return sign * math.Ldexp(fraction, -24)
	case exponent < 31:
		return sign * math.Ldexp(1024+fraction, exponent-25)
	case fraction == 0:
		return math.Inf(int(sign))
	}
	return math.NaN()
}

// Span returns the least and the greatest float64 that the type holds.
func (e Element) Span() (least, most float64) {
	below := func(v float64) float64 { return math.Floor(math.Nextafter(v, 0)) }
	switch values := math.Ldexp(1, 8*e.Width); {
	case !e.Integer:
		return -e.Format.Greatest(), e.Format.Greatest()
	case e.Type == Bool.Type:
		return 0, 1
	case e.Read(e.Pack([]int{-1})) < 0:
		return -values / 2, below(values / 2)
	default:
		return 0, below(values)
	}
}

func (e Element) within(least, most float64) bool {
	lo, hi := e.Span()
	return least <= lo && hi <= most
}

// Holds reports whether v is a value of the type.
func (e Element) Holds(v float64) bool {
	least, most := e.Span()
	return least <= v && v <= most && e.Format.Nearest(v) == v && (!e.Integer || v == math.Floor(v))
}

// Describe returns what a file says of a tensor of this type.
func (e Element) Describe(name string, shape []int) graph.Tensor {
	t := graph.Tensor{Name: name, Type: e.Type, Shape: shape, Size: Count(shape), Integer: e.Integer}
	if e.Integer {
		t.Least, t.Greatest = e.Span()
	} else {
		t.Format = e.Format
	}
	return t
}

// Pack returns the bytes of elements that a file lists as integers or bit patterns.
func (e Element) Pack(values []int) []byte {
	raw := make([]byte, 0, len(values)*e.Width+8)
	for _, v := range values {
		raw = binary.LittleEndian.AppendUint64(raw, uint64(v))[:len(raw)+e.Width]
	}
	return raw
}

// Decode reads a matrix of the given rows and columns, and returns its transpose:
// the elements in their stored order if rows is 1. Transposing here spares a
// second copy of each weight matrix.
func (e Element) Decode(raw []byte, rows, cols int) []float64 {
	data := e.zerosFor(raw, rows*cols)
	if rows == 1 || cols == 1 {
		e.fill(data, raw, e.Width)
		return data
	}
	const band = 32 // rows read side by side, few enough to stay in the cache
	for top := 0; top < rows; top += band {
		for c := range cols {
			e.fill(data[c*rows+top:c*rows+min(top+band, rows)], raw[(top*cols+c)*e.Width:], cols*e.Width)
		}
	}
	return data
}

func (e Element) zerosFor(raw []byte, count int) []float64 {
	refuse.Unless(len(raw) == count*e.Width, "%d bytes are stored where %d values need %d", len(raw), count, count*e.Width)
	return make([]float64, count)
}

// NearlyAllZeros judges by a sample whether many values have so few others that most pages hold none.
func (e Element) NearlyAllZeros(raw []byte) bool {
	const many, samples, mostOthers = 1 << 18, 1021, 4
	count, others := len(raw)/e.Width, 0
	if count < many {
		return false
	}
	for k := range samples {
		if e.Read(raw[e.Width*k*(count/samples):]) != 0 {
			others++
		}
	}
	return others <= mostOthers
}

// DecodeSparse is Decode, but writes no zeros, since a page that is never written takes no memory.
// A zero loses its sign, so this is only for the factor of a sum of products.
func (e Element) DecodeSparse(raw []byte, rows, cols int) []float64 {
	data := e.zerosFor(raw, rows*cols)
	for r := range rows {
		for c := range cols {
			if v := e.Read(raw[e.Width*(r*cols+c):]); v != 0 {
				data[c*rows+r] = v
			}
		}
	}
	return data
}

// fill reads elements that lie step bytes apart.
func (e Element) fill(data []float64, raw []byte, step int) {
	if e.Width == 4 && !e.Integer { // the common case, without a call for each element
		for i := range data {
			data[i] = readFloat32(raw[i*step : i*step+4])
		}
		return
	}
	for i := range data {
		data[i] = e.Read(raw[i*step:])
	}
}
