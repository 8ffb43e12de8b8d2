package specialise

import (
	"math"
	"slices"

	"github.com/uintlab/uintlab/internal/engine/native/reduced"
	"github.com/uintlab/uintlab/internal/engine/simd"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/support/round"
)

// span encloses element i of v.
func (c *Compiler) span(v *value, i int) (lo, hi float64) {
	switch t := v.term(i); {
	case t.scale == 0:
	case t.block == nil:
		lo, hi = t.scale*c.net.Lo[t.column], t.scale*c.net.Hi[t.column]
	default:
		lo, hi = t.scale*t.block.lo[t.column], t.scale*t.block.hi[t.column]
	}
	err := v.err[i] + 4*round.Unit*v.size(i)
	return v.bias[i] + min(lo, hi) - err, v.bias[i] + max(lo, hi) + err
}

// magnitudes bounds the magnitude of each element. It is tighter than size where the bias cancels the terms.
func (c *Compiler) magnitudes(v *value) []float64 {
	magnitudes := c.temp.Floats.Blank(v.len())
	for i := range magnitudes {
		lo, hi := c.span(v, i)
		magnitudes[i] = max(-lo, hi)
	}
	return magnitudes
}

// round adds a node's rounding to the error bounds of v, the exact result of its operands, and returns what it added. The net
// then holds for every run that a runtime may make, and for real arithmetic too.
func (c *Compiler) round(node *graph.Node, values []value, v *value) []float64 {
	noise, f := c.operandNoise(node, values), node.Format
	relative, absolute := node.Error()
	for i, magnitude := range c.magnitudes(v) {
		if node.Op == graph.Round && !v.varies(i) && v.err[i] == 0 {
			noise[i] = math.Abs(f.Nearest(v.bias[i]) - v.bias[i])
		} else {
			noise[i] += relative*magnitude + absolute
		}
		if noise[i] != 0 || magnitude != 0 && magnitude < f.Least() {
			noise[i] = noise[i]*(1+0x1p-20) + float64(1+2*node.Dims.K+node.Width)*f.Least()
			v.err[i] = (v.err[i] + noise[i]) * (1 + 2*round.Unit)
		}
		c.holds(f, magnitude+noise[i])
	}
	return noise
}

// holds fails if a result of this magnitude may overflow its format.
func (c *Compiler) holds(f graph.Format, magnitude float64) {
	if !(magnitude <= f.Greatest()) && c.err == nil {
		c.err = reduced.ErrUndefined
	}
}

// operandNoise bounds the rounding that grows with a node's operands, and not with its result.
func (c *Compiler) operandNoise(node *graph.Node, values []value) []float64 {
	noise := c.temp.Floats.Take(node.Size)
	switch node.Op {
	case graph.MatMul:
		c.productNoise(node, values, noise)
	case graph.Sum:
		gamma := node.Format.Gamma(node.Width)
		for k, magnitude := range c.magnitudes(&values[node.Args[0]]) {
			noise[k/node.Width] += gamma * magnitude
		}
	case graph.Noise:
		simd.Axpy(noise, node.Func.Param, c.magnitudes(&values[node.Args[1]]))
	case graph.Add, graph.Sub:
		for _, addend := range c.graph.Addends(node) {
			simd.Axpy(noise, node.Format.Gamma(node.Extra), c.magnitudes(&values[addend]))
		}
	case graph.Input, graph.Const, graph.Gather, graph.Softmax, graph.Mul, graph.Div, graph.Max, graph.Min,
		graph.Select, graph.Apply, graph.Round, graph.Logits, graph.Forest:
	}
	return noise
}

// productNoise charges each product one rounding for every product in its row that may not be zero.
func (c *Compiler) productNoise(node *graph.Node, values []value, noise []float64) {
	d, left, right := node.Dims, c.magnitudes(&values[node.Args[0]]), c.graph.Nodes[node.Args[1]].Data
	if c.graph.Nodes[node.Args[1]].Op != graph.Const {
		right = c.magnitudes(&values[node.Args[1]])
	}
	live := c.temp.Indices.Blank(d.K)
	for r := 0; r < d.Batch*d.M && !c.scratch.Stopped(); r++ {
		row, sizes, terms := left[r*d.K:][:d.K], noise[r*d.N:][:d.N], 0
		for k, magnitude := range row {
			if magnitude != 0 {
				live[terms], row[terms] = int32(k), magnitude
				terms++
			}
		}
		if terms > 0 {
			simd.MulAddAbs(reduced.Row(sizes), reduced.Row(row[:terms]), simd.Dense(right[r/d.M*d.K*d.N:], d.K, d.N), live[:terms])
		}
		gamma := node.Format.Gamma(terms + node.Extra)
		for j, size := range sizes {
			c.holds(node.Format, size) // no partial sum may overflow either
			sizes[j] = gamma * size
		}
	}
}

// NodeSurvey is what is known of each element of one node, on a box.
type NodeSurvey struct {
	Lo, Hi []float64 // enclose it in every run
	Noise  []float64 // bounds the node's own rounding; nil if it has none
}

// Survey bounds every node of the graph on the box [lo, hi]. It fails as Compile does.
//
// With separate set, the errors that enter a dense layer become variables, so that they cancel in
// later layers as they really do. That is slower, and pays only on a deep network.
func (c *Compiler) Survey(lo, hi []float64, separate bool) ([]NodeSurvey, error) {
	neurons := c.neurons
	defer func() { c.survey, c.separate, c.neurons = nil, false, neurons }()
	c.survey, c.separate, c.boxes, c.memo = make([]NodeSurvey, len(c.graph.Nodes)), separate, 0, nil
	for _, node := range c.graph.Nodes {
		if separate && node.Op == graph.MatMul {
			c.neurons += c.graph.Nodes[node.Args[0]].Size
		}
	}
	c.survey[0] = NodeSurvey{Lo: lo, Hi: hi}
	_, err := c.Compile(lo, hi, query.Box{Lo: lo, Hi: hi}.Free())
	return c.survey, err
}

func (c *Compiler) record(id graph.ID, v *value, noise []float64) {
	if node := &c.graph.Nodes[id]; node.Op == graph.Const {
		c.survey[id] = NodeSurvey{Lo: node.Data, Hi: node.Data}
		return
	}
	s := NodeSurvey{make([]float64, v.len()), make([]float64, v.len()), slices.Clone(noise)}
	for i := range s.Lo {
		s.Lo[i], s.Hi[i] = c.span(v, i)
	}
	c.survey[id] = s
}

// separated returns a with each error as a variable of its own.
func (c *Compiler) separated(a value) value {
	open := c.elements(a.len(), func(i int) bool { return a.err[i] > 0x1p-200 })
	first, ok := c.net.AddUnknowns(len(open))
	if !ok {
		return c.fail(reduced.ErrUndefined, a.len())
	}
	errors := c.newValue(a.len(), true)
	a.err = slices.Clone(a.err)
	for k, i := range open {
		errors.terms[i], a.err[i] = term{column: first + k, scale: a.err[i], size: a.err[i]}, 0
	}
	return c.add(a, errors)
}
