package reduced_test

import (
	"math"
	"slices"
	"testing"

	"github.com/uintlab/uintlab/internal/engine/native/reduced"
	"github.com/uintlab/uintlab/internal/engine/native/specialise"
	"github.com/uintlab/uintlab/internal/engine/replay"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/testkit/random"
)

// Any pairing must be sound, so the twins here are drawn at random as often as they are true.
func TestDifferencesEncloseTheNetwork(t *testing.T) {
	differences, undone := 0, 0
	for seed := range 1500 {
		trial, s := random.NewTwinTrial(seed), random.New(seed)
		box := trial.Query.Regions[0].Box()
		var c specialise.Compiler
		c.Load(t.Context(), trial.Graph)
		plain, err := c.Compile(box.Lo, box.Hi, box.Free())
		if err != nil {
			continue
		}
		var scratch reduced.Scratch
		n, err := plain.Paired(&scratch, someTwins(s, plain.Net))
		for depth := 0; err == nil && depth < 4; depth++ {
			before := countDifferences(n)
			differences += before
			if output := escapes(s, &scratch, trial.Graph, n, box.Lo, box.Free()); output >= 0 {
				t.Fatalf("seed %d, depth %d: output %d leaves its bounds", seed, depth, output)
			}
			lo, hi := slices.Clone(n.Lo[:n.Inputs]), slices.Clone(n.Hi[:n.Inputs])
			i := s.IntN(n.Inputs)
			[][]float64{lo, hi}[s.IntN(2)][i] = lo[i]/2 + hi[i]/2
			if n, err = n.Restrict(&scratch, lo, hi, reduced.Ascending(make([]int32, n.Out.Len()))); err == nil {
				undone += before - countDifferences(n)
			}
		}
		if err != nil {
			t.Errorf("seed %d: %v", seed, err)
		}
	}
	if differences < 5000 || undone < 1000 {
		t.Errorf("there were only %d differences, of which %d were undone", differences, undone)
	}
}

func countDifferences(n *reduced.Net) (count int) {
	for _, neuron := range n.Neurons {
		if neuron.Twin != nil {
			count++
		}
	}
	return count
}

func someTwins(s random.Source, n *reduced.Net) []int32 {
	twins, half, atRandom := slices.Repeat([]int32{-1}, len(n.Neurons)), len(n.Neurons)/2, s.IntN(2) == 0
	for k := len(twins) - half; k < len(twins); k++ {
		twin := k - (len(twins) - half)
		if atRandom {
			twin = s.IntN(half)
		}
		if fn := n.Neurons[k].Fn; fn.HasCone() && fn == n.Neurons[twin].Fn {
			twins[k] = int32(twin)
		}
	}
	return twins
}

// escapes returns an output whose true value at some input is not within the net's bounds, or far from the net's own value. Otherwise it returns -1.
func escapes(s random.Source, scratch *reduced.Scratch, g *graph.Graph, n *reduced.Net, fixed []float64, free []int) int {
	// Differences of outputs are what the cones bound tightly.
	half := n.Out.Len() / 2
	changes := scratch.Forms(n.Out.W.Rows, half)
	for j := range half {
		for i := range n.Out.W.Rows {
			changes.W.Row(i)[j] = n.Out.W.At(i, half+j) - n.Out.W.At(i, j)
		}
		changes.Bias[j] = n.Out.Bias[half+j] - n.Out.Bias[j]
	}
	bounds, apart := n.Bound(scratch, n.Out), n.Bound(scratch, changes)
	// With huge weights, a net's own values are only as good as its arguments.
	tame := !slices.ContainsFunc(n.Neurons, func(neuron reduced.Neuron) bool { return neuron.Slack > 1e-12 })
	for range 20 {
		x, own := slices.Clone(fixed), s.Point(n.Lo[:n.Inputs], n.Hi[:n.Inputs])
		for v, i := range free {
			x[i] = own[v]
		}
		lo, hi, ok := replay.Enclose(g, x)
		y := n.At(scratch, own).Out.Data
		for j := range y {
			if ok && (hi[j] < bounds.Lo[j] || lo[j] > bounds.Hi[j] || tame && math.Abs(y[j]-lo[j]) > 1e-9*bounds.Size[j]+hi[j]-lo[j]+bounds.Slack[j]) {
				return j
			}
			if k := j - half; ok && k >= 0 {
				if slack := 2 * (bounds.Slack[j] + bounds.Slack[k]); hi[j]-lo[k] < apart.Lo[k]-slack || lo[j]-hi[k] > apart.Hi[k]+slack {
					return j
				}
			}
		}
	}
	return -1
}
