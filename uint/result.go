package uint

import (
	"time"

	"github.com/uintlab/uintlab/internal/engine"
	"github.com/uintlab/uintlab/internal/query/domain"
	"github.com/uintlab/uintlab/internal/support/decimal"
)

// Verdict is the answer to a property. Its zero value is Unknown.
type Verdict uint8

// The verdicts.
const (
	Unknown  Verdict = iota // neither proved nor refuted; the Reason says why
	Holds                   // proved for every input of the region
	Violated                // refuted by a witness
	Vacuous                 // the region is empty, so the property says nothing
)

// String returns the verdict as one word.
func (v Verdict) String() string { return nameOf(v, "unknown", "holds", "violated", "vacuous") }

// Reason says why a question was left open. Its String method says it in words.
type Reason = engine.Reason

// The reasons.
const (
	Settled     Reason = engine.Settled     // it was not left open
	TimedOut    Reason = engine.Stopped     // the time limit was reached
	Interrupted Reason = engine.Interrupted // the context was cancelled
	OutOfMemory Reason = engine.Memory      // the search outgrew its memory
	Tie         Reason = engine.Tie         // the answer hangs on less than a rounding error
	Undefined   Reason = engine.Undefined   // the network overflows, or may divide by zero, in the region
	Rounding    Reason = engine.Rounding    // the answer hangs on how a runtime rounds
)

// Bracket is a proved enclosure of a number, from its field Lower to its field Upper. An end is
// infinite where nothing is known, and both are +Inf for the least of nothing.
//
// It prints as one number if that is exact, and as one after ≈ if it is as narrow as six
// digits or the default [Precision]. Otherwise it prints both ends, rounded outwards.
type Bracket = engine.Bracket

// Interval is a closed range of values.
type Interval struct{ Min, Max float64 }

// String returns "[min, max]". An end that had to be rounded follows a ≈.
func (i Interval) String() string { return domain.Interval(i.Min, i.Max) }

// Point is an input with the model's output for it.
type Point struct {
	Input, Output []float64
	Decision      string // the class chosen, or the outputs' values, in words
}

// Run says how a result was obtained. Every result embeds one.
type Run struct {
	Model   Info
	Engine  Engine
	Elapsed time.Duration
	// RealArithmetic and Unlimited say which of the papers' idealisations the answer is about.
	RealArithmetic, Unlimited bool
	Scope                     string // of an explanation: its given condition, and the bounds that came from data
}

// Method names the engine, and any idealisation that the answer is about.
func (r Run) Method() string {
	text := r.Engine.String() + " engine"
	if r.RealArithmetic {
		text += ", real arithmetic"
	}
	if r.Unlimited {
		text += ", no limits"
	}
	return text
}

// Result is the answer of [Verify].
type Result struct {
	Run
	Outcome
}

// Outcome is what became of one property.
type Outcome struct {
	Statement string // the property in words
	Verdict   Verdict
	Reason    Reason // why the verdict is Unknown
	// Margin is how far the worst input of the region is from breaking the
	// property, in units of the output. It is negative for a violation, and
	// unbounded if it was not computed.
	Margin  Bracket
	Witness *Point // an input that breaks the property, if it is Violated
	// WitnessMargin is the margin at the Witness alone, which need not be the worst input. It is nil if it was not computed.
	WitnessMargin *Bracket
	// Float32 says that the witness breaks the property in the file's own number types. By default every
	// witness does, but one for an equality. In real arithmetic it is what our own evaluation in float32 gives.
	Float32 bool
	// Nearest says that some input is proved to meet an equality of outputs, and that the witness only comes nearest to it.
	Nearest bool
	// RoundingBound is the most that a runtime's rounding may move what the property compares, if the
	// verdict hangs on that or allows for it. Otherwise it is zero.
	RoundingBound float64
	RealVerdict   Verdict       // the verdict in real arithmetic, if the Reason is Rounding
	Reference     *Point        // the input whose decision is to be kept, or around which runs start, if the property has one
	Other         *Point        // what the other model of an [Agrees] makes of the witness
	Region        []Interval    // for each feature, the values that the property covers; nil if there are several boxes
	Curve         *Curve        // through the two inputs that break a [Monotone]
	Trace         *Trace        // of an [Always] or an [Eventually]
	Table         *TableOutcome // for [Entries] and [ErrorBound]
	Parts         []Outcome     // for [All]
}

// Why says why the verdict is Unknown, and what is known.
func (o Outcome) Why() string {
	text := o.Reason.String()
	if o.Reason != Rounding {
		return text
	}
	if o.RoundingBound > 0 && !notFinite(o.RoundingBound) {
		text += ", which may move what is compared by up to " + decimal.Up(o.RoundingBound, 2)
	}
	if o.RealVerdict != Unknown {
		text += "; in real arithmetic the verdict is " + o.RealVerdict.String()
	}
	return text
}

// Sweep is a table of outcomes: the answer of [VerifyAll], [SweepEpsilon] and [SweepPairs].
type Sweep struct {
	Run
	Title                     string
	RowHeading, ColumnHeading string
	RowLabels, ColumnLabels   []string
	Cells                     []Cell // row by row; a sweep of pairs fills only the upper triangle
}

// Cell is one outcome of a sweep.
type Cell struct {
	Row, Column int
	Outcome
}
