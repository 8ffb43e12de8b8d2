package z3

import (
	"fmt"
	"math"

	"github.com/uintlab/uintlab/internal/support/resource"
)

// workPerStep converts the count of steps that z3 keeps, which is the same in every run.
const workPerStep = 4

// checkWithin sends commands and check-sat. It lets z3 do the given work, or what the context's budget has left.
func (p *process) checkWithin(limit resource.Work, commands []string) (string, error) {
	budget := resource.BudgetOf(p.ctx)
	allowed := min(limit, budget.Left())/workPerStep + 1
	if allowed > math.MaxInt32 {
		allowed = 0 // no limit
	}
	reply, err := p.send(append(commands, fmt.Sprintf("\n(set-option :rlimit %d)\n(check-sat)\n(set-option :rlimit 0)", allowed))...)
	if err != nil || budget == nil {
		return reply, err
	}
	before := p.work
	err = p.countWork()
	budget.Spend(max(p.work-before, 0))
	return reply, err
}

// countWork brings p.work up to date.
func (p *process) countWork() error {
	reply, err := p.send("(get-info :rlimit)")
	if err != nil {
		return err
	}
	var steps resource.Work
	if _, err := fmt.Sscanf(reply, "(:rlimit %d)", &steps); err != nil {
		return p.unexpected(reply)
	}
	p.work = steps * workPerStep
	return nil
}
