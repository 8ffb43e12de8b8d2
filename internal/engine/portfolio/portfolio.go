// Package portfolio assembles the engines that the API offers. Each is a solver inside the same
// layers: one branches on disjunctions, one bisects to an equality, one prunes the graph, and
// one settles what rounding leaves close. The native one also tries intervals first,
// restates close inputs as differences, and has a search of its own for decision trees.
package portfolio

import (
	"context"

	"github.com/uintlab/uintlab/internal/engine"
	"github.com/uintlab/uintlab/internal/engine/disjunction"
	"github.com/uintlab/uintlab/internal/engine/equality"
	"github.com/uintlab/uintlab/internal/engine/forest"
	"github.com/uintlab/uintlab/internal/engine/native"
	"github.com/uintlab/uintlab/internal/engine/relative"
	"github.com/uintlab/uintlab/internal/engine/rounding"
	"github.com/uintlab/uintlab/internal/engine/z3"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/graph/rewrite"
	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/query/logic"
)

// Native returns a pool of branch-and-bound engines. They hand exact ties to Z3.
func Native(threads int) engine.Pool {
	return engine.Pool{Threads: threads, Bounder: forest.Bounder{Bounder: native.Bounder{}}, Engine: func(threads int) engine.Engine {
		e := native.Engine{Threads: threads, Judge: overIntegers{z3.Engine{}}}
		return layeredNative(e)
	}}
}

// Quick returns a branch-and-bound engine of one thread that never starts Z3.
func Quick() engine.Engine { return layeredNative(native.Engine{Threads: 1}) }

// Z3 returns a pool of engines that ask Z3. A plain one encodes every ReLU, also those that the box decides.
func Z3(threads int, plain bool) engine.Pool {
	solver := z3.Engine{Plain: plain}
	e := layered(pruning{foldingFronts{rounding.Engine{Bounds: rounding.Shifting{Real: overIntegers{solver}}, Real: overIntegers{solver}}}})
	return engine.Pool{Threads: threads, Bounder: forest.Bounder{Bounder: exactPieces{solver: solver}}, Engine: func(int) engine.Engine { return e }}
}

// Script returns the formula that Z3 is given for q. Its thresholds are moved by as much as a runtime may round.
func Script(ctx context.Context, g *graph.Graph, q *query.Query, plain bool) (string, error) {
	q, err := logic.MultiplyOut(ctx, q)
	if err != nil {
		return "", err
	}
	g = rewrite.DropUnused(g, q)
	if g.Rounded() {
		g = rewrite.FoldFronts(g, q)
		errors, err := rounding.Bound(ctx, g, q.Regions...)
		if err != nil {
			return "", err
		}
		g, q = g.Real(), rounding.Loosened(q, errors.Most)
	}
	return z3.Script(ctx, g, withIntegers(g, q), plain)
}

// exactPieces is the native bounder, with linear pieces that Z3 computes without rounding.
type exactPieces struct {
	native.Bounder
	solver z3.Engine
}

func (b exactPieces) Pieces(ctx context.Context, g *graph.Graph, box query.Box) ([]engine.Piece, []float64, error) {
	pieces, err := b.solver.Plane(ctx, g, box.Lo, box.Hi)
	return pieces, make([]float64, g.Outputs()), err
}

// layered adds the layers that every solver needs.
func layered(solver engine.Engine) engine.Engine {
	return disjunction.Engine{Inner: equality.Engine{Inner: solver}}
}

// layeredNative also adds those that only bounds on boxes gain from.
func layeredNative(e native.Engine) engine.Engine {
	networks := relative.Engine{Inner: pruning{intervalsFirst{rounding.Engine{Bounds: e, Real: e}}}}
	return layered(forest.Engine{Inner: networks, Bounder: native.Bounder{}})
}
