// Package nnet reads the .nnet text format of fully connected ReLU networks.
package nnet

import (
	"fmt"
	"iter"
	"math"
	"strconv"
	"strings"

	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/infile"
	"github.com/uintlab/uintlab/internal/refuse"
)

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

// Read loads the network at path, which may be gzipped.
func Read(path string) (*Network, error) {
	data, err := infile.Read(path, infile.Model)
	if err != nil {
		return nil, err
	}
	return decode(path, string(data))
}

func decode(name, text string) (network *Network, err error) {
	next, stop := iter.Pull(strings.Lines(strings.NewReplacer("\ufeff", "", "\r\n", "\n", "\r", "\n").Replace(text)))
	defer stop()
	err = refuse.Catch(name, func() { network = (&reader{next: next}).network() })
	return network, err
}

type reader struct {
	next func() (string, bool)
	line int
}

func (r *reader) network() *Network {
	header := r.sizes(4, "the counts of layers, inputs, outputs and the widest layer")
	sizes := r.sizes(header[0]+1, "the layer sizes")
	inputs := header[1]
	r.require(sizes[0] == inputs && sizes[header[0]] == header[2], "the layer sizes disagree with the header's %d inputs and %d outputs", inputs, header[2])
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
	for {
		line, ok := r.next()
		if !ok {
			return "", false
		}
		r.line++
		if line = strings.TrimSpace(line); line != "" && !strings.HasPrefix(line, "//") {
			return line, true
		}
	}
}

func (r *reader) numbers(count int, what string) (values []float64) {
	line, ok := r.content()
	r.require(ok, "the file ends before %s", what)
	for field := range strings.SplitSeq(strings.TrimSuffix(line, ","), ",") {
		v, err := strconv.ParseFloat(strings.TrimSpace(field), 64)
		if err != nil || math.IsNaN(v) || math.IsInf(v, 0) {
			r.require(false, "%.40q, in %s, is not a finite number", field, what)
		}
		values = append(values, v)
	}
	r.require(len(values) == count, "expected %d numbers for %s, found %d", count, what, len(values))
	return values
}

func (r *reader) sizes(count int, what string) (sizes []int) {
	for _, v := range r.numbers(count, what) {
		r.require(v >= 1 && v <= math.MaxInt32 && v == math.Floor(v), "%v, in %s, is not a size", v, what)
		sizes = append(sizes, int(v))
	}
	return sizes
}
