package server

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/uintlab/uintlab/kernel/internal/cellrun"
	"github.com/uintlab/uintlab/kernel/internal/translate"
)

// runGo builds and runs a cell, and remembers nothing. There is no outcome if the program did not get to its end.
func (e *execution) runGo(c *translate.Cell, number int) (*translate.Program, *cellrun.Outcome, *problem) {
	program, errs := e.notebook.Prepare(e.ctx, c, number)
	if e.ctx.Err() != nil {
		e.notebook.Packages.Forget()
		return nil, nil, e.stopped(nil)
	} else if errs != nil {
		return nil, nil, e.compileProblem(errs)
	}
	problem := e.runProgram(c, program)
	var outcome cellrun.Outcome
	if text, err := os.ReadFile(filepath.Join(e.folder.values(), cellrun.OutcomeFile)); err != nil || json.Unmarshal(text, &outcome) != nil {
		return nil, nil, problem
	}
	if outcome.ResultFile != "" {
		e.draw(&outcome)
	}
	if outcome.Failure != nil && e.ctx.Err() == nil {
		problem = e.failed(outcome.Failure)
	}
	return program, &outcome, problem
}

var changesBuild = regexp.MustCompile(`^%(goflags|env\s+C?GO)`)

func (e *execution) runProgram(c *translate.Cell, program *translate.Program) *problem {
	name := translate.FileName
	defer func() { _ = os.Remove(e.folder.program()) }()
	if _, ok := c.Magic("%test"); ok {
		name = strings.TrimSuffix(name, ".go") + "_test.go"
	} else if slices.ContainsFunc(e.settings, changesBuild.MatchString) || e.notebook.Build(program, e.folder.program()) != nil {
		_ = os.Remove(e.folder.program()) // so GoNB builds it
	}
	if e.ctx.Err() != nil {
		return e.stopped(nil)
	}
	path := filepath.Join(e.module, name)
	defer func() { _ = os.Remove(path) }()
	if err := os.WriteFile(path, []byte(program.Source), 0o600); err != nil {
		return plainProblem("Error", err.Error())
	}
	return e.delegate(programMagics(c, program) + translate.Main)
}

// evaluateExpressions answers the request's user_expressions, each as a silent cell that changes nothing.
func (e *execution) evaluateExpressions() content {
	values := content{}
	e.options.Silent = true
	for name, code := range e.options.Expressions {
		e.cells[0] = code
		_, outcome, problem := e.runGo(translate.Split(code), 0)
		e.notebook.Sweep()
		if problem == nil && (outcome == nil || outcome.Result == nil) {
			problem = plainProblem("Error", "it has no value")
		}
		if problem != nil {
			reply := problem.content()
			reply["status"], values[name] = "error", reply
		} else {
			values[name] = content{"status": "ok", "data": outcome.Result, "metadata": content{}}
		}
	}
	return values
}
