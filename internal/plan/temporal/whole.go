package temporal

import (
	"math"
	"slices"

	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/support/slice"
)

// A count, such as of tokens, often lands exactly on the number that it is compared with, where no bound can
// decide. So a comparison of whole numbers is moved halfway to the next one, which changes nothing for them.

func fractional(v float64) bool { return v != math.Floor(v) }

// wholeFeature reports whether feature i is declared, or presumed, to be a whole number at every step.
func (t *stepper) wholeFeature(i int) bool {
	values := t.domain.ValuesOf(i)
	return t.domain.Whole(i) || values != nil && !t.offValues && !slices.ContainsFunc(values, fractional) || slices.Contains(t.presumed, i)
}

// isWhole reports whether the structure of the update shows that a is always a whole number.
func (t *stepper) isWhole(a graph.ID) bool {
	g, err := t.b.Finish(a)
	if err != nil {
		return false // the error is met again
	}
	known := map[[2]int]bool{}
	var of func(id graph.ID, k int) bool
	of = func(id graph.ID, k int) (whole bool) {
		id, k = g.Source(id, k)
		if whole, seen := known[[2]int{int(id), k}]; seen {
			return whole
		}
		switch n := &g.Nodes[id]; {
		case n.Op == graph.Input:
			whole = k < len(t.Source) && t.wholeFeature(k) || k >= t.firstChoice() && t.Picks[k-t.firstChoice()].Whole
		case n.Op == graph.Const:
			whole = !fractional(n.Data[k])
		case n.Op == graph.Select:
			whole = of(n.Args[1], k) && of(n.Args[2], k)
		case n.Op == graph.Apply:
			whole = n.Func.Kind.Stairs() || n.Func.Kind == graph.Relu && !fractional(n.Func.Param) && of(n.Args[0], k)
		case graph.Add <= n.Op && n.Op <= graph.Min && n.Op != graph.Div:
			whole = of(n.Args[0], k) && of(n.Args[1], k)
		}
		known[[2]int{int(id), k}] = whole
		return whole
	}
	return of(g.Output, 0)
}

// staysWhole reports whether the next value of feature i is a whole number, given that those presumed are now.
func (t *stepper) staysWhole(i int) bool {
	if value, computed := t.values[i]; computed {
		return t.isWhole(value)
	}
	return t.Source[i] == i
}

func (t *stepper) listWhole(Step) error {
	for i := range t.Source {
		if t.wholeFeature(i) {
			t.Whole = append(t.Whole, i)
		}
	}
	for k, pick := range t.Picks {
		if pick.Whole {
			t.Whole = append(t.Whole, len(t.Source)+k)
		}
	}
	return nil
}

func (l *Loop) wholeState(i int) bool { return i < len(l.Source) && slices.Contains(l.Whole, i) }

// OffTheTies returns cases over the network's variables that the same steps meet.
func (l *Loop) OffTheTies(cases []query.Case) []query.Case {
	return slice.Map(cases, func(atoms query.Case) query.Case {
		return slice.Map(atoms, func(a query.Atom) query.Atom {
			if a.Slack != 0 || !(math.Abs(a.Const) < 1<<50) || len(a.Terms) == 0 ||
				slices.ContainsFunc(a.Terms, func(t query.Term) bool { return !l.wholeState(t.Var) || fractional(t.Coef) }) {
				return a
			}
			if a.Strict {
				a.Const = math.Floor(a.Const) + 0.5
			} else {
				a.Const = math.Ceil(a.Const) - 0.5
			}
			return a
		})
	})
}

// wholeInputs lists those inputs of a chain that are whole numbers in every run.
func (l *Loop) wholeInputs(steps int) (inputs []int32) {
	for step := range max(steps-1, 1) {
		for _, i := range l.Whole {
			if i < len(l.Source) && step == 0 || i >= len(l.Source) && steps > 1 {
				inputs = append(inputs, int32(i+step*len(l.Choices.Lo)))
			}
		}
	}
	return inputs
}

// inward shrinks a box of states to the whole numbers in it, for the elements that take no others.
func (l *Loop) inward(box query.Box) query.Box {
	for _, i := range l.Whole {
		if i < len(l.Source) && math.Ceil(box.Lo[i]) <= box.Hi[i] {
			box.Lo[i], box.Hi[i] = math.Ceil(box.Lo[i]), math.Floor(box.Hi[i])
		}
	}
	return box
}
