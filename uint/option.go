package uint

import (
	"context"
	"time"
)

// Option is one setting of a call. A later option overrides an earlier one of
// its kind, except that those which name features add up. An option that a call
// has no use for is an error.
type Option struct {
	kind      optionKind
	numbers   [2]float64
	names     []string
	values    [][]float64
	ctx       context.Context
	condition *Condition
	parts     []Option
}

// Options joins several options into one, to be given to many calls.
func Options(options ...Option) Option { return Option{parts: flattened(options)} }

// An optionKind is the name of the function that makes the option.
type optionKind string

const (
	optTimeLimit   optionKind = "TimeLimit"
	optContext     optionKind = "Context"
	optThreads     optionKind = "Threads"
	optUsing       optionKind = "Using"
	optPrecision   optionKind = "Precision"
	optTolerance   optionKind = "Tolerance"
	optClip        optionKind = "Clip"
	optDiscrete    optionKind = "Discrete"
	optReal        optionKind = "RealArithmetic"
	optUnlimited   optionKind = "Unlimited"
	optExactMargin optionKind = "ExactMargin"
	optNoMargin    optionKind = "NoMargin"
	optFeatures    optionKind = "Features"
	optByGroup     optionKind = "ByGroup"
	optMaxEpsilon  optionKind = "MaxEpsilon"
	optOfOutput    optionKind = "OfOutput"
	optDistance    optionKind = "Distance"
	optFrozen      optionKind = "Frozen"
	optOnlyUp      optionKind = "OnlyUp"
	optOnlyDown    optionKind = "OnlyDown"
	optWindow      optionKind = "Window"
	optDecision    optionKind = "Decision"
)

func numeric(kind optionKind, v float64) Option { return Option{kind: kind, numbers: [2]float64{v}} }

// TimeLimit ends a call after d, with what is known by then. The default is one
// minute, and zero sets no limit.
func TimeLimit(d time.Duration) Option { return numeric(optTimeLimit, d.Seconds()) }

// Context ends a call when ctx does. In a notebook the default is the cell's interrupt.
func Context(ctx context.Context) Option { return Option{kind: optContext, ctx: ctx} }

// Threads limits a call to n processor cores. Zero, the default, uses all.
func Threads(n int) Option { return numeric(optThreads, float64(n)) }

// Engine is a way to decide queries.
type Engine uint8

// The engines.
const (
	Native  Engine = iota // bounds and search; the default
	Z3                    // the z3 program, given the network without its stable ReLUs
	PlainZ3               // the z3 program, given every ReLU, as in the UINT paper
)

// String names the engine.
func (e Engine) String() string { return nameOf(e, "native", "z3", "plain z3") }

// Using chooses the engine.
func Using(e Engine) Option { return numeric(optUsing, float64(e)) }

// Precision stops narrowing a bracket once it is this wide, or this share of its
// value if that is over 1. The default is 1e-7; it is 1e-4 of a feature's range
// for [AnchorRanges], and 0.01 where [Boundary] has to subdivide.
func Precision(width float64) Option { return numeric(optPrecision, width) }

// Tolerance replaces the model's tolerance for one call. On a model that chooses
// a class, "the same decision" then means that each output stays that close.
func Tolerance(t float64) Option { return numeric(optTolerance, t) }

// RealArithmetic reads the network as real arithmetic on its stored weights, as the papers do.
// By default an answer holds for the number types of its file.
func RealArithmetic() Option { return Option{kind: optReal} }

// Unlimited lets features leave their declared limits and take any real value, as the papers do.
// Their ranges still stand in for open bounds, and an integer type still holds only its own values.
func Unlimited() Option { return Option{kind: optUnlimited} }

// Clip keeps perturbed features inside their ranges, even where those are only observed or the call is [Unlimited].
func Clip() Option { return Option{kind: optClip} }

// Discrete keeps the legal values, whole numbers and one-hot sets in a call that is [Unlimited].
func Discrete() Option { return Option{kind: optDiscrete} }

// ExactMargin makes [Verify] and the sweeps narrow the margin fully, and return the
// worst witness. By default they spend only a moment on it.
func ExactMargin() Option { return Option{kind: optExactMargin} }

// NoMargin makes [Verify] and the sweeps stop at the verdict.
func NoMargin() Option { return Option{kind: optNoMargin} }

// Features chooses the features that an explanation or a sweep is about. Where
// the result has rows or parts, each string makes one. The default is all, one by one.
func Features(features ...string) Option { return Option{kind: optFeatures, names: features} }

// ByGroup is [Features] with every group of the model.
func ByGroup() Option { return Option{kind: optByGroup} }

// MaxEpsilon is the greatest attack power that [Radius] and [Importance] try. The default is 64.
func MaxEpsilon(epsilon float64) Option { return numeric(optMaxEpsilon, epsilon) }

// OfOutput chooses the output that [Sensitivity] watches, by name or position.
func OfOutput(output string) Option { return Option{kind: optOfOutput, names: []string{output}} }

// Metric measures how far one input is from another.
type Metric uint8

// The metrics.
const (
	L1    Metric = iota // the sum of the changes, each as a share of its feature's range
	L1MAD               // the same, in median absolute deviations of the model's samples
	LInf                // the greatest change, as a share of its feature's range
)

// String names the metric.
func (m Metric) String() string {
	return nameOf(m, "L1 by range", "L1 by median absolute deviation", "L∞ by range")
}

// Distance chooses the metric of [Counterfactual]. The default is L1.
func Distance(m Metric) Option { return numeric(optDistance, float64(m)) }

// Frozen forbids [Counterfactual] to change these features.
func Frozen(features ...string) Option { return Option{kind: optFrozen, names: features} }

// OnlyUp forbids [Counterfactual] to lower these features.
func OnlyUp(features ...string) Option { return Option{kind: optOnlyUp, names: features} }

// OnlyDown forbids [Counterfactual] to raise these features.
func OnlyDown(features ...string) Option { return Option{kind: optOnlyDown, names: features} }

// Window makes [Boundary] show a feature from lo to hi, in place of its range.
func Window(feature string, lo, hi float64) Option {
	return Option{kind: optWindow, names: []string{feature}, numbers: [2]float64{lo, hi}}
}

// Decision makes [Boundary] ask about this class, or this value of the output,
// in place of the decision at its input.
func Decision(classOrValue float64) Option { return numeric(optDecision, classOrValue) }
