package replay

import (
	"math"
	"slices"

	"github.com/uintlab/uintlab/internal/engine"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/query"
)

// An enclosure that is wider than these, relative to max(1, |value|), is computed again more precisely.
const (
	boundWidth   = 1e-9 // when it is handed on as a bound
	displayWidth = 1e-6 // when it only checks the outputs that are shown with a witness
)

// point is a graph's outputs at one input, computed as precisely as has been needed.
type point struct {
	rationals
	g *graph.Graph
	x []float64
	y []interval
	// refine fills in exact for a graph of real arithmetic, and affine for a rounded one.
	rounded, refined bool
	exact            []bracket
	affine           []affine
}

// evaluate returns outputs no wider than width, if it can, and whether they are all defined.
func (r Replayer) evaluate(g *graph.Graph, x []float64, width float64) (*point, bool) {
	if len(x) != g.Inputs() || slices.ContainsFunc(x, func(v float64) bool { return !between(v, v).defined() }) {
		return nil, false
	}
	p := &point{rationals: r.rationals(), g: g, x: x, y: run(runs{}, g, x), rounded: g.Rounded()}
	p.refined = p.rounded && r.intervalsOnly
	wide := slices.ContainsFunc(p.y, func(a interval) bool { return !a.defined() || a.hi-a.lo > width*max(1, math.Abs(a.hi)) })
	if wide && (!p.rounded || width <= boundWidth && g.Deep()) {
		p.refine()
	}
	return p, !slices.ContainsFunc(p.y, func(a interval) bool { return !a.defined() })
}

func (p *point) refine() {
	if p.refined {
		return
	}
	p.refined = true
	if p.rounded {
		p.refineRuns()
		return
	}
	p.exact = run(p.rationals, p.g, p.x)
	for i, a := range p.exact {
		if a.defined() {
			p.y[i] = a.interval()
		}
	}
}

func (p *point) refineRuns() {
	if !affordsAffine(p.g) {
		return
	}
	p.affine = run(affines{p.rationals, new(0)}, p.g, p.x)
	for i, a := range intervalsOf(p.affine) {
		if !p.y[i].defined() {
			p.y[i] = a
		} else if a.defined() {
			p.y[i] = p.y[i].meet(a)
		}
	}
}

// enclose bounds f by all that has been computed.
func (p *point) enclose(f query.Linear) interval {
	v := linear(intervals{}, f, p.x, p.y)
	if p.affine != nil {
		if a := linear(affines{}, f, p.x, p.affine).interval(); a.defined() {
			v = v.meet(a)
		}
	}
	return v.widened(f.Slack)
}

// Enclose returns bounds on the outputs of every run of g at x. It reports
// false if an output is, or cannot be told from, undefined: a division by zero,
// an argument outside a function's domain, or a value too large for float64.
func (r Replayer) Enclose(g *graph.Graph, x []float64) (lo, hi []float64, ok bool) {
	p, ok := r.evaluate(g, x, boundWidth)
	if !ok {
		return nil, nil, false
	}
	for _, a := range p.y {
		lo, hi = append(lo, a.lo), append(hi, a.hi)
	}
	return lo, hi, true
}

// Upper returns a bound that the objective at x does not exceed in any
// run of g, or +Inf if the graph is undefined there.
func (r Replayer) Upper(g *graph.Graph, x []float64, objective query.Objective) float64 {
	p, ok := r.evaluate(g, x, boundWidth)
	if !ok {
		return math.Inf(1)
	}
	return p.upper(objective)
}

// Attain returns the results of both Check and Upper, from one evaluation.
func (r Replayer) Attain(g *graph.Graph, q *query.Query, region, c int, x []float64, objective query.Objective) (*engine.Witness, float64) {
	if !admits(g, q, &q.Regions[region], x) {
		return nil, math.Inf(1)
	}
	p, ok := r.evaluate(g, x, boundWidth)
	if !ok || !p.meets(q.Regions[region].Cases[c]) {
		return nil, math.Inf(1)
	}
	return p.witness(q, region, c), p.upper(objective)
}

func (p *point) upper(objective query.Objective) float64 {
	upper := math.Inf(-1)
	for _, l := range objective {
		v := p.enclose(l)
		if !v.defined() {
			return math.Inf(1)
		}
		upper = max(upper, v.hi)
	}
	return upper
}

// Check returns a witness if x lies in the given region of q, takes only legal values and integers where g asks for them, and
// provably meets case c and the query's disjunctions in every run of g. Otherwise it returns nil.
func (r Replayer) Check(g *graph.Graph, q *query.Query, region, c int, x []float64) *engine.Witness {
	if !admits(g, q, &q.Regions[region], x) {
		return nil
	}
	p, ok := r.evaluate(g, x, displayWidth)
	if !ok || !p.meets(q.Regions[region].Cases[c]) {
		return nil
	}
	return p.witness(q, region, c)
}

// Decide answers q for the one input x of a region: Sat if every run of g meets one of its
// cases there, Unsat if none meets any, and otherwise Unknown.
func (r Replayer) Decide(g *graph.Graph, q *query.Query, region int, x []float64) (engine.Status, *engine.Witness) {
	if !admits(g, q, &q.Regions[region], x) {
		return engine.Unsat, nil
	}
	p, ok := r.evaluate(g, x, displayWidth)
	if !ok {
		return engine.Unknown, nil
	}
	status := engine.Unsat
	for c, atoms := range q.Regions[region].Cases {
		if p.misses(atoms) {
			continue
		}
		status = engine.Unknown
		if p.meets(atoms) {
			if w := p.witness(q, region, c); w != nil {
				return engine.Sat, w
			}
		}
	}
	return status, nil
}

// witness returns the point, which meets case c, if it meets the query's disjunctions too.
func (p *point) witness(q *query.Query, region, c int) *engine.Witness {
	for _, either := range q.Also {
		if !slices.ContainsFunc(either, func(r query.Region) bool { return r.Contains(p.x) && slices.ContainsFunc(r.Cases, p.meets) }) {
			return nil
		}
	}
	float32Too := p.rounded || meets32(p.g, q.Regions[region].Cases[c], p.x)
	return &engine.Witness{X: slices.Clone(p.x), Y: p.outputs(), Region: region, Case: c, Float32: float32Too}
}

// Prefer32 is Check, but first tries x rounded to float32 within the region.
// An input keeps its value if it has legal values, or if its bounds hold no float32.
// An integer input goes to the nearest whole value.
func (r Replayer) Prefer32(g *graph.Graph, q *query.Query, region, c int, x []float64) *engine.Witness {
	box := &q.Regions[region]
	if len(x) != len(box.Lo) {
		return nil
	}
	near := slices.Clone(x)
	for i, v := range x {
		if q.Legal == nil || q.Legal[i] == nil {
			near[i] = roundInto(v, box.Lo[i], box.Hi[i])
		}
	}
	for _, i := range g.Integers() {
		near[i] = min(max(math.Round(x[i]), math.Ceil(box.Lo[i])), math.Floor(box.Hi[i]))
	}
	if w := r.Check(g, q, region, c, near); w != nil || slices.Equal(near, x) {
		return w
	}
	return r.Check(g, q, region, c, x)
}

func roundInto(v, lo, hi float64) float64 {
	near := float32(min(max(v, lo), hi))
	if float64(near) < lo {
		near = math.Nextafter32(near, math.MaxFloat32)
	} else if float64(near) > hi {
		near = math.Nextafter32(near, -math.MaxFloat32)
	}
	if lo <= float64(near) && float64(near) <= hi {
		return float64(near)
	}
	return v
}

func admits(g *graph.Graph, q *query.Query, r *query.Region, x []float64) bool {
	if len(x) != len(r.Lo) || !r.Contains(x) || slices.ContainsFunc(g.Integers(), func(i int32) bool { return x[i] != math.Floor(x[i]) }) {
		return false
	}
	for i, legal := range q.Legal {
		if legal != nil && !slices.Contains(legal, x[i]) {
			return false
		}
	}
	return true
}

func satisfies(atom query.Atom, value float64) bool {
	return value < 0 || value == 0 && !atom.Strict
}

// misses reports whether some atom fails in every run.
func (p *point) misses(atoms query.Case) bool {
	plainly := func(atom query.Atom) bool { v := p.enclose(atom.Linear); return v.defined() && !satisfies(atom, v.lo) }
	return slices.ContainsFunc(atoms, plainly) || slices.ContainsFunc(atoms, func(atom query.Atom) bool { return p.meets(query.Case{atom.Not()}) })
}

// meets reports whether every atom holds in every run. It refines the point only if no atom clearly fails and one is
// undecided.
func (p *point) meets(atoms query.Case) bool {
	var undecided query.Case
	for _, atom := range atoms {
		v := p.enclose(atom.Linear)
		if v.defined() && !satisfies(atom, v.lo) {
			return false
		}
		if !satisfies(atom, v.hi) {
			undecided = append(undecided, atom)
		}
	}
	for _, atom := range undecided {
		if atom.Reads(len(p.x)) {
			p.refine()
		}
		if p.rounded && atom.Reads(len(p.x)) || atom.Slack != 0 {
			if !satisfies(atom, p.enclose(atom.Linear).hi) {
				return false
			}
			continue
		}
		v := linear(rationals{}, atom.Linear, p.x, p.exact)
		if !v.defined() || !satisfies(atom, float64(v.hi.Sign())) {
			return false
		}
	}
	return true
}

// outputs returns the float64 results, clamped to their enclosures.
func (p *point) outputs() []float64 {
	y := Eval(p.g, p.x)
	for i, a := range p.y {
		y[i] = min(max(y[i], a.lo), a.hi)
		if math.IsNaN(y[i]) {
			y[i] = a.lo
		}
	}
	return y
}

func meets32(g *graph.Graph, atoms query.Case, x []float64) bool {
	y := Eval32(g, x)
	return !slices.ContainsFunc(atoms, func(atom query.Atom) bool {
		return !satisfies(atom, linear(floats[float64]{}, atom.Linear, x, y))
	})
}
