package onnx

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/uintlab/uintlab/internal/formats/protowalk"
	"github.com/uintlab/uintlab/internal/formats/refuse"
)

// Field numbers of onnx.proto, named by message and field.
const (
	modelVersion, modelProducer, modelDoc, modelGraph, modelOpset                = 1, 2, 6, 7, 8
	opsetDomain, opsetVersion                                                    = 1, 2
	graphNode, graphName, graphWeight, graphInput, graphOutput, graphSparse      = 1, 2, 5, 11, 12, 15
	nodeInput, nodeOutput, nodeName, nodeOp, nodeAttribute, nodeDomain           = 1, 2, 3, 4, 5, 7
	attrName, attrFloat, attrInt, attrText, attrTensor, attrFloats, attrInts     = 1, 2, 3, 4, 5, 7, 8
	attrGraph, attrTexts, attrType                                               = 6, 9, 20
	valueName, valueType, typeTensor, typeElement, typeShape, shapeDim, dimValue = 1, 2, 1, 1, 2, 1, 1
	tensorDims, tensorType, tensorFloats, tensorInt32s, tensorInt64s, tensorName = 1, 2, 4, 5, 7, 8
	tensorRaw, tensorDoubles, tensorUint64s, tensorExternal, tensorLocation      = 9, 10, 11, 13, 14
	modelFunction, nodeOverload, attrRefers, dimName                             = 25, 8, 21, 2
	functionName, functionInput, functionOutput, functionNode                    = 1, 4, 5, 7
	functionOpset, functionDomain, functionDefault, functionOverload             = 9, 10, 11, 13
	tensorStrings                                                                = 6
	entryKey, entryValue                                                         = 1, 2
)

// model is what matters of a ModelProto.
type model struct {
	producer  string
	opset     int
	nodes     []*node
	weights   map[string]*stored
	inputs    [][]byte // ValueInfoProtos
	outputs   []string
	functions map[signature]*localFunction
}

type node struct {
	name, op        string // op has its domain before it, unless that is the standard one
	position        int
	inputs, outputs []string
	attributes      []attribute
	captured        []string // what its subgraphs read from around them, one after the other
	overload        string
	// A node of a function has the node of the graph that calls it, and the function's version of the standard operators.
	caller *node
	opset  int
}

// attribute holds a single number as a list of one.
type attribute struct {
	name, text    string
	ints          []int
	floats        []float64
	texts         []string
	tensor        []byte
	refers        string // to an attribute of the function's caller
	graph         *subgraph
	firstCaptured int // where the graph's outer names start among the node's
	used          bool
}

func (n *node) reads() []string { return slices.Concat(n.inputs, n.captured) }

// cost is about the words of memory and the time that a copy of n takes.
func (n *node) cost() int {
	return 8 + len(n.inputs) + len(n.captured) + len(n.outputs) + len(n.attributes)
}

func (n *node) String() string {
	text := fmt.Sprintf("node %d (%s)", n.position, printable(n.op))
	if n.name != "" {
		text = fmt.Sprintf("node %d %q (%s)", n.position, n.name, printable(n.op))
	}
	if n.caller != nil {
		text += " within " + n.caller.String()
	}
	return text
}

// printable escapes the control characters in a name from the file.
func printable(name string) string {
	quoted := fmt.Sprintf("%q", name)
	return quoted[1 : len(quoted)-1]
}

func standard(domain string) bool { return domain == "" || domain == "ai.onnx" }

// qualified puts its domain before an operator, unless that is the standard one.
func qualified(domain, op string) string {
	if standard(domain) {
		return op
	}
	return domain + "." + op
}

// standardVersion returns the version of an opset, or 0 unless it is that of the standard operators.
func standardVersion(opset []byte) int {
	if !standard(string(protowalk.Find(opset, opsetDomain))) {
		return 0
	}
	return protowalk.FindInt(opset, opsetVersion, 0)
}

func parseModel(data []byte) *model {
	m := &model{weights: map[string]*stored{}, functions: map[signature]*localFunction{}}
	for f := range protowalk.Fields(data) {
		switch f.Number {
		case modelVersion:
			f.Int() // refuses a TensorFlow GraphDef, whose first field is a message
		case modelProducer:
			m.producer = f.Text()
		case modelGraph:
			m.parseGraph(f.Bytes(), 0)
		case modelOpset:
			m.opset = cmp.Or(standardVersion(f.Bytes()), m.opset)
		case modelFunction:
			m.parseFunction(f.Bytes())
		}
	}
	refuse.Unless(len(m.outputs) > 0, "it holds no graph with outputs")
	return m
}

func (m *model) parseGraph(data []byte, depth int) {
	for f := range protowalk.Fields(data) {
		switch f.Number {
		case graphNode:
			m.nodes = append(m.nodes, parseNode(f.Bytes(), len(m.nodes), depth))
		case graphWeight:
			s := parseTensor(f.Bytes())
			m.weights[s.name] = s
		case graphInput:
			m.inputs = append(m.inputs, f.Bytes())
		case graphOutput:
			m.outputs = append(m.outputs, string(protowalk.Find(f.Bytes(), valueName)))
		case graphSparse:
			refuse.Now("sparse weights are not supported")
		}
	}
}

func parseNode(data []byte, position, depth int) *node {
	n, domain := &node{position: position}, ""
	for f := range protowalk.Fields(data) {
		switch f.Number {
		case nodeInput:
			n.inputs = append(n.inputs, f.Text())
		case nodeOutput:
			n.outputs = append(n.outputs, f.Text())
		case nodeName:
			n.name = f.Text()
		case nodeOp:
			n.op = f.Text()
		case nodeAttribute:
			a := parseAttribute(f.Bytes())
			if body := protowalk.Find(f.Bytes(), attrGraph); body != nil {
				a.graph, a.firstCaptured = parseSubgraph(body, depth+1), len(n.captured)
				n.captured = append(n.captured, a.graph.outer...)
			}
			n.attributes = append(n.attributes, a)
		case nodeOverload:
			n.overload = f.Text()
		case nodeDomain:
			domain = f.Text()
		}
	}
	n.op = qualified(domain, n.op)
	return n
}

// Codes of AttributeProto.type.
const kindFloat, kindInt = 1, 2

func parseAttribute(data []byte) (a attribute) {
	kind := 0
	for f := range protowalk.Fields(data) {
		switch f.Number {
		case attrName:
			a.name = f.Text()
		case attrFloat, attrFloats:
			a.floats = f.Floats(a.floats)
		case attrInt, attrInts:
			a.ints = f.Ints(a.ints)
		case attrText:
			a.text = f.Text()
		case attrTexts:
			a.texts = append(a.texts, f.Text())
		case attrTensor:
			a.tensor = f.Bytes()
		case attrRefers:
			a.refers = f.Text()
		case attrType:
			kind = f.Int()
		}
	}
	// Some writers leave a zero out.
	if kind == kindFloat && a.floats == nil {
		a.floats = []float64{0}
	}
	if kind == kindInt && a.ints == nil {
		a.ints = []int{0}
	}
	return a
}
