package uint

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"time"

	"github.com/uintlab/uintlab/internal/ambient"
	"github.com/uintlab/uintlab/internal/explain"
	"github.com/uintlab/uintlab/internal/memory"
	"github.com/uintlab/uintlab/internal/solve"
)

const (
	defaultTimeLimit = time.Minute
	defaultPrecision = 1e-7
	mostThreads      = 1024
)

// everywhere has the options that every call takes.
var everywhere = []optionKind{optTimeLimit, optContext, optThreads, optUsing, optPrecision, optTolerance, optClip, optDiscrete}

// A call is one use of the API: a model, the options, and the time that is left.
type call struct {
	ctx      context.Context
	late     context.Context // ends a moment after ctx, and limits the work on the points of the result
	model    *Model
	options  []Option
	engines  explain.Pool
	started  time.Time
	progress *progress
}

// perform is the edge of the API. It checks the model and the options, of which
// the named function takes the given kinds, and lets no panic out of work.
func perform[R any](name string, m *Model, options []Option, takes []optionKind, work func(*call) (R, error)) (result R, err error) {
	if err := m.checkFields(); err != nil {
		return result, err
	}
	for _, o := range options {
		if err := o.check(name, takes); err != nil {
			return result, err
		}
	}
	c := &call{ctx: ambient.Context(), model: m, options: options, started: time.Now()}
	if o, ok := c.option(optContext); ok {
		c.ctx = o.ctx
	}
	if limit := c.number(optTimeLimit, defaultTimeLimit.Seconds()); limit > 0 && limit < maxSeconds {
		var cancel context.CancelFunc
		c.ctx, cancel = context.WithTimeout(c.ctx, time.Duration(limit*float64(time.Second)))
		defer cancel()
	}
	var stopWatching func()
	c.ctx, stopWatching = memory.Watch(c.ctx)
	defer stopWatching()
	var release func() bool
	c.late, release = withGrace(c.ctx)
	defer release()
	c.engines = explain.Pool{Threads: cmp.Or(int(min(c.number(optThreads, 0), mostThreads)), runtime.GOMAXPROCS(0)), Engine: c.using().new}
	defer c.showProgress(name + " on " + m.Name)()
	err = explain.Guard(func() error {
		result, err = work(c)
		return err
	})
	if err != nil {
		var none R
		return none, err
	}
	return result, nil
}

// maxSeconds is about the longest time.Duration.
const maxSeconds = 9e9

func (o Option) check(function string, takes []optionKind) error {
	v := o.numbers[0]
	switch {
	case o.kind == "": // the zero Option sets nothing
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
func (c *call) engine() solve.Engine { return c.engines.Engine(c.engines.Threads) }

func (c *call) gap() float64 { return c.number(optPrecision, defaultPrecision) }

// sets returns the rows or parts that the options ask for.
func (c *call) sets() ([]FeatureSet, error) {
	var sets []FeatureSet
	if c.has(optByGroup) {
		sets = c.model.groups()
	}
	for _, name := range c.names(optFeatures) {
		indices, err := c.model.Select(name)
		if err != nil {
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
	}
	return sets, nil
}

// run describes the call, once its work is done.
func (c *call) run() Run {
	info := c.model.Info
	info.Tolerance = c.tolerance()
	return Run{Model: info, Engine: c.using(), Elapsed: time.Since(c.started)}
}

func (c *call) reason(r solve.Reason) Reason {
	switch {
	case r != solve.Stopped:
	case errors.Is(context.Cause(c.ctx), memory.ErrExhausted):
		return OutOfMemory
	case errors.Is(c.ctx.Err(), context.Canceled):
		return Interrupted
	}
	return [...]Reason{
		solve.Settled: Settled, solve.Stopped: TimedOut, solve.Memory: OutOfMemory, solve.Tie: Tie, solve.Undefined: Undefined,
	}[r]
}
