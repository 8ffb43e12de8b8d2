// Package portfolio assembles the engines that the API offers. Each is a solver inside the same
// layers: one branches on disjunctions, one bisects to an equality, one prunes the graph, and
// one settles what rounding leaves close.
package portfolio

import (
	"github.com/uintlab/uintlab/internal/engine"
	"github.com/uintlab/uintlab/internal/engine/disjunction"
	"github.com/uintlab/uintlab/internal/engine/equality"
	"github.com/uintlab/uintlab/internal/engine/native"
	"github.com/uintlab/uintlab/internal/engine/rounding"
	"github.com/uintlab/uintlab/internal/engine/z3"
)

// Native returns the branch-and-bound engine. It hands exact ties to Z3.
func Native(threads int) engine.Engine {
	return Around(native.Engine{Threads: threads, Judge: overIntegers{z3.Engine{}}})
}

// Around puts the layers around a branch-and-bound engine with settings of the caller's.
func Around(e native.Engine) engine.Engine { return layered(rounding.Engine{Bounds: e, Real: e}) }

// Z3 returns the engine that asks Z3. A plain one encodes every ReLU, also those that the box decides.
func Z3(plain bool) engine.Engine {
	solver := overIntegers{z3.Engine{Plain: plain}}
	return layered(rounding.Engine{Bounds: rounding.Shifting{Real: solver}, Real: solver})
}

func layered(e rounding.Engine) engine.Engine {
	return disjunction.Engine{Inner: equality.Engine{Inner: pruning{e}}}
}
