package uint

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"time"

	"github.com/uintlab/uintlab/internal/engine"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/support/progress"
	"github.com/uintlab/uintlab/internal/support/resource"
)

const (
	defaultTimeLimit = time.Minute
	defaultPrecision = 1e-7
	mostThreads      = 1024
)

// everywhere has the options that every call takes.
var everywhere = []optionKind{optTimeLimit, optContext, optThreads, optUsing, optPrecision, optTolerance, optClip, optDiscrete, optReal, optUnlimited}

// A call is one use of the API: a model, the options, and the time that is left.
type call struct {
	ctx   context.Context
	late  context.Context // ends a moment after ctx, and limits the work on the points of the result
	model *Model
	// graph is the network in the call's arithmetic, with the rule's scores after its outputs.
	graph    *graph.Graph
	rule     rule
	exact    bool       // the arithmetic is real
	drawn    *query.Box // stands in for the ranges, if a distribution reaches past them
	scope    string     // of an explanation, in words
	options  []Option
	engines  engine.Pool
	started  time.Time
	progress *reporter
}

// perform is the edge of the API. It checks the model and the options, of which
// the named function takes the given kinds, and lets no panic out of work.
func perform[R any](name string, m *Model, options []Option, takes []optionKind, work func(*call) (R, error)) (result R, err error) {
	if err := m.checkFields(); err != nil {
		return result, err
	}
	options = flattened(options)
	for _, o := range options {
		if err := o.check(name, takes); err != nil {
			return result, err
		}
	}
	c := &call{ctx: progress.Context(), model: m, options: options, started: time.Now()}
	if o, ok := c.option(optContext); ok {
		c.ctx = o.ctx
	}
	if limit := c.number(optTimeLimit, defaultTimeLimit.Seconds()); limit > 0 && limit < maxSeconds {
		var cancel context.CancelFunc
		c.ctx, cancel = context.WithTimeout(c.ctx, time.Duration(limit*float64(time.Second)))
		defer cancel()
	}
	var stopWatching func()
	c.ctx, stopWatching = resource.WatchMemory(c.ctx)
	defer stopWatching()
	var release func() bool
	c.late, release = withGrace(c.ctx)
	defer release()
	c.engines = engine.Pool{Threads: cmp.Or(int(min(c.number(optThreads, 0), mostThreads)), runtime.GOMAXPROCS(0)), Engine: c.using().new}
	c.engines.Progress = func(done, n int) { c.report(float64(done)/float64(n), "%d of %d done", done, n) }
	defer c.showProgress(name + " on " + m.Name)()
	err = engine.Guard(func() error {
		if err = c.use(m, c.has(optReal)); err == nil {
			result, err = work(c)
		}
		return err
	})
	if err != nil {
		var none R
		return none, err
	}
	return result, nil
}

// use makes m the call's model, in real arithmetic or in its file's.
func (c *call) use(m *Model, exact bool) (err error) {
	c.model, c.exact = m, exact
	g := m.network.Graph
	if exact {
		g = g.Real()
	}
	c.rule, err = m.rule(g.WithIntegers(c.integers()), c.number(optTolerance, 0))
	c.graph = c.rule.graph
	return err
}

// outputsOnly returns the call's graph without the scores after the model's outputs.
func (c *call) outputsOnly() *graph.Graph {
	if c.graph.Outputs() == len(c.model.Outputs) {
		return c.graph
	}
	return c.graph.Only(firstN(len(c.model.Outputs)))
}

// maxSeconds is about the longest time.Duration.
const maxSeconds = 9e9

func (o Option) check(function string, takes []optionKind) error {
	v := o.numbers[0]
	switch {

	case !slices.Contains(everywhere, o.kind) && !slices.Contains(takes, o.kind):
		return fmt.Errorf("%s has no use for the option %s", function, o.kind)
	case o.kind == optContext && o.ctx == nil:
		return errors.New("the option Context was given nil")
	case notFinite(v) || notFinite(o.numbers[1]):
		return fmt.Errorf("the option %s needs finite numbers", o.kind)
	case o.kind == optUsing && v > float64(PlainZ3), o.kind == optDistance && v > float64(LInf):
		return fmt.Errorf("the option %s has no choice %v", o.kind, v)
	case v <= 0 && slices.Contains([]optionKind{optPrecision, optTolerance, optMaxEpsilon}, o.kind):
		return fmt.Errorf("the option %s needs a positive number, not %v", o.kind, v)
	case v < 0 && (o.kind == optTimeLimit || o.kind == optThreads):
		return fmt.Errorf("the option %s cannot be negative", o.kind)
	}
	return nil
}

// option returns the last option of any of the kinds.
func (c *call) option(kinds ...optionKind) (Option, bool) {
	for _, o := range slices.Backward(c.options) {
		if slices.Contains(kinds, o.kind) {
			return o, true
		}
	}
	return Option{}, false
}

func (c *call) has(kind optionKind) bool {
	_, ok := c.option(kind)
	return ok
}

func (c *call) number(kind optionKind, otherwise float64) float64 {
	if o, ok := c.option(kind); ok {
		return o.numbers[0]
	}
	return otherwise
}

// names returns the names in all options of a kind.
func (c *call) names(kind optionKind) []string {
	var names []string
	for _, o := range c.options {
		if o.kind == kind {
			names = append(names, o.names...)
		}
	}
	return names
}

func (c *call) using() Engine { return Engine(c.number(optUsing, float64(Native))) }

// engine returns an engine that uses all the call's cores.
func (c *call) engine() engine.Engine { return c.engines.Engine(c.engines.Threads) }

func (c *call) gap() float64 { return c.number(optPrecision, defaultPrecision) }

// rows is sets for a question that moves each set by itself. Data with one value says nothing of how far.
func (c *call) rows() ([]FeatureSet, error) {
	sets, err := c.sets()
	for _, set := range sets {
		features := c.model.Features
		if i := set.Indices[0]; features[i].fromData() && !slices.ContainsFunc(set.Indices, func(i int) bool { return features[i].Min < features[i].Max }) {
			return nil, c.model.noWidth(i)
		}
	}
	return sets, err
}

// sets returns the rows or parts that the options ask for. By default each feature is one, and so is each one-hot set.
func (c *call) sets() ([]FeatureSet, error) {
	var sets []FeatureSet
	if c.has(optByGroup) {
		sets = c.joinOneHot(c.model.groups())
	}
	for _, name := range c.names(optFeatures) {
		indices, err := c.model.Select(name)
		if err = cmp.Or(err, c.checkMoves(name)); err != nil {
			return nil, err
		}
		if len(indices) == 1 && c.model.named(name) == nil {
			name = c.model.Features[indices[0]].Name
		}
		sets = append(sets, FeatureSet{name, indices})
	}
	if sets == nil {
		for i, f := range c.model.Features {
			sets = append(sets, FeatureSet{f.Name, []int{i}})
		}
		sets = c.joinOneHot(sets)
	}
	return sets, nil
}

// joinOneHot puts each one-hot set in the place of its members, if those stand alone.
func (c *call) joinOneHot(sets []FeatureSet) []FeatureSet {
	for _, oneHot := range c.oneHotSets() {
		member := func(set FeatureSet) bool {
			return len(set.Indices) == 1 && slices.Contains(oneHot.Indices, set.Indices[0])
		}
		rest := slices.DeleteFunc(slices.Clone(sets), member)
		if len(sets)-len(rest) == len(oneHot.Indices) {
			sets = slices.Insert(rest, slices.IndexFunc(sets, member), oneHot)
		}
	}
	return sets
}

// run describes the call, once its work is done.
func (c *call) run() Run {
	info := c.model.Info
	if c.has(optTolerance) {
		info.Rule, info.Tolerance = WithinTolerance, c.rule.tolerance
	}
	return Run{Model: info, Engine: c.using(), Elapsed: time.Since(c.started), RealArithmetic: c.exact, Unlimited: c.has(optUnlimited), Scope: c.scope}
}

// tie is the reason for a question that only rounding leaves open.
func (c *call) tie() engine.Reason {
	if c.graph.Rounded() {
		return engine.Rounding
	}
	return engine.Tie
}

// reason tells apart the ways in which the call may have been stopped.
func (c *call) reason(r Reason) Reason { return engine.Cause(c.ctx, r) }
