// Package nnet reads the .nnet text format of fully connected ReLU networks.
package nnet

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/uintlab/uintlab/internal/formats/refuse"
	"github.com/uintlab/uintlab/internal/formats/tensor"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/support/decimal"
	"github.com/uintlab/uintlab/internal/support/files"
	"github.com/uintlab/uintlab/internal/support/resource"
)

// mostLayers bounds the nodes that a file can ask for.
const mostLayers = 1 << 16

// Network is the content of a .nnet file.
type Network struct {
	// Layers maps normalised inputs to normalised outputs, which is what property files speak of.
	Layers *graph.Graph
	// Min and Max bound the raw inputs.
	Min, Max []float64
	// Mean and Range have an entry for each input, and then one for all outputs:
	// a raw value is normalised to (value - mean) / range.
	Mean, Range []float64
}

// Units returns how input i is normalised, or for i past the inputs, the outputs. A range of zero gives no units.
func (n *Network) Units(i int) (mean, scale float64) {
	i = min(i, len(n.Min))
	if n.Range[i] == 0 {
		return 0, 1
	}
	return n.Mean[i], n.Range[i]
}

// Limits returns the least and the greatest raw value of input i. One without units has none.
func (n *Network) Limits(i int) (lo, hi float64) {
	if n.Range[i] == 0 {
		return math.Inf(-1), math.Inf(1)
	}
	return min(n.Min[i], n.Max[i]), max(n.Min[i], n.Max[i])
}

// Raw returns the network from raw inputs to raw outputs, as the format defines it: it clips, normalises, runs the layers and scales back.
func (n *Network) Raw() (*graph.Graph, error) {
	var lo, hi, means, scales []float64
	for i := range n.Min {
		least, greatest := n.Limits(i)
		mean, scale := n.Units(i)
		lo, hi = append(lo, max(least, -unclipped)), append(hi, min(greatest, unclipped))
		means, scales = append(means, mean), append(scales, scale)
	}
	b := graph.NewBuilder(len(n.Min))
	x := b.Binary(graph.Min, b.Binary(graph.Max, b.Input(), b.Const(lo...)), b.Const(hi...))
	y := b.Inline(n.Layers, b.Binary(graph.Div, b.Binary(graph.Sub, x, b.Const(means...)), b.Const(scales...)))
	mean, scale := n.Units(len(n.Min))
	return b.Finish(b.Binary(graph.Add, b.Binary(graph.Mul, y, b.Const(scale)), b.Const(mean)))
}

// unclipped stands for no limit, and is past any input that a proof may use.
const unclipped = 0x1p200

// Read loads the network at path, which may be gzipped.
func Read(path string) (*Network, error) {
	text, err := files.ReadText(path, files.NNet)
	if err != nil {
		return nil, err
	}
	return decode(path, text)
}

func decode(name, text string) (network *Network, err error) {
	err = refuse.Catch(name, func() { network = (&reader{rest: text}).network() })
	return network, err
}

type reader struct {
	rest string
	line int
}

func (r *reader) network() *Network {
	header := r.sizes(4, "the counts of layers, inputs, outputs and the widest layer")
	r.require(header[0] <= mostLayers, "the network has %d layers; the limit is %d", header[0], mostLayers)
	sizes := r.sizes(header[0]+1, "the layer sizes")
	inputs := header[1]
	r.require(sizes[0] == inputs && sizes[header[0]] == header[2], "the layer sizes disagree with the header's %d inputs and %d outputs", inputs, header[2])
	r.require(inputs <= tensor.MaxInputs, "the network has %d inputs; the limit is %d", inputs, tensor.MaxInputs)
	r.numbers(1, "the unused flag")
	n := &Network{Min: r.numbers(inputs, "the minima"), Max: r.numbers(inputs, "the maxima")}
	n.Mean, n.Range = r.numbers(inputs+1, "the means"), r.numbers(inputs+1, "the ranges")
	b := graph.NewBuilder(inputs)
	x := r.layer(b, b.Input(), 1, sizes[1])
	for layer := 2; layer < len(sizes); layer++ {
		x = r.layer(b, b.Apply(graph.Func{Kind: graph.Relu}, x), layer, sizes[layer])
	}
	_, more := r.content()
	r.require(!more, "there is more after the last layer")
	var err error
	n.Layers, err = b.Finish(x)
	refuse.Unless(err == nil, "%w", err)
	return n
}

// layer reads before it allocates, so that memory is bounded by the file's size and not by its header.
func (r *reader) layer(b *graph.Builder, x graph.ID, layer, neurons int) graph.ID {
	const weightBytes = 32 // with the copies made on the way
	refuse.Unless(resource.MemoryFits(weightBytes*min(neurons*b.Size(x), len(r.rest)/len("0,"))), "%w", resource.ErrOutOfMemory)
	var byNeuron, bias []float64
	for i := range neurons {
		byNeuron = append(byNeuron, r.numbers(b.Size(x), fmt.Sprintf("the weights of neuron %d in layer %d", i, layer))...)
	}
	for i := range neurons {
		bias = append(bias, r.numbers(1, fmt.Sprintf("the bias of neuron %d in layer %d", i, layer))...)
	}
	weights, _ := b.Constant(b.Transpose(b.Const(byNeuron...), neurons, b.Size(x)))
	return b.Dense(x, weights, bias)
}

func (r *reader) require(ok bool, format string, args ...any) {
	if !ok {
		refuse.Now("line %d: %s", r.line, fmt.Sprintf(format, args...))
	}
}

// content returns the next line that is neither blank nor a comment.
func (r *reader) content() (string, bool) {
	for r.rest != "" {
		var line string
		line, r.rest, _ = strings.Cut(r.rest, "\n")
		r.line++
		line = strings.TrimSpace(line)
		if strings.Trim(line, ",") != "" && !strings.HasPrefix(line, "//") {
			return line, true
		}
	}
	return "", false
}

func (r *reader) numbers(count int, what string) (values []float64) {
	line, ok := r.content()
	r.require(ok, "the file ends before %s", what)
	line = strings.TrimRight(line, ", \t")
	r.require(!strings.Contains(line, ";"), "numbers are separated by commas, not semicolons, and have a decimal point")
	if found := strings.Count(line, ",") + 1; found != count {
		r.require(false, "expected %d numbers for %s, found %d in %.40q", count, what, found, line)
	}
	values = make([]float64, 0, count)
	for field := range strings.SplitSeq(line, ",") {
		v, err := strconv.ParseFloat(strings.TrimSpace(field), 64)
		if err != nil || !decimal.Finite(v) {
			r.require(false, "%.40q, in %s, is not a finite number", field, what)
		}
		values = append(values, v)
	}
	return values
}

func (r *reader) sizes(count int, what string) (sizes []int) {
	for _, v := range r.numbers(count, what) {
		r.require(v >= 1 && v <= math.MaxInt32 && v == math.Floor(v), "%v, in %s, is not a size", v, what)
		sizes = append(sizes, int(v))
	}
	return sizes
}
