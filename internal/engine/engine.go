// Package engine has the contracts between the planners, which turn properties and
// explanations into queries, and the engines, which decide them.
package engine

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/support/decimal"
	"github.com/uintlab/uintlab/internal/support/resource"
)

// Engine decides and optimises queries, and is safe for concurrent use.
//
// The end of ctx is no error: the engine returns promptly with what it knows.
// An error means that the question cannot be put to this engine at all.
type Engine interface {
	// Decide looks for an input that meets q.
	Decide(ctx context.Context, g *graph.Graph, q *query.Query) (Answer, error)
	// Minimize brackets the infimum of a goal over the inputs that meet q.
	Minimize(ctx context.Context, g *graph.Graph, q *query.Query, goal Goal) (Optimum, error)
}

// Status is the answer to a query.
type Status uint8

// The answers.
const (
	Unknown Status = iota
	Unsat          // proved: no input meets the query
	Sat            // a replayed witness meets it
)

// Reason says why a question was left open.
type Reason uint8

// The reasons. An engine says Stopped for any end of its context; Cause tells those ends apart.
const (
	Settled     Reason = iota // it was not left open
	Stopped                   // the time or the work budget was spent
	Interrupted               // the context was cancelled
	Memory                    // the search outgrew its memory
	Tie                       // the answer hangs on less than a rounding error
	Undefined                 // the network overflows, or may divide by zero, in the region
	Rounding                  // the answer hangs on how a runtime rounds
)

// String says the reason in words.
func (r Reason) String() string {
	words := [...]string{
		"settled", "the time limit was reached", "interrupted", "out of memory", "the answer hangs on less than a rounding error",
		"the network overflows or may divide by zero", "the answer hangs on how a runtime rounds",
	}
	if int(r) >= len(words) {
		return fmt.Sprintf("invalid (%d)", uint8(r))
	}
	return words[r]
}

// Cause returns r, or if that is Stopped, what ended ctx.
func Cause(ctx context.Context, r Reason) Reason {
	switch {
	case r != Stopped:
	case errors.Is(context.Cause(ctx), resource.ErrOutOfMemory):
		return Memory
	case errors.Is(ctx.Err(), context.Canceled):
		return Interrupted
	}
	return r
}

// Witness is an input that was replayed on the graph as loaded and met a case.
type Witness struct {
	X, Y         []float64
	Region, Case int // positions in the query
	// Float32 says that the case is met in the file's own types too: in every run of a rounded graph,
	// and otherwise in our own evaluation in float32.
	Float32 bool
	// Beside says that X only lies within a rounding of an input that is proved to meet an equality.
	Beside bool
}

// Answer is the outcome of Decide.
type Answer struct {
	Status  Status
	Reason  Reason
	Witness *Witness // set for Sat
	// Near may be set if the reason is Rounding: an input that meets a case, give or take the rounding.
	Near *Witness
	// Real is the answer in real arithmetic, if the reason is Rounding.
	Real   Status
	Proved int // regions proved to hold no counterexample
	Nodes  int // subproblems bounded
}

// Goal is what Minimize works on.
type Goal struct {
	// Objective is minimised. If it is nil, the query's margin is instead: the
	// least, over regions, cases and inputs, of the case's greatest atom. Atoms
	// over inputs alone stay constraints. A positive margin means Unsat.
	Objective query.Objective
	// Distance, if set, says that Objective is a sum of distances. It is only a
	// hint, which lets an engine bound the network on a ball instead of a box.
	Distance *Distance
	// Gap ends the search once Upper-Lower <= Gap*max(1, |Upper|). Zero means 1e-7.
	Gap float64
	// Effort, if positive, ends the search after about that many subproblems.
	Effort int
	// Progress, if set, is told the bracket as it narrows, one call at a time.
	Progress func(lower, upper float64)
}

// Distance promises that the objective is at least Σ Weights[i]*|x[i]-Centre[i]|,
// and that this sum is at most Limit for every input that meets the query.
type Distance struct {
	Centre, Weights []float64 // for every input; no weight is negative
	Limit           float64
}

// Bracket is a proved enclosure of a number. An end is infinite where nothing
// is known, and both are +Inf for the least of nothing.
type Bracket struct{ Lower, Upper float64 }

// String gives one number if that is exact, and one after ≈ if the bracket is as narrow
// as six digits or the default precision. Otherwise it gives both ends, rounded outwards.
func (b Bracket) String() string { return decimal.Outward(b.Lower, b.Upper) }

// Anything returns the bracket of a number of which nothing is known.
func Anything() Bracket { return Bracket{math.Inf(-1), math.Inf(1)} }

// Nothing returns the bracket of the least of no numbers.
func Nothing() Bracket { return Bracket{math.Inf(1), math.Inf(1)} }

// Tighter returns what two brackets of one number prove together.
func Tighter(a, b Bracket) Bracket { return Bracket{max(a.Lower, b.Lower), min(a.Upper, b.Upper)} }

// Optimum is a proved bracket on an infimum. Both ends are +Inf if no input meets the query.
type Optimum struct {
	Bracket
	Witness *Witness // its objective is at most Upper; nil while Upper is +Inf
	Near    *Witness // on a rounded graph: the best input that meets the query, give or take the rounding
	Reason  Reason   // Settled once the bracket is within the gap, or as narrow as rounding allows
	Nodes   int
}
