package z3

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/query/logic"
	"github.com/uintlab/uintlab/internal/support/slice"
)

// comparison is form <= 0, or form < 0 if it is strict.
type comparison struct {
	form
	strict bool
}

func truth(holds bool) comparison {
	if holds {
		return comparison{form: number(-1)}
	}
	return comparison{form: number(1)}
}

// String writes c in SMT-LIB, with the number on the right.
func (c comparison) String() string {
	relation, f := "<", c.form
	if _, rest := f.split(); len(rest) > 0 && rest[0].coef.Sign() < 0 {
		relation, f = ">", f.negated()
	}
	if !c.strict {
		relation += "="
	}
	offset, rest := f.split()
	return fmt.Sprintf("(%s %v %v)", relation, rest, constant(offset).negated())
}

// withRoom writes c so that it holds with a margin, the term room. The margin replaces strictness, so that an optimum is
// attained. A comparison of constants gets no margin.
func (c comparison) withRoom(room string) string {
	if _, fixed := c.fixed(); fixed || room == "" {
		return c.String()
	}
	return fmt.Sprintf("(<= (+ %v %s) 0.0)", c.form, room)
}

func allOf(comparisons []comparison, room string) string {
	return join("and", "true", slice.Map(comparisons, func(c comparison) string { return c.withRoom(room) }))
}

// compare states, for each atom, that it holds with level in place of zero.
func (n *network) compare(atoms query.Case, level float64) ([]comparison, error) {
	comparisons := make([]comparison, len(atoms))
	for i, atom := range atoms {
		sum := number(atom.Const).minus(number(level))
		for _, t := range atom.Terms {
			if t.Var < len(n.inputs) {
				sum = sum.plus(n.inputs[t.Var].times(rational(t.Coef)))
			} else {
				sum = sum.plus(n.outputs[t.Var-len(n.inputs)].times(rational(t.Coef)))
			}
		}
		compared, err := comparison{sum, atom.Strict}.withoutHeads()
		if err != nil {
			return nil, err
		}
		comparisons[i] = compared
	}
	return comparisons, nil
}

// partition separates the atoms over inputs alone from the rest.
func partition(c query.Case, inputs int) (onInputs, onOutputs query.Case) {
	for _, atom := range c {
		if atom.Reads(inputs) {
			onOutputs = append(onOutputs, atom)
		} else {
			onInputs = append(onInputs, atom)
		}
	}
	return onInputs, onOutputs
}

// domain is a box that is not empty, with the legal values in it.
type domain struct {
	lo, hi []float64
	legal  [][]float64 // nil for a continuous input
}

// domainOf returns the inputs of r, and false if there are none.
func domainOf(r query.Region, legal [][]float64) (domain, bool) {
	d := domain{slices.Clone(r.Lo), slices.Clone(r.Hi), make([][]float64, len(r.Lo))}
	for i := range d.lo {
		if r.Lo[i] > r.Hi[i] || math.IsInf(r.Lo[i], 1) || math.IsInf(r.Hi[i], -1) {
			return d, false
		}
		if legal != nil && legal[i] != nil {
			d.legal[i] = slices.DeleteFunc(slices.Clone(legal[i]), func(v float64) bool { return v < r.Lo[i] || v > r.Hi[i] })
			if len(d.legal[i]) == 0 {
				return d, false
			}
			d.lo[i], d.hi[i] = slices.Min(d.legal[i]), slices.Max(d.legal[i])
		}
	}
	return d, true
}

// admits writes the condition on input i.
func (d domain) admits(i int) string {
	var parts []string
	values := d.legal[i]
	if d.lo[i] == d.hi[i] {
		values = d.lo[i : i+1]
	}
	for _, v := range values {
		parts = append(parts, fmt.Sprintf("(= X_%d %v)", i, number(v)))
	}
	if values != nil {
		return join("or", "false", parts)
	}
	if !notFinite(d.lo[i]) {
		parts = append(parts, fmt.Sprintf("(>= X_%d %v)", i, number(d.lo[i])))
	}
	if !notFinite(d.hi[i]) {
		parts = append(parts, fmt.Sprintf("(<= X_%d %v)", i, number(d.hi[i])))
	}
	return join("and", "true", parts)
}

// validate refuses a question that does not fit g, or that holds no real numbers.
func validate(g *graph.Graph, q *query.Query, objective query.Objective) error {
	if q.Inputs != g.Inputs() || q.Outputs != g.Outputs() || q.Legal != nil && len(q.Legal) != q.Inputs {
		return fmt.Errorf("a query over %d inputs and %d outputs does not fit a network with %d and %d", q.Inputs, q.Outputs, g.Inputs(), g.Outputs())
	}
	broken := func(l query.Linear) bool {
		return !logic.Finite(l) || slices.ContainsFunc(l.Terms, func(t query.Term) bool { return t.Var < 0 || t.Var >= q.Inputs+q.Outputs })
	}
	bad := slices.ContainsFunc(objective, broken)
	for _, values := range q.Legal {
		bad = bad || slices.ContainsFunc(values, notFinite)
	}
	for _, r := range q.Regions {
		bad = bad || len(r.Lo) != q.Inputs || len(r.Hi) != q.Inputs || slices.ContainsFunc(r.Lo, math.IsNaN) || slices.ContainsFunc(r.Hi, math.IsNaN)
		for _, c := range r.Cases {
			bad = bad || slices.ContainsFunc(c, func(a query.Atom) bool { return broken(a.Linear) })
		}
	}
	if bad {
		return errors.New("the query holds a value that is not a real number, or a variable that the network lacks")
	}
	return nil
}
