// Package cellrun is linked into the program of every cell. It loads the kept
// values, runs the cell as the library's host, saves the values, and tells the
// front how it went.
package cellrun

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/janpfeifer/gonb/gonbui"

	"github.com/uintlab/uintlab/internal/support/notebook"
	"github.com/uintlab/uintlab/internal/support/progress"
	"github.com/uintlab/uintlab/kernel/internal/snapshot"
)

// OutcomeFile is the file in a Program's Dir that holds its Outcome as JSON.
const OutcomeFile = "outcome.json"

// After an interrupt the cell has this long to show what it knows.
const grace = 600 * time.Millisecond

// A Program is one cell, as the front wrote it out.
type Program struct {
	Dir      string                        // for the kept values and the outcome
	Load     map[string]snapshot.Variables // by their file
	Needed   []string                      // the loaded variables that the cell may read
	Define   snapshot.Variables
	Linked   snapshot.Linked
	Render   func(any) (html, text string, ok bool) // nil if the last expression needs none
	IsResult bool                                   // the last expression is one of the library's results, which the server draws
	Body     func()

	WhyNil     map[string]string // for each loaded variable whose call failed
	New        []string          // the variables in Define that replace nothing
	Shows      string            // the last expression, if it is a name
	Unfinished any               // a pointer to a variable of the last expression's type, or nil
}

// An Outcome is how a cell ended.
type Outcome struct {
	Result     map[string]string // the last expression, by MIME type
	ResultFile string            // has its value, if the server is to draw it
	Failure    *Failure          // if there is one, only an interrupted cell has saved anything
	Groups     []snapshot.Group
	Refused    map[string]string // variables that cannot be kept, and what they hold
	WhyNil     map[string]string
}

// Run runs the cell. If the cell fails, Run ends the process.
func Run(p Program) {
	maps.Copy(p.Linked, wellKnown())
	if dir := os.Getenv(PanelVariable); dir != "" {
		p.answerPanel(dir)
	}
	notebook.Keep = p.keepPanel
	interrupts := make(chan os.Signal, 1)
	signal.Notify(interrupts, os.Interrupt)
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	bar := newProgress(ctx)
	progress.Install(progress.Host{Context: ctx, Report: bar.report})

	done := make(chan Outcome, 1)
	go func() {
		var outcome Outcome
		defer func() { done <- outcome }() // also if the cell halts
		outcome = p.execute()
	}()
	var outcome Outcome
	select {
	case outcome = <-done:
	case <-interrupts:
		interrupted.Store(true)
		cancel()
		select {
		case outcome = <-done:
			outcome = Outcome{Result: outcome.Result, ResultFile: outcome.ResultFile, Groups: p.saveNew()}
		case <-time.After(grace): // it is still changing its values
		}
		outcome.Failure = Interrupted()
	}
	bar.finish(outcome.Result != nil)
	gonbui.Sync()
	text, _ := json.Marshal(outcome) // strings always encode
	if err := os.WriteFile(filepath.Join(p.Dir, OutcomeFile), text, 0o600); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	if outcome.Failure != nil {
		os.Exit(0) // the front reports the failure; GoNB would add an exit status
	}
	signal.Stop(interrupts)
	// The tests of a %test cell run after this, and must not inherit a context that has ended.
	progress.Install(progress.Host{Context: context.Background(), Report: func(progress.Update) {}})
}

var interrupted atomic.Bool

// HaltIfInterrupted ends the goroutine, after its deferred calls, once the user has interrupted the cell.
func HaltIfInterrupted() {
	if interrupted.Load() {
		runtime.Goexit()
	}
}

func (p Program) execute() (outcome Outcome) {
	var live snapshot.Variables
	defer func() {
		if cause := recover(); cause != nil {
			outcome.Failure = p.blame(failureOf(cause), p.whyNil(live))
		}
	}()
	live, err := p.load()
	if err != nil {
		return Outcome{Failure: &Failure{Name: "Error", Message: err.Error()}}
	}
	maps.Copy(live, p.Define)
	p.Body()
	if outcome.WhyNil = p.whyNil(live); outcome.WhyNil[p.Shows] != "" {
		Show(outcome.WhyNil[p.Shows])
	}
	outcome.Result, outcome.ResultFile = render(shown, p.Render), p.saveResult()
	if progress.Context().Err() == nil {
		if outcome.Groups, outcome.Refused, err = snapshot.Save(p.Dir, live, p.Linked); err != nil {
			outcome.Failure = &Failure{Name: "Error", Message: "the cell's values cannot be kept: " + err.Error()}
		}
	}
	return outcome
}

// load returns the variables that it could load.
func (p Program) load() (snapshot.Variables, error) {
	live := snapshot.Variables{}
	for file, variables := range p.Load {
		stale, err := snapshot.Load(file, variables, p.Linked)
		if err != nil {
			return nil, fmt.Errorf("the kept values are damaged (%w): run their cells again", err)
		}
		for name, pointer := range variables {
			if stale[name] == "" {
				live[name] = pointer
			} else if slices.Contains(p.Needed, name) {
				return nil, fmt.Errorf("%s was made with an earlier definition of %s: run its cell again", name, strings.NewReplacer("main.", "", "*", "").Replace(stale[name]))
			}
		}
	}
	return live, nil
}

// wellKnown lists the pointers that code compares with ==, and that a value can
// hold although no cell has imported their package.
func wellKnown() snapshot.Linked {
	linked := snapshot.Linked{}
	for i, pointer := range []any{
		time.Local, time.UTC, os.Stdin, os.Stdout, os.Stderr, io.EOF, io.ErrUnexpectedEOF,
		fs.ErrNotExist, fs.ErrExist, fs.ErrPermission, fs.ErrClosed, context.Canceled,
	} {
		linked[fmt.Sprint("well known ", i)] = pointer
	}
	return linked
}
