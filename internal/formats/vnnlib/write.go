package vnnlib

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/query/logic"
	"github.com/uintlab/uintlab/internal/support/slice"
)

// Write writes q as VNN-LIB 1.0, in the competition's forms where q allows.
// Reading it back gives the same numbers. Legal values become disjunctions.
func Write(w io.Writer, q *query.Query) error {
	out := &writer{Writer: bufio.NewWriter(w), inputs: q.Inputs}
	for v := range q.Inputs + q.Outputs {
		fmt.Fprintf(out, "(declare-const %s Real)\n", variableName(v, q.Inputs))
	}
	fmt.Fprintln(out)
	if len(q.Regions) == 1 {
		out.onlyRegion(q.Regions[0])
	} else {
		out.alternatives(q.Regions)
	}
	for i, values := range q.Legal {
		if values != nil {
			options := slice.Map(values, func(v float64) string { return fmt.Sprintf("(= X_%d %s)", i, out.number(v)) })
			fmt.Fprintf(out, "(assert %s)\n", list("or", options, "false"))
		}
	}
	return errors.Join(out.err, out.Flush())
}

// WriteCounterexample writes an input of the query and its outputs in the
// layout that goes with the specification's version.
func (s Spec) WriteCounterexample(w io.Writer, x, y []float64) error {
	if s.Network == "" {
		var pairs []string
		for v, value := range slices.Concat(x, y) {
			pairs = append(pairs, fmt.Sprintf("(%s %s)", variableName(v, len(x)), decimal(value)))
		}
		_, err := fmt.Fprintf(w, "(%s)\n", strings.Join(pairs, "\n "))
		return err
	}
	out := bufio.NewWriter(w)
	for _, t := range s.tensors {
		values := x
		if t.output {
			values = y
		}
		fmt.Fprintln(out, t.name, t.kind, t.shapeText())
		for _, v := range values[t.first:][:t.size] {
			fmt.Fprintln(out, decimal(v))
		}
	}
	return out.Flush()
}

// decimal gives the shortest digits that read back as v, without the exponent that SMT-LIB lacks.
func decimal(v float64) string {
	if v == 0 {
		return "0.0"
	}
	text := strconv.FormatFloat(v, 'f', -1, 64)
	if v == math.Trunc(v) && !math.IsInf(v, 0) {
		text += ".0"
	}
	return text
}

type writer struct {
	*bufio.Writer
	inputs int
	err    error
}

func (w *writer) number(v float64) string {
	if !logic.Finite(logic.Const(v)) {
		w.err = fmt.Errorf("VNN-LIB cannot hold the number %v", v)
	}
	return decimal(v)
}

func (w *writer) onlyRegion(r query.Region) {
	for _, bound := range w.bounds(r) {
		fmt.Fprintf(w, "(assert %s)\n", bound)
	}
	w.alternatives([]query.Region{{Cases: r.Cases}})
}

func (w *writer) alternatives(regions []query.Region) {
	if !slices.ContainsFunc(regions, func(r query.Region) bool { return len(r.Cases) > 0 }) {
		fmt.Fprintln(w, "(assert false)")
		return
	}
	fmt.Fprintln(w, "(assert (or")
	for _, r := range regions {
		bounds := slices.Clip(w.bounds(r))
		for _, c := range r.Cases {
			parts := bounds
			for _, atom := range c {
				parts = append(parts, w.atom(atom))
			}
			fmt.Fprintf(w, "  %s\n", list("and", parts, "true"))
		}
	}
	fmt.Fprintln(w, "))")
}

func (w *writer) bounds(r query.Region) (bounds []string) {
	for i := range r.Lo {
		if !math.IsInf(r.Lo[i], -1) {
			bounds = append(bounds, fmt.Sprintf("(>= X_%d %s)", i, w.number(r.Lo[i])))
		}
		if !math.IsInf(r.Hi[i], 1) {
			bounds = append(bounds, fmt.Sprintf("(<= X_%d %s)", i, w.number(r.Hi[i])))
		}
	}
	return bounds
}

func (w *writer) atom(a query.Atom) string {
	below, above := "<=", ">="
	if a.Strict {
		below, above = "<", ">"
	}
	t := a.Terms
	if len(t) == 1 && t[0].Coef == -1 {
		return fmt.Sprintf("(%s %s %s)", above, variableName(t[0].Var, w.inputs), w.number(a.Const))
	}
	if len(t) == 2 && a.Const == 0 && math.Abs(t[0].Coef) == 1 && t[1].Coef == -t[0].Coef {
		if t[0].Coef < 0 {
			below = above
		}
		return fmt.Sprintf("(%s %s %s)", below, variableName(t[0].Var, w.inputs), variableName(t[1].Var, w.inputs))
	}
	return fmt.Sprintf("(%s %s %s)", below, w.sum(t), w.number(-a.Const))
}

func (w *writer) sum(terms []query.Term) string {
	parts := make([]string, len(terms))
	for i, t := range terms {
		parts[i] = variableName(t.Var, w.inputs)
		if t.Coef != 1 {
			parts[i] = fmt.Sprintf("(* %s %s)", w.number(t.Coef), parts[i])
		}
	}
	if len(parts) == 1 {
		return parts[0]
	}
	return list("+", parts, "0.0")
}

func list(operator string, parts []string, empty string) string {
	if len(parts) == 0 {
		return empty
	}
	return "(" + operator + " " + strings.Join(parts, " ") + ")"
}
