package uint

import (
	"cmp"
	"context"
	"runtime"
	"time"

	"github.com/uintlab/uintlab/internal/engine"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/query/domain"
	"github.com/uintlab/uintlab/internal/support/progress"
	"github.com/uintlab/uintlab/internal/support/resource"
	"github.com/uintlab/uintlab/internal/support/slice"
)

const (
	defaultTimeLimit = time.Minute
	defaultPrecision = 1e-7
	mostThreads      = 1024
)

// A call is one use of the API: a model, the options, and the time that is left.
type call struct {
	ctx   context.Context
	late  context.Context // ends a moment after ctx, and limits the work on the points of the result
	model *Model
	// graph is the network in the call's arithmetic, with the rule's scores after its outputs.
	graph  *graph.Graph
	rule   rule
	exact  bool // the arithmetic is real
	domain domain.Domain
	scope  string // of an explanation, in words
	settings
	engines  engine.Pool
	started  time.Time
	progress *progress.Task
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
	c := &call{ctx: progress.Context(), model: m, settings: options, started: time.Now()}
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
	c.engines = c.using().pool(cmp.Or(int(min(c.number(optThreads, 0), mostThreads)), runtime.GOMAXPROCS(0)))
	c.engines.Progress = func(done, n int) { c.progress.Set(float64(done)/float64(n), "%d of %d done", done, n) }
	c.progress = progress.StartTask(name + " on " + m.Name)
	defer c.progress.End()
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
	d := m.domain(c.has(optUnlimited), c.discrete())
	if exact {
		d.Graph = m.file.Network.Graph.Real().WithIntegers(d.Graph.Integers())
	}
	c.rule, err = m.rule(d.Graph, c.number(optTolerance, 0))
	d.Graph, d.Drawn = c.rule.graph, c.domain.Drawn
	c.model, c.exact, c.graph, c.domain = m, exact, d.Graph, d
	return err
}

// outputsOnly returns the call's graph without the scores after the model's outputs.
func (c *call) outputsOnly() *graph.Graph {
	if c.graph.Outputs() == len(c.model.Outputs) {
		return c.graph
	}
	return c.graph.Only(slice.Span(0, len(c.model.Outputs)))
}

// maxSeconds is about the longest time.Duration.
const maxSeconds = 9e9

// engine returns an engine that uses all the call's cores.
func (c *call) engine() engine.Engine { return c.engines.Engine(c.engines.Threads) }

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

// narrowing returns a function that reports the bracket of the named number.
func (c *call) narrowing(name string) func(lower, upper float64) {
	return func(lower, upper float64) { c.progress.Set(-1, "%s: %s", name, Bracket{Lower: lower, Upper: upper}) }
}
