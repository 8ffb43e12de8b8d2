package graphdef

import (
	"slices"
	"strconv"
	"strings"

	"github.com/uintlab/uintlab/internal/formats/protowalk"
	"github.com/uintlab/uintlab/internal/formats/refuse"
	"github.com/uintlab/uintlab/internal/formats/tensor"
	"github.com/uintlab/uintlab/internal/support/decimal"
)

// Field numbers of TensorFlow's protocol buffers, named by message and field.
const (
	graphNode, graphVersions, versionProducer                           = 1, 4, 1
	nodeName, nodeOp, nodeInput, nodeAttribute                          = 1, 2, 3, 5
	entryKey, entryValue                                                = 1, 2
	attrList, attrText, attrInt, attrFloat, attrBool, attrType          = 1, 2, 3, 4, 5, 6
	attrShape, attrTensor, listInts, listShapes                         = 7, 8, 3, 7
	shapeDim, shapeUnknown, dimSize                                     = 2, 3, 1
	tensorType, tensorShape, tensorContent, tensorFloats, tensorDoubles = 1, 2, 4, 5, 6
	tensorInts, tensorInt64s, tensorBools, tensorHalves                 = 7, 10, 11, 13
)

// typeBool is a code of DataType, as are the keys of elements.
const typeBool = 10

var elements = map[int]tensor.Element{
	1: tensor.Float32, 2: tensor.Float64, 3: tensor.Int32, 4: tensor.Uint8, 5: tensor.Int16, 6: tensor.Int8,
	9: tensor.Int64, typeBool: tensor.Bool, 14: tensor.BFloat16, 19: tensor.Float16,
}

func elementOf(code int) tensor.Element {
	e, ok := elements[code]
	refuse.Unless(ok, "element type %d is not supported: only floats, integers and Booleans are", code)
	return e
}

// port is one result of a node.
type port struct {
	node  string
	index int
}

func parsePort(text string) port {
	name, suffix, _ := strings.Cut(text, ":")
	if index, err := strconv.Atoi(suffix); err == nil && index >= 0 {
		return port{name, index}
	}
	return port{node: text}
}

type node struct {
	name, op   string
	inputs     []port // without those that only order the execution
	attributes map[string][]byte
}

// file is a GraphDef, whose nodes may come in any order.
type file struct {
	nodes   []*node
	byName  map[string]*node
	version int // of the TensorFlow that wrote it
}

func parse(data []byte) *file {
	f := &file{byName: map[string]*node{}}
	refuse.Within("not a readable TensorFlow frozen graph", func() {
		for field := range protowalk.Fields(data) {
			if field.Number == graphNode {
				n := parseNode(field.Bytes())
				refuse.Unless(f.byName[n.name] == nil, "two nodes are named %q", n.name)
				f.nodes, f.byName[n.name] = append(f.nodes, n), n
			}
		}
		refuse.Unless(len(f.nodes) > 0, "it holds no nodes")
		f.version = protowalk.FindInt(protowalk.Find(data, graphVersions), versionProducer, 0)
	})
	return f
}

func parseNode(data []byte) *node {
	n := &node{attributes: map[string][]byte{}}
	for f := range protowalk.Fields(data) {
		switch f.Number {
		case nodeName:
			n.name = f.Text()
		case nodeOp:
			n.op = f.Text()
		case nodeInput:
			if !strings.HasPrefix(f.Text(), "^") {
				n.inputs = append(n.inputs, parsePort(f.Text()))
			}
		case nodeAttribute:
			n.attributes[string(protowalk.Find(f.Bytes(), entryKey))] = protowalk.Find(f.Bytes(), entryValue)
		}
	}
	return n
}

// int returns an attribute that is an integer, a Boolean or a type, and 0 if it is missing.
func (n *node) int(name string) int {
	for f := range protowalk.Fields(n.attributes[name]) {
		if f.Number == attrInt || f.Number == attrBool || f.Number == attrType {
			return f.Int()
		}
	}
	return 0
}

func (n *node) ints(name string) (list []int) {
	for f := range protowalk.Fields(protowalk.Find(n.attributes[name], attrList)) {
		if f.Number == listInts {
			list = f.Ints(list)
		}
	}
	return list
}

func (n *node) float(name string, otherwise float32) float64 {
	for f := range protowalk.Fields(n.attributes[name]) {
		if f.Number == attrFloat {
			v := f.Floats(nil)
			refuse.Unless(len(v) == 1 && decimal.Finite(v[0]), "attribute %q is %v", name, v)
			return v[0]
		}
	}
	return float64(otherwise)
}

func (n *node) text(name string) string { return string(protowalk.Find(n.attributes[name], attrText)) }

// lastWithoutScalars is the last version of the format in which a placeholder's empty shape means an unknown one.
const lastWithoutScalars = 21

// storedShape returns a placeholder's shape, or nil if even its rank is unknown.
func (f *file) storedShape(n *node) []int {
	declared, inferred := protowalk.Find(n.attributes["shape"], attrShape), protowalk.Find(n.attributes["_output_shapes"], attrList, listShapes)
	if len(declared) == 0 && f.version <= lastWithoutScalars {
		declared = nil
	}
	for _, shape := range [][]byte{declared, inferred} {
		if shape != nil && protowalk.FindInt(shape, shapeUnknown, 0) == 0 {
			return append([]int{}, parseShape(shape)...)
		}
	}
	return nil
}

// parseShape gives -1 for a size that is left open.
func parseShape(data []byte) (shape []int) {
	for f := range protowalk.Fields(data) {
		refuse.Unless(f.Number != shapeUnknown || f.Int() == 0, "its shape is not stored")
		if f.Number == shapeDim {
			shape = append(shape, protowalk.FindInt(f.Bytes(), dimSize, 0))
		}
	}
	return shape
}

// stored is the value of a Const node.
type stored struct {
	shape  []int
	code   int
	raw    []byte
	listed []int
}

func parseConstant(n *node) (s stored) {
	for f := range protowalk.Fields(protowalk.Find(n.attributes["value"], attrTensor)) {
		switch f.Number {
		case tensorType:
			s.code = f.Int()
		case tensorShape:
			s.shape = parseShape(f.Bytes())
		case tensorContent, tensorFloats, tensorDoubles:
			s.raw = f.Fixed(s.raw)
		case tensorInts, tensorInt64s, tensorBools, tensorHalves:
			s.listed = f.Ints(s.listed)
		}
	}
	return s
}

// values returns the elements. A file may store a single one, or none for zero, to stand for all.
func (s stored) values(b *tensor.Builder) []float64 {
	e := elementOf(s.code)
	raw := s.raw
	if s.listed != nil {
		raw = e.Pack(s.listed)
	}
	b.Reserve(len(raw) / e.Width * tensor.Float64.Width)
	var data []float64
	switch len(raw) {
	case 0:
		data = []float64{0}
	case e.Width:
		data = e.Decode(raw, 1, 1)
	default:
		data = e.Decode(raw, 1, tensor.Count(s.shape))
	}
	refuse.Unless(!slices.ContainsFunc(data, func(v float64) bool { return !decimal.Finite(v) }), "it holds NaN or an infinity")
	return data
}

func (s stored) add(b *tensor.Builder) tensor.Tensor {
	data, integer := s.values(b), elementOf(s.code).Integer
	if len(data) == 1 {
		return b.Generate(s.shape, integer, func(int) float64 { return data[0] })
	}
	return b.Store(data, s.shape, integer)
}
