package reduced

import (
	"context"
	"math"
	"slices"

	"github.com/uintlab/uintlab/internal/engine/simd"
	"github.com/uintlab/uintlab/internal/support/resource"
	"github.com/uintlab/uintlab/internal/support/round"
)

// Cut is a split constraint. It keeps the inputs at which a neuron's argument is at least At, if Above is set, and otherwise
// those at which it is at most At.
type Cut struct {
	Neuron int
	At     float64
	Above  bool
}

// Restrict specialises the net further, to a box inside its own and to the
// inputs that meet the cuts. The new net's outputs are the given columns of
// Out, followed by one for each cut that is at most zero where the cut is met.
// It says nothing about inputs that do not meet the cuts. Once s is stopped, it fails with context.Canceled.
func (n *Net) Restrict(s *Scratch, lo, hi []float64, columns []int32, cuts ...Cut) (_ *Net, err error) {
	defer resource.CatchOutOfMemory(&err)
	child, err := New(lo, hi, len(n.Neurons))
	if err != nil {
		return nil, err
	}
	child.ball = n.ball
	out := n.outputsWithCuts(s, columns, cuts)
	live := n.liveVariables(s, out)
	known := s.Neurons.Blank(len(n.Neurons))
	copy(known, n.Neurons)
	for _, cut := range cuts {
		known[cut.Neuron].Keep(cut)
		keepKinks(known, cut)
	}
	r := newRenaming(s, n, child)
	child.Layers = make([]Layer, 0, len(n.Layers))
	for _, layer := range n.Layers {
		if err := r.addLayer(layer, known[layer.First-n.Inputs:], live[layer.First:][:layer.Len()]); err != nil {
			return nil, err
		}
	}
	child.Out = r.rewrite(out, NewForms)
	if s.Stopped() {
		return nil, context.Canceled
	}
	return child, nil
}

func (n *Net) outputsWithCuts(s *Scratch, columns []int32, cuts []Cut) Forms {
	out := s.Forms(n.Vars(), len(columns)+len(cuts))
	for j, column := range columns {
		out.Set(j, n.Out, int(column), 1)
	}
	for c, cut := range cuts {
		j, sign := len(columns)+c, 1.0
		if cut.Above {
			sign = -1
		}
		layer, column := n.Argument(cut.Neuron)
		out.Set(j, layer, column, sign)
		out.Shift(j, -sign*cut.At)
	}
	return out
}

// Argument returns the forms and the column that hold a neuron's argument.
func (n *Net) Argument(neuron int) (Forms, int) {
	v := n.Inputs + neuron
	l, _ := slices.BinarySearchFunc(n.Layers, v, func(layer Layer, v int) int { return layer.First + layer.Len() - 1 - v })
	return n.Layers[l].Forms, v - n.Layers[l].First
}

// Set makes the zero form j a copy of one of from, times a sign of 1 or -1.
func (f Forms) Set(j int, from Forms, column int, sign float64) {
	for i := range from.W.Rows {
		f.W.Row(i)[j] = sign * from.W.At(i, column)
	}
	f.Bias[j], f.Err[j] = sign*from.Bias[column], from.Err[column]
}

// Shift adds to form j a constant, which may itself be off by a rounding.
func (f Forms) Shift(j int, by float64) {
	f.Err[j] += 2*round.Unit*(math.Abs(f.Bias[j])+math.Abs(by)+f.Err[j]) + round.Tiny
	f.Bias[j] += by
}

// liveVariables marks with 1 the variables on which out depends.
func (n *Net) liveVariables(s *Scratch, out Forms) []int32 {
	live := s.Indices.Take(n.Vars())
	for i := n.Inputs; i < out.W.Rows; i++ {
		if !allZero(out.W.Row(i)) {
			live[i] = 1
		}
	}
	for _, layer := range slices.Backward(n.Layers) {
		readers := live[layer.First:][:layer.Len()]
		for j := 0; n.hasDifferences && j < len(readers); j++ {
			if twin := n.Neurons[layer.First-n.Inputs+j].Twin; twin != nil {
				live[n.Inputs+twin.Neuron] |= readers[j]
			}
		}
		for i := n.Inputs; i < layer.W.Rows; i++ {
			for j := 0; live[i] == 0 && j < len(readers); j++ {
				if layer.W.At(i, j) != 0 {
					live[i] = readers[j]
				}
			}
		}
	}
	return live
}

// A renaming expresses a parent net's variables in those of the child that is being built.
type renaming struct {
	s             *Scratch
	parent, child *Net
	// kept[i] is the parent's variable that is the child's variable i.
	kept []int32
	// replaced lists the parent's variables that have become stable. Row k of slopes, with bias[k], is the form of
	// replaced[k], and errs[k] bounds its error per unit of weight. An undone difference may be in both lists, and is then their sum.
	replaced   []int32
	slopes     simd.Matrix
	bias, errs []float64
	fates      []fate // by the parent's neuron; nil if it has no differences
}

func newRenaming(s *Scratch, parent, child *Net) *renaming {
	neurons := len(parent.Neurons)
	var fates []fate
	if parent.HasDifferences() {
		fates = s.fates.Take(neurons)
	}
	return &renaming{
		s: s, parent: parent, child: child, fates: fates,
		kept: Ascending(s.Indices.Take(parent.Vars())[:parent.Inputs]), replaced: s.Indices.Take(neurons)[:0],
		slopes: s.Matrix(0, parent.Vars()), bias: s.Floats.Take(neurons), errs: s.Floats.Take(neurons),
	}
}

// rewrite expresses forms of the parent's variables in the child's. They mean nothing if the work is stopped.
func (r *renaming) rewrite(f Forms, allocate func(vars, count int) Forms) Forms {
	vars, _ := slices.BinarySearch(r.kept, int32(f.W.Rows))
	count, _ := slices.BinarySearch(r.replaced, int32(f.W.Rows))
	z := allocate(vars, f.Len())
	for i, from := range r.kept[:vars] {
		copy(z.W.Row(i), f.W.Row(int(from)))
	}
	copy(z.Bias, f.Bias)
	copy(z.Err, f.Err)
	if count == 0 {
		return z
	}
	pick, gamma := r.replaced[:count], r.child.gamma
	// The sums below also round the terms that z already holds.
	size := r.s.Floats.Take(f.Len())
	simd.MulAddAbs(Row(size), Row(r.child.Mag[:vars]), z.W, nil)
	r.s.mulAddTransposed(z.W, r.slopes.RowRange(0, count).ColRange(0, vars), f.W, pick)
	simd.MulAddRows(Row(z.Bias), Row(r.bias[:count]), f.W, pick)
	simd.MulAddAbs(Row(z.Err), Row(r.errs[:count]), f.W, pick)
	for j := range z.Err {
		z.Err[j] += gamma*(size[j]+math.Abs(f.Bias[j])+z.Err[j]) + round.Tiny
	}
	return z
}

func (r *renaming) addLayer(layer Layer, known []Neuron, live []int32) error {
	columns, neurons := r.s.Indices.Take(layer.Len())[:0], known[:0]
	for j := range live {
		if live[j] != 0 {
			columns, neurons = append(columns, int32(j)), append(neurons, known[j])
		}
	}
	if len(columns) < layer.Len() {
		layer.Forms = layer.Pick(columns)
	}
	z := r.rewrite(layer.Forms, r.s.Forms)
	if r.s.Stopped() {
		return context.Canceled
	}
	undone := r.s.Indices.Take(len(neurons)) // 1 + the twin of each difference that is one no more
	for j := range neurons {
		if twin := neurons[j].Twin; twin != nil && r.followTwin(&neurons[j], z, j) {
			undone[j] = 1 + int32(twin.Neuron)
		}
	}
	outcomes, err := r.child.Activate(r.s, z, neurons)
	for j := range outcomes {
		v, outcome := int32(layer.First)+columns[j], &outcomes[j]
		if outcome.Var >= 0 {
			r.kept = append(r.kept, v)
		} else {
			r.replace(v, 1, outcome, &z, j)
		}
		if undone[j] != 0 {
			twin := &r.fates[undone[j]-1]
			r.replace(v, -1, &twin.Outcome, &twin.argument, twin.column)
		}
		if r.fates != nil {
			r.fates[int(v)-r.parent.Inputs] = fate{*outcome, z, j}
		}
	}
	return err
}

// replace adds a neuron's value, times a sign of 1 or -1, to what stands for the parent's variable v.
func (r *renaming) replace(v int32, sign float64, f *Outcome, argument *Forms, column int) {
	if f.Var < 0 && f.Size == 0 && f.Err == 0 {
		return
	}
	k := len(r.replaced) - 1
	if k < 0 || r.replaced[k] != v {
		k, r.replaced = k+1, append(r.replaced, v)
	}
	if k == r.slopes.Rows {
		grown := r.s.Matrix(2*k+16, r.slopes.Cols)
		copy(grown.Data, r.slopes.Data)
		r.slopes = grown
	}
	slopes := r.slopes.Row(k)
	if f.Var >= 0 {
		slopes[f.Var] += sign
		r.errs[k] += r.child.gamma * r.child.Mag[f.Var]
		return
	}
	slope := sign * f.Slope
	for i := range argument.W.Rows {
		slopes[i] += slope * argument.W.At(i, column)
	}
	r.bias[k] += sign * (f.Slope*argument.Bias[column] + f.Intercept)
	r.errs[k] += f.Err + r.child.gamma*f.Size
}
