package onnx

import (
	"encoding/binary"
	"fmt"
	"math"

	"github.com/uintlab/uintlab/internal/formats/protowalk"
	"github.com/uintlab/uintlab/internal/formats/refuse"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/support/files"
	"github.com/uintlab/uintlab/internal/support/slice"
)

// The versions written, which every current runtime and verifier reads.
const writtenFormat, writtenOpset = 7, 13

// Meta is what a written model says about itself.
type Meta struct{ Producer, Doc string }

// Encode writes g as a float32 model from "input", of shape [1, inputs], to
// "output", of shape [1, outputs]. Weights are rounded to float32.
func Encode(g *graph.Graph, meta Meta) (data []byte, err error) {
	err = refuse.Catch("writing ONNX", func() {
		g := g.Real()
		w := &writer{g: g, names: make([]string, len(g.Nodes)), matrices: map[matrix]string{}}
		data = protowalk.Message{}.Int(modelVersion, writtenFormat).Text(modelProducer, meta.Producer).Text(modelDoc, meta.Doc).
			Bytes(modelGraph, w.graph()).Bytes(modelOpset, protowalk.Message{}.Int(opsetVersion, writtenOpset))
		refuse.Unless(len(data) <= files.Limit, "the model exceeds the format's limit of 2 GiB")
	})
	return data, err
}

// writer gives every node of the graph the shape [1, size].
type writer struct {
	g        *graph.Graph
	names    []string // of the nodes written so far
	matrices map[matrix]string
	nodes    []written
	weights  protowalk.Message
	count    int
}

type matrix struct {
	id   graph.ID
	k, n int
}

type written struct {
	op, output string
	inputs     []string
	attributes []protowalk.Message
}

func (w *writer) graph() []byte {
	w.names[0] = "input"
	if result := w.name(w.g.Output); len(w.nodes) == 0 || w.nodes[len(w.nodes)-1].output != result {
		w.node("Identity", []string{result})
	}
	w.nodes[len(w.nodes)-1].output = "output"
	var m protowalk.Message
	for _, n := range w.nodes {
		m = m.Bytes(graphNode, n.encode())
	}
	return append(m.Text(graphName, "network"), w.weights...).
		Bytes(graphInput, declaration("input", 1, w.g.Inputs())).Bytes(graphOutput, declaration("output", 1, w.g.Outputs()))
}

func (n written) encode() (m protowalk.Message) {
	for _, name := range n.inputs {
		m = m.Text(nodeInput, name)
	}
	m = m.Text(nodeOutput, n.output).Text(nodeOp, n.op)
	for _, a := range n.attributes {
		m = m.Bytes(nodeAttribute, a)
	}
	return m
}

func declaration(name string, sizes ...int) protowalk.Message {
	var shape protowalk.Message
	for _, d := range sizes {
		shape = shape.Bytes(shapeDim, protowalk.Message{}.Int(dimValue, d))
	}
	description := protowalk.Message{}.Int(typeElement, typeFloat).Bytes(typeShape, shape)
	return protowalk.Message{}.Text(valueName, name).Bytes(valueType, protowalk.Message{}.Bytes(typeTensor, description))
}

func intAttribute(name string, v int) protowalk.Message {
	return protowalk.Message{}.Text(attrName, name).Int(attrInt, v).Int(attrType, kindInt)
}

func floatAttribute(name string, v float64) protowalk.Message {
	return protowalk.Message{}.Text(attrName, name).Float(attrFloat, narrow(v)).Int(attrType, kindFloat)
}

func narrow(v float64) float32 {
	if math.IsNaN(v) || math.Abs(v) > math.MaxFloat32 {
		refuse.Now("float32 cannot hold the weight %v", v)
	}
	return float32(v)
}

func (w *writer) fresh(stem string) string {
	w.count++
	return fmt.Sprint(stem, w.count)
}

func (w *writer) node(op string, inputs []string, attributes ...protowalk.Message) string {
	n := written{op, w.fresh("v"), inputs, attributes}
	w.nodes = append(w.nodes, n)
	return n.output
}

func tensorHeader(name string, code int, shape []int) (m protowalk.Message) {
	for _, d := range shape {
		m = m.Int(tensorDims, d)
	}
	return m.Int(tensorType, code).Text(tensorName, name)
}

func (w *writer) weight(code int, raw []byte, shape ...int) string {
	name := w.fresh("w")
	w.weights = w.weights.Bytes(graphWeight, tensorHeader(name, code, shape).Bytes(tensorRaw, raw))
	return name
}

func (w *writer) floats(data []float64, shape ...int) string {
	raw := make([]byte, 0, 4*len(data))
	for _, v := range data {
		raw = binary.LittleEndian.AppendUint32(raw, math.Float32bits(narrow(v)))
	}
	return w.weight(typeFloat, raw, shape...)
}

func (w *writer) ints(values ...int) string {
	return w.weight(typeInt64, elementOf(typeInt64).Pack(values), len(values))
}

func (w *writer) reshape(name string, shape ...int) string {
	return w.node("Reshape", []string{name, w.ints(shape...)})
}

// name writes a node, and all that it needs, unless that is done already.
func (w *writer) name(id graph.ID) string {
	if w.names[id] == "" {
		w.names[id] = w.write(w.g.Nodes[id])
	}
	return w.names[id]
}

func (w *writer) args(n graph.Node) []string { return slice.Map(n.Args, w.name) }

var binaryNames = [...]string{graph.Add: "Add", graph.Sub: "Sub", graph.Mul: "Mul", graph.Div: "Div", graph.Max: "Max", graph.Min: "Min"}

func (w *writer) write(n graph.Node) string {
	if n.Op == graph.Const || n.Size == 0 {
		return w.floats(n.Data, 1, n.Size)
	}
	switch n.Op {
	case graph.Gather:
		return w.gather(n)
	case graph.MatMul:
		return w.matMul(n)
	case graph.Add, graph.Sub, graph.Mul, graph.Div, graph.Max, graph.Min:
		if product, bias := w.g.Nodes[n.Args[0]], w.g.Nodes[n.Args[1]]; n.Op == graph.Add && w.plainProduct(product) && bias.Op == graph.Const {
			return w.node("Gemm", []string{w.name(product.Args[0]), w.matrix(product), w.floats(bias.Data, n.Size)})
		}
		return w.node(binaryNames[n.Op], w.args(n))
	case graph.Sum:
		runs := w.reshape(w.name(n.Args[0]), 1, n.Size, n.Width)
		return w.node("ReduceSum", []string{runs, w.ints(2)}, intAttribute("keepdims", 0))
	case graph.Softmax:
		if n.Width == n.Size {
			return w.node("Softmax", w.args(n))
		}
		return w.reshape(w.node("Softmax", []string{w.reshape(w.name(n.Args[0]), -1, n.Width)}), 1, n.Size)
	case graph.Select:
		args := w.args(n)
		args[0] = w.node("GreaterOrEqual", []string{args[0], w.floats([]float64{0})})
		return w.node("Where", args)
	case graph.Apply:
		return w.apply(n.Func, w.args(n))
	case graph.Forest:
		refuse.Now("decision trees are not written: keep the file that they were read from")
	case graph.Input, graph.Const, graph.Round, graph.Noise, graph.Logits:
	}
	refuse.Now("operation %d has no operator", n.Op)
	return ""
}

func (w *writer) apply(f graph.Func, args []string) string {
	switch {
	case f.Kind == graph.Pow:
		return w.node("Pow", append(args, w.floats([]float64{f.Param})))
	case f.Kind == graph.Relu && f.Param == -1:
		return w.node("Abs", args)
	case f.Kind == graph.Relu && f.Param != 0:
		return w.node("LeakyRelu", args, floatAttribute("alpha", f.Param))
	}
	t := f.Kind.Traits()
	refuse.Unless(t.Operator != "", "the network's %s has no operator", t.Name)
	return w.node(t.Operator, args)
}

// gather prefers Concat and Slice, which more verifiers read than Gather.
func (w *writer) gather(n graph.Node) string {
	total := 0
	for _, id := range n.Args {
		total += w.g.Nodes[id].Size
	}
	source := w.name(n.Args[0])
	if len(n.Args) > 1 {
		source = w.node("Concat", w.args(n), intAttribute("axis", 1))
	}
	index, contiguous := make([]int, n.Size), true
	for i, at := range n.Index {
		index[i], contiguous = int(at), contiguous && int(at-n.Index[0]) == i
	}
	switch {
	case contiguous && n.Size == total:
		return source
	case contiguous:
		return w.node("Slice", []string{source, w.ints(index[0]), w.ints(index[0] + n.Size), w.ints(1)})
	}
	return w.node("Gather", []string{source, w.ints(index...)}, intAttribute("axis", 1))
}

// plainProduct reports whether n is one row times a constant matrix.
func (w *writer) plainProduct(n graph.Node) bool {
	return w.g.IsDense(&n) && n.Dims.M == 1
}

// matrix returns the constant right factor of a product that has only one.
func (w *writer) matrix(n graph.Node) string {
	key := matrix{n.Args[1], n.Dims.K, n.Dims.N}
	if w.matrices[key] == "" {
		w.matrices[key] = w.floats(w.g.Nodes[key.id].Data, key.k, key.n)
	}
	return w.matrices[key]
}

func (w *writer) matMul(n graph.Node) string {
	d, left := n.Dims, w.name(n.Args[0])
	if w.plainProduct(n) {
		return w.node("MatMul", []string{left, w.matrix(n)})
	}
	var right string
	if w.g.IsDense(&n) {
		right = w.matrix(n)
	} else {
		right = w.reshape(w.name(n.Args[1]), d.Batch, d.K, d.N)
	}
	return w.reshape(w.node("MatMul", []string{w.reshape(left, d.Batch, d.M, d.K), right}), 1, n.Size)
}
