package z3

import (
	"cmp"
	"fmt"
	"math"
	"math/big"
	"slices"

	"github.com/uintlab/uintlab/internal/engine"
	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/support/resource"
	"github.com/uintlab/uintlab/internal/support/slice"
)

// region is one region of a session's query, encoded.
type region struct {
	*session
	*network
	domain
	index   int
	defined bool // the network is proved to be defined here
}

// target is one case as the solver sees it.
type target struct {
	index       int
	constraints []comparison
	level       []comparison // that the objective is low enough
}

// condition states t, with room to spare in its constraints and below its level.
func (t target) condition(inConstraints, belowLevel string) string {
	if len(t.level) == 0 {
		return allOf(t.constraints, inConstraints)
	}
	return "(and " + allOf(t.constraints, inConstraints) + " " + allOf(t.level, belowLevel) + ")"
}

func (r *region) targets(level float64) ([]target, error) {
	var targets []target
	for index, c := range r.q.Regions[r.index].Cases {
		var low query.Case
		if !math.IsInf(level, 1) {
			for _, l := range r.objective(r.index, index) {
				low = append(low, query.Atom{Linear: l})
			}
		}
		t := target{index: index}
		var err error
		t.constraints, err = r.compare(c, 0)
		if err == nil && len(low) > 0 {
			t.level, err = r.compare(low, level)
		}
		if err != nil {
			return nil, err
		}
		if err := r.z3.ctx.Err(); err != nil {
			return nil, err
		}
		targets = append(targets, t)
	}
	return targets, nil
}

// question is what is asked of the solver beside the network.
type question struct {
	text     string
	integers bool
	limit    resource.Work // zero for no limit
}

// ask starts afresh each time, since z3 simplifies less once it works incrementally.
func (r *region) ask(q question) (verdict, error) {
	r.checks++
	logic := r.logic()
	if q.integers {
		logic = ""
	}
	return r.z3.check(cmp.Or(q.limit, resource.Endless), "(reset)\n", logic, r.text.String(), q.text)
}

// asserted states a condition at an input where the network is defined.
func (r *region) asserted(condition string) string {
	if r.undefined != "" {
		condition = "(and (not " + r.undefined + ") " + condition + ")"
	}
	return "(assert " + condition + ")\n"
}

// search looks for a witness to any of the targets.
func (r *region) search(targets []target) (*engine.Witness, engine.Reason, error) {
	open := engine.Settled
	for len(targets) > 0 {
		conditions := slice.Map(targets, func(t target) string { return t.condition("", "") })
		answer, err := r.ask(question{text: r.asserted(join("or", "false", conditions))})
		if answer == unsat {
			break
		}
		if answer == unknown {
			return nil, engine.Stopped, err
		}
		met, err := r.z3.values(conditions)
		err = cmp.Or(err, r.z3.countWork())
		if err != nil {
			return nil, engine.Stopped, err
		}
		first := max(0, slices.IndexFunc(met, func(v *big.Rat) bool { return v.Sign() != 0 }))
		search := &witnessSearch{region: r, target: targets[first], limit: max(leastBudget, 2*r.z3.work)}
		search.run()
		if search.best != nil || search.err != nil {
			return search.best, engine.Stopped, search.err
		}
		// The case is met by real numbers, but by no float64 that could be found.
		targets, open = slices.Delete(targets, first, first+1), engine.Tie
	}
	return nil, open, nil
}

// definedness returns Settled if the network is defined at each input that the cases allow.
func (r *region) definedness() (engine.Reason, error) {
	if r.undefined == "" || r.defined {
		return engine.Settled, nil
	}
	var allowed []string
	for _, c := range r.q.Regions[r.index].Cases {
		onInputs, _ := partition(c, r.q.Inputs)
		comparisons, err := r.compare(onInputs, 0)
		if err != nil {
			return engine.Undefined, err
		}
		allowed = append(allowed, allOf(comparisons, ""))
	}
	answer, err := r.ask(question{text: fmt.Sprintf("(assert (and %s %s))", r.undefined, join("or", "false", allowed))})
	r.defined = answer == unsat
	if r.defined {
		return engine.Settled, nil
	}
	return engine.Undefined, err
}
