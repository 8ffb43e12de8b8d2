package smt

import (
	"fmt"
	"math"

	"github.com/uintlab/uintlab/internal/effort"
)

// workPerStep converts the count of steps that z3 keeps, which is the same in every run.
const workPerStep = 4

// checkWithinBudget sends commands and check-sat, and lets z3 take the steps that the context's budget has left.
func (p *process) checkWithinBudget(commands []string) (string, error) {
	budget := effort.Of(p.ctx)
	if budget == nil {
		return p.send(append(commands, "\n(check-sat)")...)
	}
	allowed := budget.Left()/workPerStep + 1
	if allowed > math.MaxInt32 {
		allowed = 0 // no limit
	}
	reply, err := p.send(append(commands, fmt.Sprintf("\n(set-option :rlimit %d)\n(check-sat)", allowed))...)
	if err != nil {
		return "", err
	}
	count, err := p.send("(set-option :rlimit 0)\n(get-info :rlimit)")
	if err != nil {
		return "", err
	}
	before := p.steps
	if _, err := fmt.Sscanf(count, "(:rlimit %d)", &p.steps); err != nil {
		return "", p.unexpected(count)
	}
	budget.Spend(effort.Work(max(p.steps-before, 0) * workPerStep))
	return reply, nil
}
