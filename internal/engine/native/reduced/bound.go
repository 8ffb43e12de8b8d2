package reduced

import (
	"math"

	"github.com/uintlab/uintlab/internal/engine/simd"
	"github.com/uintlab/uintlab/internal/support/round"
)

// Bounds enclose the values of some forms. A bound that is not known is NaN,
// which proves nothing in any comparison.
type Bounds struct {
	Lo, Hi []float64
	// Size bounds the sum of the magnitudes of a form's terms.
	Size []float64
	// Slack is the form's own error, and the allowance for summing its terms.
	Slack []float64
}

// Intervals bounds forms from the bounds of each variable alone.
func (n *Net) Intervals(s *Scratch, f Forms) Bounds {
	vars, count := f.W.Rows, f.Len()
	centre, spread, reach := s.Floats.Take(count), s.Matrix(2, count), s.Matrix(2, vars)
	copy(reach.Row(0), n.radius)
	copy(reach.Row(1), n.Mag)
	simd.MulAdd(Row(centre), Row(n.mid[:vars]), f.W)
	simd.MulAddAbs(spread, reach, f.W, nil)
	b := Bounds{Lo: centre, Hi: spread.Row(0), Size: spread.Row(1), Slack: s.Floats.Take(count)}
	for j, bias := range f.Bias {
		b.Size[j] += math.Abs(bias) + f.Err[j]
		b.Slack[j] = f.Err[j] + n.gamma*b.Size[j] + round.Tiny
		if !(b.Size[j] <= round.Huge) {
			b.Slack[j] = math.NaN()
		}
		mid, radius := centre[j]+bias, b.Hi[j]+b.Slack[j]
		b.Lo[j], b.Hi[j] = mid-radius, mid+radius
	}
	return b
}

// Sums is Intervals for exact forms without a bias. Row i of w has the weights of variable reads[i], or of variable i if reads is nil.
func (n *Net) Sums(s *Scratch, w simd.Matrix, reads []int32) (lo, hi, size []float64) {
	centre, spread := s.Floats.Take(w.Cols), s.Matrix(2, w.Cols)
	defer s.Floats.Release(s.Floats.Mark())
	mid, reach := s.Floats.Blank(w.Rows), s.Matrix(2, w.Rows)
	for i := range mid {
		v := i
		if reads != nil {
			v = int(reads[i])
		}
		mid[i], reach.Data[i], reach.Data[w.Rows+i] = n.mid[v], n.radius[v], n.Mag[v]
	}
	simd.MulAdd(Row(centre), Row(mid), w)
	simd.MulAddAbs(spread, reach, w, nil)
	lo, hi, size = centre, spread.Row(0), spread.Row(1)
	for j, mid := range centre {
		radius := hi[j] + n.gamma*size[j] + round.Tiny
		lo[j], hi[j] = mid-radius, mid+radius
	}
	return lo, hi, size
}

// Bound bounds forms by intervals and by back-substitution.
func (n *Net) Bound(s *Scratch, f Forms) Bounds {
	b := n.Intervals(s, f)
	n.tighten(s, f, Ascending(s.Indices.Blank(f.Len())), b)
	return b
}

// batch is how many forms are substituted at once: enough to fill the kernels,
// and few enough to stay in the cache.
const batch = 48

// tighten narrows b for the given columns by back-substitution (CROWN).
func (n *Net) tighten(s *Scratch, f Forms, columns []int32, b Bounds) {
	if f.W.Rows == 0 || f.W.Rows <= n.Inputs && n.ball == nil {
		return // intervals are exact
	}
	for ; len(columns) > 0 && !s.Stopped(); columns = columns[min(batch, len(columns)):] {
		part := columns[:min(batch, len(columns))]
		a, sums := s.weightMatrix(max(f.W.Rows, n.Inputs), 2*len(part))
		for i := range f.W.Rows {
			from, to := f.W.Row(i), a.Row(i)
			for j, column := range part {
				to[2*j], to[2*j+1] = from[column], -from[column]
			}
		}
		n.substitute(a, sums, nil)
		if n.ball != nil && n.Inputs > 0 {
			n.tiltByBall(s, a, sums)
		}
		simd.Relax(a.RowRange(0, n.Inputs), n.lines, sums)
		for j, column := range part {
			if lo := sums[2*j] + f.Bias[column] - b.Slack[column]; lo > b.Lo[column] && lo <= round.Huge {
				b.Lo[column] = lo
			}
			if hi := f.Bias[column] - sums[2*j+1] + b.Slack[column]; hi < b.Hi[column] && hi >= -round.Huge {
				b.Hi[column] = hi
			}
		}
	}
}

func (s *Scratch) weightMatrix(vars, count int) (simd.Matrix, []float64) {
	count = (count + simd.Lanes - 1) / simd.Lanes * simd.Lanes
	s.weights.Reset()
	return simd.Dense(s.weights.Take(vars*count), vars, count), s.weights.Take(count)
}

// substitute replaces each neuron in the sums that a's columns hold, last
// layer first, by the line that bounds the sum from below. Afterwards the
// inputs' rows of a and the constants in sums describe planes under those
// sums. If seen has rows, it gets each neuron's weight before its replacement.
//
// The weights that reach an earlier variable are rounded. That error is at
// most gamma times the size of each form that was substituted, times its
// multiplier, and the lines' intercepts already include it.
func (n *Net) substitute(a simd.Matrix, sums []float64, seen *simd.Matrix) {
	for l := len(n.Layers) - 1; l >= 0; l-- {
		layer := &n.Layers[l]
		if layer.First >= a.Rows {
			continue
		}
		rows := a.RowRange(layer.First, min(layer.First+layer.Len(), a.Rows))
		if allZero(rows.Data[:rows.Rows*rows.Cols]) {
			continue
		}
		for k := 0; seen != nil && k < rows.Rows; k++ {
			copy(seen.Row(layer.First+k), rows.Row(k))
		}
		simd.Relax(rows, n.lines[layer.First:], sums)
		layer.MulAdd(a.RowRange(0, layer.W.Rows), rows)
	}
}

func allZero(values []float64) bool {
	for _, v := range values {
		if v != 0 {
			return false
		}
	}
	return true
}

// Planes lie under some forms, one to a column, everywhere on the box.
type Planes struct {
	// Weights has a row for each variable. The inputs' rows are the planes'
	// slopes. A neuron's row is the weight that it had when it was substituted.
	Weights simd.Matrix
	// Const makes Const[j] + Σ Weights[i][j]*x[i], summed in floating point, a lower bound.
	Const []float64
	// Least is each plane's least value on the box.
	Least []float64
}

// Under finds planes under the forms. The slack is that of their Intervals.
func (n *Net) Under(s *Scratch, f Forms, slack []float64) Planes {
	count := f.Len()
	a, sums := s.weightMatrix(n.Vars(), count)
	for i := range f.W.Rows {
		copy(a.Row(i), f.W.Row(i))
	}
	p := Planes{Weights: s.Matrix(n.Vars(), count), Const: s.Floats.Take(count), Least: s.Floats.Take(count)}
	n.substitute(a, sums, &p.Weights)
	sizes := s.Floats.Take(count)
	for i := range n.Inputs {
		slopes, lo, hi, mag := p.Weights.Row(i), n.Lo[i], n.Hi[i], n.Mag[i]
		copy(slopes, a.Row(i))
		for j, slope := range slopes {
			sizes[j] += math.Abs(slope) * mag
			p.Least[j] += min(slope*lo, slope*hi)
		}
	}
	for j, size := range sizes {
		constant := sums[j] + f.Bias[j] - slack[j]
		size += math.Abs(constant)
		if !(size <= round.Huge) {
			constant = math.NaN()
		}
		p.Const[j] = constant - n.gamma*size
		p.Least[j] += p.Const[j]
	}
	return p
}
