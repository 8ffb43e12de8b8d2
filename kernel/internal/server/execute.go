package server

import (
	"context"
	"errors"
	"strings"

	"github.com/uintlab/uintlab/kernel/internal/cellrun"
	"github.com/uintlab/uintlab/kernel/internal/protocol"
	"github.com/uintlab/uintlab/kernel/internal/translate"
)

// An execution is one cell being executed.
type execution struct {
	*kernel
	request *protocol.Message
	options executeOptions
	alive   context.Context // ends with the kernel
	ctx     context.Context // ends with an interrupt too
	cancel  context.CancelCauseFunc
}

type executeOptions struct {
	Code         string `json:"code"`
	Silent       bool   `json:"silent"`
	StoreHistory bool   `json:"store_history"`
	AllowStdin   bool   `json:"allow_stdin"`
	StopOnError  bool   `json:"stop_on_error"`

	Expressions map[string]string `json:"user_expressions"`
}

func readOptions(request *protocol.Message) executeOptions {
	options := executeOptions{StoreHistory: true, AllowStdin: true, StopOnError: true}
	request.Decode(&options)
	return options
}

func (k *kernel) execute(ctx context.Context, request *protocol.Message) content {
	e := &execution{kernel: k, request: request, options: readOptions(request), alive: ctx}
	e.ctx, e.cancel = context.WithCancelCause(ctx)
	defer e.cancel(nil)
	k.running.Store(e)
	defer func() {
		k.ending.Lock()
		defer k.ending.Unlock()
		k.running.Store(nil)
	}()
	k.closePanels(request)

	number := 0 // all cells outside the history have number 0
	if e.options.StoreHistory && !e.options.Silent {
		k.count++
		number = k.count
	}
	k.cells[number] = e.options.Code
	e.output("execute_input", content{"code": e.options.Code, "execution_count": k.count})
	problem := e.runCell(number)
	if problem == nil {
		return content{"status": "ok", "execution_count": k.count, "user_expressions": e.evaluateExpressions(), "payload": []any{}}
	}
	reply := problem.content()
	e.output("error", reply)
	reply["status"], reply["execution_count"] = "error", k.count
	return reply
}

func (e *execution) output(kind string, c content) {
	if !e.options.Silent {
		e.publish(kind, c, e.request)
	}
}

func (e *execution) print(stream, text string) {
	e.output("stream", content{"name": stream, "text": text})
}

func (e *execution) runCell(number int) *problem {
	if err := e.restartIfStopped(e.alive); err != nil {
		return plainProblem("Error", err.Error())
	}
	if e.restartUnreported && !e.options.Silent {
		e.restartUnreported = false
		e.print("stderr", "GoNB, which runs the cells, had stopped and was started again; earlier values are unchanged\n")
	}
	c := translate.Split(e.options.Code)
	if magic, ok := c.Magic("%%python"); ok {
		return e.runPython(magic, number)
	} else if !isGo(c) {
		e.notebook.Packages.Forget()
		return e.delegate(e.options.Code)
	}
	if problem := e.runMagics(c); problem != nil || !c.HasCode() {
		return problem
	}
	defer e.notebook.Sweep()
	program, outcome, problem := e.runGo(c, number)
	if outcome == nil {
		if problem == nil {
			e.print("stderr", "the cell called os.Exit, so what it declared and changed is not kept\n")
		}
		return problem
	}
	if outcome.Result != nil {
		e.output("execute_result", content{"execution_count": e.count, "data": outcome.Result, "metadata": content{}})
	}
	if outcome.Failure != nil && errors.Is(context.Cause(e.ctx), context.Canceled) && outcome.Groups != nil {
		return e.stopped(e.notebook.CommitNew(program, *outcome))
	} else if problem != nil {
		return problem
	}
	for _, note := range e.notebook.Commit(program, *outcome) {
		e.print("stderr", note+"\n")
	}
	return nil
}

// delegate has GoNB execute code as part of this cell.
func (e *execution) delegate(code string) *problem {
	g, done := e.gonb.Load(), make(chan struct{})
	defer close(done)
	defer context.AfterFunc(e.ctx, func() { g.interruptUntil(done) })()
	reply, err := g.ask(e.alive, "execute_request", executeRequest(code, e.options.AllowStdin), func(m *protocol.Message) {
		if m.Type() != "error" && !e.options.Silent && !e.openPanel(m) { // the reply has the error too
			m.Parent = e.request.Header
			e.forward(m)
		}
	})
	switch {
	case e.ctx.Err() != nil:
		return e.stopped(nil)
	case errors.Is(err, errExited):
		g.reported = true
		return plainProblem("Error", "GoNB, which runs the cells, was killed or has crashed. Run this cell again; earlier values are unchanged")
	case err != nil:
		return plainProblem("Error", err.Error())
	}
	var result struct{ Status, Evalue string }
	reply.Decode(&result)
	if result.Status != "ok" {
		return plainProblem("Error", translate.Tidy(strings.TrimSpace(result.Evalue)))
	}
	return nil
}

func (k *kernel) interrupt() {
	if e := k.running.Load(); e != nil {
		e.cancel(nil)
	}
}

var errNoInput = errors.New("the cell asks for input, and nobody is there to give it")

// stopped is the problem of a cell whose context has ended, and that keeps these variables.
func (e *execution) stopped(kept []string) *problem {
	if errors.Is(context.Cause(e.ctx), errNoInput) {
		return plainProblem("Error", errNoInput.Error())
	}
	failure := cellrun.Interrupted()
	if kept != nil {
		failure.Message += ". Kept as far as it got: " + strings.Join(kept, ", ")
	}
	return e.failed(failure)
}

// askUser passes on a cell's request for input.
func (k *kernel) askUser(m *protocol.Message) {
	if e := k.running.Load(); e != nil && !e.options.AllowStdin {
		e.cancel(errNoInput)
	} else if e != nil {
		m.Route, m.Parent = e.request.Route, e.request.Header
		k.stdin.Write(m)
	}
}

// takeWaiting returns the cells that were sent before a failure could be known.
func (k *kernel) takeWaiting(failed *protocol.Message) (cells []*protocol.Message) {
	if options := readOptions(failed); !options.StopOnError || options.Silent {
		return nil
	}
	for range len(k.queue) {
		if request := <-k.queue; request.Type() == "execute_request" {
			cells = append(cells, request)
		} else {
			k.queue <- request
		}
	}
	return cells
}

func (k *kernel) abort(cells []*protocol.Message) {
	for _, request := range cells {
		k.whileBusy(request, func() {
			k.shell.Write(protocol.New("execute_reply", content{"status": "aborted", "execution_count": k.count}, request))
		})
	}
}
