package explain

import (
	"context"
	"math"
	"slices"

	"github.com/uintlab/uintlab/internal/engine"
	"github.com/uintlab/uintlab/internal/engine/replay"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/query"
)

// Polygon is a convex polygon in the plane of two inputs, corner by corner.
type Polygon = [][2]float64

// Plane divides a rectangle of two inputs among decisions.
type Plane struct {
	Graph     *graph.Graph
	Window    query.Box    // every input is fixed but the two Axes
	Axes      [2]int       // the inputs that a polygon's corners give, in this order
	Decisions []query.Case // conditions on the outputs, no two of which are met together

	// Given has conditions on the two Axes. The part of the window that fails them belongs to no decision.
	Given query.Case

	Areas     []Area // for each decision
	Undecided []Polygon
	Pieces    int
	Reason    engine.Reason

	// Along an axis, the graph may be constant, or a place may stand for the nearest whole number.
	constant, counted [2]bool
}

// Area is where one decision is made, with bounds on its share of the window.
type Area struct {
	Polygons []Polygon
	engine.Bracket
}

// mostCells bounds the memory of a subdivision.
const mostCells = 1 << 18

// Subdivide halves the window in both directions again and again, and keeps each
// cell in which one decision is proved, until the rest is at most the given share.
// It needs nothing of the network but that an engine can bound it.
func (p *Plane) Subdivide(ctx context.Context, pool engine.Pool, precision float64, progress func(undecided float64)) error {
	p.Areas = make([]Area, len(p.Decisions))
	cells, undecided := []cell{p.whole()}, 1.0
	for undecided > precision && p.Reason == engine.Settled {
		var err error
		if cells, err = p.settle(ctx, pool, p.quartered(cells)); err != nil {
			return err
		}
		undecided = 0
		for _, c := range cells {
			undecided += p.share(c.polygon())
		}
		progress(undecided)
		if undecided > precision && ctx.Err() != nil {
			p.Reason = engine.Stopped
		} else if undecided > precision && 4*len(cells) > mostCells {
			p.Reason = engine.Memory
		}
	}
	for _, c := range cells {
		p.Undecided = p.keep(p.Undecided, c.polygon())
	}
	for k := range p.Areas {
		p.Areas[k].Upper = p.Areas[k].Lower + undecided
	}
	p.allowFor(0)
	return nil
}

// settle gives each cell to the decision that is proved in it, and returns the others.
func (p *Plane) settle(ctx context.Context, pool engine.Pool, cells []cell) ([]cell, error) {
	owners := make([]int, len(cells))
	err := pool.Each(len(cells), func(i int, e engine.Engine) (err error) {
		owners[i], err = p.owner(ctx, e, cells[i])
		return err
	})
	var open []cell
	for i, c := range cells {
		if owners[i] < 0 {
			if p.Given == nil || p.share(c.polygon()) > 0 {
				open = append(open, c)
			}
			continue
		}
		area := &p.Areas[owners[i]]
		area.Polygons, area.Lower = p.keep(area.Polygons, c.polygon()), area.Lower+p.share(c.polygon())
	}
	return open, err
}

// owner returns the decision that provably holds the whole cell, or -1.
func (p *Plane) owner(ctx context.Context, e engine.Engine, c cell) (int, error) {
	if ctx.Err() != nil {
		return -1, nil
	}
	corners := c.polygon()
	k := p.decisionAt(corners[0])
	if k < 0 || slices.ContainsFunc(corners[1:], func(corner [2]float64) bool { return p.decisionAt(corner) != k }) {
		return -1, nil
	}
	answer, err := e.Decide(ctx, p.Graph, Decision{Graph: p.Graph, Changed: query.Outside(p.Decisions[k])}.Query(p.inputsOf(c)))
	if answer.Status != engine.Unsat {
		return -1, err
	}
	return k, err
}

func (p *Plane) input(at [2]float64) []float64 {
	x := slices.Clone(p.Window.Lo)
	x[p.Axes[0]], x[p.Axes[1]] = at[0], at[1]
	return x
}

// inputsOf returns the inputs that a cell stands for.
func (p *Plane) inputsOf(c cell) query.Box {
	for axis, counted := range p.counted {
		if counted {
			c[0][axis], c[1][axis] = math.Floor(c[0][axis]+0.5), math.Ceil(c[1][axis]-0.5)
		}
	}
	return query.Box{Lo: p.input(c[0]), Hi: p.input(c[1])}
}

func (p *Plane) decisionAt(at [2]float64) int {
	x := p.input(at)
	values := append(x, replay.Eval(p.Graph, x)...)
	return slices.IndexFunc(p.Decisions, func(c query.Case) bool { return c.SeemsMet(values) })
}

// given returns the part of a polygon that meets the Given conditions.
func (p *Plane) given(polygon Polygon) Polygon {
	for _, atom := range p.Given {
		border := [3]float64{2: atom.Const}
		for _, t := range atom.Terms {
			border[slices.Index(p.Axes[:], t.Var)] += t.Coef
		}
		polygon = engine.Clip(polygon, border)
	}
	return polygon
}

// keep adds that part to a list, unless it is nothing.
func (p *Plane) keep(polygons []Polygon, polygon Polygon) []Polygon {
	if p.share(polygon) > 0 {
		return append(polygons, p.given(polygon))
	}
	return polygons
}

// Allowed returns the share of the window that meets the Given conditions.
func (p *Plane) Allowed() float64 { return p.share(p.whole().polygon()) }

func (p *Plane) whole() cell { return p.cellOf(p.Window) }

// share returns the part of the window that is in a polygon and meets the Given conditions.
// Measuring from the first corner keeps the products small.
func (p *Plane) share(polygon Polygon) float64 {
	polygon = p.given(polygon)
	a, b := p.Axes[0], p.Axes[1]
	width, height, twice := p.Window.Hi[a]-p.Window.Lo[a], p.Window.Hi[b]-p.Window.Lo[b], 0.0
	for i := 2; i < len(polygon); i++ {
		o, u, v := polygon[0], polygon[i-1], polygon[i]
		twice += (u[0]-o[0])/width*((v[1]-o[1])/height) - (v[0]-o[0])/width*((u[1]-o[1])/height)
	}
	return math.Abs(twice) / 2
}

// allowFor widens the shares by what was misplaced, and by more than the rounding error of adding up a million areas.
func (p *Plane) allowFor(misplaced float64) {
	allowance := misplaced + 1e-9
	for k := range p.Areas {
		area := &p.Areas[k]
		if area.Upper > 0 {
			area.Lower, area.Upper = max(0, area.Lower-allowance), min(1, area.Upper+allowance)
		}
	}
}

// A cell is a rectangle, as its least and its greatest corner.
type cell [2][2]float64

func (c cell) polygon() Polygon { return Polygon{c[0], {c[1][0], c[0][1]}, c[1], {c[0][0], c[1][1]}} }

// quartered halves the cells along each axis that the graph reads, or if it reads neither, along both.
func (p *Plane) quartered(cells []cell) []cell {
	for axis, constant := range p.constant {
		if constant && !p.constant[1-axis] {
			continue
		}
		var halves []cell
		for _, c := range cells {
			below, above := c, c
			below[1][axis] = c[0][axis]/2 + c[1][axis]/2
			above[0][axis] = below[1][axis]
			halves = append(halves, below, above)
		}
		cells = halves
	}
	return cells
}
