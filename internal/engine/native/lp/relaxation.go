package lp

import (
	"math"

	"github.com/uintlab/uintlab/internal/engine/native/reduced"
	"github.com/uintlab/uintlab/internal/engine/native/relax"
	"github.com/uintlab/uintlab/internal/engine/simd"
	"github.com/uintlab/uintlab/internal/support/round"
)

// inward is how far constraints are tightened, relative to their range, so that
// an optimum that lies on one still meets it when it is replayed.
const inward = 2e-10

// Solution is an optimum of a relaxation, or as near to one as the solver came.
type Solution struct {
	// Duals has the dual weight of each output. If no point is feasible, only constraints have any.
	Duals []float64
	// Vars and Args are the relaxed values of each variable, and of each neuron's argument.
	Vars, Args []float64
	// Infeasible says that no point was found to meet the constraints.
	Infeasible bool

	slopes, offsets []float64
	pulled          []int // the neurons that a facet holds from the wrong side, as only a cut can
}

// Multiplier returns a neuron's Lagrange multiplier, for reduced.Net.Certify.
func (s *Solution) Multiplier(neuron int, weight float64) float64 {
	return s.slopes[neuron]*weight + s.offsets[neuron]
}

// Solver minimises the greatest of a net's first outputs, while the others stay
// at or below zero, with each neuron relaxed to its hull. Its zero value is ready.
//
// Its columns are the inputs and, for each neuron, the height of its output
// within a band along its chord, all scaled to [-1, 1]. So the first basis is
// already a zonotope bound, and pivots are spent only on cutting corners off it.
type Solver struct {
	tableau
	net    *reduced.Net
	hulls  []relax.Hull
	facets []relax.Facet
	// Row k of args and of outputs give neuron k's argument and output in terms of the columns, with the constant last.
	args, outputs simd.Matrix
	scales        []float64 // of the rows
	objectives    int
	firstFacet    []int   // the row of each neuron's first facet
	lowest, scale float64 // the objective is lowest + scale*its column
	work          int     // multiplications since TakeWork
}

// Solve stops early once the objective is above the cutoff. With loose set,
// constraints are not tightened.
func (p *Solver) Solve(s *reduced.Scratch, n *reduced.Net, objectives int, cutoff float64, loose bool) *Solution {
	p.net, p.objectives = n, objectives
	p.lowest, p.scale = p.build(s, p.express(s), loose)
	defer p.TakeWork() // the caller estimates that of a first solve
	return p.run(s, cutoff)
}

// run goes on from the current basis.
func (p *Solver) run(s *reduced.Scratch, cutoff float64) *Solution {
	// The allowance lets the certificate, which pays for rounding, clear the cutoff too.
	taken := p.solve(s, (cutoff-p.lowest)/p.scale+1e-9, 50+10*len(p.nonbasic))
	p.work += (taken + 1) * len(p.slopes.Data)
	return p.solution(s)
}

// express writes every variable and argument in the columns, and returns the outputs in them.
func (p *Solver) express(s *reduced.Scratch) simd.Matrix {
	n := p.net
	constant := n.Vars()
	p.outputs, p.args = s.Matrix(len(n.Neurons), constant+1), s.Matrix(len(n.Neurons), constant+1)
	p.hulls, p.facets = p.hulls[:0], p.facets[:0]
	for _, layer := range n.Layers {
		first := layer.First - n.Inputs
		p.compose(p.args.RowRange(first, first+layer.Len()), layer.Forms)
		for k := first; k < first+layer.Len(); k++ {
			neuron, before := &n.Neurons[k], len(p.facets)
			hull := neuron.Hull(p.facets)
			p.facets, hull.Facets = hull.Facets, hull.Facets[before:]
			p.hulls = append(p.hulls, hull)
			y := p.outputs.Row(k)
			simd.Axpy(y, hull.Slope, p.args.Row(k))
			y[n.Inputs+k] = hull.High/2 - hull.Low/2
			y[constant] += hull.High/2 + hull.Low/2
		}
	}
	out := s.Matrix(n.Out.Len(), constant+1)
	p.compose(out, n.Out)
	return out
}

func (p *Solver) compose(results simd.Matrix, f reduced.Forms) {
	n, constant := p.net, results.Cols-1
	if used := f.W.Rows; used > n.Inputs {
		weights, outputs := f.W.RowRange(n.Inputs, used).T(), p.outputs.RowRange(0, used-n.Inputs)
		simd.MulAdd(results.ColRange(0, used), weights, outputs.ColRange(0, used))
		simd.MulAdd(results.ColRange(constant, constant+1), weights, outputs.ColRange(constant, constant+1))
	}
	for j, bias := range f.Bias {
		row := results.Row(j)
		for i := range min(n.Inputs, f.W.Rows) {
			weight := f.W.At(i, j)
			row[i] += weight * (n.Hi[i] - n.Lo[i]) / 2
			bias += weight * (n.Hi[i] + n.Lo[i]) / 2
		}
		row[constant] += bias
	}
}

// build lays out the tableau: a row for each output, then one for each facet.
// The last column is the objective, which is lowest + scale*column.
func (p *Solver) build(s *reduced.Scratch, out simd.Matrix, loose bool) (lowest, scale float64) {
	last, rows := p.net.Vars(), out.Rows+len(p.facets)
	p.slopes, p.costs = s.Matrix(rows, last+1), s.Floats.Take(last+1)
	p.weights, p.scales = s.Floats.Take(rows), s.Floats.Take(rows)
	copy(p.slopes.Data, out.Data)
	row := out.Rows
	p.firstFacet = p.firstFacet[:0]
	for k, hull := range p.hulls {
		p.firstFacet = append(p.firstFacet, row)
		for _, facet := range hull.Facets {
			// side*(slope*z + intercept - y) <= 0, with y = hull.Slope*z + its band.
			r := p.slopes.Row(row)
			simd.Axpy(r, facet.Side*(facet.Slope-hull.Slope), p.args.Row(k))
			r[p.net.Inputs+k] = -facet.Side * (hull.High/2 - hull.Low/2)
			r[last] += facet.Side * (facet.Intercept - hull.High/2 - hull.Low/2)
			row++
		}
	}
	leader := 0
	lowest, highest := math.Inf(-1), math.Inf(-1)
	for j := range p.objectives {
		centre, reach := out.Row(j)[last], sumOfMagnitudes(out.Row(j)[:last])
		if centre-reach > lowest {
			leader, lowest = j, centre-reach
		}
		highest = max(highest, centre+reach)
	}
	scale = max(highest-lowest, 1e-9*math.Abs(lowest), round.Tiny)
	lowest -= scale

	// Start in the corner that is best for the leading objective.
	corner := s.Floats.Take(last + 1)
	p.nonbasic, p.basic, p.objective = p.nonbasic[:0], p.basic[:0], 0
	for j, slope := range out.Row(leader)[:last] {
		corner[j] = -math.Copysign(1, slope)
		p.nonbasic = append(p.nonbasic, variable{id: j, value: corner[j], lo: -1, hi: 1})
	}
	p.nonbasic, p.costs[last] = append(p.nonbasic, variable{id: last, hi: math.Inf(1)}), 1
	for i := range rows {
		r := p.slopes.Row(i)
		constant := r[last]
		r[last] = 0
		if i < p.objectives {
			constant, r[last] = constant-lowest, -scale
		}
		p.addRow(r, constant, corner, !loose && i >= p.objectives && i < out.Rows)
	}
	p.pivot(leader, last, true)
	return lowest, scale
}

// addRow scales the next row to length one, and makes its value a basic variable.
func (p *Solver) addRow(r []float64, constant float64, corner []float64, tighten bool) {
	i := len(p.basic)
	scale := 1 / max(math.Sqrt(simd.Dot(r, r)), 1e-9*math.Abs(constant), round.Tiny)
	for j := range r {
		r[j] *= scale
	}
	v := variable{id: len(r) + i, value: simd.Dot(r, corner) + constant*scale, lo: math.Inf(-1)}
	if tighten {
		v.hi = -inward
	}
	p.basic, p.weights[i], p.scales[i] = append(p.basic, v), 1, scale
}

func sumOfMagnitudes(values []float64) (sum float64) {
	for _, v := range values {
		sum += math.Abs(v)
	}
	return sum
}

func (p *Solver) solution(s *reduced.Scratch) *Solution {
	n, columns := p.net, len(p.nonbasic)
	solution := &Solution{
		Vars: s.Floats.Take(n.Vars()), Args: s.Floats.Take(len(n.Neurons)), Infeasible: p.blocked >= 0,
		slopes: s.Floats.Take(len(n.Neurons)), offsets: s.Floats.Take(len(n.Neurons)),
	}
	point := p.values(s)[:columns]
	point[columns-1] = 1
	for i := range n.Inputs {
		solution.Vars[i] = (n.Hi[i] + n.Lo[i] + point[i]*(n.Hi[i]-n.Lo[i])) / 2
	}
	duals := p.duals(s)[columns:]
	for _, variables := range [...][]variable{p.basic, p.nonbasic} {
		for _, v := range variables {
			if i := v.id - columns; i >= 0 && (duals[i] > 0 || v.lo == v.hi) {
				duals[i] *= p.scales[i]
			} else if i >= 0 {
				duals[i] = 0
			}
		}
	}
	solution.Duals, duals = duals[:n.Out.Len()], duals[n.Out.Len():]
	if solution.Infeasible {
		clear(solution.Duals[:p.objectives])
	}
	for k, hull := range p.hulls {
		solution.Vars[n.Inputs+k] = simd.Dot(point, p.outputs.Row(k))
		solution.Args[k], solution.slopes[k] = simd.Dot(point, p.args.Row(k)), hull.Slope
		for f, facet := range hull.Facets {
			solution.offsets[k] += duals[f] * facet.Side * (facet.Slope - hull.Slope)
			if duals[f] < 0 {
				solution.pulled = append(solution.pulled, k)
			}
		}
		duals = duals[len(hull.Facets):]
	}
	return solution
}
