package sweep

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/uintlab/uintlab/internal/engine"
	"github.com/uintlab/uintlab/internal/engine/native/reduced"
	"github.com/uintlab/uintlab/internal/engine/simd"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/support/resource"
	"github.com/uintlab/uintlab/internal/support/round"
)

// interpolationError bounds the rounding of an interpolated value, relative to the greater end.
const interpolationError = 16 * round.Unit

// Table holds the variables of a net of one input at each of its knots. Its zero value is ready, and it reuses its memory.
type Table struct {
	net     *reduced.Net
	scratch *reduced.Scratch
	// Everywhere along the input, variable i is within errs[i] of the linear interpolation of its column of values.
	values simd.Matrix
	errs   []float64
	// order lists the rows from left to right, so that a new knot moves no values.
	order, refined []int32
	crossings      []float64
}

// Trace follows n's outputs from lo to hi, which are within its box. The result lasts as long as s does. It fails with
// engine.ErrNotLinear if they read anything but ReLUs, and with resource.ErrOutOfMemory past mostKnots.
func (t *Table) Trace(s *reduced.Scratch, n *reduced.Net, lo, hi float64, mostKnots int) (engine.Polyline, error) {
	layers, out := readLayers(n)
	vars := out.W.Rows
	if len(layers) > 0 {
		vars = layers[len(layers)-1].First + layers[len(layers)-1].Len()
	}
	vars = max(vars, 1)
	if slices.ContainsFunc(n.Neurons[:vars-1], func(neuron reduced.Neuron) bool { return neuron.Fn.Kind != graph.Relu || neuron.Twin != nil }) {
		return engine.Polyline{}, engine.ErrNotLinear
	}
	t.net, t.scratch, t.errs, t.order = n, s, s.Floats.Take(vars), append(t.order[:0], 0, 1)
	defer func() { t.net = nil }()
	t.values = simd.Dense(t.values.Data, 0, vars)
	t.addRow()[0] = lo
	t.addRow()[0] = hi
	for _, layer := range layers {
		if s.Stopped() {
			return engine.Polyline{}, context.Canceled
		}
		if err := t.addLayer(layer, mostKnots); err != nil {
			return engine.Polyline{}, err
		}
	}
	line := engine.Polyline{Knots: s.Floats.Blank(len(t.order)), Outputs: s.Matrix(len(t.order), out.Len()), Err: t.errorOf(out)}
	unordered := s.Matrix(len(t.order), out.Len())
	out.Apply(unordered, t.values)
	for k, row := range t.order {
		line.Knots[k] = t.values.At(int(row), 0)
		copy(line.Outputs.Row(k), unordered.Row(int(row)))
	}
	return line, nil
}

// readLayers leaves out the last layers, if the outputs do not read them, as where a sigmoid has become a threshold.
func readLayers(n *reduced.Net) ([]reduced.Layer, reduced.Forms) {
	out, read := n.Out, func(weight float64) bool { return weight != 0 }
	for out.W.Rows > 0 && !slices.ContainsFunc(out.W.Row(out.W.Rows-1), read) {
		out.W.Rows--
	}
	count, _ := slices.BinarySearchFunc(n.Layers, out.W.Rows, func(layer reduced.Layer, v int) int { return cmp.Compare(layer.First, v) })
	return n.Layers[:count], out
}

// addRow returns a new row, which holds whatever was there before.
func (t *Table) addRow() []float64 {
	t.values = simd.Dense(slices.Grow(t.values.Data, t.values.Cols), t.values.Rows+1, t.values.Cols)
	return t.values.Row(t.values.Rows - 1)
}

// errorOf bounds how far forms are from the lines between their computed values.
func (t *Table) errorOf(f reduced.Forms) []float64 {
	gamma, reach, err := round.Gamma(f.W.Rows), t.scratch.Floats.Blank(f.W.Rows), t.scratch.Floats.Blank(f.Len())
	for i := range reach {
		reach[i] = t.errs[i] + gamma*(t.net.Mag[i]+t.errs[i])
	}
	copy(err, f.Err)
	simd.MulAddAbs(reduced.Row(err), reduced.Row(reach), f.W, nil)
	for j := range err {
		err[j] += gamma*(err[j]+math.Abs(f.Bias[j])) + round.Tiny
	}
	return err
}

// addLayer adds a knot wherever one of the layer's arguments crosses zero, and applies its ReLUs.
func (t *Table) addLayer(layer reduced.Layer, mostKnots int) error {
	first, end := layer.First, layer.First+layer.Len()
	layer.Apply(t.values.ColRange(first, end), t.values)
	copy(t.errs[first:], t.errorOf(layer.Forms))
	if err := t.refine(first, end, mostKnots); err != nil {
		return err
	}
	neurons := t.net.Neurons[first-1:][:layer.Len()]
	for i := 1; i < end; i++ {
		size := t.net.Mag[i]
		if i >= first {
			size = max(-neurons[i-first].Lo, neurons[i-first].Hi)
		}
		t.errs[i] += interpolationError*(size+2*t.errs[i]) + round.Tiny
	}
	for j, missed := range t.activate(neurons, first) {
		v := first + j
		t.errs[v] = (1+math.Abs(neurons[j].Fn.Param))*(t.errs[v]+missed)*(1+8*round.Unit) + 2*round.Unit*t.net.Mag[v]
	}
	return nil
}

// refine inserts a knot wherever a column from first to end changes sign, and interpolates the columns up to end there.
func (t *Table) refine(first, end, mostKnots int) error {
	t.refined = t.refined[:0]
	for k, row := range t.order[:len(t.order)-1] {
		left, right := t.values.Row(int(row))[:end], t.values.Row(int(t.order[k+1]))[:end]
		crossings := t.cross(left[0], right[0], left[first:], right[first:])
		if err := t.makeRoom(len(crossings), mostKnots); err != nil {
			return err
		}
		t.refined = append(t.refined, row)
		for _, x := range crossings {
			t.refined = append(t.refined, int32(t.values.Rows))
			share, between := (x-left[0])/(right[0]-left[0]), t.addRow()[:end]
			clear(between)
			simd.Axpy(between, 1-share, left)
			simd.Axpy(between, share, right)
			between[0] = x
		}
	}
	t.order, t.refined = append(t.refined, t.order[len(t.order)-1]), t.order
	return nil
}

func (t *Table) makeRoom(knots, mostKnots int) error {
	values := (t.values.Rows + knots) * t.values.Cols
	if t.values.Rows+knots > mostKnots || values > cap(t.values.Data) && !resource.MemoryFits(16*values) {
		return resource.ErrOutOfMemory
	}
	if values > cap(t.values.Data) {
		t.values.Data = slices.Grow(t.values.Data, 2*values-len(t.values.Data))
	}
	return nil
}

// cross lists the inputs strictly between from and to at which a line from left[j] to right[j] is zero.
func (t *Table) cross(from, to float64, left, right []float64) []float64 {
	t.crossings, right = t.crossings[:0], right[:len(left)]
	for j, z := range left {
		if z*right[j] < 0 {
			if x := from + (to-from)*(z/(z-right[j])); from < x && x < to {
				t.crossings = append(t.crossings, x)
			}
		}
	}
	slices.Sort(t.crossings)
	return slices.Compact(t.crossings)
}

// activate applies the ReLUs to their columns. Rounding moves a knot slightly off its zero crossing, so it returns the
// height of the kinks that interpolation misses. One that is lost to underflow here is lower than round.Tiny.
func (t *Table) activate(neurons []reduced.Neuron, first int) (missed []float64) {
	missed = t.scratch.Floats.Take(len(neurons))
	slopes := t.scratch.Floats.Blank(2 * len(neurons)) // by the argument's sign bit, since a branch would be mispredicted
	for j := range neurons {
		slopes[2*j], slopes[2*j+1] = 1, neurons[j].Fn.Param
	}
	for k, row := range t.order {
		args := t.values.Row(int(row))[first:][:len(missed)]
		next := t.values.Row(int(t.order[min(k+1, len(t.order)-1)]))[first:][:len(missed)]
		for j, z := range args {
			if z*next[j] < 0 {
				missed[j] = max(missed[j], min(math.Abs(z), math.Abs(next[j])))
			}
			args[j] = z * slopes[2*j+int(math.Float64bits(z)>>63)]
		}
	}
	return missed
}
