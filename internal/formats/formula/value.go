package formula

import (
	"math"

	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/query/logic"
)

// value is a linear function or, if a is set, the greater or the lesser of two
// values. With abs(v) as the greater of v and -v, abs(v) <= c needs no case split.
type value struct {
	linear  logic.Term
	a, b    *value
	greater bool
}

func leaf(a query.Linear) *value { return &value{linear: logic.TermOf(a)} }

// constant returns the number that v is, if it has no variables.
func (v *value) constant() (float64, bool) {
	c, ok := v.linear.Constant()
	return c, ok && v.a == nil
}

// size counts the linear functions in v.
func (v *value) size() int {
	if v.a == nil {
		return 1
	}
	return v.a.size() + v.b.size()
}

func (v *value) finite() bool {
	if v.a == nil {
		return logic.Finite(v.linear.Multiple())
	}
	return v.a.finite() && v.b.finite()
}

func (v *value) abs() *value {
	if c, ok := v.constant(); ok {
		return leaf(logic.Const(math.Abs(c)))
	}
	return &value{a: v, b: v.scaled(logic.Term.Times, -1), greater: true}
}

// scaled multiplies or divides v by a number.
func (v *value) scaled(scale func(logic.Term, float64) logic.Term, by float64) *value {
	if v.a == nil {
		return &value{linear: scale(v.linear, by)}
	}
	return &value{a: v.a.scaled(scale, by), b: v.b.scaled(scale, by), greater: v.greater != (by < 0)}
}

func (v *value) plus(w *value) *value {
	switch {
	case v.a != nil:
		return &value{a: v.a.plus(w), b: v.b.plus(w), greater: v.greater}
	case w.a != nil:
		return w.plus(v)
	}
	return &value{linear: logic.Total(v.linear, w.linear)}
}

// compare holds when v stands in the relation to zero.
func (v *value) compare(relation logic.Relation) *logic.Formula {
	switch {
	case v.a == nil:
		return logic.Compare(v.linear.Multiple(), relation, logic.Const(0))
	case relation == logic.Equal:
		return logic.And(v.compare(logic.AtMost), v.compare(logic.AtLeast))
	case relation == logic.Unequal:
		return logic.Not(v.compare(logic.Equal))
	case v.greater == (relation == logic.Less || relation == logic.AtMost):
		return logic.And(v.a.compare(relation), v.b.compare(relation))
	}
	return logic.Or(v.a.compare(relation), v.b.compare(relation))
}
