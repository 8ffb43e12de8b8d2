package onnx

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/uintlab/uintlab/internal/formats/protowalk"
	"github.com/uintlab/uintlab/internal/formats/refuse"
	"github.com/uintlab/uintlab/internal/formats/tensor"
	"github.com/uintlab/uintlab/internal/support/files"
)

// stored is a TensorProto, which is decoded only once it is needed.
type stored struct {
	name     string
	shape    []int
	code     int
	raw      []byte
	listed   []int
	strings  []string
	external bool
	entries  map[string]string // where external data is
	marked   []byte            // if set, float64s that stand in for the data
}

func parseTensor(data []byte) *stored {
	s := &stored{}
	for f := range protowalk.Fields(data) {
		switch f.Number {
		case tensorDims:
			s.shape = f.Ints(s.shape)
		case tensorType:
			s.code = f.Int()
		case tensorName:
			s.name = f.Text()
		case tensorRaw, tensorFloats, tensorDoubles:
			s.raw = f.Fixed(s.raw)
		case tensorInt32s, tensorInt64s, tensorUint64s:
			s.listed = f.Ints(s.listed)
		case tensorStrings:
			s.strings = append(s.strings, f.Text())
		case tensorLocation:
			s.external = f.Int() == 1
		case tensorExternal:
			if s.entries == nil {
				s.entries = map[string]string{}
			}
			s.entries[string(protowalk.Find(f.Bytes(), entryKey))] = string(protowalk.Find(f.Bytes(), entryValue))
		}
	}
	return s
}

// checkStored applies the limits to the weights that nodes read, before any memory is spent on them.
func (l *lowering) checkStored(nodes []*node) {
	total, counted := 0, map[string]bool{}
	for _, n := range nodes {
		for _, name := range n.inputs {
			if s := l.weights[name]; s != nil && !counted[name] {
				counted[name] = true
				refuse.Within("weight "+strconv.Quote(name), func() { total += tensor.Count(s.shape) })
			}
		}
	}
	refuse.Unless(total <= tensor.MaxSize, "the network stores %d weights; the limit is %d", total, tensor.MaxSize)
}

// decode adds s to the graph, with its first axis moved to the back if rotated is set.
func (l *lowering) decode(s *stored, rotated bool) tensor.Tensor {
	size := tensor.Count(s.shape)
	e, raw := l.bytesOf(s)
	l.Reserve(len(raw) / e.Width * tensor.Float64.Width)
	decode := e.Decode
	if e.NearlyAllZeros(raw) && l.onlyFactor(s.name) {
		decode = e.DecodeSparse
	}
	if rotated && len(s.shape) > 1 {
		data := decode(raw, s.shape[0], tensor.Count(s.shape[1:]))
		return l.Store(data, append(s.shape[1:len(s.shape):len(s.shape)], s.shape[0]), e.Integer)
	}
	return l.Store(decode(raw, 1, size), s.shape, e.Integer)
}

// onlyFactor reports whether a weight is read, and by nothing but matrix products.
func (m *model) onlyFactor(name string) (read bool) {
	for _, n := range m.nodes {
		if slices.Contains(n.captured, name) || slices.Contains(n.inputs, name) && n.op != "MatMul" && n.op != "Gemm" {
			return false
		}
		read = read || slices.Contains(n.inputs, name)
	}
	return read && !slices.Contains(m.outputs, name)
}

func (l *lowering) bytesOf(s *stored) (tensor.Element, []byte) {
	switch e := elementOf(s.code); {
	case s.marked != nil:
		return tensor.Float64, s.marked
	case s.external:
		return e, l.readExternal(s, tensor.Count(s.shape)*e.Width)
	case s.listed != nil:
		return e, e.Pack(s.listed)
	default:
		return e, s.raw
	}
}

// readExternal reads from a file in the model's folder. Neither ".." nor a link leads out of it.
func (l *lowering) readExternal(s *stored, size int) []byte {
	folder, location := l.folder, s.entries["location"]
	refuse.Unless(folder != "", "its data is in the file %q, but the model was not read from a folder", location)
	must := func(err error) {
		refuse.Unless(err == nil, "its data file %q cannot be read from the model's folder: %w", location, err)
	}
	root, err := os.OpenRoot(folder)
	must(err)
	defer func() { _ = root.Close() }()
	info, err := root.Stat(filepath.FromSlash(location))
	must(err)
	refuse.Unless(info.Mode().IsRegular(), "its data file %q is not a regular file", location)
	offset, length := s.entry("offset", 0), s.entry("length", int64(size))
	refuse.Unless(length == int64(size), "%d bytes are stored where shape %v needs %d", length, s.shape, size)
	refuse.Unless(offset <= info.Size()-length, "its data file %q has %d bytes, too few for %d from offset %d", location, info.Size(), length, offset)
	file, err := root.Open(filepath.FromSlash(location))
	must(err)
	defer func() { _ = file.Close() }()
	l.Reserve(size)
	raw := make([]byte, size)
	_, err = file.ReadAt(raw, offset)
	must(err)
	return raw
}

func (s *stored) entry(key string, otherwise int64) int64 {
	text, ok := s.entries[key]
	if !ok {
		return otherwise
	}
	v, err := strconv.ParseInt(text, 10, 64)
	refuse.Unless(err == nil && v >= 0, "its external %s is %q", key, text)
	return v
}

// CountWeights returns how many floating-point numbers the model at path stores as initializers.
func CountWeights(path string) (total int, err error) {
	data, err := files.Read(path, files.Model)
	if err != nil {
		return 0, err
	}
	err = refuse.Catch(path, func() {
		for _, s := range parseModel(data).weights {
			if s.code != typeString && !elementOf(s.code).Integer {
				total += tensor.Count(s.shape)
			}
		}
	})
	return total, err
}
